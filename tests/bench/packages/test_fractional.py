import humanize
import pytest


@pytest.mark.llm_fuzz
def test_a_fraction_has_one_sign(llm_fuzz_case):
    assert humanize.fractional(llm_fuzz_case.input["value"]).count("-") <= 1
