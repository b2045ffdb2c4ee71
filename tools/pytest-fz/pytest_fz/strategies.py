"""The Hypothesis strategy for a type."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath
from typing import Any

from hypothesis import strategies as st

from .kinds import Choice, Either, Given, Kind, Many, Record, Row, Scalar, Table, fits
from .values import New, unbuild

Strategy = st.SearchStrategy[Any]

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)
ZONES = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))
NUMBERS: dict[type, Any] = {
    int: st.integers,
    float: st.floats,
    Decimal: st.decimals,
    Fraction: st.fractions,
}
SPANS: dict[type, Any] = {date: st.dates, time: st.times, timedelta: st.timedeltas}


def is_number_or_text(kind: Kind) -> bool:
    """As in `float | str`, where the text is meant to spell a number."""
    classes = {one.cls for one in getattr(kind, "kinds", []) if isinstance(one, Scalar)}
    return str in classes and bool(classes & NUMBERS.keys())


def sizes(kind: Kind) -> dict[str, Any]:
    return {"min_size": kind.limits.get("min_length", 0), "max_size": kind.limits.get("max_length")}


def scalars(kind: Scalar, zoned: bool) -> Strategy:
    cls, limits = kind.cls, kind.limits
    least, most = limits.get("ge", limits.get("gt")), limits.get("le", limits.get("lt"))
    if cls is int and (step := limits.get("multiple_of")):
        return st.integers(least, most).map(lambda number: number - number % step)
    if cls is Decimal and "decimal_places" in limits:
        places = limits["decimal_places"]
        top = Decimal(10 ** limits.get("max_digits", 20) - 1).scaleb(-places)
        least, most = -top if least is None else least, top if most is None else most
        return st.decimals(str(least), str(most), places=places)
    if cls in NUMBERS:
        return st.one_of(NUMBERS[cls](*(b if b is None else cls(b) for b in (least, most))))
    if cls is str and "pattern" in limits:
        return st.from_regex(limits["pattern"])
    if cls in (str, bytes):
        return (st.text if cls is str else st.binary)(**sizes(kind))
    if cls is datetime:
        aware = limits.get("aware") or any(getattr(b, "tzinfo", None) for b in (least, most))
        zones = ZONES if aware else st.none() | ZONES if zoned else st.none()
        ends = (end.replace(tzinfo=None) for end in (least or datetime.min, most or datetime.max))
        return st.builds(
            lambda at, zone: at.replace(tzinfo=zone, fold=0), st.datetimes(*ends), zones
        )
    if cls in SPANS:
        bounds = {"min_value": least, "max_value": most}
        return st.one_of(SPANS[cls](**{k: v for k, v in bounds.items() if v is not None}))
    if issubclass(cls, PurePath):  # relative, and with no way up
        return st.lists(st.text("abc. -_é", min_size=1).filter(lambda name: name != "..")).map(
            lambda names: cls(*names)
        )
    return st.from_type(cls)


def strategy_of(kind: Kind, zoned: bool) -> Strategy:
    """`zoned` says whether a datetime may have a time zone."""

    def of(inner: Kind) -> Strategy:
        return strategy_of(inner, zoned)

    strategy: Strategy = JSON
    match kind:
        case Given(given):
            strategy = given.map(unbuild)
        case Scalar():
            strategy = scalars(kind, zoned)
        case Choice(values):
            strategy = st.sampled_from(values)
        case Either(kinds):
            spelled = [of(Scalar(cls)).map(str) for cls in (int, float) if is_number_or_text(kind)]
            strategy = st.one_of(*map(of, kinds), *spelled)
        case Many(cls, item):
            strategy = st.lists(of(item), **sizes(kind)).map(cls)
        case Row(items):
            strategy = st.tuples(*map(of, items))
        case Table(key, value):
            strategy = st.dictionaries(of(key), of(value), **sizes(kind))
        case Record(cls, fields, required):
            strategy = st.fixed_dictionaries(
                {name: of(one) for name, one in fields.items() if name in required},
                optional={name: of(one) for name, one in fields.items() if name not in required},
            ).map(lambda members: {name: members[name] for name in fields if name in members})
            strategy = strategy if cls is dict else strategy.map(lambda given: New(cls, given))
    return strategy.filter(lambda value: fits(value, kind)) if kind.limits else strategy
