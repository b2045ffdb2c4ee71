"""The marker and the fixture: in a plain pytest run, each saved case is a test."""

import importlib.util
import warnings
from collections.abc import Generator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pytest

from .cases import Case, load_cases
from .values import build

# Set while the harness drives pytest. It then gives each test its case.
UNDER_HARNESS = pytest.StashKey[bool]()
GIVEN = pytest.StashKey[Case]()


@dataclass(frozen=True)
class Marked:
    """The parameter of a marked test, which is also how the harness knows one."""

    id: str
    params: dict[str, Any]  # each key's type, or None
    budget_usd: float | None
    arguments: list[str]  # the keys that it takes as arguments, having no llm_fuzz_case


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    if importlib.util.find_spec("llm_fuzz_ci") and not pluginmanager.is_blocked("llm_fuzz_ci"):
        raise pytest.UsageError(
            "pytest-fz and llm-fuzz-ci define the same marker and fixture: "
            "uninstall one, or give -p no:llm_fuzz_ci or -p no:fz"
        )
    group = parser.getgroup("fz")
    group.addoption("--llm-fuzz-corpus-dir", metavar="DIR", help="saved cases (.llm-fuzz/cases)")
    group.addoption(
        "--llm-fuzz-require-cases", action="store_true", help="fail tests that have no case file"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "llm_fuzz(budget_usd=None, params=None): have fz-ci write inputs for this test"
    )


def case_folder(config: pytest.Config) -> Path:
    here = config.invocation_params.dir
    if given := config.getoption("--llm-fuzz-corpus-dir"):
        return here / str(given)
    folders = (base / ".llm-fuzz/cases" for base in (here, *here.parents))
    within = (f for f in folders if f.parent.parent.is_relative_to(config.rootpath) and f.is_dir())
    return next(within, here / ".llm-fuzz/cases")


def read_marker(test: pytest.Item, arguments: list[str]) -> Marked:
    marker = test.get_closest_marker("llm_fuzz")
    if marker is None:
        raise ValueError("llm_fuzz_case needs @pytest.mark.llm_fuzz")
    if marker.args or marker.kwargs.keys() - {"budget_usd", "params"}:
        raise ValueError("llm_fuzz takes only the keywords budget_usd and params")
    budget, params = marker.kwargs.get("budget_usd"), marker.kwargs.get("params")
    if budget is not None and not 0 < float(budget) < float("inf"):
        raise ValueError("budget_usd must be more than 0")
    if isinstance(params, list | tuple):
        params = dict.fromkeys(map(str, params))
    if params is not None and not (isinstance(params, dict) and params and all(params)):
        raise ValueError("params must be a list of names, or a dict of names and types")
    return Marked(test.nodeid, params or {}, budget and float(budget), arguments)


def names_in(parametrize: pytest.Mark) -> list[str]:
    names = parametrize.args[0] if parametrize.args else parametrize.kwargs["argnames"]
    return names.replace(",", " ").split() if isinstance(names, str) else list(names)


def unclaimed_arguments(metafunc: pytest.Metafunc) -> list[str]:
    """Those that no fixture and no parametrize mark fills."""
    claimed = {"request", *metafunc._arg2fixturedefs}
    for mark in metafunc.definition.iter_markers("parametrize"):
        claimed.update(names_in(mark))
    return [name for name in metafunc.fixturenames if name not in claimed]


def parameters(config: pytest.Config, marked: Marked) -> list[object]:
    def param(value: Case | Marked, name: str, *marks: pytest.MarkDecorator) -> object:
        return pytest.param(*[value] * (len(marked.arguments) or 1), id=name, marks=marks)

    if UNDER_HARNESS in config.stash:
        return [param(marked, "fz")]
    cases = load_cases(case_folder(config), marked.id)
    if cases:
        return [param(case, case.id) for case in cases]
    if cases is None and config.getoption("--llm-fuzz-require-cases"):
        return [param(marked, "no-inputs")]
    skip = pytest.mark.skip(reason="no saved cases; fz-ci writes them")
    return [param(marked, "no-inputs" if cases is None else "no-weakness-found", skip)]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    test, arguments = metafunc.definition, []
    if "llm_fuzz_case" not in metafunc.fixturenames:
        arguments = unclaimed_arguments(metafunc) if test.get_closest_marker("llm_fuzz") else []
        if not arguments:
            return
    try:
        values = parameters(metafunc.config, read_marker(test, arguments))
    except (OSError, TypeError, ValueError) as error:
        raise pytest.Collector.CollectError(f"{test.nodeid}: {error}") from None
    metafunc.parametrize(arguments or "llm_fuzz_case", values, indirect=not arguments)


def is_unmet_assumption(error: BaseException) -> bool:
    """From Hypothesis's assume(). Known by name, since importing that takes long."""
    return type(error).__name__ == "UnsatisfiedAssumption"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    if is_marked := bool(item.get_closest_marker("llm_fuzz")):
        warnings.filterwarnings("ignore", "Using `assume` outside")  # pytest undoes this
    try:
        yield
    except Exception as error:
        if is_marked and is_unmet_assumption(error):
            pytest.skip("the test assumes otherwise")
        raise


def ready(item: pytest.Item, param: Case | Marked) -> Case:
    case = item.stash.get(GIVEN, param)
    if not isinstance(case, Case):
        pytest.fail(f"{case.id} has no case file", pytrace=False)
    return replace(case, input=build(case.input))


@pytest.fixture
def llm_fuzz_case(request: pytest.FixtureRequest) -> Case:
    """One input for a test that is marked llm_fuzz."""
    return ready(request.node, request.param)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, None, None]:
    """Each argument that is a key of the input has the whole case until now."""
    yield
    if not isinstance(item, pytest.Function) or not item.get_closest_marker("llm_fuzz"):
        return
    waiting = {key: case for key, case in item.funcargs.items() if isinstance(case, Case | Marked)}
    if waiting and "llm_fuzz_case" not in waiting:
        values = ready(item, next(iter(waiting.values()))).input
        if missing := waiting.keys() - values.keys():
            pytest.skip(f"this case has no {min(missing)!r}")
        item.funcargs.update({key: values[key] for key in waiting})
