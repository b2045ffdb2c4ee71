"""The pytest-fz command, which fz-ci runs in the sandbox to list tests and to try one case."""

import argparse
import dataclasses
import enum
import functools
import gc
import importlib.util
import inspect
import json
import os
import struct
import sys
import tempfile
from collections.abc import Generator
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

import pytest

from . import failure
from .cases import Case, load_cases, parse_case
from .plugin import GIVEN, UNDER_HARNESS, Marked, case_folder
from .shape import Shape, shape_of
from .source import gather

CONTROL, STATUS = 198, 199  # AFL's fork server protocol


class Outcome(enum.IntEnum):
    PASSED = 0
    FAILED = 1
    CANNOT_RUN = 2
    INVALID = 3
    SKIPPED = 4


def say(outcome: Outcome, text: object) -> Outcome:
    print(text, file=sys.stderr)
    return outcome


@dataclasses.dataclass
class Test:
    marked: Marked
    saved: list[Case]
    items: list[pytest.Function]  # several if it has other parameters too

    @functools.cached_property
    def shape(self) -> Shape:
        return shape_of(self.items[0].function, self.marked.params)

    def records(self, root: Path) -> list[dict[str, Any]]:
        item, test_id = self.items[0], self.marked.id
        plugins = item.config.pluginmanager.get_plugins()
        modules = [p for p in plugins if isinstance(p, ModuleType) and "conftest" in p.__name__]
        test = {
            "path": os.path.relpath(item.path, root),
            "line": (item.location[1] or 0) + 1,
            "description": inspect.getdoc(item.function),
            "budget_usd": self.marked.budget_usd,
            "params": self.shape.keys,
            "examples": self.shape.examples(),
        }
        text = gather(inspect.unwrap(item.function), sorted(modules, key=str), root)
        lines = (dataclasses.replace(case, target_id=test_id).line() for case in self.saved)
        return [
            {"id": test_id, "lang": "python", "text": text, "test": test},
            *({"topic": test_id, "code": line} for line in lines),
        ]


def fork_for_each_case() -> bool:
    """True in a new child for each case, and false in the parent at the end."""
    gc.freeze()  # or each child's first collection would copy every page
    os.write(STATUS, bytes(4))
    while os.read(CONTROL, 4):
        if not (child := os.fork()):
            os.close(CONTROL)
            os.close(STATUS)
            return True
        os.write(STATUS, struct.pack("i", child))
        os.write(STATUS, struct.pack("i", os.waitpid(child, 0)[1]))
    return False


@dataclasses.dataclass(eq=False)
class Harness:
    """A plugin that takes the place of pytest's loop over the tests."""

    case_file: Path | None
    out: TextIO
    root: Path
    outcome: Outcome = Outcome.CANNOT_RUN
    reports: list[tuple[pytest.TestReport, BaseException | None]] = dataclasses.field(
        default_factory=list
    )

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[UNDER_HARNESS] = True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            print(report.longreprtext, file=sys.stderr)

    def pytest_internalerror(self, excrepr: object) -> None:
        print(excrepr, file=sys.stderr)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        self.reports.append((report, call.excinfo.value if call.excinfo else None))
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            return True
        try:
            tests = self.marked_tests(session)
            if self.case_file is None:
                for test in tests.values():
                    self.out.writelines(json.dumps(r) + "\n" for r in test.records(self.root))
                self.outcome = Outcome.PASSED
            elif not os.environ.pop("FZ_FORK_SERVER", None):
                self.outcome = self.try_case(tests, self.case_file.read_bytes())
            elif fork_for_each_case():
                os._exit(self.try_case(tests, self.case_file.read_bytes()))
        except (OSError, ValueError) as error:
            say(Outcome.CANNOT_RUN, error)
        return True

    def marked_tests(self, session: pytest.Session) -> dict[str, Test]:
        tests: dict[str, Test] = {}
        for item in session.items:
            if not isinstance(item, pytest.Function) or not hasattr(item, "callspec"):
                continue
            if isinstance(marked := item.callspec.params.get("llm_fuzz_case"), Marked):
                if marked.id not in tests:
                    saved = load_cases(case_folder(session.config), marked.id)
                    tests[marked.id] = Test(marked, saved or [], [])
                tests[marked.id].items.append(item)
        return tests

    def try_case(self, tests: dict[str, Test], line: bytes) -> Outcome:
        try:
            case = parse_case(line)
        except (TypeError, ValueError) as error:
            return say(Outcome.INVALID, f"invalid input: {error}")
        if not (test := tests.get(case.target_id)):
            return say(Outcome.CANNOT_RUN, f"there is no marked test {case.target_id}")
        for item, following in zip(test.items, [*test.items[1:], None], strict=True):
            item.stash[GIVEN] = parse_case(line)  # a test may change its input
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        for report, raised in self.reports:
            if report.failed:
                return self.judge(test, case, report, raised or AssertionError())
        if any(report.when == "call" and report.passed for report, _ in self.reports):
            return Outcome.PASSED
        return say(Outcome.SKIPPED, "skipped by the test")

    def judge(
        self, test: Test, case: Case, report: pytest.TestReport, error: BaseException
    ) -> Outcome:
        if failure.is_the_sandbox(error):
            return say(Outcome.CANNOT_RUN, f"refused, as by the sandbox: {error!r}")
        if report.when == "setup":
            return say(Outcome.CANNOT_RUN, f"a fixture failed: {error!r}\n{report.longreprtext}")
        if why := failure.bad_input(error, case.input, test.shape, test.saved, test.items[0].path):
            return say(Outcome.INVALID, f"invalid input: {why}")
        print(report.capstdout, end="", file=self.out, flush=True)
        name = failure.signature(error, test.marked.id, test.items[0].path, self.root)
        return say(Outcome.FAILED, f"fz-signature: {name}\n{report.capstderr}{report.longreprtext}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="pytest-fz", description=__doc__, allow_abbrev=False)
    parser.add_argument("-C", dest="root", metavar="DIR", default=".", help="the project")
    parser.add_argument("--version", action="version", version="pytest-fz 0.2.0")
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--list", action="store_true", help="print marked tests and saved cases")
    job.add_argument("--case", metavar="FILE", type=Path, help="run the one case in this file")
    parser.add_argument("arguments", nargs="*", help="for pytest, after --")
    args = parser.parse_args()

    # Whatever pytest and the project print must not get among the records.
    out = open(os.dup(1), "w", errors="backslashreplace")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    harness = Harness(args.case and args.case.resolve(), out, Path(args.root).resolve())
    try:
        os.chdir(harness.root)
    except OSError as error:
        return say(Outcome.CANNOT_RUN, error)
    sys.path.insert(0, str(harness.root))  # as under python -m pytest

    cache = Path(tempfile.gettempdir(), f"pytest-fz-{os.getuid()}")
    options = ["--tb=short", "--color=no", "-o", f"cache_dir={cache}"]
    for plugin, switch_off in (("xdist", "-n0"), ("pytest_cov", "--no-cov")):
        options += [switch_off] if importlib.util.find_spec(plugin) else []
    pytest.main([*options, *args.arguments], [harness])
    out.close()
    return harness.outcome
