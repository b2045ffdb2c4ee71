#!/usr/bin/env bats
# shellcheck disable=SC2016 # the dollars are those of typed cases
load adapters

setup_file() {
	use_pytest
}

pasted() {
	jq -r 'select(.verdict == "violation").as_test' "$REPORTS/findings.ndjson"
}

@test "pytest: the sample's bugs are caught and replay without fz, and the fixed one has none" {
	project pytest
	run -0 .venv/bin/pytest -q
	contains "$output" '3 skipped'
	run -3 fz-ci --seed 1 -n 800 --keep 5
	same "$(signatures | cut -d' ' -f1-3)" "$(cat <<-'END'
		AssertionError in tests/test_shop.py::test_links_run_no_script:
		AssertionError in tests/test_shop.py::test_shares_add_up:
		AssertionError in tests/test_shop.py::test_shipping_is_free_from_fifty_dollars:
		ZeroDivisionError in shop.py:split_bill:
	END
	)"
	same "$(jq .unique "$REPORTS/report.json")" 4
	run -1 env -i .venv/bin/pytest -q
	contains "$output" '4 failed, 11 passed'

	patch -s -p1 <fixed.patch
	run -0 fz-ci --seed 2 -n 200 --keep 5
	contains "$output" 'No findings'
	run -0 env -i .venv/bin/pytest -q
	contains "$output" '15 passed'
}

@test "pytest: a model's inputs arrive exactly" {
	project
	cat >test_exact.py <<-'END'
		import pytest
		@pytest.mark.llm_fuzz(params=["v"])
		def test_exact(llm_fuzz_case):
		    assert ascii(llm_fuzz_case.input["v"]) != ascii([2**63, 2**63 + 1, float("nan"), -0.0, "\0\ud800", "\udc00"])
	END
	echo '{"v": [9223372036854775808, 9223372036854775809, NaN, -0.0, "\u0000\ud800", "\udc00"]}' >reply
	run -3 fz-ci -m 'cmd:cat reply' --ask 1 -n 0
	same "$(outcomes)" 'failed failed' # as it was written, and as shrinking left it
	run -1 .venv/bin/pytest -q
	contains "$output" '1 failed'
}

@test "pytest: case files of llm-fuzz-ci have the same names and outcomes as under it" {
	project
	cat >test_old.py <<-'END'
		import pytest
		def divide(a, b=1):
		    return a / b
		@pytest.mark.llm_fuzz(budget_usd=0.5)
		def test_divide(llm_fuzz_case):
		    assert llm_fuzz_case.rationale and llm_fuzz_case.id.startswith("test_old.py-test_divide-")
		    assert divide(**llm_fuzz_case.input) >= 0
		class TestText:
		    @pytest.mark.llm_fuzz(params=["s"])
		    @pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
		    def test_encode(self, codec, llm_fuzz_case):
		        llm_fuzz_case.input["s"].encode(codec)
		@pytest.mark.llm_fuzz
		def test_empty(llm_fuzz_case): pass
		@pytest.mark.llm_fuzz
		def test_absent(llm_fuzz_case): pass
	END
	"$PEER/python" - <<-'END'
		from llm_fuzz_ci.schema import make_case, write_cases
		numbers = [{"a": 1}, {"a": 2**63, "b": 0}, {"a": float("nan")}, {"a": "x"}, {"a": 1, "c": 2}, {}]
		texts = [{"s": "é\0\u2028"}, {"s": "\ud800"}]
		for test, inputs in ("test_divide", numbers), ("TestText::test_encode", texts):
		    write_cases(".llm-fuzz/cases", [make_case(target_id=f"test_old.py::{test}", input_value=i) for i in inputs])
	END
	echo '{"target_id": "renamed", "id": "test_old.py-test_divide-own", "input_json": "{\"a\": -1}", "rationale": "r"}' \
		>>.llm-fuzz/cases/test_old.py-test_divide.jsonl
	: >.llm-fuzz/cases/test_old.py-test_empty.jsonl
	results() { "$@" -v --tb=no | grep -oE '^test_old\S+ [A-Z]+' || true; }

	same "$(results .venv/bin/pytest --llm-fuzz-require-cases)" "$(results "$PEER/pytest" --llm-fuzz-require-cases)"
	results "$PEER/pytest" >theirs
	same "$(wc -l <theirs)" 13
	same "$(results .venv/bin/pytest)" "$(cat theirs)"
	run -3 fz-ci -n 0 -- -k divide
	same "$(outcomes)" 'passed failed failed failed invalid invalid failed'
	same "$(outcomes)" "$("$PEER/python" -c 'import json, sys
print(*(result["outcome"].split()[0] for result in json.load(sys.stdin)["results"][:7]))' <.llm-fuzz/reports/test-report.json)"
}

@test "pytest: only a failure of the test is a finding" {
	project
	cat >lib.py <<-'END'
		import ctypes, socket
		def act(kind: str, size: int = 1) -> None:
		    if kind == "write": open("written", "w")
		    if kind == "socket": socket.socket()
		    if kind == "crash": ctypes.string_at(0)
		    if kind == "inner": len(kind, size)
		    if kind == "recurse": act(kind)
		    if kind == "print": print("\ud800")
		    size + 1
	END
	cat >test_kinds.py <<-'END'
		import pytest
		from lib import act
		print("noise on import")
		@pytest.mark.llm_fuzz
		def test_act(llm_fuzz_case, tmp_path):
		    (tmp_path / "file").write_text("allowed")
		    if llm_fuzz_case.input["kind"] == "skip": pytest.skip()
		    act(**llm_fuzz_case.input)
		def test_ordinary(): assert False
	END
	cases test_kinds.py::test_act '{"kind": "'{print,skip,write,socket,inner,recurse,crash}'"}' \
		'{"kind": "", "size": "1"}' '{"size": 1}' '{"kind": "", "more": 1}'
	run -3 fz-ci -n 0
	same "$(outcomes)" 'passed skipped not-run not-run failed failed crash invalid invalid invalid'
	same "$(signatures | cut -d: -f1,2)" $'RecursionError in lib.py:act\nTypeError in lib.py:act\nfatal error: Segmentation fault in test_kinds.py'
	[ ! -e written ]
}

@test "pytest: the list has each test's keys, types and the code that it reaches" {
	project
	mkdir bank
	printf '# coding: latin-1\r\nRATE = 77  # \xe9\r\nUNUSED = 99\r\n' >bank/rates.py
	cat >bank/__init__.py <<-'END'
		from typing import Literal
		from .rates import RATE
		class Bank:
		    def pay(self, to, cents: int | None, how: Literal["card", "cash"], notes: list[str]):
		        return cents * RATE
	END
	cat >test_pay.py <<-'END'
		import pytest
		from bank import Bank
		class Proxy:
		    def __getattr__(self, name):
		        raise AttributeError if name.startswith("_") else RuntimeError("outside a request")
		def note(text: "any words"): pass
		@pytest.mark.llm_fuzz(budget_usd=0.25)
		def test_pay(llm_fuzz_case):
		    given = llm_fuzz_case.input
		    amount = given["amount"]
		    note(request.path())
		    Bank().pay(given.get("who"), amount, notes=given["notes"], how=given["how"])
		request = Proxy()
	END
	.venv/bin/pytest-fz --list >tests
	same "$(jq -c '.test | [.line, .budget_usd, .params]' tests)" '[7,0.25,["amount","who","how","notes"]]'
	same "$(jq -c '[.test.examples[] | fromjson | [.amount, .how, .notes[0]]]' tests)" \
		'[[1,"card","abc"],[null,"card","abc"],[1,"cash","abc"]]'
	contains "$(jq -r .text tests)" 'RATE = 77  # é'
	lacks "$(jq -r .text tests)" UNUSED
}

@test "pytest: a BOM and CRLF are ordinary, and a broken line or marker is named" {
	project pytest
	local file=.llm-fuzz/cases/tests-test_shop.py-test_shares_add_up.jsonl
	cases tests/test_shop.py::test_shares_add_up '{"cents": 4, "people": 2}'
	sed -i 's/^/\xef\xbb\xbf/; s/$/\r\n\r/' $file
	run -0 .venv/bin/pytest -q
	contains "$output" '1 passed'
	echo '{"target_id": "x", "inp' >>$file
	run -2 fz-ci
	contains "$output" "$file:3: each line must be one JSON object"
	sed -i 's/budget_usd=0.05/0.05/' tests/test_shop.py
	run -2 .venv/bin/pytest -q
	contains "$output" 'takes only the keywords budget_usd and params'
}

@test "pytest: the cases and known bugs that release 0.1.0 saved still hold" {
	project
	cp -R "$ROOT/tests/formats/0.1.0/project/." .
	run -0 fz-ci -n 0 --fail new
	same "$(outcomes)" 'failed passed passed'
}

@test "pytest: typed failures are shrunk, saved with their types, and can be pasted" {
	project
	cat >lib.py <<-'END'
		from __future__ import annotations
		import dataclasses, enum, typing, pydantic
		if typing.TYPE_CHECKING:
		    from datetime import date
		    from decimal import Decimal
		class Colour(enum.Enum):
		    RED, BLUE = "rb"
		@dataclasses.dataclass
		class Part:
		    price: Decimal
		    colour: Colour
		    parts: list[Part]
		class User(pydantic.BaseModel):
		    age: int = pydantic.Field(ge=18)
		def next_year(day: date): return day.replace(day.year + 1)
		def is_plain(part: Part): return all(one.colour is Colour.RED for one in part.parts)
	END
	cat >test_typed.py <<-'END'
		import pytest
		from hypothesis import strategies as st
		from lib import User, is_plain, next_year
		@pytest.mark.llm_fuzz
		def test_date(llm_fuzz_case): next_year(**llm_fuzz_case.input)
		@pytest.mark.llm_fuzz
		def test_nested(part): assert is_plain(part)
		class TestOwn:
		    @pytest.mark.llm_fuzz(params={"even": st.integers(0, 99).map(lambda n: 2 * n)})
		    def test_own(self, user: User, even, pair: tuple[bytes, bool], tmp_path):
		        assert not any(tmp_path.iterdir())
		        (tmp_path / "used").touch()
		        assert even < 51
	END
	run -3 fz-ci --seed 1 -n 1000 --keep 0 -- -k date
	same "$(inputs)" 'test_date {"day":{"$date":"2000-02-29"}}'
	pasted >first
	run -3 fz-ci --seed 1 -n 40 --keep 0 -- -k 'not date'
	same "$(inputs | sed -n 's/^test_own //p')" \
		'{"user":{"$new":"lib:User","age":18},"even":52,"pair":{"$tuple":[{"$bytes":""},false]}}'
	same "$(inputs | sed -n 's/^test_nested //p' | jq -c '.part.parts | map([.colour[], .price[], .parts])')" \
		'[["lib:Colour.BLUE","0",[]]]'
	pasted | LC_ALL=C sort - first >>test_typed.py
	run -1 env -i .venv/bin/pytest -q --tb=line
	contains "$output" '6 failed in'
	same "$(grep -cE '^/.*(day is out of range|assert 52 < 51|assert False)' <<<"$output")" 6
}

@test "pytest: input outside a function's domain is shown apart, until it is accepted or dismissed" {
	project
	cat >lib.py <<-'END'
		import contextlib
		def half(value: float | str): return float(value) / 2
		def whole(value: float): return int(value)
		def version(text: str): return [int(part) for part in text.split(".")]
		def count(times: int):
		    with contextlib.suppress(BaseException): sum(1 for _ in range(times))
		    return sum(1 for _ in range(times))
		def unquote(text: str):
		    if text.count("'") != 2: raise ValueError("badly quoted")
	END
	cat >test_domain.py <<-'END'
		import pytest, lib
		@pytest.mark.llm_fuzz
		def test_half(value): lib.half(value)
		@pytest.mark.llm_fuzz
		def test_whole(value): lib.whole(value)
		@pytest.mark.llm_fuzz
		def test_version(text): lib.version(text)
		@pytest.mark.llm_fuzz
		def test_count(times): lib.count(times)
		@pytest.mark.llm_fuzz
		def test_refusal(text): lib.unquote(text)
		@pytest.mark.llm_fuzz
		def test_round_trip(text: str): lib.unquote(f"'{text}'")
	END
	run -3 fz-ci --seed 1 -n 400 --keep 1
	contains "$output" "a large value of 'times' took too long"
	same "$(inputs)" "test_round_trip {\"text\":\"'\"}"
	same "$(inputs doubts | cut -d ' ' -f 1 | uniq | xargs)" 'test_half test_refusal test_version test_whole'
	contains "$output" "In doubt: 'value' is text that is no plain number"
	run -1 .venv/bin/pytest -q
	contains "$output" '1 failed, '

	fz-ci --accept "$(jq -r 'select(.topic | endswith("half")).id' "$REPORTS/doubts.ndjson")" --dismiss all
	run -3 fz-ci --seed 1 -n 100 --keep 1 -- -k 'half or version'
	same "$(inputs)$(inputs doubts)" 'test_half {"value":""}'
}

@test "pytest: flags, generics, containers and pydantic's types are drawn, and marks are pasted" {
	project
	cat >test_more.py <<-'END'
		import collections, dataclasses, datetime, decimal, enum, pydantic, pytest, typing
		from unittest import mock
		from hypothesis import assume
		fuzz, T = pytest.mark.llm_fuzz, typing.TypeVar("T")
		Mode = enum.Flag("Mode", "R W X")
		@dataclasses.dataclass
		class Box(typing.Generic[T]):
		    item: T
		class Sale(pydantic.BaseModel):
		    at: pydantic.AwareDatetime
		    shop: pydantic.HttpUrl
		    day: datetime.date = pydantic.Field(ge=datetime.date(2020, 1, 1), le=datetime.date(2020, 1, 9))
		    price: decimal.Decimal = pydantic.Field(max_digits=4, decimal_places=2)
		@fuzz
		def test_flag(mode: Mode, box: Box[bytes], queue: collections.deque[int], value: typing.Any):
		    assume(queue)
		    assert box.item.hex() is not None and mode != Mode.R | Mode.W
		@fuzz
		def test_sale(sale: Sale): assert sale.day.day < 9
		@fuzz
		@mock.patch("os.getcwd")
		@pytest.mark.parametrize("change", [abs, lambda n: n])
		def test_marks(getcwd, change, n: int): assert change(n) >= 0
		@fuzz
		def test_function(f: typing.Callable[[], int]): f()
		@fuzz
		@pytest.mark.skip
		def test_skipped(n: int): pass
		@fuzz
		def test_default(n: int = 1): pass
	END
	run -3 fz-ci --seed 1 -n 300 --keep 0
	same "$(inputs | grep -v ^test_sale)" "$(cat <<-'END'
		test_flag {"mode":{"$enum":"test_more:Mode","value":3},"box":{"$new":"test_more:Box","item":{"$bytes":""}},"queue":{"$new":"collections:deque","0":[0]},"value":null}
		test_marks {"n":-1}
	END
	)"
	contains "$(inputs)" '"day":{"$date":"2020-01-09"}'
	contains "$output" "test_function: values of the type of 'f' cannot be drawn"
	contains "$output" 'test_skipped: 0 passed, 1 skipped'
	contains "$output" 'test_default is left out'
	run -1 .venv/bin/pytest -q -W error -k flag
	contains "$output" 'FAILED test_more.py::test_flag'
	lacks "$output" Deprecat
	pasted >>test_more.py
	rm -r .llm-fuzz
	run -1 .venv/bin/pytest -q --tb=line
	contains "$output" '3 failed, 2 passed, 6 skipped'
	same "$(grep -cE '^/.*: (AssertionError: )?assert ' <<<"$output")" 3
}

@test "pytest: helpers, expected errors and unions with text hide no bug, and make none" {
	project
	cat >lib.py <<-'END'
		def small(n: int):
		    if n > 9: raise ValueError("too much")
		    return n
		def quote(value: str | int | bool): return "\n" if value == "\n" else 1
		def total(items: list): return sum(items)
		def name(raw: bytes): return raw.decode()
	END
	cat >test_judge.py <<-'END'
		import pytest, lib
		pytestmark = pytest.mark.llm_fuzz
		def check(n): assert abs(n) == n
		def wrapper(n): lib.small(n)
		def test_helper(n: int): check(n)
		def test_raises(n: int):
		    with pytest.raises(ValueError): lib.small(abs(n))
		def test_expects(n):
		    try: lib.small(n)
		    except KeyError: pass
		def test_union(value): assert lib.quote(value) == 1
		def test_wrapper(n: int): wrapper(n)
		def test_loose(items): lib.total(items)
		def test_bytes(raw: bytes): lib.name(bytearray(raw))
		def test_unknown(thing): thing.colour
	END
	run -3 fz-ci --seed 1 -n 300 --keep 0
	same "$(inputs | paste -sd ' ')" \
		'test_expects {"n":10} test_helper {"n":-1} test_raises {"n":0} test_union {"value":"\n"}'
	same "$(inputs doubts | cut -d ' ' -f 1 | uniq | xargs)" 'test_bytes test_loose test_unknown test_wrapper'
}

@test "pytest: a model's JSON gets its types and is varied, and a crash does not lose its input" {
	project
	cat >test_model.py <<-'END'
		import ctypes, datetime, hashlib, pytest
		@pytest.mark.llm_fuzz
		def test_secret(word: str, day: datetime.date):
		    assert day.year and hashlib.md5(word.encode()).hexdigest()[:8] != "$SECRET"
		@pytest.mark.llm_fuzz
		def test_crash(text):
		    if text == "boom": ctypes.string_at(0)
	END
	sed -i "s/\$SECRET/$(printf SESAME | md5sum | cut -c 1-8)/" test_model.py
	echo '{"word": "sesame", "day": "2024-02-29"} {"text": "calm"}' >reply
	run -3 fz-ci -m 'cmd:cat reply' --ask 1 --seed 1 -n 1500 --keep 0
	same "$(inputs)" $'test_crash {"text":"boom"}\ntest_secret {"word":"SESAME","day":{"$date":"2000-01-01"}}'
	contains "$(cat .llm-fuzz/cases/*secret*)" '{"word":"sesame","day":{"$date":"2024-02-29"}}'
}

@test "pytest: the typed cases and the dismissed doubts of 0.2.0 open" {
	project
	cp -R "$ROOT/tests/formats/0.2.0/project/." .
	run -0 fz-ci --seed 1 -n 20 --keep 0
	same "$(outcomes)" 'passed passed doubtful'
	[ ! -s "$REPORTS/doubts.ndjson" ]
}

@test "pytest: an installed fz says how to add its adapter, and that works" {
	make -s -C "$ROOT" "BUILD=${FZ_BUILD:-.build}" "BIN=${FZ_BIN:-bin}" "PREFIX=$PWD/my fz" -o all install
	find 'my fz' | sort >before
	git init -q # or the adapter of the other tests would be found, above this folder
	/usr/bin/python3 -m venv --without-pip .venv
	PATH=/usr/bin:/bin run -2 'my fz/bin/fz-ci'
	# shellcheck disable=SC2317 # the line that it prints calls this
	pip() { "$PEER/pip" --python .venv/bin/python "$@" -q --no-deps; }
	eval "${output#*add it with: }"
	diff -r -x __pycache__ "$ROOT/tools/pytest-fz/pytest_fz" .venv/lib/*/site-packages/pytest_fz
	same "$(head -n 1 .venv/bin/pytest-fz)" "#!$PWD/.venv/bin/python"
	find 'my fz' | sort | cmp - before
}

@test "the examples of fz-ci(1) run" {
	project pytest
	patch -s -p1 <fixed.patch
	sed -i '/^def test_shipping/,$!b; /^@pytest/,$d' tests/test_shop.py # one test is enough
	serve "$ROOT/tests/servers/model.py" '{"text": "{\"total\": 7777{n}}"}'
	PATH=$VENV/bin:$PATH OPENAI_API_KEY=test FZ_BASE_URL=$URL/v1 run_examples fz-ci.1
	jq -se 'map(.gen.model) | index("openai:gpt-6.1-terra")' "$REPORTS/results.ndjson"
}
