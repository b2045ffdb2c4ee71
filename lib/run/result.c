/* Results: from a worker's case to its reply, and from there into the record. */
#include "run/worker.h"

/* A failure is told at the end, so keep that as well as the start. */
static void
add_output(struct fz_buf *out, const char *key, const struct fz_capture *capture, size_t most)
{
	const char *text = fz_buf_text(&capture->bytes);
	size_t len = capture->bytes.len;
	struct fz_buf shown = { 0 };

	fz_buf_printf(out, ",\"%s\":", key);
	if (len <= most && !capture->dropped) {
		fz_buf_json(out, text, len);
		return;
	}
	size_t head = fz_utf8_prefix(text, len, most / 2);
	size_t tail = fz_utf8_prefix(text, len, len - FZ_MIN(most / 2, FZ_OUTPUT_TAIL));

	fz_buf_add(&shown, text, head);
	fz_buf_printf(&shown, "\n[%zu bytes left out]\n", capture->dropped + tail - head);
	fz_buf_add(&shown, text + tail, len - tail);
	fz_buf_json(out, shown.data, shown.len);
	fz_buf_free(&shown);
}

static void
add_outcome(struct fz_buf *out, const struct fz_outcome *outcome, size_t most)
{
	if (outcome->signal) {
		fz_buf_puts(out, "\"exit\":null,\"signal\":\"");
		fz_add_signal_name(out, outcome->signal);
		fz_buf_putc(out, '"');
	} else {
		fz_buf_printf(out, "\"exit\":%d,\"signal\":null", outcome->exit);
	}
	fz_buf_printf(out, ",\"ms\":%.2f", outcome->ms);
	add_output(out, "stdout", &outcome->out, most);
	add_output(out, "stderr", &outcome->err, most);
}

static void
add_text(struct fz_buf *out, const char *before, const char *text)
{
	fz_buf_puts(out, before);
	fz_buf_json(out, text, strlen(text));
}

static void
add_list(struct fz_buf *out, const char *key, char *const *items, size_t count)
{
	fz_buf_printf(out, ",\"%s\":[", key);
	for (size_t i = 0; i < count; i++)
		add_text(out, i ? "," : "", items[i]);
	fz_buf_putc(out, ']');
}

static void
add_values(struct fz_buf *out, const char *key, const fz_strings *entries, size_t first)
{
	fz_buf_printf(out, ",\"%s\":{", key);
	for (size_t i = first; i < entries->len; i++) {
		size_t name_len = strcspn(entries->at[i], "=");

		fz_buf_puts(out, i > first ? "," : "");
		fz_buf_json(out, entries->at[i], name_len);
		add_text(out, ":", entries->at[i] + name_len + 1);
	}
	fz_buf_putc(out, '}');
}

static void
add_other(struct fz_buf *out, const struct fz_target *target, const struct fz_exam *exam,
          size_t most)
{
	const char *shell = exam->command->shell;
	char *script = shell ? fz_script_for(target, shell, exam->program) : NULL;
	fz_strings own = fz_words_for(target, exam->program);
	struct fz_buf words = { 0 };

	for (size_t i = 0; i < own.len; i++) {
		fz_buf_puts(&words, i ? " " : "");
		fz_buf_shell(&words, own.at[i]);
	}
	add_text(out, "{\"command\":", shell ? script : fz_buf_text(&words));
	if (!shell) {
		add_text(out, ",\"transform\":", target->transform);
		add_output(out, "code", &(struct fz_capture){ .bytes = *fz_code(exam->program) },
		           FZ_OUTPUT_HEAD + FZ_OUTPUT_TAIL);
	}
	fz_buf_putc(out, ',');
	add_outcome(out, &exam->outcome, most);
	fz_buf_putc(out, '}');
	fz_buf_free(&words);
	fz_strings_free(&own);
	free(script);
}

static void
add_crash(struct fz_buf *out, const struct fz_exam *culprit)
{
	const struct fz_failure *failure = &culprit->failure;

	fz_buf_printf(out, ",\"signature_format\":%d", FZ_SIGNATURE_FORMAT);
	add_text(out, ",\"failure\":", fz_buf_text(&failure->headline));
	if (failure->places.len)
		add_text(out, ",\"site\":", failure->places.at[0]);
	fz_buf_printf(out, ",\"after_error\":%s", failure->errors ? "true" : "false");
	if (culprit->flaky)
		fz_buf_printf(out, ",\"replays\":%d,\"repeats\":%d", culprit->replays,
		              culprit->repeats);
}

static void
add_finding(struct fz_buf *out, const struct fz_target *target, const struct fz_exam *culprit)
{
	fz_strings words = fz_words_for(target, culprit->program);
	char *file_name = fz_file_name(target, culprit->program);

	if (culprit->signature.len)
		add_text(out, ",\"signature\":", fz_buf_text(&culprit->signature));
	add_list(out, "frames", culprit->failure.frames.at, culprit->failure.frames.len);
	fz_buf_printf(out, ",\"flaky\":%s", culprit->flaky ? "true" : "false");
	if (culprit->verdict == FZ_CRASH)
		add_crash(out, culprit);
	add_list(out, "command", words.at, words.len);
	add_text(out, ",\"file\":", file_name);
	if (target->env_names.len)
		add_list(out, "env", target->env_names.at, target->env_names.len);
	if (target->env_shown.len)
		add_values(out, "env_values", &target->env_shown, 0);
	add_values(out, "environment", &target->env, target->own_variables);
	if (target->copy_paths.len)
		add_list(out, "copy", target->copy_paths.at, target->copy_paths.len);
	add_text(out, ",\"target\":{\"path\":", target->sandbox.executable);
	add_text(out, ",\"hash\":", fz_hex(target->build).text);
	if (*fz_sha256_of(target))
		add_text(out, ",\"sha256\":", fz_sha256_of(target));
	fz_buf_puts(out, fz_buf_text(&target->about));
	fz_buf_putc(out, '}');
	if (culprit->verdict == FZ_MISMATCH && target->tolerant)
		fz_buf_printf(out, ",\"rtol\":%g,\"atol\":%g", target->rtol, target->atol);
	if (culprit->verdict == FZ_VIOLATION)
		add_text(out, ",\"expect\":", target->expect_text);
	fz_strings_free(&words);
	free(file_name);
}

void
fz_describe_run(const struct fz_target *target, const struct fz_case *found, size_t most,
                struct fz_buf *out)
{
	fz_buf_putc(out, '{');
	add_outcome(out, &found->exams->outcome, most);
	for (size_t i = 1; i < found->count; i++) {
		fz_buf_puts(out, i == 1 ? ",\"others\":[" : ",");
		add_other(out, target, &found->exams[i], most);
	}
	fz_buf_puts(out, found->count > 1 ? "]" : "");
	if (found->culprit->verdict >= FZ_CRASH || found->claimed)
		add_finding(out, target, found->culprit);
	if (found->news.edges || found->news.counts)
		fz_buf_printf(out, ",\"new_edges\":%zu", found->news.edges);
	fz_buf_puts(out, found->vetoed ? ",\"vetoed\":true" : "");
	fz_buf_puts(out, found->unstable ? ",\"unstable\":true}" : "}");
}

void
fz_add_reply(struct fz_worker *worker, const struct fz_case *found, const fz_edges *edges)
{
	const struct fz_exam *culprit = found->culprit;
	struct fz_buf *out = &worker->replies;
	size_t start = out->len;
	struct fz_reply_head head = {
		.verdict = culprit ? culprit->verdict : FZ_SKIPPED,
		.ms = culprit ? found->exams->outcome.ms : 0,
		.notable = found->news.edges || found->news.counts,
		.slow = culprit && fz_is_slow(worker, &found->exams->outcome),
		.flaky = culprit && culprit->flaky,
		.errors = culprit ? culprit->failure.errors : 0,
		.covered = fz_cover_count(worker->cover),
		.edge_count = worker->settings->list_edges ? edges->len : 0,
	};

	fz_buf_add(out, &head, sizeof head);
	fz_buf_add(out, edges->at, head.edge_count * sizeof *edges->at);
	fz_buf_puts(out, found->error ? found->error : "");
	fz_buf_putc(out, '\0');
	fz_buf_puts(out,
	            head.verdict >= FZ_CRASH && culprit ? fz_buf_text(&culprit->signature) : "");
	fz_buf_putc(out, '\0');
	/* The first rejection is what tells a user that the command is wrong. */
	bool first_rejection = head.verdict == FZ_REJECTED && !worker->ever_rejected;
	worker->ever_rejected |= first_rejection;
	if (culprit && (head.notable || first_rejection || found->wanted ||
	                !(worker->settings->unwanted & 1u << head.verdict)))
		fz_describe_run(worker->target, found, worker->target->max_output, out);
	do
		fz_buf_putc(out, '\0');
	while (out->len % _Alignof(struct fz_reply_head));
	head.size = out->len - start;
	memcpy(out->data + start, &head, sizeof head);
}

struct fz_result
fz_result_of(const struct fz_reply_head *head)
{
	const uint32_t *edges = (const uint32_t *)(head + 1);
	const char *error = (const char *)(edges + head->edge_count);
	const char *signature = error + strlen(error) + 1;

	return (struct fz_result){
		.error = *error ? error : NULL,
		.verdict = head->verdict,
		.signature = signature,
		.run = signature + strlen(signature) + 1,
		.ms = head->ms,
		.notable = head->notable,
		.slow = head->slow,
		.flaky = head->flaky,
		.after_error = head->errors > 0,
		.errors = head->errors,
		.covered = head->covered,
		.edges = edges,
		.edge_count = head->edge_count,
	};
}

bool
fz_awaits_feedback(const struct fz_record *record)
{
	const char *strategy = fz_get(record, "gen.strategy");

	return strategy && !strcmp(strategy, "evolve");
}

void
fz_apply_result(struct fz_record *record, const struct fz_result *result)
{
	static const char *const stale[] = {
		"summary", "summary_model", "embedding", "embedding_model", "cluster", "dedup",
	};
	const char *signature = fz_get(record, "run.signature");

	if (result->error &&
	    fz_verdict_of(record) != FZ_NO_VERDICT) { /* what was known still stands */
		fz_record_fail(record, "%s", result->error);
		return;
	}
	if (fz_verdict_of(record) != result->verdict ||
	    strcmp(signature ? signature : "", result->signature) != 0) {
		for (size_t i = 0; i < FZ_COUNT(stale); i++)
			fz_remove(record, stale[i]);
		/* Fields of these names and another form are the user's own. */
		if (fz_json_has(record->json, "versions.0.same"))
			fz_remove(record, "versions");
		if (fz_get(record, "bisect.before") || fz_get(record, "bisect.why"))
			fz_remove(record, "bisect");
	}
	fz_set_text(record, "verdict", fz_verdict_names[result->verdict]);
	if (*result->run)
		fz_set_raw(record, "run", result->run);
	else
		fz_remove(record, "run");
	if (result->error)
		fz_record_fail(record, "%s", result->error);
	else
		fz_record_succeed(record);
}
