#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
load common
load targets

# compiler FILE VERSION RULE...: each rule is WORD=ACTION, for programs and flags with that word.
# The action is `reject`, or FUNCTION:LINE for a failed check.
compiler() {
	local file=$1 version=$2 rule
	{
		printf '#!/bin/sh\n[ "$1" != --version ] || { echo "toy (built 2026) %s"; exit; }\n' "$version"
		echo 'for last; do :; done; all="$*"; all="${all%"$last"} $(cat "$last")"'
		for rule in "${@:3}"; do
			printf 'case $all in *%s*) ' "${rule%=*}"
			rule=${rule##*=}
			[ "$rule" = reject ] || printf 'echo "cc1: internal compiler error: in %s, at toy.c:%s" >&2; ' "${rule%:*}" "${rule#*:}"
			echo 'exit 1 ;; esac'
		done
	} >"$file"
	chmod +x "$file"
}

found_by() {
	echo "{\"command\": [\"./$1\", \"@@\"], \"version\": \"$("./$1" --version)\"}" >target.json
	programs "${@:2}" | fz-run --target target.json >findings.ndjson
}

ranges() {
	sed -n 's/^fz-bisect: \(.*\): internal.*/\1/p' <<<"$stderr"
}

commit() {
	git -C compiler add -A
	git -C compiler -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m "$1"
}

# history RULES...: a commit for each argument, with those rules. `broken` does not build.
history() {
	local rules n=0
	export XDG_CACHE_HOME=$PWD/cache
	git init -q compiler
	printf 'all:\n\tgit log -1 --format=%%s >>%s/builds\n\t! grep -q broken rules\n\tcp source cc\n' "$PWD" >compiler/Makefile
	for rules; do
		n=$((n + 1))
		# shellcheck disable=SC2086 # one word each
		compiler compiler/source 1.0 ${rules/broken/}
		echo "$rules" >compiler/rules
		sed -i "s/toy.c:[0-9]*/&$n/" compiler/source
		commit "change $n"
		[ $n -gt 1 ] || git -C compiler tag v1
	done
	cp compiler/source last
}

bisect() {
	fz-bisect --target target.json --git compiler --good v1 --build 'make -s' --binary cc "$@"
}

@test "--against gives each finding its range, whatever the order of the builds" {
	compiler cc-13 13.4.0 old=f:10 new=reject half=reject masked=other:1
	compiler cc-14 14.3.0 old=f:11 new=reject half=g:5 gap=reject
	compiler cc-15 15.2.0 old=f:14 new=reject half=g:6 gap=reject broke=h:7 masked=m:2
	compiler cc-16 16.1.0 old=f:20 new=n:1 half=g:9 gap=p:1 broke=h:8 masked=m:3
	found_by cc-16 old new half gap broke masked
	run -0 --separate-stderr fz-bisect --target target.json --against ./cc-15 --against ./cc-13 ./cc-14 findings.ndjson
	same "$(ranges)" 'also in 13 to 16
not supported before 16
also in 14 to 16; not supported before 14
regression after 13
regression since 15
regression since 15; fails in another way in 13'
	same "$(sed -n 5p <<<"$output" | jq -c '.versions | map([.command, .version, .same, .verdict])')" \
		'[["./cc-15","toy (built 2026) 15.2.0",true,"crash"],["./cc-13","toy (built 2026) 13.4.0",false,"ok"],["./cc-14","toy (built 2026) 14.3.0",false,"ok"]]'
	same "$(jq -c 'del(.versions)' <<<"$output")" "$(jq -c . findings.ndjson)"
}

@test "versions are named as their users name them, and a newer one may have the fix" {
	compiler a 8.3.1
	compiler b 8.4.10 x=f:1
	compiler c 8.10.0
	compiler d 8.4.9
	found_by b x
	run -0 --separate-stderr fz-bisect --target target.json --against ./a ./c findings.ndjson
	same "$(ranges)" 'regression since 8.4; fixed in 8.10'
	run -0 --separate-stderr fz-bisect --target target.json --against ./d findings.ndjson
	same "$(ranges)" 'regression since 8.4.10'
}

@test "a build that refuses the newest flags is good only if the bug does not need them" {
	mkdir -p "$XDG_CONFIG_HOME/fz/profiles/toy"
	echo '{"ask": {"version": "\"$0\" --version"}, "probe": "", "choose": [["-fresh"]],
		"target": {"command": ["{compiler}", "@flags", "@@"], "version": "{version}"}}' >"$XDG_CONFIG_HOME/fz/profiles/toy/profile.json"
	compiler toy-15 15.1 -fresh=reject old=f:1
	compiler toy-16 16.1 old=f:2 broke=g:1 '-fresh*needy=h:1'
	programs old broke needy | fz-run --target ./toy-16 >in
	run -0 --separate-stderr fz-bisect --target ./toy-16 --against ./toy-15 in
	same "$(ranges)" $'also in 15 to 16\nregression since 16\nnot supported before 16'
	same "$(fields '.versions[0].fitted[2]' <<<"$output")" '@@|@@|null'
}

@test "a build that rejects the reduced program gets the original, if that has the bug" {
	compiler old 15.1 junk=reject
	compiler new 16.1 boom=f:1
	found_by new 'boom junk'
	jq -c '.original_code = ("boom whole", "whole")' findings.ndjson >in
	run -0 --separate-stderr fz-bisect --target target.json --against ./old in
	same "$(ranges)" $'regression since 16\nnot supported before 16'
	same "$(fields '"\(.code) \(.versions[0].original)"' <<<"$output")" 'boom junk true|boom junk null'
	contains "$(fz-report --format markdown <<<"${lines[0]}")" 'Version 15 rejects this code, but accepts'
}

@test "a real fault is the same at another optimisation level, and not in another function" {
	cat >toy.c <<-'END'
		int *volatile nowhere;
		__attribute__((noinline)) void parse(void) { *nowhere = 1; }
		__attribute__((noinline)) void emit(void) { *nowhere = 2; }
		int main(void) { CALL(); return 0; }
	END
	cc -g -DCALL=parse -o toy-3 toy.c
	cc -g -O2 -DCALL=parse -o toy-2 toy.c
	cc -g -DCALL=emit -o toy-1 toy.c
	same "$(programs x | fz-run -- ./toy-3 | fz-bisect --against ./toy-1 ./toy-2 -- ./toy-3 | jq -c '.versions | map(.same)')" '[false,true]'
}

@test "other records pass, a finding that is gone is an error, and a new result drops the range" {
	compiler old 1.0
	compiler new 2.0 x=f:1
	found_by new x fine
	echo '{"id":9007199254740993,"text":"a report"}' >>findings.ndjson
	fz-bisect --target target.json --against ./old findings.ndjson >out
	same "$(tail -n 2 out)" "$(tail -n 2 findings.ndjson)"
	run -1 --separate-stderr fz-bisect --against ./new findings.ndjson -- ./old @@
	same "$(fields '[.error.tool, .versions] | tojson' <<<"$output")" '["fz-bisect",null]|[null,null]|[null,null]'
	same "$(head -n 1 out | fz-run -- ./new @@ | fields '.versions | length')" 1
	same "$(head -n 1 out | fz-run -- ./old @@ | fields .versions)" null
	same "$(echo '{"code":"x","versions":[1],"bisect":2}' | fz-run -- ./old @@ | fields '.versions[0] + .bisect')" 3
}

@test "--git builds each commit once for all findings, and leaves the checkout alone" {
	history '' '' '' '' '' '' '' '' '' a=f:1 a=f:1 'a=f:1 b=g:1 c=h:1' 'a=f:1 b=g:1 c=h:1'{,,,}
	found_by last a b c
	echo mine >>compiler/source
	state() { (cd compiler && find . -type f -exec cksum {} + | sort); }
	before=$(state)
	GIT_DIR=$PWD/compiler/.git bisect findings.ndjson >out
	same "$(fields .bisect.subject <out)" 'change 10|change 12|change 12'
	same "$(jq -c .bisect out | head -n 1)" "{\"commit\":\"$(git -C compiler rev-parse HEAD~6)\",\"subject\":\"change 10\",\"before\":\"ok\"}"
	same "$(sort builds | uniq -d)" ''
	[ "$(wc -l <builds)" -le 8 ]
	same "$(state)" "$before"
	same "$(ls cache/fz)" ''
}

@test "commits that do not build, or that reject the program, are neither good nor bad" {
	history c=reject c=reject 'a=f:1 c=reject' broken 'a=reject c=reject' broken 'a=f:1 b=g:1 c=reject' 'a=f:1 b=g:1 c=h:1'
	found_by last a b c
	bisect findings.ndjson >out
	same "$(fields '.bisect | "\(.subject) \(.before) \(.candidates | length)"' <out)" 'change 3 ok 0|null null 2|change 8 rejected 0'
	contains "$(fields .bisect.why <out)" 'it is one of 2 commits'
}

@test "a long stretch that does not build is jumped over" {
	history '' '' a=f:1 a=f:1
	echo broken >compiler/rules
	for n in {1..40}; do commit "broken $n"; done
	: >compiler/rules
	commit mended
	found_by last a
	same "$(bisect findings.ndjson | fields .bisect.subject)" 'change 3'
	[ "$(wc -l <builds)" -le 20 ]
}

@test "the first bad commit may be on a branch that was merged" {
	history '' ''
	git -C compiler checkout -q -b side v1
	commit 'side 1'
	compiler compiler/source 1.0 a=f:1
	commit 'side 2'
	commit 'side 3'
	git -C compiler checkout -q -
	git -C compiler -c user.name=test -c user.email=test@example.com merge -q --no-edit side
	found_by compiler/source a
	same "$(bisect findings.ndjson | fields .bisect.subject)" 'side 2'
}

@test "a bug that is older than --good, or gone by --bad, has no first bad commit" {
	history a=f:1 'a=f:1 b=g:1' a=f:1
	compiler last 1.0 a=f:1 b=g:1
	found_by last a b
	bisect findings.ndjson >out
	same "$(fields '.bisect.why | sub(", [0-9a-f]*,"; "")' <out)" 'the good commit already has it|the last commit does not have it'
	same "$(bisect --bad HEAD^ findings.ndjson | fields .bisect.subject)" 'null|change 2'
}

@test "killed in a build, it goes on with that build" {
	history '' '' '' '' a=f:1 a=f:1 a=f:1 a=f:1
	found_by last a
	words=(--target target.json --git compiler --good v1 --binary cc findings.ndjson
		--build "make -s && if [ \$(wc -l <$PWD/builds) = 4 ]; then echo \$\$ >$PWD/stuck; exec sleep 600; fi")
	fz-bisect "${words[@]}" 3>&- &
	eventually test -s stuck
	run -2 fz-bisect "${words[@]}"
	contains "$output" 'another fz-bisect is at work'
	kill -9 $!
	eventually test ! -e "/proc/$(cat stuck)"
	printf '{"commit":"to' >>"$(echo cache/fz/*/journal.ndjson)"
	same "$(fz-bisect "${words[@]}" | fields .bisect.subject)" 'change 5'
	same "$(sort builds | uniq -d)" "$(sed -n 4p builds)"
}

@test "--work keeps the results, and what else is there" {
	history '' a=f:1
	found_by last a
	mkdir work && touch work/mine
	bisect --work work findings.ndjson >first
	bisect --work work findings.ndjson | cmp - first
	same "$(wc -l <builds) $(ls work/mine)" '2 work/mine'
}

@test "misuse is explained" {
	history '' a=f:1
	found_by last a
	while IFS='|' read -r words message; do
		# shellcheck disable=SC2086 # one word each
		run -2 fz-bisect --target target.json $words findings.ndjson
		contains "$output" "$message"
	done <<-'END'
		|--against COMMAND, or
		--against absent-cc|absent-cc: command not found
		--git compiler|--git needs
		--against ./last --good v1|need --git
		--git absent --good v1 --build make --binary cc|expected a git repository
		--git compiler --good v9 --build make --binary cc|--good v9: no such commit
		--git compiler --good HEAD --bad v1 --build make --binary cc|must be an ancestor
		--git compiler --good v1 --build mkae --binary cc|mkae: not found
		--git compiler --good v1 --build make --binary other|leaves no other
	END
}

@test "the examples run" {
	history '' '' a=f:1
	compiler cc-14 14.1
	compiler cc-15 15.1 a=f:9
	compiler cc-16 16.1 a=f:9
	found_by cc-16 a
	PATH=$PWD:$PATH run -0 run_examples fz-bisect.1
	same "$(fields '"\(.versions | map(.same)) \(.bisect.subject)"' <bisected.ndjson)" '[false,true] change 3'
}
