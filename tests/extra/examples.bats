#!/usr/bin/env bats
# The examples on packaged targets, each in a small run.

load ../common

# example NAME SPLICED: every starting program must be valid, and no finding among them.
example() {
	"$ROOT/examples/$1/run" -s "$2" -o out >report
	[ -s out/report.html ]
	same "$(tail -n 1 out/stats.ndjson | jq .programs)" "$(($(wc -l <out/history.ndjson) + $2))"
	same "$(PATH=$PWD/out:$PATH fz-run --target "$ROOT/examples/$1/target.json" --patience 100 out/history.ndjson | jq -r .verdict | sort -u)" ok
}

@test "gcc, whose guard passes sound programs and vetoes unsound ones" {
	example gcc 4
	programs 'int printf(const char *, ...); int main(void) { printf("1"); }' \
		'int printf(const char *, ...); int main(void) { int a[1]; volatile int i = 0; printf("%d", a[i]); }' |
		fz-run --target "$ROOT/examples/gcc/target.json" --patience 100 --timeout 60 --vs 'echo other' >ran
	same "$(head -n 1 ran | jq -r .verdict)" mismatch
	same "$(tail -n 1 ran | jq -r '.run.vetoed // .run.unstable')" true
}

@test "sqlite, where the second command really has its optimisations off" {
	example sqlite 50
	programs 'CREATE TABLE t(a); EXPLAIN QUERY PLAN SELECT a FROM (SELECT a FROM t);' |
		fz-run --target "$ROOT/examples/sqlite/target.json" --guard true >ran
	same "$(jq -r .verdict ran)" mismatch
}

@test "gif" {
	example gif 200
}

@test "http, where the server really answers" {
	example http 100
	contains "$(fz-mine --whole "$ROOT/examples/http/history/get.http" |
		PATH=$PWD/out:$PATH fz-run --target "$ROOT/examples/http/target.json")" '200 OK'
}
