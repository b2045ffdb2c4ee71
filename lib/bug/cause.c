/* The rules for merging and splitting by cause, as in fz-dedup(1). */
#include "bug/cause.h"

/* How much two sets have in common, from 0 to 1. */
static const double nearly_equal = 0.8, alike = 0.6;

enum { TELLING_NAMES = 2, MOST_NAMED = 4 };

/* If `list` is not NULL, the first few are appended to it. */
static size_t
count_shared(const fz_strings *one, const fz_strings *other, struct fz_buf *list)
{
	size_t shared = 0;

	for (size_t i = 0, k = 0; i < one->len && k < other->len;) {
		int order = strcmp(one->at[i], other->at[k]);

		if (!order && shared++ < MOST_NAMED && list)
			fz_buf_printf(list, "%s%.60s", shared > 1 ? ", " : "", one->at[i]);
		i += order <= 0;
		k += order >= 0;
	}
	return shared;
}

static double
likeness(const fz_strings *one, const fz_strings *other)
{
	return 2.0 * (double)count_shared(one, other, NULL) / (double)(one->len + other->len);
}

static char *
naming(const char *start, const fz_strings *one, const fz_strings *other)
{
	struct fz_buf why = { 0 };

	fz_buf_puts(&why, start);
	count_shared(one, other, &why);
	return why.data;
}

static bool
same_instruction(const struct fz_clues *one, const struct fz_clues *other)
{
	return one->site.place && one->site.place == other->site.place &&
	       one->site.build == other->site.build;
}

/* Where a stack was printed there is no site, but a check gives its line. */
static bool
same_place(const struct fz_clues *one, const struct fz_clues *other)
{
	return one->kind != FZ_STACK_OVERFLOW && one->failure == other->failure &&
	       one->top[0] == other->top[0] && !fz_sites_differ(one->site, other->site);
}

/*
 * The signatures would be equal, had the compiler not kept quiet about the second failure. That is
 * sure only of a check with a line: any other message may have said something else.
 */
static char *
after_an_error(const struct fz_clues *one, const struct fz_clues *other)
{
	if (one->after_error == other->after_error || !(one->has_line || other->has_line) ||
	    !same_instruction(one, other) || one->stack != other->stack)
		return NULL;
	return fz_format("both fail at the same instruction with the same callers, "
	                 "one of them after an error");
}

/* One check can catch the mistakes of many callers. So can a fault in what they all call. */
static char *
at_one_place(const struct fz_clues *one, const struct fz_clues *other)
{
	if (!same_place(one, other))
		return NULL;

	bool fault = one->kind == FZ_MEMORY_FAULT && same_instruction(one, other);
	bool caller = one->top[1] == other->top[1];
	const char *where = fault ? "fault at the same instruction" : "fail at the same place";
	double enough = fault && caller ? alike : nearly_equal;
	size_t names = count_shared(&one->names, &other->names, NULL);

	if (likeness(&one->pairs, &other->pairs) < enough ||
	    2 * names < FZ_MIN(one->names.len, other->names.len))
		return NULL;
	return fz_format("both %s%s, and their reduced programs are alike", where,
	                 caller ? " with the same caller" : "");
}

/* The signature is too coarse for a fault's site, and too fine for what the site is inlined in. */
static char *
with_one_program(const struct fz_clues *one, const struct fz_clues *other)
{
	bool faults = one->kind == FZ_MEMORY_FAULT && other->kind == FZ_MEMORY_FAULT;

	if (!faults || one->stack != other->stack ||
	    likeness(&one->pairs, &other->pairs) < nearly_equal)
		return NULL;
	return fz_format("both fault in the same functions, and their reduced programs are alike");
}

static bool
same_recursion(const struct fz_clues *one, const struct fz_clues *other)
{
	return one->kind == FZ_STACK_OVERFLOW && other->kind == FZ_STACK_OVERFLOW &&
	       likeness(&one->frames, &other->frames) >= alike;
}

static char *
by_one_recursion(const struct fz_clues *one, const struct fz_clues *other)
{
	if (!same_recursion(one, other))
		return NULL;
	if (count_shared(&one->names, &other->names, NULL) >= TELLING_NAMES &&
	    likeness(&one->names, &other->names) >= alike)
		return naming("both overflow the stack in mostly the same functions, and their "
		              "reduced programs need ",
		              &one->names, &other->names);
	if (one->names.len || other->names.len ||
	    likeness(&one->pairs, &other->pairs) < nearly_equal)
		return NULL;
	return fz_format("both overflow the stack in mostly the same functions, and their reduced "
	                 "programs are alike");
}

static bool
same_teardown(const struct fz_clues *one, const struct fz_clues *other)
{
	return one->kind == FZ_MEMORY_FAULT && other->kind == FZ_MEMORY_FAULT && one->teardown &&
	       other->teardown && !strcmp(one->teardown, other->teardown);
}

/* A freed object faults wherever it is next used. Other shared calls may only be a way in. */
static char *
after_one_teardown(const struct fz_clues *one, const struct fz_clues *other)
{
	size_t fewer = FZ_MIN(one->setup.len, other->setup.len);

	if (!same_teardown(one, other) || fewer < TELLING_NAMES ||
	    count_shared(&one->setup, &other->setup, NULL) < fewer)
		return NULL;
	return naming("both are memory faults, and their reduced programs first free or rebuild an "
	              "object with the same calls: ",
	              &one->setup, &other->setup);
}

char *
fz_same_cause(const struct fz_clues *one, const struct fz_clues *other)
{
	static char *(*const rules[])(const struct fz_clues *, const struct fz_clues *) = {
		after_an_error,   at_one_place,       with_one_program,
		by_one_recursion, after_one_teardown,
	};
	char *why = NULL;

	for (size_t i = 0; i < FZ_COUNT(rules) && !why && one->pairs.len && other->pairs.len; i++)
		why = rules[i](one, other);
	return why;
}

char *
fz_near_cause(const struct fz_clues *one, const struct fz_clues *other)
{
	if (same_recursion(one, other))
		return fz_format("both overflow the stack in mostly the same functions");
	if (same_teardown(one, other))
		return fz_format("both are memory faults after a call of %.60s", one->teardown);
	if (one->kind == FZ_STACK_OVERFLOW || other->kind == FZ_STACK_OVERFLOW)
		return NULL;
	if (same_instruction(one, other) || same_place(one, other))
		return fz_format("both fail at the same place");
	return one->top[0] == other->top[0] ? fz_format("both fail in the same function") : NULL;
}

static bool
has_flag(const struct fz_record *finding, const char *wanted)
{
	bool found = false;

	FZ_EACH (flag, finding->json, "flags")
		found |= flag.text && !strcmp(flag.text, wanted);
	return found;
}

/*
 * One check can catch many mistakes, with the same callers for all. A program that lacks much of
 * what the first cannot crash without has got there in another way. Any way leads to a recursion.
 */
char *
fz_other_cause(const struct fz_clues *first, const struct fz_record *finding)
{
	const char *code = fz_get(finding, "code");
	size_t words = first->words.len, needs = words + first->flags.len, lacking = 0;
	struct fz_buf list = { 0 };

	for (size_t i = 0; code && first->kind != FZ_STACK_OVERFLOW && i < needs; i++) {
		const char *need = i < words ? first->words.at[i] : first->flags.at[i - words];
		bool has = i < words ? strcasestr(code, need) != NULL : has_flag(finding, need);

		if (!has && lacking++ < MOST_NAMED)
			fz_buf_printf(&list, "%s%.60s", lacking > 1 ? ", " : "", need);
	}

	bool other = lacking >= TELLING_NAMES && 3 * lacking >= needs;
	char *why = other ? fz_format("both have one signature, but only one needs %s", list.data)
	                  : NULL;

	fz_buf_free(&list);
	return why;
}
