#!/usr/bin/env bats
# fz-gen -s calls: guarded calls on a valid program's values, typed by the target's reflection.
# shellcheck disable=SC2016,SC2154 # other languages' dollars and backquotes; bats sets $stderr

load common
load targets

# patient INTERPRETER: its target file, with time to spare for a busy machine.
patient() {
	fz-target "$1" | jq '.timeout = 20' >target.json
}

# keeps_and_calls INTERPRETER PROGRAM CALL
keeps_and_calls() {
	patient "$1"
	programs "$2" | fz-gen -s calls --target target.json -n 24 --seed 1 >made
	same "$(jq --arg parent "$2" '(.code | startswith($parent)) and .gen.strategy == "calls" and (.gen.parents | length) == 1' made | uniq -c | xargs)" '24 true'
	grep -qE "$3" made # among so many that it holds for any version's methods
	[ "$(head -n 4 made | fz-run -q --target target.json | grep -c '"verdict":"ok"')" -ge 3 ]
}

# shell_profile: a language of the user's own, in which `boom` crashes on the program's variable.
shell_profile() {
	export XDG_CONFIG_HOME=$PWD/config
	folder=config/fz/profiles/shell
	mkdir -p $folder
	cat >$folder/calls.txt <<'END'
script:
	reflect.sh
describe target:
	say function calm boom forbidden
describe program:
	say value $(set | sed -n 's/^\(live_[a-z]*\)=.*/\1/p')
start:
	calm() {
		:; }
statement:
	`function` `value|nothing` || : `number`
value:
	30* 0
deny:
	^forb
END
	cat >$folder/reflect.sh <<'END'
say() { printf '\nfz-rules:\n%s:\n' "$1"; shift; printf '\t%s\n' "$@"; echo fz-end:; }
END
	cat >target.json <<'END'
{"command": ["sh", "-c", "boom() { [ \"$1\" != live_wire ] || kill -SEGV $$; }; . \"$(realpath $0)\"", "@@"],
 "calls": "shell", "lang": "shell", "version": "1"}
END
}

@test "PHP: methods of a live object, whether or not the program closed its tag" {
	keeps_and_calls php '<?php namespace A; $queue = new \SplQueue; ?>' '\$queue->(enqueue|dequeue|push|pop|shift|top|add|offset)'
	keeps_and_calls php '<?php $heap = new SplMinHeap;' '\$heap->(insert|extract|top|compare|current|next)'
}

@test "Python: methods of a live object" {
	keeps_and_calls python3 'import collections; queue = collections.deque([1])' 'queue\.(rotate|popleft|appendleft|extendleft)\('
}

@test "Ruby: methods of a live object, in CRuby and mruby" {
	for ruby in ruby mruby; do
		keeps_and_calls $ruby 'moment = Time.at(0)' 'moment\.(year|usec|utc|[mwy]?day|mon|hour|min|sec|zone|\w+time|get\w+)'
	done
}

@test "PHP: nothing that ends the process or runs a command is called" {
	patient php
	fz-gen -s calls --target target.json -n 60 --seed 1 </dev/null | jq -r .code >code
	grep -qE '\\array_\w+\(' code
	run -1 grep -E '\\(posix_\w+|pcntl_\w+|exec|system|passthru|shell_exec|popen|u?sleep|fsockopen)\(' code
}

@test "PHP: classes that the program never names are reached, even those without a constructor" {
	patient php
	fz-gen -s calls --target target.json -n 100 --seed 1 </dev/null | jq -r .code >code
	[ "$(grep -oP '\$a\K\w+(?= \?\?=)' code | sort -u | wc -l)" -ge 60 ]
	grep -qE '\$aReflection(NamedType|Attribute|UnionType|IntersectionType|Reference) \?\?= ' code
}

@test "a user's own language needs no C, and reduction leaves the call that matters" {
	shell_profile
	programs 'live_wire=1' | fz-gen -s calls --target target.json -n 12 --seed 1 >made
	lacks "$(cat made)" forbidden
	fz-run -q --target target.json --only crash made | sed -n 1p | fz-reduce -q --target target.json >reduced
	same "$(jq -r .code reduced)" 'boom live_wire'
}

@test "a seed repeats a run, and children keep their parent's files and flags" {
	shell_profile
	echo '{"code": ". ./more", "files": {"more": "live_one=1"}, "flags": ["-u"]}' >parent
	fz-gen -s calls --target target.json -n 9 --seed 5 parent >made
	same "$(fz-gen -s calls --target target.json -n 9 --seed 5 parent)" "$(cat made)"
	same "$(jq -c '[.files.more, .flags]' made | uniq -c | xargs)" '9 [live_one=1,[-u]]'
	contains "$(cat made)" ' live_one || : '
}

@test "programs that do not reach their end are left out, and then it starts from nothing" {
	shell_profile
	programs 'exit 0' 'if' >parents
	run -0 --separate-stderr fz-gen -s calls --target target.json -n 2 parents
	contains "$stderr" 'left out 2 of'
	same "$(fields '.gen.parents | length' <<<"$output")" '0|0'
}

@test "rules saved with a BOM, CRLF and no last newline give the same programs" {
	shell_profile
	clean=$(fz-gen -s calls --target target.json -n 3 --seed 1 /dev/null)
	printf '\xef\xbb\xbf%s' "$(sed 's/$/\r/' $folder/calls.txt)" >saved
	mv saved $folder/calls.txt
	same "$(fz-gen -s calls --target target.json -n 3 --seed 1 /dev/null)" "$clean"
}

@test "a target without rules, bad rules and a failing script are explained" {
	run -2 fz-gen -s calls --target tcc /dev/null
	contains "$output" 'calls needs --target with an interpreter'
	shell_profile
	echo 'echo no such class >&2; exit 1' >$folder/reflect.sh
	run -2 fz-gen -s calls --target target.json /dev/null
	contains "$output" 'no such class'
	sed -i '/^start:/d' $folder/calls.txt
	run -2 fz-gen -s calls --target target.json /dev/null
	contains "$output" 'has no rule "start"'
	sed -i '2s/\t/    /' $folder/calls.txt
	run -2 fz-gen -s calls --target target.json /dev/null
	contains "$output" 'shell/calls.txt:2: expected'
}

@test "a rule that never ends gives up" {
	shell_profile
	sed -i 's/^\t`function`.*/\t`statement` `statement`/' $folder/calls.txt
	run -1 fz-gen -s calls --target target.json -n 5 /dev/null
	contains "$output" 'the rules gave no new ones'
}

@test "a campaign makes calls where the target has them" {
	shell_profile
	mkdir tests
	echo 'live_wire=1' >tests/one.sh
	fz-campaign -q --target target.json -o hunt --rounds 1 --round-programs 16 tests
	contains "$(jq -r .gen.strategy hunt/findings.ndjson)" calls
}
