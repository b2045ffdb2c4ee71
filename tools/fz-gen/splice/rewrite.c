/*
 * Operators that follow the language's file: they put a part into a rare context, or swap a word
 * for an awkward one. The result is mostly valid, and so gets past the front end.
 */
#include "splice.h"

#include <ctype.h>

enum { TRIES = 8 };

/* Only a flag that the target offers to try is known to work with it. */
static bool
suits_target(const struct fz_rewrite *rule)
{
	for (size_t i = 0; rule->flag && i < plan.try_flags.len; i++)
		if (!strcmp(plan.try_flags.at[i], rule->flag))
			return true;
	return !rule->flag;
}

static bool
any_suits(const fz_rewrites *rules)
{
	for (size_t i = 0; i < rules->len; i++)
		if (suits_target(&rules->at[i]))
			return true;
	return false;
}

bool
has_rules(const struct fz_language *language)
{
	static const struct fz_language *last;
	static bool any;

	if (language == last)
		return any;
	any = any_suits(&language->value_contexts) || any_suits(&language->statement_contexts) ||
	      any_suits(&language->declaration_contexts) || any_suits(&language->name_contexts);
	for (size_t i = 0; i < language->swaps.len; i++)
		any |= any_suits(&language->swaps.at[i].texts);
	last = language;
	return any;
}

/* Gives a text, and notes the flag that it needs. NULL if none was found. */
static const char *
any_of(struct draft *draft, const fz_rewrites *rules)
{
	for (int tries = 0; rules->len && tries < TRIES; tries++) {
		const struct fz_rewrite *rule = &rules->at[fz_below(draft->random, rules->len)];

		if (!suits_target(rule))
			continue;
		if (rule->flag)
			draft->needed[draft->needed_count++] = rule->flag;
		return rule->text;
	}
	return NULL;
}

/* Puts the text in the place, and the part wherever the text has @. */
static bool
fill_in(struct draft *draft, struct fz_range place, struct fz_range part, const char *text,
        bool own_lines)
{
	static fz_tokens form, filled;
	const struct fz_token *tokens = draft->text.tokens.at;

	if (!size(part) || !text)
		return false;
	fz_tokenize(&form, text, strlen(text), draft->text.language);
	filled.len = 0;
	for (struct fz_token *token = form.at; token < form.at + form.len; token++) {
		size_t start = filled.len;

		token->indent += tokens[place.start].indent;
		if (token->key != '@')
			FZ_PUSH(filled, *token);
		for (size_t i = part.start; token->key == '@' && i < part.end; i++)
			FZ_PUSH(filled, tokens[i]);
		filled.at[start].flags &= ~FZ_SPACING;
		filled.at[start].flags |= token->flags & FZ_SPACING;
		/* The part may begin or end with a directive. */
		if (own_lines && size(place) && token > form.at &&
		    !draft->text.language->line_based &&
		    (token->key == '@' || token[-1].key == '@'))
			filled.at[start].flags |= FZ_NEWLINE;
	}
	return size(put(draft, place, filled.at, filled.len, own_lines));
}

static bool
rewrite(struct draft *draft, struct fz_range part, const char *text, bool own_lines)
{
	return fill_in(draft, part, part, text, own_lines);
}

/* Only after an operator, since much else that looks like an operand is a type or a declarator. */
static struct fz_range
sure_value_at(const struct fz_syntax *text, size_t at)
{
	const struct fz_token *left = fz_at(text, at - 1);

	if (!fz_is(left, "= += -= *= + - / ? == != || return"))
		return (struct fz_range){ 0 };
	return fz_operand_at(text, at);
}

bool
move_value(struct draft *draft)
{
	return rewrite(draft, find_own(draft, sure_value_at),
	               any_of(draft, &draft->text.language->value_contexts), false);
}

/* With the statements after it, the names that it declares stay in scope. */
static struct fz_range
with_the_rest(const struct fz_syntax *text, struct fz_range run)
{
	const struct fz_statement *all = text->statements.at;
	uint32_t block = all[text->tokens.at[run.start].statement].parent;

	while (run.end < text->tokens.len) {
		const struct fz_statement *next = &all[text->tokens.at[run.end].statement];

		if (next->start != run.end || next->parent != block)
			break;
		run.end = next->end;
	}
	return run;
}

/* All that is in the braces of a function or loop, even if that is one expression. */
static struct fz_range
body_around(const struct fz_syntax *text, size_t at)
{
	const struct fz_token *tokens = text->tokens.at;
	size_t open = at;

	while (open && !(tokens[open].key == '{' && tokens[open].partner > at))
		open--;
	for (size_t i = open; i && !fz_is(&tokens[i - 1], "; { } = ("); i--)
		if (tokens[i - 1].key == ')')
			return fz_inside_of(text, open);
	return (struct fz_range){ 0 };
}

/* A statement that does something, as far as its place or its first word tells. */
static struct fz_range
action_around(const struct fz_syntax *text, size_t at)
{
	struct fz_range range = fz_statement_around(text, at);
	uint32_t roles = fz_at(text, range.start)->flags;

	if (text->language->braces) {
		struct fz_range body = body_around(text, at);

		return range.start >= body.start && range.end <= body.end ? range : body;
	}
	bool acts = !(roles & FZ_KEYWORD) || roles & FZ_BEFORE_VALUE ||
	            (roles & FZ_BLOCK_START && !(roles & FZ_DEFINITION));

	return acts && range.start != fz_top_statement_around(text, at).start ? range
	                                                                      : before(range);
}

static bool
move_run(struct draft *draft, fz_finder *kind, const fz_rewrites *contexts)
{
	struct fz_range run = find_own(draft, kind);

	if (size(run) && chance(draft, 60))
		run = with_the_rest(&draft->text, run);
	return rewrite(draft, run, any_of(draft, contexts), true);
}

bool
move_statements(struct draft *draft)
{
	return move_run(draft, action_around, &draft->text.language->statement_contexts);
}

/* Imports and the like must stay at the top. */
static struct fz_range
declaration_around(const struct fz_syntax *text, size_t at)
{
	struct fz_range range = fz_top_statement_around(text, at);

	return fz_at(text, range.start)->flags & FZ_SETUP ? before(range) : range;
}

bool
move_declarations(struct draft *draft)
{
	return move_run(draft, declaration_around, &draft->text.language->declaration_contexts);
}

/* In a statement that does something. A capital is taken for a type's, and f( for a call. */
static struct fz_range
variable_at(const struct fz_syntax *text, size_t at)
{
	const struct fz_token *token = fz_at(text, at);
	bool is_one = (token->flags & (FZ_NAME | FZ_FIRST)) == FZ_NAME && islower(*token->text) &&
	              !(fz_at(text, at - 1)->flags & FZ_MEMBER) && size(action_around(text, at)) &&
	              (fz_at(text, at + 1)->key != '(' || !text->language->braces);

	return (struct fz_range){ at, at + is_one };
}

/* A new statement that does something unusual with a variable, where that is in scope. */
bool
use_name(struct draft *draft)
{
	struct fz_range name = find_own(draft, variable_at);

	if (!size(name))
		return false;
	struct fz_range operand = fz_operand_at(&draft->text, name.start);

	return fill_in(draft, before(action_around(&draft->text, name.start)),
	               size(operand) && chance(draft, 40) ? operand : name,
	               any_of(draft, &draft->text.language->name_contexts), true);
}

static const fz_rewrites *
swaps_of(const struct fz_syntax *text, size_t at)
{
	for (size_t i = 0; i < text->language->swaps.len; i++)
		if (fz_is(&text->tokens.at[at], text->language->swaps.at[i].word))
			return &text->language->swaps.at[i].texts;
	return NULL;
}

static struct fz_range
swappable_at(const struct fz_syntax *text, size_t at)
{
	return (struct fz_range){ at, at + (swaps_of(text, at) != NULL) };
}

/* In one place, or in all, so that declarations still agree with one another. */
bool
swap_word(struct draft *draft)
{
	struct fz_range word = find_own(draft, swappable_at);

	if (!size(word))
		return false;
	const char *text = any_of(draft, swaps_of(&draft->text, word.start));
	struct fz_token old = draft->text.tokens.at[word.start];

	if (old.kind != FZ_WORD || chance(draft, 60))
		return rewrite(draft, word, text, false);
	for (size_t at = draft->text.tokens.len; at--;)
		if (draft->text.tokens.at[at].key == old.key)
			rewrite(draft, (struct fz_range){ at, at + 1 }, text, false);
	return true;
}
