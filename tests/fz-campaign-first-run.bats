#!/usr/bin/env bats
# A first campaign on a compiler, and what it tells its user.
# shellcheck disable=SC2016,SC2154

load common
load targets

# suite COUNT TEXT: files in tests/, with each one's number for N.
suite() {
	mkdir -p tests
	for ((i = 0; i < $1; i++)); do echo "${2//N/$i}" >"$(mktemp tests/XXXXXX.c)"; done
}

@test "a compiler's name is enough, and starting programs that crash are reported once and set aside" {
	suite 4 'int fN(int a) { return a * N; }'
	suite 3 'int crashN; __asm__("int3");'
	suite 1 'int broken('
	echo 'print("no C")' >tests/other.py
	mkdir planted
	printf '#!/bin/sh\n%s "$@" || exit\nfor last; do :; done\n! grep -qs int3 "$last" || kill -SEGV $$\n' "$(command -v tcc)" >planted/tcc
	chmod +x planted/tcc
	run -0 --separate-stderr fz-campaign --target planted/tcc -o hunt --rounds 1 --round-programs 200 tests
	contains "$stderr" '4 of 8 starting programs are accepted, 1 rejected'
	contains "$stderr" '3 already show a bug'
	same "${stderr_lines[-1]}" "fz-campaign: the report is $PWD/hunt/report.html"
	contains "$output" int3
	same "$(jq -s 'map(select(.dedup.duplicate != "yes" and (.code | test("int3")))) | length' hunt/findings.ndjson)" 1
	same "$(jq -c 'select(.gen and ((.original_code // .code) | test("int3")))' hunt/{findings,corpus}.ndjson)" ''
	same "$(jq -r '.command[0]' hunt/target.json)" "$PWD/planted/tcc"
}

@test "if nearly all are rejected it shows the commonest error and stops, unless told to go on" {
	suite 1 'int f( {'
	suite 20 '#include "missingN.h"'
	run -2 fz-campaign --target tcc -o hunt --rounds 0 tests
	[[ $output =~ 'The commonest error, in 20, is:'.*'missing'[0-9]+".h' not found" ]]
	run -0 fz-campaign --target tcc -o hunt --rounds 0 --keep-going tests
	same "$(wc -l <hunt/history.ndjson)" 21
	run -0 fz-campaign --target "$ROOT/examples/tcc/tcc.json" -o plain --rounds 0 tests
	contains "$output" 'The commonest error'
}

@test "tests that are meant to fail are counted apart, and stop nothing" {
	suite 1 'int f(void);'
	suite 30 'int gN( { /* { dg-error "expected" } */'
	run -0 fz-campaign --target tcc -o hunt --rounds 0 tests
	contains "$output" '1 of 1 starting programs are accepted'
	contains "$output" '30 more are tests of errors'
}

@test "a suite that is too long for the trial is sampled" {
	seq 100 | jq -c '{code: "sleep 0.2 # \(.)"}' >slow.ndjson
	echo '{"command": ["sh"]}' >sh.json
	run -0 fz-campaign --target sh.json -o hunt -j 1 --rounds 0 --trial-time 1 slow.ndjson
	tried=$(jq 'select(.verdict == "ok") | 1' hunt/history.ndjson | wc -l)
	same "$(wc -l <hunt/history.ndjson)" "$tried"
	contains "$output" "$((100 - tried)) more are left out"
	same "$(programs a b | fz-run --time 0 -- true | jq -c '[.code, .verdict]' | xargs)" '[a,null] [b,null]'
}

@test "a terminal is shown the time left, the pace, the valid share and the bugs" {
	suite 4 'int fN(int a) { return a * N; }'
	script -qec 'fz-campaign --target tcc -o hunt -j 1 --time 10m --rounds 1 --round-time 4 tests' screen >/dev/null
	grep -qE 'round 1: [0-9]+:[0-9]{2} left, [0-9]+ runs/s, [0-9]+% valid, 0 bugs' screen
}

@test "with no path it starts from the profile's programs, without those that this version rejects" {
	export XDG_CONFIG_HOME=$PWD/config
	mkdir -p config/fz/profiles/{tcc,gcc}
	echo '{"like": "tcc"}' >config/fz/profiles/tcc/profile.json
	echo '{"like": "gcc"}' >config/fz/profiles/gcc/profile.json
	programs 'int own;' >config/fz/profiles/tcc/seeds.ndjson
	programs 'int shared;' 'constexpr int newer = 1;' >config/fz/profiles/gcc/seeds.ndjson
	same "$(fz-target --seeds tcc | jq -j .code)" 'int own;int shared;constexpr int newer = 1;'
	run -0 fz-campaign --target tcc -o hunt --rounds 0
	contains "$output" '2 of 3 starting programs are accepted, 1 rejected'
	same "$(jq -r .code hunt/history.ndjson | sort | xargs)" 'int own; int shared;'
}

@test "bugs that a round has no time to reduce are reduced later" {
	cat >cc <<-'END'
		bug=$(grep -o 'bug[0-9]' "$1") || exit 0
		sleep 0.1
		echo "fz-signature: $bug" >&2
		kill -SEGV $$
	END
	echo '{"command": ["sh", "'"$PWD"'/cc", "@@"], "ext": ".c"}' >cc.json
	programs 'int a; bug'{1..5}'; int b;' 'int c;' >start.ndjson
	mkdir shim
	printf '#!/bin/sh\n[ "$1" != end ] || cp "$2" %s/before\nexec %s "$@"\n' "$PWD" "$(command -v fz-campaign-reduce)" >shim/fz-campaign-reduce
	chmod +x shim/*
	PATH=$PWD/shim:$PATH fz-campaign --target cc.json -o hunt -j 1 --rounds 0 --round-time 5 start.ndjson
	[ "$(grep -c original_code before)" -lt 5 ]
	same "$(jq -j .code hunt/findings.ndjson | xargs)" 'bug1; bug2; bug3; bug4; bug5;'
}

@test "a crash after an error is reduced too, at the end" {
	cat >cc <<-'END'
		! grep -q late "$1" || { echo 'prog.c:1:1: error: no' >&2; kill -SEGV $$; }
	END
	echo '{"command": ["sh", "'"$PWD"'/cc", "@@"], "ext": ".c"}' >cc.json
	programs 'int a; late; int b;' 'int c;' >start.ndjson
	fz-campaign --target cc.json -o hunt -j 1 --rounds 0 start.ndjson
	same "$(jq -c '[.run.after_error, .code]' hunt/findings.ndjson)" '[true,"late;\n"]'
}

@test "a hang is found although no round's share for slow programs adds up to a timeout" {
	echo '! grep -q spin "$1" || while :; do :; done' >cc
	echo '{"command": ["sh", "'"$PWD"'/cc", "@@"], "ext": ".c", "timeout": 1, "patience": 50}' >cc.json
	programs 'int a;' >start.ndjson
	mkdir shim
	programs 'int b'{1..9}';' 'spin;' >made
	printf '#!/bin/sh\ncat %s/made\n' "$PWD" >shim/fz-gen
	chmod +x shim/*
	PATH=$PWD/shim:$PATH fz-campaign --target cc.json -o hunt -j 1 --round-time 1 --rounds 2 start.ndjson
	same "$(jq -r .verdict hunt/findings.ndjson | sort -u)" hang
}
