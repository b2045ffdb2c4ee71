/* What several formats say alike. */
#include "report.h"

/* One argument of sh -c can be no longer than 128 KiB. */
enum { LONGEST_COMMAND = 100000 };

const char *
plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static void
add_absent(struct fz_buf *line, const struct report *report)
{
	size_t total = report->funnel.findings - report->findings_read;
	const char *lead = "(";

	if (!total)
		return;
	fz_buf_printf(line, "; %s %s%s not in the input ", fz_digits(total).text,
	              report->findings_read ? "more " : "",
	              total == 1 ? "finding is" : "findings are");
	for (int verdict = FZ_CRASH; verdict < FZ_NO_VERDICT; verdict++) {
		if (report->funnel.absent[verdict]) {
			fz_buf_printf(line, "%s%s %s", lead,
			              fz_digits(report->funnel.absent[verdict]).text,
			              fz_verdict_names[verdict]);
			lead = ", ";
		}
	}
	fz_buf_putc(line, ')');
}

char *
headline(const struct report *report)
{
	const struct funnel *funnel = &report->funnel;
	size_t bugs = funnel->unique - funnel->look_alikes;
	struct fz_buf line = { 0 };

	if (!report->findings_read)
		fz_buf_puts(&line, funnel->findings ? "No findings kept" : "No findings");
	else
		fz_buf_printf(&line, "%s %s bug%s in %s finding%s", fz_digits(bugs).text,
		              funnel->known ? "new" : "distinct", plural(bugs),
		              fz_digits(report->findings_read).text, plural(report->findings_read));
	if (funnel->records > report->findings_read)
		fz_buf_printf(&line, " from %s program%s (%.0f%% valid)",
		              fz_digits(funnel->records).text, plural(funnel->records),
		              100.0 * (double)funnel->valid / (double)funnel->records);
	if (funnel->dismissed)
		fz_buf_printf(&line, "; %s dismissed in review", fz_digits(funnel->dismissed).text);
	if (funnel->look_alikes)
		fz_buf_printf(&line, "; %s more with only the same symptom",
		              fz_digits(funnel->look_alikes).text);
	if (funnel->known)
		fz_buf_printf(&line, "; %s more already known", fz_digits(funnel->known).text);
	add_absent(&line, report);
	fz_buf_putc(&line, '.');
	return line.data;
}

static struct fz_digits
yield(const struct growth *growth, double exponent)
{
	return fz_digits((size_t)(doubling_yield(growth, exponent) + 0.5));
}

char *
growth_sentence(const struct growth *growth)
{
	if (!growth->fitted)
		return NULL;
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

char *
cost_sentence(const struct costs *costs)
{
	struct fz_buf line = { 0 };

	if (!costs)
		return NULL;

	const struct cost *total = &costs->total;
	fz_buf_printf(&line, "%s model call%s cost %s", fz_digits(total->calls).text,
	              plural(total->calls), dollars(total->usd, 1).text);
	if (total->unique)
		fz_buf_printf(&line, ": %s a bug", dollars(total->usd, total->unique).text);
	if (total->good)
		fz_buf_printf(&line, ", %s a good one", dollars(total->usd, total->good).text);
	fz_buf_putc(&line, '.');
	return line.data;
}

char *
limit_sentence(const struct report *report)
{
	if (report->shown == report->entries.len)
		return NULL;
	return fz_format("Showing the first %s of %s bugs; --limit sets how many.",
	                 fz_digits(report->shown).text, fz_digits(report->entries.len).text);
}

struct fz_view
view_of(const struct entry *entry, const struct fz_record *record, size_t lines)
{
	struct fz_view view =
		fz_view(record, (struct fz_view_settings){ .count = entry->bug->count,
	                                                   .lines = lines,
	                                                   .longest_command = LONGEST_COMMAND,
	                                                   .reproducer = entry->reproducer });

	if (entry->bug->known)
		FZ_PUSH(view.badges, fz_format("known"));
	else if (entry->bug->like && !fz_json_has(record->json, "dedup"))
		FZ_PUSH(view.badges, fz_format("perhaps a duplicate"));
	return view;
}

void
print_buffer(struct fz_buf *lines)
{
	if (lines->len)
		fz_print(lines->data, lines->len);
	fz_buf_free(lines);
}
