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
	*trace = (struct fz_trace){ 0 };
}

static bool
is_crash_signal(int signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
	       signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
}

struct fault {
	pid_t thread;
	bool by_hardware;
};

static void
note_fault(pid_t thread, int signal, struct fault *last, struct fz_trace *trace)
{
	siginfo_t info;

	if (ptrace(PTRACE_GETSIGINFO, thread, 0, &info) < 0)
		return;
	/* A crash handler that raises the signal again, or a shell that passes it on, says nothing
	 * new. */
	if (info.si_code <= 0 && (trace->fatal || (last->by_hardware && last->thread == thread &&
	                                           (signal == trace->signal || trace->overflow))))
		return;
	uintptr_t top = fz_stack_pointer(thread), address = (uintptr_t)info.si_addr;

	*last = (struct fault){ thread, info.si_code > 0 };
	fz_strings_free(&trace->frames);
	fz_unwind(thread, &trace->frames);
	trace->signal = signal;
	trace->overflow = signal == SIGSEGV && last->by_hardware && address + (1 << 16) > top &&
	                  address < top + (1 << 20);
}

static void
resume(pid_t thread, int status, struct fault *last, struct fz_trace *trace)
{
	int signal = WSTOPSIG(status), event = status >> 16;

	trace->forked |= event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK;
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
	                    PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
	pid_t first = watch->child->pid;
	struct fault last = { 0 };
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
		fz_strings sample = { 0 };

		fz_unwind(pid, i ? &sample : &trace->frames);
		if (i)
			keep_common_callers(&trace->frames, &sample);
		fz_strings_free(&sample);
		ptrace(PTRACE_CONT, pid, 0, 0);
		usleep(SAMPLE_GAP_MICROSECONDS);
	}
}
