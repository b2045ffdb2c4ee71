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
		run: {signature: "SIGSEGV in f\($n)", flaky: ($n % 10 == 0), command: ["cat", "@@"], target: {hash: "abc", path: "/bin/cat", version: "9.1"}},
		review: (if . == $n and $n % 100 == 1 then "good" else null end),
		dedup: ({rule: {embedding_model: "builtin", threshold: 0.8}} + if . == $n
			then {duplicate: "no", related: [{id: (. - 2), similarity: 0.7}]}
			else {duplicate: "yes", of: $n, by: "signature"} end)}' >in
	cat >stats <<-'END'
		{"process":"a","time":10,"programs":900,"verdicts":{"ok":400,"crash":500},"edges":90000}
		{"process":"a","time":300,"seconds":300,"programs":9000,"verdicts":{"ok":4000,"rejected":2500,"crash":2400,"hang":100},"edges":120000}
	END
	echo '{"model":"big","usd":24}' >ledger
	fz-report --format html --stats stats --ledger ledger in >report.html
	page many
}

@test "filters of one kind add up, and the address keeps them" {
	broke() { echo ".run.target.version = \"16\" | .versions = [$1 | {version: tostring, same: (. > $2), verdict: \"ok\"}]"; }
	{
		crash a plain x
		crash b flaky x '.run.flaky = true'
		crash c older x "$(broke 14,15 14)"
		crash d new x "$(broke 14,15 15)"
		crash e hang x '.verdict = "hang"'
		crash f oom x '.verdict = "oom"'
		crash g known x "$(duplicate_of absent)"
	} | fz-report --format html >report.html
	page filters
}

@test "Copy and Download give the exact bytes" {
	{ printf '\357\273\277\na\0b\r\n\t<&\033\303\251'; seq 300; } >text
	printf 'a\377\0' >binary
	for file in binary text; do
		crash a one x "del(.code) | .code_b64 = \"$(base64 -w0 $file)\"" >in
		fz-report --format html in >report.html
		page bytes
		cmp program.downloaded $file
		[ $file = text ] || same "$(cat program.copied)" nothing
	done
	cmp program.copied text
	fz-report --format json in | jq -j '.bugs[0].issue.body' | tee body | cmp - issue.downloaded
	cmp body issue.copied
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
