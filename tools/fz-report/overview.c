/* The parts of the HTML page that are about the whole run: funnel, curves, costs and method. */
#include "report.h"

#include <math.h>

enum { MOST_ROWS = 20, MOST_LINES = 10 };

static void
add_funnel(struct fz_buf *out, const struct funnel *funnel)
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

	fz_buf_puts(out, "<dl class=\"funnel\">\n");
	for (size_t i = 0; i < FZ_COUNT(stages); i++) {
		/* The scale is logarithmic, or only the first bar would show. */
		double share =
			log1p((double)stages[i].count) / log1p((double)FZ_MAX(funnel->records, 1));

		fz_buf_printf(
			out,
			"<div title=\"%s\" style=\"--share:%.0f%%\"><dt>%s</dt><dd>%s</dd></div>\n",
			stages[i].meaning, stages[i].counted ? 100 * share : 0, stages[i].name,
			stages[i].counted ? fz_digits(stages[i].count).text : "&ndash;");
	}
	fz_buf_puts(out, "</dl>\n");
}

void
add_overview(struct fz_buf *out, const struct report *report)
{
	const struct growth *growth = &report->growth;
	const struct stats *stats = &report->stats;
	struct moment end = stats->end;

	add_funnel(out, &report->funnel);
	fz_buf_puts(out, "<section class=\"charts\">\n");
	if (growth->found.len && growth->effort > (double)growth->found.len) {
		const char *sentence = report->growth_sentence;

		fz_buf_printf(
			out,
			"<figure id=\"discovery\"><h2>Discovery <small>bugs by %s</small></h2>",
			growth->unit);
		add_discovery_chart(out, growth);
		add_element(out, "figcaption",
		            sentence ? sentence
		                     : "A forecast needs five bugs, and all the findings.");
		fz_buf_puts(out, "</figure>\n");
	}
	if (end.edges > 0) {
		fz_buf_puts(
			out,
			"<figure id=\"coverage\"><h2>Coverage <small>edges by programs</small></h2>");
		add_coverage_chart(out, stats);
		fz_buf_printf(
			out,
			"<figcaption>%s edges of the target were reached.</figcaption></figure>\n",
			fz_digits((size_t)end.edges).text);
	}
	fz_buf_puts(out, "</section>\n");
}

static void
add_cost_row(struct fz_buf *out, const char *name, const struct cost *cost)
{
	fz_buf_puts(out, "<tr>");
	add_element(out, "td", name);
	fz_buf_printf(out, "<td>%s<td>%s<td>%s<td>%s<td>%s<td>%s\n", fz_digits(cost->calls).text,
	              dollars(cost->usd, 1).text, fz_digits(cost->unique).text,
	              dollars(cost->usd, cost->unique).text, fz_digits(cost->good).text,
	              dollars(cost->usd, cost->good).text);
}

static void
add_costs(struct fz_buf *out, const struct costs *costs, const char *sentence)
{
	fz_buf_printf(out,
	              "<section id=\"cost\"><h2>Cost</h2><p>%s</p><div class=\"wide\"><table>\n",
	              sentence);
	for (int axis = 0; axis < AXES; axis++) {
		struct cost rest = { 0 };

		fz_buf_printf(
			out,
			"<tbody><tr><th>By %s<th>calls<th>spent<th>unique<th>each<th>good<th>each\n",
			axis_names[axis]);
		for (size_t i = 0; i < costs->by[axis].rows.len; i++) {
			const struct cost *row = &costs->by[axis].rows.at[i];

			if (i < MOST_ROWS)
				add_cost_row(out, row->name ? row->name : "(none)", row);
			else
				add_cost(&rest, row);
		}
		if (costs->by[axis].rows.len > MOST_ROWS)
			add_cost_row(out, "(all others)", &rest);
	}
	fz_buf_puts(out, "</table></div></section>\n");
}

static void
add_tally(struct fz_buf *out, const char *name, const struct tally *tally, const char *tag,
          bool counted)
{
	if (tally->lines.len)
		add_element(out, "dt", name);
	for (size_t i = 0; i < FZ_MIN(tally->lines.len, MOST_LINES); i++) {
		fz_buf_puts(out, "<dd>");
		if (counted)
			fz_buf_printf(out, "%s by ",
			              fz_digits(tally_of(tally, tally->lines.at[i])).text);
		add_element(out, tag, tally->lines.at[i]);
		fz_buf_puts(out, "</dd>\n");
	}
	if (tally->lines.len > MOST_LINES)
		fz_buf_printf(out, "<dd>and %s more</dd>\n",
		              fz_digits(tally->lines.len - MOST_LINES).text);
}

void
add_appendix(struct fz_buf *out, const struct report *report)
{
	if (report->costs)
		add_costs(out, report->costs, report->cost_sentence);
	fz_buf_puts(out, "<section id=\"method\"><h2>Method</h2><dl>\n");
	add_tally(out, "Target", &report->targets, "code", false);
	add_tally(out, "Oracles", &report->oracles, "code", false);
	if (report->funnel.records > report->funnel.verdicts[FZ_NO_VERDICT])
		fz_buf_puts(out, "<dt>Verdicts</dt><dd>");
	add_verdicts(out, report->funnel.verdicts, FZ_OK);
	if (report->stats.seconds > 0)
		fz_buf_printf(out, "<dt>Time</dt><dd>%s s, summed over fz-run processes</dd>\n",
		              fz_digits((size_t)ceil(report->stats.seconds)).text);
	add_tally(out, "One bug means", &report->rules, "span", false);
	add_tally(out, "Duplicates", &report->evidence, "span", true);
	add_tally(out, "Models", &report->models, "span", false);
	fz_buf_puts(out, "<dt>Written by</dt><dd>fz " FZ_VERSION "</dd></dl></section>\n");
}
