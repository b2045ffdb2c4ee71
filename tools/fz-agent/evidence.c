/* Whether a report is true: its program does what it says, and its passage was really written. */
#include "agent.h"
#include "core/pattern.h"
#include "syntax/syntax.h"

#include <ctype.h>

enum { LEAST_PASSAGE = 12 }; /* bytes, once normalized. Less than that is found anywhere */

struct document {
	char *text, *url;
};

static FZ_ARRAY(struct document) documents;

/* Without what a faithful quotation may change: case, spacing, quotes, markup, comment marks. */
static char *
normalized(const char *text)
{
	FZ_PATTERN(ignored, "^[ \\t]*+(?:[#>;]++|//++!?|/\\*|--)|\\]\\([^()\\s]*+\\)|\\*/|"
	                    "[\\n\\r\\t `*_\"'\\\\[\\]]|\xe2\x80[\x98\x99\x9c\x9d]|\xc2\xa0");
	struct fz_buf kept = { 0 };

	fz_buf_puts(&kept, text);
	fz_substitute(&kept, &ignored, "");
	for (size_t i = 0; i < kept.len; i++)
		kept.data[i] = (char)tolower((unsigned char)kept.data[i]);
	return kept.data;
}

void
evidence_add(const char *text, const char *url)
{
	FZ_PUSH(documents,
	        (struct document){ normalized(text), url ? fz_format("%s", url) : NULL });
}

bool
evidence_has(const char *passage, const char **url)
{
	char *wanted = normalized(passage);
	size_t len = strlen(wanted);
	bool found = false;

	while (len && wanted[len - 1] == '.') /* a quotation may end a sentence early */
		wanted[--len] = '\0';
	for (size_t i = 0; len >= LEAST_PASSAGE && !found && i < documents.len; i++)
		if ((found = strstr(documents.at[i].text, wanted)))
			*url = documents.at[i].url;
	for (size_t i = 0; len >= LEAST_PASSAGE && !found && i < source_paths.len; i++) {
		const char *text = source_read(source_paths.at[i]);
		char *have = normalized(text ? text : "");

		if ((found = strstr(have, wanted)))
			*url = source_paths.at[i];
		free(have);
	}
	free(wanted);
	return found;
}

/* The words of two texts, with one space between them. The caller frees them. */
static struct fz_buf
words_of(const char *text, const char *more)
{
	FZ_PATTERN(blanks, "[ \\t\\r\\n]+");
	FZ_PATTERN(ends, "\\A | \\z");
	struct fz_buf words = { 0 };

	fz_buf_printf(&words, "%s %s", text ? text : "", more ? more : "");
	fz_substitute(&words, &blanks, " ");
	fz_substitute(&words, &ends, "");
	return words;
}

/* In whole words, so that "1" is not found in "10". */
static size_t
occurrences(const struct fz_buf *text, const struct fz_buf *part)
{
	size_t count = 0;

	for (const char *at = text->data; part->len && (at = strstr(at, part->data)); at++) {
		const char *end = at + part->len;

		count += !(at > text->data && fz_is_word_byte(at[-1]) && fz_is_word_byte(*at)) &&
		         !(fz_is_word_byte(end[-1]) && fz_is_word_byte(*end));
	}
	return count;
}

static const char *
why_output_untrue(const struct call *report, bool outcome_as_expected)
{
	struct fz_buf output = words_of(fz_get(report->record, "run.stdout"),
	                                fz_get(report->record, "run.stderr"));
	struct fz_buf expected = words_of(argument(report, "expected_output"), NULL);
	struct fz_buf actual = words_of(argument(report, "actual_output"), NULL);
	const char *flaw = NULL;
	size_t seen = occurrences(&output, &actual);
	/* An expected "1" is not met by the actual "-1". */
	bool met = !expected.len || !strcmp(expected.data, actual.data) ||
	           occurrences(&output, &expected) > seen * occurrences(&actual, &expected);

	if (actual.len && !seen)
		flaw = "the target does not print actual_output";
	else if (outcome_as_expected && met)
		flaw = "the target does what the report expects";
	fz_buf_free(&output);
	fz_buf_free(&expected);
	fz_buf_free(&actual);
	return flaw;
}

const char *
why_untrue(const struct call *report)
{
	enum fz_verdict verdict = fz_verdict_of(report->record);
	const char *outcome = verdict == FZ_OK ? "accepted" : "rejected";
	const char *expected = argument(report, "expected_outcome");

	if (fz_json_true(report->record->json, "run.vetoed"))
		return "the user's guard rules the program out";
	if (verdict > FZ_REJECTED || strcmp(argument(report, "actual_outcome"), outcome) != 0)
		return "the outcome is not actual_outcome";
	if (strcmp(expected, "accepted") != 0 && strcmp(expected, "rejected") != 0)
		return "expected_outcome is neither accepted nor rejected";
	return why_output_untrue(report, !strcmp(expected, outcome));
}
