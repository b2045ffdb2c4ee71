/* The parts of the HTML page that are about the whole run: funnel, curves, costs and method. */
#include "report.h"

#include <math.h>

enum { MOST_ROWS = 20, MOST_LINES = 10 };

static void
add_funnel(const struct funnel *funnel)
{
	bool ran = funnel->records > funnel->findings;
	const struct {
		const char *name, *meaning;
		size_t count;
		bool counted;
	} stages[] = {
		{ "generated", "Programs run; needs --stats if only findings were kept",
		  funnel->records, ran || !funnel->records },
		{ "valid", "Programs that the target accepted", funnel->valid,
		  ran || !funnel->records },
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

void
add_overview(void)
{
	const struct growth *growth = &report.growth;

	add_funnel(&report.funnel);
	put("<section class=\"charts\">\n");
	if (growth->found.len && growth->effort > (double)growth->found.len) {
		const char *sentence = report.growth_sentence;

		put("<figure id=\"discovery\"><h2>Discovery <small>bugs by %s</small></h2>",
		    growth->unit);
		add_discovery_chart();
		add_element("figcaption",
		            sentence ? sentence
		                     : "A forecast needs five bugs, and all the findings.");
		put("</figure>\n");
	}
	if (report.stats.end.edges > 0) {
		put("<figure id=\"coverage\"><h2>Coverage <small>edges by programs</small></h2>");
		add_coverage_chart();
		put("<figcaption>%s edges of the target were reached.</figcaption></figure>\n",
		    fz_digits((size_t)report.stats.end.edges).text);
	}
	put("</section>\n");
}

static void
add_cost_row(const char *name, const struct cost *cost)
{
	put("<tr>");
	add_element("td", name);
	put("<td>%s<td>%s<td>%s<td>%s<td>%s<td>%s\n", fz_digits(cost->calls).text,
	    dollars(cost->usd, 1).text, fz_digits(cost->unique).text,
	    dollars(cost->usd, cost->unique).text, fz_digits(cost->good).text,
	    dollars(cost->usd, cost->good).text);
}

static void
add_costs(const struct costs *costs)
{
	put("<section id=\"cost\"><h2>Cost</h2><p>%s</p><div class=\"wide\"><table>\n",
	    report.cost_sentence);
	for (int axis = 0; axis < AXES; axis++) {
		struct cost rest = { 0 };

		put("<tbody><tr><th>By %s<th>calls<th>spent<th>unique<th>each<th>good<th>each\n",
		    axis_names[axis]);
		for (size_t i = 0; i < costs->by[axis].rows.len; i++) {
			const struct cost *row = &costs->by[axis].rows.at[i];

			if (i < MOST_ROWS)
				add_cost_row(row->name ? row->name : "(none)", row);
			else
				add_cost(&rest, row);
		}
		if (costs->by[axis].rows.len > MOST_ROWS)
			add_cost_row("(all others)", &rest);
	}
	put("</table></div></section>\n");
}

static void
add_tally(const char *name, const struct tally *tally, const char *tag, bool counted)
{
	if (tally->lines.len)
		add_element("dt", name);
	for (size_t i = 0; i < FZ_MIN(tally->lines.len, MOST_LINES); i++) {
		put("<dd>");
		if (counted)
			put("%s by ", fz_digits(tally_of(tally, tally->lines.at[i])).text);
		add_element(tag, tally->lines.at[i]);
		put("</dd>\n");
	}
	if (tally->lines.len > MOST_LINES)
		put("<dd>and %s more</dd>\n", fz_digits(tally->lines.len - MOST_LINES).text);
}

void
add_appendix(void)
{
	if (report.costs)
		add_costs(report.costs);
	put("<section id=\"method\"><h2>Method</h2><dl>\n");
	add_tally("Target", &report.targets, "code", false);
	add_tally("Oracles", &report.oracles, "code", false);
	if (report.funnel.records > report.funnel.verdicts[FZ_NO_VERDICT])
		put("<dt>Verdicts</dt><dd>");
	add_verdicts(&out, report.funnel.verdicts, FZ_OK);
	if (report.stats.seconds > 0)
		put("<dt>Time</dt><dd>%s s, summed over fz-run processes</dd>\n",
		    fz_digits((size_t)ceil(report.stats.seconds)).text);
	add_tally("One bug means", &report.rules, "span", false);
	add_tally("Duplicates", &report.evidence, "span", true);
	add_tally("Models", &report.models, "span", false);
	put("<dt>Written by</dt><dd>fz " FZ_VERSION "</dd></dl></section>\n");
}
