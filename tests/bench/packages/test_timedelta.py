from datetime import timedelta

import pytest
from marshmallow import fields


@pytest.mark.llm_fuzz
def test_a_span_is_written_in_whole_milliseconds(llm_fuzz_case):
    span: timedelta = abs(llm_fuzz_case.input["span"])
    written = fields.TimeDelta("milliseconds").serialize("span", {"span": span})
    assert written == span // timedelta(milliseconds=1)
