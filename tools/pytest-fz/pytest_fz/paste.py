"""An ordinary test that runs one case, to paste below the marked test."""

import ast
import hashlib
import inspect

import pytest

from .cases import Case
from .plugin import names_in
from .shape import Reader
from .values import JSON_SCALARS, source_of


def plain_parameters(item: pytest.Function) -> dict[str, object]:
    """What the test's own parametrize marks give, if the call can spell all of it."""
    marks = [mark for mark in item.own_markers if mark.name == "parametrize"]
    values = {name: item.callspec.params[name] for mark in marks for name in names_in(mark)}
    plain = all(type(value) in JSON_SCALARS for value in values.values())
    return values if plain and not any(mark.kwargs.get("indirect") for mark in marks) else {}


def marks_of(reader: Reader, without: set[str]) -> list[str]:
    """Other decorators stay with the marked test, and so run when it is called."""
    function = reader.nodes[1] if reader.nodes[1:] else None
    return [
        f"@{ast.unparse(node)}"
        for node in getattr(function, "decorator_list", [])
        if isinstance(mark := reader.callee(node), pytest.MarkDecorator)
        and mark.name not in without
    ]


def as_test(case: Case, item: pytest.Function, reader: Reader) -> list[str]:
    """Its marks, if it needs any, and then one line."""
    modules: set[str] = set()
    home, name = item.function.__module__, item.originalname
    fixed = plain_parameters(item)
    marks = marks_of(reader, {"llm_fuzz", "parametrize"} if fixed else {"llm_fuzz"})
    fixed |= {key: case.input[key] for key in reader.arguments}
    given = {key: source_of(value, home, modules) for key, value in fixed.items()}
    if not reader.arguments:
        given["llm_fuzz_case"] = f"pytest_fz.Case.of({source_of(case.input, home, modules)})"
        modules.add("pytest_fz")
    names = item._fixtureinfo.argnames  # without those that mock.patch fills
    fixtures = ["self"] * bool(item.cls) + [one for one in names if one not in given]
    arguments = ", ".join(f"{one}={given.get(one, one)}" for one in names)
    call = f"{'self.' * bool(item.cls)}{name}({arguments})"
    imports = f"import {', '.join(sorted(modules))}; " * bool(modules)
    waits = inspect.iscoroutinefunction(inspect.unwrap(item.function))
    suffix = hashlib.sha256(call.encode()).hexdigest()[:4]
    header = f"{'async ' * waits}def {name}_{suffix}({', '.join(fixtures)}):"
    indent = "    " * sum(isinstance(node, pytest.Class) for node in item.listchain())
    return [indent + line for line in [*marks, f"{header} {imports}{'await ' * waits}{call}"]]
