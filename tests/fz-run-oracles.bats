#!/usr/bin/env bats
# --vs, --transform, --expect and --guard.

load common
load targets

# versus ONE OTHER OPTION...: the verdict on two commands that print these.
versus() {
	jq -nc --arg a "$1" --arg b "$2" '{code: $a, files: {$b}}' | fz-run "${@:3}" --vs 'cat b' -- cat | fields .verdict
}

@test "--vs compares exactly, and keeps every output" {
	programs abc 'total 5 a' | fz-run --vs cat --vs 'sed "s/ a/ b/" @@' -- cat >out
	same "$(fields .verdict <out)" 'ok|mismatch'
	same "$(tail -n 1 out | fields '.run | .stdout, .others[].stdout, .signature')" \
		'total 5 a|total 5 a|total 5 b|mismatch with command 3: [total N a] against [total N b]'
	same "$(versus 1.0 1.00) $(versus a ab) $(versus '' a)" 'mismatch mismatch mismatch'
}

@test "--rtol and --atol compare number by number" {
	same "$(versus 'x=[ 1.0, 200]' 'x=[1.0001, 200.1]' --rtol 1e-3)" ok
	same "$(versus 'x=[1.0, 200]' 'x=[1.0001, 201]' --rtol 1e-3)" mismatch
	same "$(versus 0 1e-9 --atol 1e-6) $(versus 0 1e-9 --rtol 1e-6)" 'ok mismatch'
	same "$(versus 'nan inf' '-NaN Infinity' --rtol 0.1)" ok
	same "$(versus nan 1 --atol 9) $(versus inf -inf --rtol 9) $(versus inf 1e308 --rtol 9)" 'mismatch mismatch mismatch'
	same "$(versus x1 x2 --atol 9) $(versus '1 2' 1 --atol 9) $(versus 'a 1' 'b 1' --atol 9)" 'mismatch mismatch mismatch'
}

@test "--normalize filters each output first" {
	same "$(versus $'b\na\n' $'a\nb\n' --normalize sort) $(versus a b --normalize sort)" 'ok mismatch'
}

@test "output that varies is never a mismatch" {
	programs 'od -An -N8 -tx8 /dev/urandom' | fz-run --vs 'sh @@' -- sh @@ >out
	same "$(fields '.verdict, .run.unstable' <out)" 'ok|true'
	same "$(programs x | fz-run --vs 'date +%N' -- cat | fields .verdict)" ok
}

@test "outputs are compared only when all are ok, and any command's crash is the finding" {
	same "$(programs x | fz-run -q --vs 'echo y; exit 1' -- cat | fields .verdict)" rejected
	same "$(programs write | fz-run --vs "$(moody moody cc) @@" -- cat | fields '.verdict, .run.signature')" \
		'crash|SIGSEGV in write_null < obey < main'
}

@test "--transform compares a program with its changed copy" {
	programs 'echo $((2 + 3))' 'echo $((2 - 3))' | fz-run --transform 'sed -E "s/(2)(.*)(3)/\3\2\1/"' -- sh @@ >out
	same "$(fields .verdict <out)" 'ok|mismatch'
	same "$(tail -n 1 out | fields '.run.others[0].code')" 'echo $((3 - 2))'
}

@test "--expect makes a violation of what fails it, with the record's own fields in sight" {
	printf '{"code":"echo %s","answer":4}\n' 4 5 x | fz-run --expect '(.run.stdout | fromjson) == .answer' -- sh @@ >out
	same "$(fields '.verdict, .run.flaky' <out)" 'ok|null|violation|false|violation|false'
	run -2 fz-run --expect '.[' -- cat </dev/null
	contains "$output" --expect
}

@test "--guard keeps undefined behaviour from being called wrong code" {
	programs 'int printf(); int f(int x) { int y = x + 1; return y > x; } int main() { volatile int m = 2147483647; printf("%d", f(m)); }' >in
	options=(--ext .c --timeout 60 --vs 'gcc -w -O2 @@ && ./a.out')
	same "$(fz-run "${options[@]}" in -- tcc -run @@ | fields .verdict)" mismatch
	same "$(fz-run "${options[@]}" --guard 'gcc -w -fsanitize=undefined @@ && ./a.out' in -- tcc -run @@ |
		fields '.verdict, .run.vetoed')" 'rejected|true'
	same "$(versus a b --guard true)" mismatch
}

@test "a guard that built nothing vetoes, and does not end the run" {
	same "$(versus a b -q --guard 'false; ./a.out')" rejected
}

@test "no tolerance makes a short output agree with a huge one" {
	same "$(programs x | fz-run --rtol 0.1 --vs 'seq 300000' -- true | fields .verdict)" mismatch
}
