/* The report as one JSON object, printed a bug to a line. */
#include "report.h"

void
add_member(const char *key, const char *text)
{
	put(",\"%s\":", key);
	if (text)
		fz_buf_json(&out, text, strlen(text));
	else
		put("null");
}

static void
add_funnel(const struct funnel *funnel)
{
	put("\"records\":%zu,\"valid\":%zu,\"findings\":%zu,\"unique\":%zu,"
	    "\"reproduced\":%zu,\"good\":%zu,\"dismissed\":%zu,\"known\":%zu,\"verdicts\":{",
	    funnel->records, funnel->valid, funnel->findings, funnel->unique, funnel->reproduced,
	    funnel->good, funnel->dismissed, funnel->known);
	for (int verdict = 0; verdict < FZ_NO_VERDICT; verdict++)
		put("%s\"%s\":%zu", verdict ? "," : "", fz_verdict_names[verdict],
		    funnel->verdicts[verdict]);
	put("}");
}

static void
add_growth(const struct growth *growth)
{
	if (!growth->fitted) {
		put(",\"growth\":null");
		return;
	}
	put(",\"growth\":{\"unit\":\"%s\",\"exponent\":%.4f,\"low\":%.4f,\"high\":%.4f,"
	    "\"doubling\":{\"more\":%.1f,\"low\":%.1f,\"high\":%.1f}}",
	    growth->unit, growth->exponent, growth->low, growth->high,
	    doubling_yield(growth, growth->exponent), doubling_yield(growth, growth->low),
	    doubling_yield(growth, growth->high));
}

static void
open_cost(const struct cost *cost)
{
	const char *keys[] = { "usd_per_unique", "usd_per_good" };
	size_t counts[] = { cost->unique, cost->good };

	put("{\"usd\":%.10g,\"calls\":%zu,\"unique\":%zu,\"good\":%zu", cost->usd, cost->calls,
	    cost->unique, cost->good);
	for (size_t i = 0; i < FZ_COUNT(keys); i++) {
		if (counts[i])
			put(",\"%s\":%.10g", keys[i], cost->usd / (double)counts[i]);
		else
			add_member(keys[i], NULL);
	}
}

static void
add_costs(const struct costs *costs)
{
	put("%s", costs ? ",\"cost\":" : ",\"cost\":null");
	if (!costs)
		return;
	open_cost(&costs->total);
	for (int axis = 0; axis < AXES; axis++) {
		put(",\"by_%s\":[", axis_names[axis]);
		for (size_t i = 0; i < costs->by[axis].rows.len; i++) {
			put("%s", i ? "," : "");
			open_cost(&costs->by[axis].rows.at[i]);
			add_member("name", costs->by[axis].rows.at[i].name);
			put("}");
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
		struct fz_buf quoted = { 0 };

		while (json[plain] && (unsigned char)json[plain] < 0x7f)
			plain++;
		while ((unsigned char)json[plain + rest] >= 0x7f)
			rest++;
		fz_buf_json(&quoted, json + plain, rest);
		fz_buf_add(&out, json, plain);
		fz_buf_add(&out, quoted.data + 1, quoted.len - 2);
		fz_buf_free(&quoted);
		json += plain + rest;
	}
}

static void
add_bug(const struct shown *shown)
{
	const struct fz_bug *bug = shown->bug;
	const struct fz_record *record = shown->record;
	struct fz_id *id = fz_id_of(record);
	char *replay = fz_replay_command(record);

	put("{\"id\":");
	add_verbatim(fz_id_json(id));
	add_member("fingerprint", bug->fingerprint.text);
	add_member("title", shown->view.title);
	add_member("verdict", fz_get(record, "verdict"));
	add_member("signature", fz_get(record, "run.signature"));
	add_member("status", status_of(bug));
	add_member("like", bug->like ? bug->like->fingerprint.text : NULL);
	put(",\"count\":%zu,\"reproduced\":%s", bug->count, bug->reproduced ? "true" : "false");
	add_member("replay", replay);
	add_member("reproducer", shown->entry->reproducer);
	put(",\"record\":");
	add_verbatim(record->line.data);
	put("}");
	free(replay);
	fz_id_free(id);
}

void
print_json(void)
{
	put("{");
	add_funnel(&report.funnel);
	add_growth(&report.growth);
	add_costs(report.costs);
	put(",\"bugs\":[");
	show_bugs(report.shown, 0, add_bug, ",");
	put("]}");
}
