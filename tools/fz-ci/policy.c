/* Which cases run, and what is kept of them. Tests and cases are found by hash, never by search. */
#include "ci.h"

#include <limits.h>

struct test *
test_named(struct project *project, const char *id)
{
	size_t *number = fz_map_at(&project->numbers, id, strlen(id));

	if (!*number) {
		FZ_PUSH(project->tests, (struct test){ .id = id });
		*number = project->tests.len;
	}
	return &project->tests.at[*number - 1];
}

/* The cases are the saved ones, and then the input of each known bug that is not among them. */
void
add_listing(struct project *project, record_list listing)
{
	struct fz_map saved = { 0 };

	for (size_t i = 0; i < listing.len; i++) {
		const char *line = fz_get(listing.at[i], "code");

		if (fz_json_has(listing.at[i]->json, "test"))
			test_named(project, field(listing.at[i], "id"))->record = listing.at[i];
		if (!line)
			continue;
		fz_is_new(&saved, line);
		fz_set(listing.at[i], "saved", jv_true());
		FZ_PUSH(project->cases, listing.at[i]);
	}
	project->listed = project->tests.len;
	for (size_t i = 0; i < project->known.len; i++) {
		const char *line = fz_get(project->known.at[i], "case");
		const struct test *test = test_named(project, field(project->known.at[i], "topic"));

		if (line && test->record && !fz_map_get(&saved, line, strlen(line)))
			FZ_PUSH(project->cases,
			        record_of(fz_pack("{topic: %s, code: %s, once_failed: true}",
			                          test->id, line)));
	}
	fz_map_free(&saved);
}

static enum outcome
outcome_of(const struct fz_record *result)
{
	enum fz_verdict verdict = fz_verdict_of(result);
	double exit = fz_json_number(result->json, "run.exit", 0); /* the adapter's */

	if (verdict == FZ_REJECTED && exit == 1 && fz_json_has(result->json, "doubt"))
		return DOUBTFUL;
	if (verdict == FZ_REJECTED)
		return exit == 3 ? INVALID : exit == 4 ? SKIPPED : NOT_RUN;
	if (verdict == FZ_SKIPPED || verdict == FZ_NO_VERDICT)
		return NOT_RUN;
	return verdict == FZ_OK ? PASSED : FAILED;
}

/* Only the adapter can name the place of a failure. Other findings are told apart by their test. */
static void
name_bug(struct fz_record *finding, const char *test)
{
	FZ_PATTERN(naming, "^fz-signature: .*\n?");
	FZ_PATTERN(pasting, "(?:^fz-test: .*\n?)+");
	FZ_PATTERN(label, "^fz-test: |\n\\z");
	FZ_PATTERN(line, "(\\.\\w+):\\d+"); /* which moves with every commit */
	struct fz_buf lineless = { 0 };

	fz_buf_puts(&lineless, field(finding, "run.signature"));
	fz_substitute(&lineless, &line, "$1:N");
	const char *signature = fz_buf_text(&lineless), *in = strstr(signature, " in ");
	const char *said = field(finding, "run.stderr"), *as_test = NULL;
	jv run = fz_json(finding->json, "run");
	struct fz_match match;

	if (fz_matches(&pasting, fz_span_of(said), &match)) {
		struct fz_span told = match.group[0];

		as_test = replaced(FZ_TEXT("%.*s", (int)told.len, told.at), &label, "");
		said = FZ_TEXT("%.*sTo paste as a test:\n%s\n%s", (int)(told.at - said), said,
		               as_test, told.at + told.len);
	}
	bool named = fz_matches(&naming, fz_span_of(said), &match);

	run = jv_object_delete(jv_object_delete(run, jv_string("expect")), jv_string("env"));
	if (named)
		fz_json_set(&run, "stderr",
		            jv_string_fmt("%.*s%s", (int)(match.group[0].at - said), said,
		                          match.group[0].at + match.group[0].len));
	if (!named || fz_verdict_of(finding) == FZ_HANG)
		fz_json_set(&run, "signature",
		            jv_string_fmt("%.*s in %s", in ? (int)(in - signature) : INT_MAX,
		                          signature, test));
	fz_buf_free(&lineless);
	fz_set(finding, "run", run);
	if (as_test)
		fz_set_text(finding, "as_test", as_test);
}

static jv
known_run(jv finding)
{
	jv run = JV_OBJECT(jv_string("signature"), fz_json(finding, "run.signature"));

	if (fz_json_has(finding, "run.signature_format"))
		fz_json_set(&run, "signature_format", fz_json(finding, "run.signature_format"));
	return run;
}

/* A crash that release 0.1.0 knew takes the signature that its input gives today. */
static void
sign_known_anew(struct project *project, const struct fz_record *crash)
{
	for (size_t i = 0; i < project->known.len; i++) {
		struct fz_record *known = project->known.at[i];

		if (fz_verdict_of(known) == FZ_CRASH &&
		    !fz_json_has(known->json, "run.signature_format") &&
		    !strcmp(field(known, "case"), field(crash, "code")))
			fz_set(known, "run", known_run(crash->json));
	}
}

void
add_result(struct project *project, struct fz_record *result)
{
	struct test *test = test_named(project, field(result, "topic"));

	if (outcome_of(result) == FAILED)
		name_bug(result, test->id);
	if (outcome_of(result) == FAILED && fz_verdict_of(result) != FZ_CRASH &&
	    fz_json_has(result->json, "doubt"))
		fz_set_text(result, "verdict", fz_verdict_names[FZ_REJECTED]);
	FZ_PUSH(test->results, result);
	test->counts[outcome_of(result)]++;
	if (outcome_of(result) != FAILED)
		return;
	if (fz_verdict_of(result) == FZ_CRASH)
		sign_known_anew(project, result);
	if (test->record)
		fz_set(result, "location",
		       fz_pack("{path: %s, line: %v}",
		               FZ_TEXT("%s%s", project->prefix, field(test->record, "test.path")),
		               fz_json(test->record->json, "test.line")));
}

/* Lower is better: an input that is stored already, so that files stay as they are; then short. */
static size_t
rank(const struct fz_record *result, bool as_case)
{
	bool stored = fz_json_true(result->json, "saved") ||
	              (!as_case && fz_json_true(result->json, "once_failed"));

	return strlen(field(result, "code")) + (stored ? 0 : FZ_MAX_LINE);
}

record_list
best_of_each(const struct test *test, enum outcome outcome, bool as_case)
{
	struct fz_map numbers = { 0 };
	record_list best = { 0 };

	for (size_t i = 0; i < test->results.len; i++) {
		struct fz_record *result = test->results.at[i];
		const char *signature = field(result, "run.signature");
		bool replayable = fz_verdict_of(result) == FZ_VIOLATION &&
		                  !fz_json_true(result->json, "run.flaky");

		if (outcome_of(result) != outcome || (as_case && !replayable))
			continue;
		size_t *number = fz_map_at(&numbers, signature, strlen(signature));
		if (!*number || !best.at) {
			FZ_PUSH(best, result);
			*number = best.len;
		} else if (rank(result, as_case) < rank(best.at[*number - 1], as_case)) {
			best.at[*number - 1] = result;
		}
	}
	fz_map_free(&numbers);
	return best;
}

/*
 * For each bug its shortest input, unless a saved case shows it; then all that passed and was paid
 * for or once failed; then other passing inputs, until the test has `keep` cases.
 */
void
cases_to_save(const struct test *test, size_t keep, record_list *due)
{
	record_list failing = best_of_each(test, FAILED, true), spare = { 0 };

	keep += due->len;
	for (size_t i = 0; i < failing.len; i++)
		if (!fz_json_true(failing.at[i]->json, "saved"))
			FZ_PUSH(*due, failing.at[i]);
	for (size_t i = 0; i < test->results.len; i++) {
		struct fz_record *result = test->results.at[i];
		bool paid =
			strcmp(fz_json_or(result->json, "gen.model", "builtin"), "builtin") != 0;

		if (fz_json_true(result->json, "saved"))
			keep -= keep > 0;
		else if (outcome_of(result) != PASSED)
			continue;
		else if (paid || fz_json_true(result->json, "once_failed"))
			FZ_PUSH(*due, result);
		else
			FZ_PUSH(spare, result);
	}
	for (size_t i = 0; i < spare.len && due->len < keep; i++)
		FZ_PUSH(*due, spare.at[i]);
	free(failing.at);
	free(spare.at);
}

static struct fz_record *
as_known(jv finding)
{
	return record_of(fz_pack("{id: %v, topic: %v, verdict: %v, run: %v, case: %v}",
	                         fz_json(finding, "id"), fz_json(finding, "topic"),
	                         fz_json(finding, "verdict"), known_run(finding),
	                         fz_json(finding, "code")));
}

static int
by_line(const void *a, const void *b)
{
	return strcmp((*(struct fz_record *const *)a)->line.data,
	              (*(struct fz_record *const *)b)->line.data);
}

/* A bug that its test no longer shows is forgotten, so that it is new if it comes back. */
void
still_known(struct project *project, record_list *known)
{
	for (size_t i = 0; i < project->known.len; i++)
		if (!test_named(project, field(project->known.at[i], "topic"))->record)
			FZ_PUSH(*known, project->known.at[i]);
	for (size_t i = 0; i < project->tests.len; i++) {
		record_list bugs = best_of_each(&project->tests.at[i], FAILED, false);

		for (size_t bug = 0; bug < bugs.len; bug++)
			FZ_PUSH(*known, as_known(bugs.at[bug]->json));
		free(bugs.at);
	}
	FZ_SORT(*known, by_line);
}
