/* Guesses which names each statement defines, and links it to those that use them. */
#include "outline.h"

#define MOST_DEFINITIONS 32 /* of one name that are followed */

static const char introducers[] =
	" def class module function func fn sub struct union enum trait interface type macro_rules contract "
	"define defun TABLE table VIEW view INTO into EXISTS ";
static const char keywords[] =
	" void char short int long float double signed unsigned const volatile static extern inline struct union "
	"enum typedef sizeof typeof __typeof__ __attribute__ __attribute asm __asm__ __asm _Alignas _Atomic "
	"_Static_assert if for while switch return ";

struct definition {
	size_t unit, earlier; /* `earlier` and the map's values count from 1 */
};

struct names {
	struct outline *outline;
	struct fz_map defined;  /* all definitions of a name count */
	struct fz_map assigned; /* only the latest so far does */
	FZ_ARRAY(struct definition) definitions;
};

static bool
is_name(const struct outline *outline, size_t token)
{
	return token < outline->tokens.len && outline->tokens.at[token].kind == FZ_WORD &&
	       !(outline->language->block_comments && token_is(outline, token, keywords));
}

static void
define(struct names *names, size_t unit, size_t token)
{
	if (!is_name(names->outline, token))
		return;
	struct fz_span name = token_text(names->outline, token);
	size_t *latest = fz_map_at(&names->defined, name.at, name.len);

	if (!names->outline->units.at[unit].name.len)
		names->outline->units.at[unit].name = name;
	FZ_PUSH(names->definitions, (struct definition){ unit, *latest });
	*latest = names->definitions.len;
}

static void
define_enumerators(struct names *names, size_t unit, size_t brace)
{
	const struct outline *outline = names->outline;

	for (size_t at = brace + 1; at < outline->tokens.at[brace].partner; at++)
		if (token_is(outline, at + 1, " , = } ") ||
		    outline->tokens.at[at + 1].kind == FZ_COMMENT)
			define(names, unit, at);
}

/* Tags and enumerators are seen from outside the struct that holds them. */
static void
define_tags(struct names *names, size_t unit, size_t at, size_t last)
{
	for (; at < last; at++) {
		size_t brace = at + 1 + is_name(names->outline, at + 1);

		if (!token_is(names->outline, at, " struct union enum ") ||
		    !token_is(names->outline, brace, " { "))
			continue;
		define(names, unit, at + 1);
		if (token_is(names->outline, at, " enum "))
			define_enumerators(names, unit, brace);
	}
}

/* Declarations as in C, where the name is what comes before a bracket or a separator. */
static void
define_declarators(struct names *names, size_t index)
{
	const struct outline *outline = names->outline;
	const struct unit *unit = &outline->units.at[index];
	bool initializer = false;

	for (size_t at = unit->first; at <= unit->last; at++) {
		if (token_is(outline, at, " = , ; "))
			initializer = token_is(outline, at, " = ");
		if (!initializer && token_is(outline, at, " ( ") &&
		    token_is(outline, at + 1, " * "))
			continue;
		if (!initializer && at > unit->first &&
		    token_is(outline, at + 1, " ( [ = , ; { ) __attribute__ __asm__ asm ") &&
		    !(token_is(outline, at + 1, " ( ") && token_is(outline, at + 2, " * ")))
			define(names, index, at);
		if (outline->tokens.at[at].kind != FZ_OPEN)
			continue;
		if (!token_is(outline, at - 1, " ) "))
			define_tags(names, index, at - FZ_MIN(2, at - unit->first),
			            outline->tokens.at[at].partner);
		at = outline->tokens.at[at].partner;
	}
}

/* Definitions that begin with a word such as "def". */
static void
define_introduced(struct names *names, size_t index)
{
	const struct outline *outline = names->outline;
	const struct unit *unit = &outline->units.at[index];

	for (size_t at = unit->first + token_is(outline, unit->first, " ( "); at < unit->last;
	     at++) {
		if (token_is(outline, at, introducers)) {
			at += token_is(outline, at + 1, " ( ! ") ||
			      token_is(outline, at + 1, " self ");
			at += token_is(outline, at + 1, " . ");
			define(names, index, at + 1);
			return;
		}
		if (outline->tokens.at[at].kind == FZ_OPEN)
			at = outline->tokens.at[at].partner;
		else if (token_is(outline, at, " do = "))
			return;
	}
}

static void
note_assignments(struct names *names, size_t index)
{
	const struct outline *outline = names->outline;
	const struct unit *unit = &outline->units.at[index];
	const char *margin = token_text(outline, unit->first).at;
	size_t indent = margin - unit->text.at;

	for (size_t start = unit->first; start < unit->last; start++) {
		const char *line = token_text(outline, start).at - indent;
		size_t at = start + token_is(outline, start, " var let const local val my @ ");

		if (start > unit->first &&
		    (!outline->tokens.at[start].starts_line || line[-1] != '\n'))
			continue;
		for (; is_name(outline, at) && token_is(outline, at + 1, " = , := ; "); at += 2) {
			struct fz_span name = token_text(outline, at);

			*fz_map_at(&names->assigned, name.at, name.len) = index + 1;
			if (!token_is(outline, at + 1, " , "))
				break;
		}
	}
}

static bool
needs(const struct unit *unit, size_t other)
{
	for (size_t i = 0; i < unit->needs.len; i++)
		if (unit->needs.at[i] == other)
			return true;
	return false;
}

/* A member is seen from its own class, from heirs, and by whoever has named its class so far. */
static bool
sees(const struct outline *outline, size_t user, size_t other)
{
	const struct unit *units = outline->units.at;
	size_t class = units[other].head;

	for (size_t around = user; class && around; around = units[around].head)
		if (around == class || needs(&units[around], class))
			return true;
	return !class;
}

static void
add_need(struct outline *outline, size_t user, size_t needed, size_t *last_user)
{
	if (needed == user || last_user[needed] == user || !sees(outline, user, needed))
		return;
	last_user[needed] = user;
	outline->units.at[needed].users++;
	FZ_PUSH(outline->units.at[user].needs, needed);
}

static void
link_uses(struct names *names, size_t index, size_t *last_user)
{
	struct outline *outline = names->outline;
	const struct unit *unit = &outline->units.at[index];
	bool members_differ =
		outline->language == fz_language("c"); /* elsewhere they may be methods */

	for (size_t at = unit->first; at <= unit->last; at++) {
		struct fz_span name = token_text(outline, at);

		if (outline->tokens.at[at].kind != FZ_WORD ||
		    (members_differ && token_is(outline, at - 1, " . -> ")))
			continue;
		size_t assigned = fz_map_get(&names->assigned, name.at, name.len);
		size_t next = fz_map_get(&names->defined, name.at, name.len);

		if (assigned &&
		    !(outline->tokens.at[at].starts_line && token_is(outline, at + 1, " = ")))
			add_need(outline, index, assigned - 1, last_user);
		for (int n = 0; next && next <= names->definitions.len && n < MOST_DEFINITIONS;
		     n++) {
			struct definition definition = names->definitions.at[next - 1];

			add_need(outline, index, definition.unit, last_user);
			next = definition.earlier;
		}
	}
}

void
link_names(struct outline *outline)
{
	struct names names = { .outline = outline };
	size_t *last_user = fz_alloc(outline->units.len, sizeof *last_user);
	bool declares = outline->language->block_comments && !outline->language->line_based;

	for (size_t i = 1; i < outline->units.len; i++) {
		const struct unit *unit = &outline->units.at[i];

		if (has_preprocessor(outline) && token_is(outline, unit->first, " # ")) {
			if (token_is(outline, unit->first + 1, " define undef "))
				define(&names, i, unit->first + 2);
			continue;
		}
		if (!has_preprocessor(outline) ||
		    token_is(outline, unit->first, " class template "))
			define_introduced(&names, i);
		if (declares && (has_preprocessor(outline) || !unit->name.len))
			define_declarators(&names, i);
	}
	for (size_t i = 1; i < outline->units.len; i++) {
		link_uses(&names, i, last_user);
		if (!has_preprocessor(outline))
			note_assignments(&names, i);
	}
	free(last_user);
	free(names.definitions.at);
	fz_map_free(&names.defined);
	fz_map_free(&names.assigned);
}
