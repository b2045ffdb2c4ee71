"""The pytest-fz command, which fz-ci runs in the sandbox to list, search and try cases."""

import argparse
import dataclasses
import enum
import gc
import importlib.util
import json
import os
import struct
import sys
import tempfile
import traceback
from collections.abc import Callable, Generator
from pathlib import Path
from typing import TextIO

import pytest

from . import failure
from .cases import load_cases, parse_case
from .marked import RAISED, Test
from .paste import as_test
from .plugin import GIVEN, UNDER_HARNESS, Marked, case_folder

CONTROL, STATUS = 198, 199  # AFL's fork server protocol
TAKES_NO_INPUT = (
    "is left out, since it takes no input. "
    "An argument with a default is none, and a unittest.TestCase can take none"
)


class Outcome(enum.IntEnum):
    PASSED = 0
    FAILED = 1
    CANNOT_RUN = 2
    INVALID = 3
    SKIPPED = 4


def say(outcome: Outcome, text: object) -> Outcome:
    print(text, file=sys.stderr)
    return outcome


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

    file: Path | None  # of the case or the search; None to list the tests
    searches: bool
    out: TextIO
    root: Path
    outcome: Outcome = Outcome.CANNOT_RUN

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[UNDER_HARNESS] = True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            print(report.longreprtext, file=sys.stderr)

    def pytest_internalerror(self, excrepr: object) -> None:
        print(excrepr, file=sys.stderr)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        item.stash[RAISED].append((report, call.excinfo.value if call.excinfo else None))
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            return True
        try:
            tests = self.marked_tests(session)
            work = self.searcher() if self.searches else self.try_case
            if self.file is None:
                for test in tests.values():
                    self.out.writelines(json.dumps(r) + "\n" for r in test.records())
                self.outcome = Outcome.PASSED
            elif not os.environ.pop("FZ_FORK_SERVER", None):
                self.outcome = work(tests, self.file.read_bytes())
            elif fork_for_each_case():
                os._exit(work(tests, self.file.read_bytes()))
        except (OSError, ValueError) as error:
            say(Outcome.CANNOT_RUN, error)
        return True

    def marked_tests(self, session: pytest.Session) -> dict[str, Test]:
        tests: dict[str, Test] = {}
        for item in session.items:
            if not isinstance(item, pytest.Function):
                continue
            given = item.callspec.params.values() if hasattr(item, "callspec") else []
            marks = [one for one in given if isinstance(one, Marked)]
            if not marks and not self.file and "llm_fuzz" in (m.name for m in item.own_markers):
                print(f"fz-note: {item.nodeid} {TAKES_NO_INPUT}", file=sys.stderr)
            for marked in marks[:1]:
                if marked.id not in tests:
                    saved = load_cases(case_folder(session.config), marked.id)
                    tests[marked.id] = Test(marked, saved or [], [], self.root)
                tests[marked.id].items.append(item)
        return tests

    def searcher(self) -> Callable[[dict[str, Test], bytes], Outcome]:
        # Only a search waits for Hypothesis to load, and not for pytest to rewrite its assertions.
        finders = [one for one in sys.meta_path if not hasattr(one, "mark_rewrite")]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "meta_path", finders)
            from .search import search, warm_up

            warm_up()

        def work(tests: dict[str, Test], line: bytes) -> Outcome:
            request = json.loads(line)
            if not (test := tests.get(request["target_id"])):
                return say(Outcome.CANNOT_RUN, f"there is no marked test {request['target_id']}")
            try:
                search(test, request, self.out)
            except Exception as error:  # as from a strategy of the test's own
                return say(Outcome.CANNOT_RUN, f"{traceback.format_exc()}fz-error: {error}")
            return Outcome.PASSED

        return work

    def try_case(self, tests: dict[str, Test], line: bytes) -> Outcome:
        try:
            case = parse_case(line)
        except (TypeError, ValueError) as error:
            return say(Outcome.INVALID, f"invalid input: {error}")
        if not (test := tests.get(case.target_id)):
            return say(Outcome.CANNOT_RUN, f"there is no marked test {case.target_id}")
        for item, following in zip(test.items, [*test.items[1:], None], strict=True):
            item.stash[GIVEN], item.stash[RAISED] = case, []
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        reports = [(item, *pair) for item in test.items for pair in item.stash[RAISED]]
        for item, report, raised in reports:
            if report.failed:
                return self.judge(test, item, report, raised or AssertionError())
        if any(report.when == "call" and report.passed for _, report, _ in reports):
            return Outcome.PASSED
        return say(Outcome.SKIPPED, "skipped by the test")

    def judge(
        self, test: Test, item: pytest.Function, report: pytest.TestReport, error: BaseException
    ) -> Outcome:
        if failure.is_the_sandbox(error):
            return say(Outcome.CANNOT_RUN, f"refused, as by the sandbox: {error!r}")
        if report.when == "setup":
            return say(Outcome.CANNOT_RUN, f"a fixture failed: {error!r}\n{report.longreprtext}")
        case = item.stash[GIVEN]
        if why := failure.bad_input(error, case.input, test.shape, item.path):
            return say(Outcome.INVALID, f"invalid input: {why}")
        print(report.capstdout, end="", file=self.out, flush=True)
        told = f"fz-signature: {test.signature(error)}\n"
        told += "".join(f"fz-test: {line}\n" for line in as_test(case, item, test.reader))
        return say(Outcome.FAILED, told + report.capstderr + report.longreprtext)


def main() -> int:
    parser = argparse.ArgumentParser(prog="pytest-fz", description=__doc__, allow_abbrev=False)
    parser.add_argument("-C", dest="root", metavar="DIR", default=".", help="the project")
    parser.add_argument("--version", action="version", version="pytest-fz 0.2.0")
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--list", action="store_true", help="print marked tests and saved cases")
    job.add_argument("--case", metavar="FILE", type=Path, help="run the one case in this file")
    job.add_argument("--search", metavar="FILE", type=Path, help="search as this file asks")
    parser.add_argument("arguments", nargs="*", help="for pytest, after --")
    args = parser.parse_args()

    # Whatever pytest and the project print must not get among the records.
    out = open(os.dup(1), "w", buffering=1, errors="backslashreplace")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    file = args.case or args.search
    harness = Harness(file and file.resolve(), bool(args.search), out, Path(args.root).resolve())
    try:
        os.chdir(harness.root)
    except OSError as error:
        return say(Outcome.CANNOT_RUN, error)
    sys.path.insert(0, str(harness.root))  # as under python -m pytest

    cache = Path(tempfile.gettempdir(), f"pytest-fz-{os.getuid()}")
    options = ["--color=no", "-o", f"cache_dir={cache}"]
    options += ["--tb=no", "--capture=sys"] if args.search else ["--tb=short"]
    for plugin, switch_off in (("xdist", "-n0"), ("pytest_cov", "--no-cov")):
        options += [switch_off] if importlib.util.find_spec(plugin) else []
    pytest.main([*options, *args.arguments], [harness])
    out.close()
    return harness.outcome
