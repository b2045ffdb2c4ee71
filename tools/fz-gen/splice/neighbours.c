/* Operators that trust a range to fit wherever it has like neighbours. */
#include "splice.h"

enum { DONORS_TO_SEARCH = 4 };

/* A donor's range that stands between pieces of these shapes. A shape of ANY matches all. */
#define ANY UINT32_MAX

static struct cutting
take_between(struct draft *draft, uint32_t left, uint32_t right, size_t most_groups)
{
	for (int donors = 0; donors < DONORS_TO_SEARCH; donors++) {
		const struct text *from = any_donor(draft);
		size_t start = any_piece(draft, from);

		for (size_t i = 0; i < FZ_MIN(from->len, MOST_SCANNED);
		     i++, start = start + 1 < from->len ? start + 1 : 0) {
			if (left != ANY && shape_at(from, start - 1) != left)
				continue;
			size_t groups = right == ANY || left == ANY ? most_groups : 1;
			size_t end = run_at(from, start, groups).end;
			while (right != ANY && shape_at(from, end) != right &&
			       groups++ < most_groups)
				end = run_at(from, end, 1).end;
			if (end > start && (right == ANY || shape_at(from, end) == right))
				return (struct cutting){ from, { start, end } };
		}
	}
	return (struct cutting){ 0 };
}

bool
replace_between_like_neighbours(struct draft *draft)
{
	struct range place = short_run(draft);
	uint32_t left = shape_at(&draft->text, place.start - 1),
		 right = shape_at(&draft->text, place.end);

	return size(graft(draft, place, take_between(draft, left, right, 8), false));
}

/* This is how qualifiers, attributes and labels travel. */
bool
add_beside_like_neighbour(struct draft *draft)
{
	size_t at = any_piece(draft, &draft->text), groups = 1 + fz_below(draft->random, 3);
	uint32_t left = shape_at(&draft->text, at - 1), right = shape_at(&draft->text, at);
	struct cutting cutting = chance(draft, 50)   ? take_between(draft, left, right, 6)
	                         : chance(draft, 50) ? take_between(draft, left, ANY, groups)
	                                             : take_between(draft, ANY, right, groups);

	return size(graft(draft, (struct range){ at, at }, cutting, false));
}

bool
replace_token(struct draft *draft)
{
	size_t at = any_piece(draft, &draft->text);
	struct piece old = draft->text.at[at];
	uint32_t left = shape_at(&draft->text, at - 1), right = shape_at(&draft->text, at + 1);

	if (old.kind >= FZ_OPEN || is_one_of(&old, ",;"))
		return false;
	for (int tries = 0; tries < 6; tries++) {
		struct cutting cutting = take_between(draft, left, tries % 2 ? ANY : right, 1);
		const struct piece *piece =
			cutting.from ? &cutting.from->at[cutting.range.start] : &old;

		if (piece->kind == old.kind && piece->key != old.key &&
		    !((piece->flags ^ old.flags) & KEYWORD))
			return size(graft(draft, (struct range){ at, at + 1 }, cutting, false));
	}
	return false;
}
