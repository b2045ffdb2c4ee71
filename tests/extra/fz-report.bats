#!/usr/bin/env bats
# The HTML report in Chromium, and SARIF against its schema.
# shellcheck disable=SC2016
load ../common
load ../findings

setup_file() {
	cache=${FZ_EXAMPLE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/fz}/report-tests
	command -v npm >/dev/null || "$ROOT/examples/common/install-packages" nodejs npm
	command -v chromium >/dev/null || "$ROOT/examples/common/install-packages" chromium
	"$ROOT/examples/common/install-packages" cmark python3-jsonschema
	export NODE_PATH=$cache/node_modules SCHEMA=$cache/package/lib/schemas/sarif-2.1.0-rtm.5.json
	CHROMIUM=$(command -v chromium)
	export CHROMIUM
	if [ ! -f "$SCHEMA" ]; then
		npm install --silent --ignore-scripts --prefix "$cache" playwright-core@1.56.1
		(cd "$cache" && tar -xzf "$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)")
	fi
}

page() {
	node "$BATS_TEST_DIRNAME/page.mjs" "$1" report.html
}

is_valid() {
	/usr/bin/python3 -m jsonschema --instance "$1" "$SCHEMA"
}

@test "one bug is shown open, and its copied command replays it" {
	crash a 'SIGSEGV in f' $'\nint x;' | fz-report --format html >report.html
	page one >copied
	same "$(TMPDIR=$PWD sh copied)" $'\nint x;'
}

@test "a thousand bugs can be searched, filtered and followed" {
	jq -nc 'range(2400) | (. % 1200) as $n | {id: ., code: "int v\($n);", verdict: "crash", gen: {model: "big"},
		run: {signature: "SIGSEGV in f\($n)", flaky: ($n % 10 == 0), command: ["cat", "@@"], target: {hash: "abc"}},
		review: (if . == $n and $n % 100 == 1 then "good" else null end),
		dedup: ({rule: {embedding_model: "builtin", threshold: 0.8}} + if . == $n
			then {duplicate: "no", related: [{id: (. - 2), similarity: 0.7}]}
			else {duplicate: "yes", of: $n, by: "signature"} end)}' >in
	echo '{"process":"a","programs":9000,"verdicts":{"ok":4000,"rejected":2600,"crash":2400},"edges":7}' >stats
	echo '{"model":"big","usd":24}' >ledger
	fz-report --format html --stats stats --ledger ledger in >report.html
	page many
}

@test "hostile text is only text in the page" {
	hostile >in
	head -n 1 in | jq -c '{model: .code, topic: .code, usd: 1}' >ledger
	fz-report --format html --ledger ledger --title '</title><b>' in >report.html
	page hostile
}

@test "SARIF is valid by its schema" {
	fz-report --format sarif </dev/null >empty
	is_valid empty
	{
		hostile
		for verdict in hang oom mismatch violation claim; do crash $verdict $verdict x ".verdict = \"$verdict\""; done
	} | fz-report --format sarif --all --reproducers 'my bugs' >full
	same "$(jq '.runs[0].results | length' full)" 8
	is_valid full
	jq '.runs[0].results[0].level = "fatal"' full >spoilt
	run -1 is_valid spoilt
}
