#!/usr/bin/env bats
# The profiles of compilers that are too large for the main suite.

load ../common
load ../targets

setup_file() {
	command -v rustc >/dev/null || "$ROOT/examples/common/install-packages" rustc
	command -v go >/dev/null || "$ROOT/examples/common/install-packages" golang-go
}

@test "rustc takes unstable features, and a program's own edition" {
	programs '#![feature(never_type)] fn f(x: !) -> u8 { x }' 'fn async() {}' >in
	jq -c '.flags = ["--edition=2015"]' in >old
	same "$(fz-run -k --timeout 60 --target rustc in old | fields .verdict)" 'ok|rejected|ok|ok'
}

@test "go finds standard packages from inside the sandbox" {
	programs $'package main\nimport "sort"\nfunc main() { sort.Ints(nil) }' $'package main\nvar x int = ""' >in
	same "$(fz-run -k --timeout 60 --target go in | fields .verdict)" 'ok|rejected'
}

@test "neither lets through an option that loads code, runs a program or names a file" {
	run -0 python3 "$ROOT/tests/dangerous_flags.py" rustc go
	same "$(grep -c ' options, ' <<<"$output") ${#lines[@]}" '2 2'
}
