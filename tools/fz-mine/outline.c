/* Groups a file's statements into units, and links each to those whose names it uses. */
#include "outline.h"

#define MOST_DEPTH 4        /* of classes in classes that are opened up */
#define PARAGRAPH_BYTES 600 /* one-line statements stay together up to here */
#define MOST_DEFINITIONS 32 /* of one name that are followed */

static size_t
add_unit(struct outline *outline, size_t start, size_t end, enum role role)
{
	FZ_PUSH(outline->units,
	        (struct unit){ start, end, fz_lines_of(&outline->syntax, start, end),
	                       .role = role });
	return outline->units.len - 1;
}

static void
need(struct outline *outline, size_t user, size_t needed)
{
	FZ_PUSH(outline->units.at[user].needs, needed);
}

static enum role
role_of(const struct fz_syntax *syntax, size_t start)
{
	if (fz_at(syntax, start)->flags & FZ_SETUP)
		return SETUP;
	if (!(fz_at(syntax, start)->flags & FZ_DIRECTIVE))
		return STATEMENT;
	return fz_is(fz_at(syntax, start + 1), "if ifdef ifndef elif else endif") ? FRAME
	                                                                          : DIRECTIVE;
}

static bool
stands_alone(const struct fz_syntax *syntax, size_t start)
{
	return fz_at(syntax, start)->flags & FZ_DEFINITION ||
	       (fz_is(fz_at(syntax, start), "it test") && fz_at(syntax, start + 1)->key == '(');
}

/* In a script, a run of one-line statements is one test. */
static bool
extends_paragraph(struct outline *outline, size_t start, size_t end)
{
	const struct fz_syntax *syntax = &outline->syntax;
	const struct fz_token *last = fz_at(syntax, start - 1);
	struct unit *before = &outline->units.at[outline->units.len - 1];
	struct fz_span text = fz_lines_of(syntax, start, end);
	size_t len = text.at + text.len - before->text.at;

	if (!syntax->language->line_based || before->role != STATEMENT || len > PARAGRAPH_BYTES ||
	    text.at != before->text.at + before->text.len + 1 || memchr(text.at, '\n', text.len) ||
	    fz_at(syntax, start)->indent != fz_at(syntax, before->start)->indent ||
	    last->flags & FZ_BLOCK_END || last->key == '}' || stands_alone(syntax, start) ||
	    stands_alone(syntax, before->start))
		return false;
	before->end = end;
	before->text.len = len;
	return true;
}

/* A class or a group of tests, whose members have lines of their own. */
static bool
is_container(const struct fz_syntax *syntax, const struct fz_statement *own)
{
	if (own->body == own->foot || !(fz_at(syntax, own->body)->flags & FZ_NEWLINE) ||
	    (own->foot < own->end && !(fz_at(syntax, own->foot)->flags & FZ_NEWLINE)))
		return false;
	for (size_t at = own->start; at < own->body; at = fz_past(syntax, at))
		if (fz_at(syntax, at)->flags & FZ_CONTAINER &&
		    (fz_at(syntax, at)->flags & FZ_NEWLINE ||
		     fz_at(syntax, at - 1)->flags & FZ_KEYWORD))
			return true;
	return false;
}

static void add_units(struct outline *outline, size_t at, size_t end, size_t head, int depth);

/* A long container becomes a head, its members and a foot. Gives the head, or the one unit. */
static size_t
add_statement(struct outline *outline, size_t start, size_t end, int depth)
{
	const struct fz_syntax *syntax = &outline->syntax;
	const struct fz_statement *own = &syntax->statements.at[fz_at(syntax, start)->statement];
	enum role role = role_of(syntax, start);

	if (depth == MOST_DEPTH || !is_container(syntax, own) ||
	    fz_lines_of(syntax, start, end).len <= (size_t)settings.split_over)
		return role == STATEMENT && extends_paragraph(outline, start, end)
		               ? 0
		               : add_unit(outline, start, end, role);

	size_t head = add_unit(outline, start, own->body, FRAME);
	add_units(outline, own->body, own->foot, head, depth + 1);
	if (own->foot < end)
		need(outline, head, add_unit(outline, own->foot, end, FRAME));
	return head;
}

static void
add_units(struct outline *outline, size_t at, size_t end, size_t head, int depth)
{
	const struct fz_syntax *syntax = &outline->syntax;
	fz_indexes conditions = { 0 }; /* the #ifs around this place */

	while (at < end) {
		size_t start = at;

		do
			at = fz_statement_around(syntax, at).end;
		while (at < end && !(fz_at(syntax, at)->flags & FZ_NEWLINE));
		size_t unit = add_statement(outline, start, at, depth);
		size_t around = conditions.len ? conditions.at[conditions.len - 1] : head;

		if (!unit)
			continue;
		outline->units.at[unit].head = head;
		need(outline, unit, around);
		if (role_of(syntax, start) == SETUP)
			need(outline, head, unit);
		if (role_of(syntax, start) != FRAME)
			continue;
		/* Each line of an #if needs the first, and the first needs them all. */
		if (fz_is(fz_at(syntax, start + 1), "if ifdef ifndef")) {
			FZ_PUSH(conditions, unit);
		} else if (conditions.len) {
			need(outline, around, unit);
			conditions.len -= fz_is(fz_at(syntax, start + 1), "endif");
		}
	}
	free(conditions.at);
}

struct definition {
	size_t unit, earlier; /* `earlier` counts from 1 */
};

struct links {
	struct fz_map defined;  /* all definitions of a name count; this gives the last, from 1 */
	struct fz_map assigned; /* only the latest so far does; this gives its unit */
	FZ_ARRAY(struct definition) definitions;
	size_t *last_user; /* by unit */
};

static void
note_names(struct outline *outline, struct links *links, size_t index, bool assigned)
{
	const struct fz_syntax *syntax = &outline->syntax;
	struct unit *unit = &outline->units.at[index];
	fz_indexes names = { 0 };

	for (size_t at = unit->start; at < unit->end; at = fz_statement_around(syntax, at).end)
		if (fz_statement_around(syntax, at).start == at) /* which a foot is not */
			(assigned ? fz_assigned_names
			          : fz_defined_names)(syntax, fz_at(syntax, at)->statement, &names);
	for (size_t i = 0; i < names.len; i++) {
		const struct fz_token *name = fz_at(syntax, names.at[i]);
		size_t *latest = fz_map_at(assigned ? &links->assigned : &links->defined,
		                           &name->key, sizeof name->key);

		if (assigned) {
			*latest = index;
			continue;
		}
		if (!unit->name.len)
			unit->name = (struct fz_span){ name->text, name->len };
		FZ_PUSH(links->definitions, (struct definition){ index, *latest });
		*latest = links->definitions.len;
	}
	free(names.at);
}

/* A member is seen from its own class, from heirs, and by whoever has named its class so far. */
static bool
sees(const struct unit *units, size_t user, size_t other)
{
	size_t class = units[other].head;

	for (size_t around = user; class && around; around = units[around].head)
		for (size_t i = 0; i < units[around].needs.len; i++)
			if (around == class || units[around].needs.at[i] == class)
				return true;
	return !class;
}

static void
use(struct outline *outline, struct links *links, size_t user, size_t used)
{
	if (used == user || links->last_user[used] == user || !sees(outline->units.at, user, used))
		return;
	links->last_user[used] = user;
	outline->units.at[used].users++;
	need(outline, user, used);
}

static void
link_uses(struct outline *outline, struct links *links, size_t user)
{
	const struct fz_syntax *syntax = &outline->syntax;
	const char *name = syntax->language->name;
	bool has_methods = !name || strcmp(name, "c") != 0;

	for (size_t at = outline->units.at[user].start; at < outline->units.at[user].end; at++) {
		const struct fz_token *word = fz_at(syntax, at);

		if (word->kind != FZ_WORD ||
		    (!has_methods && fz_at(syntax, at - 1)->flags & FZ_MEMBER))
			continue;
		size_t assigned = fz_map_get(&links->assigned, &word->key, sizeof word->key);
		size_t next = fz_map_get(&links->defined, &word->key, sizeof word->key);

		if (assigned && !(word->flags & FZ_NEWLINE && fz_at(syntax, at + 1)->key == '='))
			use(outline, links, user, assigned);
		for (int n = 0; next && next <= links->definitions.len && n < MOST_DEFINITIONS;
		     n++) {
			use(outline, links, user, links->definitions.at[next - 1].unit);
			next = links->definitions.at[next - 1].earlier;
		}
	}
}

struct outline
outline_of(struct fz_span text, const struct fz_language *language)
{
	struct outline outline = { 0 };

	fz_parse(&outline.syntax, text.at, text.len, language);
	/* The file itself is the outermost frame, and has no text. */
	FZ_PUSH(outline.units, (struct unit){ .role = FRAME, .text = { text.at, 0 } });
	add_units(&outline, 0, outline.syntax.tokens.len, 0, 0);

	struct links links = { .last_user = fz_alloc(outline.units.len, sizeof(size_t)) };
	for (size_t i = 1; i < outline.units.len; i++)
		note_names(&outline, &links, i, false);
	for (size_t i = 1; i < outline.units.len; i++) {
		link_uses(&outline, &links, i);
		if (!language->preprocessor)
			note_names(&outline, &links, i, true);
	}
	free(links.last_user);
	free(links.definitions.at);
	fz_map_free(&links.defined);
	fz_map_free(&links.assigned);
	return outline;
}

void
outline_free(struct outline *outline)
{
	for (size_t i = 0; i < outline->units.len; i++)
		free(outline->units.at[i].needs.at);
	free(outline->units.at);
	fz_syntax_free(&outline->syntax);
}
