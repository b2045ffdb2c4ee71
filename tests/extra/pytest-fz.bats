#!/usr/bin/env bats
load adapters

setup_file() {
	use_pytest
}

@test "pytest: the sample's bugs are caught and replay without fz, and the fixed one has none" {
	project pytest
	run -0 .venv/bin/pytest -q
	contains "$output" '3 skipped'
	run -3 fz-ci --seed 1 --keep 5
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
	run -0 fz-ci --seed 2 -n 40 --keep 5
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
	same "$(outcomes)" failed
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
	contains "$output" "$file:3: "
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

@test "the examples of fz-ci(1) run" {
	project pytest
	patch -s -p1 <fixed.patch
	sed -i '/^def test_shipping/,$!b; /^@pytest/,$d' tests/test_shop.py # one test is enough
	serve "$ROOT/tests/servers/model.py" '{"text": "{\"total\": 7777{n}}"}'
	PATH=$VENV/bin:$PATH OPENAI_API_KEY=test FZ_BASE_URL=$URL/v1 run_examples fz-ci.1
	jq -se 'map(.gen.model) | index("openai:gpt-6.1-terra")' "$REPORTS/results.ndjson"
}
