import base62
import pytest


@pytest.mark.llm_fuzz
def test_bytes_come_back(llm_fuzz_case):
    data: bytes = llm_fuzz_case.input["data"]
    assert base62.decodebytes(base62.encodebytes(data)) == data
