/* A child's output, time and memory. */
#include "process/watch.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#define FIRST_CENSUS 0.005 /* seconds. Most runs are over by then, and wake us only once */

bool
fz_start_child(struct fz_child *child, struct fz_launch launch)
{
	int out[2], err[2];

	if (pipe2(out, O_CLOEXEC) < 0 || pipe2(err, O_CLOEXEC) < 0)
		return false;
	launch.out = out[1];
	launch.err = err[1];
	launch.own_group = true;
	*child = (struct fz_child){ fz_launch(&launch), out[0], err[0] };
	close(out[1]);
	close(err[1]);
	fcntl(out[0], F_SETFL, O_NONBLOCK);
	fcntl(err[0], F_SETFL, O_NONBLOCK);
	return child->pid > 0;
}

static void
close_stream(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

void
fz_close_child(struct fz_child *child)
{
	close_stream(&child->out);
	close_stream(&child->err);
	child->pid = 0;
}

static void
drop_middle(struct fz_capture *capture, size_t head)
{
	struct fz_buf *bytes = &capture->bytes;

	if (bytes->len <= head + FZ_OUTPUT_TAIL)
		return;
	size_t middle = bytes->len - head - FZ_OUTPUT_TAIL;

	capture->dropped += middle;
	capture->checksum = crc32_z(capture->checksum, (Bytef *)bytes->data + head, middle);
	memmove(bytes->data + head, bytes->data + head + middle, FZ_OUTPUT_TAIL);
	fz_buf_cut(bytes, head + FZ_OUTPUT_TAIL);
}

static void
drain(int *fd, struct fz_capture *capture, size_t head)
{
	static char block[1 << 16];
	ssize_t got = sizeof block;

	/* Bounded, so that a flood cannot keep us from the clock. A pipe holds at most this. */
	for (int blocks = 0; *fd >= 0 && got == sizeof block && blocks < 16; blocks++) {
		got = read(*fd, block, sizeof block);
		if (got == 0)
			close_stream(fd);
		if (got <= 0)
			return;
		fz_buf_add(&capture->bytes, block, got);
		drop_middle(capture, head);
	}
}

struct fz_watch
fz_watch(struct fz_child *child, struct fz_limits limits, struct fz_outcome *outcome)
{
	double now = fz_now();

	fz_outcome_free(outcome);
	return (struct fz_watch){ child, limits, outcome, now, now + FIRST_CENSUS, -1 };
}

static enum fz_limit
check_limits(struct fz_watch *watch, double now)
{
	const struct fz_limits *limits = &watch->limits;
	struct fz_census census = fz_take_census(limits->counted, limits->memory);
	double elapsed = now - watch->start;

	limits->meanwhile(limits->data);
	watch->next_census = FZ_MIN(now + FZ_MIN(FZ_MAX(elapsed / 8, FIRST_CENSUS), 0.025),
	                            watch->start + limits->seconds);
	if (watch->first_cpu_ms < 0) /* a fork server's child may have run other programs */
		watch->first_cpu_ms = census.cpu_ms;
	watch->outcome->cpu_ms =
		FZ_MAX(watch->outcome->cpu_ms, census.cpu_ms - watch->first_cpu_ms);
	if (census.processes > FZ_MOST_PROCESSES)
		return FZ_PROCESS_LIMIT;
	if (census.bytes >= limits->memory)
		return FZ_MEMORY_LIMIT;
	if (elapsed >= limits->seconds)
		return FZ_TIME_LIMIT;
	return watch->outcome->cpu_ms >= limits->cpu_ms ? FZ_CPU_LIMIT : FZ_NO_LIMIT;
}

bool
fz_wait_for(struct fz_watch *watch, int fd)
{
	struct fz_child *child = watch->child;
	struct fz_outcome *outcome = watch->outcome;

	for (double now = fz_now(); !outcome->limit; now = fz_now()) {
		struct pollfd fds[] = {
			{ .fd = fd, .events = POLLIN },
			{ .fd = watch->limits.lifeline, .events = POLLRDHUP },
			{ .fd = child->out, .events = POLLIN },
			{ .fd = child->err, .events = POLLIN },
		};
		bool young = now < watch->start + FIRST_CENSUS;
		struct timespec wait = { 0, (long)(FZ_MAX(watch->next_census - now, 0) * 1e9) };

		ppoll(fds, young ? 1 : FZ_COUNT(fds), &wait, NULL);
		if (fds[1].revents)
			_exit(0); /* the tool has gone, and our supervisor cleans up */
		if (fds[2].revents)
			drain(&child->out, &outcome->out, watch->limits.output);
		if (fds[3].revents)
			drain(&child->err, &outcome->err, watch->limits.output);
		/* News from a child must not put off the census for ever. */
		if (fds[0].revents && now < watch->next_census + 0.1)
			return true;
		if ((now = fz_now()) >= watch->next_census)
			outcome->limit = check_limits(watch, now);
	}
	return false;
}

bool
fz_wait_for_news(struct fz_watch *watch)
{
	static int fd;
	struct signalfd_siginfo news;
	sigset_t child;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	if (!fd && (fd = signalfd(-1, &child, SFD_CLOEXEC)) < 0)
		fz_die("cannot wait for a process: %m");
	return fz_wait_for(watch, fd) && read(fd, &news, sizeof news) > 0;
}

int
fz_wait_for_exit(struct fz_watch *watch)
{
	struct rusage used, own;
	int status = 0;

	while (fz_wait_for_news(watch)) {
		if (wait4(watch->child->pid, &status, WNOHANG, &used) <= 0)
			continue;
		/* A peak between two censuses. A child's figure starts out as its parent's. */
		if ((size_t)used.ru_maxrss << 10 >= watch->limits.memory &&
		    getrusage(RUSAGE_SELF, &own) == 0 && used.ru_maxrss > own.ru_maxrss)
			watch->outcome->limit = FZ_MEMORY_LIMIT;
		break;
	}
	return status;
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
	drain(&watch->child->out, &outcome->out, watch->limits.output);
	drain(&watch->child->err, &outcome->err, watch->limits.output);
}

void
fz_outcome_free(struct fz_outcome *outcome)
{
	fz_buf_free(&outcome->out.bytes);
	fz_buf_free(&outcome->err.bytes);
	*outcome = (struct fz_outcome){ 0 };
}
