/* What goes into prompts: texts cut to size, fenced code and topics. */
#include "core/pattern.h"
#include "model/model.h"

#include <ctype.h>

/* In quarters of a token. Words take one for every few letters, and other bytes up to one each. */
static size_t
cost_at(const char *text, size_t at)
{
	unsigned char c = text[at];

	if (c == ' ' || (islower(c) && at && isalpha((unsigned char)text[at - 1])))
		return 1;
	return c >= 0x80 || isalpha(c) ? 3 : 4;
}

size_t
fz_estimate_tokens(const char *text)
{
	size_t quarters = 0;

	for (size_t at = 0; text[at]; at++)
		quarters += cost_at(text, at);
	return (quarters + 3) / 4;
}

char *
fz_excerpt(const char *bytes, size_t len, size_t tokens)
{
	struct fz_buf text = { 0 };
	size_t end = 0;

	fz_buf_printable(&text, bytes, FZ_MIN(len, 4 * tokens + 4));
	fz_buf_replace(&text, "\\x0d\n", "\n");
	for (size_t quarters = 0;
	     end < text.len && (quarters += cost_at(text.data, end)) <= 4 * tokens;)
		end++;

	const char *newline =
		end < text.len ? memrchr(text.data + end / 2, '\n', end - end / 2) : NULL;
	fz_buf_cut(&text, newline ? (size_t)(newline + 1 - text.data)
	                          : fz_utf8_prefix(text.data, text.len, end));
	return text.data;
}

char *
fz_fenced(const char *code, const char *lang)
{
	struct fz_buf fence = { 0 };
	size_t len = strlen(code);

	for (fz_buf_puts(&fence, "```"); strstr(code, fence.data);)
		fz_buf_putc(&fence, '`');
	char *block = fz_format("%s%s\n%s%s%s", fence.data, lang ? lang : "", code,
	                        len && code[len - 1] == '\n' ? "" : "\n", fence.data);
	fz_buf_free(&fence);
	return block;
}

fz_strings
fz_load_topics(const char *path)
{
	FZ_PATTERN(line, "\\S(?:.*\\S)?");
	char *text = fz_load_text(path);
	struct fz_span rest = fz_span_of(text);
	fz_strings topics = { 0 };

	for (struct fz_match match; fz_matches(&line, rest, &match);
	     rest = fz_span_after(rest, match.group[0]))
		FZ_PUSH(topics, fz_copy(match.group[0].at, match.group[0].len));
	if (!topics.len)
		fz_die("%s: no topics; expected one on each line", path);
	free(text);
	return topics;
}
