#!/usr/bin/env bats
# fz-ci, with a scripted adapter. The real ones are tested in tests/extra.
# shellcheck disable=SC2016 # the dollars are the adapter's
load common
load targets

# adapter SCRIPT: one test, of an integer n. The script judges the case, which is in $line.
adapter() {
	cat >adapter <<-END
		#!/bin/sh
		[ "\$3" = --list ] || read -r line <"\$4"
		cd "\$2"
		if [ "\$3" = --list ]; then
			echo '{"id":"t::é n","test":{"path":"t","line":3,"params":["n"],"examples":["{\\"n\\":1}"]}}'
			cat .llm-fuzz/cases/t-n.jsonl 2>/dev/null | jq -Rc '{topic: "t::é n", code: .}'
			exit
		fi
		fail() { echo "fz-signature: \$1" >&2; exit 1; }
		$1
	END
	chmod +x adapter
}

# searching SCRIPT: the adapter now searches too, with this script. The request is in $line.
searching() {
	sed -i 's/"test":{/&"search":true,/' adapter
	printf '%s\n' 'found() { jq -nc "{code: ({target_id: \"t::é n\", input: {n: $1}} | tojson)} + {${2-}}"; }' \
		"if [ \"\$3\" = --search ]; then $1; exit; fi" | sed -i '/^fail()/r /dev/stdin' adapter
}

# With time to spare on a busy machine.
ci() {
	fz-ci --adapter ./adapter --seed 1 -n 30 --timeout 120 "$@"
}

@test "many inputs for one bug are one entry, and its shortest input is saved once" {
	adapter 'case $line in *:-*) fail negative ;; esac'
	run -3 ci --keep 5
	contains "$output" '1 distinct bug in'
	run -1 sh "$(grep -o '[^ ]*/bugs/.*\.sh' <<<"$output")"
	contains "$output" negative
	jq -e '.unique == 1 and .findings > 1 and .records == 30' .llm-fuzz/reports/fz/report.json
	same "$(wc -l <.llm-fuzz/cases/t-n.jsonl)" 5
	same "$(grep -c '"n":-[0-9]}' .llm-fuzz/cases/t-n.jsonl)" 1
	cp .llm-fuzz/cases/t-n.jsonl before
	run -0 ci --keep 5 --step test --fail never
	run -3 ci --keep 5 --seed 2
	cmp before .llm-fuzz/cases/t-n.jsonl
	same "$(ls -A .llm-fuzz)" $'cases\nknown.ndjson\nreports'
}

@test "--fail new passes a known bug, but not another or one that comes back" {
	local negative='case $line in *:-*) fail negative ;; esac'
	adapter "$negative"
	run -3 ci --fail new --keep 0
	run -0 ci --fail new -n 0
	same "$(jq '.runs[0].results | length' .llm-fuzz/reports/fz/report.sarif)" 1
	run -3 ci --step test
	adapter 'case $line in *:-*) fail other ;; esac'
	run -3 ci --step test --fail new
	adapter ''
	run -0 ci --step test --fail new
	adapter "$negative"
	run -3 ci --step test --fail new
}

@test "an input that hangs is tried again, and becomes a case only once it passes" {
	adapter 'case $line in *:1}*) sleep 60 ;; esac'
	ci -n 1 --timeout 0.3 | true || true # nor does a closed pipe lose it
	contains "$(cat .llm-fuzz/reports/fz/summary.md)" 'hang in t::é n'
	[ ! -e .llm-fuzz/cases/t-n.jsonl ]
	adapter ''
	run -0 ci -n 0 --keep 0
	contains "$(cat .llm-fuzz/cases/t-n.jsonl)" '"input":{"n":1}'
}

@test "invalid inputs are counted, and a test that none fits is an error" {
	adapter 'case $line in *:1}*) echo "invalid input: odd" >&2; exit 3 ;; esac'
	run -0 ci
	contains "$output" 't::é n: 29 passed, 1 invalid'
	lacks "$(cat .llm-fuzz/cases/*)" '"n":1}'
	adapter 'printf "invalid input: \033[2Jodd\n" >&2; exit 3'
	run -1 ci
	contains "$output" 't::é n: nothing was tested: invalid input: ?[2Jodd'
}

@test "neither listing nor testing sees a key or can write in the project" {
	adapter ''
	sed -i '3a if env | grep -q hush || touch written 2>/dev/null; then exit 1; fi' adapter
	OPENAI_API_KEY=hush OTHER=hush run -0 ci -n 2
	[ ! -e written ]
}

@test "a list longer than fz-run's output arrives whole" {
	mkdir -p .llm-fuzz/cases
	seq 16000 | sed 's/.*/{"target_id":"t::é n","input":{"n":&},"rationale":"é"}/' >.llm-fuzz/cases/t-n.jsonl
	adapter ''
	ci --step list
	jq -r '.code // empty' .llm-fuzz/reports/fz/tests.ndjson | cmp - .llm-fuzz/cases/t-n.jsonl
}

@test "a saved file keeps its bytes, even without a last newline" {
	mkdir -p .llm-fuzz/cases
	printf '%s' '{"target_id": "t::é n", "input": {"n": 9223372036854775809, "s": "\ud800"}}' | tee before >.llm-fuzz/cases/t-n.jsonl
	adapter ''
	ci -n 2
	same "$(head -n 1 .llm-fuzz/cases/t-n.jsonl)" "$(cat before)"
	same "$(wc -l <.llm-fuzz/cases/t-n.jsonl)" 3
}

@test "what a model wrote is kept beyond --keep, and its cost is reported" {
	serve "$ROOT/tests/servers/model.py" '{"text": "{\"n\": 70{n}}"}'
	adapter ''
	run -0 ci -m local:m --base-url "$URL/v1" --price 1,1 --budget 1 --ask 2 --keep 0
	same "$(jq -c .input.n .llm-fuzz/cases/t-n.jsonl)" $'701\n702'
	contains "$(cat .llm-fuzz/reports/fz/summary.md)" '$0.00'
}

@test "a run that is stopped leaves no process, and its model is not paid again" {
	serve "$ROOT/tests/servers/model.py" --log requests '{"text": "{\"n\": 70{n}}"}'
	set -- --adapter "$PWD/adapter" -m local:m --base-url "$URL/v1" --ask 1 -n 0 --timeout 600
	adapter 'while :; do sleep 1; done'
	fz-ci "$@" 3>&- &
	eventually pgrep -f "$PWD/adapter .*--case"
	kill $!
	wait $! || ended=$?
	same "$ended" 143
	eventually gone "$PWD/adapter"
	adapter ''
	fz-ci "$@"
	same "$(jq .input.n .llm-fuzz/cases/t-n.jsonl) $(wc -l <requests)" '701 1'
	same "$(ls -A .llm-fuzz)" $'cases\nknown.ndjson\nreports'
}

@test "--max-calls limits the model" {
	adapter ''
	ci -m 'cmd:echo >>calls; echo {\"n\":$$}' --ask 90 -n 0 --max-calls 2
	same "$(wc -l <calls)" 2
}

@test "misuse, and an adapter that cannot list, give status 2" {
	adapter ''
	run -2 ci --fail sometimes
	run -2 ci -n many
	run -2 ci --wrong
	run -2 ci --seed
	contains "$output" '--seed needs a value'
	run -2 ci --step test
	contains "$output" 'comes after --step list'
	run -2 ci -m openai:gpt-6.1-terra --base-url http://127.0.0.1:1/v1
	run -2 ci --adapter ./absent
	contains "$output" 'found no adapter; add it with: pip install '
	touch package.json
	run -2 ci --adapter ./absent
	contains "$output" 'add it with: npm install '
	run -2 ci -m 'cmd:touch paid' -j 0
	run -2 ci -m 'cmd:touch paid' --timeout soon
	echo '<<<<<<< ours' >.llm-fuzz/known.ndjson
	run -2 ci -m 'cmd:touch paid'
	contains "$output" 'known.ndjson is damaged'
	contains "$output" 'at line 1'
	[ ! -e paid ]
	rm .llm-fuzz/known.ndjson
	printf '#!/bin/sh\necho "ImportError: shop" >&2; exit 2\n' >adapter
	run -2 ci
	contains "$output" 'ImportError: shop'
	printf '#!/bin/sh\n' >adapter
	run -2 ci
	contains "$output" 'found no marked test'
}

@test "four times the tests take about four times the work, and no more programs" {
	cc -D_GNU_SOURCE -shared -fPIC -fno-builtin "$ROOT/tests/targets/count-calls.c" -o count.so
	printf '#!/bin/sh\n[ "$3" != --list ] || cat "$2/list"\n' >adapter
	chmod +x adapter
	for tests in 25 100; do
		mkdir -p $tests/.llm-fuzz
		jq -nc "range($tests)"' | "t\(.)" as $id | {$id, test: {params: ["n"]}},
			{topic: $id, code: ({target_id: $id, input: {n: "saved"}} | tojson)}' >$tests/list
		jq -c 'select(.test) | {topic: .id, case: "failed in \(.id)"}' $tests/list >$tests/.llm-fuzz/known.ndjson
		env -C $tests CALLS="$PWD/$tests.calls" LD_PRELOAD="$PWD/count.so" ASAN_OPTIONS=verify_asan_link_order=0 \
			fz-ci -q --adapter ../adapter --timeout 120 -n 1 >/dev/null
		same "$(cat $tests/.llm-fuzz/cases/* | wc -l)" $((2 * tests))
	done
	work() { awk '$1 != "fz-run" { sum += $2 } END { print sum }' "$1"; }
	own() { awk '$1 == "fz-ci" { print $2 }' "$1"; }
	[ "$(work 100.calls)" -lt $((5 * $(work 25.calls))) ]
	[ "$(own 25.calls)" -gt 1000 ]
	[ "$(own 100.calls)" -lt $((5 * $(own 25.calls))) ]
	same "$(grep -vc ^fz-run 100.calls)" "$(grep -vc ^fz-run 25.calls)"
}

@test "a long list is made once, and one that needs several pages arrives whole" {
	printf '#!/bin/sh\ncat "$2/list"\necho >>"$2/listings"\n' >adapter
	chmod +x adapter
	jq -nc 'range(2000) | {id: "t\(.)", text: ("def test(): pass\n" * 100), test: {}}' >list
	ci --step list --no-sandbox
	same "$(wc -l <listings)" 1
	python3 -c 'import random; random.seed(1); print("{\"text\":\"%s\"}" % random.randbytes(1600000).hex())' >>list
	ci --step list --no-sandbox
	same "$(wc -l <listings)" 4
	cmp list .llm-fuzz/reports/fz/tests.ndjson
}

@test "a torn line in the ledger, the inputs or a case file costs nothing that comes after it" {
	adapter 'case $line in *:-*) fail negative ;; esac'
	echo '{"n": -7}' >reply
	mkdir -p .llm-fuzz/cases
	printf '{"target_id":"t::é n","inp' | tee torn >.llm-fuzz/cases/t-n.jsonl
	printf '{"usd":7}\n{"usd":0.0' >ledger
	FZ_LEDGER=ledger run -3 ci -m 'cmd:cat reply' --price 1,1 --ask 1 -n 0 --keep 0
	same "$(tail -n +3 ledger | jq -r .strategy)" inputs
	contains "$(cat .llm-fuzz/reports/fz/summary.md)" '$7.00'
	same "$(head -n 1 .llm-fuzz/cases/t-n.jsonl)" "$(cat torn)"
	same "$(tail -n +2 .llm-fuzz/cases/t-n.jsonl | jq .input.n)" -7
	same "$(jq -r .run.signature .llm-fuzz/known.ndjson)" negative
	contains "$(cat .llm-fuzz/reports/fz/summary.md)" '| 1 | 1 | 0 | 0 | 0 |'

	printf '{"topic":"t::é n","co' >>.llm-fuzz/reports/fz/inputs.ndjson
	printf '\n{"topic":"t::é n","code":"after"}\n' >>.llm-fuzz/reports/fz/inputs.ndjson
	run -1 ci --step test --fail new
	contains "$output" 'inputs.ndjson:2: not JSON'
	same "$(tail -n 1 .llm-fuzz/cases/t-n.jsonl)" after
}

@test "tests whose ids give one file name share it, and a name may be as long as any" {
	local long
	long=$(printf 'x%.0s' {1..249})
	printf '#!/bin/sh\n[ "$3" != --list ] || cat "$2/list"\n' >adapter
	chmod +x adapter
	jq -nc --arg long "$long" '{id: ("t::é", $long, "t::è", "ü"), test: {params: ["n"]}}' >list
	ci -n 5 --keep 2
	same "$(jq -r .target_id .llm-fuzz/cases/t.jsonl | xargs)" 't::é t::é t::è t::è'
	same "$(cat ".llm-fuzz/cases/"{"$long",target}.jsonl | wc -l)" 4
}

@test "a test whose cases are all refused in silence is an error too" {
	adapter 'exit 2'
	run -1 ci -n 2
	contains "$output" 't::é n: nothing was tested: no reason was given'
}

@test "a search gets the plan of the generate step, and what it finds is judged alone" {
	adapter 'case $line in *:-*) echo "fz-test: test(-1)" >&2; fail negative ;; esac'
	searching 'found -1; found 2; echo "$line" | jq -c "{searched: .count, notes: [del(.guess) | tojson]}"'
	ci --step list
	ci --step generate -n 500 --time 7
	run -3 ci --step test --keep 4
	contains "$output" '{"keep":4,"timeout":120,"count":500,"seconds":7,"seed":1,"target_id":"t::é n","cases":[]}'
	contains "$output" 't::é n: 1 passed, 1 failed, after a search of 500 inputs'
	contains "$output" $'To paste as a test:\n       test(-1)'
	same "$(jq .input.n .llm-fuzz/cases/t-n.jsonl | xargs)" '-1 2'
	run -3 ci -n 0
	lacks "$output" search
}

@test "a doubt fails nothing until it is accepted, and a dismissed one hides no bug" {
	adapter 'case $line in *:-*) fail negative ;; *:0*) fail zero ;; esac'
	searching 'found -1 "doubt: \"\\u001b odd\""; found 0 "doubt: \"nil\""; echo "{\"searched\":3,\"passed\":1}"'
	run -0 ci
	contains "$output" 'In doubt: ? odd'
	contains "$(cat .llm-fuzz/reports/fz/summary.md)" 'In doubt: nil'
	[ ! -e .llm-fuzz/cases/t-n.jsonl ]
	read -r negative zero < <(jq -r .id .llm-fuzz/reports/fz/doubts.ndjson | xargs)
	run -2 fz-ci --accept "$negative" --dismiss nonesuch
	[ ! -e .llm-fuzz/cases/t-n.jsonl ]
	fz-ci --accept "$negative" --dismiss "$zero"
	run -3 ci
	contains "$output" '1 distinct bug in'
	lacks "$output" 'In doubt'
	sed -i 's/found 0 [^;]*/found 0/' adapter
	run -3 ci
	contains "$output" '2 distinct bugs in'
}

@test "a model's input is saved as the search gives it back" {
	adapter ''
	searching 'echo "$line" | jq -c "(.cases[] | {was: ., code: sub(\"70\"; \"7.0\")}), {searched: 1}"'
	echo '{"n": 70}' >reply
	ci -m 'cmd:cat reply' --ask 1 -n 0 --keep 0
	contains "$(cat .llm-fuzz/cases/t-n.jsonl)" '"input":{"n":7.0}'
}

@test "a search that dies keeps its finds and its last input, and one that cannot start is an error" {
	adapter 'case $line in *:-*) fail negative ;; *:9*) fail nine ;; esac'
	searching 'found -1; { found 8; found 9; } | jq -r "\"fz-trying: \" + .code" >&2; exit 1'
	run -3 ci
	same "$(jq .input.n .llm-fuzz/cases/t-n.jsonl | xargs)" '-1 9'
	adapter ''
	searching 'echo "fz-error: no such type" >&2; exit 2'
	run -1 ci
	contains "$output" 't::é n: the search failed: no such type'
}

@test "a search that dies at a large input starts again without it, unless that crashed" {
	adapter 'fail any'
	searching 'case $line in *large*) echo "$line" | jq -c "{searched: 1, passed: 1, notes: .large}" ;;
		*) found 99999 | jq -r "\"fz-trying: large \" + .code" >&2; exit 2 ;; esac'
	run -0 ci
	contains "$output" 't::é n: {"target_id":"t::é n","input":{"n":99999}}'
	sed -i 's/exit 2 ;;/kill -SEGV $$ ;;/' adapter
	run -3 ci
	same "$(jq .input.n .llm-fuzz/cases/t-n.jsonl)" 99999
}

@test "known bugs may be laid out by jq, and the adapter is found from a folder below" {
	adapter 'case $line in *:-*) fail negative ;; esac'
	mkdir -p .venv/bin 'my shop'
	git init -q
	mv adapter .venv/bin/pytest-fz
	cd 'my shop'
	run -3 fz-ci --seed 1 -n 30 --timeout 120 -o out
	same "$(jq -r '.location.path // empty' out/findings.ndjson | uniq)" 'my shop/t'
	jq . .llm-fuzz/known.ndjson >indented
	mv indented .llm-fuzz/known.ndjson
	run -0 fz-ci --step test --timeout 120 -o out --fail new
}
