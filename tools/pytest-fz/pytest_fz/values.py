"""The values of an input: as JSON that keeps their types, as Python source, and as objects."""

import dataclasses
import enum
import inspect
import pkgutil
import re
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from ipaddress import IPv4Address, IPv6Address
from pathlib import PosixPath, PurePosixPath
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo


@dataclasses.dataclass(frozen=True, eq=False)
class New:
    """An object that is yet to be made. Unlike the object, it can be saved and varied."""

    cls: type
    arguments: dict[str, Any]  # one that goes by position has that as its name


class Spelling(NamedTuple):
    read: Callable[[str], Any]
    write: Callable[[Any], str] = str


def write_clock(value: datetime | time) -> str:
    zone = f"[{value.tzinfo.key}]" if isinstance(value.tzinfo, ZoneInfo) else ""
    return value.isoformat() + zone + "[fold]" * value.fold


def read_clock(cls: type[datetime | time], text: str) -> datetime | time:
    stamp, *notes = text.replace("]", "").split("[")
    value = cls.fromisoformat(re.sub("Z$", "+00:00", stamp))
    for note in notes:
        value = value.replace(fold=1) if note == "fold" else value.replace(tzinfo=ZoneInfo(note))
    return value


def write_span(span: timedelta) -> str:
    return f"{Decimal(span // timedelta.resolution).scaleb(-6).normalize():f}"


def read_bytes(text: str) -> bytes:
    return text.encode("latin-1" if max(text, default="") <= "\xff" else "utf-8")


# The types that are saved as text.
SPELLINGS: dict[type, Spelling] = {
    bytes: Spelling(read_bytes, lambda value: value.decode("latin-1")),
    bytearray: Spelling(lambda text: bytearray(read_bytes(text)), lambda v: v.decode("latin-1")),
    datetime: Spelling(lambda text: read_clock(datetime, text), write_clock),
    time: Spelling(lambda text: read_clock(time, text), write_clock),
    date: Spelling(date.fromisoformat),
    timedelta: Spelling(lambda text: timedelta(0, 0, int(Decimal(text).scaleb(6))), write_span),
    **{cls: Spelling(cls) for cls in (Decimal, Fraction, complex, UUID, IPv4Address, IPv6Address)},
    **{cls: Spelling(cls) for cls in (PosixPath, PurePosixPath, ZoneInfo)},
}
COLLECTIONS = (list, tuple, set, frozenset)
# Each is made from a plainer container.
WRAPPERS: dict[type, type] = {deque: list, OrderedDict: dict, Counter: dict}
JSON_SCALARS = (type(None), bool, int, float, str)
TAGS = {f"${cls.__name__}": cls for cls in (*SPELLINGS, *COLLECTIONS, dict)}


def name_of(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


def has_name(member: enum.Enum) -> bool:
    """Flags that are combined, or empty, have none."""
    return (member.name or "").isidentifier()


def encode(value: Any) -> Any:
    """What JSON lacks becomes an object whose first key starts with a dollar."""
    cls = type(value)
    if cls in JSON_SCALARS:
        return value
    if cls in SPELLINGS:
        return {f"${cls.__name__}": SPELLINGS[cls].write(value)}
    if cls in COLLECTIONS:
        items = [encode(item) for item in ordered(value)]
        return items if cls is list else {f"${cls.__name__}": items}
    if cls is dict and all(type(key) is str and key[:1] != "$" for key in value):
        return {key: encode(item) for key, item in value.items()}
    if cls is dict:
        return {"$dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if isinstance(value, enum.Enum) and has_name(value):
        return {"$enum": f"{name_of(cls)}.{value.name}"}
    if isinstance(value, enum.Enum):
        return {"$enum": name_of(cls), "value": encode(value.value)}
    return {"$new": name_of(value.cls), **encode(value.arguments)}


def decode(json: Any) -> Any:
    if isinstance(json, list):
        return [decode(item) for item in json]
    if not isinstance(json, dict):
        return json
    tag = next((key for key in json if key[:1] == "$"), None)
    members = {key: decode(item) for key, item in json.items() if key != tag}
    try:
        if tag is None:
            return members
        if tag == "$new":
            return New(pkgutil.resolve_name(json[tag]), members)
        if tag == "$enum":
            named = pkgutil.resolve_name(json[tag])
            return named(members["value"]) if members else named
        cls = TAGS[tag]
        return SPELLINGS[cls].read(json[tag]) if cls in SPELLINGS else cls(decode(json[tag]))
    except (ArithmeticError, AttributeError, ImportError, LookupError, TypeError) as error:
        raise ValueError(f"cannot read {json!r}: {error!r}") from None


def ordered(items: Any) -> list[Any]:
    """A set's own order changes from run to run."""
    if isinstance(items, set | frozenset):
        return sorted(items, key=lambda item: repr(encode(item)))
    return list(items)


def parts_of(value: Any) -> list[Any] | None:
    """What a container holds, with a dict's keys and values in turn. None for a single value."""
    if isinstance(value, New):
        return list(value.arguments.values())
    if type(value) is dict:
        return [part for pair in value.items() for part in pair]
    return ordered(value) if type(value) in COLLECTIONS else None


def with_parts(value: Any, parts: list[Any]) -> Any:
    if isinstance(value, New):
        return New(value.cls, dict(zip(value.arguments, parts, strict=True)))
    return type(value)(zip(parts[::2], parts[1::2], strict=True) if type(value) is dict else parts)


def leaves(value: Any) -> Iterator[Any]:
    if (parts := parts_of(value)) is None:
        yield value
    for part in parts or []:
        yield from leaves(part)


def build(value: Any) -> Any:
    """A copy that a test may change, with its objects made."""
    if isinstance(value, New):
        given = build(value.arguments)
        unnamed = [given.pop(name) for name in sorted(given) if name.isdigit()]
        return value.cls(*unnamed, **given)
    if (parts := parts_of(value)) is None:
        return value.copy() if type(value) is bytearray else value
    return with_parts(value, [build(part) for part in parts])


def unbuild(value: Any) -> Any:
    """The reverse, for objects that keep each argument under its name."""
    if (parts := parts_of(value)) is not None:
        return with_parts(value, [unbuild(part) for part in parts])
    if isinstance(value, enum.Enum) or type(value) in (*JSON_SCALARS, *SPELLINGS):
        return value
    if type(value) in WRAPPERS:
        return New(type(value), {"0": unbuild(WRAPPERS[type(value)](value))})
    try:
        names = inspect.signature(type(value)).parameters
        return New(type(value), {name: unbuild(getattr(value, name)) for name in names})
    except (AttributeError, ValueError):
        raise ValueError(f"a case cannot hold a {name_of(type(value))}") from None


def source_of(value: Any, home: str, modules: set[str]) -> str:
    """An expression for use in the module `home`. Adds the modules that it needs."""

    def named(cls: type) -> str:
        if cls.__module__ in (home, "builtins"):
            return cls.__qualname__
        modules.add(cls.__module__)
        return f"{cls.__module__}.{cls.__qualname__}"

    parts = [source_of(part, home, modules) for part in parts_of(value) or []]
    if isinstance(value, New):
        names = ("" if name.isdigit() else f"{name}=" for name in value.arguments)
        return f"{named(value.cls)}({', '.join(map('{}{}'.format, names, parts))})"
    if isinstance(value, enum.Enum):
        member = f".{value.name}" if has_name(value) else f"({value.value!a})"
        return named(type(value)) + member
    if type(value) is dict:
        return f"{{{', '.join(map('{}: {}'.format, parts[::2], parts[1::2]))}}}"
    if type(value) is tuple:
        return f"({', '.join(parts)}{',' * (len(parts) == 1)})"
    if type(value) in COLLECTIONS:
        items = f"[{', '.join(parts)}]"
        return items if type(value) is list else f"{named(type(value))}({items})"
    if isinstance(value, date | time | timedelta):
        modules.update(re.findall(r"\b(datetime|zoneinfo)\.", repr(value)))
    elif type(value) not in (bytes, bytearray) and (
        type(value) in SPELLINGS or repr(value) in ("nan", "inf", "-inf")
    ):
        return f"{named(type(value))}({str(value)!a})"
    return ascii(value)
