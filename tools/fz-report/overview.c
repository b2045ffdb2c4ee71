/* The parts of the HTML page that are about the whole run: funnel, costs and method. */
#include "report.h"

#include <math.h>

enum { MOST_ROWS = 20, MOST_LINES = 10 };

void
add_funnel(void)
{
	const struct funnel *funnel = &report.funnel;
	bool ran = funnel->records > funnel->findings || !funnel->records;
	const struct {
		const char *name, *meaning;
		size_t count;
		bool counted;
	} stages[] = {
		{ "generated", "Programs run; needs --stats if only findings were kept",
		  funnel->records, ran },
		{ "valid", "Programs that the target accepted", funnel->verdicts[FZ_OK], ran },
		{ "findings", "Crashes, hangs and other failures", funnel->findings, true },
		{ "unique", "Findings that duplicate no other", funnel->unique, true },
		{ "reproduced", "Unique findings that happened again on replay", funnel->reproduced,
		  true },
		{ "good", "Unique findings confirmed in fz-review", funnel->good,
		  funnel->good || funnel->dismissed },
	};

	put("<dl class=\"funnel\">\n");
	for (size_t i = 0; i < FZ_COUNT(stages); i++) {
		/* The scale is logarithmic, or only the first bar would show. */
		double share =
			log1p((double)stages[i].count) / log1p((double)FZ_MAX(funnel->records, 1));

		put("<div title=\"%s\" style=\"--share:%.0f%%\"><dt>%s</dt><dd>%s</dd></div>\n",
		    stages[i].meaning, stages[i].counted ? 100 * share : 0, stages[i].name,
		    stages[i].counted ? fz_digits(stages[i].count).text : "&ndash;");
	}
	put("</dl>\n");
}

static void
add_cost_row(const char *name, const struct cost *cost)
{
	put("<tr><td>%s</td><td>%s<td>%s<td>%s<td>%s<td>%s<td>%s\n", markup(name),
	    fz_digits(cost->calls).text, dollars(cost->usd, 1), fz_digits(cost->unique).text,
	    dollars(cost->usd, cost->unique), fz_digits(cost->good).text,
	    dollars(cost->usd, cost->good));
}

static void
add_costs(void)
{
	put("<section id=\"cost\"><h2>Cost</h2><p>%s</p><div class=\"wide\"><table>\n",
	    cost_sentence());
	for (int axis = 0; axis < AXES; axis++) {
		struct cost rest = { 0 };

		put("<tbody><tr><th>By %s<th>calls<th>spent<th>unique<th>each<th>good<th>each\n",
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
	if (report.has_ledger)
		add_costs();
	put("<section id=\"method\"><h2>Method</h2><dl>\n");
	add_tally("Target", &report.targets, "code");
	add_tally("Oracles", &report.oracles, "code");
	if (report.funnel.records > report.funnel.verdicts[FZ_NO_VERDICT])
		put("<dt>Verdicts</dt><dd>%s", verdict_list(report.funnel.verdicts, FZ_OK));
	if (report.stats.seconds > 0)
		put("<dt>Time</dt><dd>%s s, summed over fz-run processes</dd>\n",
		    fz_digits((size_t)ceil(report.stats.seconds)).text);
	add_tally("One bug means", &report.rules, "span");
	add_tally("Duplicates", &report.evidence, "span");
	add_tally("Models", &report.models, "span");
	put("<dt>Written by</dt><dd>fz " FZ_VERSION "</dd></dl></section>\n");
}
