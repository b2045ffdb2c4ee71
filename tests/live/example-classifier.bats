#!/usr/bin/env bats
# examples/classifier, on the real model.

load ../common

@test "a changed answer is a finding that names the edit, and a steady one is not" {
	mkdir history
	cp "$ROOT"/examples/classifier/history/{praise,scorn,country-feel}.txt history
	run -0 --separate-stderr "$ROOT/examples/classifier/run" -s 0 -o out -H history -- -j 1 --timeout 300
	contains "$output" "the answer changes after another country"
	same "$(jq -r .title out/findings.ndjson)" country-feel.txt
	same "$(tail -n 1 out/stats.ndjson | jq .verdicts.ok)" 2
}
