/* Random parts of the draft and of donors. */
#include "splice.h"

enum { TRIES = 12 };

bool
chance(struct draft *draft, unsigned percent)
{
	return fz_below(draft->random, 100) < percent;
}

size_t
any_token(struct draft *draft, const struct fz_syntax *text)
{
	return fz_below(draft->random, text->tokens.len);
}

static struct fz_range
find(struct draft *draft, const struct fz_syntax *text, fz_finder *kind)
{
	for (int i = 0; text->tokens.len && i < TRIES; i++) {
		struct fz_range range = kind(text, any_token(draft, text));

		if (size(range))
			return range;
	}
	return (struct fz_range){ 0 };
}

const struct fz_syntax *
any_donor(struct draft *draft)
{
	if (chance(draft, 25))
		return &draft->text;
	const struct parent *donor = choose_donor(draft->host, draft->random);

	if (!donor->text.tokens.len)
		return &draft->text;
	draft->offered = donor;
	return &donor->text;
}

struct fragment
find_donated(struct draft *draft, fz_finder *kind)
{
	const struct fz_syntax *from = any_donor(draft);

	return (struct fragment){ from, find(draft, from, kind) };
}

struct fz_range
find_own(struct draft *draft, fz_finder *kind)
{
	return find(draft, &draft->text, kind);
}

fz_finder *
any_value(struct draft *draft)
{
	return chance(draft, 60) ? fz_operand_at : fz_expression_at;
}

struct fz_range
short_run(struct draft *draft)
{
	return fz_run_at(&draft->text, any_token(draft, &draft->text),
	                 1 + fz_below(draft->random, 1 + fz_below(draft->random, 5)));
}

fz_finder *
any_part(struct draft *draft)
{
	static fz_finder *const kinds[] = { fz_statement_around, fz_statement_around,
		                            fz_item_around, fz_inside_of, fz_suffix_at };

	return kinds[fz_below(draft->random, FZ_COUNT(kinds))];
}

struct fz_range
part_within(struct draft *draft, const struct fz_syntax *text, struct fz_range outer,
            fz_finder *kind)
{
	for (int tries = 0; size(outer) > 1 && tries < 8; tries++) {
		struct fz_range inner =
			kind(text, outer.start + fz_below(draft->random, size(outer)));

		if (size(inner) && size(inner) < size(outer) && inner.start >= outer.start &&
		    inner.end <= outer.end)
			return inner;
	}
	return (struct fz_range){ 0 };
}
