#!/usr/bin/env bats
# shellcheck disable=SC2016 # the dollars of scripted targets and of PHP

load common
load targets

# reduced SUFFIX SCRIPT: the program on stdin, reduced for as long as the script succeeds on $0.
reduced() {
	programs "$(cat)" | fz-reduce --time 600 --timeout 60 --ext "$1" --crash-on '^BUG' \
		-- sh -c "{ $2; } >log 2>&1 && echo BUG" @@ | jq -j .code
}

# scripted SCRIPT: a target file for a compiler in sh, whose program is $0.
scripted() {
	jq -n --arg script "$1" '{command: ["sh", "-c", $script, "@@"], timeout: 600}' >target.json
}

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

@test "it keeps to the faulting instruction, where two have one signature" {
	cc -w -O0 -x c -o two - <<'END'
#include <stdio.h>
#include <string.h>
int main(void) {
	static char text[99];
	fread(text, 1, 98, stdin);
	if (strstr(text, "one two")) *(volatile int *)0 = 1;
	if (strstr(text, "one")) *(volatile int *)8 = 2;
}
END
	programs 'pad one two pad' one | fz-run -- ./two >found
	same "$(jq -sc '[map(.run.signature), map(.run.site)] | map(unique | length)' found)" '[1,2]'
	same "$(fz-reduce found -- ./two | fields .code)" 'one two|one'
}

@test "a crash gains no error, and one after errors keeps no more than it needs" {
	scripted 'for word in first second; do grep -q $word "$0" || echo "a.c:1:1: error: no $word" >&2; done
		! grep -q boom "$0" || kill -SEGV $$'
	programs 'pad first second boom' 'pad first boom' | fz-run --target target.json |
		fz-reduce --target target.json >out
	same "$(fields '.code, .run.after_error' <out)" 'first second boom|false|first boom|true'
}

@test "a crash that release 0.1.0 signed is reduced, unless it now ends otherwise" {
	old() {
		jq -nc --arg signal "$1" '{code: "pad write", verdict: "crash",
			run: {exit: null, $signal, stderr: "", signature: "as it was signed then"}}'
	}
	same "$(old SIGSEGV | fz-reduce -- "$(moody moody cc)" @@ | fields '.code, .run.signature_format')" 'write|2'
	run -1 --separate-stderr fz-reduce -- "$(moody moody cc)" @@ < <(old SIGABRT)
	same "$(fields .code <<<"$output")" 'pad write'
	run -1 fz-reduce -- "$(moody moody cc)" @@ < <(old SIGSEGV | jq -c '.run.signature_format = 2')
}

@test "a flaky crash is reduced, and still says how often it repeats" {
	yes $'{"code":"int a;\\nf(1, coin, 2);\\nint b;\\n"}' | head -n 40 >in || true
	fz-run --only crash -- "$(moody moody cc)" @@ <in | jq -sc 'map(select(.run.flaky))[0]' >found
	fz-reduce found -- "$(moody moody cc)" @@ >out
	same "$(fields .run.signature <out)" "$(fields .run.signature <found)"
	same "$(jq '(.code | length) < 12 and .run.flaky and .run.repeats < .run.replays' out)" true
}

@test "a steady crash does not become one that only a warm harness has" {
	cat >harness.py <<'END'
# ##FZ_FORK_SERVER##
import os, sys
def status(warm):
    code = open(sys.argv[1]).read()
    if "boom" not in code or not (warm or "cold" in code):
        return 0
    os.write(2, b"BUG\nfz-signature: boom\n")
    return 1
if "FZ_FORK_SERVER" not in os.environ:
    sys.exit(status(False))
os.write(199, bytes(4))
while os.read(198, 4):
    os.write(199, os.getpid().to_bytes(4, "little"))
    os.write(199, (status(True) << 8).to_bytes(4, "little"))
END
	target=(--timeout 60 --crash-on BUG -- /usr/bin/python3 "$PWD/harness.py" @@)
	programs 'pad boom cold' | fz-run "${target[@]}" | fz-reduce "${target[@]}" >out
	same "$(fields '.code, .run.flaky' <out)" 'boom cold|false'
}

@test "templates, namespaces, aliases and classes go when the bug does not need them" {
	same "$(reduced .cpp 'clang++ -fsyntax-only "$0" && grep -q count-negative log' <<'END'
#ifdef __cplusplus
namespace outer { template <class Value> struct Box { static void shift(Value input) { input << -1; } }; }
#endif
using Alias = outer::Box<long>;
int main() { Alias::shift(4); }
END
	)" $'void s() {\n  1 << -1;\n}'
}

@test "methods and functions are inlined, and an indented block keeps its shape" {
	same "$(reduced .py '/usr/bin/python3 -S "$0" && grep -q "^7 7" log' <<'END'
class Printer:
  def show(self, count):
    for index in range(count):
       print(index , end=" ")
       print(index)
def main():
  thing = Printer()
  thing.show(8)
main()
END
	)" $'for i in range(8):\n    print(i, end=" ")\n    print(i)'
}

@test "names shrink alike everywhere and keep their case and sigil, and those that matter stay" {
	same "$(reduced .php 'tr -d " \n" <"$0" | grep -E "^<.phpclass([A-Z]\w*)..(\\\$\w+)=new\1;strlen.\2,\\\$\w+.;" &&
		[ "$(grep -o "[$]\w*" "$0" | sort -u | wc -l)" = 2 ]' <<'END'
<?php
class Point {} $value = new Point; strlen($value, $vector);
END
	)" $'<?php\nclass P {}\n$v = new P;\nstrlen($v, $w);'
}

@test "the result is indented, unless the bug needs its layout" {
	# Only the layout of this program may change.
	laid_out() {
		reduced "$1" "[ \"\$(tr -d ' \n' <\"\$0\")\" = '$(tr -d ' \n' <<<"$2")' ] && ${3:-true}" <<<"$2"
	}
	same "$(laid_out .c $'#define A 1\nint f(int a ,int b){ if(a){b=A;}else{ for(;;){} } } struct {int c;} s;')" \
		$'#define A 1\nint f(int a, int b) {\n  if(a) {\n    b = A;\n  } else {\n    for(;;) {}\n  }\n}\nstruct {\n  int c;\n} s;'
	same "$(laid_out .rs 'impl S { fn f() { let a = [0; 1]; } } fn g() {}')" \
		$'impl S {\n  fn f() {\n    let a = [0; 1];\n  }\n}\nfn g() {}'
	same "$(laid_out .f90 $'module m\ncontains\nsubroutine s\ndo\n   exit\nend do\nend\nend')" \
		$'module m\ncontains\n  subroutine s\n    do\n      exit\n    end do\n  end\nend'
	same "$(laid_out .c 'int a[] = { 1}, b[] = {2 };')" 'int a[] = { 1 }, b[] = {2};'
	same "$(laid_out .c 'int a; int b;' 'grep -q "; int" "$0"')" 'int a; int b;'
}

@test "one finding of each bug goes first, and a signal leaves the best so far and every record" {
	scripted 'grep -q boom "$0" || exit 0
		grep -q stall "$0" && ! grep -q keep "$0" && exec sleep 31536007
		echo "fz-signature: $(grep -o "boom." "$0")" >&2; kill -SEGV $$'
	programs $'pad\nboom1\n' $'boom1\npad\n' fine $'boom2 stall\nkeep\npad\npad\n' $'boom3\npad\n' |
		fz-run --target target.json >found
	for signal in INT TERM; do
		env --default-signal fz-reduce --target target.json --time 600 found >out 3>&- &
		eventually running 'sleep 31536007'
		kill -"$signal" $!
		status=0
		wait $! || status=$?
		same "$(kill -l $status)" $signal
		same "$(fields '.code | gsub("\n"; " ") | rtrimstr(" ")' <out)" 'boom1|boom1 pad|fine|boom2 stall keep|boom3 pad'
		same "$(fields .id <out)" "$(fields .id <found)"
		gone 'sleep 31536007'
	done
}

@test "--total-time finishes the finding in hand, and passes the rest unchanged" {
	scripted 'sleep 0.3; ! grep -q boom "$0" || kill -SEGV $$'
	programs 'pad boom' 'boom pad' | fz-run -k --target target.json >found
	fz-reduce --target target.json --total-time 1 found >out
	same "$(head -n 1 out | jq -r .code)" boom
	same "$(tail -n 1 out)" "$(tail -n 1 found)"
}

@test "a terminal shows progress, unless told to be quiet" {
	scripted 'sleep 0.3; ! grep -q boom "$0" || kill -SEGV $$'
	programs 'pad boom' >in
	contains "$(script -qec 'fz-reduce --target target.json in >out' /dev/null)" 'finding 1 of 1: '
	same "$(script -qec 'fz-reduce -q --target target.json in >out' /dev/null)" ''
}

@test "the manual's examples run" {
	cp "$ROOT/examples/tcc/tcc.json" .
	programs 'int unused; int x = 1.0L / f();' | fz-run --target tcc.json >findings.ndjson
	run_examples fz-reduce.1 >out
	[ -s out ]
}
