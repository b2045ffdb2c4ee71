"""What random values seldom are: next to a constant, a round number or a known input."""

import calendar
import contextlib
import math
import re
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from random import Random
from types import CodeType, FrameType
from typing import Any

from .values import COLLECTIONS, leaves, parts_of, with_parts

UNITS = [2, 10, 60, 1000, 1024]
PERIODS = [0.001, 1, 60, 3600, 86400, 7 * 86400, 30 * 86400, 365 * 86400]
PIECES = [
    *" \t\n\r\0\x1b\x7f\"'\\/.,:;=&#%+-_*$<>()[]{}0aAéßİ\xa0²٣\u0301\u2028\ufeff😀",
    *("", "\r\n", "..", "%s", "%20", "&amp;", "-1", "007", "1.5", "1e3", "true", "null"),
]
NOT_UNDER_TEST = re.compile(
    rf"^<|^{re.escape(sysconfig.get_path('stdlib'))}/(?!site-packages)"
    r"|/(_pytest|pluggy|pytest_fz|hypothesis)/"
)


@dataclass
class Variations:
    random: Random
    numbers: list[float] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    read: set[CodeType] = field(default_factory=set)

    def learn(self, constants: Any) -> None:
        for value in leaves(constants):
            if type(value) is bytes:
                value = value.decode("latin-1")
            if type(value) in (int, float) and abs(value) < 1e300 and value not in self.numbers:
                self.numbers.append(value)
            # Pytest's rewriting of assertions adds strings with py0, py1 and so on.
            elif type(value) is str and len(value) <= 40 and not re.search(r"py\d", value):
                self.texts += [value] if value not in self.texts else []

    @contextlib.contextmanager
    def learning(self) -> Iterator[None]:
        """From the functions that run meanwhile, wherever they are installed."""

        def on_call(frame: FrameType, *_: object) -> None:
            code = frame.f_code
            if code not in self.read and not NOT_UNDER_TEST.search(code.co_filename):
                self.read.add(code)
                named: list[Any] = [frame.f_globals.get(name) for name in code.co_names]
                with contextlib.suppress(Exception):  # a global may hold anything, itself too
                    self.learn(code.co_consts)
                    self.learn([v for v in named if type(v) not in (dict, list) or len(v) < 100])

        sys.setprofile(on_call)
        try:
            yield
        finally:
            sys.setprofile(None)

    def number(self, old: Any) -> Fraction:
        """At or beside a limit: just below one, rounding carries into the next digit or unit."""
        choice, randint = self.random.choice, self.random.randint
        constant = Fraction(choice(self.numbers or UNITS))
        limit = choice(
            [
                constant,
                constant * choice([*UNITS, *self.numbers]),
                Fraction(choice(UNITS)) ** randint(choice([-4, 1, 1]), choice([4, 11])),
                2 ** choice([7, 8, 15, 16, 31, 32, 53, 63, 64]),
                Fraction(randint(0, 2000), choice([1, 2, 10, 100, 1000])),
                randint(0, 12),
                old if math.isfinite(old) else 0,
            ]
        )
        limit, tiny = Fraction(limit), Fraction(choice([1, 4, 5]), 10 ** randint(1, 16))
        step: Any = choice([0, 0, 1, -1, -tiny, tiny, -tiny * limit, -tiny * limit])
        return Fraction((limit + step) * choice([1, 1, 1, 1, -1]))

    def text(self, old: str) -> str:
        choice = self.random.choice
        base, piece, other = (choice(choice([self.texts or PIECES, PIECES])) for _ in range(3))
        base = choice([old, base])
        cut = self.random.randint(0, len(base))
        length = min(abs(int(choice(self.numbers or UNITS))) + choice([-1, 0, 1]), 1100)
        texts: list[str] = [
            piece,
            piece + base,
            base + piece,
            piece + base + other,
            base[:cut] + choice([piece, base]) + base[cut:],
            base[:cut] + base[cut + choice([1, len(base)]) :],
            choice([base.upper(), base.title(), base.swapcase()]),
            (base * length)[:length],
        ]
        return choice(texts)

    def clock(self, old: Any) -> Any:
        choice = self.random.choice
        if isinstance(old, date) and choice([True, False]):
            year = choice([old.year, 1900, 1969, 1970, 2000, 2038, 2100, *range(2020, 2029)])
            month = choice([old.month, 1, 2, 3, 12])
            last = calendar.monthrange(year, month)[1]
            return old.replace(year, month, choice([1, min(old.day, last), last]))
        hour, rest = choice([old.hour, 0, 12, 23]), choice([0, 59])
        return old.replace(
            hour=hour, minute=rest, second=rest, microsecond=choice([0, 1, 1000, 500000, 999999])
        )

    def scalar(self, old: Any) -> Any:
        match old:
            case bool():
                return not old
            case int() | float() | Fraction() if type(old) in (int, float, Fraction):
                return type(old)(self.number(old))
            case Decimal():
                new = self.number(old if old.is_finite() else 0)
                return Decimal(new.numerator) / new.denominator
            case timedelta():
                seconds = self.number(old.total_seconds()) * self.random.choice(PERIODS)
                return timedelta(seconds=float(seconds))
            case datetime() | date() | time():
                return self.clock(old)
            case bytes():
                edge = self.random.choice([b"", b"", b"\0", b"\x80", b"\xff"])
                return edge + self.text(old.decode("latin-1")).encode("latin-1", "ignore")
            case str() if type(old) is str:
                return self.text(old)
        return old

    def of(self, old: Any) -> Any:
        """Changes one part. The result may not fit the type."""
        try:
            if (parts := parts_of(old)) is None:
                return self.scalar(old)
            if not parts:
                return old
            index = self.random.randrange(len(parts))
            new = self.of(parts[index])
            if type(old) in COLLECTIONS and self.random.random() < 0.3:
                parts.insert(self.random.randint(0, len(parts)), parts[index])
            parts[index] = new
            return with_parts(old, parts)
        except (AttributeError, OverflowError):  # a date has no hour, and a float has its limits
            return old
