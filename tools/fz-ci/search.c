/* What an adapter is asked when it searches for failing inputs itself, and what it answers. */
#include "ci.h"

bool
can_search(const struct test *test)
{
	return test->record && fz_json_true(test->record->json, "test.search");
}

static struct fz_record *
request_record(const char *test, jv request)
{
	return record_of(fz_pack("{topic: %s, code: %s}", test, fz_dumped(request)->data));
}

/* Takes `plan`, the members that are the same for every test. */
void
search_requests(struct project *project, jv plan, record_list guesses, record_list *requests)
{
	for (size_t i = 0; i < guesses.len; i++)
		test_named(project, field(guesses.at[i], "topic"))->guess = guesses.at[i];
	for (size_t i = 0; i < project->cases.len; i++) {
		struct fz_record *one = project->cases.at[i];

		if (fz_json_has(one->json, "gen"))
			FZ_PUSH(test_named(project, field(one, "topic"))->proposed, one);
	}
	for (struct test *test = project->tests.at; test < project->tests.at + project->listed;
	     test++) {
		if (!can_search(test) || (!test->proposed.len && !fz_json_number(plan, "count", 0)))
			continue;

		jv lines = jv_array();
		for (size_t i = 0; i < test->proposed.len; i++)
			lines = jv_array_append(lines, fz_json(test->proposed.at[i]->json, "code"));

		jv request = jv_object_merge(
			jv_copy(plan),
			fz_pack("{target_id: %s, guess: %s, cases: %v}", test->id,
		                test->guess ? field(test->guess, "code") : "", lines));
		FZ_PUSH(*requests, request_record(test->id, request));
		jv_free(request);
	}
	jv_free(plan);
}

static void
add_case(struct project *project, const struct test *test, const char *line, const char *doubt)
{
	FZ_PUSH(project->cases, record_of(fz_pack("{lang: json, topic: %s, code: %s, doubt: %s, "
	                                          "gen: {strategy: search, model: builtin}}",
	                                          test->id, line, doubt)));
}

/* A model's input comes back with its types, and is still the model's. */
static void
revise(const struct test *test, jv answer)
{
	for (size_t i = 0; i < test->proposed.len; i++) {
		struct fz_record *one = test->proposed.at[i];

		if (!fz_json_is(answer, "was", field(one, "code")))
			continue;
		fz_remove(one, "id");
		fz_set_text(one, "code", fz_json_or(answer, "code", ""));
		if (fz_json_string(answer, "doubt"))
			fz_set(one, "doubt", fz_json(answer, "doubt"));
	}
}

/* The same request, which now shuns values like this line's. NULL after too many. */
static struct fz_record *
retry_without(const struct fz_record *result, const char *line)
{
	enum { MOST_RETRIES = 3 };
	jv request = jv_parse(field(result, "code"));
	jv lines = fz_json_has(request, "large") ? fz_json(request, "large") : jv_array();
	bool allowed = jv_array_length(jv_copy(lines)) < MOST_RETRIES;

	fz_json_set(&request, "large", jv_array_append(lines, jv_string(line)));
	struct fz_record *next = allowed ? request_record(field(result, "topic"), request) : NULL;
	jv_free(request);
	return next;
}

/* A search that dies was probably killed by the input that it last announced. */
static void
explain_end(struct project *project, const struct test *test, const struct fz_record *result,
            record_list *again)
{
	static const char mark[] = "large ";
	const char *said = field(result, "run.stderr"), *why = last_told(said, "fz-error");
	const char *line = why ? NULL : last_told(said, "fz-trying");
	struct fz_record *retry = NULL;

	if (line && !strncmp(line, mark, strlen(mark))) {
		line += strlen(mark);
		/* Time and memory are what a large number costs, but a crash is a bug. */
		if (fz_verdict_of(result) != FZ_CRASH ||
		    fz_json_is(result->json, "run.signal", "SIGKILL"))
			retry = retry_without(result, line);
	}
	if (retry) {
		FZ_PUSH(*again, retry);
	} else if (line) {
		fz_notice("%s: the search ended early, at an input that is now tried alone",
		          test->id);
		add_case(project, test, line, NULL);
	} else {
		fz_warn("%s: the search failed: %s%s", test->id, why ? why : said,
		        field(result, "error.message"));
	}
}

void
add_search(struct project *project, const struct fz_record *result, record_list *again)
{
	struct test *test = test_named(project, field(result, "topic"));
	struct fz_span rest = fz_span_of(field(result, "run.stdout")), line;
	bool ended = false;

	while (fz_take_line(&rest, &line)) {
		jv answer = jv_parse_sized(line.at, (int)line.len);
		const char *code = fz_json_string(answer, "code");

		if (fz_json_has(answer, "was"))
			revise(test, answer);
		else if (code)
			add_case(project, test, code, fz_json_string(answer, "doubt"));
		test->search_passed |= fz_json_number(answer, "passed", 0) > 0;
		ended |= fz_json_has(answer, "searched");
		test->searched +=
			(size_t)FZ_MIN(FZ_MAX(fz_json_number(answer, "searched", 0), 0), 1e15);
		FZ_EACH (note, answer, "notes")
			fz_notice("%s: %s", test->id, note.text ? note.text : "");
		jv_free(answer);
	}
	if (!ended)
		explain_end(project, test, result, again);
}
