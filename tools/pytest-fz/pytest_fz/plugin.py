"""The marker and the fixture: in a plain pytest run, each saved case is a test."""

import importlib.util
from dataclasses import dataclass
from pathlib import Path

import pytest

from .cases import Case, load_cases

# Set while the harness drives pytest. It then gives each test its case.
UNDER_HARNESS = pytest.StashKey[bool]()
GIVEN = pytest.StashKey[Case]()


@dataclass(frozen=True)
class Marked:
    """The parameter of a marked test, which is also how the harness knows one."""

    id: str
    params: list[str] | None
    budget_usd: float | None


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


def read_marker(test: pytest.Item) -> Marked:
    marker = test.get_closest_marker("llm_fuzz")
    if marker is None:
        raise ValueError("llm_fuzz_case needs @pytest.mark.llm_fuzz")
    if marker.args or marker.kwargs.keys() - {"budget_usd", "params"}:
        raise ValueError("llm_fuzz takes only the keywords budget_usd and params")
    budget, params = marker.kwargs.get("budget_usd"), marker.kwargs.get("params")
    if budget is not None and not 0 < float(budget) < float("inf"):
        raise ValueError("budget_usd must be more than 0")
    if params is not None and not (isinstance(params, list | tuple) and params and all(params)):
        raise ValueError("params must be a list of names")
    return Marked(test.nodeid, params and [str(name) for name in params], budget and float(budget))


def parameters(config: pytest.Config, marked: Marked) -> list[object]:
    if UNDER_HARNESS in config.stash:
        return [pytest.param(marked, id="fz")]
    cases = load_cases(case_folder(config), marked.id)
    if cases:
        return [pytest.param(case, id=case.id) for case in cases]
    if cases is None and config.getoption("--llm-fuzz-require-cases"):
        return [pytest.param(marked, id="no-inputs")]
    skip = pytest.mark.skip(reason="no saved cases; fz-ci writes them")
    return [
        pytest.param(marked, id="no-inputs" if cases is None else "no-weakness-found", marks=skip)
    ]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "llm_fuzz_case" not in metafunc.fixturenames:
        return
    try:
        values = parameters(metafunc.config, read_marker(metafunc.definition))
    except (OSError, TypeError, ValueError) as error:
        raise pytest.Collector.CollectError(f"{metafunc.definition.nodeid}: {error}") from None
    metafunc.parametrize("llm_fuzz_case", values, indirect=True)


@pytest.fixture
def llm_fuzz_case(request: pytest.FixtureRequest) -> Case:
    """One input for a test that is marked llm_fuzz."""
    case = request.node.stash.get(GIVEN, request.param)
    if not isinstance(case, Case):
        pytest.fail(f"{case.id} has no case file", pytrace=False)
    return case
