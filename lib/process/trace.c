/* Replays under ptrace, to see the stack of a crash or a hang in whichever process has it. */
#include "process/watch.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SAMPLES = 16, SAMPLE_GAP_MICROSECONDS = 1700 };

void
fz_trace_free(struct fz_trace *trace)
{
	fz_strings_free(&trace->frames);
	fz_strings_free(&trace->places);
	*trace = (struct fz_trace){ 0 };
}

static bool
is_crash_signal(int signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
	       signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
}

/* `last` is the thread whose stack the trace has. */
static void
replace_stack(struct fz_trace *trace, struct fz_trace stack, pid_t *last, pid_t thread)
{
	stack.forked = trace->forked;
	fz_trace_free(trace);
	*trace = stack;
	*last = thread;
}

/* What comes after a fault says nothing new: its handler's abort, or a parent that passes it on. */
static void
note_fault(pid_t thread, int signal, pid_t *last, struct fz_trace *trace)
{
	siginfo_t info;

	if (trace->fatal || ptrace(PTRACE_GETSIGINFO, thread, 0, &info) < 0)
		return;
	uintptr_t top = fz_stack_pointer(thread), address = (uintptr_t)info.si_addr;
	bool by_hardware = info.si_code > 0, again = trace->signal && *last == thread;
	bool overflow = signal == SIGSEGV && by_hardware && address + (1 << 16) > top &&
	                address < top + (1 << 20);

	if (again &&
	    (trace->overflow || (trace->by_hardware && !by_hardware && signal == trace->signal)))
		return;
	struct fz_trace stack = fz_unwind(thread, overflow);

	stack.signal = signal;
	stack.by_hardware = by_hardware;
	stack.overflow = overflow;
	if (again && (stack.in_handler || !stack.frames.len))
		fz_trace_free(&stack);
	else
		replace_stack(trace, stack, last, thread);
}

/* A compiler whose check fails may simply exit, and its stack then shows the check. */
static void
note_exit(pid_t thread, pid_t *last, struct fz_trace *trace)
{
	unsigned long status = 0;

	ptrace(PTRACE_GETEVENTMSG, thread, 0, &status);
	if (trace->fatal || !WIFEXITED(status) || !WEXITSTATUS(status) ||
	    (trace->signal ? *last != thread : *last != 0))
		return;
	struct fz_trace stack = fz_unwind(thread, true);

	if (!trace->signal) {
		replace_stack(trace, stack, last, thread);
		return;
	}
	trace->fatal = stack.in_handler;
	fz_trace_free(&stack);
}

static void
resume(pid_t thread, int status, pid_t *last, struct fz_trace *trace)
{
	int signal = WSTOPSIG(status), event = status >> 16;

	trace->forked |= event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK;
	if (event == PTRACE_EVENT_EXIT)
		note_exit(thread, last, trace);
	if (event || signal == SIGSTOP) /* each new tracee starts with that signal */
		signal = 0;
	if (is_crash_signal(signal))
		note_fault(thread, signal, last, trace);
	ptrace(PTRACE_CONT, thread, 0, (long)signal);
}

int
fz_trace(struct fz_watch *watch, struct fz_trace *trace)
{
	const long follow = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
	                    PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL;
	pid_t first = watch->child->pid, last = 0;
	bool started = false;
	int status;

	while (fz_wait_for_news(watch)) {
		/* Bounded, so that the limits are checked. A later signal brings us back for the
		 * rest. */
		for (int left = 256; left-- > 0;) {
			pid_t thread = waitpid(-1, &status, WNOHANG | __WALL);

			if (thread <= 0)
				break;
			if (!left)
				raise(SIGCHLD);
			if (WIFSIGNALED(status) && is_crash_signal(WTERMSIG(status)))
				trace->fatal = true;
			if (!WIFSTOPPED(status) && thread == first)
				return status;
			if (WIFSTOPPED(status) && !started) { /* at the first execve */
				started = true;
				ptrace(PTRACE_SETOPTIONS, thread, 0, follow);
				ptrace(PTRACE_CONT, thread, 0, 0);
			} else if (WIFSTOPPED(status)) {
				resume(thread, status, &last, trace);
			}
		}
	}
	return 0;
}

static void
keep_common_callers(fz_strings *common, const fz_strings *sample)
{
	size_t shared = 0;

	while (shared < common->len && shared < sample->len &&
	       !strcmp(common->at[common->len - 1 - shared], sample->at[sample->len - 1 - shared]))
		shared++;
	for (size_t i = 0; i < common->len - shared; i++)
		free(common->at[i]);
	if (shared)
		memmove(common->at, common->at + common->len - shared, shared * sizeof *common->at);
	common->len = shared;
}

static bool
interrupt(pid_t pid)
{
	int status;

	ptrace(PTRACE_INTERRUPT, pid, 0, 0);
	/* Polled, because a process that waits in vfork never stops. */
	for (int tries = 0; tries < 2000; tries++) {
		pid_t news = waitpid(pid, &status, __WALL | WNOHANG);

		if (news)
			return news == pid && WIFSTOPPED(status);
		usleep(500);
	}
	return false;
}

/* The loop is in the innermost function that never leaves the stack. */
void
fz_sample_hang(pid_t pid, struct fz_trace *trace)
{
	if (pid <= 0 || ptrace(PTRACE_SEIZE, pid, 0, 0) < 0)
		return;
	for (int i = 0; i < HANG_SAMPLES && interrupt(pid); i++) {
		struct fz_trace sample = fz_unwind(pid, true);

		if (i) {
			keep_common_callers(&trace->frames, &sample.frames);
		} else {
			trace->frames = sample.frames;
			sample.frames = (fz_strings){ 0 };
		}
		fz_trace_free(&sample);
		ptrace(PTRACE_CONT, pid, 0, 0);
		usleep(SAMPLE_GAP_MICROSECONDS);
	}
}
