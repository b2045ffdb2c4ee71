/* How the number of bugs grows with effort, and what more effort would bring. */
#include "report.h"

#include <math.h>

enum { FEWEST_BUGS = 5, EARLY = 100 };

/* The number of programs run when the nth finding came. `*at` only moves forward. */
static double
programs_until(const struct stats *stats, size_t *at, double nth)
{
	while (stats->timeline.at[*at].findings < nth)
		++*at;

	struct moment after = stats->timeline.at[*at];
	struct moment before = *at ? stats->timeline.at[*at - 1] : (struct moment){ 0 };
	double share = (nth - before.findings) / (after.findings - before.findings);
	return fmax(1, before.programs + share * (after.programs - before.programs));
}

static void
place_bugs(void)
{
	const struct stats *stats = &report.stats;
	struct growth *growth = &report.growth;
	struct moment end = stats->end;
	bool by_stats = end.programs > (double)report.records_read &&
	                end.findings == (double)report.funnel.findings;
	bool by_records = report.records_read > report.funnel.findings;
	size_t at = 0;

	growth->unit = by_stats || by_records ? "programs" : "findings";
	growth->effort = by_stats ? end.programs : (double)report.records_read;
	for (size_t i = 0; i < report.entries.len; i++) {
		const struct entry *entry = &report.entries.at[i];

		if (!entry->bug->known && !entry->bug->like)
			FZ_PUSH(growth->found,
			        by_stats ? programs_until(stats, &at, (double)entry->finding)
			                 : (double)entry->record);
	}
}

/* A quantile of the gamma distribution, by Wilson and Hilferty; z is that of the normal. */
static double
gamma_quantile(double shape, double z)
{
	return shape ? shape * pow(1 - 1 / (9 * shape) + z / (3 * sqrt(shape)), 3) : 0;
}

/*
 * If bugs grow as effort^b, then log(effort / effort when a bug was found) is exponential with
 * rate b, which gives the maximum-likelihood fit of Crow's model. Bugs from the first hundredth
 * count only as "found by then": at the start every finding is new, whatever the exponent.
 */
void
fit_growth(void)
{
	struct growth *growth = &report.growth;
	double late = 0, exposure = 0;

	place_bugs();
	/* With findings missing, or no duplicate among them, the input has lost its history. */
	bool whole = (double)report.funnel.findings >= report.stats.end.findings &&
	             (report.records_read > report.entries.len || report.stats.timeline.len);
	if (!whole || growth->found.len < FEWEST_BUGS)
		return;
	for (size_t i = 0; i < growth->found.len; i++) {
		double ratio = growth->effort / (growth->found.at[i] - 0.5);

		late += ratio < EARLY;
		exposure += log(fmin(ratio, EARLY));
	}
	if (exposure <= 0)
		return;
	growth->fitted = true;
	growth->exponent = late / exposure;
	growth->low = gamma_quantile(late, -1.96) / exposure;
	growth->high = gamma_quantile(late + 1, 1.96) / exposure;
}

/* Faster than linear growth does not last, so none is promised. */
double
doubling_yield(double exponent)
{
	return (double)report.growth.found.len * (exp2(fmin(exponent, 1)) - 1);
}
