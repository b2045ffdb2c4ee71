#!/usr/bin/env bats

load common
load targets

c_history() {
	fz-mine "$ROOT/examples/tcc/history"
}

# valid_share OPTION... -- COMMAND...: percent of the programs on stdin that are ok.
valid_share() {
	fz-run "$@" | jq -s '100 * (map(select(.verdict == "ok")) | length) / length | floor'
}

@test "it makes exactly -n programs, none twice and none from the input" {
	c_history >in
	fz-gen --echo -n 5000 in >out
	same "$(jq -c .code out | sort -u | wc -l)" 5040
	same "$(wc -l <out)" 5040
}

@test "records name their strategy, seed and parents, and a seed repeats a run" {
	c_history >in
	FZ_MODEL=openai:unused fz-gen --strategy splice in >first
	same "$(jq -sc 'map([.gen.strategy, .gen.model, .lang]) | unique' first)" '[["splice","builtin","c"]]'
	same "$(jq -s --slurpfile in in 'map(.gen.parents[]) - ($in | map(.id)) | length' first)" 0
	fz-gen --seed "$(head -n 1 first | jq .gen.seed)" in | cmp - first
	same "$(head -n 1 first | jq -c 'del(.id)' | fz-run -- true | jq .id)" "$(head -n 1 first | jq .id)"
}

@test "one hand-typed record is enough, and its stdin, files and large id carry over" {
	echo '{"id":12345678901234567891,"code":"f(1, x) + 2","stdin":"s","files":{"a":"b"}}' | fz-gen -n 50 >out
	same "$(grep -c '"stdin":"s","files":{"a":"b"}.*"parents":\[12345678901234567891\]' out)" 50
}

@test "topics get equal shares" {
	c_history | jq -c '.topic = if .title < "b" then "few" else "many" end' | fz-gen -n 3000 | jq -r .topic | sort | uniq -c >out
	same "$(awk '$1 > 1480 && $1 < 1520' out | wc -l)" 2
}

@test "a run that is limited by time spreads its first programs over many parents" {
	seq 3000 | jq -c '{code: "int f\(.)(int a) { return a * \(.) + 1; }"}' >in
	[ "$(fz-gen --seed 1 --time 100 in | head -n 1000 | jq '.gen.parents[0]' | sort -u | wc -l)" -gt 900 ]
}

@test "directives that look like comments survive, and travel to other programs" {
	travels() {
		programs "$3" "$4" | fz-gen --lang "$1" --seed 1 -n 600 >out
		same "$(jq -s --arg mark "$2" --arg home "$(programs "$3" | fz-run -- true | jq -r .id)" -c '
			def marked: .code | test("(?m)^ *" + $mark);
			[(map(select(.gen.parents[0] == $home)) | (map(select(marked)) | length) > 0.7 * length),
			 any(.gen.parents[0] != $home and marked)]' out)" '[true,true]'
	}
	travels fortran '![$]omp ' $'subroutine s(a)\nreal a(9)\n!$omp parallel do\ndo i = 1, 9\na(i) = i\nend do\nend\n' \
		$'subroutine t(b)\nreal b(4)\ndo j = 1, 4\nb(j) = 2\nend do\nend\n'
	travels go //go:noinline $'package p\n//go:noinline\nfunc f(a int) int { return a + 1 }\n' \
		$'package p\nfunc g(b int) int { return b * 2 }\n'
	travels c '#pragma omp ' $'void f(int *a) {\n#pragma omp simd\nfor (int i = 0; i < 9; i++) a[i] = i;\n}\n' \
		$'void g(int *b) {\nfor (int j = 0; j < 4; j++) b[j] = 2;\n}\n'
}

@test "a followed program gets most turns only if coverage chose it" {
	seq 20 | jq -c '{code: "f(\(.), x);"}' >in
	children_of() {
		jq -nc "{id: \"kept\", code: \"g(y + 1, z);\", verdict: \"ok\", run: {new_edges: $1}}" >corpus
		fz-gen --seed 1 -n 400 --follow corpus in | jq -s 'map(select(.gen.parents[0] == "kept")) | length'
	}
	[ "$(children_of 5)" -gt 300 ]
	[ "$(children_of null)" -lt 60 ]
}

@test "programs kept for new counts of old edges do not crowd out the input" {
	programs 'f(1, x);' >in
	seq 500 | jq -c '{id: "kept\(.)", code: "g(\(.), z);", verdict: "ok", run: {new_edges: 0}}' >corpus
	[ "$(fz-gen --seed 1 -n 1000 --follow corpus in | jq -s 'map(select(any(.gen.parents[]; startswith("kept") | not))) | length')" -gt 200 ]
}

@test "a language's file gives contexts and swaps, and a context needs its flag to be on offer" {
	export XDG_CONFIG_HOME=$PWD
	mkdir -p fz/languages
	printf '%s\r\n' 'suffixes toy' 'include c-like' 'value-contexts lazy(@)' 'value-contexts -fboth pair(@, @)' \
		'value-contexts -fother never(@)' 'statement-contexts #pragma again\n{ @ }' 'swaps small big | very @' >fz/languages/toy.lang
	programs 'small f() { x = y; }' | fz-gen --lang toy --try-flag=-fboth --seed 1 -n 600 |
		jq -c '[(.code | gsub("\\s+"; " ")), .flags[]?]' >out
	for line in '["small f() { x = lazy(y); } "]' '["small f() { x = pair(y, y); } ","-fboth"]' \
		'["small f() { #pragma again { x = y; } } "]' '["very small f() { x = y; } "]' '["big f() { x = y; } "]'; do
		grep -qxF "$line" out
	done
	lacks "$(cat out)" never
	echo 'swaps small' >>fz/languages/toy.lang
	run -2 fz-gen --lang toy <(programs 'f();')
	contains "$output" 'toy.lang:8: expected a word, and then'
}

@test "it never builds on a finding" {
	printf '%s\n' '{"code":"poison(1);","verdict":"crash"}' '{"code":"good(2);"}' >in
	lacks "$(fz-gen -n 500 --follow in in)" poison
}

@test "boundary values come in" {
	contains "$(programs 'f(5);' | fz-gen --seed 1 -n 500)" 2147483647
}

@test "a fair share of C, Python and SQL is valid" {
	[ "$(c_history | fz-gen --seed 1 -n 400 | valid_share --ext .c --timeout 1 --memory 99 -- tcc -c @@)" -ge 20 ]
	programs $'def f(a, b):\n    if a > b:\n        return [a, b]\n    else:\n        for i in range(3):\n            a += i\n    return a\n' \
		$'class C:\n    def m(self):\n        try:\n            x = {1: (2, 3)}\n        except KeyError:\n            pass\n' |
		fz-gen --lang python --seed 1 -n 300 | jq -r '.code | @json' >python
	[ "$(python3 -W ignore -c 'import ast, json
def parses(line):
    try: return bool(ast.parse(json.loads(line)))
    except Exception: return False
print(sum(map(parses, open("python"))))')" -ge 150 ]
	[ "$(fz-mine "$ROOT/examples/sqlite/history" | fz-gen --seed 1 -n 200 | valid_share --timeout 1 --patience 1 -- sqlite3 -bail)" -ge 20 ]
}

@test "binary inputs are changed as bytes" {
	echo '{"code_b64":"R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs="}' | fz-gen --seed 1 -n 200 >out
	[ "$(grep -c '"code_b64":"R0lG' out)" -ge 100 ]
}

@test "--follow picks up what is appended, and never waits for it" {
	programs 'first(1);' >in
	same "$(fz-gen --follow absent in | wc -l)" 100
	fz-gen --time 100 --follow corpus in | {
		head -n 1 >/dev/null
		printf '{"code":"seco' >corpus
		head -n 500 >/dev/null
		echo 'nd(2);","verdict":"ok"}' >>corpus
		grep -q -m 1 second
	}
}

@test "no input gives no programs" {
	run -0 --separate-stderr fz-gen </dev/null
	same "$output" ''
	contains "$stderr" 'no programs'
}

@test "odd input is survived" {
	programs '' ' ' '(' ')' '"' '/*' ';;;' '{}' $'\t\n\\' '#' '((((a))))' 'a . b' "''" "$(printf '(%.0s' {1..3000})" >in
	for lang in c python sql none; do
		same "$(fz-gen --lang $lang --seed 1 -n 3000 in | wc -l)" 3000
	done
}

@test "gen.operators names the changes, and all of them are used and in the manual" {
	{ c_history | jq -c '.flags = ["-D\(.id)"]' && echo '{"code_b64":"R0lGODlhAQABAIAAAP8=","topic":"binary"}' &&
		echo '{"code":"int f(int a) { return a + 1; }","lang":"c++","topic":"rules"}'; } |
		fz-gen --try-flag=-g --seed 1 -n 4000 >out
	same "$(jq -s 'all(.gen.operators - ["cross-flags", "try-flag"] | length > 0 and length <= 8)' out)" true
	same "$(jq -r '.gen.operators[]' out | sort -u)" \
		"$(sed -n '/^\.Ss Splicing/,/^\.Ss What/s/^\.It Cm //p' "$ROOT/man/fz-gen.1" | tr -s ' ,' '\n' | sort)"
}

@test "a changed string keeps its marks, however long they are" {
	mkdir -p config/fz/languages
	printf 'suffixes q\nstring « »\n' >config/fz/languages/q.lang
	changed() {
		programs "$2" | XDG_CONFIG_HOME=$PWD/config fz-gen --lang "$1" --seed 1 -n 500 |
			jq -s --arg form "$3" 'map(select(.gen.operators == ["change-string"]) | .code // "") | length > 5 and all(test($form))'
	}
	same "$(changed python 'x = """abc d"""' '^x = """[^"]*"""')" true
	same "$(changed q 'say «abc d» + 1' '^say «[^«»]*» \+ 1')" true
}
