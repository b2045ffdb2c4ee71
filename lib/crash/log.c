/* What sanitizers, compilers and language runtimes print when they fail. */
#include "crash/crash.h"

#include <signal.h>

enum { MOST_FRAMES = 256 };

/*
 * The first row that matches decides. The headline is the label, then group 1 as it stands, then
 * the shape of group 2.
 */
static struct kind {
	int kind;
	const char *label;
	struct fz_pattern pattern;
	bool even_on_success, on_stdout_too;
} kinds[] = {
	{ FZ_OUT_OF_MEMORY, "out of memory",
	  .pattern = { .source =
	                       "^(?:==\\d+==(?!WARNING).*Sanitizer:? (?:out of memory|out-of-memory|allocator is out of "
	                       "memory|requested allocation size|failed to allocate|hard rss limit)|"
	                       "terminate called after throwing an instance of 'std::bad_alloc'|"
	                       "FATAL ERROR: .*out of memory|memory allocation of \\d+ bytes failed|"
	                       "fatal error: (?:runtime: )?out of memory|virtual memory exhausted|"
	                       "\\S+: out of memory allocating|LLVM ERROR: out of memory|MemoryError\\b)" } },
	{ FZ_CRASHED, "memory leak",
	  .pattern = { .source = "^==\\d+==ERROR: LeakSanitizer: detected memory leaks" } },
	{ FZ_CRASHED, "", .even_on_success = true,
	  .pattern = { .source =
	                       "^(?:==\\d+== ?)?(?:ERROR|WARNING): \\w+Sanitizer: (?:attempting )?(data race|[\\w-]+)" } },
	{ FZ_CRASHED, "undefined behaviour:", .even_on_success = true,
	  .pattern = { .source =
	                       "^(?:\\S+:\\d+(?::\\d+)?|<unknown>): runtime error: ()([^:\\n]*)" } },
	{ FZ_CRASHED, "assertion",
	  .pattern = { .source =
	                       "^\\S+: \\S+:\\d+: .*Assertion (`.{1,100}).*?(?<=') failed\\.$" } },
	{ FZ_CRASHED, "uncaught",
	  .pattern = { .source = "^terminate called after throwing an instance of '(.*)'" } },
	{ FZ_CRASHED, "internal compiler error:", .on_stdout_too = true,
	  .pattern = { .source =
	                       "(?i)internal compiler error(?:\\[\\w+])?\\W*(?:\\n\\W*)?(in [^,\\n]+,)?(.*)" } },
	{ FZ_CRASHED, "panic at",
	  .pattern = { .source =
	                       "^thread '.*' (?:\\(\\d+\\) )?panicked at (?:\\S*/)?(\\S+?:)\\d+:\\d+:\\n(.*)" } },
	{ FZ_CRASHED, "stack overflow",
	  .pattern = { .source = "^(?:thread '.*' (?:\\(\\d+\\) )?has overflowed its stack|"
	                         "runtime: goroutine stack exceeds)" } },
	{ FZ_CRASHED, "panic:",
	  .pattern = { .source =
	                       "^(?:panic|fatal error): ()(.*)(?=(?s:.){0,2000}?^goroutine \\d+ )" } },
	{ FZ_CRASHED, "fatal error:",
	  .pattern = { .source =
	                       "^(?:Fatal Python error: |FATAL ERROR: |# (?:Check failed|Fatal error): ?|"
	                       "LLVM ERROR: |fatal error: error in backend: |(?=UNREACHABLE executed)|"
	                       "(?=SystemError: ))()(.*)" } },
	{ FZ_CRASHED, "", .pattern = { .source = "^PLEASE submit a bug report to " } },
};

/* How each runtime prints a frame. The last group that took part is its name. */
static struct format {
	struct fz_pattern frame;
	bool outermost_first;
} formats[] = {
	/* sanitizers and LLVM; GCC; Rust; Go; Python; Python's fault handler; Node and Java */
	{ .frame = { .source = "^(?: +#\\d+ (?:0x[0-9a-f]+ )?+|#\\d+ 0x[0-9a-f]+ )"
	                       "(?: ?\\((?:\\S*/)?(\\S+\\+0x[0-9a-f]+)\\)|"
	                       "(?:in )?(.+?) (?:\\(\\S+\\+0x|\\S+:\\d|/))" } },
	{ .frame = { .source = "^0x[0-9a-f]+ ([A-Za-z_].*)" } },
	{ .frame = { .source = "^ +\\d+: +(?:0x[0-9a-f]+ - )?([<\\w].*)" } },
	{ .frame = { .source = "^(\\S+)\\(.*\\)\\n\\t\\S+:\\d+" } },
	{ .frame = { .source = "^  File \".*\", line \\d+, in (?!<module>)(.+)" },
	  .outermost_first = true },
	{ .frame = { .source = "^  File \".*\", line \\d+ in (?!<module>)(.+)" } },
	{ .frame = { .source = "^\\s+at (?:async |new )?([^\\s(]+) ?\\((?!node:)" } },
};

static bool
search(struct fz_pattern *pattern, struct fz_span text, size_t *from, struct fz_match *match)
{
	if (!text.len)
		return false;
	if (!pattern->regex)
		pattern->regex = fz_regex(pattern->source);
	return fz_search(pattern->regex, text.at, text.len, from, match);
}

static void
reverse(fz_strings *frames)
{
	for (size_t i = 0; i < frames->len / 2; i++) {
		char *frame = frames->at[i];

		frames->at[i] = frames->at[frames->len - 1 - i];
		frames->at[frames->len - 1 - i] = frame;
	}
}

/* Of several stacks, the failure's is the first, or the last where they are printed in reverse. */
static void
read_format(struct format *format, struct fz_span text, size_t from, fz_strings *frames)
{
	struct fz_match match;
	const char *last_end = NULL;

	while (search(&format->frame, text, &from, &match)) {
		struct fz_span name = match.group[2].at ? match.group[2] : match.group[1];

		if (last_end && memmem(last_end, match.group[0].at + 1 - last_end, "\n\n", 2)) {
			if (!format->outermost_first)
				break;
			fz_strings_free(frames);
		}
		last_end = match.group[0].at + match.group[0].len;
		if (frames->len == MOST_FRAMES && !format->outermost_first)
			break;
		FZ_PUSH(*frames, fz_copy(name.at, name.len));
	}
	if (format->outermost_first)
		reverse(frames);
}

static void
read_frames(struct fz_span text, struct fz_failure *failure)
{
	static struct fz_pattern overflow = {
		"stack-overflow|goroutine stack exceeds|^RecursionError|"
		"Maximum call stack size|StackOverflowError",
		NULL
	};
	/* LLVM and Rust start with the frames of the handler that prints the stack. */
	static struct fz_pattern handler = {
		"llvm::sys::PrintStackTrace(?:.*\\n){1,8}?.*(?:libc\\.so|__restore_rt).*|"
		"__rust_end_short_backtrace.*",
		NULL
	};
	size_t past_handler = 0;

	search(&handler, text, &past_handler, NULL);
	for (size_t i = 0; i < FZ_COUNT(formats) && !failure->frames.len; i++)
		read_format(&formats[i], text, past_handler, &failure->frames);
	failure->overflow = search(&overflow, text, NULL, NULL);
}

static void
add_words(struct fz_buf *headline, struct fz_span words, bool as_shape)
{
	if (!words.len)
		return;
	if (headline->len)
		fz_buf_putc(headline, ' ');
	if (as_shape)
		fz_add_shape(headline, words.at, words.len);
	else
		fz_buf_printable(headline, words.at, fz_utf8_prefix(words.at, words.len, 200));
}

/* A compiler that quotes the program, or a program that prints these words, has not failed. */
static bool
search_beyond_program(struct fz_pattern *pattern, struct fz_span text, struct fz_span code,
                      struct fz_match *match)
{
	size_t from = 0;

	for (int tries = 0; tries < 100 && search(pattern, text, &from, match); tries++) {
		struct fz_span found = match->group[0];
		const char *newline = memchr(found.at, '\n', found.len);

		if (!memmem(code.at, code.len, found.at,
		            newline ? (size_t)(newline - found.at) : found.len))
			return true;
	}
	return false;
}

static bool
read_kinds(struct fz_span text, bool is_stdout, const struct fz_log *log,
           struct fz_failure *failure)
{
	struct fz_match match;

	for (struct kind *kind = kinds; kind < kinds + FZ_COUNT(kinds); kind++) {
		if ((!log->exit && !log->signal && !kind->even_on_success) ||
		    (is_stdout && !kind->on_stdout_too) ||
		    !search_beyond_program(&kind->pattern, text, log->code, &match))
			continue;
		failure->kind = kind->kind;
		fz_buf_puts(&failure->headline, kind->label);
		add_words(&failure->headline, match.group[1], false);
		add_words(&failure->headline, match.group[2], true);
		return true;
	}
	return false;
}

static struct fz_span
line_around(struct fz_span text, const char *at)
{
	const char *start = memrchr(text.at, '\n', at - text.at);

	start = start ? start + 1 : text.at;
	return (struct fz_span){ start, strcspn(start, "\n") };
}

static bool
read_crash_on(const fz_regexes *crash_on, struct fz_span text, struct fz_failure *failure)
{
	struct fz_match match;

	for (size_t i = 0; text.len && i < crash_on->len; i++) {
		if (!fz_search(crash_on->at[i], text.at, text.len, NULL, &match))
			continue;
		failure->kind = FZ_CRASHED;
		if (match.group[1].len)
			add_words(&failure->headline, match.group[1], false);
		else
			add_words(&failure->headline, line_around(text, match.group[0].at), true);
		return true;
	}
	return false;
}

static void
read_own_signature(const struct fz_log *log, struct fz_failure *failure)
{
	static struct fz_pattern own = { "^fz-signature: *(.+)", NULL };
	struct fz_match match;

	if (!(failure->named = search(&own, log->err, NULL, &match)))
		return;
	fz_buf_cut(&failure->headline, 0);
	add_words(&failure->headline, match.group[1], false);
}

void
fz_read_failure(const struct fz_log *log, const fz_regexes *crash_on, struct fz_failure *failure)
{
	fz_failure_free(failure);
	if (read_kinds(log->err, false, log, failure) || read_crash_on(crash_on, log->err, failure))
		read_frames(log->err, failure);
	else if (read_kinds(log->out, true, log, failure) ||
	         read_crash_on(crash_on, log->out, failure))
		read_frames(log->out, failure);
	if (failure->kind || log->signal)
		read_own_signature(log, failure);
}

void
fz_read_violation(const struct fz_log *log, struct fz_failure *failure)
{
	static struct fz_pattern message = { "^[\\w.]*(?:Error|Exception)\\b.*|^.*\\berror\\b.*",
		                             NULL };
	struct fz_match match;

	fz_failure_free(failure);
	fz_buf_puts(&failure->headline, "violation");
	if (log->exit)
		fz_buf_printf(&failure->headline, " with exit %d", log->exit);
	if (search(&message, log->err, NULL, &match)) {
		fz_buf_putc(&failure->headline, ':');
		add_words(&failure->headline, match.group[0], true);
	}
	read_frames(log->err, failure);
	read_own_signature(log, failure);
}

static bool
is_fault(int signal)
{
	return (signal >= SIGILL && signal <= SIGFPE) || signal == SIGSEGV || signal == SIGSYS;
}

bool
fz_mentions_crash(const struct fz_log *log)
{
	static struct fz_pattern hint = {
		"Segmentation fault|Aborted|Illegal instruction|Bus error|"
		"Floating point exception|core dumped|\\b[Ss]ignal\\b|"
		"\\bSIG[A-Z]{3,4}\\b|(?:code|status):? (?:13[2-9]|-\\d)|"
		"internal compiler error",
		NULL
	};

	/* A shell adds 128 to the signal, and Python negates it. */
	return is_fault(log->exit - 128) || is_fault(256 - log->exit) ||
	       search(&hint, log->err, NULL, NULL);
}

void
fz_failure_free(struct fz_failure *failure)
{
	fz_buf_free(&failure->headline);
	fz_strings_free(&failure->frames);
	*failure = (struct fz_failure){ 0 };
}
