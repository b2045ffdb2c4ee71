#!/usr/bin/env bats
# What counts as a crash, and the signature that it gets.

load common
load targets

signatures() {
	fz-run "$@" | fields .run.signature
}

@test "a signature is the top of the stack" {
	same "$(programs write 'write again' read call parallel | signatures -- "$(moody moody cc)" @@)" \
		"$(printf '%s|' 'SIGSEGV in '{write_null,write_null,read_null,call_null}' < obey < main')SIGSEGV in write_null < in_thread"
}

@test "a stripped program's silent crashes stay apart, the same in every run and sandbox" {
	programs write read recurse >in
	target=$(moody stripped cc -s)
	first=$(signatures in -- "$target" @@)
	[[ $first =~ ^SIGSEGV\ in\ stripped\+0x.*\|stack\ overflow\ in\ stripped\+0x ]]
	same "$(tr '|' '\n' <<<"$first" | sort -u | wc -l)" 3
	same "$(signatures --no-namespaces in -- "$target" @@)" "$first"
	same "$(signatures --no-sandbox in -- "$target" @@)" "$first"
}

@test "a jump to a wild address belongs to the caller, even above every module" {
	cc -O0 -o jumper -x c - <<<'void leap(void) { ((void (*)(void))0x7ffffffff000)(); } int main(void) { leap(); }'
	same "$(programs x | signatures -- ./jumper)" 'SIGSEGV in leap < main'
}

@test "a stack overflow is named by the functions that recur" {
	same "$(programs recurse 'recurse more' | signatures -- "$(moody moody cc)" @@)" \
		'stack overflow in ping, pong|stack overflow in ping, pong'
}

@test "an assertion is named by its expression and its line" {
	same "$(programs assert | signatures -- "$(moody moody cc)" @@)" \
		"assertion \`!strstr(text, \"assert\")' at moody.c:$(grep -n 'assert(' "$ROOT/tests/targets/moody.c" | cut -d : -f 1) in obey < main"
}

@test "a handled fault is no crash" {
	same "$(programs 'handled write' | fz-run -- "$(moody moody cc)" @@ | fields .verdict)" ok
}

@test "a child's crash counts when it fails the command" {
	target=$(moody moody cc)
	expected='SIGSEGV in write_null < obey < main'
	same "$(programs write | signatures -- sh -c "$target @@ && true")" "$expected"
	same "$(programs write | signatures -- sh -c "exec 2>&-; $target @@ || exit 1")" "$expected"
	same "$(programs write | fz-run -- sh -c "$target @@; true" | fields .verdict)" ok
	same "$(programs 'exit 139' | fz-run -- sh @@ | fields .verdict)" rejected
}

@test "a crash of cc1 under gcc counts" {
	mkdir compiler
	printf '#!/bin/sh\nexec %s "$TMPDIR/prog.c"\n' "$(moody moody cc)" >compiler/cc1
	chmod +x compiler/cc1
	contains "$(programs write | signatures --ext .c -- gcc -B ./compiler/ -S @@)" 'in write_null < obey < main'
}

@test "a crash that does not repeat is flaky" {
	for _ in $(seq 60); do echo '{"code":"coin"}'; done | fz-run --only crash -- "$(moody moody cc)" @@ >out
	same "$(jq -s 'any(.run.flaky)' out)" true
	same "$(programs write | fz-run -- "$(moody moody cc)" @@ | fields .run.flaky)" false
}

@test "sanitizer reports" {
	target=$(moody sanitized gcc -g -fsanitize=address,undefined -fno-sanitize=null)
	same "$(programs freed overflow write recurse | signatures --timeout 60 -- "$target" @@)" \
		'heap-use-after-free in use_after_free < obey < main|undefined behaviour: signed integer overflow in obey < main|SEGV in write_null < obey < main|stack overflow in ping, pong'
}

@test "GCC's internal errors, which a quoted source line does not imitate" {
	cat >report <<-'TEXT'
		prog.c:3:1: internal compiler error: in expand_expr_real_1, at expr.cc:10586
		0x6a1b2c expand_expr_real_1(tree_node*, rtx_def*, machine_mode)
		0x7b2c3d store_expr(tree_node*, rtx_def*, int, bool, bool)
	TEXT
	same "$(programs x | signatures -- sh -c 'cat "$FZ_CWD/report" >&2; exit 4')" \
		'internal compiler error: in expand_expr_real_1, at expr.cc:10586 in expand_expr_real_1 < store_expr'
	same "$(programs '#error internal compiler error: in f, at g' | fz-run --ext .c -- gcc -c @@ | fields .verdict)" rejected
}

@test "faults that a compiler turns into one bare internal error are told apart" {
	cc -g -o compiler -x c - <<-'C'
		#include <signal.h>
		#include <stdio.h>
		#include <unistd.h>
		static void give_up(int n) { fputs("internal compiler error: sorry\n", stderr); _exit(1); }
		static void parse(void) { *(volatile int *)0 = 1; }
		static void emit(void) { *(volatile int *)0 = 2; }
		int main(void) { signal(SIGSEGV, give_up); getchar() == 'p' ? parse() : emit(); }
	C
	same "$(programs p e | signatures -- ./compiler)" \
		'internal compiler error: sorry in parse < main|internal compiler error: sorry in emit < main'
}

@test "Python: a traceback is a rejection, unless --crash-on says otherwise" {
	programs $'def inner(k): return {}[k]\ndef outer(): inner("a")\nouter()' \
		$'def inner(k): return {}[k]\n\ndef outer(): inner("b")\nouter()' >in
	same "$(fz-run -q in -- /usr/bin/python3 @@ | fields .verdict)" 'rejected|rejected'
	same "$(signatures --crash-on '^KeyError' in -- /usr/bin/python3 @@)" \
		"KeyError: '_' in inner < outer|KeyError: '_' in inner < outer"
}

@test "--crash-on takes the matching line, or its group; a harness may name the signature" {
	programs 'echo "BUG at /a/b/x.c:12 in \"f\""' 'echo BUG at /c/x.c:345 in \"g\" >&2' >in
	same "$(signatures --crash-on BUG in -- sh @@)" "BUG at x.c:N in '_'|BUG at x.c:N in '_'"
	same "$(signatures --crash-on 'BUG.*(:\d+)' in -- sh @@)" ':12|:345'
	same "$(programs 'echo BUG; echo fz-signature: bug 7 >&2' | signatures --crash-on BUG -- sh @@)" 'bug 7'
	same "$(programs 'echo fz-signature: bug 8 >&2; kill -SEGV $$' | signatures -- sh @@)" 'bug 8'
	run -2 fz-run --crash-on '(' -- cat </dev/null
}
