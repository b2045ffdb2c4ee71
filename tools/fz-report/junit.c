/* The report as JUnit XML: a failed test for each open bug, and a skipped one for the others. */
#include "report.h"

enum { LINES = 120 };

static void
add_case(const struct shown *shown)
{
	const char *verdict = shown->view.badges.at[0], *title = markup(shown->view.title);
	struct fz_buf text = { 0 };

	/* CI servers merge tests of one name, and titles can repeat. */
	put("<testcase classname=\"fz.%s\" name=\"%s [%.12s]\">", verdict, title,
	    shown->bug->fingerprint.text);
	fz_buf_view_text(&text, &shown->view, "");
	if (fz_bug_is_open(shown->bug))
		put("<failure type=\"%s\" message=\"%s\">%s</failure>", verdict, title,
		    markup(text.data));
	else
		put("<skipped message=\"%s\"/>", fz_why_not_open(shown->bug));
	put("</testcase>\n");
	fz_buf_free(&text);
}

void
print_junit(void)
{
	size_t open = FZ_MIN(report.shown, report.funnel.open);
	bool clean = !report.funnel.open;

	put("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"%s\" "
	    "tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\" time=\"%.3f\">\n",
	    markup(report.title), report.shown + clean, open, report.shown - open,
	    report.stats.seconds);
	if (clean) /* many CI servers take a file with no tests for a failure */
		put("<testcase classname=\"fz\" name=\"no open bugs\"/>\n");
	show_bugs(report.shown, LINES, add_case, "");
	put("</testsuite>\n</testsuites>\n");
}
