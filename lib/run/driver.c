/* What a driver like gcc would start, as its -### tells. */
#include "run/worker.h"

enum { MOST_PLANS = 1024 };

/* Words are bare or in double quotes, where a backslash escapes. */
static fz_strings
words_of(struct fz_span line)
{
	const char *at = line.at, *end = at + line.len;
	fz_strings words = { 0 };

	while (at < end && *at++ == ' ') {
		struct fz_buf word = { 0 };

		for (bool quoted = false; at < end && (quoted || *at != ' '); at++) {
			if (*at == '"')
				quoted = !quoted;
			else
				fz_buf_putc(&word, *(at += *at == '\\' && at + 1 < end));
		}
		FZ_PUSH(words, fz_format("%s", fz_buf_text(&word)));
		fz_buf_free(&word);
	}
	FZ_PUSH(words, NULL);
	return words;
}

/* Empty unless the driver would start just one program, and has nothing to say itself. */
static fz_strings
ask(struct fz_worker *worker)
{
	FZ_PATTERN(only_command, "\\A(?:(?! ).*\\n)*+( \"?/.*)\\n(?:(?! ).*\\n)*+\\z");
	FZ_PATTERN(complaint, "(?m)^\\S+: (?:fatal error|error|warning|note|sorry)\\b");
	struct fz_command asking = { .path = worker->own.path };
	struct fz_outcome outcome = { 0 };
	struct fz_match match;
	fz_strings words = { 0 };

	for (char **word = worker->own.argv.at; *word; word++)
		FZ_PUSH(asking.argv, *word);
	FZ_PUSH(asking.argv, "-###");
	FZ_PUSH(asking.argv, NULL);
	fz_run_fresh(worker, &asking, FZ_FRESH, &outcome, NULL);
	struct fz_span said = fz_buf_span(&outcome.err.bytes);

	if (!outcome.exit && !outcome.signal && !outcome.out.bytes.len &&
	    !fz_matches(&complaint, said, NULL) && fz_matches(&only_command, said, &match))
		words = words_of(match.group[1]);
	fz_outcome_free(&outcome);
	free(asking.argv.at);
	return words;
}

const fz_strings *
fz_behind_driver(struct fz_worker *worker, const struct fz_program *program)
{
	/* By the hash of the driver's arguments. A newcomer takes the place of an older one. */
	static struct plan {
		uint64_t hash;
		fz_strings words;
	} plans[MOST_PLANS];
	uint64_t hash = 0;

	for (char **word = worker->own.argv.at; *word; word++) {
		if (**word == '@' && fz_files(program)->path) /* it may bring its own arguments */
			return NULL;
		hash = hash * 31 + fz_hash64(*word, strlen(*word));
	}
	struct plan *plan = &plans[hash % MOST_PLANS];

	if (plan->hash != hash) {
		fz_strings_free(&plan->words);
		*plan = (struct plan){ hash, ask(worker) };
	}
	return plan->words.len ? &plan->words : NULL;
}
