/* The stack of a stopped thread, as function names, or as module and offset where there are none.
 */
#define HAVE_DECL_BASENAME 1 /* or libiberty declares another */
#include "core/pattern.h"
#include "process/watch.h"

#include <dwarf.h>
#include <elf.h>
#include <elfutils/libdwfl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <libiberty/demangle.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

enum { MOST_FRAMES = 256, MOST_REPEATS = 4, MOST_DEPTH = 50000, MOST_SLOTS = 64 };

#if defined(__x86_64__)
#define PC rip
#define SP rsp
#elif defined(__aarch64__) || defined(__riscv)
#define PC pc
#define SP sp
#endif

struct unwinding {
	Dwfl *process;
	struct fz_trace trace;
	size_t depth, most_depth;
	struct fz_map repeats; /* by address, so that a deep recursion does not hide its caller */
};

static bool
registers(int request, pid_t thread, struct user_regs_struct *values)
{
	return ptrace(request, thread, NT_PRSTATUS, &(struct iovec){ values, sizeof *values }) == 0;
}

uintptr_t
fz_stack_pointer(pid_t thread)
{
	struct user_regs_struct values;

	return registers(PTRACE_GETREGSET, thread, &values) ? values.SP : 0;
}

/* libdw gives the last module for any address beyond it. */
static Dwfl_Module *
module_at(Dwfl *process, Dwarf_Addr pc)
{
	Dwfl_Module *module = dwfl_addrmodule(process, pc);
	Dwarf_Addr end = 0;

	dwfl_module_info(module, NULL, NULL, &end, NULL, NULL, NULL, NULL);
	return pc < end ? module : NULL;
}

static bool
is_code(Dwfl *process, Dwarf_Addr pc)
{
	Dwfl_Module *module = module_at(process, pc);
	Dwarf_Addr bias;
	Dwarf_CFI *rules = module ? dwfl_module_eh_cfi(module, &bias) : NULL;
	Dwarf_Frame *frame = NULL;
	bool found = rules && dwarf_cfi_addrframe(rules, pc - bias, &frame) == 0;

	free(frame);
	return found;
}

/* After a jump through a bad pointer, only a return address says where we were. */
static void
return_to_caller(Dwfl *process, pid_t thread, struct user_regs_struct values)
{
#if defined(__x86_64__)
	for (int slot = 0; slot < MOST_SLOTS && !is_code(process, values.PC); slot++) {
		values.PC = ptrace(PTRACE_PEEKDATA, thread, values.SP, 0) - 1;
		values.SP += sizeof values.PC;
	}
#elif defined(__aarch64__)
	values.PC = values.regs[30] - 4;
#else
	values.PC = values.ra - 2;
#endif
	if (is_code(process, values.PC))
		registers(PTRACE_SETREGSET, thread, &values);
}

/* Inlined functions count as frames, so that a signature does not depend on the optimiser. */
static void
add_from_dwarf(fz_strings *names, Dwfl_Module *module, Dwarf_Addr pc)
{
	Dwarf_Die *unit = NULL, *scopes = NULL, *callers = NULL;
	Dwarf_Addr bias;

	/* Clang writes no .debug_aranges, which dwfl_module_addrdie would need. */
	while ((unit = dwfl_module_nextcu(module, unit, &bias)) &&
	       dwarf_haspc(unit, pc - bias) <= 0)
		;
	int count = unit && dwarf_getscopes(unit, pc - bias, &scopes) > 0
	                    ? dwarf_getscopes_die(scopes, &callers)
	                    : 0;
	for (int i = 0; i < count; i++) {
		int tag = dwarf_tag(&callers[i]);
		const char *name = dwarf_diename(&callers[i]);

		if (name && tag == DW_TAG_inlined_subroutine)
			FZ_PUSH(*names, fz_format("%s", name));
	}
	free(scopes);
	free(callers);
}

static void
look_up(fz_strings *names, Dwfl_Module *module, Dwarf_Addr pc, const char *place)
{
	GElf_Sym symbol;
	GElf_Off offset;
	const char *name = dwfl_module_addrinfo(module, pc, &offset, &symbol, NULL, NULL, NULL);

	if (!name || offset >= symbol.st_size) {
		FZ_PUSH(*names, fz_format("%s", place));
		return;
	}
	FZ_PATTERN(variant,
	           "(?:\\.(?:cold|isra|part|constprop|lto_priv|llvm|localalias|\\d+))*(?:@.*)?$");
	struct fz_match suffix;

	fz_matches(&variant, fz_span_of(name), &suffix);
	char *bare = fz_copy(name, suffix.group[0].at - name);
	char *readable = cplus_demangle(bare, DMGL_AUTO); /* Rust's names too */

	add_from_dwarf(names, module, pc);
	FZ_PUSH(*names, fz_format("%s", readable ? readable : bare));
	free(readable);
	free(bare);
}

static void
add_frames_at(struct fz_trace *trace, Dwfl_Module *module, Dwarf_Addr pc)
{
	static const char runtime[] =
		"@(libc|libm|libpthread|libstdc++|libc++*|libgcc_s|lib?(a|ub|t|l)san|ld-*).so*";
	static FZ_ARRAY(fz_strings) known; /* the same crash comes again and again */
	static struct fz_map places;
	Dwarf_Addr start;
	const char *path = dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL);

	if (!path || *path == '[' || !fnmatch(runtime, basename(path), FNM_EXTMATCH))
		return;
	char *key = fz_format("%s+0x%" PRIx64, path, pc - start);
	size_t *number = fz_map_at(&places, key, strlen(key));

	if (!*number) {
		FZ_PUSH(known, (fz_strings){ 0 });
		*number = known.len;
		look_up(&known.at[*number - 1], module, pc, basename(key));
	}
	const fz_strings *names = &known.at[*number - 1];
	for (size_t i = 0; i < names->len; i++) {
		FZ_PUSH(trace->frames, fz_format("%s", names->at[i]));
		FZ_PUSH(trace->places, fz_format("%s", basename(key)));
	}
	free(key);
}

static int
on_frame(Dwfl_Frame *frame, void *data)
{
	struct unwinding *unwinding = data;
	Dwarf_Addr pc;
	bool activation;

	if (!dwfl_frame_pc(frame, &pc, &activation))
		return DWARF_CB_ABORT;
	pc -= !activation; /* a return address may belong to the next function */
	Dwfl_Module *module = module_at(unwinding->process, pc);

	/* Only a frame that a signal interrupted is active below the top. */
	unwinding->trace.in_handler |= activation && unwinding->depth;
	/* Code made by a JIT has no module, and no stable name. */
	if (module && (unwinding->most_depth == MOST_FRAMES ||
	               ++*fz_map_at(&unwinding->repeats, &pc, sizeof pc) <= MOST_REPEATS))
		add_frames_at(&unwinding->trace, module, pc);
	return ++unwinding->depth < unwinding->most_depth &&
	                       unwinding->trace.frames.len < MOST_FRAMES
	               ? DWARF_CB_OK
	               : DWARF_CB_ABORT;
}

/* Separate debug files are left alone: with them, signatures would differ between machines. */
static int
no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, const char *file,
              const char *link, GElf_Word crc, char **found)
{
	(void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)crc,
		(void)found;
	return -1;
}

struct fz_trace
fz_unwind(pid_t thread, bool top_only)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = dwfl_linux_proc_find_elf,
		                                  .find_debuginfo = no_debug_file };
	struct unwinding unwinding = { dwfl_begin(&callbacks),
		                       .most_depth = top_only ? MOST_FRAMES : MOST_DEPTH };
	struct user_regs_struct values;

	if (unwinding.process && registers(PTRACE_GETREGSET, thread, &values) &&
	    dwfl_linux_proc_report(unwinding.process, thread) == 0 &&
	    dwfl_report_end(unwinding.process, NULL, NULL) == 0 &&
	    dwfl_linux_proc_attach(unwinding.process, thread, true) == 0) {
		bool lost = !module_at(unwinding.process, values.PC);

		if (lost)
			return_to_caller(unwinding.process, thread, values);
		dwfl_getthread_frames(unwinding.process, thread, on_frame, &unwinding);
		if (lost)
			registers(PTRACE_SETREGSET, thread, &values);
	}
	dwfl_end(unwinding.process);
	fz_map_free(&unwinding.repeats);
	return unwinding.trace;
}
