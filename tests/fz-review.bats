#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
load common
load findings

terminal() {
	tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

teardown() {
	terminal kill-server 2>/dev/null || true
}

# start SCRIPT: run it in a real terminal, which stays open afterwards.
start() {
	rm -f status
	SHELL=/bin/bash terminal new-session -d -x 80 -y 24 \
		"trap : INT; stty -g >before; $1; code=\$?; stty -g >after; echo \$code >status; exec sleep 600" 3>&-
}

is_shown() {
	[[ $(terminal capture-pane -p) == *"$1"* ]]
}

shows() {
	eventually is_shown "$1" || { terminal capture-pane -p; return 1; }
}

# press KEY TEXT: press it, and wait for the text.
press() {
	terminal send-keys "$1"
	shows "$2"
}

# ends_with KEY STATUS
ends_with() {
	terminal send-keys "$1"
	eventually test -s status
	same "$(cat status)" "$2"
	cmp before after
}

four_bugs() {
	for name in one two three four; do crash $name "in $name" "int $name;"; done
}

@test "one key is one label, with undo, and every record comes out in order" {
	{ echo '{"verdict":"ok","n":9007199254740993}'; four_bugs; } >in
	start 'cat in | fz-review >out'
	shows 'int one;'
	press u 'Nothing to undo'
	press b 'int two;'
	press u 'int one;'
	press g 'Bug 2 of 4; 3 to label'
	press b 'int three;'
	press f 'int four;'
	press o 'Every bug has a label'
	ends_with q 0
	same "$(jq -sc 'map(.review)' out)" '[null,"good","bad","false-positive","out-of-scope"]'
	same "$(head -n 1 out)" "$(head -n 1 in)"
}

@test "labels survive kill -9 and an interrupt, and the review resumes" {
	four_bugs >in
	start 'sh -c "echo \$\$ >pid; exec fz-review in"'
	shows 'int one;'
	press g 'int two;'
	kill -9 "$(cat pid)"
	eventually test -s status
	terminal rename-session killed
	start 'fz-review in'
	shows 'Bug 2 of 4; 3 to label'
	press b 'int three;'
	ends_with C-c 130
	same "$(fz-review --apply in | jq -sc 'map(.review)')" '["good","bad",null,null]'
}

@test "a torn line among the labels costs no later one" {
	four_bugs >in
	start 'fz-review in'
	shows 'int one;'
	press g 'int two;'
	printf '{"id":"two","key":"' >>fz-review.labels
	press b 'int three;'
	ends_with q 0
	run -1 --separate-stderr fz-review --apply in
	same "$(jq -sc 'map(.review)' <<<"$output")" '["good","bad",null,null]'
	contains "$stderr" 'fz-review.labels:2: not JSON'
}

@test "a duplicate can be made a bug of its own" {
	{
		crash a same first '.dedup.duplicate = "no"'
		crash b same second "$(duplicate_of a)"
		crash c same 'the third' "$(duplicate_of a)"
	} >in
	start 'fz-review in >out'
	shows 'found 3 times'
	press n 'This is no duplicate'
	press d 'duplicate 1 of 2'
	press d 'the third'
	press n 'Bug 2 of 2; 2 to label'
	press g 'found twice'
	ends_with q 0
	same "$(fz-report --format json out | jq -c '[.bugs[] | [.id, .count, .record.review]]')" \
		'[["c",1,"good"],["a",2,null]]'
}

@test "replay runs the command given, and never the record's" {
	printf '#!/bin/sh\nif grep -q boom; then kill -SEGV $$; fi; echo "all is well"\n' >target
	chmod +x target
	{
		programs boom | fz-run -- ./target
		crash a 'in f' fixed '.run.command = ["touch", $ENV.PWD + "/owned"]'
	} >in
	start 'fz-review in -- ./target >out'
	shows boom
	press r 'Replayed: the same crash.'
	press Right fixed
	press r 'Replayed: ok, so no finding.'
	shows 'all is well'
	ends_with q 0
	cmp in out
	terminal rename-session over
	start 'fz-review in'
	shows boom
	press l fixed
	press r 'To replay, start fz-review with'
	[ ! -e owned ]
}

@test "replay has the finding's environment, and says so when the target has been rebuilt" {
	printf '#!/bin/sh\n[ "$LEVEL $PYTHONPATH [$NODE_PATH]" != "2 /lib []" ] || kill -SEGV $$\n' >target
	chmod +x target
	programs boom | PYTHONPATH=/lib NODE_PATH='' fz-run --env LEVEL=2 -- ./target >in
	start 'PYTHONPATH=mine NODE_PATH=mine fz-review in -- ./target >out'
	shows boom
	press r 'Replayed: the same crash.'
	lacks "$(terminal capture-pane -p | tail -n 4)" changed
	mv target old
	press r 'is gone.'
	printf '#!/bin/sh\n' >target
	chmod +x target
	press r 'Replayed: ok, so no finding. The target has changed since this was found.'
	ends_with q 0
	cmp in out
}

@test "a finding cannot steer the terminal" {
	hostile >in
	start 'until [ -e go ]; do sleep 0.1; done; fz-review in'
	terminal pipe-pane "cat >'$PWD/raw'"
	touch go
	shows '\x1b]0;title\x07\x1b[31m'
	terminal resize-window -y 300
	press d 'duplicate 1 of 1'
	ends_with q 0
	eventually grep -q 'the labels are in' raw
	sed -E 's/\x1b\[([0-9]+H|K|[12]?m|\?(7|25|1049)[hl])|\r$//g' raw >rest
	has_no_controls rest
}

@test "long findings scroll, and wide lines wrap" {
	crash a 'in f' "$(printf '漢%.0s' {1..38})END$(printf '\nline %s.' {1..60})" >in
	start 'fz-review in'
	shows $'漢\nEND'
	press Space 'line 30.'
	press PageUp END
	terminal resize-window -x 60 -y 100
	shows 'line 60.'
}

@test "a label that cannot be saved is not taken" {
	four_bugs >in
	start '(ulimit -f 1; exec fz-review in) | cat >out; (exit "${PIPESTATUS[0]}")'
	shows 'int one;'
	printf '%1024s' '' >>fz-review.labels
	press g 'NOT SAVED'
	shows 'Bug 1 of 4; 4 to label'
	ends_with q 1
	cmp in out
}

@test "--apply reports a full disk, and ends quietly at a closed pipe" {
	jq -nc 'range(3000) | {text: "bug \(.)"}' >in
	: >fz-review.labels
	run -1 bash -c 'fz-review --apply in >/dev/full'
	contains "$output" 'No space left'
	run -0 --separate-stderr bash -o pipefail -c 'fz-review --apply in | head -n 1'
	same "$stderr" ''
}

@test "it needs a terminal, and a real file of labels" {
	four_bugs >in
	run -2 setsid -w fz-review in
	contains "$output" 'there is no terminal'
	run -2 fz-review --apply in
	run -2 fz-review --apply --labels in in
	contains "$output" 'is this a file of labels?'
	echo '{"key":"k","review":"god"}' >edited
	run -1 fz-review --apply --labels edited in
	contains "$output" 'edited:1: review: expected'
}

@test "the examples run" {
	four_bugs >findings.ndjson
	export -f run_examples
	start 'run_examples fz-review.1 >out'
	shows 'int one;'
	press g 'int two;'
	ends_with q 0
	contains "$(cat out)" '1 distinct bug in 1 finding.'
}
