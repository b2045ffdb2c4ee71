#!/usr/bin/env bats
# What release 0.1.0 stored must open in every later one. Never regenerate these samples.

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
