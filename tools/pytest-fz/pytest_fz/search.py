"""The search for failing inputs, all in one process. fz-ci then runs each find again on its own."""

import contextlib
import faulthandler
import itertools
import json
import os
import re
import resource
import signal
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, TextIO

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import NoSuchExample, Unsatisfiable

from . import failure
from .cases import Case, parse_case
from .doubt import Doubts, Values, is_extreme
from .kinds import ANY, Given, Kind, converted, either, examples_of, fits, kind_like, kind_of
from .marked import NotJudged, Test
from .shrink import simpler
from .strategies import strategy_of
from .values import leaves
from .vary import Variations

VARIATIONS_PER_DRAW = 3  # each takes a fraction of a draw's time
MOST_GUESSES = 300
INPUTS_TO_LEARN_FROM = 40
LONGEST_TO_KEEP = 300
SPARE_MEMORY = 1 << 30
GUESSES = [int, str, float, list[int], list[str], bytes, dict[str, int], datetime, date]
GUESSES += [timedelta, Decimal, list[list[int]]]
SLOW = "too slow"
SETTINGS = hypothesis.settings(
    deadline=None,
    database=None,
    phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    report_multiple_bugs=False,
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)


class OutOfTime(BaseException):
    """Gets through Hypothesis and the test, neither of which may take it for a failure."""


class Failure(NamedTuple):
    signature: str
    doubt: str | None


@dataclass
class Found:
    values: Values
    error: BaseException
    shown: bool = False


def large_keys(values: Values) -> set[str]:
    return {key for key, value in values.items() if any(map(is_extreme, leaves(value)))}


class Search:
    def __init__(self, test: Test, request: dict[str, Any], send: Callable[[Any], None]) -> None:
        self.test, self.request, self.send = test, request, send
        self.random = Random(request["seed"])
        self.variations = Variations(self.random)
        self.kinds = {key: test.shape.kinds.get(key, ANY) for key in test.shape.keys}
        self.doubts = Doubts(
            test.function, test.reader, dict(self.kinds), test.shape.defaults, self.accepts
        )
        self.assumed: dict[str, Kind] = {}  # the likeliest type of each key that has none
        self.guesses_fail = False  # the test could take none of the types that were tried
        self.seeds = [case.input for case in test.saved]
        self.found: dict[Failure, Found] = {}
        self.passed: dict[str, Values] = {}  # by line
        self.seen: dict[str, Failure | None] = {}
        fatal = (parse_case(line.encode()).input for line in request.get("large", []))
        self.slow_keys = {key for values in fatal for key in large_keys(values)}
        self.patience = float(request["timeout"])  # in CPU-seconds, for one input
        self.deadline: float = time.monotonic() + request["seconds"]
        self.passes = 0
        self.watched = 0.0
        self.log = os.dup(2)

    def line(self, values: Values, why: str = "Drawn from the input's types.") -> str:
        return Case(self.test.marked.id, values, why, "").line()

    def run(self, values: Values) -> BaseException | None:
        """fz-ci reads the last line of the log if this process dies."""
        mark = "large " if large_keys(values) else ""
        os.write(self.log, f"fz-trying: {mark}{self.line(values)}\n".encode())
        start = time.monotonic()
        if start > self.watched + 1:  # for waiting, and for loops in C, which no signal ends
            faulthandler.dump_traceback_later(self.request["timeout"] + 2, exit=True, file=self.log)
            self.watched = start
        learns = len(self.seen) < INPUTS_TO_LEARN_FROM
        try:
            # It repeats, since a bare except or the garbage collector may swallow it.
            signal.setitimer(signal.ITIMER_PROF, self.patience / 2, self.patience / 4)
            with self.variations.learning() if learns else contextlib.nullcontext():
                error = self.test.run(Case(self.test.marked.id, values, "A search's input.", "fz"))
        except OutOfTime as stop:
            error = stop
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        if not isinstance(error, OutOfTime):
            self.patience = min(self.patience, max(2, 40 * (time.monotonic() - start)))
        return error

    def accepts(self, values: Values) -> bool:
        return self.line(values) in self.passed or self.run(values) is None

    def judge(self, values: Values) -> Failure | None:
        """Runs an input unless that has been done, and notes a failure that is new."""
        line = self.line(values)
        if line in self.seen:
            return self.seen[line]
        large = large_keys(values)
        error = NotJudged() if large & self.slow_keys else self.run(values)
        result = None
        if isinstance(error, OutOfTime | MemoryError) and large:  # honest work, and no hang
            self.slow_keys |= large
        elif isinstance(error, OutOfTime):
            result = Failure(SLOW, None)
        elif error is None:
            self.passes += 1
            if len(line) < LONGEST_TO_KEEP:
                self.passed[line] = values
        elif not isinstance(error, NotJudged) and not failure.is_the_sandbox(error):
            doubt = self.guessed(values) or self.doubts.of_failure(values, error)
            result = Failure(self.test.signature(error), doubt)
        if result and error:
            self.found.setdefault(result, Found(values, error))
        self.seen[line] = result
        return result

    def guessed(self, values: Values) -> str | None:
        for key, kind in self.assumed.items():
            if self.guesses_fail:
                return f"no type that was tried for {key!r} suits the test"
            if key in values and not fits(values[key], kind):
                return f"nothing says that {key!r} may be this {type(values[key]).__name__}"
        return None

    def example_of(self, kind: Kind) -> list[Any]:
        """One plain value, or none."""
        if plain := [one for one in examples_of(kind) if fits(one, kind)][:1]:
            return plain
        with contextlib.suppress(NoSuchExample, Unsatisfiable):
            strategy = strategy_of(kind, zoned=False)
            return [hypothesis.find(strategy, lambda _: True, settings=SETTINGS, random=Random(0))]
        return []

    def guess_kinds(self) -> None:
        """A key with no annotation has the type of its known values, or one that the test takes."""
        shape = self.test.shape
        for key in (key for seed in self.seeds for key in seed if not shape.keys):
            self.kinds[key] = ANY
        first = parse_case(self.request["guess"].encode()).input if self.request["guess"] else {}
        known = {key: kind for key, kind in self.kinds.items() if kind != ANY}
        if known.keys() == self.kinds.keys():
            return
        plain = {key: value for key, kind in known.items() for value in self.example_of(kind)}
        plain |= self.seeds[0] if self.seeds else shape.defaults
        plain = {key: value for key, value in plain.items() if key in self.kinds}
        options: dict[str, list[Kind]] = {}
        for key in [key for key in self.kinds if key not in known]:
            values = [one[key] for one in [shape.defaults, *self.seeds] if key in one]
            if values:
                self.assumed[key] = self.kinds[key] = either(map(kind_like, values))
            likely = [self.assumed[key]] if values else [kind_like(first.get(key, "abc"))]
            options[key] = likely if values else [*likely, *map(kind_of, GUESSES)]

        def rank(kinds: dict[str, Kind]) -> int:
            values = {key: examples_of(k)[0] for key, k in kinds.items() if examples_of(k)}
            error = self.run(plain | values)
            return 0 if error is None else 2 if isinstance(error, TypeError | AttributeError) else 1

        ranks = itertools.product(*(range(len(kinds)) for kinds in options.values()))
        order = sorted(itertools.islice(ranks, 100_000), key=lambda r: (len(set(r)), sum(r)))
        best, best_rank = {}, 3
        for picks in order[:MOST_GUESSES]:
            kinds = {key: options[key][pick] for key, pick in zip(options, picks, strict=True)}
            if (its_rank := rank(kinds)) < best_rank:
                best, best_rank = kinds, its_rank
            if not best_rank or time.monotonic() > self.deadline:
                break
        self.guesses_fail = best_rank == 2 and not self.seeds
        for key, kind in best.items():
            others = [k for k in map(kind_of, GUESSES[:3]) if not rank(best | {key: k})]
            self.assumed[key], self.kinds[key] = kind, either([kind, *others])

    def is_open(self, key: str) -> bool:
        """Only its own strategy knows which values such a key may have."""
        return key in self.kinds and not isinstance(self.kinds[key], Given)

    def end_of_shrinking(self) -> float:
        """One failure gets as long as a case, and all of them three times that past the end."""
        seconds: float = self.request["timeout"]
        return min(time.monotonic() + seconds, self.deadline + 3 * seconds)

    def redrawn(self, target: Failure, values: Values, key: str, deadline: float) -> Any:
        """The simplest value from the test's own strategy that fails alike."""

        def fails(new: Any) -> bool:
            if time.monotonic() > deadline:
                raise OutOfTime
            return self.judge(values | {key: new}) == target

        with contextlib.suppress(NoSuchExample, OutOfTime):
            settings = hypothesis.settings(SETTINGS, max_examples=100)
            strategy = strategy_of(self.kinds[key], zoned=False)
            return hypothesis.find(strategy, fails, settings=settings, random=self.random)
        return values[key]

    def shrunk(self, target: Failure, values: Values, deadline: float) -> Values:
        for key in self.kinds:
            if key in values and not self.is_open(key):
                values = values | {key: self.redrawn(target, values, key, deadline)}
        while True:
            candidates = (
                values | {key: new}
                for key in filter(self.is_open, values)
                for new in itertools.takewhile(
                    lambda _: time.monotonic() < deadline, simpler(values[key])
                )
                if fits(new, self.kinds[key])
            )
            better = next((one for one in candidates if self.judge(one) == target), None)
            if better is None:
                return values
            values = better

    def show_failures(self) -> None:
        """Shrinking one failure can turn up another."""
        while waiting := [pair for pair in self.found.items() if not pair[1].shown]:
            target, found = waiting[0]
            values = self.shrunk(target, found.values, self.end_of_shrinking())
            found.shown = True
            line = self.line(values, "Shrunk.")
            self.send({"code": line, "doubt": target.doubt or self.doubt_by_trial(target, values)})

    def doubt_by_trial(self, target: Failure, values: Values) -> str | None:
        def fails(other: Values, alike: bool) -> bool:
            error = self.run(other)
            return error is not None and (
                not alike or self.test.signature(error) == target.signature
            )

        if target.signature == SLOW or (error := self.run(values)) is None:
            return None
        texts = ["1", *self.variations.texts[:50]]
        return self.doubts.by_trial(values, error, texts, fails)

    def read_proposals(self) -> None:
        """A model's inputs get their types, are judged like any other, and then are varied."""
        cases = {line: parse_case(line.encode()) for line in self.request["cases"]}
        for line, case in cases.items():
            values = {k: converted(v, self.kinds.get(k, ANY)) for k, v in case.input.items()}
            cases[line] = replace(case, input=values)
        fitting = {
            line: case.input
            for line, case in cases.items()
            if all(fits(value, self.kinds.get(key, ANY)) for key, value in case.input.items())
            and set(self.test.shape.keys) - self.test.shape.defaults.keys() <= case.input.keys()
        }
        self.seeds += [one for one in fitting.values() if self.suits_test(one)]
        self.variations.learn([list(seed.values()) for seed in self.seeds])
        self.guess_kinds()
        for line, case in cases.items():
            doubt: str | None = "it does not fit the types"
            if line in fitting and any(isinstance(self.kinds.get(k), Given) for k in case.input):
                doubt = "it does not come from the test's strategy"
            elif line in fitting:
                result = self.judge(case.input)
                doubt = result and (result.doubt or self.doubt_by_trial(result, case.input))
            self.send({"code": case.line(), "was": line, "doubt": doubt})

    def suits_test(self, values: Values) -> bool:
        return not isinstance(self.run(values), TypeError | AttributeError | NotJudged)

    def vary(self, drawn: Values) -> None:
        values = self.random.choice(self.random.choice([[drawn], self.seeds or [drawn]]))
        if values is not drawn:  # a seed may lack keys, or be outside a strategy of the test
            values = drawn | {
                k: v for k, v in values.items() if self.is_open(k) and fits(v, self.kinds[k])
            }
        keys = list(filter(self.is_open, values))
        for key in self.random.choices(keys, k=self.random.randint(1, len(keys))) if keys else []:
            twins = [v for k, v in values.items() if k != key and type(v) is type(values[key])]
            new = self.variations.of(values[key])
            new = self.random.choice(twins) if twins and self.random.random() < 0.1 else new
            values = values | {key: new} if fits(new, self.kinds[key]) else values
        self.judge(values)

    def strategy(self) -> st.SearchStrategy[Values]:
        zoned = bool(re.search("tzinfo|utcoffset|astimezone", self.doubts.text)) or any(
            getattr(leaf, "tzinfo", None) for leaf in leaves(self.seeds)
        )
        strategies = {key: strategy_of(kind, zoned) for key, kind in self.kinds.items()}
        for key, default in self.test.shape.defaults.items():
            if self.is_open(key) and fits(default, self.kinds[key]):
                strategies[key] = st.just(default) | strategies[key]
        return st.tuples(*strategies.values()).map(
            lambda row: dict(zip(strategies, row, strict=True))
        )

    def draw_until_failure(self, strategy: st.SearchStrategy[Values]) -> bool:
        """False once the inputs or the time have run out."""
        target: Failure | None = None
        stop = 0.0

        @hypothesis.seed(self.random.getrandbits(64))
        @hypothesis.settings(SETTINGS, max_examples=self.request["count"])
        @hypothesis.given(strategy)
        def check(values: Values) -> None:
            nonlocal target, stop
            if time.monotonic() > stop if target else self.is_over():
                raise OutOfTime
            result = self.judge(values)
            if not target and result and not self.found[result].shown:
                target, stop = result, self.end_of_shrinking()
            if target and result == target:
                self.found[target].values = values  # Hypothesis ends with the simplest
                raise AssertionError
            if not target:
                for _ in range(VARIATIONS_PER_DRAW):
                    self.vary(values)
                self.show_failures()

        with contextlib.suppress(AssertionError, OutOfTime):
            check()
        self.show_failures()
        return target is not None

    def is_over(self) -> bool:
        return len(self.seen) >= int(self.request["count"]) or time.monotonic() > self.deadline

    def send_passing(self) -> None:
        saved = {self.line(seed) for seed in self.seeds}
        fresh = [pair for pair in self.passed.items() if pair[0] not in saved]
        self.random.shuffle(fresh)
        sound = (line for line, v in fresh if not (self.guessed(v) or self.doubts.of_input(v)))
        wanted = max(min(self.request["keep"] - len(self.test.saved), self.request["count"]), 0)
        for line in itertools.islice(sound, wanted):
            self.send({"code": line})

    def start(self) -> None:
        self.read_proposals()
        self.show_failures()
        notes = []
        if unmade := sorted(self.test.shape.unmade) if not self.seeds else []:
            notes += [
                f"values of the type of {key!r} cannot be drawn; "
                "give it a strategy in params, or make it in the test from simpler keys"
                for key in unmade
            ]
        elif not self.kinds:
            notes.append("the keys of its input are unknown; give it params, or save one case")
        elif self.request["count"]:
            strategy = self.strategy()
            while self.draw_until_failure(strategy):
                pass
        self.send_passing()
        if self.seen and not self.passes and not self.found:  # run alone, one of them shows why
            self.send({"code": next(iter(self.seen))})
        for key in sorted(self.slow_keys):
            notes.append(
                f"a large value of {key!r} took too long or too much memory, so no more were tried"
            )
        self.send({"searched": len(self.seen), "passed": self.passes, "notes": notes})


def on_alarm(*_: object) -> None:
    raise OutOfTime


def warm_up() -> None:
    """Hypothesis takes a second over its tables of characters, which the searches can share."""
    set_hypothesis_home_dir(Path(tempfile.gettempdir(), "hypothesis"))
    st.text().validate()


def search(test: Test, request: dict[str, Any], out: TextIO) -> None:
    """Sets limits for the whole process, which should end afterwards."""
    signal.signal(signal.SIGPROF, on_alarm)
    # A MemoryError costs one input, whereas fz-run's limit would end the search.
    used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (used + SPARE_MEMORY, resource.RLIM_INFINITY))
    Search(test, request, lambda record: print(json.dumps(record), file=out)).start()
    faulthandler.cancel_dump_traceback_later()
