#!/usr/bin/env bats
# fz-run: commands, options, limits and verdicts.

load common
load targets

@test "a hand-typed record gets an id, a verdict and its output" {
	echo '{"code":"echo out; echo err >&2"}' | fz-run -- sh @@ >out
	same "$(jq -c '[(.id | length), .verdict, .run.exit, .run.signal, .run.stdout, .run.stderr]' out)" \
		'[32,"ok",0,null,"out\n","err\n"]'
}

@test "verdicts: ok, rejected, crash, hang, oom and skipped" {
	target=$(moody moody cc)
	{ programs fine reject write hog; echo '{"text":"no program"}'; } | fz-run --memory 64 -- "$target" @@ >out
	programs spin | fz-run --timeout 0.2 -- "$target" @@ >>out
	same "$(fields .verdict <out)" 'ok|rejected|crash|oom|skipped|hang'
	same "$(fields .run.signal <out)" 'null|null|SIGSEGV|SIGKILL|null|SIGKILL'
	same "$(tail -n 1 out | jq -r .run.signature)" 'hang in spin < obey < main'
}

@test "without @@ the program is stdin; with it, the stdin field is" {
	same "$(programs hello | fz-run -- cat | fields .run.stdout)" hello
	same "$(echo '{"code":"cat","stdin":"given"}' | fz-run -- sh @@ | fields .run.stdout)" given
}

@test "the target gets a binary program's exact bytes, and binary output stays JSON" {
	printf 'a\342z\0\377' >program
	jq -nc --arg b "$(base64 program)" '{code_b64: $b}' >in
	same "$(fz-run in -- md5sum | jq -r .run.stdout)" "$(md5sum <program)"
	same "$(fz-run in -- cat | jq -c .run.stdout)" '"a\\xe2z\u0000\\xff"'
}

@test "files, --copy and --ext fill the scratch folder, and nothing stays for the next program" {
	mkdir -p 'my lib/deep'
	echo copied >'my lib/deep/a.h'
	cat >in <<-'JSON'
		{"code":"cat sub/x 'my lib/deep/a.h'; mkdir -p a/b/c/d; touch a/b/c/d/e; chmod 0 a/b a .","files":{"sub/x":"file\n"}}
		{"code":"ls -A"}
	JSON
	fz-run --ext sh --copy 'my lib/' in -- sh @@ >out
	same "$(jq -c .run.stdout out)" $'"file\\ncopied\\n"\n"my lib\\nprog.sh\\n"'
}

@test "a record that cannot be run is passed on with error, until it succeeds" {
	for record in '{"code":"x","files":{"../x":""}}' '{"code":"x","files":{"/x":""}}' \
		'{"code":5}' '{"code_b64":"*"}' '{"code":"x","stdin":[]}' '{"code":"x","files":{"a":"","a/b":""}}'; do
		run -1 --separate-stderr fz-run --only ok -- cat <<<"$record"
		same "$(fields '.verdict, .error.tool' <<<"$output")" 'skipped|fz-run'
	done
	same "$(jq -c 'del(.files)' <<<"$output" | fz-run -- cat | fields .error)" null
}

@test "a command that cannot start is status 2 and no verdicts" {
	programs a b >in
	printf '#!/no/such/shell\n' >script
	printf '#!/usr/bin/env no-such-shell\n' >indirect
	chmod +x script indirect
	for command in no-such-command ./in ./script ./indirect 'cat @@' .; do
		run -2 --separate-stderr fz-run in -- "$command"
		same "$output" ''
	done
	run -2 --separate-stderr fz-run --vs 'no-such-command @@' in -- cat
	contains "$stderr" 'cannot start no-such-command'
	run -2 fz-run in
	contains "$output" 'after --'
}

@test "when every program is rejected, the target's message is shown" {
	run -0 --separate-stderr fz-run --only crash -- sh -c 'echo "unknown flag" >&2; exit 1' < <(programs a b)
	contains "$stderr" 'unknown flag'
	run -0 --separate-stderr fz-run -- sh @@ < <(programs true false)
	same "$stderr" ''
}

@test "./ means the caller's folder, and in a target file the file's" {
	mkdir 'my target'
	printf '#!/bin/sh\ncat "$1"; echo "$A $B $FZ_CWD"\n' >'my target/tool'
	chmod +x 'my target/tool'
	echo data >'my target/data'
	printf '\357\273\277{"command":["./tool","./data"],\r\n"env":{"A":1},"timeout":20,"crash_on":null}' >'my target/t.json'
	same "$(programs x | B=2 fz-run --target 'my target/t.json' --env B | jq -r .run.stdout)" $'data\n'"1 2 $PWD"
	same "$(programs x | fz-run -- cat './my target/data' | jq -r .run.stdout)" data
}

@test "a wrong target file is refused with its cause" {
	check() {
		echo "$1" >t.json
		run -2 fz-run --target t.json </dev/null
		contains "$output" "$2"
	}
	check '{"command":"cat @@"}' 'array of words'
	check '{"command":["cat"],"timeuot":1}' 'unknown setting "timeuot"'
	check '{"command":["cat"],"timeout":-1}' 'expected a number'
	check '{"command":["cat"],"no-sandbox":"no"}' 'true or false'
	check '{"command":["cat"],}' 'not JSON'
}

@test "output is capped, keeping its start and end" {
	programs 'echo first; seq 500000; echo last' | fz-run --max-output 100 -- sh @@ | jq -r .run.stdout >out
	same "$(head -n 1 out) $(grep -c 'bytes left out' out) $(tail -n 2 out)" 'first 1 last'
	[ "$(wc -c <out)" -lt 200 ]
}

@test "a target that floods, forks or ignores SIGTERM costs one verdict and leaves nothing" {
	cp "$(moody moody cc)" "unruly$$"
	mkdir tmp
	for level in '' --no-namespaces --no-sandbox; do
		programs flood orphan 'orphan spin' fine | TMPDIR=$PWD/tmp fz-run $level --timeout 0.3 -- "./unruly$$" @@ >out
		same "$(fields .verdict <out)" 'hang|ok|hang|ok'
		gone "unruly$$"
		same "$(ls tmp)" ''
	done
}

@test "too many processes are stopped" {
	programs 'for i in $(seq 700); do sleep 99.5 & done; wait' true | fz-run --timeout 60 -- sh @@ >out
	same "$(fields '.verdict, .run.signature' <out)" 'oom|too many processes|ok|null'
	gone 'sleep 99.5'
}

@test "a program that is only slow is no hang" {
	same "$(programs 'sleep 2.05' | fz-run --timeout 2 -- sh @@ | fields .verdict)" ok
}

@test "--patience cuts slow programs short" {
	programs fine fine spin fine | fz-run --timeout 60 --patience 1 -- "$(moody moody cc)" @@ >out
	same "$(fields .verdict <out)" 'ok|ok|skipped|ok'
}

@test "--patience does not cut a crash that is slow to print its stack" {
	cat >cc <<-'END'
		grep -q crash "$1" && echo 'PLEASE submit a bug report to us' >&2
		grep -q slow "$1" && awk 'BEGIN { for (i = 0; i < 1e7; i++); }'
		! grep -q crash "$1"
	END
	programs fine fine slow 'slow crash' | fz-run --timeout 60 --patience 1 -- sh ./cc @@ >out
	same "$(fields .verdict <out | cut -d '|' -f 4)" crash
}

@test "any signal, even SIGKILL, leaves no process and no scratch folder" {
	mkdir tmp
	for signal in TERM KILL; do
		programs 'echo done' 'setsid sleep 98.5 & sleep 98.5' >in
		TMPDIR=$PWD/tmp fz-run --timeout 99 --stats stats in -- sh @@ >out 3>&- &
		eventually running 'sleep 98.5'
		eventually test -s out
		kill -$signal $!
		wait $! || true
		eventually gone 'sleep 98.5'
		eventually rmdir tmp
		mkdir tmp
		same "$(fields .verdict <out)" ok
	done
}

@test "-j runs programs side by side, and -k keeps their order" {
	programs 'sleep 1.5; echo 1' 'echo 2' >in
	same "$(fz-run -j 2 in -- sh @@ | fields '.run.stdout | fromjson')" '2|1'
	seq 300 | jq -c '{code: "echo \(.)"}' >in
	same "$(fz-run -j 3 -k in -- sh @@ | jq -j .run.stdout)" "$(seq 300)"
}

@test "--only filters, and --stats keeps the totals" {
	programs fine reject write write read | fz-run --only findings --stats stats -- "$(moody moody cc)" @@ >out
	same "$(fields .verdict <out)" 'crash|crash|crash'
	same "$(tail -n 1 stats | jq -c '[.programs, .verdicts, .signatures]')" '[5,{"ok":1,"rejected":1,"crash":3},2]'
	run -2 fz-run --only crashes -- cat </dev/null
}

@test "old findings show what a new build has fixed, and lose their triage only then" {
	target=$(moody moody cc)
	programs write | fz-run -- "$target" @@ | jq -c '. + {summary: "s", dedup: {duplicate: "no"}, review: "good"}' >old
	same "$(fz-run old -- "$target" @@ | fields '.verdict, .summary')" 'crash|s'
	same "$(fz-run old -- true | fields '.verdict, .summary, .dedup, .review')" 'ok|null|null|good'
}

@test "the manual's examples run" {
	fz-mine "$ROOT/examples/tcc/history" >programs.ndjson
	programs 'int x = 1.0L / f();' >findings.ndjson
	cp "$ROOT/examples/tcc/tcc.json" .
	run_examples fz-run.1 >out
	[ "$(jq -s length out)" -gt 40 ]
}

@test "--only does not make a child's crash look fixed" {
	same "$(programs 'kill -SEGV $$' | fz-run --only ok,rejected -- sh -c 'sh @@; exit $?')" ''
}

@test "a finding that cannot be run again keeps what was known" {
	run -1 --separate-stderr fz-run -- cat <<<'{"code":"x","files":{"a":"","a/b":""},"verdict":"crash","summary":"s"}'
	same "$(fields '.verdict, .summary, .error.tool' <<<"$output")" 'crash|s|fz-run'
}
