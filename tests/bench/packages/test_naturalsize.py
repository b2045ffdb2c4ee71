import humanize
import pytest


@pytest.mark.llm_fuzz
def test_a_size_is_below_the_next_unit(llm_fuzz_case):
    value = llm_fuzz_case.input["value"]
    number, unit = humanize.naturalsize(value).split()
    assert abs(float(number)) < 1000 or unit in ("YB", "QB")
