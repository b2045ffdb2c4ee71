/* The tally: what became of each test's cases. */
#include "ci.h"

/* Why none of its cases could be judged, or NULL. */
static const char *
problem_of(const struct test *test)
{
	if (test->counts[PASSED] || test->counts[FAILED] || test->counts[SKIPPED] ||
	    test->search_passed)
		return NULL;
	if (test->counts[DOUBTFUL])
		return "every input failed, and is in doubt; narrow its types, or save one case";
	if (!test->results.len)
		return "it has no cases";

	const char *said = field(test->results.at[0], "run.stderr");
	return *said ? FZ_TEXT("%.*s", (int)strcspn(said, "\n"), said) : "no reason was given";
}

void
tally(const struct project *project, struct tally *out)
{
	static const char *const keys[] = { "passed",  "failed",  "invalid",
		                            "skipped", "not_run", "doubtful" };
	FZ_PATTERN(markup, "[`|\n]");

	fz_buf_puts(
		&out->table,
		"\n## Tests\n\n"
		"| Test | Passed | Failed | Invalid | Skipped | Not run | Doubtful | Searched |\n"
		"|---|--:|--:|--:|--:|--:|--:|--:|");
	for (size_t i = 0; i < project->listed; i++) {
		const struct test *test = &project->tests.at[i];
		const char *name = printable(test->id), *problem = problem_of(test);
		jv json = fz_pack("{test: %s, cases: %f}", test->id, (double)test->results.len);

		fz_buf_printf(&out->table, "\n| `%s` |", replaced(name, &markup, " "));
		fz_buf_printf(&out->text, "\n%s: ", name);
		for (int outcome = PASSED; outcome < OUTCOMES; outcome++) {
			size_t count = test->counts[outcome];

			fz_json_set(&json, keys[outcome], jv_number((double)count));
			fz_buf_printf(&out->table, " %zu |", count);
			if (count || outcome == PASSED)
				fz_buf_printf(&out->text, "%s%zu %s", outcome == PASSED ? "" : ", ",
				              count,
				              outcome == NOT_RUN ? "not run" : keys[outcome]);
		}
		fz_buf_printf(&out->table, " %zu |", test->searched);
		if (test->searched)
			fz_buf_printf(&out->text, ", after a search of %zu inputs", test->searched);
		fz_json_set(&json, "searched", jv_number((double)test->searched));
		fz_json_set(&json, "problem", problem ? jv_string(problem) : jv_null());
		FZ_PUSH(out->records, record_of(json));
		if (problem)
			fz_warn("%s: nothing was tested: %s", name, printable(problem));
	}
}
