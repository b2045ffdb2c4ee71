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

/* What needs no attention now gets a line: a dismissed or known bug, or a bug's look-alikes. */
static void
add_mentions(struct fz_buf *out, const struct entry *entry, bool markdown)
{
	const struct fz_bug *bug = entry->bug;
	struct fz_record *record = fz_bug_record(bug);
	char *title = fz_title(record);
	struct fz_buf start = { 0 };

	fz_buf_puts(&start, "- ");
	(markdown ? fz_buf_code_span : fz_buf_puts)(&start, title);
	if (!fz_bug_is_open(bug))
		fz_buf_printf(out, "%s (%s, %s finding%s)\n", start.data,
		              bug->known ? "known" : fz_review_names[bug->review],
		              fz_digits(bug->count).text, plural(bug->count));
	if (entry->look_alikes)
		fz_buf_printf(out, "%s (%s more with this symptom, which may be other bugs)\n",
		              start.data, fz_digits(entry->look_alikes).text);
	fz_buf_free(&start);
	free(title);
	fz_record_free(record);
}

static void
print_bugs(const struct report *report, bool markdown)
{
	struct fz_buf out = { 0 }, aside = { 0 };

	for (size_t i = 0; i < report->shown; i++) {
		const struct entry *entry = report->ranked[i];
		bool open = fz_bug_is_open(entry->bug);

		if (report->all || (open && !entry->bug->like)) {
			struct fz_record *record = fz_bug_record(entry->bug);

			(markdown ? add_markdown : add_text)(&out, entry, record);
			print_buffer(&out);
			fz_record_free(record);
		}
		if (!report->all && (!open || entry->look_alikes))
			add_mentions(&aside, entry, markdown);
	}
	if (aside.len)
		print_paragraph(fz_format(markdown ? "## Set aside\n\n"
		                                   : "Set aside (--all shows these):"));
	print_buffer(&aside);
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
