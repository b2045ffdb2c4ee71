/* Making a donor's range fit the draft, names and all. */
#include "splice.h"

enum { TRIES = 48, MOST_RENAMES = 16, MOST_DECLARATIONS = 6, NEARBY = 60 };

struct range
put(struct draft *draft, struct range place, const struct piece *pieces, size_t count,
    bool own_lines)
{
	static FZ_ARRAY(struct piece) copy; /* `pieces` may lie in the draft */
	struct text *text = &draft->text;
	size_t tail = text->len - place.end, len = place.start + count + tail;

	if (!len || (len > text->len && len > draft->max_size))
		return (struct range){ 0 };
	struct piece site = text->at[FZ_MIN(place.start, text->len - 1)];

	copy.at = fz_grow(copy.at, &copy.cap, count, sizeof *pieces);
	if (place.start == text->len && own_lines)
		site.indent = 0;
	for (size_t i = 0; i < count; i++) {
		copy.at[i] = pieces[i];
		copy.at[i].indent =
			FZ_MIN(FZ_MAX(pieces[i].indent + site.indent - pieces[0].indent, 0), 200);
	}
	text->at = fz_grow(text->at, &text->cap, len, sizeof *pieces);
	memmove(text->at + place.start + count, text->at + place.end, tail * sizeof *pieces);
	memcpy(text->at + place.start, copy.at, count * sizeof *pieces);
	text->len = len;

	/* What now comes first keeps the place's spacing, unless it only goes in before something.
	 */
	struct piece *first = &text->at[place.start], *after = first + count;
	if (place.end > place.start && count)
		first->flags =
			(first->flags & ~(SPACE | NEWLINE)) | (site.flags & (SPACE | NEWLINE));
	else if (count)
		first->flags &= ~NEWLINE;
	if (!count && tail && site.flags & NEWLINE && !(after->flags & NEWLINE)) {
		after->flags |= NEWLINE;
		after->indent = site.indent;
	}
	if (own_lines && count)
		first->flags |= NEWLINE;
	if (own_lines && tail)
		after->flags |= NEWLINE;
	find_structure(text);
	return (struct range){ place.start, place.start + count };
}

static int
likeness(const struct text *one, size_t i, const struct text *other, size_t j)
{
	return (shape_at(one, i - 1) == shape_at(other, j - 1)) +
	       2 * (shape_at(one, i + 1) == shape_at(other, j + 1));
}

/* Gives `name` the text of one in the draft that is in sight of `before`, and used in a like way.
 */
bool
rename_one(struct draft *draft, struct piece *name, const struct text *context, size_t at,
           size_t before)
{
	const struct text *text = &draft->text;
	const struct piece *best = NULL;
	int best_likeness = -1;

	before = FZ_MIN(FZ_MAX(before, 8), text->len);
	for (int i = 0, found = 0; i < TRIES && found < 3; i++) {
		size_t j = before - 1 -
		           fz_below(draft->random, i % 2 ? before : FZ_MIN(before, NEARBY));

		if (!(text->at[j].flags & NAME) || text->at[j].key == name->key)
			continue;
		found++;
		if (likeness(text, j, context, at) > best_likeness) {
			best_likeness = likeness(text, j, context, at);
			best = &text->at[j];
		}
	}
	if (best) {
		name->text = best->text;
		name->len = best->len;
		name->key = best->key;
	}
	return best;
}

static size_t
first_mention(const struct text *text, uint32_t key, size_t end)
{
	size_t at = 0;

	while (at < end && text->at[at].key != key)
		at++;
	return at;
}

/* Used in the cutting, but brought in earlier in the donor and unknown to the draft. */
static bool
is_foreign(const struct draft *draft, struct cutting cutting, size_t at, size_t before)
{
	const struct piece *piece = &cutting.from->at[at];

	return piece->flags & NAME &&
	       first_mention(cutting.from, piece->key, cutting.range.start) < cutting.range.start &&
	       first_mention(&draft->text, piece->key, before) == before;
}

/* Gives the pieces with the old key the text of the first. */
static void
rename_rest(struct piece *pieces, size_t count, uint32_t old)
{
	for (size_t i = 1; i < count; i++) {
		if (pieces[i].key == old) {
			pieces[i].text = pieces->text;
			pieces[i].len = pieces->len;
			pieces[i].key = pieces->key;
		}
	}
}

static void
rename_foreign(struct draft *draft, struct range grafted, struct cutting cutting)
{
	struct piece *pieces = draft->text.at + grafted.start;
	size_t count = grafted.end - grafted.start, renames = 0;

	for (size_t i = 0; i < count && renames < MOST_RENAMES; i++) {
		size_t origin = cutting.range.start + i;
		uint32_t key = cutting.from->at[origin].key;

		if (pieces[i].key != key || !is_foreign(draft, cutting, origin, grafted.start))
			continue;
		renames++;
		if (!rename_one(draft, &pieces[i], cutting.from, origin, grafted.start))
			return;
		rename_rest(pieces + i, count - i, key);
	}
}

/* Copies in the donor's statements that introduce the cutting's names. Gives the pieces added. */
static size_t
carry_declarations(struct draft *draft, size_t at, struct cutting cutting, int *allowance)
{
	const struct text *from = cutting.from;
	size_t added = 0;

	for (size_t i = cutting.range.start; i<cutting.range.end && * allowance> 0; i++) {
		if (!is_foreign(draft, cutting, i, at + added))
			continue;
		size_t mention = first_mention(from, from->at[i].key, i);
		struct range own = statement_around(from, mention),
			     top = top_statement_around(from, mention);
		bool is_global = top.end <= cutting.range.start;
		struct cutting declaration = { from, is_global ? top : own };

		--*allowance;
		if (declaration.range.end > cutting.range.start) /* a parameter, say */
			continue;
		size_t place = (is_global ? top_statement_around : statement_around)(&draft->text,
		                                                                     at + added)
		                       .start;
		struct range done = put(draft, (struct range){ place, place },
		                        from->at + declaration.range.start,
		                        declaration.range.end - declaration.range.start, true);

		if (done.end > done.start)
			added += done.end - done.start +
			         carry_declarations(draft, place, declaration, allowance);
	}
	return added;
}

/* A second definition of a name is mostly an error in languages that declare their names. */
static void
rename_clashes(struct draft *draft, struct range grafted)
{
	struct piece *pieces = draft->text.at;

	for (size_t i = grafted.start, renames = 0; i < grafted.end && renames < MOST_RENAMES;
	     i++) {
		uint32_t key = pieces[i].key;
		bool clashes = false;

		if (!(pieces[i].flags & FIRST) && !is(&pieces[i], "main"))
			continue;
		for (size_t j = 0; j < draft->text.len; j++)
			clashes |= pieces[j].key == key && (j < grafted.start || j >= grafted.end);
		renames++;
		if (clashes) {
			rename_apart(draft, &pieces[i]);
			rename_rest(pieces + i, grafted.end - i, key);
		}
	}
}

struct range
graft(struct draft *draft, struct range place, struct cutting cutting, bool own_lines)
{
	size_t count = cutting.range.end - cutting.range.start;
	struct range grafted =
		count ? put(draft, place, cutting.from->at + cutting.range.start, count, own_lines)
		      : (struct range){ 0 };
	int allowance = MOST_DECLARATIONS;

	if (own_lines && !draft->text.language->line_based && chance(draft, 70))
		rename_clashes(draft, grafted);
	if (grafted.end == grafted.start || cutting.from == &draft->text)
		return grafted;
	credit_donor(draft);
	if (chance(draft, 45)) {
		size_t added = carry_declarations(draft, grafted.start, cutting, &allowance);

		grafted = (struct range){ grafted.start + added, grafted.end + added };
	}
	if (chance(draft, 97))
		rename_foreign(draft, grafted, cutting);
	return grafted;
}

void
credit_donor(struct draft *draft)
{
	for (size_t i = 0; i < draft->donor_count; i++)
		if (draft->donors[i] == draft->offered)
			return;
	if (draft->offered != draft->host && draft->donor_count < MOST_DONORS)
		draft->donors[draft->donor_count++] = draft->offered;
}
