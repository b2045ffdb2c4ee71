/* The report as plain text and as Markdown, which have the same outline. */
#include "report.h"

#include <unistd.h>

enum { TEXT_LINES = 30, TITLE_BYTES = 200 };

static bool markdown;

static void
add_paragraph(const char *sentence)
{
	if (sentence)
		put("\n%s\n", sentence);
}

static void
add_text(const struct shown *shown)
{
	bool bold = isatty(STDOUT_FILENO) && !fz_getenv("NO_COLOR");

	put("\n%s%zu. %s%s\n", bold ? "\033[1m" : "", shown->entry->number, shown->view.title,
	    bold ? "\033[m" : "");
	fz_buf_view_text(&out, &shown->view, "   ");
}

static void
add_markdown(const struct shown *shown)
{
	struct fz_issue issue = issue_of(shown);
	struct fz_view kin = { 0 };

	put("\n## %zu. ", shown->entry->number);
	fz_buf_issue(&out, &issue);
	add_kin(&kin, shown->bug);
	for (size_t i = 0; i < kin.parts.len; i++) {
		put("\n");
		fz_buf_part_markdown(&out, &kin.parts.at[i]);
		put("\n");
	}
	fz_view_free(&kin);
	fz_issue_free(&issue);
}

/* What needs no attention now gets a line: a dismissed or known bug, or those with its symptom. */
static void
add_aside(const struct shown *shown)
{
	const struct fz_bug *bug = shown->bug;
	struct fz_buf title = { 0 };

	(markdown ? fz_buf_code_span : fz_buf_puts)(&title, shown->view.title);
	if (!fz_bug_is_open(bug))
		put("- %s (%s, %s)\n", title.data, fz_why_not_open(bug),
		    counted(bug->count, "finding"));
	if (shown->entry->same_symptom)
		put("- %s (%s more with this symptom, which may be other bugs)\n", title.data,
		    fz_digits(shown->entry->same_symptom).text);
	fz_buf_free(&title);
}

static void
add_bugs(size_t lines, bug_format *add)
{
	const char *heading =
		markdown ? "## Set aside\n" : "Set aside (fz-report --all shows these):";
	size_t full = report.funnel.open - report.funnel.same_symptom;

	/* Those that are set aside rank last. */
	show_bugs(report.all ? report.shown : FZ_MIN(report.shown, full), lines, add, "");
	for (size_t i = 0; i < report.shown && !report.all; i++) {
		if (!fz_bug_is_open(report.ranked[i]->bug) || report.ranked[i]->same_symptom) {
			add_paragraph(heading);
			heading = NULL;
			show_bug(report.ranked[i], 0, add_aside);
		}
	}
	add_paragraph(limit_sentence());
}

static void
add_heading(void)
{
	const char *builds = build_names();

	put("%s\n", headline());
	if (!builds)
		return;
	put("Target: ");
	(markdown ? fz_buf_code_span : fz_buf_puts)(&out, builds);
	put("%s%s.\n", duration() ? ", fuzzed for " : "", duration() ? duration() : "");
}

void
print_text(void)
{
	if (fz_option_given("title"))
		put("%s\n\n", temporary(fz_one_line(report.title, TITLE_BYTES)));
	add_heading();
	add_bugs(TEXT_LINES, add_text);
	add_paragraph(growth_sentence("programs"));
	add_paragraph(cost_sentence());
	if (report.shown > 1 && isatty(STDOUT_FILENO)) { /* the top has scrolled away */
		put("\n");
		add_heading();
	}
}

void
print_markdown(void)
{
	markdown = true;
	put("# %s\n", temporary(fz_one_line(report.title, TITLE_BYTES)));
	put("\n");
	add_heading();
	add_paragraph(growth_sentence("programs"));
	add_paragraph(cost_sentence());
	add_bugs(0, add_markdown);
}
