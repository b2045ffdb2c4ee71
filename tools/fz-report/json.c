/* The report as one JSON object, printed a bug to a line. */
#include "report.h"

void
add_member(struct fz_buf *out, const char *key, const char *text)
{
	fz_buf_printf(out, ",\"%s\":", key);
	if (text)
		fz_buf_json(out, text, strlen(text));
	else
		fz_buf_puts(out, "null");
}

static void
add_funnel(struct fz_buf *out, const struct funnel *funnel)
{
	fz_buf_printf(
		out,
		"\"records\":%zu,\"valid\":%zu,\"findings\":%zu,\"unique\":%zu,"
		"\"reproduced\":%zu,\"good\":%zu,\"dismissed\":%zu,\"known\":%zu,\"verdicts\":{",
		funnel->records, funnel->valid, funnel->findings, funnel->unique,
		funnel->reproduced, funnel->good, funnel->dismissed, funnel->known);
	for (int verdict = 0; verdict < FZ_NO_VERDICT; verdict++)
		fz_buf_printf(out, "%s\"%s\":%zu", verdict ? "," : "", fz_verdict_names[verdict],
		              funnel->verdicts[verdict]);
	fz_buf_putc(out, '}');
}

static void
add_growth(struct fz_buf *out, const struct growth *growth)
{
	if (!growth->fitted) {
		fz_buf_puts(out, ",\"growth\":null");
		return;
	}
	fz_buf_printf(out,
	              ",\"growth\":{\"unit\":\"%s\",\"exponent\":%.4f,\"low\":%.4f,\"high\":%.4f,"
	              "\"doubling\":{\"more\":%.1f,\"low\":%.1f,\"high\":%.1f}}",
	              growth->unit, growth->exponent, growth->low, growth->high,
	              doubling_yield(growth, growth->exponent), doubling_yield(growth, growth->low),
	              doubling_yield(growth, growth->high));
}

static void
open_cost(struct fz_buf *out, const struct cost *cost)
{
	const char *keys[] = { "usd_per_unique", "usd_per_good" };
	size_t counts[] = { cost->unique, cost->good };

	fz_buf_printf(out, "{\"usd\":%.10g,\"calls\":%zu,\"unique\":%zu,\"good\":%zu", cost->usd,
	              cost->calls, cost->unique, cost->good);
	for (size_t i = 0; i < FZ_COUNT(keys); i++) {
		if (counts[i])
			fz_buf_printf(out, ",\"%s\":%.10g", keys[i], cost->usd / (double)counts[i]);
		else
			add_member(out, keys[i], NULL);
	}
}

static void
add_costs(struct fz_buf *out, const struct costs *costs)
{
	fz_buf_puts(out, costs ? ",\"cost\":" : ",\"cost\":null");
	if (!costs)
		return;
	open_cost(out, &costs->total);
	for (int axis = 0; axis < AXES; axis++) {
		fz_buf_printf(out, ",\"by_%s\":[", axis_names[axis]);
		for (size_t i = 0; i < costs->by[axis].rows.len; i++) {
			fz_buf_puts(out, i ? "," : "");
			open_cost(out, &costs->by[axis].rows.at[i]);
			add_member(out, "name", costs->by[axis].rows.at[i].name);
			fz_buf_putc(out, '}');
		}
		fz_buf_putc(out, ']');
	}
	fz_buf_putc(out, '}');
}

/* JSON as it was read may hold, inside strings, controls from beyond ASCII. */
static void
add_verbatim(struct fz_buf *out, const char *json)
{
	while (*json) {
		size_t plain = 0, rest = 0;
		struct fz_buf quoted = { 0 };

		while (json[plain] && (unsigned char)json[plain] < 0x7f)
			plain++;
		while ((unsigned char)json[plain + rest] >= 0x7f)
			rest++;
		fz_buf_json(&quoted, json + plain, rest);
		fz_buf_add(out, json, plain);
		fz_buf_add(out, quoted.data + 1, quoted.len - 2);
		fz_buf_free(&quoted);
		json += plain + rest;
	}
}

static void
add_bug(struct fz_buf *out, const struct shown *shown)
{
	const struct fz_bug *bug = shown->bug;
	const struct fz_record *record = shown->record;
	struct fz_id *id = fz_id_of(record);
	char *replay = fz_replay_command(record);

	fz_buf_puts(out, "{\"id\":");
	add_verbatim(out, fz_id_json(id));
	add_member(out, "fingerprint", bug->fingerprint.text);
	add_member(out, "title", shown->view.title);
	add_member(out, "verdict", fz_get(record, "verdict"));
	add_member(out, "signature", fz_get(record, "run.signature"));
	add_member(out, "status", status_of(bug));
	add_member(out, "like", bug->like ? bug->like->fingerprint.text : NULL);
	fz_buf_printf(out, ",\"count\":%zu,\"reproduced\":%s", bug->count,
	              bug->reproduced ? "true" : "false");
	add_member(out, "replay", replay);
	add_member(out, "reproducer", shown->entry->reproducer);
	fz_buf_puts(out, ",\"record\":");
	add_verbatim(out, record->line.data);
	fz_buf_putc(out, '}');
	free(replay);
	fz_id_free(id);
}

void
print_json(const struct report *report)
{
	struct fz_buf out = { 0 };

	fz_buf_putc(&out, '{');
	add_funnel(&out, &report->funnel);
	add_growth(&out, &report->growth);
	add_costs(&out, report->costs);
	fz_buf_puts(&out, ",\"bugs\":[");
	show_bugs(&out, report, report->shown, 0, add_bug, ",");
	fz_buf_puts(&out, "]}");
	print_buffer(&out);
}
