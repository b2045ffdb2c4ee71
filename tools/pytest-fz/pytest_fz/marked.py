"""A marked test, as the harness lists, runs and describes it."""

import dataclasses
import functools
import inspect
import os
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from . import failure
from .cases import Case
from .plugin import GIVEN, Marked, is_unmet_assumption
from .shape import Reader, Shape, shape_of
from .source import gather
from .values import build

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
        function = inspect.unwrap(self.function)
        return Reader(function.__code__, function.__module__, self.marked.arguments)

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
        for item in self.items:  # pytest gives each test a new instance of its class
            getattr(item.instance, "__dict__", {}).clear()
        if not self.needs_pytest:
            try:
                self.items[0].obj(**arguments)
            except (pytest.skip.Exception, pytest.xfail.Exception):
                return NotJudged()
            except (Exception, SystemExit, pytest.fail.Exception) as error:
                return NotJudged() if is_unmet_assumption(error) else error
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
