/* An agent's programs and reports, through the runner and into records. */
#include "agent.h"
#include "syntax/extract.h"

#include <inttypes.h>

enum { REPLAYS = 2, MOST_REFUTED = 3, STREAM_BYTES = 1500 };

struct tally tally;

/* Models are asked for a string, but fz-try gives an array, as in any record. */
char *
flags_in(const struct call *call)
{
	struct fz_buf words = { 0 };

	fz_buf_puts(&words, argument(call, "flags"));
	FZ_EACH (flag, call->arguments, "flags")
		fz_buf_printf(&words, " %s", flag.text ? flag.text : "");
	fz_buf_printf(&words, " %s", argument(call, "ext"));
	return words.data;
}

static void
set_flags(struct call *call, struct fz_record *record)
{
	struct fz_program *plain = fz_program_of(record, NULL);
	struct fz_buf dropped = { 0 };
	char *words = flags_in(call);
	struct fz_program *program = fz_with_words(plain, words, plan.settings, &dropped);

	fz_set_program(record, program);
	if (dropped.len)
		fz_buf_printf(&call->answer, "Not allowed, and so dropped:%s\n", dropped.data);
	fz_program_free(plain);
	fz_program_free(program);
	fz_buf_free(&dropped);
	free(words);
}

static struct fz_record *
record_of(struct call *call, const char *title)
{
	struct fz_record *record = fz_record_new();
	const char *model = plan.model ? fz_model_name(plan.model) : "agent-command";
	struct agent *agent = call->agent;
	const char *given = argument(call, "code");
	struct fz_buf code = { 0 }, gen = { 0 };

	if (!strncmp(given, "```", 3) &&
	    fz_reply_code(&code, given, strlen(given), fz_language(fz_lang), false))
		fz_set_bytes(record, "code", code.data, code.len);
	else
		fz_set(record, "code", fz_json(call->arguments, "code"));
	fz_buf_free(&code);
	if (plan.takes_flags)
		set_flags(call, record);
	fz_ensure_id(record);
	if (fz_lang)
		fz_set_text(record, "lang", fz_lang);
	fz_set_text(record, "topic", agent->topic);
	if (*title)
		fz_set_text(record, "title", title);
	fz_buf_printf(&gen, "{\"strategy\":\"%s\",\"model\":", plan.strategy);
	fz_buf_json(&gen, model, strlen(model));
	fz_buf_printf(&gen, ",\"seed\":%" PRId64 ",\"parents\":[%s],\"agent\":%zu}", plan.seed,
	              fz_buf_text(&agent->parents), agent->number);
	fz_set_raw(record, "gen", gen.data);
	fz_buf_free(&gen);
	agent->programs++;
	tally.programs++;
	return record;
}

static void
tell_stream(struct call *call, const char *name, const char *text)
{
	size_t len = text ? strlen(text) : 0;
	size_t head = len > STREAM_BYTES ? fz_utf8_prefix(text, len, STREAM_BYTES / 2) : len;

	if (len)
		fz_buf_printf(&call->answer, "\n%s:\n%.*s", name, (int)head, text);
	if (head < len)
		fz_buf_printf(&call->answer, "\n[...]\n%s",
		              text + fz_utf8_prefix(text, len, len - STREAM_BYTES / 2));
}

/* The answer has no times, which would keep --cache from replaying the conversation. */
static void
conclude(struct call *call, const struct fz_result *result, enum fz_verdict verdict)
{
	const struct fz_record *record = call->record;
	double status = fz_json_number(record->json, "run.exit", 0);

	fz_buf_printf(&call->answer, "outcome: %s",
	              result->verdict == FZ_OK ? "accepted" : fz_verdict_names[result->verdict]);
	if (status != 0)
		fz_buf_printf(&call->answer, ", exit status %.0f", status);
	tell_stream(call, "error", result->error);
	tell_stream(call, "stderr", fz_get(record, "run.stderr"));
	tell_stream(call, "stdout", fz_get(record, "run.stdout"));
	tally.findings += verdict >= FZ_CRASH;
	/* An agent that knows a bug only finds it again. A hang may be the program's own loop. */
	if (verdict >= FZ_CRASH && verdict != FZ_HANG && verdict != FZ_OOM)
		call->agent->ending = "it found a bug";
}

static void
on_program(const struct fz_result *result, void *data)
{
	struct call *call = data;

	call->agent->waiting--;
	fz_apply_result(call->record, result);
	conclude(call, result, result->verdict);
}

void
try_program(struct call *call)
{
	call->record = record_of(call, argument(call, "hypothesis"));
	call->agent->waiting++;
	fz_run(plan.runner, call->record, on_program, call);
}

static void
set_report(struct call *call, const char *status, const char *reason)
{
	fz_set(call->record, "report",
	       fz_pack("{status: %s, reason: %s, expected: {outcome: %s, output: %s}, "
	               "actual: {outcome: %s, output: %s}, explanation: %s, passage: %s}",
	               status, reason, argument(call, "expected_outcome"),
	               argument(call, "expected_output"), argument(call, "actual_outcome"),
	               argument(call, "actual_output"), argument(call, "explanation"),
	               argument(call, "passage")));
	fz_buf_printf(&call->answer, "The report is %s%s%s.\n", status, reason ? ": " : "",
	              reason ? reason : "");
}

/* What triage and people read. Of the report's facts, it has only those that were checked. */
static void
set_text(struct call *call, bool behaved, bool quoted, const char *url)
{
	const char *expected = argument(call, "expected_output"), *with = ", with the output: ";
	const char *actual = argument(call, "actual_output");
	struct fz_buf text = { 0 };

	if (*argument(call, "explanation"))
		fz_buf_printf(&text, "%s\n\n", argument(call, "explanation"));
	if (behaved)
		fz_buf_printf(&text, "Expected: %s%s%s\nActual: %s%s%s\n",
		              argument(call, "expected_outcome"), *expected ? with : "", expected,
		              argument(call, "actual_outcome"), *actual ? with : "", actual);
	if (quoted)
		fz_buf_printf(&text, "Documented: %s\n", argument(call, "passage"));
	if (text.len)
		fz_set_text(call->record, "text", text.data);
	if (url)
		fz_set_text(call->record, "url", url);
	fz_buf_free(&text);
}

static void
settle_report(struct call *call, const struct fz_result *result, const char *flaw)
{
	const char *url = NULL;
	bool confirmed = result->verdict >= FZ_CRASH;
	bool quoted = (confirmed || !flaw) && evidence_has(argument(call, "passage"), &url);

	if (confirmed) {
		tally.confirmed++;
		set_report(call, "confirmed", NULL);
		set_text(call, false, quoted, url);
	} else if (quoted) {
		tally.reproduced++;
		set_report(call, "reproduced", NULL);
		set_text(call, true, true, url);
		fz_set_text(call->record, "verdict", fz_verdict_names[FZ_CLAIM]);
	} else {
		tally.refuted++;
		set_report(call, "refuted",
		           flaw ? flaw : "the passage is not a quotation from the documentation");
		if (++call->agent->refuted >= MOST_REFUTED && !call->agent->ending)
			call->agent->ending = "its reports were untrue";
	}
	conclude(call, result, fz_verdict_of(call->record));
	if (confirmed)
		call->agent->ending = "it found a bug";
}

static void
on_report(const struct fz_result *result, void *data)
{
	struct call *call = data;

	call->agent->waiting--;
	fz_apply_result(call->record, result);
	const char *flaw = why_untrue(call);

	if (!flaw && ++call->replays < REPLAYS)
		try_report(call);
	else
		settle_report(call, result, flaw);
}

/* The runner treats a claim as a finding: it asks --guard, and notes the command. */
void
try_report(struct call *call)
{
	if (!call->record)
		call->record = record_of(call, argument(call, "title"));
	fz_set_text(call->record, "verdict", fz_verdict_names[FZ_CLAIM]);
	call->agent->waiting++;
	fz_run(plan.runner, call->record, on_report, call);
}
