/* The parts of the HTML page that are about the whole run: counts, costs and method. */
#include "report.h"

enum { MOST_ROWS = 20, MOST_LINES = 10 };

static void
add_count(size_t count, const char *noun, const char *meaning)
{
	put("<li><strong>%s</strong> %s%s <small>%s</small></li>\n", fz_digits(count).text, noun,
	    count == 1 ? "" : "s", meaning);
}

void
add_header(void)
{
	const struct funnel *funnel = &report.funnel;

	put("<header>");
	if (fz_option_given("title"))
		put("<p>%s</p>", markup(report.title));
	put("<h1>%s", funnel->bugs ? counted(funnel->bugs, "bug") : "No bugs");
	if (duration())
		put(" in %s of fuzzing", duration());
	put("</h1>");
	if (build_names())
		put("<p id=\"target\">%s</p>", markup(build_names()));
	put("\n<ul class=\"counts\">\n");
	/* Findings alone do not tell how much was run. */
	if (funnel->runs > funnel->findings) {
		add_count(funnel->runs, "run",
		          temporary(fz_format("of programs, %.0f%% valid",
		                              100.0 * (double)funnel->verdicts[FZ_OK] /
		                                      (double)funnel->runs)));
		add_count(funnel->hits, "hit", "runs that failed");
	}
	add_count(funnel->findings, "finding", "hits that were kept");
	add_count(funnel->bugs, "bug", "distinct, and not known");
	put("</ul></header>\n");
}

static void
add_cost_row(const char *name, const struct cost *cost)
{
	put("<tr><td>%s</td><td>%s<td>%s<td>%s<td>%s<td>%s<td>%s\n", markup(name),
	    fz_digits(cost->calls).text, dollars(cost->usd, 1), fz_digits(cost->bugs).text,
	    dollars(cost->usd, cost->bugs), fz_digits(cost->good).text,
	    dollars(cost->usd, cost->good));
}

static void
add_costs(void)
{
	put("<section id=\"cost\"><h2>Cost</h2><p>%s</p><div class=\"wide\"><table>\n",
	    cost_sentence());
	for (int axis = 0; axis < AXES; axis++) {
		struct cost rest = { 0 };

		put("<tbody><tr><th>By %s<th>calls<th>spent<th>bugs<th>each<th>good<th>each\n",
		    axis_names[axis]);
		for (size_t i = 0; i < report.cost_by[axis].rows.len; i++) {
			const struct cost *row = &report.cost_by[axis].rows.at[i];

			if (i < MOST_ROWS)
				add_cost_row(row->name ? row->name : "(none)", row);
			else
				add_cost(&rest, row);
		}
		if (report.cost_by[axis].rows.len > MOST_ROWS)
			add_cost_row("(all others)", &rest);
	}
	put("</table></div></section>\n");
}

static void
add_tally(const char *name, const struct tally *tally, const char *tag)
{
	if (tally->lines.len)
		put("<dt>%s</dt>", name);
	for (size_t i = 0; i < FZ_MIN(tally->lines.len, MOST_LINES); i++) {
		const char *line = tally->lines.at[i];

		put("<dd>");
		if (tally == &report.evidence)
			put("%s by ",
			    fz_digits(fz_map_get(&tally->counts, line, strlen(line))).text);
		put("<%s>%s</%s></dd>\n", tag, markup(line), tag);
	}
	if (tally->lines.len > MOST_LINES)
		put("<dd>and %s more</dd>\n", fz_digits(tally->lines.len - MOST_LINES).text);
}

void
add_appendix(void)
{
	if (cost_sentence())
		add_costs();
	put("<section id=\"method\"><h2>Method</h2><dl>\n");
	add_tally("Target", &report.targets, "code");
	add_tally("Oracles", &report.oracles, "code");
	if (report.funnel.runs > report.funnel.verdicts[FZ_NO_VERDICT])
		put("<dt>Runs by verdict</dt><dd>%s", verdict_list(report.funnel.verdicts, FZ_OK));
	if (report.stats.end.edges > 0)
		put("<dt>Coverage</dt><dd>%s</dd>\n",
		    counted((size_t)report.stats.end.edges, "edge"));
	add_tally("One bug means", &report.rules, "span");
	add_tally("Findings merged", &report.evidence, "span");
	add_tally("Models", &report.models, "span");
	put("<dt>Written by</dt><dd>fz " FZ_VERSION "</dd></dl></section>\n");
}
