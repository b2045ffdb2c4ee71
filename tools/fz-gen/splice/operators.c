/* The operators that move whole parts, and the choice among all operators. */
#include "splice.h"

static bool
replace(struct draft *draft, fz_finder *place_kind, fz_finder *donor_kind, bool own_lines)
{
	struct fz_range place = find_own(draft, place_kind);

	return size(place) && size(graft(draft, place, find_donated(draft, donor_kind), own_lines));
}

static bool
replace_value(struct draft *draft)
{
	return replace(draft, any_value(draft), any_value(draft), false);
}

static bool
replace_item(struct draft *draft)
{
	return replace(draft, chance(draft, 50) ? fz_item_around : fz_inside_of,
	               chance(draft, 50) ? fz_item_around : fz_inside_of, false);
}

static bool
replace_suffix(struct draft *draft)
{
	return replace(draft, fz_suffix_at, fz_suffix_at, false);
}

static bool
add_suffix(struct draft *draft)
{
	struct fz_range value = find_own(draft, fz_operand_at);

	return size(value) &&
	       size(graft(draft, after(value), find_donated(draft, fz_suffix_at), false));
}

static bool
is_at_top(const struct fz_syntax *text, struct fz_range statement)
{
	return !text->statements.at[text->tokens.at[statement.start].statement].parent;
}

/* In languages like C, what stands at the top and what stands in a function hardly mix. */
static struct fz_range
place_for_statement(struct draft *draft, struct fragment fragment)
{
	const struct fz_syntax *text = &draft->text;
	struct fz_range place = find_own(draft, fz_statement_around);

	if (text->language->line_based || !size(fragment.range) || chance(draft, 20))
		return place;
	if (is_at_top(fragment.from, fragment.range))
		return fz_top_statement_around(text, place.start);
	for (int tries = 0; tries < 4 && is_at_top(text, place); tries++)
		place = find_own(draft, fz_statement_around);
	return place;
}

static bool
replace_statement(struct draft *draft)
{
	struct fragment fragment = find_donated(draft, fz_statement_around);

	return size(graft(draft, place_for_statement(draft, fragment), fragment, true));
}

static bool
add_statement(struct draft *draft)
{
	struct fragment fragment = find_donated(draft, fz_statement_around);
	struct fz_range place = place_for_statement(draft, fragment);
	bool at_end = place.end == draft->text.tokens.len && chance(draft, 50);

	return size(graft(draft, at_end ? after(place) : before(place), fragment, true));
}

bool
add_after_comma(struct draft *draft, struct fz_range item, struct fragment fragment)
{
	struct fz_range added = size(item) ? graft(draft, after(item), fragment, false) : item;
	struct fz_token comma = fz_token(",", 1, FZ_SYMBOL);

	return size(added) && size(put(draft, before(added), &comma, 1, false));
}

static bool
add_item(struct draft *draft)
{
	return add_after_comma(draft, find_own(draft, fz_item_around),
	                       find_donated(draft, fz_item_around));
}

static struct fz_range
name_at(const struct fz_syntax *text, size_t at)
{
	return (struct fz_range){ at, at + (text->tokens.at[at].kind == FZ_WORD &&
		                            !(text->tokens.at[at].flags & FZ_FIXED)) };
}

static bool
replace_name(struct draft *draft)
{
	struct fz_range name = find_own(draft, name_at);

	return size(name) &&
	       rename_one(draft, &draft->text.tokens.at[name.start], &draft->text, name.start,
	                  chance(draft, 70) ? name.start : draft->text.tokens.len);
}

static bool
remove_part(struct draft *draft)
{
	fz_finder *kind = any_part(draft);
	struct fz_range part = chance(draft, 30) ? short_run(draft) : find_own(draft, kind);

	if (kind == fz_item_around && size(part) && part.start &&
	    fz_is(&draft->text.tokens.at[part.start - 1], ","))
		part.start--;
	put(draft, part, NULL, 0, false);
	return size(part);
}

/* Puts a part of the draft into the hole left by a like part of a donor's construct. */
static bool
wrap(struct draft *draft, fz_finder *kind, fz_finder *donor_kind, bool own_lines)
{
	static FZ_ARRAY(struct fz_token) saved;
	struct fz_range part = find_own(draft, kind), hole = { 0 };
	struct fragment construct = { 0 };

	for (int tries = 0; size(part) && !size(hole) && tries < 4; tries++) {
		construct = find_donated(draft, donor_kind);
		hole = part_within(draft, construct.from, construct.range, kind);
	}
	if (!size(hole))
		return false;
	saved.len = 0;
	for (size_t i = part.start; i < part.end; i++)
		FZ_PUSH(saved, draft->text.tokens.at[i]);

	struct fz_range grafted = graft(draft, part, construct, own_lines);
	size_t start = grafted.start + hole.start - construct.range.start;
	return size(grafted) && size(put(draft, (struct fz_range){ start, start + size(hole) },
	                                 saved.at, saved.len, own_lines));
}

static bool
wrap_value(struct draft *draft)
{
	return wrap(draft, fz_operand_at, any_value(draft), false);
}

static bool
wrap_statement(struct draft *draft)
{
	return wrap(draft, fz_statement_around, fz_statement_around, true);
}

/* One whole program before another, and a value of one in the other. */
static bool
fuse(struct draft *draft)
{
	const struct fz_syntax *from = any_donor(draft);
	struct fragment whole = { from, { 0, from->tokens.len } };

	if (from == &draft->text || from->tokens.len > MOST_SCANNED ||
	    !size(graft(draft, (struct fz_range){ 0 }, whole, true)))
		return false;
	graft(draft, find_own(draft, fz_operand_at),
	      (struct fragment){ &draft->text, find_own(draft, fz_operand_at) }, false);
	return true;
}

const struct mutator operators[] = {
	{ "replace-value", replace_value, 16, ON_TOKENS },
	{ "wrap-value", wrap_value, 10, ON_TOKENS },
	{ "replace-run", replace_run, 14, ON_TOKENS },
	{ "add-run", add_run, 8, ON_TOKENS },
	{ "replace-token", replace_token, 12, ON_TOKENS },
	{ "replace-name", replace_name, 8, ON_TOKENS },
	{ "change-number", change_number, 6, ON_TOKENS },
	{ "change-string", change_string, 4, ON_TOKENS },
	{ "add-statement", add_statement, 10, ON_TOKENS },
	{ "replace-statement", replace_statement, 3, ON_TOKENS },
	{ "wrap-statement", wrap_statement, 4, ON_TOKENS },
	{ "replace-item", replace_item, 5, ON_TOKENS },
	{ "add-item", add_item, 4, ON_TOKENS },
	{ "add-suffix", add_suffix, 4, ON_TOKENS },
	{ "replace-suffix", replace_suffix, 4, ON_TOKENS },
	{ "remove-part", remove_part, 8, ON_TOKENS },
	{ "repeat-part", repeat_part, 3, ON_TOKENS },
	{ "nest", nest, 2, ON_TOKENS },
	{ "fuse", fuse, 1, ON_TOKENS },
	{ "move-value", move_value, 4, BY_RULE },
	{ "move-statements", move_statements, 7, BY_RULE },
	{ "move-declarations", move_declarations, 2, BY_RULE },
	{ "use-name", use_name, 4, BY_RULE },
	{ "swap-word", swap_word, 3, BY_RULE },
	{ "add-byte", add_byte, 1, ON_BYTES },
	{ "replace-byte", replace_byte, 2, ON_BYTES },
	{ "flip-bit", flip_bit, 2, ON_BYTES },
	{ "remove-bytes", remove_bytes, 1, ON_BYTES },
	{ "repeat-bytes", repeat_bytes, 1, ON_BYTES },
	{ "copy-bytes", copy_bytes, 2, ON_BYTES },
	{ "change-field", change_field, 3, ON_BYTES },
};
const size_t operator_count = FZ_COUNT(operators);

/* Swarm testing: with some operators left out, the others get to pile up. */
void
choose_operators(weighted_operators *chosen, enum material material, struct fz_random *random)
{
	bool all = material != ON_TOKENS || fz_below(random, 2);

	for (chosen->len = 0; !chosen->len;)
		for (const struct mutator *one = operators; one < operators + operator_count; one++)
			if (one->material == material && (all || fz_below(random, 2)))
				for (unsigned i = 0; i < one->weight; i++)
					FZ_PUSH(*chosen, one);
}
