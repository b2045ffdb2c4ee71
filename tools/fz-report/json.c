/* The report as one JSON object, printed a bug to a line. */
#include "report.h"

static void
add_counts(const struct funnel *funnel)
{
	put("{\"records\":%zu,\"valid\":%zu,\"findings\":%zu,\"unique\":%zu,"
	    "\"reproduced\":%zu,\"good\":%zu,\"dismissed\":%zu,\"known\":%zu,\"verdicts\":{",
	    funnel->runs, funnel->verdicts[FZ_OK], funnel->hits, funnel->unique, funnel->reproduced,
	    funnel->good, funnel->dismissed, funnel->known);
	for (int verdict = 0; verdict < FZ_NO_VERDICT; verdict++)
		put("%s\"%s\":%zu", verdict ? "," : "", fz_verdict_names[verdict],
		    funnel->verdicts[verdict]);
	put("}");
}

static void
add_growth(const struct growth *growth)
{
	put(",\"growth\":{\"unit\":\"%s\",\"exponent\":%.4f,\"low\":%.4f,\"high\":%.4f,"
	    "\"doubling\":{\"more\":%.1f,\"low\":%.1f,\"high\":%.1f}}",
	    growth->unit, growth->exponent, growth->low, growth->high,
	    doubling_yield(growth->exponent), doubling_yield(growth->low),
	    doubling_yield(growth->high));
}

static const char *
usd_each(double usd, size_t among)
{
	return among ? temporary(fz_format("%.10g", usd / (double)among)) : "null";
}

static void
open_cost(const char *before, const struct cost *cost)
{
	put("%s{\"usd\":%.10g,\"calls\":%zu,\"unique\":%zu,\"good\":%zu,"
	    "\"usd_per_unique\":%s,\"usd_per_good\":%s",
	    before, cost->usd, cost->calls, cost->unique, cost->good,
	    usd_each(cost->usd, cost->unique), usd_each(cost->usd, cost->good));
}

static void
add_costs(void)
{
	open_cost(",\"cost\":", &report.cost);
	for (int axis = 0; axis < AXES; axis++) {
		put(",\"by_%s\":[", axis_names[axis]);
		for (size_t i = 0; i < report.cost_by[axis].rows.len; i++) {
			open_cost(i ? "," : "", &report.cost_by[axis].rows.at[i]);
			put(",\"name\":%s}", quoted(report.cost_by[axis].rows.at[i].name));
		}
		put("]");
	}
	put("}");
}

/* JSON as it was read may hold, inside strings, controls from beyond ASCII. */
static void
add_verbatim(const char *json)
{
	while (*json) {
		size_t plain = 0, rest = 0;
		struct fz_buf string = { 0 };

		while (json[plain] && (unsigned char)json[plain] < 0x7f)
			plain++;
		while ((unsigned char)json[plain + rest] >= 0x7f)
			rest++;
		fz_buf_json(&string, json + plain, rest);
		fz_buf_add(&out, json, plain);
		fz_buf_add(&out, string.data + 1, string.len - 2);
		fz_buf_free(&string);
		json += plain + rest;
	}
}

static void
add_bug(const struct shown *shown)
{
	const struct fz_bug *bug = shown->bug;
	const struct fz_record *record = shown->record;
	struct fz_id *id = fz_id_of(record);
	struct fz_version_range range = fz_range_of(record);
	struct fz_issue issue = issue_of(shown);

	put("{\"id\":");
	add_verbatim(fz_id_json(id));
	put(",\"fingerprint\":\"%s\",\"title\":%s,\"verdict\":%s,\"signature\":%s",
	    bug->fingerprint.text, quoted(shown->view.title), quoted(fz_get(record, "verdict")),
	    quoted(fz_get(record, "run.signature")));
	put(",\"status\":\"%s\",\"like\":%s,\"count\":%zu,\"reproduced\":%s", status_of(bug),
	    quoted(bug->like ? bug->like->fingerprint.text : NULL), bug->count,
	    bug->reproduced ? "true" : "false");
	put(",\"after_error\":%s,\"merged\":[%s],\"related\":[%s]",
	    bug->after_error ? "true" : "false", temporary(kin_json(bug, true)),
	    temporary(kin_json(bug, false)));
	put(",\"range\":%s,\"issue\":{\"title\":%s,\"body\":%s}", quoted(range.words),
	    quoted(issue.title), quoted(issue.body));
	put(",\"replay\":%s,\"reproducer\":%s,\"record\":",
	    quoted(temporary(fz_replay_command(record))), quoted(shown->entry->reproducer));
	add_verbatim(record->line.data);
	put("}");
	fz_range_free(&range);
	fz_issue_free(&issue);
	fz_id_free(id);
}

void
print_json(void)
{
	add_counts(&report.funnel);
	if (report.growth.fitted)
		add_growth(&report.growth);
	else
		put(",\"growth\":null");
	if (report.has_ledger)
		add_costs();
	else
		put(",\"cost\":null");
	put(",\"bugs\":[");
	show_bugs(report.shown, 0, add_bug, ",");
	put("]}");
}
