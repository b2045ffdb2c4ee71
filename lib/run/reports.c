/* What sanitizers, compilers and language runtimes print when they fail. */
#include "run/private.h"

enum { MOST_FRAMES = 256 };

struct pattern {
	const char *text;
	struct fz_regex *regex;
};

/*
 * The first row that matches decides. The headline is the label, then group 1 as it stands, then
 * the shape of group 2.
 */
static struct kind {
	enum fz_verdict verdict;
	const char *label;
	struct pattern pattern;
	bool even_on_success, on_stdout_too;
} kinds[] = {
	{ FZ_OOM, "out of memory",
	  .pattern = { .text = "^(?:==\\d+==(?!WARNING).*Sanitizer:? (?:out of memory|out-of-memory|allocator is out of "
	                       "memory|requested allocation size|failed to allocate|hard rss limit)|"
	                       "terminate called after throwing an instance of 'std::bad_alloc'|"
	                       "FATAL ERROR: .*out of memory|memory allocation of \\d+ bytes failed|"
	                       "fatal error: (?:runtime: )?out of memory|virtual memory exhausted|"
	                       "\\S+: out of memory allocating|LLVM ERROR: out of memory|MemoryError\\b)" } },
	{ FZ_CRASH, "memory leak",
	  .pattern = { .text = "^==\\d+==ERROR: LeakSanitizer: detected memory leaks" } },
	{ FZ_CRASH, "", .even_on_success = true,
	  .pattern = { .text = "^(?:==\\d+== ?)?(?:ERROR|WARNING): \\w+Sanitizer: (?:attempting )?(data race|[\\w-]+)" } },
	{ FZ_CRASH, "undefined behaviour:", .even_on_success = true,
	  .pattern = { .text = "^(?:\\S+:\\d+(?::\\d+)?|<unknown>): runtime error: ()([^:\\n]*)" } },
	{ FZ_CRASH, "assertion",
	  .pattern = { .text = "^\\S+: \\S+:\\d+: .*Assertion (`.{1,100}).*?(?<=') failed\\.$" } },
	{ FZ_CRASH, "uncaught",
	  .pattern = { .text = "^terminate called after throwing an instance of '(.*)'" } },
	{ FZ_CRASH, "internal compiler error:", .on_stdout_too = true,
	  .pattern = { .text = "(?i)internal compiler error(?:\\[\\w+])?\\W*(?:\\n\\W*)?(in [^,\\n]+,)?(.*)" } },
	{ FZ_CRASH, "panic at",
	  .pattern = { .text = "^thread '.*' (?:\\(\\d+\\) )?panicked at (?:\\S*/)?(\\S+?:)\\d+:\\d+:\\n(.*)" } },
	{ FZ_CRASH, "stack overflow",
	  .pattern = { .text = "^(?:thread '.*' (?:\\(\\d+\\) )?has overflowed its stack|"
	                       "runtime: goroutine stack exceeds)" } },
	{ FZ_CRASH, "panic:",
	  .pattern = { .text = "^(?:panic|fatal error): ()(.*)(?=(?s:.){0,2000}?^goroutine \\d+ )" } },
	{ FZ_CRASH, "fatal error:",
	  .pattern = { .text = "^(?:Fatal Python error: |FATAL ERROR: |# (?:Check failed|Fatal error): ?|"
	                       "LLVM ERROR: |fatal error: error in backend: |(?=UNREACHABLE executed)|"
	                       "(?=SystemError: ))()(.*)" } },
	{ FZ_CRASH, "", .pattern = { .text = "^PLEASE submit a bug report to " } },
};

/* How each runtime prints a frame. The last group that took part is its name. */
static struct format {
	struct pattern frame;
	bool outermost_first;
} formats[] = {
	/* sanitizers and LLVM; GCC; Rust; Go; Python; Python's fault handler; Node and Java */
	{ .frame = { .text = "^(?: +#\\d+ (?:0x[0-9a-f]+ )?+|#\\d+ 0x[0-9a-f]+ )"
	                     "(?: ?\\((?:\\S*/)?(\\S+\\+0x[0-9a-f]+)\\)|"
	                     "(?:in )?(.+?) (?:\\(\\S+\\+0x|\\S+:\\d|/))" } },
	{ .frame = { .text = "^0x[0-9a-f]+ ([A-Za-z_].*)" } },
	{ .frame = { .text = "^ +\\d+: +(?:0x[0-9a-f]+ - )?([<\\w].*)" } },
	{ .frame = { .text = "^(\\S+)\\(.*\\)\\n\\t\\S+:\\d+" } },
	{ .frame = { .text = "^  File \".*\", line \\d+, in (?!<module>)(.+)" },
	  .outermost_first = true },
	{ .frame = { .text = "^  File \".*\", line \\d+ in (?!<module>)(.+)" } },
	{ .frame = { .text = "^\\s+at (?:async |new )?([^\\s(]+) ?\\((?!node:)" } },
};

static bool
search(struct pattern *pattern, const struct fz_buf *text, size_t *from, struct fz_match *match)
{
	if (!text->len)
		return false;
	if (!pattern->regex)
		pattern->regex = fz_regex(pattern->text);
	return fz_search(pattern->regex, text->data, text->len, from, match);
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
read_format(struct format *format, const struct fz_buf *text, size_t from, fz_strings *frames)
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
		fz_add_frame(frames, name.at, name.len);
	}
	if (format->outermost_first)
		reverse(frames);
}

static void
read_frames(const struct fz_buf *text, struct fz_report *report)
{
	static struct pattern overflow = { "stack-overflow|goroutine stack exceeds|^RecursionError|"
		                           "Maximum call stack size|StackOverflowError",
		                           NULL };
	/* LLVM and Rust start with the frames of the handler that prints the stack. */
	static struct pattern handler = {
		"llvm::sys::PrintStackTrace(?:.*\\n){1,8}?.*(?:libc\\.so|__restore_rt).*|"
		"__rust_end_short_backtrace.*",
		NULL
	};
	size_t past_handler = 0;

	search(&handler, text, &past_handler, NULL);
	for (size_t i = 0; i < FZ_COUNT(formats) && !report->stack.frames.len; i++)
		read_format(&formats[i], text, past_handler, &report->stack.frames);
	report->stack.overflow = search(&overflow, text, NULL, NULL);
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
search_beyond_program(struct pattern *pattern, const struct fz_buf *text,
                      const struct fz_program *program, struct fz_match *match)
{
	size_t from = 0;

	for (int tries = 0; tries < 100 && search(pattern, text, &from, match); tries++) {
		struct fz_span found = match->group[0];
		const char *newline = memchr(found.at, '\n', found.len);

		if (!memmem(fz_code(program)->data, fz_code(program)->len, found.at,
		            newline ? (size_t)(newline - found.at) : found.len))
			return true;
	}
	return false;
}

static bool
read_kinds(const struct fz_buf *text, bool is_stdout, bool failed, const struct fz_program *program,
           struct fz_report *report)
{
	struct fz_match match;

	for (struct kind *kind = kinds; kind < kinds + FZ_COUNT(kinds); kind++) {
		if ((!failed && !kind->even_on_success) || (is_stdout && !kind->on_stdout_too) ||
		    !search_beyond_program(&kind->pattern, text, program, &match))
			continue;
		report->verdict = kind->verdict;
		fz_buf_puts(&report->headline, kind->label);
		add_words(&report->headline, match.group[1], false);
		add_words(&report->headline, match.group[2], true);
		return true;
	}
	return false;
}

static struct fz_span
line_around(const struct fz_buf *text, const char *at)
{
	const char *start = memrchr(text->data, '\n', at - text->data);

	start = start ? start + 1 : text->data;
	return (struct fz_span){ start, strcspn(start, "\n") };
}

static bool
read_crash_on(const struct fz_target *target, const struct fz_buf *text, struct fz_report *report)
{
	struct fz_match match;

	for (size_t i = 0; text->len && i < target->crash_on.len; i++) {
		if (!fz_search(target->crash_on.at[i], text->data, text->len, NULL, &match))
			continue;
		report->verdict = FZ_CRASH;
		if (match.group[1].len)
			add_words(&report->headline, match.group[1], false);
		else
			add_words(&report->headline, line_around(text, match.group[0].at), true);
		return true;
	}
	return false;
}

static void
read_own_signature(const struct fz_outcome *outcome, struct fz_report *report)
{
	static struct pattern own = { "^fz-signature: *(.+)", NULL };
	struct fz_match match;

	if (!(report->named = search(&own, &outcome->err.bytes, NULL, &match)))
		return;
	fz_buf_cut(&report->headline, 0);
	add_words(&report->headline, match.group[1], false);
}

void
fz_read_report(const struct fz_target *target, const struct fz_outcome *outcome,
               const struct fz_program *program, struct fz_report *report)
{
	const struct fz_buf *err = &outcome->err.bytes, *out = &outcome->out.bytes;
	bool failed = outcome->exit || outcome->signal;

	fz_report_free(report);
	if (read_kinds(err, false, failed, program, report) || read_crash_on(target, err, report))
		read_frames(err, report);
	else if (read_kinds(out, true, failed, program, report) ||
	         read_crash_on(target, out, report))
		read_frames(out, report);
	if (report->verdict || outcome->signal)
		read_own_signature(outcome, report);
}

void
fz_read_violation(const struct fz_outcome *outcome, struct fz_report *report)
{
	static struct pattern message = { "^[\\w.]*(?:Error|Exception)\\b.*|^.*\\berror\\b.*",
		                          NULL };
	const struct fz_buf *err = &outcome->err.bytes;
	struct fz_match match;

	fz_report_free(report);
	fz_buf_puts(&report->headline, "violation");
	if (outcome->exit)
		fz_buf_printf(&report->headline, " with exit %d", outcome->exit);
	if (search(&message, err, NULL, &match)) {
		fz_buf_putc(&report->headline, ':');
		add_words(&report->headline, match.group[0], true);
	}
	read_frames(err, report);
	read_own_signature(outcome, report);
}

bool
fz_hints_at_crash(const struct fz_outcome *outcome)
{
	static struct pattern hint = { "Segmentation fault|Aborted|Illegal instruction|Bus error|"
		                       "Floating point exception|core dumped|\\b[Ss]ignal\\b|"
		                       "\\bSIG[A-Z]{3,4}\\b|(?:code|status):? (?:13[2-9]|-\\d)|"
		                       "internal compiler error",
		                       NULL };

	return (outcome->exit > 128 && fz_is_crash_signal(outcome->exit - 128)) ||
	       (outcome->exit > 128 && fz_is_crash_signal(256 - outcome->exit)) ||
	       search(&hint, &outcome->err.bytes, NULL, NULL);
}

void
fz_report_free(struct fz_report *report)
{
	fz_buf_free(&report->headline);
	fz_stack_free(&report->stack);
	*report = (struct fz_report){ 0 };
}
