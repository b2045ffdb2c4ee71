"""Annotations as objects, including those that name what only a type checker imports."""

import ast
import contextlib
import functools
import inspect
import sys
import types
import typing
from typing import Any

from .source import outline

UNKNOWN: Any = inspect.Parameter.empty  # unlike Any, which is somebody's word


def run_each(statements: list[ast.stmt], scope: dict[str, Any]) -> None:
    for statement in statements:
        with contextlib.suppress(Exception):  # it may import what is not installed
            exec(compile(ast.Module([statement], []), "<annotations>", "exec"), scope)


@functools.cache
def checked_scope(module_name: str) -> dict[str, Any]:
    """A copy of the module's names, with those that it defines under `if TYPE_CHECKING`."""
    scope = dict(getattr(sys.modules.get(module_name), "__dict__", {}))
    with contextlib.suppress(KeyError, OSError, SyntaxError, ValueError):  # no source
        for statement in outline(scope["__file__"])[1].body:
            if isinstance(statement, ast.If) and "TYPE_CHECKING" in ast.unparse(statement.test):
                run_each(statement.body, scope)
    return scope


def evaluated(annotation: Any, scope: dict[str, Any]) -> Any:
    """UNKNOWN, if it cannot be evaluated."""
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    try:
        return typing.get_type_hints(holder, scope, include_extras=True)["it"]
    except Exception:  # annotations are code
        return UNKNOWN


def parameters_of(callee: Any) -> list[inspect.Parameter]:
    """Those that can be named, each with its annotation evaluated."""
    scope = checked_scope(callee.__module__)
    found = []
    for name, parameter in inspect.signature(callee).parameters.items():
        if name == "self" or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        found.append(parameter.replace(annotation=evaluated(parameter.annotation, scope)))
    return found


def filled(hint: Any, generic: Any, arguments: tuple[Any, ...]) -> Any:
    """A part of `generic`, with its type variables replaced as in generic[*arguments]."""
    table = dict(zip(getattr(generic, "__parameters__", ()), arguments, strict=False))
    if isinstance(hint, typing.TypeVar):
        return table.get(hint, hint)
    variables = getattr(hint, "__parameters__", ()) if typing.get_origin(hint) else ()
    return hint[tuple(table.get(one, one) for one in variables)] if variables and table else hint
