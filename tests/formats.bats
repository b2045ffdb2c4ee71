#!/usr/bin/env bats
# What release 0.1.0 stored must open in every later one. Never regenerate these samples.
# shellcheck disable=SC2016 # backticks and dollars that are meant as they are

load common
load targets

stored() {
	cp -R "$ROOT/tests/formats/0.1.0/." .
}

@test "records, and the ids that their programs get" {
	stored
	same "$(fz-report --format json records.ndjson | jq -c '[.records, .valid, .findings, .unique]')" '[4,1,3,2]'
	same "$(jq -c 'del(.id)' records.ndjson | fz-corpus --to folder | fields .id)" "$(fields .id <records.ndjson)"
	same "$(fz-dedup records.ndjson | fields .dedup.duplicate)" "$(fields .dedup.duplicate <records.ndjson)"
}

@test "a ledger still counts against the budget, and a cache still answers" {
	stored
	embed=(fz-embed -m 'cmd:cat vector' --text .text --price '1000,0' --budget 0.15 --ledger ledger.ndjson)
	run -0 "${embed[@]}" --cache cache <<<'{"text":"stored"}'
	same "$(jq -r .embedding <<<"$output")" mpkZP83MTD8=
	run -1 "${embed[@]}" <<<'{"text":"new"}'
	contains "$output" budget
}

@test "a coverage map" {
	stored
	gunzip map.gz
	same "$(programs a b | fz-run --cover map -- "$ROOT/tests/formats/target" | fields .run.new_edges)" 'null|1'
}

@test "a campaign goes on, with its bugs, topics and spending" {
	stored
	echo '{"command": ["sh", "-c", "! grep boom @@ >&2"], "ext": ".c", "crash-on": "boom"}' >target.json
	printf '```c\nint boom;\n```\n' >reply
	FZ_EMBED_MODEL='cmd:sed s/.*/[0.6,0.8]/' run -0 fz-campaign --target target.json -o campaign -j 1 --rounds 2 \
		--round-programs 0 -m 'cmd:cat reply' --price 0,0 -s instruct --batch 1
	contains "$output" '1 distinct bug in 2 findings from 44 programs'
	same "$(jq -sc 'map([.round, .programs, .bugs, .usd > 0.2])' campaign/rounds.ndjson)" \
		'[[0,2,0,false],[1,43,1,true],[2,44,1,true]]'
	same "$(fields .topic <campaign/written.ndjson)" 'sums|loops'
}

# The adapter is scripted here. tests/extra reads the same project with pytest.
@test "fz-ci still knows a project's bugs, and leaves its cases alone" {
	stored
	cd project
	cat >adapter <<-'END'
		#!/bin/sh
		cd "$2"
		if [ "$3" = --list ]; then
			echo '{"id":"test_share.py::test_share","test":{"path":"test_share.py","line":1}}'
			exec jq -Rc '{topic: "test_share.py::test_share", code: .}' .llm-fuzz/cases/*
		fi
		grep -q '"people":0}' "$4" || exit 0
		echo 'fz-signature: ZeroDivisionError in test_share.py::test_share: assert 100 // llm_fuzz_case.input["people"] <= 100' >&2
		exit 1
	END
	chmod +x adapter
	run -0 fz-ci --adapter ./adapter --timeout 120 -n 0 --fail new
	contains "$output" '2 passed, 1 failed'
	diff -r -x reports .llm-fuzz "$ROOT/tests/formats/0.1.0/project/.llm-fuzz"
}

@test "0.2.0: a batch's records and ledger, with a spliced finding credited to the call" {
	cp "$ROOT"/tests/formats/0.2.0/batch/* .
	costs() { fz-report --format json --ledger "$1" records.ndjson | jq -c ".cost.$2 | map([.name, .calls, .usd, .unique])"; }
	same "$(costs ledger.ndjson by_strategy)" '[["batch",1,0.97,1]]'
	same "$(costs ledger.ndjson by_topic)" '[["sums `+`",1,0.485,1],["loops `for`",1,0.485,0]]'
	echo '{"model":"other","strategy":"batch","usd":1}' >other
	same "$(costs other by_strategy)" '[["batch",1,1,0],["splice",0,0,1]]'
	same "$(fz-dedup records.ndjson | fields .gen.off_topic)" 'null|true|null'
}

@test "0.2.0: the versions and first bad commits of fz-bisect" {
	fz-report --format json "$ROOT/tests/formats/0.2.0/bisect/findings.ndjson" >report
	same "$(jq -c '.bugs | map([.record.code, .range, (.related | length)])' report)" \
		'[["two","regression since 16",1],["one","regression since 15",1],["three","not supported before 16",0]]'
	contains "$(jq -r '.bugs[0].issue.body' report)" ' change 3'
	contains "$(jq -r '.bugs[2].issue.body' report)" 'it is one of 2 commits'
}

@test "0.2.0: a campaign whose programs have flags goes on, and knows its bug again" {
	cp -R "$ROOT"/tests/formats/0.2.0/flags/* .
	run -0 fz-campaign --target target.json -o campaign -j 1 --rounds 2 --round-programs 10
	contains "$output" '1 distinct bug in 1 finding from 22 programs'
	same "$(jq -c '[.flags, .original_flags]' campaign/findings.ndjson)" '[["-x"],["-w","-x"]]'
	same "$(echo '{"code":"boom();","flags":["-x"]}' | fz-run --target target.json |
		fz-dedup --known campaign/findings.ndjson | fields .dedup.duplicate)" yes
}
