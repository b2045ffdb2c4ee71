/* fz-report: show each distinct bug once. */
#include "report.h"

#include <errno.h>
#include <unistd.h>

#define FORMATS "text, markdown, html, json, sarif or junit"

struct report report = { .title = "fz report" };

static const struct format {
	const char *name;
	void (*print)(void);
	size_t limit; /* the default of --limit */
} formats[] = {
	{ "text", print_text, SIZE_MAX },
	{ "markdown", print_markdown, SIZE_MAX },
	{ "html", print_html, 1000 }, /* more would make the page slow */
	{ "json", print_json, SIZE_MAX },
	{ "sarif", print_sarif, 5000 }, /* as many as GitHub keeps */
	{ "junit", print_junit, SIZE_MAX },
};

/* Ends the list with NULL. A missing file must not cost the report, whose input may be a pipe. */
static char **
readable(fz_strings *paths)
{
	size_t kept = 0;

	for (size_t i = 0; i < paths->len; i++) {
		if (!strcmp(paths->at[i], "-") || access(paths->at[i], R_OK) == 0) {
			paths->at[kept++] = paths->at[i];
		} else {
			fz_warn("%s: %s", paths->at[i], strerror(errno));
			fz_raise_status(FZ_CANNOT_START);
		}
	}
	paths->len = kept;
	FZ_PUSH(*paths, NULL);
	return paths->at;
}

int
main(int argc, char **argv)
{
	const char *format_name = "text";
	static fz_strings stats, ledgers;
	int64_t limit = -1;
	bool fail = false;
	const struct fz_option options[] = {
		FZ_STRING(0, "format", "NAME", &format_name, FORMATS),
		FZ_LIST(0, "stats", "FILE", &stats, "take totals and coverage from fz-run --stats"),
		FZ_LIST(0, "ledger", "FILE", &ledgers, "show what the bugs cost"),
		FZ_STRING(0, "reproducers", "DIR", &report.reproducers,
		          "also write each bug's program and a script that replays it"),
		FZ_FLAG(0, "all", &report.all, "show in full the bugs that would be set aside"),
		FZ_INT(0, "limit", "N", &limit, 0, INT32_MAX, "show at most this many bugs"),
		FZ_STRING(0, "title", "TEXT", &report.title, "the report's heading"),
		FZ_FLAG(0, "fail", &fail, "exit 3 if a bug is neither known nor reviewed away"),
		FZ_END,
	};
	struct fz_args args = fz_options(
		argc, argv,
		&(struct fz_usage){ "[FILE...]", "Show each distinct bug once.", options, false });
	const struct format *format = formats;

	while (strcmp(format->name, format_name) != 0)
		if (++format == formats + FZ_COUNT(formats))
			fz_die("--format: expected " FORMATS ", not '%s'", format_name);
	if (report.reproducers && !*report.reproducers)
		fz_die("--reproducers: expected a folder");
	/* Findings come first: in a pipeline, the other files are complete only when those end. */
	read_findings(args.files);
	read_stats(readable(&stats));
	sum_up();
	fit_growth();
	read_costs(readable(&ledgers));
	report.shown = FZ_MIN(report.entries.len, limit < 0 ? format->limit : (size_t)limit);

	/* Before any output, since a closed pipe ends the program. */
	if (fail && report.funnel.open)
		fz_raise_status(FZ_FOUND);
	if (format->print == print_sarif)
		identify_alerts();
	if (report.reproducers)
		write_reproducers();
	format->print();
	end_line();
	return fz_finish();
}
