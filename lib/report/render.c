/* A view as plain text or as Markdown. */
#include "report/tracker.h"

enum { PROSE_COLUMNS = 72 };

#define LONGEST_RUN "````````````````````````````````"

static void
add_badges(struct fz_buf *buf, const struct fz_view *view)
{
	for (size_t i = 0; i < view->badges.len; i++)
		fz_buf_printf(buf, "%s%s", i ? ", " : "", view->badges.at[i]);
	fz_buf_putc(buf, '\n');
}

/* Prose breaks at the last space that fits, or else at the first. */
static size_t
line_length(const char *text, enum fz_part_kind kind)
{
	if (kind != FZ_PROSE || strnlen(text, PROSE_COLUMNS + 1) <= PROSE_COLUMNS ||
	    memchr(text, '\n', PROSE_COLUMNS + 1))
		return strcspn(text, "\n");

	const char *space = memrchr(text, ' ', PROSE_COLUMNS + 1);
	return space ? (size_t)(space - text) : strcspn(text, " \n");
}

static void
add_lines(struct fz_buf *buf, const struct fz_part *part, const char *indent, const char *more)
{
	for (const char *text = part->text; *text;) {
		size_t len = line_length(text, part->kind);

		if (len)
			fz_buf_printf(buf, "%s%s%.*s", indent, more, (int)len, text);
		fz_buf_putc(buf, '\n');
		text += len + (text[len] != '\0');
	}
}

void
fz_buf_view_text(struct fz_buf *buf, const struct fz_view *view, const char *indent)
{
	fz_buf_puts(buf, indent);
	add_badges(buf, view);
	for (size_t i = 0; i < view->parts.len; i++) {
		fz_buf_printf(buf, "\n%s%s:\n", indent, view->parts.at[i].heading);
		add_lines(buf, &view->parts.at[i], indent, "    ");
	}
}

/* More backticks than the text has in a row, so that it cannot close them. */
static const char *
delimiter(const char *text, size_t least)
{
	const char *backticks = strchr(LONGEST_RUN "`", '\0') - least;

	while (strstr(text, backticks))
		backticks--;
	return backticks;
}

/* Parsers give up on longer delimiters: cmark at 80 for a span and at 255 for a fence. */
static char *
with_short_runs(const char *text)
{
	struct fz_buf out = { 0 };

	fz_buf_puts(&out, text);
	fz_buf_replace(&out, LONGEST_RUN "`", LONGEST_RUN "\\140"); /* a backtick to printf */
	return out.data;
}

void
fz_buf_code_span(struct fz_buf *buf, const char *line)
{
	char *text = with_short_runs(*line ? line : " ");
	const char *padding = strchr(text, '`') ? " " : "";

	fz_buf_printf(buf, "%1$s%2$s%3$s%2$s%1$s", delimiter(text, 1), padding, text);
	free(text);
}

void
fz_buf_code_block(struct fz_buf *buf, const struct fz_part *part)
{
	const char *plain = part->kind == FZ_COMMAND ? "sh" : "text";
	struct fz_part safe = { part->kind, .text = with_short_runs(part->text) };

	fz_buf_printf(buf, "%s%s\n", delimiter(safe.text, 3),
	              part->language ? part->language : plain);
	add_lines(buf, &safe, "", "");
	fz_buf_puts(buf, delimiter(safe.text, 3));
	free(safe.text);
}

void
fz_buf_part_markdown(struct fz_buf *buf, const struct fz_part *part)
{
	fz_buf_printf(buf, "**%s**\n\n", part->heading);
	fz_buf_code_block(buf, part);
}

void
fz_buf_view_markdown(struct fz_buf *buf, const struct fz_view *view, const char *paragraph)
{
	fz_buf_code_span(buf, view->title);
	fz_buf_printf(buf, "\n\n%s%s", paragraph ? paragraph : "", paragraph ? "\n\n" : "");
	add_badges(buf, view);
	for (size_t i = 0; i < view->parts.len; i++) {
		fz_buf_putc(buf, '\n');
		fz_buf_part_markdown(buf, &view->parts.at[i]);
		fz_buf_putc(buf, '\n');
	}
}
