"""Signs that a failure is the fault of an input which the code was never meant for."""

import ast
import inspect
import itertools
import math
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Any

from .kinds import ANY, Either, Given, Kind, Many, Record, Row, Scalar, Table, alternatives, fits
from .shape import Reader
from .source import outline
from .strategies import NUMBERS, is_number_or_text
from .values import New, leaves, parts_of, with_parts

LARGE = 10_000
NOT_FINITE = re.compile(r"(?i)(\b|_|is_?)(nan|inf|infinity|finite)\b")
COUNT = re.compile(r"(?i)^[kn]$|(count|length|size|width|digits|places|precision|decimals|times)$")
TOO_LARGE = re.compile(r"out of range|too (large|big|many)|Exceeds the limit|InvalidOperation")
EXPECTING = re.compile(r"\b(suppress|raises)\(")
# What code raises when it cannot read a text.
MISREADINGS = (ValueError, LookupError, TypeError, AttributeError, InvalidOperation, re.error)
PLAIN_TEXTS = ["abc", "Some plain words with nothing odd in them"]

Values = dict[str, Any]


def is_extreme(value: Any) -> bool:
    if isinstance(value, date):
        return not 1000 < value.year < 9000
    if isinstance(value, timedelta):
        return abs(value.days) > LARGE
    if type(value) not in (int, float, Decimal, Fraction) or not is_finite(value):
        return False
    return bool(value) and not 1 / LARGE <= abs(value) <= LARGE


def is_finite(value: Any) -> bool:
    if isinstance(value, Decimal):
        return value.is_finite()
    if isinstance(value, complex):
        return is_finite(value.real) and is_finite(value.imag)
    return not isinstance(value, float) or math.isfinite(value)


def typed_parts(value: Any, kind: Kind) -> Iterator[tuple[Any, Kind]]:
    """It and all that it holds, each with the type that it stands for."""
    yield value, kind
    pairs: list[tuple[Any, Kind]] = []
    match next((one for one in alternatives(kind) if fits(value, one)), None):
        case Many(_, item):
            pairs = [(one, item) for one in value]
        case Row(items):
            pairs = list(zip(value, items, strict=True))
        case Table(_, item):
            pairs = [(one, item) for one in value.values()]
        case Record(_, fields):
            members = value.arguments if isinstance(value, New) else value
            pairs = [(one, fields[name]) for name, one in members.items()]
    for pair in pairs:
        yield from typed_parts(*pair)


def spelled_numbers(value: Any, kind: Kind) -> list[str]:
    """The strings in it that stand where a number may."""
    parts = typed_parts(value, kind)
    return [part for part, its in parts if type(part) is str and is_number_or_text(its)]


def is_only_a_number(kind: Kind) -> bool:
    """So is `float | str`. Beside bool or list, as in JSON, text may be meant as text."""
    others = [one for one in alternatives(kind) if not fits(None, one)]
    return all(isinstance(one, Scalar) and one.cls in (str, *NUMBERS) for one in others)


def reworded(value: Any, texts: list[str]) -> Any:
    """With a plain word for each of these texts."""
    if (parts := parts_of(value)) is None:
        return PLAIN_TEXTS[0] if type(value) is str and value in texts else value
    return with_parts(value, [reworded(part, texts) for part in parts])


def is_unspecified(value: Any, kind: Kind, error: BaseException) -> bool:
    """The error is one of a wrong form, and a type like `list` or `dict[str, Any]` gives none."""
    kinds = [its for _, its in typed_parts(value, kind)]
    if isinstance(error, KeyError):
        tables = [one for its in kinds for one in alternatives(its) if isinstance(one, Table)]
        return any(table.value == ANY for table in tables)
    return isinstance(error, TypeError | AttributeError) and ANY in kinds[1:]


def is_numeral(text: str) -> bool:
    numeral = re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+]?[0-9]+)?", text)
    return bool(numeral) and math.isfinite(float(text))


def nodes_at(step: TracebackType) -> list[ast.AST]:
    """The statements and expressions that a frame was in the middle of, outermost first."""
    code, line = step.tb_frame.f_code, step.tb_lineno
    try:
        nodes = [n for n in ast.walk(outline(code.co_filename)[1]) if hasattr(n, "lineno")]
    except (OSError, SyntaxError, ValueError):
        return []
    spans: list[Any] = [n for n in nodes if n.lineno <= line <= n.end_lineno]  # type: ignore[attr-defined]
    if hasattr(code, "co_positions"):  # since Python 3.11
        _, last, _, end = next(itertools.islice(code.co_positions(), step.tb_lasti // 2, None))
        calls = [n for n in spans if (n.end_lineno, n.end_col_offset) == (last, end)]
        return [n for n in spans if isinstance(n, ast.stmt)] + calls
    return spans


def is_guarded(step: TracebackType) -> bool:
    """Whether the frame was in a block that says which errors it expects."""
    for node in nodes_at(step):
        match node:
            case ast.Try(handlers=[first, *_]) if step.tb_lineno < first.lineno:
                return True
            case ast.With(items) if EXPECTING.search(" ".join(map(ast.unparse, items))):
                return True
    return False


@dataclass
class Doubts:
    function: Callable[..., object]
    reader: Reader
    kinds: dict[str, Kind]  # as declared, not as guessed
    defaults: Values
    passes: Callable[[Values], bool]

    def __post_init__(self) -> None:
        self.text = ast.unparse(self.reader.nodes[0])
        self.places: dict[object, bool] = {}

    def of_input(self, values: Values, code: str = "") -> str | None:
        """`code` has the names that the failing functions use: with isnan, they expect NaN."""
        for key, value in values.items():
            if isinstance(kind := self.kinds.get(key, Kind()), Given):
                continue
            odd = [text for text in spelled_numbers(value, kind) if not is_numeral(text)]
            if odd and (is_only_a_number(kind) or not self.takes_words(values, key, odd)):
                return f"{key!r} is text that is no plain number"
            if not all(map(is_finite, leaves(value))) and not NOT_FINITE.search(self.text + code):
                return f"{key!r} is not a finite number"
        return None

    def takes_words(self, values: Values, key: str, texts: list[str]) -> bool:
        return self.passes(values | {key: reworded(values[key], texts)})

    def steps_of(self, error: BaseException) -> list[TracebackType]:
        """From the test's own frame inwards."""
        steps: list[TracebackType] = []
        step = error.__traceback__
        own = getattr(inspect.unwrap(self.function), "__code__", None)
        while step:
            steps += [step] if steps or step.tb_frame.f_code is own else []
            step = step.tb_next
        return steps

    def is_test_code(self, step: TracebackType) -> bool:
        file = Path(step.tb_frame.f_code.co_filename)
        own = Path(inspect.unwrap(self.function).__code__.co_filename)
        among_tests = file.parent.name in ("test", "tests") and file.parent in own.parents
        return file == own or file.name == "conftest.py" or among_tests

    def reader_at(self, step: TracebackType) -> Reader:
        """In a helper, each parameter counts as input."""
        code = step.tb_frame.f_code
        if code is inspect.unwrap(self.function).__code__:
            return self.reader
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        return Reader(code, step.tb_frame.f_globals["__name__"], list(names))

    def passes_input_on(self, steps: list[TracebackType]) -> bool:
        """Not so in loads(dumps(x)), where loads has no right to refuse."""
        own = [*steps[:1], *itertools.takewhile(self.is_test_code, steps[1:])]
        return bool(own) and all(
            self.reader_at(step).passes_on(nodes_at(step)) and not is_guarded(step) for step in own
        )

    def is_refusal(self, error: BaseException, steps: list[TracebackType]) -> bool:
        """The test passed the input straight to a function, which raised on purpose."""
        if not self.passes_input_on(steps):
            return False
        if isinstance(error, UnicodeDecodeError):  # the bytes were meant to be text
            return True
        called = list(itertools.dropwhile(self.is_test_code, steps[1:]))
        if not called:  # the function is written in C, unless the test raised this itself
            nodes = nodes_at(steps[-1])
            if any(isinstance(node, ast.Raise) for node in nodes):
                return False
            takes_input = self.reader_at(steps[-1]).takes_input
            return isinstance(error, ValueError) and any(map(takes_input, nodes))
        names = [step.tb_frame.f_globals.get("__name__", "").split(".")[0] for step in called]
        if names[-1] not in (names[0], "pydantic"):
            return False
        match [node for node in nodes_at(steps[-1]) if isinstance(node, ast.stmt)][-1:]:
            case [ast.Raise()]:
                return isinstance(error, Exception) and not isinstance(error, AssertionError)
            case [ast.Assert(condition)]:  # a precondition, if it names only parameters
                used = {node.id for node in ast.walk(condition) if isinstance(node, ast.Name)}
                code = steps[-1].tb_frame.f_code
                inner = code.co_varnames[code.co_argcount + code.co_kwonlyargcount :]
                return len(called) == 1 and not used & set(inner)
        return type(error).__name__ == "ValidationError"

    def of_failure(self, values: Values, error: BaseException) -> str | None:
        if all(isinstance(self.kinds.get(key), Given) for key in values):
            return None
        steps = self.steps_of(error)
        names = [name for step in steps[1:] for name in step.tb_frame.f_code.co_names]
        if reason := self.of_input(values, " ".join(names)):
            return reason
        said = "" if isinstance(error, AssertionError | IndexError) else repr(error)
        if isinstance(error, OverflowError | MemoryError | RecursionError) or TOO_LARGE.search(
            said
        ):
            for key, value in values.items():
                if any(map(is_extreme, [*leaves(value), *self.numbers_in(key, value)])):
                    return f"{key!r} is very large or very small"
        for key, value in values.items():
            if type(value) is int and isinstance(error, ValueError) and abs(value) > sys.maxsize:
                return f"{key!r} is very large or very small"
            if type(value) is int and said and value < 0 and COUNT.search(key):
                return f"{key!r} is named like a count, and is negative"
            if is_unspecified(value, self.kinds.get(key, ANY), error):
                return f"the type of {key!r} does not say what it holds"
        if isinstance(error, TypeError | AttributeError) and len(steps) == 1:
            for key, value in values.items():
                named = re.search(rf"\b{type(value).__name__}\b", said)
                if named and isinstance(self.kinds.get(key), Either):
                    return f"the test itself cannot take {key!r} as {type(value).__name__}"
        place = (type(error), *((one.tb_frame.f_code, one.tb_lasti) for one in steps))
        if place not in self.places:
            self.places[place] = self.is_refusal(error, steps)
        return "the function refuses it on purpose" if self.places[place] else None

    def numbers_in(self, key: str, value: Any) -> list[float]:
        return [float(text) for text in spelled_numbers(value, self.kinds.get(key, Kind()))]

    def by_trial(
        self,
        values: Values,
        error: BaseException,
        texts: list[Any],
        fails: Callable[[Values, bool], bool],
    ) -> str | None:
        """A parameter wants text of some form if plain words fail alike, and other texts do not.

        The second argument of `fails` says whether only the same failure counts.
        """
        steps = self.steps_of(error)
        if not isinstance(error, MISREADINGS) or not self.passes_input_on(steps):
            return None
        for key, value in values.items():
            if type(value) is not str or isinstance(self.kinds.get(key), Given):
                continue
            alike = key not in self.defaults  # a format, say, is wrong in many ways
            if all(fails(values | {key: text}, alike) for text in PLAIN_TEXTS):
                others = [
                    text for text in [self.defaults.get(key), *texts] if text and type(text) is str
                ]
                if repr(value) in str(error) or not all(
                    fails(values | {key: t}, True) for t in others
                ):
                    return f"{key!r} has to be text of some form, and plain words fail too"
        return None
