/* What compilers, runtimes and sanitizers print when they fail. */
#include "crash/forms.h"

#include <ctype.h>
#include <signal.h>

enum { MOST_FRAMES = 256, MOST_QUOTED = 200 };

static bool
search(struct fz_regex *regex, struct fz_span text, size_t *from, struct fz_match *match)
{
	return text.len && fz_search(regex, text.at, text.len, from, match);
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
read_format(const struct fz_frame_format *format, struct fz_span text, size_t from,
            fz_strings *frames)
{
	struct fz_match match;
	const char *last_end = NULL;

	while (search(format->match, text, &from, &match)) {
		struct fz_span name =
			match.group[match.group[2].at ? 2 : match.group[1].at != NULL];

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
read_frames(const struct fz_forms *forms, struct fz_span text, struct fz_failure *failure)
{
	size_t past_handler = 0;

	search(forms->rules[FZ_HANDLER], text, &past_handler, NULL);
	for (size_t i = 0; i < forms->formats.len && !failure->frames.len; i++) {
		read_format(&forms->formats.at[i], text, past_handler, &failure->frames);
		fz_trim_frames(forms, failure);
	}
	failure->overflow = search(forms->rules[FZ_OVERFLOW], text, NULL, NULL);
	failure->gaps = search(forms->rules[FZ_GAPS], text, NULL, NULL);
}

static void
add_quoted(struct fz_buf *headline, struct fz_span words)
{
	if (words.len)
		fz_buf_printable(headline, words.at,
		                 fz_utf8_prefix(words.at, words.len, MOST_QUOTED));
	fz_buf_replace(headline, "\n", " ");
}

/* $1 stands for a group as it is, and ~1 for its shape. */
static void
add_title(struct fz_buf *headline, const char *title, const struct fz_match *match,
          struct fz_span code)
{
	for (const char *c = title; *c; c++) {
		if (!strchr("$~", *c) || c[1] < '0' || c[1] > '7')
			fz_buf_putc(headline, *c);
		else if (*c++ == '$')
			add_quoted(headline, match->group[*c - '0']);
		else if (match->group[*c - '0'].len)
			fz_add_nameless_shape(headline, match->group[*c - '0'], code);
	}
	while (headline->len && headline->data[headline->len - 1] == ' ')
		fz_buf_cut(headline, headline->len - 1);
}

static void
add_crash_on(struct fz_buf *headline, struct fz_span text, const struct fz_match *match)
{
	const char *newline = memrchr(text.at, '\n', match->group[0].at - text.at);
	const char *line = newline ? newline + 1 : text.at;

	if (match->group[1].len)
		add_quoted(headline, match->group[1]);
	else
		fz_add_shape(headline, line, strcspn(line, "\n"));
}

static struct fz_buf
without_blanks(struct fz_span text)
{
	struct fz_buf rest = { 0 };

	fz_buf_room(&rest, text.len);
	for (size_t i = 0; i < text.len; i++)
		if (!isspace((unsigned char)text.at[i]))
			rest.data[rest.len++] = text.at[i];
	return rest;
}

/* A compiler that quotes the program, or a program that prints these words, has not failed. */
static bool
is_echo(struct fz_span found, struct fz_span code)
{
	FZ_PATTERN(words, "\\A(?:\\S+:\\d+(?::\\d+)?: |==\\d+==)?(.*)");
	struct fz_match line;

	fz_matches(&words, found, &line);
	struct fz_buf part = without_blanks(line.group[1]), whole = without_blanks(code);
	bool inside = memmem(whole.data, whole.len, part.data, part.len);

	fz_buf_free(&part);
	fz_buf_free(&whole);
	return inside;
}

static bool
find_banner(const struct fz_banner *banner, struct fz_span text, const struct fz_log *log,
            struct fz_match *match)
{
	size_t from = 0;

	if (banner->function && !search(banner->function, fz_span_of(log->function), NULL, NULL))
		return false;
	for (int tries = 0; tries < 100 && search(banner->match, text, &from, match); tries++)
		if (!banner->title || log->signal || !is_echo(match->group[0], log->code))
			return true;
	return false;
}

/* Gives how much of the text comes before the failure. */
static size_t
read_stream(const struct fz_forms *forms, const struct fz_log *log, bool is_stdout,
            struct fz_failure *failure)
{
	struct fz_span text = is_stdout ? log->out : log->err;
	struct fz_match match;

	for (size_t i = 0; text.len && !failure->kind && i < forms->banners.len; i++) {
		const struct fz_banner *banner = &forms->banners.at[i];

		if ((!log->signal && (banner->aborts || (!log->exit && !banner->on_success))) ||
		    (is_stdout && !banner->on_stdout) || !find_banner(banner, text, log, &match))
			continue;
		failure->kind = banner->memory ? FZ_OUT_OF_MEMORY : FZ_CRASHED;
		failure->deliberate = banner->title && !banner->on_success;
		if (banner->title)
			add_title(&failure->headline, banner->title, &match, log->code);
		else
			add_crash_on(&failure->headline, text, &match);
		failure->vague = banner->title && !*banner->title;
		if (!banner->traced)
			read_frames(forms, text, failure);
		return match.group[0].at - text.at;
	}
	return text.len;
}

static void
read_own_signature(const struct fz_log *log, struct fz_failure *failure)
{
	FZ_PATTERN(own, "^fz-signature: *(.+)");
	struct fz_match match;

	if (!(failure->named = fz_matches(&own, log->err, &match)))
		return;
	fz_buf_cut(&failure->headline, 0);
	add_quoted(&failure->headline, match.group[1]);
}

/* The line that begins before `end` may be the failure's own, so it is matched whole. */
static size_t
count_errors(const struct fz_forms *forms, struct fz_span text, size_t end)
{
	struct fz_match match;
	size_t count = 0, from = 0;

	while (search(forms->rules[FZ_ERROR], text, &from, &match) &&
	       match.group[0].at < text.at + end &&
	       (end == text.len ||
	        memchr(match.group[0].at, '\n', text.at + end - match.group[0].at)))
		count++;
	return count;
}

void
fz_read_failure(const struct fz_forms *forms, const struct fz_log *log, struct fz_failure *failure)
{
	fz_failure_free(failure);
	size_t err = read_stream(forms, log, false, failure),
	       out = read_stream(forms, log, true, failure);

	if (!failure->kind && !log->signal)
		return;
	failure->errors = count_errors(forms, log->err, err) + count_errors(forms, log->out, out);
	read_own_signature(log, failure);
}

void
fz_read_violation(const struct fz_forms *forms, const struct fz_log *log,
                  struct fz_failure *failure)
{
	FZ_PATTERN(message, "^[\\w.]*(?:Error|Exception)\\b.*|^.*\\berror\\b.*");
	struct fz_match match;

	fz_failure_free(failure);
	fz_buf_puts(&failure->headline, "violation");
	if (log->exit)
		fz_buf_printf(&failure->headline, " with exit %d", log->exit);
	if (fz_matches(&message, log->err, &match)) {
		fz_buf_puts(&failure->headline, ": ");
		fz_add_shape(&failure->headline, match.group[0].at, match.group[0].len);
	}
	read_frames(forms, log->err, failure);
	read_own_signature(log, failure);
}

static bool
is_fault(int signal)
{
	return (signal >= SIGILL && signal <= SIGFPE) || signal == SIGSEGV || signal == SIGSYS;
}

bool
fz_mentions_crash(const struct fz_forms *forms, const struct fz_log *log)
{
	FZ_PATTERN(hint, "Segmentation fault|Aborted|Illegal instruction|Bus error|"
	                 "Floating point exception|core dumped|\\b[Ss]ignal\\b|\\bSIG[A-Z]{3,4}\\b|"
	                 "(?:code|status):? (?:13[2-9]|-\\d)|internal compiler error");

	for (size_t i = 0; i < forms->banners.len; i++)
		if (forms->banners.at[i].aborts &&
		    search(forms->banners.at[i].match, log->err, NULL, NULL))
			return true;
	/* A shell adds 128 to the signal, and Python negates it. */
	return is_fault(log->exit - 128) || is_fault(256 - log->exit) ||
	       fz_matches(&hint, log->err, NULL);
}

void
fz_failure_free(struct fz_failure *failure)
{
	fz_buf_free(&failure->headline);
	fz_strings_free(&failure->frames);
	fz_strings_free(&failure->places);
	*failure = (struct fz_failure){ 0 };
}
