/* The report as JUnit XML: a failed test for each open bug, and a skipped one for the others. */
#include "report.h"

enum { LINES = 120 };

static void
add_case(struct fz_buf *out, const struct shown *shown)
{
	const struct fz_bug *bug = shown->bug;
	const struct fz_view *view = &shown->view;
	struct fz_buf text = { 0 };

	/* CI servers merge tests of one name, and titles can repeat. */
	fz_buf_printf(out, "<testcase classname=\"fz.%s\" name=\"", view->badges.at[0]);
	add_markup(out, view->title);
	fz_buf_printf(out, " [%.12s]\">", bug->fingerprint.text);
	if (fz_bug_is_open(bug)) {
		fz_buf_printf(out, "<failure type=\"%s\" message=\"", view->badges.at[0]);
		add_markup(out, view->title);
		fz_buf_puts(out, "\">");
		fz_buf_view_text(&text, view, "");
		add_markup(out, text.data);
		fz_buf_puts(out, "</failure>");
	} else {
		fz_buf_printf(out, "<skipped message=\"%s\"/>", fz_why_not_open(bug));
	}
	fz_buf_puts(out, "</testcase>\n");
	fz_buf_free(&text);
}

void
print_junit(const struct report *report)
{
	size_t open = FZ_MIN(report->shown, report->funnel.open);
	bool clean = !report->funnel.open;
	struct fz_buf out = { 0 };

	fz_buf_puts(&out,
	            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"");
	add_markup(&out, report->title);
	fz_buf_printf(
		&out,
		"\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\" time=\"%.3f\">\n",
		report->shown + clean, open, report->shown - open, report->stats.seconds);
	if (clean) /* many CI servers take a file with no tests for a failure */
		fz_buf_puts(&out, "<testcase classname=\"fz\" name=\"no open bugs\"/>\n");
	show_bugs(&out, report, report->shown, LINES, add_case, "");
	fz_buf_puts(&out, "</testsuite>\n</testsuites>\n");
	print_buffer(&out);
}
