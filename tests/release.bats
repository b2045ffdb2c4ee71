#!/usr/bin/env bats
# A script written against a release keeps working. tests/release/0.1.0 holds what that release
# printed and wrote: never regenerate it. What it stored is tested further in formats.bats.

load common
load targets

@test "every program, option, field and exit status of 0.1.0 is still there" {
	"$ROOT/tests/release/interface" >now
	run -1 grep -vxFf now "$ROOT/tests/release/0.1.0/interface.txt"
}

@test "a campaign of 0.1.0 that was killed in a round resumes with all its findings" {
	cp -R "$ROOT"/tests/release/0.1.0/{campaign,target.json} .
	kept='map(select(.original_code) | [.id, .code, .original_code, .dedup.duplicate])[:2]'
	before=$(jq -sc "$kept" campaign/findings.ndjson)
	FZ_EMBED_MODEL='cmd:sed s/.*/[0.6,0.8]/' run -0 fz-campaign --target target.json -o campaign -j 1 \
		--rounds 2 --round-programs 10
	same "$(jq length <<<"$before")" 2
	same "$(jq -sc "$kept" campaign/findings.ndjson)" "$before"
	same "$(fields .round <campaign/rounds.ndjson)" '0|1|2'
	same "$(grep -c '^[0-9]*\. boom_one(x)$' <<<"$output")" 1
}
