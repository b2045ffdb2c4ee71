#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2094,SC2154
load common
load findings

# json FILTER [OPTION...]
json() {
	fz-report --format json "${@:2}" | jq -c "$1"
}

@test "a hand-typed record is a report" {
	same "$(echo '{"text":"It forgets the sign"}' | fz-report)" "1 distinct bug in 1 finding.

1. It forgets the sign
   report, found once"
}

@test "empty input is an empty report in every format" {
	for format in text markdown html json sarif junit; do
		fz-report --fail --format $format </dev/null >$format
	done
	same "$(cat text)" "No findings."
	same "$(jq -c '[.records, .valid, .findings, .unique, .bugs]' json)" '[0,0,0,0,[]]'
	same "$(jq -c .runs[0].results sarif)" '[]'
	contains "$(cat junit)" 'tests="1" failures="0"'
}

@test "a bug's program keeps its own flags and suffix" {
	{
		crash a 'SIGSEGV in f' 'int a_long_one;' '.flags = ["-O1"] | .original_flags = ["-g", "-O1"] | .ext = ".h"'
		crash b 'SIGSEGV in f' 'int x;' '.flags = ["-fopenmp"]'
	} >in
	same "$(fz-report --format json in | jq -c '.bugs[].record | [.id, .code, .flags, .original_flags, .ext]')" \
		'["a","int x;",["-fopenmp"],null,null]'
}

@test "a bug shows its signature, count, program and replay" {
	{
		echo '{"verdict":"ok"}'
		crash a 'SIGSEGV in f' 'int a_long_one;'
		crash b 'SIGSEGV in f' 'int x;' '.original_code = "int x, y;"'
		crash c 'SIGSEGV in f' 'x' '.run.flaky = true'
	} >in
	same "$(fz-report in)" '1 distinct bug in 3 findings from 4 programs (25% valid).

1. SIGSEGV in f
   crash, found 3 times, reproduced

   Program, reduced from 9 bytes to 6:
       int x;

   Replay:
       (d=$(mktemp -d) && cd "$d" || exit; printf '\''int x;'\'' >prog.c; cat prog.c </dev/null)'
}

@test "dedup decides the groups, in whatever order the records come" {
	{
		crash a one 'long program' '.dedup.duplicate = "no"'
		crash b two x "$(duplicate_of a)"
		crash c one short "$(duplicate_of a)"
		crash d one y '.dedup.duplicate = "unsure"'
	} >in
	for order in cat tac; do
		same "$($order in | json '[.unique, (.bugs[] | [.id, .count, .signature, .record.code])]')" \
			'[2,["a",3,"one","short"],["d",1,"one","y"]]'
	done
}

@test "ids may repeat, and may be 64-bit numbers" {
	cat >in <<-'END'
		{"id":9007199254740992,"text":"a","dedup":{"duplicate":"no"}}
		{"id":9007199254740993,"text":"b","dedup":{"duplicate":"no"}}
		{"id":3,"text":"c","dedup":{"duplicate":"yes","of":9007199254740993}}
	END
	contains "$(fz-report --format json in | sed -n 2p)" '{"id":9007199254740993,'
	{
		crash a one x '.dedup.duplicate = "no"'
		crash a two x '.dedup.duplicate = "no"'
		crash b two y "$(duplicate_of a)"
	} >in
	same "$(json '[.bugs[] | [.signature, .count]]' <in)" '[["two",2],["one",1]]'
}

@test "the counts are the same with and without fz-dedup" {
	{
		crash a 'SIGSEGV in f' 'int a;'
		crash b 'SIGSEGV in f' 'long b[2];'
		crash c hang 'for (;;);' '.verdict = "hang"'
		crash d hang '#define A A B C' '.verdict = "hang"'
		crash e hang '#define A A B C' '.verdict = "hang"'
	} >in
	fz-dedup in >deduped
	for file in in deduped; do
		same "$(json '[.unique, (.bugs[] | [.id, .count, .like != null])]' <$file)" \
			'[3,["a",2,false],["c",1,false],["d",2,true]]'
		contains "$(fz-report $file)" '- hang (1 more with this symptom, which may be other bugs)'
		lacks "$(fz-report $file)" '#define'
		contains "$(fz-report --all $file)" '#define'
	done
}

@test "--fail ignores known and dismissed bugs" {
	{
		crash 7 one x '.review = "false-positive"'
		crash b one y
		crash c two x "$(duplicate_of 7) | .dedup.known = {}"
		crash d three x "$(duplicate_of absent)"
	} >in
	run -0 fz-report --fail in
	contains "$output" '- one (false-positive, 2 findings)'
	same "$(json '[.unique, .dismissed, .known]' <in)" '[1,1,2]'
	crash e four x '.review = "good"' >>in
	run -3 fz-report --fail in
	run -0 fz-report --fail --where '.id != "e"' in
}

@test "--fail counts a duplicate whose original was fixed, or now crashes in another way" {
	programs 'kill -$FIRST $$' 'kill -SEGV $$' | fz-run --env FIRST=SEGV -- sh @@ | fz-dedup >found
	same "$(jq -r .dedup.duplicate found | xargs)" 'no yes'
	fz-run --env FIRST=0 found -- sh @@ >fixed
	fz-run --env FIRST=0 --only findings found -- sh @@ >dropped
	{ echo '{"id":"a","verdict":"ok"}' && crash b one x "$(duplicate_of a)"; } >by-hand
	fz-run --env FIRST=ABRT found -- sh @@ >moved
	for order in cat tac; do
		for file in fixed dropped by-hand; do
			run -3 fz-report --fail <($order $file)
			same "$($order $file | json '[.unique, .known]')" '[1,0]'
		done
		same "$($order moved | json '[.bugs[] | [.record.run.signal, .status]] | sort')" \
			'[["SIGABRT","open"],["SIGSEGV","open"]]'
	done
	fz-dedup --known found dropped | fz-report --fail
	same "$(fz-file -q dropped)" ''
}

@test "a replay recreates any bytes, input and files, in sh and in bash" {
	python3 -c 'import sys; sys.stdout.buffer.write(b"-n" + bytes(range(256)) + b"1 \\c %s $(touch owned) !!\n\n")' >program
	jq -nc --arg code "$(base64 -w0 program)" '{code_b64: $code, stdin: "in\u0000put\n",
		files: {"-a b/$(touch owned)\n": "it'\''s"}, verdict: "crash",
		run: {command: ["sh", "-c", "cat @@ - \\\n ./-a*/*"], file: "../../owned"}}' >in
	{ cat program; printf 'in\0put\n%s' "it's"; } >expected
	replay=$(fz-report in | sed -n '/Replay:/{n;p}')
	for shell in sh bash; do
		TMPDIR=$PWD $shell -c "$replay" | cmp - expected
	done
	replay=$(fz-report --reproducers '-my bugs' in | sed -n '/Replay:/{n;p}')
	sh -c "$replay" | cmp - expected
	cmp ./-my*/*/prog program
	same "$(find . -name owned)" ''
}

@test "real findings replay outside fz" {
	printf '#!/bin/sh\nif grep -q boom; then kill -SEGV $$; fi\n' >target
	chmod +x target
	programs fine boom | fz-run -- ./target | fz-report --format json >report
	same "$(jq -c '[.records, .valid, .findings, .unique, .reproduced]' report)" '[2,1,1,1,1]'
	TMPDIR=$PWD run -139 bash -c "$(jq -r .bugs[0].replay report)"

	programs abc | fz-run --vs 'tr a A <@@' --transform 'sed s/b/B/' -- cat >in
	same "$(TMPDIR=$PWD sh -c "$(fz-report --format json in | jq -r .bugs[0].replay)" | xargs)" \
		'abc --- Abc --- aBc'
}

@test "a replay has the environment that the finding had, and none of the reader's" {
	mkdir a=b
	printf '#!/bin/sh\n%s\n' 'echo "$LANG $PYTHONHASHSEED $PYTHONPATH [$STRAY] $GIVEN"' \
		'[ "$HOME $TMPDIR" != "$PWD $PWD" ] || kill -SEGV $$' >a=b/target
	chmod +x a=b/target
	programs x | PYTHONPATH='/my lib' GIVEN=hush fz-run --env GIVEN -- ./a=b/target >in
	fz-report --format json --reproducers bugs in | jq -r .bugs[0].replay >pasted
	export TMPDIR=$PWD LANG=C STRAY=1 GIVEN='a b' PYTHONPATH=mine
	for script in pasted bugs/*.sh; do
		run -139 --separate-stderr sh "$script"
		same "$output" 'C.UTF-8 0 /my lib [] a b'
	done
	# Release 0.1.0 recorded no environment.
	run -0 sh -c "$(jq -c 'del(.run.environment)' in | json .bugs[0].replay | jq -r .)"
	same "$output" 'C.UTF-8 0 mine [1] a b'
}

@test "a replay says so when the target has been rebuilt" {
	printf '#!/bin/sh\nkill -SEGV $$\n' >target
	chmod +x target
	programs x | fz-run -- ./target >in
	fz-report --format json --reproducers bugs in | jq -r .bugs[0].replay >pasted
	TMPDIR=$PWD run -139 sh pasted
	lacks "$output" changed
	printf '#!/bin/sh\necho mended\n' >target
	for script in pasted bugs/*.sh; do
		TMPDIR=$PWD run -0 --separate-stderr sh "$script"
		same "$output: $stderr" 'mended: The target has changed since this was found.'
	done
}

@test "the replay of a hang ends" {
	crash a hang x '.verdict = "hang" | .run.ms = 100 | .run.command = ["sleep", "100"]' >in
	TMPDIR=$PWD run -124 sh -c "$(fz-report --format json in | jq -r .bugs[0].replay)"
}

@test "long programs are cut on the page and whole in the reproducer" {
	seq 30000 >program
	jq -Rsc '{code: ., verdict: "crash", run: {command: ["cat"]}}' program >in
	run -0 fz-report in
	contains "$output" 'bytes left out]'
	contains "$output" 'Too long to paste'
	[ ${#lines[@]} -lt 50 ]
	fz-report --reproducers bugs in
	sh bugs/*.sh | cmp - program
}

@test "hostile text stays plain text" {
	hostile >in
	for format in text markdown html json sarif junit; do
		fz-report --all --format $format in >$format
	done
	cat text markdown html json sarif junit >all
	has_no_controls all
	fz-report --format markdown --reproducers bugs in >with-reproducers
	jq -r '.runs[0].results[].message.markdown' sarif >from-sarif
	is_inert_markdown markdown with-reproducers from-sarif
	lacks "$(jq -r '.runs[0].results[].message.text' sarif)" '@octocat'
	same "$(grep -c '</script>' html)" 1
	lacks "$(cat html)" '<img'
	same "$(json '.bugs[0].record.code' <in)" "$(head -n 1 in | jq -c .code)"
	python3 -c 'import xml.etree.ElementTree as xml
cases = xml.parse("junit").findall("*/testcase")
assert [case[0].tag for case in cases] == ["failure", "failure", "skipped"]
assert "]]> &amp;" in cases[0][0].text and len(cases[0][0]) == 0'
}

@test "fields of the wrong kind do no harm" {
	jq -nc '(null, 1, "", "x", [], [1], {}, {a: 1}) as $x |
		("code", "code_b64", "stdin", "files", "id", "run", "dedup", "cluster", "text", "original_code",
		 "run.command", "run.others", "run.frames", "run.env", "run.env_values", "run.copy", "run.file", "run.ms",
		 "run.signature", "dedup.of", "dedup.related", "dedup.rule") as $path |
		{code: "x", verdict: "hang", run: {command: ["cat"], env: ["a"]}, dedup: {duplicate: "no"}} |
		setpath($path / "."; $x) | ., (select(.dedup | type == "object") | .dedup.duplicate = "yes")' >in
	for format in text markdown html sarif junit; do
		fz-report --all --format $format in >out
	done
	same "$(json '[.bugs[].count] | add' --all --reproducers bugs <in)" "$(wc -l <in)"
}

@test "--stats adds up the last line of each process" {
	cat >stats <<-'END'
		{"process":"a","time":1,"programs":10,"verdicts":{"ok":4,"rejected":6}}
		{"process":"b","time":2,"programs":30,"verdicts":{"ok":29,"hang":1},"edges":70}
		{"process":"a","time":3,"programs":100,"verdicts":{"ok":40,"rejected":59,"crash":1},"edges":90}
	END
	crash a one x >in
	same "$(json '[.records, .valid, .findings, .unique]' --stats stats --stats stats <in)" '[130,69,2,1]'
	contains "$(fz-report --format html --stats stats in)" '90 edges'
	run -1 fz-report --stats in in
	contains "$output" 'is this from fz-run --stats?'
	sed -i 's/"ok":29/"ok":"29"/' stats
	run -1 fz-report --stats stats in
	contains "$output" 'stats:2: expected a process, and numbers'
}

@test "the heading counts the findings that it shows, and names those that --only dropped" {
	programs 'kill -SEGV $$' 'echo a' 'echo b' 'exit 0' |
		fz-run --expect '.run.stdout == ""' --only crash --stats stats -- sh @@ >in
	same "$(fz-report --stats stats in | sed -n 1p)" \
		'1 distinct bug in 1 finding from 4 programs (25% valid); 2 more findings were not kept (2 violation).'
	same "$(fz-report --stats stats </dev/null)" \
		'No findings kept from 4 programs (25% valid); 3 findings were not kept (1 crash, 2 violation).'
	same "$(json .findings --stats stats <in)" 3
}

@test "the heading names the target and how long it ran, and the worst and newest bugs lead" {
	cat >stats <<-'END'
		{"process":"a","time":1000,"seconds":120,"programs":5,"verdicts":{"ok":5}}
		{"process":"b","time":1060,"seconds":120,"programs":5,"verdicts":{"crash":5}}
		{"process":"c","time":9000,"seconds":60,"programs":5,"verdicts":{"ok":5}}
	END
	broke() { echo ".versions = [14, 15 | {version: tostring, same: (. > $1), verdict: \"ok\"}]"; }
	{
		crash plain a x
		crash reduced b x '.original_code = "xx"'
		crash older c x "$(broke 14)"
		crash newer d x "$(broke 15)"
		crash unsafe e x '.run += {failure: "SIGSEGV", file: "prog.py"}'
	} | jq -c '.run.target = {path: "/opt/toy", version: "16.1"}' >in
	same "$(fz-report --stats stats in | sed -n 2p)" 'Target: toy 16.1, fuzzed for 4 minutes.'
	same "$(json '[.bugs[].id]' <in)" '["unsafe","newer","older","reduced","plain"]'
	same "$(script -qec 'fz-report in' typescript | tail -n 1)" $'Target: toy 16.1.\r'
	lacks "$(head -n 4 in | fz-report --format html)" '<svg'
}

@test "a misspelt verdict, review or ruling is named, and the finding still shows" {
	{
		crash a one x '.verdict = "crsh"'
		crash b two x '.review = "false positive"'
		crash c three x '.dedup.duplicate = true'
		crash d four x '.verdict = null | .review = null | .dedup = null'
	} >in
	run -1 --separate-stderr fz-report --format json in
	same "$(jq .unique <<<"$output")" 4
	same "$stderr" 'fz-report: in:1: verdict: expected ok, rejected, skipped, crash, hang, oom, mismatch, violation or claim, not "crsh"
fz-report: in:2: review: expected unreviewed, good, bad, false-positive or out-of-scope, not "false positive"
fz-report: in:3: dedup.duplicate: expected no, unsure or yes, not true'
	for tool in fz-cluster fz-dedup; do
		run -1 --separate-stderr $tool in
		contains "$stderr" "$tool: in:1: verdict: expected"
		same "${#lines[@]}" 4
	done
}

@test "an original that has lost its ruling is not hidden by a duplicate before it" {
	{ crash b one y "$(duplicate_of a)"; crash a one x; } >in
	same "$(json '[.bugs[] | [.id, .count, .status]]' <in)" '[["a",2,"open"]]'
}

@test "a replay has the target's settings and copies, and no record has a possible secret" {
	mkdir 'my site'
	echo page >'my site/index'
	programs 'echo $LEVEL $CFLAGS $(cat my*/index) "[$NAME$API_TOKEN$JAVA_OPTS$GIVEN]"; kill -SEGV $$' |
		GIVEN=7 fz-run --copy 'my site/' --env LEVEL=1 --env LEVEL=2 --env 'CFLAGS=-O2 -g' --env NAME=hush \
			--env API_TOKEN=1 --env JAVA_OPTS=-Dpassword=hush --env GIVEN=1 --env GIVEN -- sh @@ >in
	same "$(jq -cS .run.env_values in)" '{"CFLAGS":"-O2 -g","LEVEL":"2"}'
	lacks "$(jq 'del(.run.stdout)' in)" hush
	contains "$(fz-report in)" 'Set for the replay: GIVEN JAVA_OPTS API_TOKEN NAME'
	fz-report --format json --reproducers bugs in | jq -r .bugs[0].replay >pasted
	for script in pasted bugs/*.sh; do
		TMPDIR=$PWD run -139 --separate-stderr env -u NAME bash "$script"
		same "$output" '2 -O2 -g page []'
	done
	crash a one x '.run += {env: ["A", "; touch owned"], env_values: {A: "$(touch owned)", "; touch owned": ""},
		copy: ["/$(touch owned)"]}' >in
	same "$(TMPDIR=$PWD sh -c "$(fz-report --format json in | jq -r .bugs[0].replay)")" x
	same "$(find . -name 'owned*')" ''
}

@test "--ledger gives the cost by model, topic and strategy" {
	cat >ledger <<-'END'
		{"model":"big","topic":"enum","strategy":"few-shot","state":"done","usd":4}
		{"model":"big","topic":"goto","strategy":"few-shot","state":"lost","usd":1}
		{"model":"small","state":"done","usd":1}
	END
	origin='.gen = {model: "big", strategy: "few-shot"} | .topic = "enum"'
	{ crash a one x "$origin | .review = \"good\""; crash b two x "$origin"; crash c three x; } >in
	contains "$(fz-report --ledger ledger in)" '3 model calls cost $6.00: $2.00 a bug, $6.00 a good one.'
	same "$(json '.cost | [.by_model, .by_topic, .by_strategy | map([.name, .usd_per_unique, .usd_per_good])]' --ledger ledger <in)" \
		'[[["big",2.5,5],["small",null,null],[null,0,null]],[["enum",2,4],[null,1,null],["goto",null,null]],[["few-shot",2.5,5],[null,1,null]]]'
	echo '{"usd":"1,5"}' >>ledger
	run -1 fz-report --ledger ledger in
	contains "$output" 'ledger:4: usd: expected a number'
}

@test "the fit recovers a known exponent, and predicts the second half of a run" {
	for exponent in 0.3 0.5 0.7; do
		python3 "$ROOT/tests/simulate.py" $exponent 20000 1 >all
		head -n 10000 all | json '.growth + {unique}' --limit 0 >half
		jq -e --argjson b $exponent --argjson all "$(sort -u all | wc -l)" \
			'.low < $b and $b < .high and (.exponent - $b | fabs) < 0.1 and
			 (.doubling.more / ($all - .unique) | log | fabs) < 0.4' half
	done
}

@test "growth is by programs when --stats can tell, and absent when history is" {
	for i in 1 2 3 4 5 6; do crash $i "in f$i" x; done >in
	same "$(json .growth <in)" null
	cat >stats <<-'END'
		{"process":"a","time":1,"programs":6,"verdicts":{"crash":6}}
		{"process":"a","time":2,"programs":1000,"verdicts":{"ok":990,"hang":4,"crash":6}}
	END
	same "$(json '.growth | [.unit, .exponent == 0, .doubling.more == 0]' --stats stats <in)" '["programs",true,true]'
	same "$(head -n 5 in | json .growth --stats stats)" null
}

@test "--limit cuts the list but not the counts, and fingerprints outlast a run" {
	{ crash a one x; crash b two x; } >in
	same "$(json '[.unique, (.bugs | length)]' --limit 1 <in)" '[2,1]'
	contains "$(fz-report --limit 1 --format html in)" 'Showing the first 1 of 2 bugs'
	same "$(crash c two y | json .bugs[0].fingerprint)" "$(json .bugs[1].fingerprint <in)"
}

@test "SARIF points at the location, or else at the reproducer" {
	crash a 'SIGSEGV in f' x | fz-report --format sarif --reproducers 'my bugs' >sarif
	same "$(jq -r '.runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri' sarif)" \
		"my%20bugs/$(cd 'my bugs' && echo sigsegv-in-f-*/prog.c)"
	crash a one x '.location = {path: "tests/shop.py", line: 12}' | fz-report --format sarif >sarif
	same "$(jq -c '.runs[0].results[0].locations[0][] | [.artifactLocation.uri, .region.startLine]' sarif)" \
		'["tests/shop.py",12]'
}

@test "an alert keeps its identity when the target's lines and offsets move" {
	alerts() {
		fz-report --format sarif "$@" | jq -c '.runs[0].results | sort_by(.occurrenceCount) |
			map([.ruleId, .partialFingerprints.primaryLocationLineHash, .locations[0][].artifactLocation.uri])'
	}
	check() { crash "$1" "panic at a.rs:$2 in cc+0x$2 < f" "$1" '.run += {signature_format: 2, failure: "panic"}'; }
	{ check a 98; check b 99; check b 99; } >old
	{ check c 100; check c 100; check d 99; } >new
	same "$(alerts new)" "$(alerts old)"
	same "$(alerts --reproducers bugs old)" "$(alerts --reproducers bugs new)"
	same "$(alerts old | jq 'map(.[1]) | unique | length')" 2
	same "$(cat "$(alerts --reproducers bugs new | jq -r '.[1][2]')")" c
	crash a 'SIGSEGV in f' x >plain
	same "$(alerts plain | jq '.[0][1]')" "$(json '.bugs[0].fingerprint' <plain)"
}

@test "failures are named, and lose no report" {
	{ echo '{broken'; crash a one x; } >in
	run -1 fz-report in
	contains "$output" 'in:1: not JSON'
	contains "$output" '1. one'
	run -1 fz-report --reproducers in/bugs <(crash a one x)
	contains "$output" 'Not a directory'
	contains "$output" 'printf'
	run -1 bash -c 'fz-report </dev/null >/dev/full'
	run -2 fz-report --format pdf in
	for option in --ledger --stats; do
		run -2 fz-report $option absent in
		contains "$output" 'absent: No such file'
		contains "$output" '1. one'
		lacks "$output" 'model calls'
	done
}

@test "a closed pipe ends it quietly, and --fail still fails" {
	jq -nc 'range(5000) | {text: "bug \(.)"}' >in
	run -3 --separate-stderr bash -o pipefail -c 'fz-report --fail in | head -n 1'
	same "$stderr" ''
}

@test "the examples run" {
	programs 'int x;' >programs.ndjson
	run -0 run_examples fz-report.1
	contains "$output" 'No findings from 1 program (100% valid).'
}
