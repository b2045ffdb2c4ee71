/* The kinds of edit that may make a program smaller. */
#include "reduce.h"

enum { LONGEST_RUN = 4 };

void
add_edit(struct pass *pass, const char *start, const char *end, const char *with, size_t len)
{
	if (len < (size_t)(end - start))
		FZ_PUSH(pass->edits, (struct edit){ start, end, with, len });
}

static void
add_cut(struct pass *pass, const char *start, const char *end)
{
	add_edit(pass, start, end, "", 0);
}

/* Whole lines go with their newline and indentation. Other tokens go with the blanks after them. */
static void
cut_tokens(struct pass *pass, size_t start, size_t end)
{
	const struct fz_syntax *syntax = &pass->syntax;
	const struct fz_token *first = fz_at(syntax, start), *next = fz_at(syntax, end);
	bool ends_line = end == syntax->tokens.len || next->flags & FZ_NEWLINE;

	if (ends_line && first->flags & FZ_NEWLINE) {
		struct fz_span lines = fz_lines_of(syntax, start, end), blank;
		struct fz_span rest = fz_span_after(syntax->text, lines);

		add_cut(pass, lines.at,
		        fz_take_line(&rest, &blank) && fz_is_blank(blank) ? rest.at
		                                                          : lines.at + lines.len);
	} else if (ends_line) {
		add_cut(pass, fz_end_of(first - 1), fz_end_of(fz_at(syntax, end - 1)));
	} else { /* two words must not join */
		add_edit(pass, first->text, next->text, " ",
		         !(first->flags & FZ_SPACE) &&
		                 fz_at(syntax, start - 1)->kind <= FZ_NUMBER &&
		                 next->kind <= FZ_NUMBER);
	}
}

void
list_lines(struct pass *pass)
{
	for (struct fz_span rest = pass->syntax.text, line; fz_take_line(&rest, &line);)
		add_cut(pass, line.at, rest.at);
}

void
list_bytes(struct pass *pass)
{
	struct fz_span text = pass->syntax.text;
	/* Single bytes of a long input would take for ever, so they wait until it is short. */
	size_t step = 1 + text.len / SHORT_PROGRAM;

	for (size_t at = 0; at < text.len; at += step)
		add_cut(pass, text.at + at, text.at + FZ_MIN(at + step, text.len));
}

/* What lies between tokens, where that is comments, blank lines or the program's first margin. */
void
list_gaps(struct pass *pass)
{
	const struct fz_syntax *syntax = &pass->syntax;
	const char *from = syntax->text.at, *end = from + syntax->text.len;

	for (size_t at = 0; at <= syntax->tokens.len; from = fz_end_of(fz_at(syntax, at++))) {
		const char *to = at < syntax->tokens.len ? fz_at(syntax, at)->text : end;
		const char *newline = memrchr(from, '\n', to - from);

		if (!at || newline)
			add_cut(pass, from, at ? newline : to);
		else if (!fz_is_blank((struct fz_span){ from, to - from }))
			add_edit(pass, from, to, " ", 1);
	}
}

void
list_top_statements(struct pass *pass)
{
	for (size_t at = 0, end; at < pass->syntax.tokens.len; at = end)
		cut_tokens(pass, at, end = fz_statement_around(&pass->syntax, at).end);
}

/* All statements, and each clause with those that follow it. */
void
list_statements(struct pass *pass)
{
	for (size_t at = 0; at < pass->syntax.tokens.len; at++)
		if (fz_at(&pass->syntax, at)->flags & FZ_STATEMENT)
			cut_tokens(pass, at, fz_statement_around(&pass->syntax, at).end);
}

/* A statement gives way to its block, where that has no brackets, at the statement's margin. */
void
list_bodies(struct pass *pass)
{
	const struct fz_syntax *syntax = &pass->syntax;

	for (size_t i = 1; i < syntax->statements.len; i++) {
		const struct fz_statement *own = &syntax->statements.at[i];
		const struct fz_token *first = fz_at(syntax, own->start),
				      *body = fz_at(syntax, own->body);
		struct fz_buf text = { 0 };

		if (own->body == own->foot || body[-1].kind == FZ_OPEN)
			continue;
		size_t margin = body->flags & FZ_NEWLINE ? body->indent : 0;
		char *deep = fz_format("\n%.*s", (int)margin, body->text - margin);
		char *shallow = fz_format("%.*s", 1 + first->indent, deep);

		fz_buf_add(&text, body->text, fz_end_of(fz_at(syntax, own->foot - 1)) - body->text);
		fz_buf_replace(&text, deep, shallow);
		FZ_PUSH(pass->texts, text.data);
		add_edit(pass, first->text, fz_end_of(fz_at(syntax, own->end - 1)), text.data,
		         text.len);
		free(deep);
		free(shallow);
	}
}

static size_t
past_item(const struct fz_syntax *syntax, size_t at)
{
	while (!fz_ends_list(syntax, at) && !fz_is(fz_at(syntax, at), ", ;"))
		at = fz_past(syntax, at);
	return at;
}

/* The contents of brackets, and each item of a list with one of its commas. */
void
list_items(struct pass *pass)
{
	const struct fz_syntax *syntax = &pass->syntax;

	for (size_t at = 0; at < syntax->tokens.len; at++) {
		const struct fz_token *token = fz_at(syntax, at);

		if (token->key == ',')
			cut_tokens(pass, at, past_item(syntax, at + 1));
		if (token->kind != FZ_OPEN)
			continue;
		size_t end = past_item(syntax, at + 1);

		add_cut(pass, fz_end_of(token), fz_at(syntax, token->partner)->text);
		if (fz_at(syntax, end)->key == ',')
			cut_tokens(pass, at + 1, end + 1);
	}
}

/* f(x) and if (c) { x } become x. */
void
list_unwrappings(struct pass *pass)
{
	const struct fz_token *tokens = pass->syntax.tokens.at;

	for (size_t at = 0; at < pass->syntax.tokens.len; at++) {
		if (tokens[at].kind != FZ_OPEN || tokens[at].partner == at + 1)
			continue;
		const struct fz_token *close = &tokens[tokens[at].partner];
		const char *inner = tokens[at + 1].text;

		for (size_t first = at, steps = 0; steps < LONGEST_RUN; steps++) {
			add_edit(pass, tokens[first].text, fz_end_of(close), inner,
			         fz_end_of(close - 1) - inner);
			if (!first || tokens[first - 1].kind == FZ_OPEN ||
			    tokens[first - 1].key == ';')
				break;
			first = tokens[first - 1].partner;
		}
	}
}

void
list_runs(struct pass *pass)
{
	for (size_t at = 0; at < pass->syntax.tokens.len; at++)
		for (size_t groups = LONGEST_RUN; groups && !fz_ends_list(&pass->syntax, at);
		     groups--)
			cut_tokens(pass, at, fz_run_at(&pass->syntax, at, groups).end);
}

void
list_simpler_values(struct pass *pass)
{
	const struct fz_syntax *syntax = &pass->syntax;

	for (size_t at = 0; at < syntax->tokens.len; at++) {
		const struct fz_token *token = fz_at(syntax, at);
		size_t end = fz_is(fz_at(syntax, at - 1), "= ( , [") ? past_item(syntax, at) : at;

		if (end > at + 1)
			add_edit(pass, token->text, fz_end_of(fz_at(syntax, end - 1)), "0", 1);
		if (token->kind == FZ_QUOTED)
			add_cut(pass, token->text + 1, fz_end_of(token) - 1);
		if (token->kind == FZ_NUMBER || (token->kind == FZ_WORD && end == at + 1))
			add_edit(pass, token->text, fz_end_of(token), "1", 1);
	}
}

void
list_words_in_strings(struct pass *pass)
{
	for (size_t i = 0; i < pass->syntax.tokens.len; i++) {
		const struct fz_token *token = fz_at(&pass->syntax, i);
		const char *last = fz_end_of(token) - 1;

		for (const char *at = token->text + 1, *end; token->kind == FZ_QUOTED && at < last;
		     at = end) {
			end = at + 1 + (*at == '\\');
			while (end < last && fz_is_word_byte(*at) && fz_is_word_byte(*end))
				end++;
			add_cut(pass, at, end);
		}
	}
}
