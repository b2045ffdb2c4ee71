/* The ways to change a draft. Each gives false if it found nothing to work on. */
#include "splice.h"

enum { DONORS_TO_SEARCH = 4, MOST_SCANNED = 400 };

static size_t
size(struct range range)
{
	return range.end - range.start;
}

static struct range
before(struct range range)
{
	return (struct range){ range.start, range.start };
}

static struct range
after(struct range range)
{
	return (struct range){ range.end, range.end };
}

static struct range
own(struct draft *draft, finder *kind)
{
	return find(draft, &draft->text, kind);
}

static finder *
any_value(struct draft *draft)
{
	return chance(draft, 60) ? operand_at : expression_at;
}

static struct range
short_run(struct draft *draft)
{
	return run_at(&draft->text, any_piece(draft, &draft->text),
	              1 + fz_below(draft->random, 1 + fz_below(draft->random, 5)));
}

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

static bool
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

static bool
replace_between_like_neighbours(struct draft *draft)
{
	struct range place = short_run(draft);
	uint32_t left = shape_at(&draft->text, place.start - 1),
		 right = shape_at(&draft->text, place.end);

	return size(graft(draft, place, take_between(draft, left, right, 8), false));
}

/* This is how qualifiers, attributes and labels travel. */
static bool
add_beside_like_neighbour(struct draft *draft)
{
	size_t at = any_piece(draft, &draft->text), groups = 1 + fz_below(draft->random, 3);
	uint32_t left = shape_at(&draft->text, at - 1), right = shape_at(&draft->text, at);
	struct cutting cutting = chance(draft, 50)   ? take_between(draft, left, right, 6)
	                         : chance(draft, 50) ? take_between(draft, left, ANY, groups)
	                                             : take_between(draft, ANY, right, groups);

	return size(graft(draft, (struct range){ at, at }, cutting, false));
}

static bool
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

static finder *
any_part(struct draft *draft)
{
	static finder *const kinds[] = { statement_around, statement_around, item_around, inside_of,
		                         suffix_at };

	return kinds[fz_below(draft->random, FZ_COUNT(kinds))];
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

/* Mostly once or twice; now and then enough to fill a table or a stack. */
static size_t
how_often(struct draft *draft, size_t pieces)
{
	size_t times = chance(draft, 70)
	                       ? 1
	                       : 1 + fz_below(draft->random,
	                                      (size_t)1 << fz_below(draft->random,
	                                                            chance(draft, 93) ? 10 : 17));

	return FZ_MIN(times, (draft->max_size - FZ_MIN(draft->max_size, draft->text.len)) /
	                             FZ_MAX(pieces, 1));
}

static void
repeat_at(struct draft *draft, size_t at, struct range part, size_t times, bool own_lines)
{
	static FZ_ARRAY(struct piece) copies;

	copies.len = 0;
	for (size_t i = 0; i < times * size(part); i++)
		FZ_PUSH(copies, draft->text.at[part.start + i % size(part)]);
	if (copies.len)
		put(draft, (struct range){ at, at }, copies.at, copies.len, own_lines);
}

static size_t
bytes_in(const struct text *text, struct range range)
{
	size_t bytes = 0;

	for (size_t i = range.start; i < range.end; i++)
		bytes += text->at[i].len + (text->at[i].flags & (SPACE | NEWLINE) ? 1 : 0);
	return bytes;
}

static bool
repeat_part(struct draft *draft)
{
	finder *kind = any_part(draft);
	struct range part = kind == inside_of ? short_run(draft) : own(draft, kind);

	if (kind == item_around && size(part) &&
	    add_after_comma(draft, part, (struct cutting){ &draft->text, part }))
		part = (struct range){ part.end, part.end + size(part) + 1 };
	repeat_at(draft, part.start, part, how_often(draft, bytes_in(&draft->text, part)),
	          kind == statement_around);
	return size(part);
}

static struct range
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

/* f(x) becomes f(f(x)), and a loop gets a loop inside. */
static bool
nest(struct draft *draft)
{
	static FZ_ARRAY(struct piece) nested;
	const struct text *text = &draft->text;
	finder *kind = chance(draft, 50) ? any_value(draft) : any_part(draft);
	struct range outer = own(draft, kind), inner = part_within(draft, text, outer, kind);

	if (!size(inner))
		return false;
	size_t times = 1 + how_often(draft, bytes_in(text, outer) - bytes_in(text, inner));
	size_t head = inner.start - outer.start, tail = outer.end - inner.end;
	int deeper = text->language->indented
	                     ? text->at[inner.start].indent - text->at[outer.start].indent
	                     : 0;

	nested.len = 0;
	for (size_t i = 0; i < times * (head + tail) + size(inner); i++) {
		size_t closing = i - times * head - size(inner); /* wraps around before the tails */
		size_t level = i < times * head          ? i / head
		               : closing >= times * tail ? times - 1
		                                         : times - 1 - closing / tail;
		struct piece piece =
			text->at[i < times * head          ? outer.start + i % head
		                 : closing >= times * tail ? inner.start + i - times * head
		                                           : inner.end + closing % tail];

		piece.indent = FZ_MIN(piece.indent + level * FZ_MAX(deeper, 0), 200);
		FZ_PUSH(nested, piece);
	}
	return size(put(draft, outer, nested.at, nested.len, false));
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

static const struct operator
{
	bool (*apply)(struct draft * draft);
	unsigned weight;
}
operators[] = {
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
