"""A marked test, as the harness lists, runs and describes it."""

import dataclasses
import functools
import hashlib
import inspect
import os
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from . import failure
from .cases import Case
from .plugin import GIVEN, Marked
from .shape import Reader, Shape, shape_of
from .source import gather
from .values import build, source_of

RAISED = pytest.StashKey[list[tuple[pytest.TestReport, BaseException | None]]]()


class NotJudged(Exception):
    """The test skipped the input, or could not be set up with it."""


@dataclasses.dataclass
class Test:
    marked: Marked
    saved: list[Case]
    items: list[pytest.Function]  # several if it has other parameters too
    root: Path

    @property
    def function(self) -> Any:
        return self.items[0].function

    @functools.cached_property
    def reader(self) -> Reader:
        return Reader(inspect.unwrap(self.function), self.marked.arguments)

    @functools.cached_property
    def shape(self) -> Shape:
        return shape_of(self.function, self.reader, self.marked)

    def records(self) -> list[dict[str, Any]]:
        item, test_id = self.items[0], self.marked.id
        plugins = item.config.pluginmanager.get_plugins()
        modules = [p for p in plugins if isinstance(p, ModuleType) and "conftest" in p.__name__]
        test = {
            "path": os.path.relpath(item.path, self.root),
            "line": (item.location[1] or 0) + 1,
            "description": inspect.getdoc(item.function),
            "budget_usd": self.marked.budget_usd,
            "params": self.shape.keys,
            "examples": self.shape.examples(),
            "search": True,
        }
        text = gather(inspect.unwrap(item.function), sorted(modules, key=str), self.root)
        lines = (dataclasses.replace(case, target_id=test_id).line() for case in self.saved)
        return [
            {"id": test_id, "lang": "python", "text": text, "test": test},
            *({"topic": test_id, "code": line} for line in lines),
        ]

    def signature(self, error: BaseException) -> str:
        return failure.signature(error, self.marked.id, self.items[0].path, self.root)

    def arguments(self, case: Case) -> dict[str, Any]:
        values = {key: case.input[key] for key in self.marked.arguments}
        return values or {"llm_fuzz_case": case}

    @functools.cached_property
    def needs_pytest(self) -> bool:
        """A test with no fixtures and no other marks can just be called, ten times as fast."""
        item = self.items[0]
        return (
            not set(item.fixturenames) <= {"llm_fuzz_case", "request", *self.marked.arguments}
            or "request" in inspect.signature(self.function).parameters
            or {mark.name for mark in item.iter_markers()} != {"llm_fuzz"}
            or inspect.iscoroutinefunction(self.function)
            or bool(item.config.getini("filterwarnings"))
        )

    def run(self, case: Case) -> BaseException | None:
        """What the test raised. Fixtures of a wider scope than the function stay for the next."""
        try:
            arguments = self.arguments(dataclasses.replace(case, input=build(case.input)))
        except Exception:  # a class has refused its arguments
            return NotJudged()
        if not self.needs_pytest:
            try:
                self.items[0].obj(**arguments)
            except (pytest.skip.Exception, pytest.xfail.Exception):
                return NotJudged()
            except (Exception, SystemExit, pytest.fail.Exception) as error:
                return error
            return None
        outcome: BaseException | None = NotJudged()
        for item in self.items:
            item.stash[GIVEN], item.stash[RAISED] = case, []
            runtestprotocol(item, log=False, nextitem=item.parent)  # type: ignore[arg-type]
            item._report_sections.clear()
            for report, raised in item.stash[RAISED]:
                if report.failed:
                    return NotJudged() if report.when == "setup" else raised or AssertionError()
                outcome = None if report.when == "call" and report.passed else outcome
        return outcome

    def as_test(self, case: Case, item: pytest.Function) -> str:
        """One line that runs the case, to paste below the test."""
        modules: set[str] = set()
        home, name = self.function.__module__, item.originalname
        given = {key: source_of(value, home, modules) for key, value in case.input.items()}
        if not self.marked.arguments:
            given = {"llm_fuzz_case": f"pytest_fz.Case.of({source_of(case.input, home, modules)})"}
            modules.add("pytest_fz")
        parameters = inspect.signature(item.obj).parameters.values()
        names = [one.name for one in parameters if one.default is one.empty]
        fixed = {key: ascii(value) for key, value in item.callspec.params.items()} | given
        fixtures = ["self"] * bool(item.cls) + [one for one in names if one not in fixed]
        arguments = ", ".join(f"{one}={fixed.get(one, one)}" for one in names)
        call = f"{'self.' * bool(item.cls)}{name}({arguments})"
        imports = f"import {', '.join(sorted(modules))}; " * bool(modules)
        waits = inspect.iscoroutinefunction(self.function)
        suffix = hashlib.sha256(call.encode()).hexdigest()[:4]
        header = f"{'async ' * waits}def {name}_{suffix}({', '.join(fixtures)}):"
        return f"{header} {imports}{'await ' * waits}{call}"
