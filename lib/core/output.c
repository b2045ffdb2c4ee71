/* Standard output in whole lines, whichever way the program ends. */
#include "core/core.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { FLUSH_AT = 32768, GRACE_SECONDS = 2 };

static struct fz_buf pending;
static void (*cleanups[4])(void);
static atomic_int busy, caught; /* a signal that arrives while `pending` is in use has to wait */
static atomic_int lingering;

static void
clean_up(void)
{
	for (size_t i = 0; i < FZ_COUNT(cleanups); i++) {
		void (*cleanup)(void) = cleanups[i];

		cleanups[i] = NULL;
		if (cleanup)
			cleanup();
	}
}

static void
end_by_signal(void)
{
	sigset_t all;

	clean_up();
	signal(caught, SIG_DFL);
	sigfillset(&all);
	sigprocmask(SIG_UNBLOCK, &all, NULL);
	raise(caught);
}

static void
set_idle(void)
{
	busy = 0;
	if (!caught || lingering)
		return;
	fz_write_lines(STDOUT_FILENO, fz_buf_text(&pending), pending.len);
	end_by_signal();
}

static void
on_signal(int number)
{
	if (number == SIGALRM) /* the reader has stalled */
		end_by_signal();
	if (caught)
		return;
	caught = number;
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	alarm(GRACE_SECONDS);
	if (!busy)
		set_idle();
}

void
fz_catch_signals(void)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP };

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	for (size_t i = 0; i < FZ_COUNT(endings); i++) {
		struct sigaction old;

		sigaction(endings[i], NULL, &old);
		if (old.sa_handler != SIG_IGN) /* as under nohup */
			sigaction(endings[i], &(struct sigaction){ .sa_handler = on_signal }, NULL);
	}
}

void
fz_linger(bool on)
{
	lingering = on;
	set_idle();
}

bool
fz_interrupted(void)
{
	return caught;
}

void
fz_on_end(void (*cleanup)(void))
{
	size_t at = 0;

	if (!cleanups[0])
		atexit(clean_up);
	while (cleanups[at] && cleanups[at] != cleanup && at + 1 < FZ_COUNT(cleanups))
		at++;
	cleanups[at] = cleanup;
}

void
fz_forget_cleanups(void)
{
	memset(cleanups, 0, sizeof cleanups);
}

void
fz_flush(void)
{
	if (!pending.len)
		return;
	busy = 1;
	bool ok = fz_write_lines(STDOUT_FILENO, pending.data, pending.len);
	int cause = errno;
	pending.len = 0;
	set_idle();
	if (ok)
		return;
	if (cause != EPIPE)
		fz_warn("cannot write the output: %s", strerror(cause));
	int status = fz_finish();
	clean_up();
	_exit(status);
}

void
fz_print(const char *text, size_t len)
{
	busy = 1;
	fz_buf_add(&pending, text, len);
	if (!len || text[len - 1] != '\n')
		fz_buf_putc(&pending, '\n');
	set_idle();
	if (pending.len >= FLUSH_AT)
		fz_flush();
}
