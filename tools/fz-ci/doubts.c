/* Doubts: failures whose input may be outside the code's domain. The user rules on each. */
#include "ci.h"

#define INDENT "              "

static const char *
id_of(const char *test, const char *signature)
{
	const char *both = FZ_TEXT("%s\n%s", test, signature);

	return FZ_TEXT("%.8s", fz_hex(fz_hash128(both, strlen(both))).text);
}

/* The shortest input of each, unless it is dismissed or a sound input fails in the same way. */
void
open_doubts(const struct project *project, record_list dismissed, record_list *doubts)
{
	struct fz_map settled = { 0 };

	for (size_t i = 0; i < dismissed.len; i++)
		fz_is_new(&settled, field(dismissed.at[i], "id"));
	for (const struct test *test = project->tests.at;
	     test < project->tests.at + project->tests.len; test++) {
		record_list bugs = best_of_each(test, FAILED, false);
		record_list failures = best_of_each(test, DOUBTFUL, false);

		for (size_t i = 0; i < bugs.len; i++)
			fz_is_new(&settled, id_of(test->id, field(bugs.at[i], "run.signature")));
		for (size_t i = 0; i < failures.len; i++) {
			const struct fz_record *one = failures.at[i];
			const char *signature = field(one, "run.signature");
			const char *id = id_of(test->id, signature);

			if (fz_is_new(&settled, id))
				FZ_PUSH(*doubts,
				        record_of(fz_pack("{id: %s, topic: %s, signature: %s, "
				                          "doubt: %s, code: %s, as_test: %s}",
				                          id, test->id, signature,
				                          field(one, "doubt"), field(one, "code"),
				                          fz_get(one, "as_test"))));
		}
		free(bugs.at);
		free(failures.at);
	}
	fz_map_free(&settled);
}

/* Each doubt is indented, which in Markdown keeps it plain text. */
void
describe_doubts(record_list doubts, struct fz_buf *out)
{
	FZ_PATTERN(newline, "\n");

	if (doubts.len)
		fz_buf_puts(out,
		            "\nThese failures are not counted or saved, since the code may not "
		            "be meant for their inputs.\n"
		            "Rule on each with `fz-ci --accept ID` or `fz-ci --dismiss ID`.\n");
	for (size_t i = 0; i < doubts.len; i++) {
		const struct fz_record *one = doubts.at[i];
		const char *lines[] = {
			FZ_TEXT("%s  %s", field(one, "id"), field(one, "signature")),
			FZ_TEXT("In doubt: %s", field(one, "doubt")),
			fz_json_or(one->json, "as_test", field(one, "code")),
		};

		for (size_t line = 0; line < FZ_COUNT(lines); line++)
			fz_buf_printf(out, "\n%s%s", line ? INDENT : "    ",
			              printable(replaced(lines[line], &newline, "\n" INDENT)));
		fz_buf_putc(out, '\n');
	}
}

/* Moves the doubts that have these ids to `chosen`. */
void
choose_doubts(record_list *doubts, fz_strings ids, record_list *chosen)
{
	for (size_t id = 0; id < ids.len; id++) {
		bool all = !strcmp(ids.at[id], "all");
		size_t kept = 0;

		for (size_t i = 0; i < doubts->len; i++) {
			if (all || fz_json_is(doubts->at[i]->json, "id", ids.at[id]))
				FZ_PUSH(*chosen, doubts->at[i]);
			else
				doubts->at[kept++] = doubts->at[i];
		}
		if (kept == doubts->len && !all)
			fz_die("the last run left no doubt with the id '%s'", ids.at[id]);
		doubts->len = kept;
	}
}
