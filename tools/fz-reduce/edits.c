/* The kinds of edit that may make a program smaller. */
#include "reduce.h"

enum { LONGEST_RUN = 4 };

struct fz_buf
edited(struct fz_span text, const struct edit *all, size_t count)
{
	struct fz_buf out = { 0 };
	const char *done = text.at, *end = text.at + text.len;

	for (size_t i = 0; i < count; i++) {
		if (all[i].start < done || all[i].end > end)
			continue;
		fz_buf_add(&out, done, all[i].start - done);
		fz_buf_add(&out, all[i].with.at, all[i].with.len);
		done = all[i].end;
	}
	fz_buf_add(&out, done, end - done);
	return out;
}

static void
add_edit(struct pass *pass, const char *start, const char *end, const char *with, size_t len)
{
	if (len < (size_t)(end - start))
		FZ_PUSH(pass->edits, (struct edit){ start, end, { with, len } });
}

static void
add_cut(struct pass *pass, const char *start, const char *end)
{
	add_edit(pass, start, end, "", 0);
}

/* Whole lines go with their newline and indentation. Other tokens go with the blanks after them. */
struct edit
cut_of(const struct fz_syntax *syntax, size_t start, size_t end)
{
	const struct fz_token *first = fz_at(syntax, start), *next = fz_at(syntax, end);
	bool ends_line = end == syntax->tokens.len || next->flags & FZ_NEWLINE;
	bool joins_words = !(first->flags & FZ_SPACE) &&
	                   fz_at(syntax, start - 1)->kind <= FZ_NUMBER && next->kind <= FZ_NUMBER;

	if (!ends_line)
		return (struct edit){ first->text, next->text, { " ", joins_words } };
	if (!(first->flags & FZ_NEWLINE))
		return (struct edit){ fz_end_of(first - 1),
			              fz_end_of(fz_at(syntax, end - 1)),
			              { "", 0 } };
	struct fz_span lines = fz_lines_of(syntax, start, end), blank;
	struct fz_span rest = fz_span_after(syntax->text, lines);
	bool whole = fz_take_line(&rest, &blank) && fz_is_blank(blank);

	return (struct edit){ lines.at, whole ? rest.at : lines.at + lines.len, { "", 0 } };
}

static void
cut_tokens(struct pass *pass, size_t start, size_t end)
{
	struct edit cut = cut_of(&pass->syntax, start, end);

	add_edit(pass, cut.start, cut.end, cut.with.at, cut.with.len);
}

/* Those that leave the brackets balanced. */
void
list_lines(struct pass *pass)
{
	const fz_tokens *tokens = &pass->syntax.tokens;
	size_t at = 0;

	for (struct fz_span rest = pass->syntax.text, line; fz_take_line(&rest, &line);) {
		long depth = 0;

		for (; at < tokens->len && tokens->at[at].text < rest.at; at++)
			depth += (tokens->at[at].kind == FZ_OPEN) -
			         (tokens->at[at].kind == FZ_CLOSE);
		if (!depth)
			add_cut(pass, line.at, rest.at);
	}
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

size_t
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

static bool
is_operator(const struct fz_token *token)
{
	return token->kind == FZ_SYMBOL && token->len && !fz_is(token, ", ;");
}

/* Each operand, with the operator before or after it. */
void
list_operands(struct pass *pass)
{
	const struct fz_syntax *syntax = &pass->syntax;

	for (size_t at = 0; at < syntax->tokens.len; at++) {
		size_t end = fz_operand_at(syntax, at).end;

		if (end > at && is_operator(fz_at(syntax, at - 1)))
			cut_tokens(pass, at - 1, end);
		if (end > at && is_operator(fz_at(syntax, end)))
			cut_tokens(pass, at, end + 1);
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

/* A statement keeps its semicolon, even where the crash comes before that is missed. */
void
list_runs(struct pass *pass)
{
	const struct fz_syntax *syntax = &pass->syntax;

	for (size_t at = 0; at < syntax->tokens.len; at++) {
		for (size_t groups = LONGEST_RUN; groups && !fz_ends_list(syntax, at); groups--) {
			size_t end = fz_run_at(syntax, at, groups).end;

			if (!(fz_at(syntax, end - 1)->flags & FZ_TERMINATOR) ||
			    fz_at(syntax, at)->flags & FZ_STATEMENT || syntax->language->line_based)
				cut_tokens(pass, at, end);
		}
	}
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
		if (token->kind == FZ_QUOTED) {
			struct fz_range inside = fz_inside_string(token, syntax->language);

			add_cut(pass, token->text + inside.start, token->text + inside.end);
		}
		if (token->kind == FZ_NUMBER || (token->kind == FZ_WORD && end == at + 1))
			add_edit(pass, token->text, fz_end_of(token), "1", 1);
	}
}

void
list_words_in_strings(struct pass *pass)
{
	for (size_t i = 0; i < pass->syntax.tokens.len; i++) {
		const struct fz_token *token = fz_at(&pass->syntax, i);

		if (token->kind != FZ_QUOTED)
			continue;
		struct fz_range inside = fz_inside_string(token, pass->syntax.language);
		const char *last = token->text + inside.end;

		for (const char *at = token->text + inside.start, *end; at < last; at = end) {
			end = at + 1 + (*at == '\\');
			while (end < last && fz_is_word_byte(*at) && fz_is_word_byte(*end))
				end++;
			add_cut(pass, at, end);
		}
	}
}
