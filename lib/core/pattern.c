#include "core/pattern.h"

#include <ctype.h>

struct fz_span
fz_span_of(const char *string)
{
	return (struct fz_span){ string ? string : "", string ? strlen(string) : 0 };
}

struct fz_span
fz_buf_span(const struct fz_buf *buf)
{
	return (struct fz_span){ fz_buf_text(buf), buf->len };
}

struct fz_span
fz_span_after(struct fz_span text, struct fz_span part)
{
	return (struct fz_span){ part.at + part.len, text.at + text.len - part.at - part.len };
}

bool
fz_is_blank(struct fz_span text)
{
	for (size_t i = 0; i < text.len; i++)
		if (!isspace((unsigned char)text.at[i]))
			return false;
	return true;
}

bool
fz_take_line(struct fz_span *rest, struct fz_span *line)
{
	if (!rest->len)
		return false;
	const char *newline = memchr(rest->at, '\n', rest->len);

	*line = (struct fz_span){ rest->at, newline ? (size_t)(newline - rest->at) : rest->len };
	*rest = fz_span_after(*rest, (struct fz_span){ line->at, line->len + (newline != NULL) });
	return true;
}

void
fz_buf_line(struct fz_buf *buf, struct fz_span line)
{
	fz_buf_add(buf, line.at, line.len);
	fz_buf_putc(buf, '\n');
}

void
fz_buf_dedented(struct fz_buf *buf, struct fz_span text)
{
	const char *first = NULL, *end = NULL;
	size_t margin = SIZE_MAX;
	struct fz_span line;

	for (struct fz_span rest = text; fz_take_line(&rest, &line);) {
		size_t shared = 0;

		if (fz_is_blank(line))
			continue;
		first = first ? first : line.at;
		end = line.at + line.len;
		while (shared < margin && isblank((unsigned char)line.at[shared]) &&
		       line.at[shared] == first[shared])
			shared++;
		margin = shared;
	}
	if (!first)
		return;
	for (struct fz_span rest = { first, end - first }; fz_take_line(&rest, &line);)
		fz_buf_line(buf, fz_span_after(line, (struct fz_span){ line.at,
		                                                       FZ_MIN(margin, line.len) }));
}

struct fz_regex *
fz_compiled(struct fz_pattern *pattern)
{
	if (!pattern->regex)
		pattern->regex = fz_regex(pattern->source);
	return pattern->regex;
}

bool
fz_matches(struct fz_pattern *pattern, struct fz_span text, struct fz_match *match)
{
	return fz_search(fz_compiled(pattern), text.at, text.len, NULL, match);
}

void
fz_substitute(struct fz_buf *text, struct fz_pattern *pattern, const char *with)
{
	struct fz_span all = fz_buf_span(text), rest = all;
	struct fz_buf changed = { 0 };
	struct fz_match match;

	for (size_t from = 0; fz_search(fz_compiled(pattern), all.at, all.len, &from, &match);) {
		fz_buf_add(&changed, rest.at, match.group[0].at - rest.at);
		for (const char *c = with; *c; c++) {
			struct fz_span part = { c, 1 };

			if (*c == '$')
				part = match.group[*++c - '0'];
			if (part.len)
				fz_buf_add(&changed, part.at, part.len);
		}
		rest = fz_span_after(all, match.group[0]);
	}
	fz_buf_add(&changed, rest.at, rest.len);
	fz_buf_free(text);
	*text = changed;
}
