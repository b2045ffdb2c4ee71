import humanize
import pytest


@pytest.mark.llm_fuzz
def test_a_quantity_is_below_the_next_prefix(llm_fuzz_case):
    value = llm_fuzz_case.input["value"]
    if 1e-20 < abs(value) < 1e20:
        assert abs(float(humanize.metric(value, "V").split()[0])) < 1000
