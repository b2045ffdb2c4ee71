/* The report as plain text and as Markdown, which have the same outline. */
#include "report.h"

#include <unistd.h>

enum { TEXT_LINES = 30, MARKDOWN_LINES = 120, TITLE_BYTES = 200 };

static bool markdown;

static void
add_paragraph(struct fz_buf *out, const char *sentence)
{
	if (sentence)
		fz_buf_printf(out, "\n%s\n", sentence);
}

static void
add_text(struct fz_buf *out, const struct shown *shown)
{
	bool bold = isatty(STDOUT_FILENO) && !fz_getenv("NO_COLOR");

	fz_buf_printf(out, "\n%s%zu. %s%s\n", bold ? "\033[1m" : "", shown->entry->number,
	              shown->view.title, bold ? "\033[m" : "");
	fz_buf_view_text(out, &shown->view, "   ");
}

static void
add_markdown(struct fz_buf *out, const struct shown *shown)
{
	fz_buf_printf(out, "\n## %zu. ", shown->entry->number);
	fz_buf_view_markdown(out, &shown->view, NULL);
}

/* What needs no attention now gets a line: a dismissed or known bug, or a bug's look-alikes. */
static void
add_aside(struct fz_buf *out, const struct shown *shown)
{
	const struct fz_bug *bug = shown->bug;
	struct fz_buf title = { 0 };

	(markdown ? fz_buf_code_span : fz_buf_puts)(&title, shown->view.title);
	if (!fz_bug_is_open(bug))
		fz_buf_printf(out, "- %s (%s, %s finding%s)\n", title.data, fz_why_not_open(bug),
		              fz_digits(bug->count).text, plural(bug->count));
	if (shown->entry->look_alikes)
		fz_buf_printf(out, "- %s (%s more with this symptom, which may be other bugs)\n",
		              title.data, fz_digits(shown->entry->look_alikes).text);
	fz_buf_free(&title);
}

static void
add_bugs(struct fz_buf *out, const struct report *report, size_t lines, bug_format *add)
{
	struct fz_buf aside = { 0 };

	for (size_t i = 0; i < report->shown; i++) {
		const struct entry *entry = report->ranked[i];
		bool open = fz_bug_is_open(entry->bug);

		if (report->all || (open && !entry->bug->like))
			show_bug(out, report, entry, lines, add);
		if (!report->all && (!open || entry->look_alikes))
			show_bug(&aside, report, entry, 0, add_aside);
		print_buffer(out);
	}
	if (aside.len)
		fz_buf_printf(
			out, "\n%s\n%s",
			markdown ? "## Set aside\n" : "Set aside (--all shows these):", aside.data);
	fz_buf_free(&aside);
	add_paragraph(out, report->limit_sentence);
}

void
print_text(const struct report *report)
{
	struct fz_buf out = { 0 };
	char *title = fz_one_line(report->title, TITLE_BYTES);

	if (fz_option_given("title"))
		fz_buf_printf(&out, "%s\n\n", title);
	fz_buf_printf(&out, "%s\n", report->headline);
	add_bugs(&out, report, TEXT_LINES, add_text);
	add_paragraph(&out, report->growth_sentence);
	add_paragraph(&out, report->cost_sentence);
	print_buffer(&out);
	free(title);
}

void
print_markdown(const struct report *report)
{
	struct fz_buf out = { 0 };
	char *title = fz_one_line(report->title, TITLE_BYTES);

	markdown = true;
	fz_buf_printf(&out, "# %s\n", title);
	add_paragraph(&out, report->headline);
	add_paragraph(&out, report->growth_sentence);
	add_paragraph(&out, report->cost_sentence);
	add_bugs(&out, report, MARKDOWN_LINES, add_markdown);
	print_buffer(&out);
	free(title);
}
