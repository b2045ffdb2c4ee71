/* The operators that move whole parts, and the choice among all operators. */
#include "splice.h"

static bool
replace(struct draft *draft, finder *place_kind, finder *donor_kind, bool own_lines)
{
	struct range place = own(draft, place_kind);

	return size(place) && size(graft(draft, place, take(draft, donor_kind), own_lines));
}

static bool
replace_value(struct draft *draft)
{
	return replace(draft, any_value(draft), any_value(draft), false);
}

static bool
replace_item(struct draft *draft)
{
	return replace(draft, chance(draft, 50) ? item_around : inside_of,
	               chance(draft, 50) ? item_around : inside_of, false);
}

static bool
replace_suffix(struct draft *draft)
{
	return replace(draft, suffix_at, suffix_at, false);
}

static bool
add_suffix(struct draft *draft)
{
	struct range value = own(draft, operand_at);

	return size(value) && size(graft(draft, after(value), take(draft, suffix_at), false));
}

static bool
is_at_top(const struct text *text, struct range statement)
{
	return top_statement_around(text, statement.start).start == statement.start;
}

/* In languages like C, what stands at the top and what stands in a function hardly mix. */
static struct range
place_for_statement(struct draft *draft, struct cutting cutting)
{
	const struct text *text = &draft->text;
	struct range place = own(draft, statement_around);

	if (text->language->line_based || !size(cutting.range) || chance(draft, 20))
		return place;
	if (is_at_top(cutting.from, cutting.range))
		return top_statement_around(text, place.start);
	for (int tries = 0; tries < 4 && is_at_top(text, place); tries++)
		place = own(draft, statement_around);
	return place;
}

static bool
replace_statement(struct draft *draft)
{
	struct cutting cutting = take(draft, statement_around);

	return size(graft(draft, place_for_statement(draft, cutting), cutting, true));
}

static bool
add_statement(struct draft *draft)
{
	struct cutting cutting = take(draft, statement_around);
	struct range place = place_for_statement(draft, cutting);
	bool at_end = place.end == draft->text.len && chance(draft, 50);

	return size(graft(draft, at_end ? after(place) : before(place), cutting, true));
}

bool
add_after_comma(struct draft *draft, struct range item, struct cutting cutting)
{
	struct range added = size(item) ? graft(draft, after(item), cutting, false) : item;
	struct piece comma = make_piece(",", 1, FZ_SYMBOL);

	return size(added) && size(put(draft, before(added), &comma, 1, false));
}

static bool
add_item(struct draft *draft)
{
	return add_after_comma(draft, own(draft, item_around), take(draft, item_around));
}

static struct range
name_at(const struct text *text, size_t at)
{
	return (struct range){ at, at + (text->at[at].kind == FZ_WORD &&
		                         !(text->at[at].flags & KEYWORD)) };
}

static bool
use_another_name(struct draft *draft)
{
	struct range name = own(draft, name_at);

	return size(name) &&
	       rename_one(draft, &draft->text.at[name.start], &draft->text, name.start,
	                  chance(draft, 70) ? name.start : draft->text.len);
}

static bool
remove_part(struct draft *draft)
{
	finder *kind = any_part(draft);
	struct range part = chance(draft, 30) ? short_run(draft) : own(draft, kind);

	if (kind == item_around && size(part) && part.start &&
	    is(&draft->text.at[part.start - 1], ","))
		part.start--;
	put(draft, part, NULL, 0, false);
	return size(part);
}

/* Puts a part of the draft into the hole left by a like part of a donor's construct. */
static bool
wrap(struct draft *draft, finder *kind, finder *donor_kind, bool own_lines)
{
	static FZ_ARRAY(struct piece) saved;
	struct range part = own(draft, kind), hole = { 0 };
	struct cutting construct = { 0 };

	for (int tries = 0; size(part) && !size(hole) && tries < 4; tries++) {
		construct = take(draft, donor_kind);
		hole = part_within(draft, construct.from, construct.range, kind);
	}
	if (!size(hole))
		return false;
	saved.len = 0;
	for (size_t i = part.start; i < part.end; i++)
		FZ_PUSH(saved, draft->text.at[i]);

	struct range grafted = graft(draft, part, construct, own_lines);
	size_t start = grafted.start + hole.start - construct.range.start;
	return size(grafted) && size(put(draft, (struct range){ start, start + size(hole) },
	                                 saved.at, saved.len, own_lines));
}

static bool
wrap_value(struct draft *draft)
{
	return wrap(draft, operand_at, any_value(draft), false);
}

static bool
wrap_statement(struct draft *draft)
{
	return wrap(draft, statement_around, statement_around, true);
}

/* One whole program before another, and a value of one in the other. */
static bool
fuse(struct draft *draft)
{
	const struct text *from = any_donor(draft);
	struct cutting whole = { from, { 0, from->len } };

	if (from == &draft->text || from->len > MOST_SCANNED ||
	    !size(graft(draft, (struct range){ 0 }, whole, true)))
		return false;
	graft(draft, own(draft, operand_at),
	      (struct cutting){ &draft->text, own(draft, operand_at) }, false);
	return true;
}

static const struct {
	bool (*apply)(struct draft *draft);
	unsigned weight;
} operators[] = {
	{ replace_value, 16 },
	{ wrap_value, 10 },
	{ replace_between_like_neighbours, 14 },
	{ add_beside_like_neighbour, 8 },
	{ replace_token, 12 },
	{ use_another_name, 8 },
	{ change_number, 6 },
	{ change_string, 4 },
	{ add_statement, 10 },
	{ replace_statement, 3 },
	{ wrap_statement, 4 },
	{ replace_item, 5 },
	{ add_item, 4 },
	{ add_suffix, 4 },
	{ replace_suffix, 4 },
	{ remove_part, 8 },
	{ repeat_part, 3 },
	{ nest, 2 },
	{ fuse, 1 },
};

/* Swarm testing: with some operators left out, the others get to pile up. */
uint32_t
choose_operators(struct fz_random *random)
{
	uint32_t allowed = fz_below(random, 2) ? UINT32_MAX : (uint32_t)fz_random(random);

	return allowed | 1u << fz_below(random, FZ_COUNT(operators));
}

bool
apply_operator(struct draft *draft, uint32_t allowed)
{
	size_t total = 0;

	for (size_t i = 0; i < FZ_COUNT(operators); i++)
		total += allowed >> i & 1 ? operators[i].weight : 0;
	for (size_t i = 0, lot = fz_below(draft->random, total);; i++) {
		size_t weight = allowed >> i & 1 ? operators[i].weight : 0;

		if (lot < weight)
			return operators[i].apply(draft);
		lot -= weight;
	}
}
