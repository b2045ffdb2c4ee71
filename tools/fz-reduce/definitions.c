/* Doing without a function, class, namespace, variable or parameter, which its uses must follow. */
#include "reduce.h"

#include <ctype.h>

#define NOWHERE (SIZE_MAX / 2) /* a token's index */

/* The parts of one edit. */
struct rewrite {
	struct pass *pass;
	const struct fz_syntax *syntax;
	const struct fz_statement *own; /* the definition */
	size_t name;
	edits parts;
};

static struct fz_span
span_of(const struct fz_syntax *syntax, size_t start, size_t end)
{
	const char *from = fz_at(syntax, start)->text;

	return (struct fz_span){ from, end > start ? fz_end_of(fz_at(syntax, end - 1)) - from : 0 };
}

static void
replace(struct rewrite *rewrite, size_t start, size_t end, struct fz_span with)
{
	struct fz_span old = span_of(rewrite->syntax, start, end);

	FZ_PUSH(rewrite->parts, (struct edit){ old.at, old.at + old.len, with });
}

static void
cut(struct rewrite *rewrite, size_t start, size_t end)
{
	FZ_PUSH(rewrite->parts, cut_of(rewrite->syntax, start, end));
}

static int
outer_first(const void *one, const void *other)
{
	const struct edit *a = one, *b = other;

	return a->start != b->start ? (int)(a->start - b->start) : (int)(b->end - a->end);
}

static struct fz_buf
rewritten(struct rewrite *rewrite, struct fz_span text)
{
	FZ_SORT(rewrite->parts, outer_first);
	return edited(text, rewrite->parts.at, rewrite->parts.len);
}

static size_t
ink(struct fz_span text)
{
	size_t count = 0;

	for (size_t i = 0; i < text.len; i++)
		count += !isspace((unsigned char)text.at[i]);
	return count;
}

/* Lists the edit if it is a gain, and starts the next. */
static void
finish(struct rewrite *rewrite)
{
	struct fz_span old = rewrite->syntax->text;
	struct fz_buf text = rewritten(rewrite, old);

	FZ_PUSH(rewrite->pass->texts, text.data);
	if (ink(fz_buf_span(&text)) < ink(old))
		FZ_PUSH(rewrite->pass->edits,
		        (struct edit){ old.at, old.at + old.len, fz_buf_span(&text) });
	rewrite->parts.len = 0;
}

static char *
newline_and_margin(const struct fz_syntax *syntax, size_t at)
{
	const struct fz_token *token = fz_at(syntax, at);
	const char *newline = memrchr(syntax->text.at, '\n', token->text - syntax->text.at);

	return fz_format("\n%.*s", token->indent, newline ? newline + 1 : syntax->text.at);
}

/* The text of some tokens, as rewritten so far, with the margin of the token `to`. */
static struct fz_span
moved(struct rewrite *rewrite, struct fz_range range, size_t to)
{
	struct fz_buf text = rewritten(rewrite, span_of(rewrite->syntax, range.start, range.end));
	char *old = newline_and_margin(rewrite->syntax, range.start);
	char *new = newline_and_margin(rewrite->syntax, to);

	fz_buf_replace(&text, old, new);
	FZ_PUSH(rewrite->pass->texts, text.data);
	free(old);
	free(new);
	return fz_buf_span(&text);
}

static bool
is_name(const struct fz_token *token)
{
	return token->kind == FZ_WORD && !(token->flags & FZ_FIXED);
}

/* The first of these words that is not inside brackets, or else the end. */
static size_t
find(const struct fz_syntax *syntax, size_t at, size_t end, const char *words)
{
	while (at < end && !fz_is(fz_at(syntax, at), words))
		at = fz_past(syntax, at);
	return FZ_MIN(at, end);
}

/* What a statement defines or assigns, or else its first name. */
static size_t
name_of(const struct fz_syntax *syntax, size_t statement)
{
	const struct fz_statement *own = &syntax->statements.at[statement];
	fz_indexes names = { 0 };
	size_t at = own->start;

	fz_defined_names(syntax, statement, &names);
	while (at < own->end && !is_name(fz_at(syntax, at)))
		at = fz_past(syntax, at);
	at = names.len ? names.at[0] : at < own->end ? at : NOWHERE;
	free(names.at);
	return at;
}

static bool
mentions(const struct fz_syntax *syntax, size_t at, size_t name)
{
	return at != name && fz_at(syntax, at)->kind == FZ_WORD &&
	       fz_at(syntax, at)->key == fz_at(syntax, name)->key;
}

static bool
is_outside(const struct rewrite *rewrite, size_t at)
{
	return at < rewrite->own->start || at >= rewrite->own->end;
}

/* The list that follows a name and opens so, as in f(x), f<T>(x) and f::<T>. */
static size_t
list_after(const struct fz_syntax *syntax, size_t at, uint32_t bracket)
{
	at += 1 + (fz_is(fz_at(syntax, at + 1), "::") && fz_at(syntax, at + 2)->key == '<');
	if (bracket != '<' && fz_at(syntax, at)->key == '<')
		at = fz_past(syntax, at);
	return fz_at(syntax, at)->key == bracket && fz_at(syntax, at)->kind == FZ_OPEN ? at
	                                                                               : NOWHERE;
}

/* Past a name, with those of its lists that open in one of these ways. */
static size_t
past_lists(const struct fz_syntax *syntax, size_t name, const char *brackets)
{
	for (size_t list; *brackets; brackets++)
		if ((list = list_after(syntax, name, *brackets)) != NOWHERE)
			return fz_past(syntax, list);
	return name + 1;
}

static void
for_each_statement(struct pass *pass, void (*list)(struct rewrite *))
{
	const struct fz_syntax *syntax = &pass->syntax;
	struct rewrite rewrite = { .pass = pass, .syntax = syntax };

	for (size_t i = 1; i < syntax->statements.len && syntax->text.len <= MEDIUM_PROGRAM; i++) {
		rewrite.own = &syntax->statements.at[i];
		rewrite.name = name_of(syntax, i);
		list(&rewrite);
	}
	free(rewrite.parts.at);
}

/* Blocks */

/* N::f, N().f and (new N)->f become f. Other statements with N go, and so do N's instances. */
static void
drop_qualifiers(struct rewrite *rewrite, size_t name, bool instances)
{
	const struct fz_syntax *syntax = rewrite->syntax;

	for (size_t at = 0; at < syntax->tokens.len; at++) {
		if (!mentions(syntax, at, name))
			continue;
		struct fz_range around = fz_statement_around(syntax, at);
		size_t start = at - fz_is(fz_at(syntax, at - 1), "new");
		size_t end = past_lists(syntax, at, "({<");
		bool wrapped = start < at && fz_at(syntax, start - 1)->partner == end;

		if (fz_at(syntax, end + wrapped)->flags & FZ_MEMBER &&
		    !(fz_at(syntax, around.start)->flags & FZ_SETUP)) {
			cut(rewrite, start - wrapped, end + wrapped + 1);
		} else if (instances && is_outside(rewrite, at)) {
			cut(rewrite, around.start, around.end);
			drop_qualifiers(rewrite, name_of(syntax, fz_at(syntax, at)->statement),
			                false);
		}
	}
}

/* Methods become functions. */
static void
drop_receivers(struct rewrite *rewrite, struct fz_range body)
{
	for (size_t at = body.start; at < body.end; at++) {
		const struct fz_token *token = fz_at(rewrite->syntax, at);
		const struct fz_token *next = fz_at(rewrite->syntax, at + 1);

		if (token->flags & FZ_RECEIVER)
			cut(rewrite, at - (token[-1].key == '&'),
			    at + 1 + (next->flags & FZ_MEMBER || next->key == ','));
	}
}

/* The statements of the block that starts here, if one of this statement's does. */
static struct fz_range
block_at(const struct rewrite *rewrite, size_t at)
{
	const struct fz_syntax *syntax = rewrite->syntax;
	const struct fz_statement *all = syntax->statements.at, *child;
	size_t end = at;

	while (end < rewrite->own->end &&
	       (child = &all[fz_at(syntax, end)->statement])->start == end &&
	       &all[child->parent] == rewrite->own)
		end = child->end;
	return (struct fz_range){ at, end };
}

/* An #if and its #endif are statements of their own, but neither can go alone. */
static void
drop_condition(struct rewrite *rewrite)
{
	const struct fz_syntax *syntax = rewrite->syntax;
	size_t at = rewrite->own->start;

	for (int depth = 0; at < syntax->tokens.len; at++) {
		if (fz_at(syntax, at)->flags & FZ_DIRECTIVE)
			depth += fz_is(fz_at(syntax, at + 1), "if ifdef ifndef") -
			         fz_is(fz_at(syntax, at + 1), "endif");
		if (depth <= 0)
			break;
	}
	if (at < rewrite->own->end || at == syntax->tokens.len)
		return;
	cut(rewrite, rewrite->own->start, rewrite->own->end);
	cut(rewrite, at, at + 2);
	finish(rewrite);
}

static void
unwrap(struct rewrite *rewrite)
{
	const struct fz_statement *own = rewrite->own;

	drop_condition(rewrite);
	for (size_t at = own->start + 1; at < own->end; at++) {
		struct fz_range body = block_at(rewrite, at);

		for (int with_uses = 0; body.end > body.start && with_uses <= 1; with_uses++) {
			if (with_uses) {
				drop_qualifiers(rewrite, rewrite->name, true);
				drop_receivers(rewrite, body);
			}
			replace(rewrite, own->start, own->end, moved(rewrite, body, own->start));
			finish(rewrite);
		}
		at = body.end;
	}
}

/* A statement gives way to one of its blocks. */
void
list_bodies(struct pass *pass)
{
	for_each_statement(pass, unwrap);
}

/* Inlining */

/* What a name stands for: a function's body, or what a variable, alias or macro is set to. */
static struct fz_range
meaning(const struct rewrite *rewrite)
{
	const struct fz_syntax *syntax = rewrite->syntax;
	const struct fz_statement *own = rewrite->own;
	struct fz_range range = { find(syntax, rewrite->name, own->end, "= := {"), own->end };

	if (fz_at(syntax, own->start)->flags & FZ_DIRECTIVE)
		range.start = past_lists(syntax, rewrite->name, "(");
	else if (fz_is(fz_at(syntax, own->start), "typedef"))
		range = (struct fz_range){ own->start + 1, rewrite->name };
	else if (own->body && own->body <= range.start)
		range = (struct fz_range){ own->body, own->foot };
	else if (range.start < own->end && fz_at(syntax, range.start)->key == '{')
		range = fz_inside_of(syntax, range.start);
	else
		range.start++;
	range.start += fz_is(fz_at(syntax, range.start), "return");
	range.end -= !!(fz_at(syntax, range.end - 1)->flags & FZ_TERMINATOR);
	return range;
}

/* Each use, with its lists that open so, becomes the value or else the plain type. */
static void
substitute(struct rewrite *rewrite, const char *brackets, const struct fz_range *value)
{
	const struct fz_syntax *syntax = rewrite->syntax;

	for (size_t at = 0; at < syntax->tokens.len; at++)
		if (mentions(syntax, at, rewrite->name) && is_outside(rewrite, at))
			replace(rewrite, at - fz_is(fz_at(syntax, at - 1), "call struct"),
			        past_lists(syntax, at, brackets),
			        value ? moved(rewrite, *value, at)
			              : fz_span_of(syntax->language->plain_type));
	cut(rewrite, rewrite->own->start, rewrite->own->end);
	finish(rewrite);
}

static void
inline_name(struct rewrite *rewrite)
{
	const struct fz_syntax *syntax = rewrite->syntax;

	if (rewrite->name == NOWHERE)
		return;
	struct fz_range value = meaning(rewrite);
	bool function = list_after(syntax, rewrite->name, '(') != NOWHERE;

	if (value.start < value.end)
		substitute(rewrite, function || rewrite->own->body ? "(<" : "<", &value);
	if (syntax->language->plain_type && fz_at(syntax, rewrite->name - 1)->flags & FZ_KEYWORD)
		substitute(rewrite, "<", NULL);
}

void
list_inlinings(struct pass *pass)
{
	for_each_statement(pass, inline_name);
}

/* Parameters */

/* Empty if there is none. */
static struct fz_range
nth_item(const struct fz_syntax *syntax, size_t list, size_t nth)
{
	size_t at = list + 1;

	for (; nth && !fz_ends_list(syntax, at); nth--) {
		at = past_item(syntax, at);
		at += !fz_ends_list(syntax, at);
	}
	return (struct fz_range){ at, past_item(syntax, at) };
}

/* With one of its commas. The last item takes its angle brackets along, and their `template`. */
static void
cut_item(struct rewrite *rewrite, size_t list, struct fz_range item)
{
	const struct fz_token *open = fz_at(rewrite->syntax, list);

	if (item.start > list + 1)
		cut(rewrite, item.start - 1, item.end);
	else if (item.end < open->partner || open->key != '<')
		cut(rewrite, item.start, item.end + (item.end < open->partner));
	else
		cut(rewrite, list - fz_is(open - 1, "template ::"), item.end + 1);
}

/* Takes the nth item out of the list, and out of each use. Gives the last argument so lost. */
static struct fz_span
cut_arguments(struct rewrite *rewrite, size_t list, size_t nth)
{
	const struct fz_syntax *syntax = rewrite->syntax;
	struct fz_range item = nth_item(syntax, list, nth);
	struct fz_span value =
		span_of(syntax, find(syntax, item.start, item.end, "=") + 1, item.end);

	cut_item(rewrite, list, item);
	for (size_t at = 0, other; at < syntax->tokens.len; at++) {
		if (!mentions(syntax, at, rewrite->name) ||
		    (other = list_after(syntax, at, fz_at(syntax, list)->key)) == NOWHERE)
			continue;
		item = nth_item(syntax, other, nth);
		if (item.start < item.end || (!nth && fz_at(syntax, list)->key == '<'))
			cut_item(rewrite, other, item);
		if (item.start < item.end && is_outside(rewrite, at))
			value = span_of(syntax, item.start, item.end);
	}
	return value;
}

/* The parameter becomes `with`, or if that is NULL its argument, or else 1. */
static void
fix_parameter(struct rewrite *rewrite, size_t list, size_t nth, const char *with)
{
	const struct fz_syntax *syntax = rewrite->syntax;
	struct fz_range item = nth_item(syntax, list, nth);
	struct fz_span argument = cut_arguments(rewrite, list, nth);
	size_t name = NOWHERE, end = find(syntax, item.start, item.end, ": = extends");

	argument = with || !argument.len ? fz_span_of(with ? with : "1") : argument;
	for (size_t at = item.start; at < end; at = fz_past(syntax, at))
		name = is_name(fz_at(syntax, at)) ? at : name;
	for (size_t at = item.end; at < rewrite->own->end && argument.len; at++)
		if (mentions(syntax, at, name))
			replace(rewrite, at, at + 1 + fz_is(fz_at(syntax, at + 1), "..."),
			        argument);
	finish(rewrite);
}

static void
fix_parameters(struct rewrite *rewrite)
{
	const struct fz_syntax *syntax = rewrite->syntax;
	size_t end = find(syntax, rewrite->own->start, rewrite->own->end, "= {");

	for (size_t list = rewrite->own->start; (list = find(syntax, list, end, "< (")) < end;
	     list = fz_past(syntax, list)) {
		const struct fz_token *open = fz_at(syntax, list);
		bool declares = list == list_after(syntax, rewrite->name, open->key) ||
		                (open->key == '<' && fz_at(syntax, list - 1)->flags & FZ_KEYWORD);

		for (size_t nth = 0; declares && open->kind == FZ_OPEN &&
		                     nth_item(syntax, list, nth).start < open->partner;
		     nth++) {
			fix_parameter(rewrite, list, nth,
			              open->key == '<' ? syntax->language->plain_type : "");
			fix_parameter(rewrite, list, nth, NULL);
		}
	}
}

/* Of a function or a template. */
void
list_parameters(struct pass *pass)
{
	for_each_statement(pass, fix_parameters);
}
