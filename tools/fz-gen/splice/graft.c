/* Making a donor's range fit the draft, names and all. */
#include "splice.h"

enum { TRIES = 48, MOST_RENAMES = 16, MOST_DECLARATIONS = 6, NEARBY = 60 };

struct fz_range
put(struct draft *draft, struct fz_range place, const struct fz_token *tokens, size_t count,
    bool own_lines)
{
	static FZ_ARRAY(struct fz_token) copy; /* `tokens` may lie in the draft */
	struct fz_syntax *text = &draft->text;
	size_t tail = text->tokens.len - place.end, len = place.start + count + tail;

	if (!len || (len > text->tokens.len && len > draft->max_size))
		return (struct fz_range){ 0 };
	struct fz_token site = text->tokens.at[FZ_MIN(place.start, text->tokens.len - 1)];

	/* One plain word or literal for another is common, and changes no statement. */
	if (count == 1 && size(place) == 1 && !own_lines && site.kind <= FZ_QUOTED &&
	    tokens->kind <= FZ_QUOTED && (site.flags | tokens->flags) < FZ_KEYWORD) {
		respell(&site, tokens);
		site.kind = tokens->kind;
		site.flags ^= (site.flags ^ tokens->flags) & (FZ_NAME | FZ_FIRST);
		text->tokens.at[place.start] = site;
		return place;
	}
	copy.at = fz_grow(copy.at, &copy.cap, count, sizeof *tokens);
	if (place.start == text->tokens.len && own_lines)
		site.indent = 0;
	for (size_t i = 0; i < count; i++) {
		copy.at[i] = tokens[i];
		copy.at[i].indent =
			FZ_MIN(FZ_MAX(tokens[i].indent + site.indent - tokens[0].indent, 0), 200);
	}
	text->tokens.at = fz_grow(text->tokens.at, &text->tokens.cap, len, sizeof *tokens);
	memmove(text->tokens.at + place.start + count, text->tokens.at + place.end,
	        tail * sizeof *tokens);
	memcpy(text->tokens.at + place.start, copy.at, count * sizeof *tokens);
	text->tokens.len = len;

	/* What comes first keeps the place's spacing, unless it only goes in before something. */
	struct fz_token *first = &text->tokens.at[place.start], *after = first + count;
	if (place.end > place.start && count)
		first->flags = (first->flags & ~FZ_SPACING) | (site.flags & FZ_SPACING);
	else if (count)
		first->flags &= ~FZ_NEWLINE;
	if (!count && tail && site.flags & FZ_NEWLINE && !(after->flags & FZ_NEWLINE)) {
		after->flags |= FZ_NEWLINE;
		after->indent = site.indent;
	}
	if (own_lines && count)
		first->flags |= FZ_NEWLINE;
	if (own_lines && tail)
		after->flags |= FZ_NEWLINE;
	fz_find_statements(text);
	return (struct fz_range){ place.start, place.start + count };
}

void
respell(struct fz_token *token, const struct fz_token *like)
{
	token->text = like->text;
	token->len = like->len;
	token->key = like->key;
}

static int
likeness(const struct fz_syntax *one, size_t i, const struct fz_syntax *other, size_t j)
{
	return (shape_at(one, i - 1) == shape_at(other, j - 1)) +
	       2 * (shape_at(one, i + 1) == shape_at(other, j + 1));
}

/* Spells `name` as one that the draft has ahead of `before`, and uses in a like way. */
bool
rename_one(struct draft *draft, struct fz_token *name, const struct fz_syntax *context, size_t at,
           size_t before)
{
	const struct fz_syntax *text = &draft->text;
	const struct fz_token *best = NULL;
	int best_likeness = -1;

	before = FZ_MIN(FZ_MAX(before, 8), text->tokens.len);
	for (int i = 0, found = 0; i < TRIES && found < 3; i++) {
		size_t j = before - 1 -
		           fz_below(draft->random, i % 2 ? before : FZ_MIN(before, NEARBY));

		if (!(text->tokens.at[j].flags & FZ_NAME) || text->tokens.at[j].key == name->key)
			continue;
		found++;
		if (likeness(text, j, context, at) > best_likeness) {
			best_likeness = likeness(text, j, context, at);
			best = &text->tokens.at[j];
		}
	}
	if (best)
		respell(name, best);
	return best;
}

static size_t
first_mention(const struct fz_syntax *text, uint32_t key, size_t end)
{
	size_t at = 0;

	while (at < end && text->tokens.at[at].key != key)
		at++;
	return at;
}

/* Used in the fragment, but brought in earlier in the donor and unknown to the draft. */
static bool
is_undeclared(const struct draft *draft, struct fragment fragment, size_t at, size_t before)
{
	const struct fz_token *token = &fragment.from->tokens.at[at];

	return token->flags & FZ_NAME &&
	       first_mention(fragment.from, token->key, fragment.range.start) <
	               fragment.range.start &&
	       first_mention(&draft->text, token->key, before) == before;
}

/* Gives the tokens with the old key the text of the first. */
static void
rename_rest(struct fz_token *tokens, size_t count, uint32_t old)
{
	for (size_t i = 1; i < count; i++)
		if (tokens[i].key == old)
			respell(&tokens[i], tokens);
}

static void
rename_undeclared(struct draft *draft, struct fz_range grafted, struct fragment fragment)
{
	struct fz_token *tokens = draft->text.tokens.at + grafted.start;
	size_t count = size(grafted), renames = 0;

	for (size_t i = 0; i < count && renames < MOST_RENAMES; i++) {
		size_t origin = fragment.range.start + i;
		uint32_t key = fragment.from->tokens.at[origin].key;

		if (tokens[i].key != key || !is_undeclared(draft, fragment, origin, grafted.start))
			continue;
		renames++;
		if (!rename_one(draft, &tokens[i], fragment.from, origin, grafted.start))
			return;
		rename_rest(tokens + i, count - i, key);
	}
}

/* Copies in the donor's statements that introduce the fragment's names. Gives the tokens added. */
static size_t
carry_declarations(struct draft *draft, size_t at, struct fragment fragment, int *allowance)
{
	const struct fz_syntax *from = fragment.from;
	size_t added = 0;

	for (size_t i = fragment.range.start; *allowance && i < fragment.range.end; i++) {
		if (!is_undeclared(draft, fragment, i, at + added))
			continue;
		size_t mention = first_mention(from, from->tokens.at[i].key, i);
		struct fz_range own = fz_statement_around(from, mention),
				top = fz_top_statement_around(from, mention);
		bool is_global = top.end <= fragment.range.start;
		struct fragment declaration = { from, is_global ? top : own };

		--*allowance;
		if (declaration.range.end > fragment.range.start) /* a parameter, say */
			continue;
		size_t place = (is_global ? fz_top_statement_around
		                          : fz_statement_around)(&draft->text, at + added)
		                       .start;
		struct fz_range done = put(draft, (struct fz_range){ place, place },
		                           from->tokens.at + declaration.range.start,
		                           size(declaration.range), true);

		if (size(done))
			added += size(done) +
			         carry_declarations(draft, place, declaration, allowance);
	}
	return added;
}

/* A second definition of a name is mostly an error in languages that declare their names. */
static void
rename_clashes(struct draft *draft, struct fz_range grafted)
{
	struct fz_token *tokens = draft->text.tokens.at;

	for (size_t i = grafted.start, renames = 0; i < grafted.end && renames < MOST_RENAMES;
	     i++) {
		uint32_t key = tokens[i].key;
		bool clashes = false;

		if (!(tokens[i].flags & FZ_FIRST) && !fz_is(&tokens[i], "main"))
			continue;
		for (size_t j = 0; j < draft->text.tokens.len; j++)
			clashes |= tokens[j].key == key && (j < grafted.start || j >= grafted.end);
		renames++;
		if (clashes) {
			rename_apart(draft, &tokens[i]);
			rename_rest(tokens + i, grafted.end - i, key);
		}
	}
}

struct fz_range
graft(struct draft *draft, struct fz_range place, struct fragment fragment, bool own_lines)
{
	size_t count = size(fragment.range);
	struct fz_range grafted =
		count ? put(draft, place, fragment.from->tokens.at + fragment.range.start, count,
	                    own_lines)
		      : (struct fz_range){ 0 };
	int allowance = MOST_DECLARATIONS;

	if (own_lines && !draft->text.language->line_based && chance(draft, 70))
		rename_clashes(draft, grafted);
	if (!size(grafted) || fragment.from == &draft->text)
		return grafted;
	credit_donor(draft);
	if (chance(draft, 45)) {
		size_t added = carry_declarations(draft, grafted.start, fragment, &allowance);

		grafted = (struct fz_range){ grafted.start + added, grafted.end + added };
	}
	if (chance(draft, 97))
		rename_undeclared(draft, grafted, fragment);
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
