"""The keys that a test takes from its input, and the types of the parameters that they reach."""

import ast
import contextlib
import inspect
import json
import types
import typing
from collections import abc
from dataclasses import dataclass, field
from typing import Any

from .source import syntax_of

PLAIN: dict[object, list[object]] = {
    str: ["abc"],
    int: [1],
    float: [1.5],
    bool: [True],
    type(None): [None],
}
UNIONS = (typing.Union, types.UnionType)
LISTS = (list, abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable)
DICTS = (dict, abc.Mapping, abc.MutableMapping)


def examples_of(hint: Any, depth: int = 0) -> list[object]:
    """A value for each alternative of a type. There are none if JSON has no such values."""
    origin, args = typing.get_origin(hint) or hint, typing.get_args(hint)
    if depth > 5:
        return []
    if origin is typing.Literal:
        return [value for value in args if type(value) in PLAIN]
    if origin in UNIONS:
        return [value for arg in args for value in examples_of(arg, depth + 1)]
    if origin in LISTS:
        return [[value] * 2 for value in examples_of(args[0], depth + 1)] if args else []
    if origin in DICTS:
        return [{"a": value} for value in examples_of(args[-1], depth + 1)] if args else []
    if typing.is_typeddict(hint):
        members = {key: examples_of(inner, depth + 1) for key, inner in hints_of(hint).items()}
        return [{key: values[0] for key, values in members.items() if values}]
    return PLAIN.get(hint, []) if isinstance(hint, type) else []


def conforms(value: object, hint: Any) -> bool:
    """Types that JSON cannot express let any value through."""
    origin, args = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is typing.Literal:
        return value in args
    if origin in UNIONS:
        return any(conforms(value, arg) for arg in args)
    if origin in LISTS:
        return isinstance(value, list) and all(conforms(v, a) for v in value for a in args[:1])
    if origin in DICTS:
        return isinstance(value, dict) and all(
            conforms(v, a) for v in value.values() for a in args[1:]
        )
    if typing.is_typeddict(hint):
        hints = hints_of(hint)
        return (
            isinstance(value, dict)
            and hint.__required_keys__ <= value.keys()
            and all(conforms(v, hints.get(key)) for key, v in value.items())
        )
    if isinstance(hint, type) and hint in PLAIN:
        return isinstance(value, (int, float) if hint is float else hint)
    return True


def hints_of(annotated: Any) -> dict[str, Any]:
    """Of a TypedDict's members, or of the parameters of a function or class."""
    if isinstance(annotated, type) and not typing.is_typeddict(annotated):
        annotated = inspect.getattr_static(annotated, "__init__")
    try:
        return typing.get_type_hints(annotated)
    except Exception:  # annotations are code, and may use names that only type checkers have
        return {}


@dataclass
class Shape:
    keys: list[str] = field(default_factory=list)
    hints: dict[str, Any] = field(default_factory=dict)
    defaults: dict[str, object] = field(default_factory=dict)

    def add(self, key: str, parameter: inspect.Parameter | None = None, hint: Any = None) -> None:
        if key not in self.keys:
            self.keys.append(key)
        if hint is not None:
            self.hints.setdefault(key, hint)
        if parameter and parameter.default is not None and type(parameter.default) in PLAIN:
            self.defaults.setdefault(key, parameter.default)

    def examples(self) -> list[str]:
        """Plain inputs as JSON, which leave out the keys whose type is unknown."""
        choices = {key: examples_of(self.hints.get(key)) for key in self.keys}
        for key in self.defaults.keys() & choices.keys():
            choices[key] = [self.defaults[key], *choices[key]]
        plain = {key: values[0] for key, values in choices.items() if values}
        others = [{**plain, key: value} for key in plain for value in choices[key][1:]]
        return list(dict.fromkeys(json.dumps(example) for example in [plain, *others]))


class Reader:
    """Follows llm_fuzz_case.input through the text of one test."""

    def __init__(self, function: abc.Callable[..., object]) -> None:
        self.scope = getattr(inspect.unwrap(function), "__globals__", {})
        self.nodes = list(ast.walk(syntax_of(function)))
        self.assigned = {
            target.id: node.value
            for node in self.nodes
            if isinstance(node, ast.Assign)
            for target in node.targets
            if isinstance(target, ast.Name)
        }

    def value_of(self, node: ast.AST) -> ast.AST:
        return self.assigned.get(node.id, node) if isinstance(node, ast.Name) else node

    def is_input(self, node: ast.AST) -> bool:
        return ast.unparse(self.value_of(node)) == "llm_fuzz_case.input"

    def key_of(self, node: ast.AST) -> str | None:
        match self.value_of(node):
            case ast.Subscript(owner, ast.Constant(str(key))) if self.is_input(owner):
                return key
            case ast.Call(ast.Attribute(owner, "get"), [ast.Constant(str(key)), *_]):
                return key if self.is_input(owner) else None
        return None

    def callee(self, node: ast.AST) -> Any:
        """Made objects stand for their class, so that their methods are found."""
        match node:
            case ast.Name(name) if isinstance(made := self.assigned.get(name), ast.Call):
                return self.scope.get(made.func.id) if isinstance(made.func, ast.Name) else None
            case ast.Name(name):
                return self.scope.get(name)
            case ast.Attribute(owner, name):
                return getattr(self.callee(owner), name, None)
            case ast.Call(maker):
                return self.callee(maker)
        return None

    def read_call(self, call: ast.Call, shape: Shape) -> None:
        callee = self.callee(call.func)
        hints = hints_of(callee)
        parameters = [
            parameter
            for name, parameter in inspect.signature(callee).parameters.items()
            if name != "self"
            and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        ]
        given = {parameter.name: arg for parameter, arg in zip(parameters, call.args, strict=False)}
        given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        spread = any(not keyword.arg and self.is_input(keyword.value) for keyword in call.keywords)
        for parameter in parameters:
            name = parameter.name
            optional = parameter.default is not parameter.empty
            if name in given:
                if key := self.key_of(given[name]):
                    shape.add(key, parameter, hints.get(name))
            elif spread and (not optional or examples_of(hints.get(name, type(parameter.default)))):
                shape.add(name, parameter, hints.get(name))


def shape_of(function: abc.Callable[..., object], params: list[str] | None) -> Shape:
    reader, shape = Reader(function), Shape()
    for node in reader.nodes:
        if isinstance(node, ast.Call):
            # It may have no signature, or be a proxy that raises outside a running test.
            with contextlib.suppress(Exception):
                reader.read_call(node, shape)
        if key := reader.key_of(node):
            shape.add(key)
    shape.keys = params or shape.keys
    return shape
