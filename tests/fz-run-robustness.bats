#!/usr/bin/env bats
# One program's mischief, or a change to the target, never becomes another program's verdict.
# shellcheck disable=SC2016 # dollars that are meant for the target

load common
load targets

@test "what a program does to its stdin does not reach the next one" {
	programs 'import fcntl, os; fcntl.fcntl(0, fcntl.F_SETFL, os.O_APPEND); os.fchmod(0, 0); fcntl.flock(0, fcntl.LOCK_EX)' \
		'import fcntl; again = open("/dev/stdin"); fcntl.flock(again, fcntl.LOCK_EX | fcntl.LOCK_NB); print(len(again.read()))' >in
	same "$(fz-run in -- /usr/bin/python3 - | tail -n 1 | jq -j .run.stdout)" "$(tail -n 1 in | jq '.code | length')"
}

@test "--copy brings empty folders" {
	mkdir -p project/build/deep empty
	same "$(programs 'find project empty | sort' | fz-run --copy project --copy empty/ -- sh @@ | jq -j .run.stdout | xargs)" \
		'empty project project/build project/build/deep'
}

@test "no form of the scratch folder's path stays in the output" {
	same "$(programs 'echo "$PWD/a" "$PWD" "${PWD##*/}"; echo "in $HOME." >&2' | fz-run -- sh @@ | jq -j '.run.stdout, .run.stderr')" \
		$'a . fz-XXXXXX\nin ..'
}

@test "every key that fz reads is refused in --env" {
	mapfile -t names < <(grep -rhoE '"[A-Z_]+_(KEY|TOKEN)"' "$ROOT"/lib/{model,net} | tr -d '"')
	contains "${names[*]}" GITHUB_ENTERPRISE_TOKEN
	for name in "${names[@]}"; do
		run -2 fz-run --env "$name" -- true </dev/null
		same "$output" "fz-run: --env $name: keys never go to the target"
	done
}

@test "killing every process that has the tool's name leaves no target and no folder" {
	named() {
		local child
		[ "$(cat "/proc/$1/comm")" != fz-run ] || echo "$1"
		for child in $(pgrep -P "$1"); do named "$child"; done
	}
	mkdir tmp
	programs "sleep 71$$ & exec sleep 72$$" >in
	for level in '' --no-namespaces; do
		TMPDIR=$PWD/tmp fz-run $level --timeout 600 in -- sh @@ 3>&- &
		eventually running "sleep 72$$"
		named $! | xargs kill -9
		eventually gone "sleep 71$$"
		eventually gone "sleep 72$$"
		eventually rmdir tmp
		mkdir tmp
	done
}

@test "a first program that the other side's shell rejects is a result" {
	for code in 'a=(1 2)' 'declare a'; do
		same "$(programs "$code" 'echo same' | fz-run -q -k --vs sh -- bash | fields .verdict)" 'rejected|ok'
	done
	run -2 fz-run --vs 'if' -- true <<<'{"code":""}'
	contains "$output" 'cannot start if:'
}

@test "long outputs that differ only in the middle are a mismatch" {
	flood() { echo "yes 1.0 | head -c $1; echo $2; yes 1.0 | head -c 100000"; }
	for options in '' '--rtol 0.01' '--normalize cat'; do
		# shellcheck disable=SC2086 # several words
		same "$(programs '' | fz-run $options --vs "$(flood 1200000 2)" -- sh -c "$(flood 1200000 3)" | fields .verdict)" mismatch
	done
	same "$(programs '' | fz-run --vs "$(flood 34M 2)" -- sh -c "$(flood 34M 3)" | fields .run.signature)" \
		'mismatch with command 2: the middle of a long output'
	same "$(programs '' | fz-run --vs "$(flood 34M 2)" -- sh -c "$(flood 34M 2)" | fields .verdict)" ok
	run -1 fz-run --rtol 0.01 --vs "$(flood 34M 2)" -- sh -c "$(flood 34M 3)" <<<'{"code":""}'
	contains "$output" 'too long for --normalize, --rtol or --atol'
}

@test "pages that processes share count once" {
	forks() {
		programs "import os, time
pages = bytearray(b'x') * (100 << 20)
for _ in range(4):
    if not os.fork():
        $1
        time.sleep(0.5)
        os._exit(0)
os.wait()" | fz-run --timeout 60 --memory 300 -- /usr/bin/python3 @@ | fields .verdict
	}
	same "$(forks pass)" ok
	same "$(forks "own = bytearray(b'y') * (100 << 20); time.sleep(50)")" oom
}

# midway COMMAND OPTION...: do that between two programs, and expect only the first to get a verdict.
midway() {
	rm -f pipe out
	mkfifo pipe
	fz-run pipe "${@:2}" >out 2>said 3>&- &
	exec 4>pipe
	programs 'echo one' >&4
	eventually test -s out
	eval "$1"
	programs 'echo two' >&4
	exec 4>&-
	status=0
	wait $! || status=$?
	same "$status $(fields .verdict <out)" '2 ok'
}

@test "a target that vanishes or is rebuilt stops the run" {
	for change in 'rm compiler' 'cp /bin/false new && mv new compiler'; do
		cp /bin/sh compiler
		midway "$change" -- ./compiler @@
		contains "$(cat said)" 'compiler was removed or rebuilt during the run'
	done
}

@test "so does one that is behind a wrapper, an interpreter or --vs" {
	check() {
		printf '#!/bin/sh\nsh "$1"\n' >compiler
		chmod +x compiler
		midway 'rm compiler' "$@"
		contains "$(cat said)" 'stopping, since a part has gone from'
	}
	check -- sh -c "$PWD/compiler @@"
	check -- sh ./compiler @@
	check --vs "$PWD/compiler @@" -- sh @@
	same "$(programs true no-such-command true | fz-run -q -k -- sh @@ | fields .verdict)" 'ok|rejected|ok'
}

@test "a finding records its environment and its build, and no value from --env that may be secret" {
	programs 'kill -SEGV $$' | PYTHONPATH=/lib fz-run --env LANG=C --env WORD=hush -- /bin/sh @@ >out
	same "$(jq -c '.run.environment | [.PYTHONPATH, .PYTHONHASHSEED, .LANG, .WORD, .HOME]' out)" '["/lib","0",null,null,null]'
	same "$(jq -r .run.target.sha256 out)  /bin/sh" "$(sha256sum /bin/sh)"
}

@test "fz-reduce is patient with a hang, whatever the target file says" {
	echo '{"command": ["sh", "@@"], "timeout": 0.2, "patience": 1}' >target.json
	programs $'echo a\nkill -SEGV $$\n' $'while :; do :; done\n' | fz-run -k --target target.json --patience 100 >found
	run -0 fz-reduce --time 1 --target target.json found
	same "$(fields '[.verdict, .error] | tojson' <<<"$output")" '["crash",null]|["hang",null]'
}
