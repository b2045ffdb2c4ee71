#!/usr/bin/env bats
# The tour, the pages that belong to no one program, and installing.

load common
load targets

@test "the four jobs of fz(7) run as written" {
	cp -R "$ROOT/examples/tcc/history" tests
	echo 'int unused; __asm__("int3"); int x = 1;' >tests/planted.c
	printf '#!/bin/sh\ntcc "$@" || exit\n! grep -q int3 "$2" || kill -SEGV $$\n' >mycc
	chmod +x mycc
	# shellcheck disable=SC2317 # the examples call it, and would otherwise take their full time
	fz-campaign() { command fz-campaign "$@" --rounds 1 --round-programs 0 --batch 2; }
	export -f fz-campaign

	run -0 run_examples fz.7 'Hunt in my compiler'
	contains "$output" 'starting programs are accepted'
	contains "$output" 'resuming after round 1'
	run -0 run_examples fz.7 'Add my own'
	contains "$output" '40 ok'
	contains "$output" '1 distinct bug'
	serve "$ROOT/tests/servers/model.py" --provider openai --key sk-1234 \
		'{"when": "Write 2 programs", "text": "=== 1\nint a;\n=== 1\nint b;\n=== end"}' unions
	OPENAI_API_KEY=sk-1234 FZ_BASE_URL=$URL/v1 run -0 run_examples fz.7 'Spend five dollars'
	same "$(fields .verdict <paid/written.ndjson)" 'ok|ok'
	run -0 run_examples fz.7 'Run on every commit'
	run -3 fz-campaign --target mycc.json -o new --known known.ndjson --fail tests
	cat new/findings.ndjson >>known.ndjson
	run -0 fz-campaign --target mycc.json -o newer --known known.ndjson --fail tests
}

@test "the tour and its fan-out recipes run as written, and lose no record" {
	cp -R "$ROOT/examples/tcc/history" tests
	run_examples fz.7 >report
	[ -s report ]
	same "$(wc -l <history)" 40
	same "$(tail -n 1 stats | jq .programs)" 1000
	same "$(jq -s 'map(select(.verdict)) | length' ran)" 800
}

@test "the examples of fz-record(5) and fz-target(5) run" {
	same "$(run_examples fz-record.5 | fields .run.stdout)" 'one two'
	same "$(run_examples fz-target.5 | fields .verdict)" ok
}

@test "the starting programs for tcc all compile" {
	same "$(fz-mine "$ROOT/examples/tcc/history" | fz-run --target "$ROOT/examples/tcc/tcc.json" --timeout 10 | jq -r .verdict | sort -u)" ok
}

@test "the demo takes another history, and ends in a report" {
	mkdir 'my tests'
	echo 'int unused; __asm__("int3"); int x = 1;' >'my tests/a.c'
	plant_crash_in_tcc
	"$ROOT/examples/tcc/run" -t 1 -o out 'my tests' >report
	[ -s out/report.html ]
	[ -s out/findings.ndjson ]
	contains "$(cat report)" "$(head -n 1 out/findings.ndjson | jq -r .run.signature)"
}

@test "what is installed works from elsewhere, and uninstall removes it" {
	settings=(-s -C "$ROOT" "BUILD=${FZ_BUILD:-.build}" "BIN=${FZ_BIN:-bin}" "DESTDIR=$PWD/root dir" PREFIX=/usr)
	make "${settings[@]}" -o all install
	contains "$(MANPATH="$PWD/root dir/usr/share/man" man -w fz)" 'root dir/usr/share/man/man7/fz.7'
	same "$(echo '{"code":"a b"}' | 'root dir/usr/bin/fz-gen' -n 3 | wc -l)" 3
	cmp 'root dir/usr/share/bash-completion/completions/fz-run' "$ROOT/tools/completion/fz.bash"
	cmp {'root dir/usr/share/fz',"$ROOT/tools"}/skills/fz-hunt/SKILL.md
	make "${settings[@]}" uninstall
	same "$(find 'root dir' ! -type d)" ''
}

@test "the README's pipeline runs as written" {
	cp -R "$ROOT/examples/tcc/history" tests
	bash -e -o pipefail -c "$(sed -n '/^fz-mine/,/^```/{/^```/d;p}' "$ROOT/README.md")" >report
	contains "$(cat report)" '1,200 programs'
}
