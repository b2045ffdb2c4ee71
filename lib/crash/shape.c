/* A message without what differs from one program to the next. */
#include "crash/crash.h"

#include <ctype.h>

enum { MOST_SHAPE = 120 };

void
fz_add_shape(struct fz_buf *out, const char *text, size_t len)
{
	static struct fz_regex *particular;
	struct fz_buf shape = { 0 };
	struct fz_match match;
	size_t from = 0, done = 0;

	if (!particular) /* quoted text, a number, or a folder or colour that simply goes */
		particular = fz_regex(
			"((?<!\\w)'[^']*'|\"[^\"]*\"|`[^`']*[`']|\xe2\x80\x98.*?\xe2\x80\x99)|"
			"((?<![\\w.])-?\\d[\\w.]*(?:(?<=[eE])[-+]\\d+)?)|"
			"[\\w.+~-]*(?:/[\\w.+~-]+)*/(?=\\w)|\x1b\\[[\\d;]*m");
	len = FZ_MIN(len, 8 * MOST_SHAPE);
	while (fz_search(particular, text, len, &from, &match)) {
		fz_buf_add(&shape, text + done, match.group[0].at - text - done);
		fz_buf_puts(&shape, match.group[1].at ? "'_'" : match.group[2].at ? "N" : "");
		done = from;
	}
	fz_buf_add(&shape, text + done, len - done);

	const char *start = shape.data + strspn(shape.data, " \t");
	len = fz_utf8_prefix(start, strcspn(start, "\r\n"), MOST_SHAPE);
	while (len && isspace((unsigned char)start[len - 1]))
		len--;
	fz_buf_printable(out, start, len);
	fz_buf_free(&shape);
}

static bool
is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

/* A plain word may be the message's own, unless the program declares it. */
static bool
is_from_program(struct fz_span word, struct fz_span code)
{
	FZ_PATTERN(plain, "^[a-z]+$");
	FZ_PATTERN(declaring, "\\b(?:fn|func|function|def|struct|class|enum|type|trait|mod|let|var|"
	                      "subroutine|module) +\\z");
	const char *end = code.at + code.len;
	bool is_plain = fz_matches(&plain, word, NULL);

	for (const char *at = code.at; (at = memmem(at, end - at, word.at, word.len)); at++) {
		size_t before = FZ_MIN(at - code.at, 16);

		if ((before && is_word(at[-1])) || (at + word.len < end && is_word(at[word.len])))
			continue;
		if (!is_plain ||
		    fz_matches(&declaring, (struct fz_span){ at - before, before }, NULL))
			return true;
	}
	return false;
}

void
fz_add_nameless_shape(struct fz_buf *out, struct fz_span message, struct fz_span code)
{
	/* Values, blocks and nodes, but not types such as i32. */
	FZ_PATTERN(numbered, "\\b([a-eghj-tv-z])\\d+\\b");
	FZ_PATTERN(name, "(?<=\\W)[A-Za-z_]\\w*");
	FZ_PATTERN(quoted, "`[^`\n]*`"); /* which may hold a lone apostrophe */
	struct fz_buf text = { 0 }, shape = { 0 };
	struct fz_match match;

	fz_buf_add(&text, message.at, message.len);
	fz_substitute(&text, &quoted, "``");
	fz_add_shape(&shape, fz_buf_text(&text), text.len);
	fz_substitute(&shape, &numbered, "$1N");
	struct fz_span rest = fz_buf_span(&shape);

	for (; fz_matches(&name, rest, &match); rest = fz_span_after(rest, match.group[0])) {
		struct fz_span word = match.group[0];
		bool is_number = word.len == 1 && *word.at == 'N';

		fz_buf_add(out, rest.at, word.at - rest.at);
		if (!is_number && code.len && is_from_program(word, code))
			fz_buf_putc(out, '_');
		else
			fz_buf_add(out, word.at, word.len);
	}
	fz_buf_add(out, rest.at, rest.len);
	fz_buf_free(&text);
	fz_buf_free(&shape);
}
