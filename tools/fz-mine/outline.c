/* Groups a file's statements into units, and links each to those whose names it uses. */
#include "outline.h"

#define MOST_DEPTH 4        /* of classes in classes that are opened up */
#define PARAGRAPH_BYTES 600 /* one-line statements stay together up to here */
#define MOST_DEFINITIONS 32 /* of one name that are followed */

struct fz_syntax syntax;
unit_list units;

static size_t
add_unit(size_t start, size_t end, enum role role)
{
	FZ_PUSH(units, (struct unit){ start, end, fz_lines_of(&syntax, start, end), .role = role });
	return units.len - 1;
}

static enum role
role_of(size_t start)
{
	if (fz_at(&syntax, start)->flags & FZ_SETUP)
		return SETUP;
	if (!(fz_at(&syntax, start)->flags & FZ_DIRECTIVE))
		return STATEMENT;
	return fz_is(fz_at(&syntax, start + 1), "if ifdef ifndef elif else endif") ? FRAME
	                                                                           : DIRECTIVE;
}

static bool
stands_alone(size_t start)
{
	return fz_at(&syntax, start)->flags & FZ_DEFINITION ||
	       (fz_is(fz_at(&syntax, start), "it test") && fz_at(&syntax, start + 1)->key == '(');
}

/* In a script, a run of one-line statements is one test. */
static bool
extends_paragraph(size_t start, size_t end)
{
	const struct fz_token *last = fz_at(&syntax, start - 1);
	struct unit *before = &units.at[units.len - 1];
	struct fz_span text = fz_lines_of(&syntax, start, end);
	size_t len = text.at + text.len - before->text.at;

	if (!syntax.language->line_based || before->role != STATEMENT || len > PARAGRAPH_BYTES ||
	    text.at != before->text.at + before->text.len + 1 || memchr(text.at, '\n', text.len) ||
	    fz_at(&syntax, start)->indent != fz_at(&syntax, before->start)->indent ||
	    last->flags & FZ_BLOCK_END || last->key == '}' || stands_alone(start) ||
	    stands_alone(before->start))
		return false;
	before->end = end;
	before->text.len = len;
	return true;
}

/* A class or a group of tests, whose members have lines of their own. */
static bool
is_container(const struct fz_statement *own)
{
	if (own->body == own->foot || !(fz_at(&syntax, own->body)->flags & FZ_NEWLINE) ||
	    (own->foot < own->end && !(fz_at(&syntax, own->foot)->flags & FZ_NEWLINE)))
		return false;
	for (size_t at = own->start; at < own->body; at = fz_past(&syntax, at))
		if (fz_at(&syntax, at)->flags & FZ_CONTAINER &&
		    (fz_at(&syntax, at)->flags & FZ_NEWLINE ||
		     fz_at(&syntax, at - 1)->flags & FZ_KEYWORD))
			return true;
	return false;
}

static void add_units(size_t at, size_t end, size_t head, int depth);

/* A long container becomes a head, its members and a foot. Gives the head, or the one unit. */
static size_t
add_statement(size_t start, size_t end, int depth)
{
	const struct fz_statement *own = &syntax.statements.at[fz_at(&syntax, start)->statement];
	enum role role = role_of(start);

	if (depth == MOST_DEPTH || !is_container(own) ||
	    fz_lines_of(&syntax, start, end).len <= (size_t)settings.split_over)
		return role == STATEMENT && extends_paragraph(start, end)
		               ? 0
		               : add_unit(start, end, role);

	size_t head = add_unit(start, own->body, FRAME);
	add_units(own->body, own->foot, head, depth + 1);
	if (own->foot < end) {
		size_t foot = add_unit(own->foot, end, FRAME);

		FZ_PUSH(units.at[head].needs, foot);
	}
	return head;
}

static void
add_units(size_t at, size_t end, size_t head, int depth)
{
	fz_indexes conditions = { 0 }; /* the #ifs around this place */

	while (at < end) {
		size_t start = at;

		do
			at = fz_statement_around(&syntax, at).end;
		while (at < end && !(fz_at(&syntax, at)->flags & FZ_NEWLINE));
		size_t unit = add_statement(start, at, depth);
		size_t around = conditions.len ? conditions.at[conditions.len - 1] : head;

		if (!unit)
			continue;
		units.at[unit].head = head;
		FZ_PUSH(units.at[unit].needs, around);
		if (role_of(start) == SETUP)
			FZ_PUSH(units.at[head].needs, unit);
		if (role_of(start) != FRAME)
			continue;
		/* Each line of an #if needs the first, and the first needs them all. */
		if (fz_is(fz_at(&syntax, start + 1), "if ifdef ifndef")) {
			FZ_PUSH(conditions, unit);
		} else if (conditions.len) {
			FZ_PUSH(units.at[around].needs, unit);
			conditions.len -= fz_is(fz_at(&syntax, start + 1), "endif");
		}
	}
	free(conditions.at);
}

struct definition {
	size_t unit, earlier; /* `earlier` counts from 1 */
};

static struct fz_map defined;  /* all definitions of a name count; this gives the last, from 1 */
static struct fz_map assigned; /* only the latest so far does; this gives its unit */
static FZ_ARRAY(struct definition) definitions;

static void
note_names(size_t index, bool assigning)
{
	struct unit *unit = &units.at[index];
	fz_indexes names = { 0 };

	for (size_t at = unit->start; at < unit->end; at = fz_statement_around(&syntax, at).end)
		if (fz_statement_around(&syntax, at).start == at) /* which a foot is not */
			(assigning ? fz_assigned_names : fz_defined_names)(
				&syntax, fz_at(&syntax, at)->statement, &names);
	for (size_t i = 0; i < names.len; i++) {
		const struct fz_token *name = fz_at(&syntax, names.at[i]);
		size_t *latest =
			fz_map_at(assigning ? &assigned : &defined, &name->key, sizeof name->key);

		if (assigning) {
			*latest = index;
			continue;
		}
		if (!unit->name.len)
			unit->name = (struct fz_span){ name->text, name->len };
		FZ_PUSH(definitions, (struct definition){ index, *latest });
		*latest = definitions.len;
	}
	free(names.at);
}

/* A member is seen from its own class, from heirs, and by whoever has named its class so far. */
static bool
sees(size_t user, size_t other)
{
	size_t class = units.at[other].head;

	for (size_t around = user; class && around; around = units.at[around].head)
		for (size_t i = 0; i < units.at[around].needs.len; i++)
			if (around == class || units.at[around].needs.at[i] == class)
				return true;
	return !class;
}

static void
use(size_t user, size_t used)
{
	if (used == user || units.at[used].last_user == user || !sees(user, used))
		return;
	units.at[used].last_user = user;
	units.at[used].users++;
	FZ_PUSH(units.at[user].needs, used);
}

static void
link_uses(size_t user)
{
	const char *name = syntax.language->name;
	bool has_methods = !name || strcmp(name, "c") != 0;

	for (size_t at = units.at[user].start; at < units.at[user].end; at++) {
		const struct fz_token *word = fz_at(&syntax, at);

		if (word->kind != FZ_WORD ||
		    (!has_methods && fz_at(&syntax, at - 1)->flags & FZ_MEMBER))
			continue;
		size_t latest = fz_map_get(&assigned, &word->key, sizeof word->key);
		size_t next = fz_map_get(&defined, &word->key, sizeof word->key);

		if (latest && !(word->flags & FZ_NEWLINE && fz_at(&syntax, at + 1)->key == '='))
			use(user, latest);
		for (int n = 0; next && next <= definitions.len && n < MOST_DEFINITIONS; n++) {
			use(user, definitions.at[next - 1].unit);
			next = definitions.at[next - 1].earlier;
		}
	}
}

/* Nothing names a method that serves an interface, so it goes wherever its type does. */
static void
link_extension(size_t extension)
{
	const struct unit *unit = &units.at[extension];

	for (size_t at = unit->start; at < unit->end && fz_at(&syntax, at)->key != '{'; at++) {
		const struct fz_token *word = fz_at(&syntax, at);
		size_t next = word->flags & FZ_EXTENDED
		                      ? fz_map_get(&defined, &word->key, sizeof word->key)
		                      : 0;

		for (int n = 0; next && next <= definitions.len && n < MOST_DEFINITIONS; n++) {
			FZ_PUSH(units.at[definitions.at[next - 1].unit].needs, extension);
			next = definitions.at[next - 1].earlier;
		}
	}
}

void
outline(struct fz_span text, const struct fz_language *language)
{
	while (units.len)
		free(units.at[--units.len].needs.at);
	fz_parse(&syntax, text.at, text.len, language);
	/* The file itself is the outermost frame, and has no text. */
	FZ_PUSH(units, (struct unit){ .role = FRAME, .text = { text.at, 0 } });
	add_units(0, syntax.tokens.len, 0, 0);
	for (size_t i = 1; i < units.len; i++)
		note_names(i, false);
	for (size_t i = 1; i < units.len; i++) {
		link_uses(i);
		link_extension(i);
		if (!language->preprocessor)
			note_names(i, true);
	}
	definitions.len = 0;
	fz_map_free(&defined);
	fz_map_free(&assigned);
}
