from decimal import Decimal

import pytest
import tomli_w
import tomllib


@pytest.mark.llm_fuzz
def test_decimals_come_back_as_decimals(llm_fuzz_case):
    table: dict[str, Decimal] = llm_fuzz_case.input["table"]
    read = tomllib.loads(tomli_w.dumps(table), parse_float=Decimal)
    assert {key: type(value) for key, value in read.items()} == dict.fromkeys(table, Decimal)
