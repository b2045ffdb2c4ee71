#!/usr/bin/env bats
# Fork servers, coverage maps and corpora.

load common
load targets

instrumented() {
	moody instrumented afl-clang-fast
}

@test "a fork server gives the verdicts of a cold start, and outlives a hang and an orphan" {
	programs fine write reject spin fine orphan read hog fine >in
	for cold in '' --no-fork-server; do
		fz-run $cold --timeout 0.5 --memory 32 in -- "$(instrumented)" @@ >out
		same "$(fields .verdict <out)" 'ok|crash|rejected|hang|ok|ok|crash|oom|ok'
		contains "$(fields .run.signature <out)" 'SIGSEGV in read_null < obey < main'
	done
	same "$(programs reject fine reject | fz-run -- "$(instrumented)" | fields .verdict)" 'rejected|ok|rejected'
}

@test "persistent mode keeps one process until it fails" {
	AFL_QUIET=1 afl-clang-fast -w "$ROOT/tests/targets/persistent.c" -o persistent
	programs a bb abort c wait d e | fz-run --timeout 0.5 -- ./persistent >out
	same "$(fields '.verdict + ":" + .run.stdout' <out)" 'ok:1 a|ok:2 bb|crash:|ok:1 c|hang:|ok:1 d|ok:2 e'
}

@test "the handshake of newer AFL++, with a larger map" {
	cc "$ROOT/tests/targets/new-handshake.c" -o target
	programs a b a | fz-run --cover map -- ./target >out
	same "$(fields '.run | .stdout, .new_edges' <out)" 'served a|1|served b|1|served a|null'
}

@test "--keep takes what reached new edges, and each signature's first finding" {
	programs fine fine2 reject 'reject too' write 'write too' read | fz-run --cover map --keep corpus --only crash -- "$(instrumented)" @@ >/dev/null
	same "$(fields .code <corpus)" 'fine|reject|write|read'
	programs fine3 write3 | fz-run --cover map --keep corpus -- "$(instrumented)" @@ >/dev/null
	same "$(wc -l <corpus)" 4
}

@test "without a map, --keep takes a sample" {
	seq 200 | jq -c '{code: tostring}' | fz-run --keep corpus -- true >/dev/null
	same "$(wc -l <corpus)" 3
}

@test "many processes share a map and a corpus" {
	programs fine reject write read >in
	target=$(instrumented)
	parallel --will-cite -N0 -j 6 "fz-run -j 2 --cover map --keep corpus in -- $target @@" ::: {1..6} >out
	same "$(wc -l <out)" 24
	same "$(jq -r 'select(.verdict == "crash").code' corpus | sort | paste -s)" $'read\twrite'
	programs fine reject | fz-run --cover alone --stats one -- "$target" @@ >/dev/null
	cmp map alone
}

@test "a map refuses another build, another file, and a target with no counters" {
	programs fine >in
	fz-run --cover map in -- "$(instrumented)" @@ >/dev/null
	run -2 fz-run --cover map in -- "$(moody rebuilt afl-clang-fast -g -DNDEBUG)" @@
	contains "$output" 'different build'
	run -2 fz-run --cover in in -- "$(instrumented)" @@
	same "$(cat in)" '{"code":"fine"}'
	run -2 fz-run --cover other in -- cat
	contains "$output" 'no coverage'
}

@test "fz-corpus --minimize keeps the smallest records with all edges and signatures" {
	programs 'fine and long' fine 'reject at length' reject 'write more' write read |
		fz-corpus --minimize -j 2 -- "$(instrumented)" @@ >out
	same "$(fields .code <out)" 'fine|reject|write|read'
}

@test "fz-corpus --minimize refuses to drop everything" {
	run -2 fz-corpus --minimize -- false < <(programs a b)
}

@test "a corpus goes to a folder and comes back whole" {
	printf '%s\n' '{"code":"text"}' '{"code_b64":"/wAB"}' '{"code":"bad","verdict":"crash"}' >in
	same "$(fz-corpus --to folder in | wc -l)" 3
	same "$(fz-mine --whole folder | jq -r '.code // .code_b64' | sort | paste -s)" $'/wAB\ttext'
}

@test "afl-fuzz takes in what --to-afl adds" {
	programs one two one | fz-corpus --to-afl afl >/dev/null
	programs two reject | fz-corpus --to-afl afl >/dev/null
	same "$(cat afl/fz/queue/id:00000{0,1,2},*)" onetworeject
	programs fine | fz-corpus --to seeds >/dev/null
	AFL_NO_UI=1 AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 AFL_IMPORT_FIRST=1 \
		afl-fuzz -M main -E 50 -t 5000 -i seeds -o afl -- "$(instrumented)" @@ >log
	contains "$(fz-mine --whole afl/main/queue | fields .code)" reject
}

@test "the examples of fz-corpus(1) run" {
	cp "$(instrumented)" target
	programs fine 'fine too' reject >corpus.ndjson
	run_examples fz-corpus.1
	same "$(wc -l <small.ndjson)" 2
}

@test "fz-python imports once, and each program starts clean" {
	echo 'import os; loaded_in = os.getpid()' >once.py
	programs 'import once, os; print(once.loaded_in != os.getpid(), hasattr(once, "x"), __name__); once.x = 1' >in
	python=(--env "PYTHONPATH=$PWD" -- /usr/bin/python3 "$ROOT/bin/fz-python" -i once)
	same "$(fz-run in in "${python[@]}" @@ | jq -j .run.stdout)" $'True False __main__\nTrue False __main__'
	same "$(fz-run in "${python[@]}" | jq -j .run.stdout)" 'True False __main__'
	programs 'raise SystemExit(7)' '1 +' 'import os; os.abort()' 'import atexit; atexit.register(print, "bye")' |
		fz-run "${python[@]}" @@ >out
	same "$(fields '"\(.verdict) \(.run.exit) \(.run.stdout[:3])"' <out)" 'rejected 7 |rejected 1 |crash null |ok 0 bye'
}

@test "fz-python --reuse keeps a process until it has run enough, or may have a finding" {
	count='import sys; sys.runs = getattr(sys, "runs", 0) + 1; print(sys.runs, end="")'
	programs "$count" "$count; 1 / 0" "$count" "$count" "$count; sys.exit(3)" "$count" 'import os; os.abort()' "$count" |
		fz-run -- /usr/bin/python3 "$ROOT/bin/fz-python" --reuse 3 @@ >out
	same "$(fields '"\(.run.stdout):\(.run.exit)"' <out)" '1:0|2:1|3:0|1:0|2:3|1:0|:null|1:0'
}

@test "fz-python that cannot import is status 2" {
	run -2 fz-run -- /usr/bin/python3 "$ROOT/bin/fz-python" -i no_such_module @@ < <(programs pass)
	contains "$output" no_such_module
}

@test "the examples of fz-python(1) run" {
	programs 'import decimal; print(decimal.Decimal(1) / 8)' >programs.ndjson
	PATH=${FZ_BIN:-$ROOT/bin}:$ROOT/bin:/usr/bin:/bin
	same "$(run_examples fz-python.1 | fields .verdict)" 'ok|ok'
}
