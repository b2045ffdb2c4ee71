/* What several formats say alike. */
#include "report.h"

const char *
plural(size_t count)
{
	return count == 1 ? "" : "s";
}

void
add_verdicts(struct fz_buf *line, const size_t *counts, enum fz_verdict first)
{
	const char *separator = "";

	for (int verdict = first; verdict < FZ_NO_VERDICT; verdict++) {
		if (counts[verdict]) {
			fz_buf_printf(line, "%s%s %s", separator, fz_digits(counts[verdict]).text,
			              fz_verdict_names[verdict]);
			separator = ", ";
		}
	}
}

static void
add_absent(struct fz_buf *line)
{
	size_t total = report.funnel.findings - report.findings_read;

	if (!total)
		return;
	fz_buf_printf(line, "; %s %s%s not in the input (", fz_digits(total).text,
	              report.findings_read ? "more " : "",
	              total == 1 ? "finding is" : "findings are");
	add_verdicts(line, report.funnel.absent, FZ_CRASH);
	fz_buf_putc(line, ')');
}

static char *
headline(void)
{
	const struct funnel *funnel = &report.funnel;
	size_t bugs = funnel->unique - funnel->same_symptom;
	struct fz_buf line = { 0 };

	if (!report.findings_read)
		fz_buf_puts(&line, funnel->findings ? "No findings kept" : "No findings");
	else
		fz_buf_printf(&line, "%s %s bug%s in %s finding%s", fz_digits(bugs).text,
		              funnel->known ? "new" : "distinct", plural(bugs),
		              fz_digits(report.findings_read).text, plural(report.findings_read));
	if (funnel->records > report.findings_read)
		fz_buf_printf(&line, " from %s program%s (%.0f%% valid)",
		              fz_digits(funnel->records).text, plural(funnel->records),
		              100.0 * (double)funnel->valid / (double)funnel->records);
	if (funnel->dismissed)
		fz_buf_printf(&line, "; %s dismissed in review", fz_digits(funnel->dismissed).text);
	if (funnel->same_symptom)
		fz_buf_printf(&line, "; %s more with only the same symptom",
		              fz_digits(funnel->same_symptom).text);
	if (funnel->known)
		fz_buf_printf(&line, "; %s more already known", fz_digits(funnel->known).text);
	add_absent(&line);
	fz_buf_putc(&line, '.');
	return line.data;
}

static struct fz_digits
yield(const struct growth *growth, double exponent)
{
	return fz_digits((size_t)(doubling_yield(growth, exponent) + 0.5));
}

static char *
growth_sentence(const struct growth *growth)
{
	return fz_format("Bugs grew as %s to the power %.2f (95%% interval %.2f to %.2f). "
	                 "Doubling the budget should find about %s more (%s to %s).",
	                 growth->unit, growth->exponent, growth->low, growth->high,
	                 yield(growth, growth->exponent).text, yield(growth, growth->low).text,
	                 yield(growth, growth->high).text);
}

struct fz_digits
dollars(double usd, size_t among)
{
	struct fz_digits digits = { "-" };

	if (among) {
		usd /= (double)among;
		snprintf(digits.text, sizeof digits.text, "$%.*f", usd && usd < 0.1 ? 4 : 2, usd);
	}
	return digits;
}

static char *
cost_sentence(const struct cost *total)
{
	struct fz_buf line = { 0 };

	fz_buf_printf(&line, "%s model call%s cost %s", fz_digits(total->calls).text,
	              plural(total->calls), dollars(total->usd, 1).text);
	if (total->unique)
		fz_buf_printf(&line, ": %s a bug", dollars(total->usd, total->unique).text);
	if (total->good)
		fz_buf_printf(&line, ", %s a good one", dollars(total->usd, total->good).text);
	fz_buf_putc(&line, '.');
	return line.data;
}

void
write_sentences(void)
{
	report.headline = headline();
	if (report.growth.fitted)
		report.growth_sentence = growth_sentence(&report.growth);
	if (report.costs)
		report.cost_sentence = cost_sentence(&report.costs->total);
	if (report.shown < report.entries.len)
		report.limit_sentence =
			fz_format("Showing the first %s of %s bugs; --limit sets how many.",
		                  fz_digits(report.shown).text, fz_digits(report.entries.len).text);
}
