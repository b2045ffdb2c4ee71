#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # $ and ` are literal text, and run sets $stderr

load common

# put PATH <TEXT
put() {
	mkdir -p "$(dirname "$1")"
	cat >"$1"
}

# mined FILTER ARGUMENT...
mined() {
	fz-mine -q "${@:2}" | jq -c "$1"
}

# verdicts COMPILER ARGUMENT...
verdicts() {
	fz-mine -q "${@:2}" | fz-run -q -j 1 --timeout 60 --target "$1" | jq -sj 'map(.verdict) | join(" ")'
}

# padding COMMENT: enough to make a file long.
padding() {
	seq -f "$1 line %g of a licence that nobody needs in a test" 50
}

@test "DejaGnu: options become flags, .C is C++, and the compiler then accepts the test" {
	put g++.dg/a.C <<'END'
// { dg-do compile }
// { dg-options "-O1 -DFIRST" }
// { dg-options "-std=c++14 -D N=2 --param max-unroll-times=2 -fdump-tree-all -I$srcdir/x" }
// { dg-additional-options "-mcpu=power9" { target powerpc*-*-* } }
// { dg-additional-options { -funsigned-char } { target { x86_64-*-* } } }
#include "../shared.h"
static_assert(__cplusplus == 201402 && N == TWO && char(-1) > 0, "");
END
	put shared.h <<<'#define TWO 2'
	same "$(mined '[.lang, .flags, .files, .should_fail]' g++.dg)" \
		'["c++",["-std=c++14","-DN=2","--param=max-unroll-times=2","-funsigned-char"],{"up/shared.h":"#define TWO 2\n"},null]'
	same "$(verdicts g++ g++.dg)" ok
	same "$(mined .url --lang c g++.dg)" ""
}

@test "DejaGnu: folders and selectors imply flags, and dg-error marks a test that should fail" {
	put gcc.dg/gomp/a.c <<<'int a;'
	put gcc.dg/old.C <<<'// { dg-do compile { target c++98_only } }'
	put gcc.dg/wrong.c <<<'int a = b; /* { dg-error "undeclared" } */'
	same "$(mined '[.title, .flags, .should_fail]' gcc.dg)" \
		'["old.C",["-std=c++98"],null]
["wrong.c",null,true]
["a.c",["-fopenmp"],null]'
}

@test "each snippet of a long test has the test's flags" {
	{ echo '/* { dg-options "-DN=1" } */' && padding // && printf 'int f(void) { return N; }\nint g(void) { return -N; }\n'; } >a.c
	same "$(mined '[.title, .flags]' a.c)" $'["a.c: f",["-DN=1"]]\n["a.c: g",["-DN=1"]]'
}

@test "Fortran: a module stays with its users, and fixed form keeps its suffix" {
	{ padding '!' && cat; } <<'END' | put t/long.f90
module jars
  integer :: count = 3
end module
subroutine fill
  use jars
  count = 4
end subroutine
program main
  use jars
  call fill
end program
END
	printf "C     { dg-options \"-std=legacy\" }\n      INCLUDE 'n.inc'\n      PRINT *,\n     & N\n      END\n" >t/old.f
	printf '      PARAMETER (N = 1)\n' >t/n.inc
	same "$(mined '[.title, .ext, .flags, (.files | values | keys)]' t/old.f)" '["old.f",".f",["-std=legacy"],["n.inc"]]'
	same "$(verdicts gfortran --lang fortran t)" "ok ok"
}

@test "Fortran: the parts of a file that is too long to keep whole bring the modules that they use" {
	put a.f90 <<'END'
module jars
  integer :: count = 3
end module
module lids
  use jars
  integer :: spare = 1
end module
subroutine fill
  use lids
  count = spare
end subroutine
subroutine alone
  print *, 1
end subroutine
END
	same "$(mined '[.title, (.code | test("module jars"))]' --split-over 50 a.f90)" \
		$'["a.f90: fill",true]\n["a.f90: alone",false]'
	same "$(verdicts gfortran --split-over 50 a.f90)" "ok ok"
}

@test "lit: the first RUN line that compiles the file gives flags for the driver" {
	put t/a.c <<'END'
// RUN: rm -rf %t
// RUN: %clang_cc1 -triple x86_64-linux-gnu -target-feature +avx2 -fblocks \
// RUN:   -emit-llvm -disable-llvm-passes -DN=1 -I %S/Inputs %s -o - | FileCheck %s -DCHECKED=1
// RUN: %clang_cc1 -DN=2 -fsyntax-only -verify %s
#include "one.h"
_Static_assert(N == ONE && __AVX2__, "");
void (^block)(void);
END
	put t/Inputs/one.h <<<'#define ONE 1'
	put t/b.c <<<$'// RUN: %clang_cc1 -x c++ -std=c++17 -verify %s\nint a = b; // expected-error {{undeclared}}'
	same "$(mined '[.lang, .ext, .flags, .should_fail]' t)" \
		'["c",null,["-std=gnu17","--target=x86_64-linux-gnu","-mavx2","-fblocks","-DN=1"],null]
["c++",".cpp",["-std=c++17"],true]'
	same "$(verdicts clang --lang c t)" ok
}

@test "lit: each program of a split file is a record, with its own flags and the parts that it needs" {
	put a.c <<'END'
// RUN: split-file %s %t
// RUN: %clang -std=c99 -DLEFT -c %t/left.c
// RUN: %clang -std=c11 -DRIGHT -c %t/right.c
//--- jar.h
typedef int jar;
//--- left.c
#include "jar.h"
jar left = LEFT;
//--- right.c
int right = RIGHT;
END
	same "$(mined '[.title, .url, .flags, .code, .files["jar.h"]]' a.c)" \
		'["a.c: left.c","a.c#L7",["-std=c99","-DLEFT"],"#include \"jar.h\"\njar left = LEFT;\n","typedef int jar;\n"]
["a.c: right.c","a.c#L10",["-std=c11","-DRIGHT"],"int right = RIGHT;\n","typedef int jar;\n"]'
	same "$(verdicts gcc a.c)" "ok ok"
}

@test "lit: a long test loses its checks, and one of intrinsics gives a few snippets unless --all" {
	{ echo '// RUN: %clang -c %s' && seq -f '// CHECK-NEXT: store i32 %g' 200 && echo 'int a;'; } >checks.c
	same "$(mined .code checks.c)" '"int a;\n"'
	{ printf '// RUN: %%clang -c %%s\n#include <immintrin.h>\n' && seq 90 | sed 's/.*/int f&(void) { return _mm_f&(); }/'; } >many.c
	run -0 --separate-stderr fz-mine many.c
	same "$(jq -r .url <<<"$output")" $'many.c#L3\nmany.c#L4'
	contains "$stderr" "left out 88 that are much like others in their file (see --all)"
	same "$(fz-mine --all many.c | wc -l)" 90
}

@test "no directive is run, and none brings in a file from elsewhere" {
	echo private >secret.txt
	mkdir t
	ln -s ../secret.txt t/link.h
	ln -s .. t/above
	put t/lit.c <<END
// RUN: touch $PWD/ran; %clang \$(touch $PWD/ran) \`touch $PWD/ran\` -O1 %s && touch $PWD/ran
#include "link.h"
#include "above/secret.txt"
#include "../secret.txt"
#include "$PWD/secret.txt"
END
	put t/dg.c <<<"/* { dg-options \"-O1 [exec touch $PWD/ran]\" } { dg-final { exec touch $PWD/ran } } */"
	put t/a.phpt <<<$'--TEST--\na\n--SKIPIF--\n<?php touch("ran");\n--FILE--\n<?php include "../secret.txt";\n--CLEAN--\n<?php touch("ran");'
	put t/a.txtar <<<$'exec touch ran\n-- ../ran --\ntext\n-- a.go --\npackage a'
	same "$(mined '[.title, .flags, .files]' t)" \
		'["a.phpt",null,null]
["a.txtar: a.go",null,null]
["dg.c",["-O1"],null]
["lit.c",["-std=gnu17","-O1"],null]'
	same "$(find . -name ran)" ""
}

@test "rustc: each revision is a record with its own flags, and a needed crate becomes a module" {
	put ui/a.rs <<'END'
//@ revisions: good bad
//@ edition: 2021
//@ aux-build: jars.rs
//@[good] compile-flags: -C opt-level=2 -Z mir_opt_level=3
extern crate jars;
#[cfg(bad)]
const N: u8 = ""; //[bad]~ ERROR mismatched types
fn main() { jars::fill() }
END
	put ui/auxiliary/jars.rs <<<'pub fn fill() {}'
	put ui/old.rs <<<$'//@ check-pass\nfn main() { let async = 1; }'
	same "$(mined '[.title, .flags, .should_fail, (.files // {} | keys)]' ui/a.rs ui/old.rs)" \
		'["a.rs: good",["--cfg=good","--edition=2021","-Copt-level=2","-Zmir-opt-level=3"],null,["auxiliary/jars.rs"]]
["a.rs: bad",["--cfg=bad","--edition=2021"],true,["auxiliary/jars.rs"]]
["old.rs",["--edition=2015"],null,[]]'
	same "$(mined .id ui/a.rs | sort -u | wc -l)" 2
	contains "$(fz-mine -n 1 ui/a.rs | jq -r .code)" '#[path = "auxiliary/jars.rs"] mod jars;'
}

@test "PHP: a .phpt gives its program, settings, input and included files" {
	put t/a.phpt <<'END'
--TEST--
Thirds are rounded
--INI--
; a comment
precision=3
short_open_tag = "0"
--STDIN--
one third:
--FILE--
<?php
require __DIR__ . '/third.inc';
echo trim(fgets(STDIN)), third();
--EXPECT--
one third:0.333
END
	put t/third.inc <<<'<?php function third() { return 1 / 3; }'
	put t/b.phpt <<<$'--TEST--\nb\n--FILE--\n<?php f();\n--EXPECTF--\nFatal error: %s'
	put t/c.phpt <<<$'--TEST--\nc\n--REDIRECTTEST--\nreturn [];'
	same "$(mined '[.lang, .text, .flags, .should_fail]' t)" \
		'["php","Thirds are rounded",["-dprecision=3","-dshort_open_tag=0"],null]
["php","b",null,true]'
	same "$(fz-mine t/a.phpt | fz-run -q -k --timeout 60 --target php | jq -r .run.stdout)" "one third:0.333"
}

@test "a side file that is not UTF-8 is named, but does not fail a whole folder" {
	put t/a.phpt <<<$'--TEST--\na\n--FILE--\n<?php include "old.inc";'
	put t/old.inc <<<$'caf\xe9'
	run -0 --separate-stderr fz-mine --lang php t
	same "$(jq -c '[.url, .files]' <<<"$output")" '["t/a.phpt",null]'
	contains "$stderr" "t/old.inc: left out"
}

@test "Go: the first comment gives flags, and an archive gives its programs" {
	put t/a.go <<<$'// errorcheck -0 -m -l\n\npackage a'
	put t/b.go <<<$'// errorcheck\n\npackage b'
	put t/c.go <<<$'// rundir\n\npackage ignored'
	put t/notes.txt <<<'No archive.'
	put t/script.txt <<<$'go vet\n-- go.mod --\nmodule m\n-- m.go --\npackage m'
	same "$(mined '[.title, .flags, .should_fail, .files]' --lang go t)" \
		'["a.go",["-m","-l"],null,null]
["b.go",null,true,null]
["script.txt: m.go",null,null,{"go.mod":"module m\n"}]'
	same "$(mined '[.lang, .code]' t/script.txt)" '["go","package m\n"]'
}

@test "Go: a snippet has the globals and methods that it needs, and no unused import" {
	put a.go <<'END'
package a

import (
	"fmt"
	"os"
)

var (
	low, high = 1, 2
	name      = "jar"
)
var spare int

type jar int

func (j jar) String() string { return "jar" }

func show() { fmt.Println(jar(high)) }

func quit() { os.Exit(spare) }
END
	fz-mine --split-over 50 a.go >out
	same "$(jq -c '[.title, [.code | scan("\"fmt\"|\"os\"|low|var spare|String")]]' out)" \
		'["a.go: show",["\"fmt\"","low","String"]]
["a.go: quit",["\"os\"","var spare"]]'
}

@test "sqllogictest: the SQL alone, which sqlite3 runs" {
	put t/a.test <<'END'
hash-threshold 8

# A comment
statement ok
CREATE TABLE jars(n INTEGER,
  m INTEGER)

statement ok
INSERT INTO jars VALUES (1, 2), (3, 4);

statement error
INSERT INTO lids VALUES (1)

onlyif mysql
query I nosort
SELECT n DIV 2 FROM jars
----
0

skipif mysql
query I rowsort label-1
SELECT sum(m) FROM jars
----
6
END
	put t/tcl.test <<<'do_test 1 { execsql {SELECT 1} }'
	put t/b.sql <<<'SELECT 1;'
	same "$(mined '[.url, .lang]' --lang sql -n 1 t)" '["t/a.test","sql"]'
	lacks "$(fz-mine --lang sql t)" do_test
	same "$(fz-mine t/a.test | jq -j .code | sqlite3 -bail)" 6
}

@test "sqllogictest: a long file gives queries, each with its tables and their rows" {
	{
		printf 'statement ok\nCREATE TABLE jars(n INTEGER)\n\nstatement ok\nINSERT INTO jars VALUES (7)\n\n'
		printf 'query I\nSELECT 0\n----\n%s\n\n' "$(seq 20000)"
		seq 900 | sed 's/.*/query I nosort\nSELECT n + & FROM jars\n----\n0\n/'
	} >a.test
	fz-mine a.test >out
	same "$(jq -j .code out | grep -c SELECT)" 901
	lacks "$(cat out)" 19999
	same "$(tail -n 1 out | jq -j .code | sqlite3 -bail | tail -n 1)" 907
}

@test "test262: the harness goes before the test, and its front matter is obeyed" {
	put harness/sta.js <<<$'/*---\ndefines: [Test262Error]\n---*/\nfunction Test262Error() {}'
	put harness/assert.js <<<$'// Licence\nfunction assert() {}'
	put harness/extra.js <<<'function extra() {}'
	put test/a.js <<<$'// Licence\n/*---\ndescription: >\n  Strict only\nincludes: [extra.js]\nflags: [onlyStrict]\n---*/\nextra();'
	put test/b.js <<<$'/*---\nnegative:\n  phase: parse\nflags: [raw, module]\n---*/\nimport "./b_FIXTURE.js";'
	put test/b_FIXTURE.js <<<'export {};'
	same "$(mined '[.text, .ext, .should_fail, .code, .files]' test/a.js test/b.js)" \
		'["Strict only",null,null,"\"use strict\";\nfunction Test262Error() {}\n\nfunction assert() {}\n\nfunction extra() {}\n\nextra();\n",null]
[null,".mjs",true,"import \"./b_FIXTURE.js\";\n",{"b_FIXTURE.js":"export {};\n"}]'
	rm harness/extra.js
	contains "$(fz-mine test/a.js 2>&1)" "test/a.js needs harness/extra.js"
}

@test "Markdown: Rust's blocks are read as rustdoc does, and whole programs are not joined" {
	put a.md <<'END'
# Rust
```rust,edition2018
# use std::mem;
mem::drop(1);
```
```rust,compile_fail
fn main() { 1 }
```
# C
```c
int main(void) { return 0; }
```
```c
int main(void) { return 1; }
```
END
	same "$(mined '[.title, .lang, .flags, .should_fail, .code]' --docs a.md)" \
		'["Rust","rust",["--edition=2018"],null,"fn main() {\nuse std::mem;\nmem::drop(1);\n}\n"]
["Rust","rust",null,true,"fn main() { 1 }\n"]
["C","c",null,null,"int main(void) { return 0; }\n"]
["C","c",null,null,"int main(void) { return 1; }\n"]'
}

@test "man and info pages give their examples, and files that only have their suffixes are left out" {
	put d/a.3 <<'END'
.TH A 3
.SH EXAMPLES
.EX
.B #include <stdio.h>
int main(void) { printf("%f%c\en", \fB\-1\.5\fP, \(aqa\(aq); }
.EE
END
	gzip d/a.3
	put d/b.1 <<<$'.Dd May 1, 2026\n.Dt B 1\n.Sh EXAMPLES\n.Bd -literal\nint b = 1;\n.Ed'
	printf 'This is c.info.\n\n\037\nFile: c.info,  Node: Top\n\n1 Loops\n*******\n\n\0\b[index\0\b]\nWrite:\n\n     for (;;)\n       f();\n\n* Menu:\n\n* Next::\n' >d/c.info
	printf '\177ELF\0\0' >d/libc.so.6
	echo 'Just a log.' >d/log.1
	run -0 --separate-stderr fz-mine --lang c --docs d --where .code
	same "$(jq -c '[.url, .title, .code]' <<<"$output")" \
		'["d/a.3.gz#L2","EXAMPLES","#include <stdio.h>\nint main(void) { printf(\"%f%c\\n\", -1.5, '\''a'\''); }\n"]
["d/b.1#L3","EXAMPLES","int b = 1;\n"]
["d/c.info#L6","1 Loops","for (;;)\n  f();\n"]'
	contains "$stderr" "left out 2 of another kind"
}

@test "directives survive a BOM, CRLF, gzip, trailing spaces and a missing last newline" {
	printf -- '--TEST--\na\n--INI--\nprecision=3\n--FILE--\n<?php\n--EXPECT--\n' >a.phpt
	printf '// RUN: %%clang -O1 \\\n// RUN: -g %%s\n' >a.c
	printf 'statement ok\nCREATE TABLE t(n)\n' >a.slt
	mkdir saved
	for file in a.phpt a.c a.slt; do
		{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$file" | head -c -2; } | gzip >"saved/$file.gz"
	done
	same "$(mined '[.lang, .flags, (.code | rtrimstr("\n"))]' saved)" \
		"$(mined '[.lang, .flags, (.code | rtrimstr("\n"))]' a.c a.phpt a.slt)"
	printf 'query I\nSELECT 1\n----\n1\n\nquery I\nSELECT 2\n' >B.SLT
	printf -- '-- c.go --\npackage c\n' >C.TXT
	sed -i 's/$/ /' a.phpt B.SLT C.TXT
	same "$(mined '[.flags, (.code | gsub("\\s+"; " "))]' a.phpt B.SLT C.TXT)" \
		'[["-dprecision=3"],"<?php "]
[null,"SELECT 1; SELECT 2; "]
[null,"package c "]'
}

@test "--whole and --split still take a test's text as it is" {
	put a.phpt <<<$'--TEST--\na\n--FILE--\n<?php'
	fz-mine --whole a.phpt | jq -j .code | cmp - a.phpt
	same "$(mined .code --split '^--FILE--$' a.phpt)" $'"--TEST--\\na\\n"\n"<?php\\n"'
}

@test "--git reads directives, and side files as the commit had them" {
	put tests/a.c <<<$'/* { dg-options "-O3" } */\n#include "a.h"'
	put tests/a.h <<<'int then;'
	git init -q
	git add tests
	git -c user.name=fz -c user.email=fz@example.org -c commit.gpgsign=false commit -qm 'Fix a crash'
	put tests/a.h <<<'int now;'
	same "$(mined '[.flags, .files]' --git .)" '[["-O3"],{"a.h":"int then;\n"}]'
}

@test "a campaign mines a suite with its flags" {
	put t/a.c <<<$'/* { dg-options "-DN=1" } */\nint a = N;'
	run -0 fz-campaign --target gcc -o hunt --rounds 0 t
	contains "$output" "1 of 1 starting programs are accepted"
}

@test "the example of fz-suites(5) adds a format" {
	run -0 --separate-stderr run_examples fz-suites.5
	same "$output" '{"lang":"c","flags":["-O2","-DN=3"],"code":"int n = N;\n"}'
}

@test "a mistake in the user's rules is named with its line, before any output" {
	put a.c <<<'int a;'
	while IFS='|' read -r rule message; do
		put "$XDG_CONFIG_HOME/fz/suites.txt" <<<$'# Mine\r\nif a\r\n\tb\r\n'"$rule"
		run -2 --separate-stderr fz-mine a.c
		same "$output" ""
		contains "$stderr" "suites.txt:4: $message"
	done <<'END'
flag a => -g|unknown verb
flags (a => -g|missing closing parenthesis
flags a => $|after =>, a $ must be
  a|expected a verb
END
}

@test "damaged and repetitive tests of every format give records and no failure" {
	python3 - "$BATS_TEST_FILENAME" <<'END'
import random, sys
dice = random.Random(1)
lines = open(sys.argv[1]).read().replace("\\n", "\n").splitlines(keepends=True)
suffixes = "c C f90 rs go js phpt txtar test".split()
for n in range(400):
    start = dice.randrange(len(lines))
    near = [line[: dice.choice([None] * 9 + [9])] for line in lines[start : start + 25] if dice.random() < 0.9]
    open(f"{n}.{dice.choice(suffixes)}", "w").write("".join(near))
for n, line in enumerate(["\n", "// RUN: %clang -g %s\n", '// { dg-options "-g" }\n', "//@ aux-build: a.rs\n"]):
    open(f"same{n}.rs", "w").write(line * 20000 + "fn main() {}\n")
END
	fz-mine -q . | jq -se 'length > 200 and all(.code | test("\\S"))'
}
