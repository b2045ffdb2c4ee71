/* Starting one confined process, and watching its output, time and memory. */
#include "run/private.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HEAD = FZ_OUTPUT_HEAD, TAIL = FZ_OUTPUT_TAIL, CONTROL_FD = 198, STATUS_FD = 199 };

#define FIRST_CENSUS 0.005 /* seconds. Most runs are over by then, and wake us only once */
#define LEAST_SLOW_MS 10

/* In the child of vfork, which may only make system calls. */
static void
become(const struct fz_worker *worker, const struct fz_command *command, char **env,
       const int *outputs, const int *server_fds, bool traced)
{
	sigset_t none;

	setpgid(0, 0);
	dup2(worker->input_fd, STDIN_FILENO);
	dup2(outputs[0], STDOUT_FILENO);
	dup2(outputs[1], STDERR_FILENO);
	if (server_fds) {
		dup2(server_fds[0], CONTROL_FD);
		dup2(server_fds[1], STATUS_FD);
	}
	if (traced)
		ptrace(PTRACE_TRACEME, 0, 0, 0);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (fz_apply_ruleset(worker->ruleset))
		execve(command->path, command->argv.at, env);
}

struct fz_process
fz_spawn(struct fz_worker *worker, const struct fz_command *command, char **env,
         const int *server_fds, bool traced)
{
	volatile int cause = 0;
	int out[2], err[2];

	if (pipe2(out, O_CLOEXEC) < 0 || pipe2(err, O_CLOEXEC) < 0)
		fz_die("cannot make a pipe: %s", strerror(errno));
	/* NOLINTBEGIN(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork): posix_spawn cannot confine
	 */
	pid_t pid = vfork();
	if (pid == 0) {
		become(worker, command, env, (int[]){ out[1], err[1] }, server_fds, traced);
		cause = errno;
		_exit(127);
	}
	/* NOLINTEND(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork) */
	if (pid < 0 || cause)
		fz_die("cannot start %s: %s%s", command->path, strerror(pid < 0 ? errno : cause),
		       cause == ENOENT || cause == ENOEXEC
		               ? "; check its #! line, if it is a script"
		               : "");
	close(out[1]);
	close(err[1]);
	fcntl(out[0], F_SETFL, O_NONBLOCK);
	fcntl(err[0], F_SETFL, O_NONBLOCK);
	return (struct fz_process){ pid, out[0], err[0] };
}

static void
close_stream(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

void
fz_close_process(struct fz_process *process)
{
	close_stream(&process->out);
	close_stream(&process->err);
	process->pid = 0;
}

static void
drop_middle(struct fz_buf *bytes)
{
	memmove(bytes->data + HEAD, bytes->data + bytes->len - TAIL, TAIL);
	fz_buf_cut(bytes, HEAD + TAIL);
}

static void
drain(int *fd, struct fz_capture *capture)
{
	static char block[TAIL];
	ssize_t got = sizeof block;

	/* Bounded, so that a flood cannot keep us from the clock. A pipe holds at most this. */
	for (int blocks = 0; *fd >= 0 && got == sizeof block && blocks < 16; blocks++) {
		got = read(*fd, block, sizeof block);
		if (got == 0)
			close_stream(fd);
		if (got <= 0)
			return;
		capture->total += got;
		fz_buf_add(&capture->bytes, block, got);
		if (capture->bytes.len > 2 * HEAD)
			drop_middle(&capture->bytes);
	}
}

struct fz_watch
fz_watch(struct fz_worker *worker, struct fz_process *process, struct fz_outcome *outcome,
         double timeout)
{
	double now = fz_now();

	return (struct fz_watch){ worker, process, outcome, now, timeout, now + FIRST_CENSUS,
		                  -1,     false };
}

void
fz_send_replies(struct fz_worker *worker)
{
	if (!fz_write_fd(worker->socket, worker->replies.data, worker->replies.len))
		_exit(0); /* the tool has gone, and our keeper cleans up */
	fz_buf_cut(&worker->replies, 0);
}

/* By CPU time, so that a busy machine does not make programs look slow. */
static bool
out_of_patience(struct fz_watch *watch, double cpu_ms)
{
	const struct fz_worker *worker = watch->worker;

	if (watch->first_cpu_ms < 0)
		watch->first_cpu_ms = cpu_ms;
	if (!watch->impatient || cpu_ms - watch->first_cpu_ms <
	                                 FZ_MAX(FZ_SLOW_FACTOR * worker->typical_ms, LEAST_SLOW_MS))
		return false;
	watch->outcome->slow = true;
	return worker->slow_ms + watch->timeout * 1000 >
	       worker->total_ms * worker->target->patience / 100;
}

static enum fz_limit
check_limits(struct fz_watch *watch, double now)
{
	struct fz_worker *worker = watch->worker;
	struct fz_census census = fz_take_census(worker->server.process.pid);
	double elapsed = now - watch->start;

	fz_send_replies(worker); /* earlier results need not wait for this one */
	watch->next_census = FZ_MIN(now + FZ_MIN(FZ_MAX(elapsed / 8, FIRST_CENSUS), 0.025),
	                            watch->start + watch->timeout);
	if (census.processes > FZ_MOST_PROCESSES)
		return FZ_PROCESS_LIMIT;
	if (census.bytes >> 20 >= (size_t)worker->target->memory)
		return FZ_MEMORY_LIMIT;
	if (elapsed >= watch->timeout)
		return FZ_TIME_LIMIT;
	return out_of_patience(watch, census.cpu_ms) ? FZ_PATIENCE_LIMIT : FZ_NO_LIMIT;
}

bool
fz_wait_for(struct fz_watch *watch, int fd)
{
	struct fz_process *process = watch->process;
	struct fz_outcome *outcome = watch->outcome;

	for (double now = fz_now(); !outcome->limit; now = fz_now()) {
		struct pollfd fds[] = {
			{ .fd = fd, .events = POLLIN },
			{ .fd = watch->worker->socket, .events = POLLRDHUP },
			{ .fd = process->out, .events = POLLIN },
			{ .fd = process->err, .events = POLLIN },
		};
		bool young = now < watch->start + FIRST_CENSUS;
		struct timespec wait = { 0, (long)(FZ_MAX(watch->next_census - now, 0) * 1e9) };

		ppoll(fds, young ? 1 : FZ_COUNT(fds), &wait, NULL);
		if (fds[1].revents)
			_exit(0); /* the tool has gone, and our keeper cleans up */
		if (fds[2].revents)
			drain(&process->out, &outcome->out);
		if (fds[3].revents)
			drain(&process->err, &outcome->err);
		/* News from a child must not put off the census for ever. */
		if (fds[0].revents && now < watch->next_census + 0.1)
			return true;
		if ((now = fz_now()) >= watch->next_census)
			outcome->limit = check_limits(watch, now);
	}
	return false;
}

bool
fz_wait_for_child(struct fz_watch *watch)
{
	struct signalfd_siginfo news;
	int fd = watch->worker->signal_fd;

	return fz_wait_for(watch, fd) && read(fd, &news, sizeof news) > 0;
}

static void
finish_capture(const struct fz_worker *worker, int *fd, struct fz_capture *capture)
{
	struct fz_buf *bytes = &capture->bytes;

	drain(fd, capture);
	if (bytes->len > HEAD + TAIL)
		drop_middle(bytes);
	/* The folder's name is random, and would make equal outputs differ. */
	size_t dropped = capture->total - bytes->len;
	fz_buf_replace(bytes, worker->scratch_prefix, "");
	capture->total = bytes->len + dropped;
}

void
fz_end_watch(struct fz_watch *watch, int wait_status)
{
	struct fz_outcome *outcome = watch->outcome;

	outcome->ms = (fz_now() - watch->start) * 1000;
	outcome->exit = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 0;
	outcome->signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
	if (outcome->limit) {
		outcome->exit = 0;
		outcome->signal = SIGKILL;
	}
	finish_capture(watch->worker, &watch->process->out, &outcome->out);
	finish_capture(watch->worker, &watch->process->err, &outcome->err);
}

void
fz_outcome_free(struct fz_outcome *outcome)
{
	fz_buf_free(&outcome->out.bytes);
	fz_buf_free(&outcome->err.bytes);
	*outcome = (struct fz_outcome){ 0 };
}
