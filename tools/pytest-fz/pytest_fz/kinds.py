"""Types in one form, whether an annotation or a value gave them, and which values fit them."""

import contextlib
import enum
import functools
import inspect
import itertools
import math
import numbers
import operator
import os
import re
import types
import typing
from collections import Counter, abc
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from fractions import Fraction
from ipaddress import IPv4Address, IPv6Address
from pathlib import Path, PosixPath, PurePath, PurePosixPath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from .annotations import UNKNOWN, checked_scope, evaluated, filled, parameters_of
from .values import COLLECTIONS, SPELLINGS, TAGS, WRAPPERS, New, ordered

ROOM = 20_000  # a type shares it among its parts, which ends the types that hold themselves

PLAIN: dict[type, Any] = {
    str: "abc",
    int: 1,
    float: 1.5,
    bool: True,
    bytes: b"abc",
    bytearray: bytearray(b"abc"),
    datetime: datetime(2001, 2, 3, 4, 5, 6),
    date: date(2001, 2, 3),
    time: time(4, 5, 6),
    timedelta: timedelta(hours=1),
    Decimal: Decimal("1.5"),
    Fraction: Fraction(3, 2),
    complex: 1 + 2j,
    UUID: UUID(int=1),
    IPv4Address: IPv4Address("192.0.2.1"),
    IPv6Address: IPv6Address("2001:db8::1"),
    PosixPath: PosixPath("abc"),
    PurePosixPath: PurePosixPath("abc"),
}
STANDS_FOR: dict[Any, type] = {
    **dict.fromkeys([abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable], list),
    **dict.fromkeys([abc.Mapping, abc.MutableMapping], dict),
    **dict.fromkeys([abc.Set, abc.MutableSet], set),
    **dict.fromkeys([numbers.Integral, typing.SupportsInt, typing.SupportsIndex], int),
    **dict.fromkeys([numbers.Number, numbers.Real, typing.SupportsFloat], float),
    **dict.fromkeys([Path, os.PathLike], PosixPath),
    abc.Hashable: str,
    PurePath: PurePosixPath,
    tzinfo: ZoneInfo,
}
# By the names that annotated-types and pydantic give them.
LIMITS: dict[str, abc.Callable[[Any, Any], object]] = {
    **{name: getattr(operator, name) for name in ("gt", "ge", "lt", "le")},
    "min_length": lambda value, least: len(value) >= least,
    "max_length": lambda value, most: len(value) <= most,
    "multiple_of": lambda value, step: value % step == 0,
    "pattern": lambda value, pattern: re.search(pattern, value),
    "allow_inf_nan": lambda value, allowed: allowed or math.isfinite(value),
    "decimal_places": lambda value, most: -value.as_tuple().exponent <= most,
    "max_digits": lambda value, most: len(value.as_tuple().digits) <= most,
    "aware": lambda value, aware: bool(value.tzinfo) == aware,
}


@dataclass(frozen=True)
class Kind:
    """Itself, it stands for any value."""

    limits: dict[str, Any] = field(default_factory=dict, kw_only=True)


@dataclass(frozen=True)
class Scalar(Kind):
    cls: type


@dataclass(frozen=True)
class Choice(Kind):
    values: list[Any]


@dataclass(frozen=True)
class Either(Kind):
    kinds: list[Kind]


@dataclass(frozen=True)
class Many(Kind):
    cls: type
    item: Kind


@dataclass(frozen=True)
class Row(Kind):
    """A tuple of fixed length."""

    items: list[Kind]


@dataclass(frozen=True)
class Table(Kind):
    key: Kind
    value: Kind


@dataclass(frozen=True)
class Record(Kind):
    """A dict with fixed keys, or a class and its arguments."""

    cls: type
    fields: dict[str, Kind]
    required: set[str]


@dataclass(frozen=True)
class Given(Kind):
    """A Hypothesis strategy of the test's own."""

    strategy: Any


ANY, NOTHING = Kind(), Either([])
URL = Scalar(str, limits={"pattern": r"\Ahttps?://[a-z]+\.org(/[!-~]*)?\Z"})
# These classes only tell pydantic what to check.
PYDANTIC: dict[str, Kind] = {
    "AwareDatetime": Scalar(datetime, limits={"aware": True}),
    "NaiveDatetime": Scalar(datetime, limits={"aware": False}),
    "EmailStr": Scalar(str, limits={"pattern": r"\A[a-zA-Z0-9_+-]+@[a-z]+\.org\Z"}),
    **dict.fromkeys(["PastDatetime", "FutureDatetime"], Scalar(datetime)),
    **dict.fromkeys(["PastDate", "FutureDate"], Scalar(date)),
    **dict.fromkeys(["AnyUrl", "AnyHttpUrl", "HttpUrl"], URL),
}


def either(kinds: abc.Iterable[Kind]) -> Kind:
    distinct: list[Kind] = []
    for kind in (inner for outer in kinds for inner in alternatives(outer)):
        distinct += [kind] if kind not in distinct else []
    return distinct[0] if len(distinct) == 1 else Either(distinct)


def alternatives(kind: Kind) -> list[Kind]:
    return kind.kinds if isinstance(kind, Either) else [kind]


def limited(kind: Kind, notes: abc.Iterable[Any]) -> Kind:
    """By what follows the type in Annotated."""
    for note in notes:
        if hasattr(note, "flatmap"):
            return Given(note)
        limits = {name: v for name in LIMITS if (v := getattr(note, name, None)) is not None}
        kind = either(
            one if one == Choice([None]) else replace(one, limits=one.limits | limits)
            for one in alternatives(limited(kind, getattr(note, "metadata", [])))
        )
    return kind


def record_of(generic: Any, arguments: tuple[Any, ...], room: int) -> Kind:
    cls: Any = generic
    if hasattr(cls, "__required_keys__"):
        scope = checked_scope(cls.__module__)
        hints = {name: evaluated(hint, scope) for name, hint in cls.__annotations__.items()}
        cls, required = dict, set(cls.__required_keys__)
    elif inspect.isabstract(cls) or getattr(cls, "_is_protocol", False) or "<" in cls.__qualname__:
        return NOTHING
    else:
        try:
            parameters = parameters_of(cls)
        except (TypeError, ValueError):  # written in C
            return NOTHING
        required = {one.name for one in parameters if one.default is one.empty}
        hints = {p.name: p.annotation for p in parameters if p.annotation is not UNKNOWN}
        hints = {name: hint for name, hint in hints.items() if hint is not Any or name in required}
        if not required <= hints.keys():
            return NOTHING
    share = room // max(len(hints), 2)
    fields = {name: kind_of(filled(one, generic, arguments), share) for name, one in hints.items()}
    if any(fields[name] == NOTHING for name in required):
        return NOTHING
    return Record(cls, {name: kind for name, kind in fields.items() if kind != NOTHING}, required)


def combinations(cls: type[enum.Flag]) -> list[enum.Flag]:
    """All of up to three flags, and every flag at once."""
    some = (one for size in range(4) for one in itertools.combinations(cls, size))
    groups = [*itertools.islice(some, 1000), tuple(cls)]
    return list(dict.fromkeys(functools.reduce(operator.or_, one, cls(0)) for one in groups))


def kind_of(hint: Any, room: int = ROOM) -> Kind:
    """NOTHING if a case can hold no such value."""
    if hasattr(hint, "flatmap") and not isinstance(hint, type):
        return Given(hint)
    origin, args = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is typing.Annotated:
        return limited(kind_of(args[0], room), args[1:])
    if origin is typing.Literal:
        return Choice(list(args))
    if origin in (None, type(None)):
        return Choice([None])
    if origin in (Any, object, UNKNOWN):
        return ANY
    if origin in (typing.Union, types.UnionType) or "Required" in getattr(origin, "_name", ""):
        return either(kind_of(arg, room // len(args)) for arg in args)
    if isinstance(origin, typing.TypeVar):
        return kind_of(origin.__bound__ or (*origin.__constraints__, int)[0], room)
    for alias in "__supertype__", "__value__":  # of NewType, and of the type statement
        if hasattr(origin, alias):
            return kind_of(filled(getattr(origin, alias), origin, args), room)
    if not isinstance(origin, type):
        return NOTHING
    cls = STANDS_FOR.get(origin, origin)
    if cls in PLAIN or cls is ZoneInfo:
        return Scalar(cls)
    if cls.__module__.startswith("pydantic.") and cls.__name__ in PYDANTIC:
        return PYDANTIC[cls.__name__]
    if issubclass(cls, enum.Flag):
        return Choice(combinations(cls))
    if issubclass(cls, enum.Enum):
        return Choice(list(cls))
    if not room or cls.__name__ == "Callable":
        return NOTHING
    if cls in WRAPPERS:
        args = (*(args or [str]), int) if cls is Counter else args
        return Record(cls, {"0": kind_of(types.GenericAlias(WRAPPERS[cls], args), room)}, {"0"})
    if cls not in (*COLLECTIONS, dict):
        return record_of(cls, args, room)
    inner = [kind_of(arg, room // max(len(args), 3)) for arg in args if arg is not ...]
    if cls is tuple and args and ... not in args:
        return NOTHING if NOTHING in inner else Row(inner)
    inner += [Scalar(str), ANY] if cls is dict else [ANY if cls in (list, tuple) else Scalar(int)]
    return Table(*inner[:2]) if cls is dict else Many(cls, inner[0])


def kind_like(value: Any) -> Kind:
    """The type that one value suggests."""
    if isinstance(value, New) and value.cls in WRAPPERS:
        return Record(value.cls, {"0": kind_like(value.arguments["0"])}, {"0"})
    if isinstance(value, New):
        return kind_of(value.cls)
    if type(value) is dict and all(isinstance(key, str) for key in value):
        return Record(dict, {key: kind_like(item) for key, item in value.items()}, set(value))
    if type(value) is dict:
        return Table(either(map(kind_like, value)), either(map(kind_like, value.values())))
    if type(value) is tuple:
        return Row([kind_like(item) for item in value])
    if type(value) in COLLECTIONS:
        return Many(type(value), either(map(kind_like, ordered(value))))
    return kind_of(type(value))


def fits(value: Any, kind: Kind) -> bool:
    match kind:
        case Scalar(cls):
            fit = isinstance(value, (int, float) if cls is float else cls)
        case Choice(values):
            fit = any(type(value) is type(one) and value == one for one in values)
        case Either(kinds):
            fit = any(fits(value, one) for one in kinds)
        case Many(cls, item):
            fit = type(value) is cls and all(fits(one, item) for one in ordered(value))
        case Row(items):
            fit = type(value) is tuple and len(value) == len(items) and all(map(fits, value, items))
        case Table(key, item):
            fit = type(value) is dict and all(fits(k, key) and fits(value[k], item) for k in value)
        case Record(cls, fields, required):
            members = value.arguments if isinstance(value, New) else value
            fit = (value.cls if isinstance(value, New) else type(value)) is cls
            fit = fit and required <= members.keys() <= fields.keys()
            fit = fit and all(fits(members[name], fields[name]) for name in members)
        case _:
            fit = True
    try:
        return fit and all(LIMITS[name](value, limit) for name, limit in kind.limits.items())
    except (ArithmeticError, TypeError):
        return False


def converted(value: Any, kind: Kind) -> Any:
    """A model writes JSON: "2001-02-03" for a date, a list for a set. What cannot fit stays."""
    if fits(value, kind):
        return value
    if type(value) is dict and len(value) == 1 and next(iter(value)) in (*TAGS, "$enum"):
        [value] = value.values()  # it has copied the form of a saved case
    with contextlib.suppress(ArithmeticError, LookupError, TypeError, ValueError):
        match kind, value:
            case Scalar(cls), str() | int() | float() if cls in SPELLINGS:
                return SPELLINGS[cls].read(str(value))
            case Choice(values), _:
                members = [one for one in values if isinstance(one, enum.Enum)]
                name = str(value).rpartition(".")[2]
                return [one for one in members if one.value == value or one.name == name][0]
            case Either(kinds), _:
                return [made for one in kinds if fits(made := converted(value, one), one)][0]
            case Many(cls, item), list():
                return cls(converted(one, item) for one in value)
            case Row(items), list():
                return tuple(converted(*pair) for pair in zip(value, items, strict=True))
            case Table(key, item), dict() | list():
                return {converted(k, key): converted(v, item) for k, v in dict(value).items()}
            case Record(cls, {"0": plain}), _ if cls in WRAPPERS:
                return New(cls, {"0": converted(value, plain)})
            case Record(cls, fields), dict():
                made = {k: converted(v, fields[k]) for k, v in value.items() if k != "$new"}
                return made if cls is dict else New(cls, made)
    return value


def examples_of(kind: Kind) -> list[Any]:
    """A plain value for each alternative."""
    match kind:
        case Scalar(cls):
            return [PLAIN[cls]] if cls in PLAIN else []
        case Choice(values):
            return values
        case Either(kinds):
            return [value for one in kinds for value in examples_of(one)]
        case Many(cls, item):
            return [cls([value] * 2) for value in examples_of(item)] or [cls()]
        case Row(items):
            return [tuple(value for item in items for value in examples_of(item)[:1])]
        case Table(key, item):
            keys = ["a"] if key == Scalar(str) else examples_of(key)[:1]
            return [dict.fromkeys(keys, value) for value in examples_of(item)] or [{}]
        case Record(cls, fields):
            made = {name: v for name, one in fields.items() for v in examples_of(one)[:1]}
            return [made if cls is dict else New(cls, made)]
    return []
