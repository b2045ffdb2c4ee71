import pytest


@pytest.mark.llm_fuzz
def test_share(llm_fuzz_case):
    assert 100 // llm_fuzz_case.input["people"] <= 100
