"""The keys that a test takes from its input, and the types that it or its callees give them."""

import ast
import contextlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from .annotations import UNKNOWN, checked_scope, evaluated, parameters_of, run_each
from .kinds import ANY, NOTHING, Either, Kind, Scalar, alternatives, either, examples_of, kind_of
from .plugin import Marked
from .source import syntax_of
from .values import JSON_SCALARS, encode

# What these return is still the input, and no more valid than it was.
REPACKING = {"BytesIO", "StringIO", "Path", "bytes", "bytearray", "memoryview", "deepcopy"}
REPACKING |= {"list", "tuple", "set", "dict", "iter", "sorted"}


@dataclass
class Shape:
    keys: list[str] = field(default_factory=list)
    kinds: dict[str, Kind] = field(default_factory=dict)
    defaults: dict[str, object] = field(default_factory=dict)
    # Keys for which the test asks for a type that no case can hold.
    unmade: set[str] = field(default_factory=set)

    def declare(self, key: str, hint: Any) -> None:
        """As the test itself does. From it, Any means any value, and not a type to guess."""
        kind = Either([ANY]) if hint in (Any, object) else kind_of(hint)
        if kind == NOTHING and key not in self.kinds:
            self.unmade.add(key)
        self.add(key, kind)

    def add(self, key: str, kind: Kind = ANY, default: object = None) -> None:
        """What is said first of a key holds."""
        if key not in self.keys:
            self.keys.append(key)
        if kind not in (ANY, NOTHING):
            self.kinds.setdefault(key, kind)
        if default is not None and type(default) in JSON_SCALARS:
            self.defaults.setdefault(key, default)

    def examples(self) -> list[str]:
        """Plain inputs as JSON, which leave out the keys whose type is unknown."""
        choices = {key: examples_of(self.kinds.get(key, ANY)) for key in self.keys}
        for key in self.defaults.keys() & choices.keys():
            choices[key] = [self.defaults[key], *choices[key]]
        plain = {key: values[0] for key, values in choices.items() if values}
        others = [{**plain, key: value} for key in plain for value in choices[key][1:]]
        return list(dict.fromkeys(json.dumps(encode(example)) for example in [plain, *others]))


def assignments(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            for target, value in zip(targets, values, strict=False):
                yield from assignments(ast.Assign([target], value))
        case ast.Assign([ast.Name(name), *_], value):
            yield name, value
        case ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
            yield name, value


class Reader:
    """Follows the input through the text of one test, or of a helper of the test's."""

    def __init__(self, code: CodeType, module: str, arguments: list[str]) -> None:
        self.arguments = arguments
        self.scope = dict(checked_scope(module))
        self.nodes = list(ast.walk(syntax_of(code)))
        self.assigned = dict(pair for node in self.nodes for pair in assignments(node))
        run_each([n for n in self.nodes if isinstance(n, ast.Import | ast.ImportFrom)], self.scope)

    def value_of(self, node: ast.AST) -> ast.AST:
        return self.assigned.get(node.id, node) if isinstance(node, ast.Name) else node

    def is_input(self, node: ast.AST) -> bool:
        return ast.unparse(self.value_of(node)) == "llm_fuzz_case.input"

    def key_of(self, node: ast.AST) -> str | None:
        match self.value_of(node):
            case ast.Name(name) if name in self.arguments:
                return name
            case ast.Subscript(owner, ast.Constant(str(key))) if self.is_input(owner):
                return key
            case ast.Call(ast.Attribute(owner, "get"), [ast.Constant(str(key)), *_]):
                return key if self.is_input(owner) else None
        return None

    def uses_input(self, node: ast.AST, depth: int = 0) -> bool:
        if self.key_of(node) or self.is_input(node):
            return True
        parts = ast.iter_child_nodes(self.value_of(node))
        return depth < 20 and any(self.uses_input(part, depth + 1) for part in parts)

    def is_computed(self, node: ast.AST, depth: int = 0) -> bool:
        """Whether the test made this from the input, rather than passing the input on."""
        if self.key_of(node) or self.is_input(node) or depth > 20:
            return False
        match node := self.value_of(node):
            case ast.Call(ast.Attribute(owner, "encode" | "strip" | "copy")) if self.key_of(owner):
                return False
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in REPACKING:
                pass
            case ast.Call() | ast.JoinedStr() | ast.BinOp():
                return self.uses_input(node)
        return any(self.is_computed(part, depth + 1) for part in ast.iter_child_nodes(node))

    def takes_input(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and any(
            map(self.uses_input, [*node.args, *node.keywords])
        )

    def passes_on(self, nodes: list[ast.AST]) -> bool:
        """Whether the calls among these get the input, and nothing that was made from it."""
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        arguments = [arg for call in calls for arg in [*call.args, *call.keywords]]
        return any(map(self.uses_input, calls)) and not any(map(self.is_computed, arguments))

    def callee(self, node: ast.AST) -> Any:
        """Made objects stand for their class, so that their methods are found."""
        match node:
            case ast.Name(name) if isinstance(made := self.assigned.get(name), ast.Call):
                return None if name in ast.unparse(made.func).split(".") else self.callee(made.func)
            case ast.Name(name):
                return self.scope.get(name)
            case ast.Attribute(owner, name):
                return getattr(self.callee(owner), name, None)
            case ast.Call(maker):
                return self.callee(maker)
        return None

    def read_annotation(self, statement: ast.AnnAssign, shape: Shape) -> None:
        kind = kind_of(evaluated(ast.unparse(statement.annotation), self.scope))
        if statement.value and (key := self.key_of(statement.value)):
            shape.add(key, kind)
        elif statement.value and self.is_input(statement.value):
            for key, member in getattr(kind, "fields", {}).items():
                shape.add(key, member)

    def read_call(self, call: ast.Call, shape: Shape) -> None:
        parameters = parameters_of(self.callee(call.func))
        given = {parameter.name: arg for parameter, arg in zip(parameters, call.args, strict=False)}
        given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        spread = any(not keyword.arg and self.is_input(keyword.value) for keyword in call.keywords)
        for parameter in parameters:
            name, kind, default = parameter.name, kind_of(parameter.annotation), parameter.default
            if Scalar(float) in alternatives(kind):  # which to a caller means an int too
                kind = either([kind, Scalar(int)])
            has_values = examples_of(kind) or type(default) in (bool, int, float, str)
            if name in given:
                if key := self.key_of(given[name]):
                    shape.add(key, kind, default)
            elif spread and (default is parameter.empty or has_values):
                shape.add(name, kind, default)


def shape_of(function: Callable[..., object], reader: Reader, marked: Marked) -> Shape:
    """The marker outranks the test's annotations, and they outrank those of what it calls."""
    shape = Shape()
    for key, hint in marked.params.items():
        shape.declare(key, UNKNOWN if hint is None else hint)
    for parameter in parameters_of(function):
        if parameter.name in marked.arguments:
            shape.declare(parameter.name, parameter.annotation)
    for node in reader.nodes:
        if isinstance(node, ast.AnnAssign):
            reader.read_annotation(node, shape)
    for node in reader.nodes:
        if isinstance(node, ast.Call):
            # It may have no signature, or be a proxy that raises outside a running test.
            with contextlib.suppress(Exception):
                reader.read_call(node, shape)
        if used := reader.key_of(node):
            shape.add(used)
    shape.keys = marked.arguments or list(marked.params) or shape.keys
    return shape
