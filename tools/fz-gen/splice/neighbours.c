/* Operators that trust a range to fit wherever it has like neighbours. */
#include "splice.h"

enum { DONORS_TO_SEARCH = 4 };

/* A donor's range that stands between tokens of these shapes. A shape of ANY matches all. */
#define ANY UINT32_MAX

static struct fragment
donated_between(struct draft *draft, uint32_t left, uint32_t right, size_t most_groups)
{
	for (int donors = 0; donors < DONORS_TO_SEARCH; donors++) {
		const struct fz_syntax *from = any_donor(draft);
		size_t start = any_token(draft, from);

		for (size_t i = 0; i < FZ_MIN(from->tokens.len, MOST_SCANNED);
		     i++, start = start + 1 < from->tokens.len ? start + 1 : 0) {
			if (left != ANY && shape_at(from, start - 1) != left)
				continue;
			size_t groups = right == ANY || left == ANY ? most_groups : 1;
			size_t end = fz_run_at(from, start, groups).end;
			while (right != ANY && shape_at(from, end) != right &&
			       groups++ < most_groups)
				end = fz_run_at(from, end, 1).end;
			if (end > start && (right == ANY || shape_at(from, end) == right))
				return (struct fragment){ from, { start, end } };
		}
	}
	return (struct fragment){ 0 };
}

bool
replace_run(struct draft *draft)
{
	struct fz_range place = short_run(draft);
	uint32_t left = shape_at(&draft->text, place.start - 1),
		 right = shape_at(&draft->text, place.end);

	return size(graft(draft, place, donated_between(draft, left, right, 8), false));
}

/* This is how qualifiers, attributes and labels travel. */
bool
add_run(struct draft *draft)
{
	size_t at = any_token(draft, &draft->text), groups = 1 + fz_below(draft->random, 3);
	uint32_t left = shape_at(&draft->text, at - 1), right = shape_at(&draft->text, at);
	struct fragment fragment = chance(draft, 50)   ? donated_between(draft, left, right, 6)
	                           : chance(draft, 50) ? donated_between(draft, left, ANY, groups)
	                                               : donated_between(draft, ANY, right, groups);

	return size(graft(draft, (struct fz_range){ at, at }, fragment, false));
}

bool
replace_token(struct draft *draft)
{
	size_t at = any_token(draft, &draft->text);
	struct fz_token old = draft->text.tokens.at[at];
	uint32_t left = shape_at(&draft->text, at - 1), right = shape_at(&draft->text, at + 1);

	if (old.kind >= FZ_OPEN || fz_is(&old, ", ;"))
		return false;
	for (int tries = 0; tries < 6; tries++) {
		struct fragment fragment = donated_between(draft, left, tries % 2 ? ANY : right, 1);
		const struct fz_token *token =
			fragment.from ? &fragment.from->tokens.at[fragment.range.start] : &old;

		if (token->kind == old.kind && token->key != old.key &&
		    !((token->flags ^ old.flags) & FZ_FIXED))
			return size(graft(draft, (struct fz_range){ at, at + 1 }, fragment, false));
	}
	return false;
}
