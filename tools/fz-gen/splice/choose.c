/* Random parts of the draft and of donors. */
#include "splice.h"

enum { TRIES = 12 };

bool
chance(struct draft *draft, unsigned percent)
{
	return fz_below(draft->random, 100) < percent;
}

size_t
any_piece(struct draft *draft, const struct text *text)
{
	return fz_below(draft->random, text->len);
}

struct range
find(struct draft *draft, const struct text *text, finder *kind)
{
	for (int i = 0; text->len && i < TRIES; i++) {
		struct range range = kind(text, any_piece(draft, text));

		if (range.end > range.start)
			return range;
	}
	return (struct range){ 0 };
}

const struct text *
any_donor(struct draft *draft)
{
	if (chance(draft, 25))
		return &draft->text;
	const struct parent *donor = choose_donor(draft->host, draft->random);

	if (!donor->text.len)
		return &draft->text;
	draft->offered = donor;
	return &donor->text;
}

struct cutting
take(struct draft *draft, finder *kind)
{
	const struct text *from = any_donor(draft);

	return (struct cutting){ from, find(draft, from, kind) };
}

struct range
own(struct draft *draft, finder *kind)
{
	return find(draft, &draft->text, kind);
}

finder *
any_value(struct draft *draft)
{
	return chance(draft, 60) ? operand_at : expression_at;
}

struct range
short_run(struct draft *draft)
{
	return run_at(&draft->text, any_piece(draft, &draft->text),
	              1 + fz_below(draft->random, 1 + fz_below(draft->random, 5)));
}

finder *
any_part(struct draft *draft)
{
	static finder *const kinds[] = { statement_around, statement_around, item_around, inside_of,
		                         suffix_at };

	return kinds[fz_below(draft->random, FZ_COUNT(kinds))];
}

struct range
part_within(struct draft *draft, const struct text *text, struct range outer, finder *kind)
{
	for (int tries = 0; size(outer) > 1 && tries < 8; tries++) {
		struct range inner = kind(text, outer.start + fz_below(draft->random, size(outer)));

		if (size(inner) && size(inner) < size(outer) && inner.start >= outer.start &&
		    inner.end <= outer.end)
			return inner;
	}
	return (struct range){ 0 };
}
