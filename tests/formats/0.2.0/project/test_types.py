import enum
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from uuid import UUID

import pytest
from hypothesis import strategies as st


class Colour(enum.Enum):
    RED = "r"


@dataclass
class Line:
    price: Decimal
    colour: Colour


EVERYTHING = [
    *(b"\0\xff", date(2024, 2, 29), time(23, 59, fold=1), timedelta(days=-1, microseconds=1)),
    datetime(2001, 2, 3, 4, 5, 6, 7, timezone(timedelta(hours=2))),
    *(Fraction(1, 3), 1 + 2j, UUID(int=1), Path("a/b"), (1, 2.0), {3}, frozenset()),
    *({1: "one"}, {"$date": "no date"}, Line(Decimal("1.50"), Colour.RED)),
]


@pytest.mark.llm_fuzz(params={"value": st.just(EVERYTHING)})
def test_types(value):
    assert repr(value) in (repr(EVERYTHING), "{'$date': 'no date'}")


@pytest.mark.llm_fuzz
def test_number(text: str):
    int(text or "0")
