/* A log in each form gives its signature, and says whether an ordinary error came first. */
#include "crash/crash.h"
#include "check.h"

#include <signal.h>

static const struct example {
	const char *log, *signature; /* NULL for no crash */
	const char *code;
	int signal;
	bool after_error;
} examples[] = {
	{ "p.c:1:2: internal compiler error: tree check: expected ssa_name, have var_decl in fold, "
	  "at cp/fold.cc:31\n0x1a internal_error(char const*, ...)\n\t../../gcc/diagnostic.cc:9\n"
	  "0x2b tree_check_failed(tree_node const*)\n\t../../gcc/tree.cc:9\n"
	  "0x3c tree_check(tree_node*)\n\t../../gcc/tree.h:9\n0x4d fold(tree_node*)\n\t../../gcc/a.cc:9\n"
	  "0x5e lower()\n\t../../gcc/b.cc:9\n",
	  .signature =
	          "internal compiler error: tree check: expected ssa_name, have var_decl in fold, "
	          "at fold.cc:31 in fold < lower" },
	{ "f951: internal compiler error: Segmentation fault\n0x7f1 __memchr_evex\n"
	  "\t../sysdeps/x86_64/memchr.S:1\n0x7f2 __libc_start_main_impl\n\t../csu/libc-start.c:3\n",
	  .signature = "internal compiler error: Segmentation fault" },
	{ "f951: internal compiler error: Segmentation fault\n0x1a show_place(locus*)\n"
	  "0x2b pp_format(pretty_printer*)\n0x3c gfc_error(char const*, ...)\n0x4d check_call()\n",
	  .signature = "internal compiler error: Segmentation fault in show_place < check_call" },
	{ "p.c:1:2: internal compiler error: in eval, at a.cc:3\n0x1 cxx_eval_constant_expression()\n"
	  "0x2 cxx_eval_outermost_constant_expr()\n0x3 cxx_constant_value()\n0x4 enumerator()\n"
	  "0x5 tsubst()\n0x6 enumeration()\n0x7 parse()\n",
	  .signature =
	          "internal compiler error: in eval, at a.cc:3 in cxx_eval_constant_expression < "
	          "cxx_eval_outermost_constant_expr < cxx_constant_value < enumerator < enumeration" },
	{ "==7==ERROR: AddressSanitizer: SEGV\n    #0 0x1 (cc+0x1)\n    #1 0x2 (cc+0x2)\n"
	  "    #2 0x3 in value /a.c:1\n    #3 0x4 (cc+0x4)\n    #4 0x5 in bound /a.c:2\n"
	  "    #5 0x6 in parse /a.c:3\n",
	  .signature = "SEGV in cc+0x1 < cc+0x2 < value < bound" },
	{ "==7==ERROR: AddressSanitizer: SEGV\n    #0 0x1 (cc+0x1)\n    #1 0x2 (cc+0x2)\n"
	  "    #2 0x3 (cc+0x3)\n    #3 0x4 (cc+0x4)\n    #4 0x5 (cc+0x5)\n    #5 0x6 in near /a.c:2\n"
	  "    #6 0x7 in far /a.c:3\n",
	  .signature = "SEGV in cc+0x1 < cc+0x2 < cc+0x3 < near" },
	{ "p.c:2:1: error: bad PHI argument 3\nx_1\nduring GIMPLE pass: dce\n"
	  "p.c:2:1: internal compiler error: verify_ssa failed\n",
	  .signature = "internal compiler error: verify_ssa failed after dce: bad PHI argument N" },
	{ "p.f:1:1:\nError: bad conversion in ‘mem_ref’\nx = y;\nduring GIMPLE pass: cfg\n"
	  "p.f:1:1: internal compiler error: verify_gimple failed\n",
	  .signature =
	          "internal compiler error: verify_gimple failed after cfg: bad conversion in mem_ref" },
	{ "p.c:2:1: sorry, unimplemented: unexpected AST of kind omp_tile\n    2 | x\n      | ^\n"
	  "p.c:2: confused by earlier errors, bailing out\n",
	  .signature = "internal compiler error: unexpected AST of kind omp_tile" },
	{ "p.c:1:1: error: no such type\np.c:4: confused by earlier errors, bailing out\n",
	  "internal compiler error: failed check", .after_error = true },
	{ "p.c:1:9: error: expected ';'\n    1 | f(\"internal compiler error\")   x\n",
	  .signature = NULL },
	{ "p.c:1:1: internal compiler error: in f, at g.c:1\n", NULL,
	  .code = "die('internal compiler error: in f,\tat g.c:1')" },
	{ "p.c:1:1: internal compiler error: in f, at g.c:1\n",
	  "internal compiler error: in f, at g.c:1",
	  .code = "/* once an internal compiler error */" },
	{ "LLVM ERROR: Cannot select: t5: i128 = ctpop t2\n",
	  .signature = "fatal error: Cannot select: tN: i128 = ctpop tN" },
	{ "bad kind\nUNREACHABLE executed at /src/lib/Sema.cpp:77!\n",
	  .signature = "unreachable at Sema.cpp:77" },
	{ "error[E0308]: mismatched types\n\nthread 'rustc' panicked at compiler/x/src/ty.rs:8:5:\nno Pear\n"
	  "   0: rust_begin_unwind\n   1: core::panicking::panic_fmt\n   2: core::option::unwrap_failed\n"
	  "   3: rustc_x::fold::<u8>\n   4: rustc_query_impl::plumbing::run\n   5: rustc_x::check\n",
	  "panic at ty.rs:8 in rustc_x::fold < rustc_x::check", .after_error = true },
	{ "thread 'rustc' panicked at src/ty.rs:8:5:\n   0: rustc_x::root.llvm.1266.cold\n"
	  "   1: rustc_x::fold.warm\n   2: rustc_x::check::h0123456789abcdef.llvm.7\n",
	  .signature = "panic at ty.rs:8 in rustc_x::root < rustc_x::fold < rustc_x::check" },
	{ "note: these will be shown as internal compiler errors\n\n"
	  "error: internal compiler error: `&'a T` of Pear is unresolved\n  |\n"
	  "  = note: delayed at compiler/x/src/infer.rs:11:43 - disabled backtrace\n",
	  "delayed bug at infer.rs:11:43: '_' of _ is unresolved",
	  .code = "struct Pear; // is of" },
	{ "error: internal compiler error: broken MIR in DefId(0:4) (_1): Pear<u8> is no Plum\n"
	  "note: delayed at compiler/x/src/mod.rs:9\n",
	  "delayed bug at mod.rs:9: broken MIR in DefId: _", .code = "struct Pear<T>(T);" },
	{ "p.go:3:2: internal compiler error: 'main.f': no register for v31\n\ngoroutine 1 [running]:\n"
	  "runtime/debug.Stack()\n\ts.go:1 +0x5\ncmd/compile/internal/base.FatalfAt({0x1})\n\tp.go:2 +0x1\n"
	  "cmd/compile/internal/ssa.regalloc(0x2)\n\tr.go:3 +0x2\n",
	  .signature =
	          "internal compiler error: '_': no register for vN in cmd/compile/internal/ssa.regalloc" },
	{ "thread 9 panic: index 4 out of bounds\nsrc/debug.zig:1:2: 0x10 in assert (zig)\n"
	  "src/Sema.zig:5:6: 0x20 in coerce (zig)\n",
	  "panic: index N out of bounds in coerce", .signal = SIGABRT },
	{ "thread 9 panic: index 4 out of bounds\n", .signature = NULL },
	{ "An exception has occurred in the compiler (17). Please file a bug.\n"
	  "java.lang.NullPointerException: \"tree.type\" is null\n"
	  "\tat java.base/java.util.Objects.requireNonNull(Objects.java:2)\n\tat javac.Attr.visit(Attr.java:3)\n",
	  .signature = "java.lang.NullPointerException: '_' is null in javac.Attr.visit" },
	{ "Error: Debug Failure. Unexpected node 12.\n    at Object.fail (tsc.js:1:2)\n    at emit (tsc.js:3:4)\n",
	  .signature = "Debug Failure: Unexpected node N in emit" },
	{ "Internal compiler error:\n/solidity/libyul/Stack.cpp(90): Throw in function int Stack::top() const\n",
	  .signature = "internal compiler error: in Stack::top, at Stack.cpp:90" },
	{ "Error: [INTERNAL COMPILER ERROR]: No field \"x\"\n    at throwInternalCompilerError (e.js:1:1)\n"
	  "    at writeStruct (w.js:2:2)\n",
	  .signature = "internal compiler error: No field '_' in writeStruct" },
	{ "#\n# Fatal error in , line 0\n# Check failed: IsSmi.\n#\n 1: 0x55e0 V8_Fatal(char const*, ...) [node]\n"
	  " 2: 0x55f0 v8::internal::Load(int) [node]\n",
	  "fatal error: IsSmi. in v8::internal::Load", .signal = SIGTRAP },
	{ "Fatal Python error: none_dealloc: deallocating None\n\n  File \"p.py\", line 3 in mine\n",
	  "fatal error: none_dealloc: deallocating None", .signal = SIGABRT },
	{ "p.rb:4: [BUG] Segmentation fault at 0x0000000000000018\n", "bug: Segmentation fault",
	  .signal = SIGABRT },
	{ "zend_mm_heap corrupted\n", "heap corrupted", .signal = SIGABRT },
	{ "free(): invalid pointer\n", "free(): invalid pointer", .signal = SIGABRT },
	{ "cc: src/emit.c:40: void emit(int): Assertion `n > 0' failed.\n",
	  "assertion `n > 0' at emit.c:40", .signal = SIGABRT },
	{ "==7==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x6\n"
	  "    #0 0x1 in __interceptor_strlen /asan.c:1\n    #1 0x2 in lex /src/lex.c:2\n",
	  .signature = "heap-buffer-overflow in lex" },
};

static void
check_example(const struct fz_forms *forms, const struct example *example)
{
	struct fz_log log = { .err = fz_span_of(example->log),
		              .code = fz_span_of(example->code),
		              .exit = !example->signal,
		              .signal = example->signal };
	struct fz_failure failure = { 0 };
	struct fz_buf signature = { 0 };
	const char *expected = example->signature ? example->signature : "";

	fz_read_failure(forms, &log, &failure);
	if (failure.kind)
		fz_sign(forms, &failure, log.signal, &signature);
	if (strcmp(fz_buf_text(&signature), expected) != 0)
		fz_warn("expected \"%s\", not \"%s\", of:\n%s", expected, fz_buf_text(&signature),
		        example->log);
	CHECK(failure.errors == example->after_error);
	fz_failure_free(&failure);
	fz_buf_free(&signature);
}

int
main(void)
{
	struct fz_forms *forms = fz_forms(NULL, NULL);

	for (size_t i = 0; i < FZ_COUNT(examples); i++)
		check_example(forms, &examples[i]);
	fz_forms_free(forms);
	return fz_finish();
}
