#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
load common
load findings

tracker() {
	serve python3 "$ROOT/tests/servers/issues.py"
	export GITHUB_API_URL=$URL GH_TOKEN=token XDG_STATE_HOME=$PWD/state
}

file_issues() {
	fz-file --github acme/compiler --yes "$@"
}

titles() {
	jq -sc 'map(.title)' issues.ndjson
}

@test "without --yes it only prints the bugs that are unique, reproduced and new" {
	tracker
	{
		crash a new x
		crash b new y
		crash c flaky x '.run.flaky = true'
		crash d dismissed x '.review = "bad"'
		crash e known x "$(duplicate_of absent)"
		crash f filed x '.filed = "somewhere"'
		crash g unsure x '.dedup.duplicate = "unsure"'
		crash h confirmed x '.dedup.duplicate = "unsure" | .review = "good"'
		crash i regressed x '.dedup = {duplicate: "no", regression: true}'
		crash j new z '.dedup.duplicate = "no"'
		echo '{"text":"never run"}'
	} >in
	same "$(fz-file --github acme/compiler in | grep '^# ' | xargs)" '# `confirmed` # `new`'
	same "$(fz-file in)" "$(fz-file --github acme/compiler in)"
	same "$(titles)" '[]'
	[ ! -e state ]
}

@test "--yes files up to the cap, and passes every record on" {
	tracker
	{ crash a one x; echo '{"verdict":"ok","n":9007199254740993}'; crash b two x; crash c one y; } >in
	file_issues --max 1 --label fuzz in >out
	same "$(jq -sc 'map(.filed)' out)" '["https://example.com/issues/1",null,null,"https://example.com/issues/1"]'
	same "$(sed -n 2p out)" "$(sed -n 2p in)"
	same "$(jq -c '[.title, .labels]' issues.ndjson)" '["one",["fuzz"]]'
	contains "$(jq -r .body issues.ndjson)" "printf 'x' >prog.c; cat prog.c"
	file_issues in >out
	same "$(titles)" '["one","two"]'
}

@test "another machine, with no journal, finds the issue by its fingerprint" {
	tracker
	crash a hang x '.verdict = "hang"' >in
	file_issues in >first
	rm -r state
	file_issues in | cmp - first
	same "$(titles)" '["hang"]'
}

@test "someone else's issue with the signature counts, on any page" {
	tracker
	cat >issues.ndjson <<-'END'
		{"title":"in a","body":null,"state":"closed"}
		{"title":"Crash","body":"It says\r\n  in b\r\n"}
		{"title":"Crash","body":"at `in c`, or in d < e","html_url":"https://example.com/3"}
	END
	for name in a b c d; do crash $name "in $name" x; done >in
	run -0 --separate-stderr file_issues in
	contains "$stderr" 'already in the tracker as https://example.com/3: in c'
	same "$(titles)" '["in a","Crash","Crash","in d"]'
}

@test "killed in mid-request, it does not file again, even while the list lags" {
	tracker
	crash a one x >in
	echo stall >fault
	fz-file --github acme/compiler --yes in 3>&- &
	eventually test -s issues.ndjson
	kill -9 $!
	echo unlisted >fault
	run -1 file_issues in
	contains "$output" 'an earlier request may have opened this'
	rm fault
	same "$(file_issues in | jq -r .filed)" https://example.com/issues/1
	same "$(titles)" '["one"]'
}

@test "a torn line in the journal costs no later one" {
	tracker
	crash a one x >in
	printf '{"tracker":"http://127.0' >journal
	run -1 file_issues --journal journal in
	contains "$output" 'journal:1: not JSON'
	same "$(tail -n +2 journal | jq -r .state | xargs)" 'sent filed'
	echo unlisted >fault
	run -1 --separate-stderr file_issues --journal journal in
	same "$(jq -r .filed <<<"$output")" https://example.com/issues/1
	same "$(titles)" '["one"]'
}

@test "a lost reply is not retried, and an old doubt does not block for ever" {
	tracker
	{ crash a one x; crash b two x; } >in
	echo drop >fault
	run -1 --separate-stderr file_issues in
	same "$(jq -sc 'map(.error.tool)' <<<"$output")" '["fz-file",null]'
	same "$(titles)" '["one"]'
	rm fault
	: >issues.ndjson
	sed -i 's/"time":[0-9]*/"time":1/' state/fz/filed.ndjson
	same "$(file_issues --max 1 <<<"$output" | jq -sc 'map(.error)')" '[null,null]'
	same "$(titles)" '["one"]'
}

@test "half a reply or a false one is an error, and the issue is found later" {
	tracker
	for fault in half nameless; do
		crash $fault $fault x >in
		echo $fault >fault
		run -1 --separate-stderr file_issues in
		contains "$(jq -r .error.message <<<"$output")" 'the issue may exist'
		rm fault
		contains "$(file_issues in | jq -r .filed)" https://example.com/issues/
	done
	echo shapeless >fault
	run -1 file_issues <(crash a one x)
	contains "$output" 'the reply is not a list'
	same "$(titles)" '["half","nameless"]'
}

@test "a bug is left alone if any of its findings was filed, or has a misspelt review" {
	{
		crash a one x '.dedup.duplicate = "no"'
		crash b two y "$(duplicate_of a) | .filed = \"somewhere\""
		crash c three x '.review = "Bad"'
		crash d four x
	} >in
	run -1 --separate-stderr fz-file in
	same "$(grep '^# ' <<<"$output")" '# `four`'
	contains "$stderr" 'in:3: review: expected'
}

@test "long signatures are told apart, and matched, by all their length" {
	tracker
	start="SIGSEGV in $(printf 'llvm::%.0s' {1..40})"
	jq -nc --arg body "${start}f" '{title: "Crash", $body}' >issues.ndjson
	{ crash a "${start}f" x; crash b "${start}g" x; } | file_issues >out
	same "$(jq -sc 'map(.filed)' out)" '[null,"https://example.com/issues/2"]'
	tail -n 1 issues.ndjson | jq -c '{text: .body}' >known
	same "$(crash c "${start}g" y | fz-dedup --known known | jq -r .dedup.by)" signature
}

@test "two runs at once file one issue" {
	tracker
	echo unlisted >fault
	crash a one x >in
	file_issues in >first 3>&- &
	file_issues in >second
	wait $!
	cmp first second
	same "$(titles)" '["one"]'
}

@test "nothing is filed without a search or a journal, and a refusal can be retried" {
	tracker
	crash a one x >in
	echo unlistable >fault
	run -1 --separate-stderr file_issues in
	same "$(jq -r .error.tool <<<"$output")" fz-file
	echo refuse >fault
	run -1 file_issues in
	contains "$output" 'Issues are disabled'
	rm fault
	run -2 file_issues --journal in/journal in
	run -2 file_issues --journal in in
	same "$(titles)" '[]'
	file_issues in
	same "$(titles)" '["one"]'
}

@test "a full disk files nothing unnoted, and nothing twice" {
	tracker
	crash a one x >in
	no_journal() { ulimit -f 0 && file_issues in; }
	run -1 no_journal
	contains "$output" 'not filed, since the journal cannot be written'
	same "$(titles)" '[]'
	no_output() { file_issues in >/dev/full; }
	run -1 no_output
	contains "$output" 'No space left'
	echo unlisted >fault
	same "$(file_issues in | jq -r .filed)" https://example.com/issues/1
	same "$(titles)" '["one"]'
}

@test "hostile text stays plain, and a huge finding fits" {
	tracker
	hostile >in
	crash z huge x '("\u0001" * 3000) as $x | .code = $x | .run.others = [range(40) | {stdout: $x}]' >>in
	fz-file in >preview
	has_no_controls preview
	file_issues in >out
	same "$(jq -s length issues.ndjson)" 2
	lacks "$(titles)" @
	jq -r .body issues.ndjson >bodies
	has_no_controls bodies
	is_inert_markdown bodies
}

@test "a memory fault in an interpreter or a library is posted only when asked for" {
	tracker
	fault() { crash "$1" "SIGSEGV in $1" x ".run += {failure: \"SIGSEGV\", file: \"$2\"} | ${3:-.}"; }
	{
		fault php prog.php '.run.target.tracker = "php"'
		fault library prog.json '.run.failure = "heap-use-after-free"'
		fault old prog.py 'del(.run.failure)'
		fault linked prog.c '.run.command = ["sh", "-c", "cc @@ -lfoo && ./a.out"]'
		fault compiler prog.c
		fault overflow prog.py '.run.failure = "stack overflow"'
	} >in
	lacks "$(fz-file in)" library
	run -0 --separate-stderr file_issues in
	same "$(jq -r 'select(.filed).id' <<<"$output" | xargs)" 'compiler overflow'
	same "$(grep -c 'held back' <<<"$stderr")" 4
	contains "$stderr" 'https://github.com/php/php-src/security/policy'
	contains "$stderr" '/acme/compiler/security/policy'
	file_issues --memory-faults --max 1 in
	same "$(titles)" '["SIGSEGV in compiler","SIGSEGV in overflow","Segmentation fault"]'
}

@test "--comment adds a bug to the issue with its signature, once and within the limit" {
	tracker
	printf '%s\n' '{"title":"in a","number":7}' '{"title":"in b","number":8,"locked":true}' >issues.ndjson
	{ crash a 'in a' x '.code = "\u00e9" * 50000 | .run.stderr = .code'; crash b 'in b' x; } >in
	same "$(file_issues in | jq -r .filed | xargs)" 'null null'
	same "$(fz-file --github acme/compiler --comment in | grep '^# ')" '# A comment on issue 7'
	for _ in 1 2; do
		same "$(file_issues --comment in | jq -r .filed | xargs)" 'https://example.com/issues/1 null'
		rm -r state
	done
	same "$(cat comments-*.ndjson | jq -c keys)" '["body","html_url"]'
	same "$(titles)" '["in a","in b"]'
}

@test "--yes needs a tracker and a token" {
	tracker
	run -2 fz-file --yes </dev/null
	GH_TOKEN='' run -2 file_issues </dev/null
	contains "$output" GH_TOKEN
}

@test "the examples run" {
	tracker
	crash a one x >reviewed.ndjson
	run_examples fz-file.1
	same "$(jq -r .filed filed.ndjson)" https://example.com/issues/1
}
