/*
 * A child's flags. The choices hold for a whole batch, since a fork server is quickest on a run of
 * programs with the same command line.
 */
#include "splice.h"

enum { CROSS_PERCENT = 50, TRY_PERCENT = 50 };

void
choose_flags(struct draft *draft)
{
	const fz_strings *offered = &plan.try_flags;

	draft->tried_count = 0;
	draft->crosses_flags = fz_below(&draft->flag_random, 100) < CROSS_PERCENT;
	if (!offered->len || fz_below(&draft->flag_random, 100) >= TRY_PERCENT)
		return;
	for (size_t left = 1 + fz_below(&draft->flag_random, MOST_TRIED); left--;)
		draft->tried[draft->tried_count++] =
			offered->at[fz_below(&draft->flag_random, offered->len)];
}

static bool
has(jv flags, const char *flag)
{
	bool found = false;

	FZ_EACH (one, flags, "")
		found |= !strcmp(one.text, flag);
	return found;
}

/* Where two flags disagree the later counts: so donors' come first, and those to try last. */
struct fz_program *
with_flags(const struct draft *draft, struct fz_program *child)
{
	jv own = fz_flags(child), flags = jv_array();
	bool crossed = false, tried = false;

	for (size_t i = 0; draft->crosses_flags && i < draft->donor_count; i++) {
		FZ_EACH (flag, fz_flags(draft->donors[i]->program), "") {
			if (has(own, flag.text) || has(flags, flag.text))
				continue;
			flags = jv_array_append(flags, jv_copy(flag.json));
			crossed = true;
		}
	}
	flags = jv_array_concat(flags, fz_json_array(own, ""));
	for (size_t i = 0; i < draft->tried_count; i++) {
		if (has(flags, draft->tried[i]))
			continue;
		flags = jv_array_append(flags, jv_string(draft->tried[i]));
		tried = true;
	}
	for (size_t i = 0; i < draft->needed_count; i++)
		if (!has(flags, draft->needed[i]))
			flags = jv_array_append(flags, jv_string(draft->needed[i]));
	if (crossed)
		note_applied("cross-flags");
	if (tried)
		note_applied("try-flag");
	if (!crossed && !tried && !draft->needed_count) {
		jv_free(flags);
		return child;
	}
	struct fz_program *changed = fz_with_flags(child, flags);

	fz_program_free(child);
	return changed;
}
