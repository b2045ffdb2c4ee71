#!/usr/bin/env bats

load common
load targets

@test "a padded tcc crash shrinks, keeps its signature, and still crashes plain tcc" {
	cat "$ROOT"/examples/tcc/history/{duffs-device,floats}.c >padded.c
	echo 'void later(void) { int a = 1; if (a) { __asm__("int3"); } }' >>padded.c
	plant_crash_in_tcc
	fz-mine --whole padded.c | fz-run --ext .c -- tcc -c @@ >found
	same "$(fields .verdict <found)" crash
	fz-reduce --ext .c found -- tcc -c @@ >out
	same "$(fields '.id, .run.signature' <out)" "$(fields '.id, .run.signature' <found)"
	same "$(jq -j .original_code out)" "$(cat padded.c)"
	jq -j .code out >small.c
	[ "$(wc -c <small.c)" -lt 50 ]
	run -139 tcc -c small.c -o small.o
}

@test "it does not slide to another crash, and -j changes nothing" {
	programs $'int a(void) {\n  f(1, g(write), 2);\n  read;\n}\n' | fz-run -- "$(moody moody cc)" @@ >found
	same "$(fz-reduce found -- "$(moody moody cc)" @@ | jq -j .code)" write
	same "$(fz-reduce -j 3 found -- "$(moody moody cc)" @@ | jq -j .code)" write
}

@test "whatever surrounds a crash, the signature stays" {
	fz-mine "$ROOT/examples/mruby/history" | fz-gen --seed 7 -n 12 |
		jq -c '.code |= .[:length / 2] + " " + ["write", "read", "call"][length % 3] + " " + .[length / 2:]' |
		fz-run --only crash -- "$(moody moody cc)" @@ >found
	[ "$(wc -l <found)" -ge 10 ]
	fz-reduce found -- "$(moody moody cc)" @@ | fz-run -- "$(moody moody cc)" @@ >out
	same "$(fields .run.signature <out)" "$(fields .run.signature <found)"
	same "$(jq -s 'all((.code | length) < (.original_code | length) / 4)' out)" true
}

@test "indented blocks go whole" {
	programs $'def unused():\n    return 1\nfor i in [1]:\n    x = 2\n    if x:\n        print("BUG")\n' >in
	same "$(fz-reduce --ext .py --crash-on '^BUG' in -- /usr/bin/python3 "$ROOT/bin/fz-python" @@ | jq -j .code | tr -d ' ')" 'print("BUG")'
}

@test "a binary program shrinks by bytes" {
	{ head -c 300 /dev/zero | tr '\0' '\377'; printf call; head -c 5000 /dev/zero; } >input
	fz-mine --whole input | fz-reduce -- "$(moody moody cc)" @@ >out
	same "$(fields '.code, .code_b64, .verdict' <out)" 'call|null|crash'
	jq -j .original_code_b64 out | base64 -d | cmp - input
}

@test "a mismatch shrinks, and unneeded files and stdin go" {
	echo '{"code":"echo a\necho b\ncat x\n","stdin":"s","files":{"x":"K","y":""}}' |
		fz-reduce --vs 'sh @@ | tr K L' -- sh @@ >out
	same "$(jq -c '[.verdict, .code, .files, .stdin, .original_stdin]' out)" '["mismatch","cat x\n",{"x":"K"},null,"s"]'
}

@test "original_code is written once" {
	echo '{"code":"a b write","original_code":"first"}' | fz-reduce -- "$(moody moody cc)" @@ >out
	same "$(fields '.code, .original_code' <out)" 'write|first'
}

@test "other records pass unchanged, and a finding that is gone gets an error" {
	printf '%s\n' '{"code":"a write","verdict":"ok"}' '{"id":1,"text":"report"}' '{"id":2,"code":"a write","verdict":"claim"}' >in
	fz-reduce in -- "$(moody moody cc)" @@ | cmp - in
	run -1 --separate-stderr fz-reduce -- true <<<'{"code":"a b","verdict":"crash"}'
	same "$(fields '.code, .error.tool' <<<"$output")" 'a b|fz-reduce'
}

@test "the manual's examples run" {
	cp "$ROOT/examples/tcc/tcc.json" .
	programs 'int unused; int x = 1.0L / f();' | fz-run --target tcc.json >findings.ndjson
	run_examples fz-reduce.1 >out
	[ -s out ]
}
