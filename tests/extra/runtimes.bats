#!/usr/bin/env bats
# Signatures from the real Clang, rustc, Go and Node. Each pair of programs is one bug.

load ../common
load ../targets

setup_file() {
	local packages=(clang libclang-rt-dev llvm)
	command -v rustc >/dev/null || packages+=(rustc)
	command -v go >/dev/null || packages+=(golang-go)
	command -v node >/dev/null || packages+=(nodejs)
	"$ROOT/examples/common/install-packages" "${packages[@]}"
}

# one_signature OPTION... -- COMMAND...: prints the signature that all programs on stdin share.
one_signature() {
	fz-run --timeout 100 "$@" >out
	same "$(jq -r .verdict out | sort -u)" crash >&2
	jq -r .run.signature out | sort -u
}

@test "Clang" {
	first=$(programs '#pragma clang __debug crash' $'int x;\n#pragma clang __debug crash' | one_signature --ext .c -- clang -fsyntax-only @@)
	second=$(programs '#pragma clang __debug llvm_fatal_error' | one_signature --ext .c -- clang -fsyntax-only @@)
	same "$(wc -l <<<"$first")" 1
	contains "$first" clang::Preprocessor::HandlePragmaDirective
	lacks "$first" libLLVM
	contains "$second" 'fatal error: #pragma clang _ _ in ' # without the program's own names
}

@test "Clang's sanitizers" {
	same "$(programs freed 'freed too' | one_signature -- "$(moody clang-asan clang -g -fsanitize=address)" @@)" \
		'heap-use-after-free in use_after_free < obey < main'
}

@test "rustc" {
	signature=$(programs 'fn main() { a }' $'\nfn main() { let x = 1; bb }' |
		one_signature --ext .rs --env RUSTC_BOOTSTRAP=1 -- rustc -Z treat-err-as-bug --emit=metadata @@)
	same "$(wc -l <<<"$signature")" 1
	contains "$signature" " in <rustc_resolve::Resolver>::"
}

@test "a Rust panic" {
	echo 'fn main() { let v = [1]; println!("{}", v[std::io::stdin().lines().count()]); }' >index.rs
	rustc index.rs
	same "$(programs a $'a\nb' | one_signature -- ./index)" 'panic at index.rs:1'
}

@test "Go" {
	cat >index.go <<-'GO'
		package main
		import ("io"; "os")
		type table struct{ cells []int }
		//go:noinline
		func (t *table) at(i int) int { return t.cells[i] }
		func main() { b, _ := io.ReadAll(os.Stdin); println((&table{}).at(len(b))) }
	GO
	go build index.go
	same "$(programs a bb | one_signature -- ./index)" \
		'panic: runtime error: index out of range [N] with length N in main.(*table).at < main.main'
}

@test "Node" {
	same "$(programs 'function f(){null.a}function g(){f()}g()' $'function f(){\nnull.b}function g(){f()}g()' |
		one_signature --ext .js --crash-on '^TypeError' -- node @@)" \
		"TypeError: Cannot read properties of null (reading '_') in f < g < Object.<anonymous>"
	aborted=$(programs 'process.abort()' '1;process.abort()' | one_signature --ext .js -- node @@)
	same "$(wc -l <<<"$aborted")" 1
	contains "$aborted" 'SIGABRT in v8::internal::' # node::Abort is only a helper
	same "$(programs 'a=[];for(;;)a.push({})' | fz-run --timeout 100 --ext .js -- node --max-old-space-size=20 @@ | fields .verdict)" oom
}
