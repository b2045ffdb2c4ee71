#!/usr/bin/env bats
# The stack of the process that dies, and crashes that follow an error or do not repeat.

load common
load targets

setup_file() {
	export COMPILER=$BATS_FILE_TMPDIR/compiler
	cc -w -O0 -rdynamic "$ROOT/tests/targets/compiler.c" -o "$COMPILER"
	strip -o "$COMPILER-stripped" "$COMPILER"
}

ICE='internal compiler error:'

# signed PROGRAM...
signed() {
	programs "$@" | fz-run -k -- "$COMPILER" | fields .run.signature
}

@test "a child that handles its own fault is signed by the fault, at any depth and even in libc" {
	expected="$ICE Segmentation fault in fold < walk < main"
	same "$(signed 0 3 900 compare)" "$expected|$expected|$expected|$expected"
	same "$(signed rethrow)" "$ICE Aborted in fold < walk < main"
}

@test "a child that dies outright is not signed by its driver" {
	same "$(signed -1)" 'stack overflow in walk'
}

@test "a failed check keeps its place, and gets the stack of the exit without the helpers" {
	same "$(signed check quit)" "$ICE in fold, at fold.cc:12 in fold < walk < main|$ICE Aborted in fold < walk < main"
}

@test "a stripped build gives exported names, and module and offset for the rest" {
	programs quit check | fz-run -k -- "$COMPILER-stripped" >out
	[[ $(fields .run.signature <out) =~ ^$ICE\ Aborted\ in\ compiler-stripped\+0x[0-9a-f]+\ \<\ fold\ \<\ walk\|.*12\ in\ fold\ \<\ walk\ \<\ main$ ]]
}

@test "a printed stack with gaps gives way to the traced one" {
	for place in walk.cc:1 '???:0'; do
		programs 0 | fz-run -- sh -c '"$0"; status=$?; printf "0x1 walk\n\t%s\n" "$1" >&2; exit $status' "$COMPILER" "$place"
	done >out
	same "$(fields .run.signature <out)" "$ICE Segmentation fault in walk|$ICE Segmentation fault in fold < walk < main"
}

@test "LLVM's stack is read where it was printed without a symbolizer" {
	cat >log <<-'END'
		fatal error: error in backend: no such call
		Stack dump without symbol names (ensure you have llvm-symbolizer in your PATH):
		0  libLLVM.so 0x00007f0000000010 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) + 57
		1  libLLVM.so 0x00007f0000000020 llvm::report_fatal_error(llvm::Twine const&, bool) + 136
		2  libLLVM.so 0x00007f0000000030
		3  libLLVM.so 0x00007f0000000040 llvm::Lowering::makeCall(int) + 12
	END
	same "$(programs x | fz-run -- sh -c 'cat "$FZ_CWD/log" >&2; exit 70' | fields .run.signature)" \
		'fatal error: no such call in llvm::Lowering::makeCall'
}

@test "a crash after an error is a crash, with the stack and site that it has without the error" {
	programs fault 'wrong fault' check 'wrong check' | fz-run -k -- "$COMPILER" >out
	same "$(fields '"\(.verdict) \(.run.after_error) \(.run.frames[0])"' <out)" \
		'crash false fold|crash true fold|crash false fold|crash true fold'
	same "$(jq -sc 'map(.run) | [.[0].signature == .[1].signature, .[2].site == .[3].site, .[0].site == .[2].site]' out)" \
		'[true,true,false]'
}

@test "what a release of GCC prints when its verifier fails is the failure, and no earlier error" {
	same "$(programs 'verify call' 'verify phi' 'wrong check' | fz-run -- "$COMPILER" |
		fields '"\(.run.after_error) \(.run.failure | sub(" at .*"; ""))"')" \
		"false $ICE verifier failed: bad operand in call|false $ICE verifier failed: bad operand in phi|true $ICE failed check"
}

@test "a flaky crash keeps its stack, and says how often it repeats" {
	yes '{"code":"rare"}' | head -n 60 >in || true
	fz-run --timeout 600 --only crash in -- "$COMPILER" >out
	same "$(jq -r .run.signature out | sort -u)" "$ICE Segmentation fault in fold < walk < main"
	same "$(jq -s 'map(.run | select(.flaky)) | length > 0 and all(0 < .repeats and .repeats < .replays)' out)" true
}

@test "a program that holds a crash's words has crashed only if it really did" {
	same "$(programs "echo 'a.c:1:1: $ICE Segmentation fault' >&2; exit 1" 'echo zend_mm_heap corrupted >&2; exit 1' |
		fz-run -q -- sh @@ | fields .verdict)" 'rejected|rejected'
	same "$(signed "// $ICE Segmentation fault")" "$ICE Segmentation fault in fold < walk < main"
}

@test "a user's form is read from a target file, and a bad one is named" {
	same "$(run_examples fz-crash.5)" 'oops at fold.c:12: slot N in fold < main'
	refused() {
		run -2 fz-run --crash-form "$1" -- true </dev/null
		contains "$output" "$2"
	}
	refused '{"frames": "x"}' 'takes no string called "frames"'
	refused '{"failures": [{"title": "x"}]}' 'needs "match"'
	refused '{"skip": "("}' "bad regular expression '(?:()'"
	refused '{' 'must be a JSON object'
}
