"""Simpler values. Hypothesis shrinks only what it drew, not a model's input or a variation."""

import math
from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from .values import New, parts_of, with_parts

ORIGIN = {"microsecond": 0, "second": 0, "minute": 0, "hour": 0, "day": 1, "month": 1, "year": 2000}


def shorter(items: Any) -> Iterator[Any]:
    size = len(items)
    while size:
        yield from (items[:at] + items[at + size :] for at in range(0, len(items), size))
        size //= 2


def smaller_integers(number: int) -> Iterator[int]:
    size, sign = abs(number), -1 if number < 0 else 1
    starts = [int(str(size)[:digits]) for digits in range(1, len(str(size)))]
    closer = [size - (size >> shift) for shift in range(1, size.bit_length())]
    yield from [size] if number < 0 else []
    yield from (sign * one for one in dict.fromkeys([*range(11), *starts, *closer]) if one < size)


def shorter_reals(number: float | Decimal) -> Iterator[Any]:
    def weight(one: Any) -> tuple[int, float]:
        return len(str(one)) + 2 * ("e" in str(one).lower()), abs(float(one))

    texts = ["0", "1", "-1"]
    if not (number.is_finite() if isinstance(number, Decimal) else math.isfinite(number)):
        yield from map(type(number), texts)
        return
    digits = f"{number:.16e}".partition("e")[0]
    texts += [str(abs(number)), *(f"{number:.{count}g}" for count in range(1, 17))]
    texts += [f"{digits[:end]}e{power}" for end in (4, 7, 19) for power in range(-3, 10)]
    candidates = sorted(dict.fromkeys(map(type(number), texts)), key=weight)
    yield from (one for one in candidates if weight(one) < weight(number))


def simpler(value: Any) -> Iterator[Any]:
    """The boldest come first. Some may not fit the type."""
    if (parts := parts_of(value)) is not None:
        if isinstance(value, New):
            yield from (New(value.cls, dict(rest)) for rest in shorter([*value.arguments.items()]))
        else:
            yield from map(type(value), shorter([*value.items()] if type(value) is dict else parts))
        for at, part in enumerate(parts):
            for new in simpler(part):
                yield with_parts(value, [*parts[:at], new, *parts[at + 1 :]])
    elif value is True:
        yield False
    elif type(value) is int:
        yield from smaller_integers(value)
    elif type(value) in (float, Decimal):
        yield from shorter_reals(value)
    elif type(value) in (bytes, bytearray):
        yield from shorter(value)
    elif type(value) is str:
        yield from shorter(value)
        yield from (value.replace(c, "a") for c in dict.fromkeys(value) if c not in "a0")
    elif type(value) is timedelta:
        fields = [value.days, value.seconds, value.microseconds]
        for at, count in enumerate(fields):
            for new in smaller_integers(count):
                yield timedelta(*[*fields[:at], new, *fields[at + 1 :]])
    elif isinstance(value, date | time):
        for name, plain in ORIGIN.items():
            if getattr(value, name, plain) != plain:
                yield value.replace(**{name: plain})  # type: ignore[arg-type]
