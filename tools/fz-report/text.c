/* The report as plain text and as Markdown, which have the same outline. */
#include "report.h"

#include <unistd.h>

enum { TEXT_LINES = 30, MARKDOWN_LINES = 120, TITLE_BYTES = 200 };

/* Takes the sentence, which may be NULL. */
static void
print_paragraph(char *sentence)
{
	if (!sentence)
		return;
	fz_print("", 0);
	fz_print(sentence, strlen(sentence));
	free(sentence);
}

static void
add_text(struct fz_buf *out, const struct entry *entry, const struct fz_record *record)
{
	static int bold = -1;
	struct fz_view view = view_of(entry, record, TEXT_LINES);

	if (bold < 0)
		bold = isatty(STDOUT_FILENO) && !fz_getenv("NO_COLOR");
	fz_buf_printf(out, "\n%s%zu. %s%s\n", bold ? "\033[1m" : "", entry->number, view.title,
	              bold ? "\033[m" : "");
	fz_buf_view_text(out, &view, "   ");
	fz_view_free(&view);
}

static void
add_markdown(struct fz_buf *out, const struct entry *entry, const struct fz_record *record)
{
	struct fz_view view = view_of(entry, record, MARKDOWN_LINES);

	fz_buf_printf(out, "\n## %zu. ", entry->number);
	fz_buf_code_span(out, view.title);
	fz_buf_puts(out, "\n\n");
	fz_buf_view_markdown(out, &view);
	fz_view_free(&view);
}

/* A bug that needs no attention gets one line. */
static void
add_mention(struct fz_buf *out, const struct fz_bug *bug, const struct fz_record *record,
            bool markdown)
{
	char *title = fz_title(record);

	fz_buf_puts(out, "- ");
	(markdown ? fz_buf_code_span : fz_buf_puts)(out, title);
	fz_buf_printf(out, " (%s, %s finding%s)\n",
	              bug->known ? "known" : fz_review_names[bug->review],
	              fz_digits(bug->count).text, plural(bug->count));
	free(title);
}

static void
print_bugs(const struct report *report, bool markdown)
{
	size_t open = report->funnel.unique - report->funnel.dismissed;

	for (size_t i = 0; i < report->shown; i++) {
		const struct entry *entry = report->ranked[i];
		struct fz_record *record = fz_bug_record(entry->bug);
		struct fz_buf out = { 0 };

		if (i == open)
			fz_buf_puts(&out, markdown ? "\n## Set aside\n\n" : "\nSet aside:\n");
		if (i < open)
			(markdown ? add_markdown : add_text)(&out, entry, record);
		else
			add_mention(&out, entry->bug, record, markdown);
		print_buffer(&out);
		fz_record_free(record);
	}
	print_paragraph(limit_sentence(report));
}

void
print_text(const struct report *report)
{
	struct fz_buf out = { 0 };
	char *title = fz_one_line(report->title, TITLE_BYTES), *summary = headline(report);

	if (fz_option_given("title"))
		fz_buf_printf(&out, "%s\n\n", title);
	fz_buf_puts(&out, summary);
	print_buffer(&out);
	print_bugs(report, false);
	print_paragraph(growth_sentence(&report->growth));
	print_paragraph(cost_sentence(report->costs));
	free(title);
	free(summary);
}

void
print_markdown(const struct report *report)
{
	struct fz_buf out = { 0 };
	char *title = fz_one_line(report->title, TITLE_BYTES);

	fz_buf_printf(&out, "# %s\n", title);
	print_buffer(&out);
	print_paragraph(headline(report));
	print_paragraph(growth_sentence(&report->growth));
	print_paragraph(cost_sentence(report->costs));
	print_bugs(report, true);
	free(title);
}
