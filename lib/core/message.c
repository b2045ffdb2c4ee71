/* Messages on stderr, and the exit status that they add up to. */
#include "core/core.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

bool fz_quiet;
static enum fz_status final_status;
static bool progress_shown;

const char *
fz_tool(void)
{
	return program_invocation_short_name;
}

double
fz_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void
erase_progress(void)
{
	if (progress_shown)
		fputs("\r\033[K", stderr);
	progress_shown = false;
}

/* One write, so that the messages of a pipeline do not interleave. */
FZ_PRINTF(2, 0) static void say(char end, const char *format, va_list args)
{
	struct fz_buf raw = { 0 }, line = { 0 };

	fz_buf_vprintf(&raw, format, args);
	fz_buf_printf(&line, "%s: ", fz_tool());
	fz_buf_printable(&line, raw.data, raw.len);
	fz_buf_putc(&line, end);
	erase_progress();
	fz_write_fd(STDERR_FILENO, line.data, line.len);
	fz_buf_free(&raw);
	fz_buf_free(&line);
}

#define SAY(end, format)                \
	do {                            \
		va_list args;           \
		va_start(args, format); \
		say(end, format, args); \
		va_end(args);           \
	} while (0)

static bool dying;

/* LeakSanitizer's hook. What was in use when we died is no leak, though its pointer may be gone. */
int __lsan_is_turned_off(void); /* NOLINT(bugprone-reserved-identifier) */

int
__lsan_is_turned_off(void)
{
	return dying;
}

void
fz_die(const char *format, ...)
{
	SAY('\n', format);
	fz_flush();
	dying = true;
	exit(FZ_CANNOT_START);
}

void
fz_warn(const char *format, ...)
{
	SAY('\n', format);
	fz_raise_status(FZ_SOME_FAILED);
}

void
fz_warn_once(const char *place, const char *message)
{
	static struct fz_map said;

	if (fz_is_new(&said, message))
		fz_warn("%s%s%s", place ? place : "", place ? ": " : "", message);
}

void
fz_notice(const char *format, ...)
{
	if (!fz_quiet)
		SAY('\n', format);
}

void
fz_progress(const char *format, ...)
{
	static double next;
	double now = fz_now();

	if (fz_quiet || now < next)
		return;
	/* The first call only starts the clock, so that quick runs show nothing. */
	if (next > 0 && isatty(STDERR_FILENO)) {
		SAY('\r', format);
		progress_shown = true;
	}
	next = now + 0.5;
}

void
fz_raise_status(enum fz_status status)
{
	if (final_status != FZ_CANNOT_START && (status > final_status || status == FZ_CANNOT_START))
		final_status = status;
}

int
fz_finish(void)
{
	erase_progress();
	fz_flush();
	return final_status;
}
