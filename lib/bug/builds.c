/* Whether another build fails on a program in the same way. */
#include "bug/builds.h"

#include "core/pattern.h"

enum { NEAR_FRAMES = 4 };

void
fz_drop_positions(struct fz_buf *signature)
{
	FZ_PATTERN(position, "(\\.[A-Za-z]\\w*):\\d+(?::\\d+)?|\\+0x[0-9a-f]+");

	fz_substitute(signature, &position, "$1");
}

static struct fz_buf
plain_failure(const struct fz_record *finding)
{
	FZ_PATTERN(suffix, "\\.(?:cc?|cpp)\\b"); /* GCC 12 renamed its files */
	struct fz_buf text = { 0 };

	fz_buf_puts(&text, fz_json_or(finding->json, "run.failure",
	                              fz_json_or(finding->json, "run.signature", "")));
	fz_drop_positions(&text);
	fz_substitute(&text, &suffix, "");
	return text;
}

/* A stripped build has names for only some of its functions. */
static const char *
first_name(const struct fz_record *finding)
{
	FZ_EACH (frame, finding->json, "run.frames")
		if (frame.index < NEAR_FRAMES && frame.text && !strstr(frame.text, "+0x"))
			return frame.text;
	return NULL;
}

static bool
is_near_top(const struct fz_record *finding, const char *name)
{
	FZ_EACH (frame, finding->json, "run.frames")
		if (frame.index < NEAR_FRAMES && frame.text && !strcmp(frame.text, name))
			return true;
	return false;
}

static bool
stacks_agree(const struct fz_record *one, const struct fz_record *other)
{
	const char *ones = first_name(one), *others = first_name(other);

	return !ones || !others || is_near_top(other, ones) || is_near_top(one, others);
}

static bool
has_words_of(const struct fz_buf *text, const struct fz_buf *other)
{
	FZ_PATTERN(word, "\\w+");
	struct fz_map words = { 0 };
	struct fz_match match;
	bool all = true;

	for (size_t at = 0; fz_search(fz_compiled(&word), text->data, text->len, &at, &match);)
		*fz_map_at(&words, match.group[0].at, match.group[0].len) = true;
	for (size_t at = 0; fz_search(fz_compiled(&word), other->data, other->len, &at, &match);)
		all &= fz_map_get(&words, match.group[0].at, match.group[0].len) != 0;
	fz_map_free(&words);
	return all;
}

static bool
fail_alike(const struct fz_record *one, const struct fz_record *other)
{
	FZ_PATTERN(needs_no_stack, "\\bin \\S+, at |^stack overflow");
	struct fz_buf ones = plain_failure(one), others = plain_failure(other);
	/* Messages get reworded, and a build with more checks says more. */
	bool equal = has_words_of(&ones, &others) || has_words_of(&others, &ones);
	/* One bad pointer may be a signal here, and a sanitizer's or an allocator's report there.
	 */
	bool faults = fz_is_memory_fault(one) && fz_is_memory_fault(other);
	bool alike = (equal && fz_matches(&needs_no_stack, fz_buf_span(&ones), NULL)) ||
	             ((equal || faults) && stacks_agree(one, other));

	fz_buf_free(&ones);
	fz_buf_free(&others);
	return alike;
}

enum fz_conduct
fz_conduct_of(const struct fz_record *finding, const struct fz_record *other)
{
	enum fz_verdict verdict = fz_verdict_of(other);

	if (verdict == FZ_OK || verdict == FZ_REJECTED)
		return verdict == FZ_OK ? FZ_ACCEPTS : FZ_REJECTS;
	return verdict == fz_verdict_of(finding) && fail_alike(finding, other) ? FZ_HAS_BUG
	                                                                       : FZ_FAILS_OTHERWISE;
}
