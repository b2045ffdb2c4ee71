/* What several formats say alike. */
#include "report.h"

#include <math.h>

const char *
counted(size_t count, const char *noun)
{
	return temporary(fz_format("%s %s%s", fz_digits(count).text, noun, count == 1 ? "" : "s"));
}

const char *
verdict_list(const size_t *counts, enum fz_verdict first)
{
	struct fz_buf list = { 0 };

	for (int verdict = first; verdict < FZ_NO_VERDICT; verdict++)
		if (counts[verdict])
			fz_buf_printf(&list, "%s%s %s", list.len ? ", " : "",
			              fz_digits(counts[verdict]).text, fz_verdict_names[verdict]);
	return list.len ? temporary(list.data) : "";
}

const char *
headline(void)
{
	const struct funnel *funnel = &report.funnel;
	size_t absent = funnel->hits - funnel->findings;
	struct fz_buf line = { 0 };

	if (!funnel->findings)
		fz_buf_puts(&line, funnel->hits ? "No findings kept" : "No findings");
	else
		fz_buf_printf(&line, "%s in %s",
		              counted(funnel->bugs, funnel->known ? "new bug" : "distinct bug"),
		              counted(funnel->findings, "finding"));
	if (funnel->runs > funnel->findings)
		fz_buf_printf(&line, " from %s (%.0f%% valid)", counted(funnel->runs, "program"),
		              100.0 * (double)funnel->verdicts[FZ_OK] / (double)funnel->runs);
	if (funnel->dismissed)
		fz_buf_printf(&line, "; %s dismissed in review", fz_digits(funnel->dismissed).text);
	if (funnel->same_symptom)
		fz_buf_printf(&line, "; %s more with only the same symptom",
		              fz_digits(funnel->same_symptom).text);
	if (funnel->known)
		fz_buf_printf(&line, "; %s more already known", fz_digits(funnel->known).text);
	if (absent)
		fz_buf_printf(&line, "; %s %s%s not kept (%s)", fz_digits(absent).text,
		              funnel->findings ? "more " : "",
		              absent == 1 ? "finding was" : "findings were",
		              verdict_list(funnel->absent, FZ_CRASH));
	fz_buf_putc(&line, '.');
	return temporary(line.data);
}

const char *
duration(void)
{
	size_t seconds = (size_t)ceil(report.stats.seconds);

	if (seconds < 120)
		return seconds ? counted(seconds, "second") : NULL;
	return seconds < 7200 ? counted((seconds + 30) / 60, "minute")
	                      : counted((seconds + 1800) / 3600, "hour");
}

static struct fz_digits
yield(double exponent)
{
	return fz_digits((size_t)(doubling_yield(exponent) + 0.5));
}

const char *
growth_sentence(const char *programs)
{
	const struct growth *growth = &report.growth;

	if (!growth->fitted)
		return NULL;
	return temporary(
		fz_format("Bugs grew as %s to the power %.2f (95%% interval %.2f to %.2f). "
	                  "Doubling them should find about %s more (%s to %s).",
	                  strcmp(growth->unit, "programs") ? growth->unit : programs,
	                  growth->exponent, growth->low, growth->high, yield(growth->exponent).text,
	                  yield(growth->low).text, yield(growth->high).text));
}

const char *
dollars(double usd, size_t among)
{
	if (!among)
		return "-";
	usd /= (double)among;
	return temporary(fz_format("$%.*f", usd && usd < 0.1 ? 4 : 2, usd));
}

const char *
cost_sentence(void)
{
	const struct cost *total = &report.cost;
	struct fz_buf line = { 0 };

	if (!total->calls)
		return NULL;
	fz_buf_printf(&line, "%s cost %s", counted(total->calls, "model call"),
	              dollars(total->usd, 1));
	if (total->bugs)
		fz_buf_printf(&line, ": %s a bug", dollars(total->usd, total->bugs));
	if (total->good)
		fz_buf_printf(&line, ", %s a good one", dollars(total->usd, total->good));
	fz_buf_putc(&line, '.');
	return temporary(line.data);
}

const char *
limit_sentence(void)
{
	size_t aside = report.entries.len - report.funnel.bugs;

	if (report.shown == report.entries.len)
		return NULL;
	return temporary(fz_format(
		"Showing the first %s of %s%s; --limit sets how many.",
		fz_digits(report.shown).text, counted(report.funnel.bugs, "bug"),
		aside ? temporary(fz_format(" and %s others", fz_digits(aside).text)) : ""));
}
