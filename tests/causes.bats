#!/usr/bin/env bats
# Which crashes are one bug, from fz-run to the report, and beside what release 0.1.0 stored.
# tests/unit/cause.c has each rule.
# shellcheck disable=SC2016,SC2154
load common
load findings

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -w -O0 -rdynamic "$ROOT/tests/targets/causes.c" -o cc1
	printf '#!/bin/sh\n"${0%%/*}/cc1" "$@" || exit\n' >driver
	chmod +x driver
	echo '{"command": ["./driver", "@@"], "ext": ".c", "timeout": 120}' >target.json
}

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/{cc1,driver,target.json} .
	cp -R "$ROOT/tests/formats/0.1.0/crashes" old
}

# ran ID=CODE...
ran() {
	jq -nc '$ARGS.positional[] | capture("(?<id>[^=]*)=(?<code>.*)"; "m")' --args "$@" | fz-run -q --target target.json
}

rulings() {
	jq -r '"\(.id):\(.dedup | "\(.duplicate),\(.of // "-"),\(.by)")"' | xargs
}

# Too long to pass for reduced, and with no statement in common.
padded() {
	for _ in {1..15}; do echo "$1"; done
	echo "$2"
}

two_stacks() {
	ran "a=$(padded 'int x[3];' 'splice(member);')" "b=$(padded 'y = y + 1;' 'union; splice(member);')" \
		"c=$(padded 'z++;' 'union; splice(member);')"
}

reduced() {
	two_stacks | fz-dedup | fz-reduce -q --target target.json --where '.dedup.duplicate != "yes"'
}

@test "two stacks of one fault are related, and merged once they are reduced; every format says why" {
	two_stacks | fz-dedup >first
	same "$(rulings <first)" 'a:no,-,builtin b:no,-,builtin c:yes,b,signature'
	reduced | fz-dedup >second
	same "$(rulings <second)" 'a:no,-,builtin b:yes,a,cause c:yes,a,signature'
	same "$(fz-dedup second)" "$(cat second)"
	for format in text markdown html json; do
		contains "$(fz-report --format $format first)" 'both fail at the same place'
		contains "$(fz-report --format $format second)" 'both fault at the same instruction'
	done
	same "$(fz-report --format json first | jq -c '.bugs | [map(.related[0].fingerprint) == (map(.fingerprint) | reverse), length]')" '[true,2]'
	same "$(fz-report --format json second | jq -c '.bugs | map([.count, .merged[].signature])')" \
		'[[3,"internal compiler error: Segmentation fault in field < in_union < main"]]'
}

@test "a merge is undone by an option or a person, and its duplicates go with it" {
	reduced | fz-dedup >merged
	same "$(fz-dedup --no-merge-by-cause merged | rulings)" 'a:no,-,builtin b:no,-,builtin c:yes,b,signature'
	jq -c 'if .id == "b" then .dedup = {duplicate: "no", of: null, by: "review"} else . end' merged >reviewed
	same "$(fz-report --format json reviewed | jq -c '.bugs | map([.id, .count])')" '[["b",2],["a",1]]'
	same "$(fz-dedup reviewed | rulings)" 'a:no,-,builtin b:no,-,review c:yes,b,signature'
}

@test "--keep-rulings merges by cause, and changes nothing else" {
	{
		reduced
		crash d one x '.dedup = {duplicate: "yes", of: "a", by: "a:model"}'
		crash e two y '.dedup = {duplicate: "unsure", of: "a", by: "a:model"}'
	} >in
	FZ_MODEL=cmd:false fz-dedup --keep-rulings in >out
	same "$(rulings <out)" 'a:no,-,builtin b:yes,a,cause c:yes,b,signature d:yes,a,a:model e:unsure,a,a:model'
	same "$(fz-report --format json out | jq -c '.bugs | map(.count)')" '[4,1]'
	same "$(fz-dedup --keep-rulings --unique in | jq -r .id | xargs)" 'a e'
}

@test "a campaign merges after reducing, unless told not to" {
	two_stacks | jq -c '{id, code}' >history.ndjson
	contains "$(fz-campaign --target target.json -o one -j 1 --rounds 0 history.ndjson)" '1 distinct bug in 3'
	contains "$(fz-campaign --target target.json -o two -j 1 --rounds 0 --no-merge-by-cause history.ndjson)" '2 distinct bugs'
}

@test "faults at two instructions under one signature are two bugs, but only in one build" {
	ran 'a=load' 'b=store' 'c=store again' >found
	same "$(jq -r .run.signature found | sort -u | wc -l)" 1
	same "$(fz-dedup found | tee ruled | rulings)" 'a:no,-,builtin b:unsure,a,signature c:yes,b,signature'
	for file in found ruled; do
		contains "$(fz-report $file)" '2 distinct bugs in 3 findings.'
		same "$(fz-report --format json $file | jq -c '.bugs | [(map(.fingerprint) | unique | length), map(.related | length)]')" '[2,[1,1]]'
	done
	same "$(jq -c '.run.target.hash = .id' found | fz-dedup | rulings)" 'a:no,-,builtin b:yes,a,signature c:yes,a,signature'
}

two_ways() {
	ran 'a=real; complex; matmul;' 'b=matmul of complex' 'c=real; form team;' 'd=a team of some form'
}

two_ways_reduced() {
	two_ways | fz-dedup | fz-reduce -q --target target.json --where '.dedup.duplicate != "yes"'
}

@test "a crash that lacks what the reduced program of its signature needs gets an entry, and says why" {
	same "$(two_ways | fz-dedup | rulings)" 'a:no,-,builtin b:yes,a,signature c:yes,a,signature d:yes,a,signature'
	two_ways_reduced >in
	for option in --keep-rulings --no-merge-by-cause; do
		fz-dedup $option in >out
		same "$(rulings <out)" 'a:no,-,builtin b:yes,a,signature c:unsure,a,signature d:yes,c,signature'
		same "$(fz-dedup $option out)" "$(cat out)"
	done
	same "$(fz-report --format json out | jq -c '.bugs | [(map(.fingerprint) | unique | length), map([.id, .count])]')" '[2,[["a",2],["c",2]]]'
	contains "$(fz-report out)" 'both have one signature, but only one needs complex, matmul'

	ran 'e=form a team' 'f=complex matmul' >later
	same "$(fz-dedup --earlier out later | rulings)" 'e:yes,c,signature f:yes,a,signature'
	same "$(head -n 1 out | fz-dedup --known /dev/stdin later | rulings)" 'e:yes,a,signature f:yes,a,signature'
	jq -c 'if .id == "c" then .dedup = {duplicate: "no", of: null, by: "review"} else . end' out >reviewed
	same "$(fz-dedup --keep-rulings reviewed | rulings)" 'a:no,-,builtin b:yes,a,signature c:no,-,review d:yes,c,signature'
}

@test "a campaign shows both bugs of one signature, and reduces both" {
	two_ways | jq -c '{id, code}' >history.ndjson
	contains "$(fz-campaign --target target.json -o hunt -j 1 --rounds 0 history.ndjson)" '2 distinct bugs in 4'
	same "$(fz-report --format json hunt/findings.ndjson | jq -c '.bugs | map(.record | has("original_code"))')" '[true,true]'
}

@test "a crash after an error ranks last and says so, until it is met without one" {
	{ ran 'a=wrong pack' 'b=wrong pack;' 'c=load'; crash d hang x '.verdict = "hang"'; } | fz-dedup >ruled
	same "$(fz-report --format json ruled | jq -c '.bugs | map([.id, .after_error])')" '[["c",false],["d",false],["a",true]]'
	same "$(fz-report ruled | grep -c 'after an error')" 1
	ran 'a=wrong pack' 'b=a longer pack' | fz-dedup >ruled
	same "$(fz-report --format json ruled | jq -c '.bugs | map([.count, .after_error, .record.code])')" '[[2,false,"a longer pack"]]'
}

@test "a flaky crash says how often it repeats" {
	contains "$(crash a one x '.run += {flaky: true, replays: 12, repeats: 5}' | fz-report)" 'repeated in 5 of 12 replays'
}

@test "a bare signal is a symptom, and with a frame is a bug" {
	same "$({ crash a SIGSEGV x; crash b SIGSEGV 'y = 1'; } | fz-dedup | rulings)" 'a:no,-,builtin b:unsure,a,symptom'
	same "$({ crash a 'SIGSEGV in f' x; crash b 'SIGSEGV in f' 'y = 1'; } | fz-dedup | rulings)" 'a:no,-,builtin b:yes,a,signature'
}

@test "a known check that has moved in a new build is known, but stands for only one" {
	ran a=pack >known.ndjson
	ran 'b=pack;' 'c=lambda' | sed 's/pt\.cc:10/pt.cc:13/g' | jq -c '.run.target.hash = "new"' >new
	same "$(fz-dedup --no-merge-by-cause --known known.ndjson new | rulings)" 'b:yes,a,signature c:no,-,builtin'
	same "$(ran c=lambda | fz-dedup --known known.ndjson | rulings)" 'c:no,-,builtin'
}

# It took pack and lambda for one bug, and load and store for another.
@test "a check that 0.1.0 stored matches by its line, and a bare segfault only by its program" {
	for option in --known --earlier; do
		same "$(ran 'a=x pack' 'b=x lambda' 'c=load' 'd=x load' 'e=splice(member);' |
			fz-dedup $option old/findings.ndjson | rulings)" \
			'a:yes,pack,signature b:yes,lambda,signature c:yes,load,program d:yes,load,signature e:no,-,builtin'
	done
	same "$(ran 'b=x lambda' | fz-dedup --known <(head -n 1 old/findings.ndjson) | rulings)" 'b:no,-,builtin'
	same "$(ran 'a=x pack' | sed 's/pt\.cc:10/pt.cc:13/g' | jq -c '.run.target.hash = "new"' |
		fz-dedup --known old/findings.ndjson | rulings)" 'a:unsure,pack,signature'
}

@test "a campaign of 0.1.0 shows none of its bugs twice, and does show those that it hid" {
	fz-report --format json old/findings.ndjson | jq -c '[.bugs[].fingerprint] | sort' >prints
	same "$(cat prints)" "$(jq -sc 'map(.fingerprint) | sort' old/filed.ndjson)"
	cp -R "$ROOT/tests/formats/0.1.0/campaign" hunt
	cp old/findings.ndjson hunt
	for word in pack lambda load store; do
		printf '```c\nint %s;\n```\n' $word >reply
		fz-campaign -q --target target.json -o hunt -j 1 --rounds $((++round + 1)) --round-programs 0 \
			-m "cmd:cat reply # $word" --price 0,0 -s instruct --batch 1 >shown
	done
	fz-report --format json hunt/findings.ndjson >report
	same "$(jq -c '[.bugs[] | [(.record | .original_code // .code | match("pack|lambda|load|store").string), .count]] | sort' report)" \
		'[["lambda",1],["load",3],["pack",3],["store",1]]'
}

@test "fz-file does not repeat an issue of 0.1.0, unless a person says that the bug is another" {
	cp old/issues.ndjson .
	serve python3 "$ROOT/tests/servers/issues.py"
	export GITHUB_API_URL=$URL GH_TOKEN=token XDG_STATE_HOME=$PWD/state
	same "$(fz-file -q --github acme/compiler old/findings.ndjson)" ''
	ran 'a=x pack' 'b=x lambda' 'c=splice(member);' >new
	same "$(fz-file -q --github acme/compiler new | grep '^# ' | grep -o 'in [a-z]* <' | xargs)" 'in field <'
	contains "$(jq -c 'select(.id == "b") | .review = "good"' new | fz-file -q --github acme/compiler)" pt.cc:20
	same "$(ran a=pack | fz-dedup --known <(jq -c '{id: 1, title, text: .body}' issues.ndjson) | rulings)" 'a:unsure,1,signature'
}

@test "fz-ci still knows a crash that 0.1.0 signed, wherever its line goes, and no other by it" {
	cp -R old/project .
	cd project
	run -0 fz-ci --adapter ./adapter --timeout 120 -n 0 --fail new
	sed -i s/12/15/ adapter
	run -0 fz-ci --adapter ./adapter --timeout 120 -n 0 --fail new
	sed -i s/fold.c/walk.c/ adapter
	run -3 fz-ci --adapter ./adapter --timeout 120 -n 0 --fail new
}
