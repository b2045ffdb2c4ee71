#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # $ and ` are literal text, and run sets $stderr

load common

# put PATH FORMAT
put() {
	mkdir -p "$(dirname "$1")"
	# shellcheck disable=SC2059
	printf -- "$2" >"$1"
}

urls() {
	fz-mine "$@" | jq -sj 'map(.url) | join(" ")'
}

# snippet TITLE: its code, from the file "out".
snippet() {
	jq -j --arg title "$1" 'select(.title | endswith(": " + $title)) | .code' out
}

@test "short files stay whole, in the order of their names" {
	files=("$ROOT"/examples/tcc/history/*.c)
	fz-mine "$ROOT/examples/tcc/history" >out
	same "$(wc -l <out)" "${#files[@]}"
	jq -r .url out | LC_ALL=C sort -c
	jq -r .url out | xargs -d '\n' cat | cmp - <(jq -j .code out)
	same "$(head -n 1 out | jq -c '[keys_unsorted, .lang, .title, (.id | length)]')" \
		'[["id","lang","title","url","code"],"c","alias.c",32]'
}

@test "a BOM, CRLF, gzip and stdin give the clean file's record, and Latin-1 keeps its bytes" {
	put clean.c 'int a;\nint b;\n'
	put 'from windows.c' '\xef\xbb\xbfint a;\r\nint b;\r'
	gzip -k clean.c
	fz-mine clean.c 'from windows.c' clean.c.gz >out
	fz-mine --lang c <clean.c >>out
	same "$(jq -sc 'map([.id, .lang, .code]) | [length, (unique | length)]' out)" '[4,1]'
	put latin.c '/* caf\xe9 */\n'
	fz-mine latin.c | jq -r .code_b64 | base64 -d | cmp - latin.c
}

@test "a side file that a record would garble is named and left out, unless only its comments would change" {
	put t/one/main.c '#include "text.h"\n#include "comment.h"\n'
	put t/one/text.h 'char *s = "caf\xe9";\n'
	put t/one/comment.h 'int a; /* caf\xe9 */\n'
	put t/one/stdin 'caf\xe9\n'
	put t/one/$'caf\xe9.txt' 'plain\n'
	run -1 --separate-stderr fz-mine t/one/main.c
	same "$(jq -c .files <<<"$output")" '{"comment.h":"int a; /* caf\\xe9 */\n"}'
	contains "$stderr" "t/one/text.h: left out, since only a program's main file can be other than UTF-8"
	run -1 --separate-stderr fz-mine --dirs t
	same "$(jq -c '[.stdin, (.files | keys)]' <<<"$output")" '[null,["comment.h"]]'
	same "$(grep -o 't/one/[^:]*' <<<"$stderr")" $'t/one/caf\\xe9.txt\nt/one/stdin\nt/one/text.h'
}

@test "a folder gives its programs, not its notes, links or expected output" {
	for name in b.c a.py sub/c.c a.expect b.expect c.expect Makefile run.sh x.h .git/d.c; do
		put "t/$name" "x = 1; /* $name */\n"
	done
	put t/binary.c 'a\0b'
	put t/empty.c ''
	ln -s b.c t/link.c
	ln -s . t/loop
	mkfifo t/pipe.c
	same "$(urls t/ 2>err)" "t/a.py t/b.c t/sub/c.c"
	contains "$(cat err)" "left out 10 of another kind"
	same "$(urls t --lang C)" "t/b.c t/sub/c.c"
	same "$(urls t --include '*.sh' --include 'sub/*')" "t/run.sh t/sub/c.c"
	same "$(urls t --where '.lang == "c"' -n 1)" "t/b.c"
}

@test "tests in an unknown language are found" {
	for name in a.zz b.zz a.out b.out c.out Makefile; do put "t/$name" "$name\n"; done
	same "$(urls t)" "t/a.zz t/b.zz"
	same "$(fz-mine t --lang Zed | jq -r .lang)" $'Zed\nZed'
}

@test "a C file is split into programs that carry what they use, and no more" {
	cat >long.c <<'END'
/* Licence */

#include <stdio.h>
#include "local.h"
#define TWICE(x) \
	(2 * (x))
#define UNUSED 1
#ifdef __TINYC__
#define WHO "tcc"
#else
#define WHO "other"
#endif
typedef struct { int n; enum { INNER = 4 } e; } box;
enum colour { RED, GREEN };
static int (*hook)(int), table[] = { GREEN, 2 };
static int old(a, b)
int a;
int b;
{ return a + b; }

// The first test
void macros(void) { printf("%d %s\n", TWICE(LOCAL), WHO); }
void types(void)
{
	box b = { INNER };
	printf("%d }\n", b.n);
}
void data(void) { printf("%d %d\n", old(table[0], 2), !hook); }
int main(void) { macros(); types(); data(); }
END
	put local.h '#define LOCAL 21\n'
	fz-mine --split-over 500 long.c >out
	same "$(jq -sc 'map([.title, .url])' out)" \
		'[["long.c: macros","long.c#L22"],["long.c: types","long.c#L23"],["long.c: data","long.c#L28"]]'
	same "$(jq -sc 'map(.files) | unique' out)" '[{"local.h":"#define LOCAL 21\n"}]'
	same "$(snippet macros | tcc -run -)" "42 tcc"
	same "$(snippet types | tcc -run -)" "4 }"
	same "$(snippet data | tcc -run -)" "3 1"
	contains "$(snippet macros)" "// The first test"
	lacks "$(snippet macros)" box
	lacks "$(snippet types)" WHO
	lacks "$(cat out)" UNUSED
}

@test "an unfinished statement does not swallow the rest of its #if" {
	put a.c '#if A\nint broken(void) { return 0; } junk\n#else\nint f(void) { return 1; }\n#endif\n'
	fz-mine --split-over 10 a.c >out
	same "$(snippet f)" $'#if A\n#else\nint f(void) { return 1; }\n#endif'
}

@test "a Python class is split into its tests, each with the set-up" {
	cat >test_it.py <<'END'
import unittest
LIMIT = 3
OTHER = 4

def double(x):
    return 2 * x

class Tests(unittest.TestCase):
    def setUp(self):
        self.n = LIMIT

    def check(self, x):
        print(x)

    @unittest.skipIf(False, """never
at all""")
    def test_double(self):
        self.check(double(self.n))

    def test_plain(self):
        print(self.n)
END
	fz-mine --split-over 100 test_it.py >out
	same "$(jq -r .title out)" $'test_it.py: test_double\ntest_it.py: test_plain'
	snippet test_double >one.py
	snippet test_plain >two.py
	same "$(python3 -m unittest one)" 6
	same "$(python3 -m unittest two)" 3
	lacks "$(cat two.py)" double
}

@test "Ruby blocks, here-documents and JavaScript groups stay in one piece" {
	put a.rb "def two\n  2\nend\nx = 1\n\nassert('one') do\n  p <<EOS\nmargin\nEOS\nend\n\nx = 5\n\nassert('sum') do\n  two + x\nend\n"
	fz-mine --split-over 10 a.rb >out
	same "$(snippet one)" $'assert(\'one\') do\n  p <<EOS\nmargin\nEOS\nend'
	same "$(snippet sum)" $'def two\n  2\nend\n\nx = 5\n\nassert(\'sum\') do\n  two + x\nend'
	put a.js "const n = 1;\n\ndescribe('all', () => {\n  it('a', () => {\n    f(n);\n  });\n  it('b', () => g());\n});\n"
	fz-mine --split-over 10 a.js >out
	same "$(snippet a)" $'const n = 1;\n\ndescribe(\'all\', () => {\n  it(\'a\', () => {\n    f(n);\n  });\n});'
	same "$(snippet b)" $'describe(\'all\', () => {\n  it(\'b\', () => g());\n});'
}

@test "a class brings no methods of other classes, and is never left empty" {
	put a.py 'class Base:\n    def helper(self):\n        return 1\n\nclass Other:\n    def run(self):\n        return 2\n\nclass Heir(Base):\n    def run(self):\n        return 3\n\n    def test(self):\n        return self.run()\n'
	fz-mine --split-over 10 a.py >out
	same "$(snippet test)" $'class Base:\n    pass\n\nclass Heir(Base):\n    def run(self):\n        return 3\n\n    def test(self):\n        return self.run()'
}

@test "a Ruby block lasts until its end, even without indentation" {
	put a.rb "assert('a') do\nr=begin\n  1\n  end\np r\nend if x\n\nassert('b') do\n  2\nend\n"
	fz-mine --split-over 10 a.rb >out
	same "$(snippet a)" $'assert(\'a\') do\nr=begin\n  1\n  end\np r\nend if x'
}

@test "tests inside a Ruby condition come out one by one, each within it" {
	put a.rb "if Float\nassert('a') do\n  1\nend\n\nassert('b') do\n  2\nend\nend\n"
	fz-mine --split-over 10 a.rb >out
	same "$(snippet b)" $'if Float\n\nassert(\'b\') do\n  2\nend\nend'
}

@test "damaged files in any language give records and no failure" {
	python3 - "$ROOT"/examples/{tcc,mruby}/history/* <<'END'
import random, sys
dice = random.Random(1)
lines = [line for path in sys.argv[1:] for line in open(path)]
lines += ["class A:\n", "class A {\n", "#if X\n", "#endif\n", "@x\n", "x = <<A\n", "A\n", "'''\n", "/*\n"] * 20
for n in range(300):
    parts = [line[dice.choice([0, 0, 0, 2]) : dice.choice([None] * 5 + [9])] for line in dice.choices(lines, k=40)]
    open(f"{n}.{dice.choice(['c', 'py', 'rb', 'js', 'rs', 'sql', 'scm'])}", "w").write("".join(parts))
END
	fz-mine --split-over 0 . | jq -se 'length > 300 and all(.code | test("\\S"))'
}

@test "oversized snippets are left out and counted" {
	{ echo 'int small(void) { return 1; }' && echo "int big[] = { $(seq -s , 3000) };"; } >a.c
	run -0 --separate-stderr fz-mine a.c
	same "$(jq -r .title <<<"$output")" "a.c: small"
	same "$stderr" "fz-mine: left out 1 over 8192 bytes (see --max-bytes)"
	same "$(fz-mine a.c --max-bytes 20000 | wc -l)" 2
}

@test "a file of ten thousand tests gives them all" {
	seq 10000 | sed 's/.*/int f&(void) { return shared + &; }/; 1i int shared;' >a.c
	same "$(fz-mine a.c | jq -s 'map(select(.code | startswith("int shared;\n"))) | length')" 10000
}

@test "long lines, long margins and many imports are no trouble" {
	seq -f 'a%g = b << C;' 30000 | tr -d '\n' >line.js
	{ seq -f 'import m%g' 30000 && seq -f 'def test_%g(): pass' 30000; } >imports.py
	run -0 fz-mine line.js imports.py
	contains "$output" "left out 30001 over 8192 bytes"
	seq -f '// R"(%g' 100000 >comments.cpp
	run -0 fz-mine comments.cpp
	contains "$output" "left out 1 over 8192 bytes"
	printf '%200000sint a;\n' '' >margin.md
	{ printf '```\n$ cat' && printf ' <<A%.0s' {1..30000} && printf '\n$ cat a.c\nint b;\n```\n'; } >here.md
	same "$(fz-mine --text margin.md here.md | jq -sc 'map(.code)')" '["int a;\n","int b;\n"]'
}

@test "--split drops what matches, and a lookahead keeps it" {
	put a.sql '-- a\nSELECT 1;\n----\n\n-- b\nSELECT 2;\n----\n'
	same "$(fz-mine --split '^----$' a.sql | jq -sc 'map([.url, .code])')" \
		'[["a.sql#L1","-- a\nSELECT 1;\n"],["a.sql#L5","-- b\nSELECT 2;\n"]]'
	same "$(fz-mine --split '^(?=-- )' a.sql | jq -r .title)" $'a.sql: -- a\na.sql: -- b'
}

@test "--whole keeps exact bytes, from the folders of AFL++ and libFuzzer" {
	put 'afl/default/crashes/id:000000,sig:11' '\xef\xbb\xbf\xff\0\r\n'
	put 'afl/default/queue/id:000000,orig:a' 'seed'
	for name in fuzzer_stats fuzzer_setup plot_data cmdline fuzz_bitmap crashes/README.txt queue/.state/x; do
		put "afl/default/$name" notes
	done
	put lib/crash-da39 ''
	put lib/fuzz-0.log notes
	seq 9000 | gzip >lib/timeout-1
	fz-mine --whole afl lib >out
	same "$(jq -sj 'map(.title) | join(" ")' out)" "id:000000,sig:11 id:000000,orig:a crash-da39 timeout-1"
	while read -r record; do
		jq -r '.code_b64 // (.code | @base64)' <<<"$record" | base64 -d | cmp - "$(jq -r .url <<<"$record")"
	done <out
	same "$(urls --whole afl --include 'crashes/*')" 'afl/default/crashes/id:000000,sig:11'
}

@test "--dirs makes a record of each test's folder" {
	put t/run.py 'runner\n'
	put t/one/aux.c 'aux\n'
	put t/one/main.c 'main\n'
	put t/one/inc/a.h 'header\n'
	put t/one/stdin 'input\n'
	put t/one/README.md 'why\n'
	put t/group/two/x.rb 'p 1\n'
	same "$(fz-mine --dirs t | jq -cS 'del(.id)')" \
		'{"code":"p 1\n","lang":"ruby","title":"two","url":"t/group/two"}
{"code":"main\n","files":{"aux.c":"aux\n","inc/a.h":"header\n"},"lang":"c","stdin":"input\n","text":"why\n","title":"one","url":"t/one"}'
	same "$(urls --dirs t/one/ t/group/two)" "t/one t/group/two"
}

@test "--text makes a report of each file, with or without code" {
	put r/a.md '# Crash in f\r\n\r\n```py\r\n>>> f(1)\r\nboom\r\n```\r\n'
	put r/b.txt 'It is slow.\n'
	same "$(fz-mine --text r | jq -sc 'map([.title, .lang, .code, (.text | length)])')" \
		'[["Crash in f","python","f(1)\n",38],["It is slow.",null,null,12]]'
}

@test "--docs makes a record of each section" {
	put d/a.MD '---\ntitle: x\n---\nIntro.\n\n# Empty\n## The `f` call\nUse it:\n```py\n# no heading\nf(1)\n```\n\nOther\n-----\nWords.\n'
	put d/b.rst '=====\nTitle\n=====\n\nAs in::\n\n   g(2)\n\n.. function:: h(x)\n\n   Gives x;\n\n   .. code-block:: python\n      :linenos:\n\n      h(3)\n\n   >>> h(4)\n   4\n'
	put d/c.txt 'Just words.\n'
	put d/conf.py 'x = 1\n'
	same "$(fz-mine --docs d | jq -c '[.url, .title, .code]')" \
		'["d/a.MD#L4","a.MD",null]
["d/a.MD#L7","The f call","# no heading\nf(1)\n"]
["d/a.MD#L14","Other",null]
["d/b.rst#L1","Title","g(2)\n"]
["d/b.rst#L9","h(x)","h(3)\n\nh(4)\n"]
["d/c.txt#L1","c.txt",null]'
	put long.txt 'First paragraph.\n\nSecond paragraph.\n\nThird.\n'
	same "$(fz-mine --docs long.txt --max-bytes 30 | jq -sc 'map(.text)')" \
		'["First paragraph.\n","Second paragraph.\n\nThird.\n"]'
}

@test "a file that cannot be used is named, and the rest go on" {
	put good.c 'int a;\n'
	iconv -t UTF-16 good.c >wide.c
	seq 9000 | gzip | head -c 500 >cut.c.gz || true
	run -1 --separate-stderr fz-mine wide.c cut.c.gz good.c
	same "$(jq -r .url <<<"$output")" good.c
	contains "$stderr" "wide.c: holds NUL bytes"
	contains "$stderr" "cut.c.gz: the gzip data is damaged or cut short"
	run -1 fz-mine /dev/zero
	contains "$output" "holds NUL bytes"
}

@test "misuse is status 2, before any output" {
	put a.c 'int a;\n'
	for words in missing.c '--whole --text' '--split (' '--label bug' '--since 2026-01-01' \
		'--git . --since yesterday' '--git . --since 2026-13-01' '--where ('; do
		# shellcheck disable=SC2086
		run -2 --separate-stderr fz-mine a.c $words
		same "$output" ""
	done
}

@test "empty input, a full disk and a closed pipe" {
	run -0 fz-mine -q </dev/null
	same "$output" ""
	run -1 bash -c 'fz-mine "$ROOT/examples/tcc/history" >/dev/full'
	contains "$output" "No space left"
	seq 9000 | sed 's/.*/int f&(void) { return 0; }/' >a.c
	{ fz-mine a.c 2>err || true; } | head -n 1
	[ ! -s err ]
}
