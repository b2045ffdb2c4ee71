/* The kinds of edit that may make a program smaller. */
#include "reduce.h"

enum { LONGEST_RUN = 4 };

static void
add_cut(struct pass *pass, size_t start, size_t end)
{
	FZ_PUSH(pass->edits, (struct edit){ start, end, "", 0 });
}

void
add_edit(struct pass *pass, size_t start, size_t end, const char *with, size_t len)
{
	if (len < end - start)
		FZ_PUSH(pass->edits, (struct edit){ start, end, with, len });
}

char
symbol(const struct pass *pass, size_t at)
{
	const struct fz_token *token = &pass->tokens.at[at];

	return (char)(token->end - token->start == 1 ? pass->code->data[token->start] : '\0');
}

static size_t
past(const struct pass *pass, size_t at)
{
	return FZ_MAX(at, pass->tokens.at[at].partner) + 1;
}

static bool
ends_list(const struct pass *pass, size_t at)
{
	return at == pass->tokens.len || pass->tokens.at[at].kind == FZ_CLOSE;
}

static size_t
line_start(const struct pass *pass, size_t at)
{
	const char *newline = memrchr(pass->code->data, '\n', at);

	return newline ? newline + 1 - pass->code->data : 0;
}

/* Whole lines go with their newline and indentation. Other tokens go with the blanks after them. */
static void
cut_tokens(struct pass *pass, size_t first, size_t end)
{
	const struct fz_token *tokens = pass->tokens.at;
	bool last = end == pass->tokens.len, ends_line = last || tokens[end].starts_line;
	size_t from = tokens[first].start, to = last ? pass->code->len : tokens[end].start;

	if (ends_line && tokens[first].starts_line)
		add_cut(pass, line_start(pass, from), last ? to : line_start(pass, to));
	else if (ends_line)
		add_cut(pass, tokens[first - 1].end, tokens[end - 1].end);
	else if (first && tokens[first - 1].end == from && tokens[first - 1].kind <= FZ_NUMBER &&
	         tokens[end].kind <= FZ_NUMBER)
		add_edit(pass, from, to, " ", 1);
	else
		add_cut(pass, from, to);
}

void
list_lines(struct pass *pass)
{
	const char *text = pass->code->data;

	for (size_t at = 0, end; at < pass->code->len; at = end) {
		const char *newline = memchr(text + at, '\n', pass->code->len - at);

		end = newline ? (size_t)(newline + 1 - text) : pass->code->len;
		add_cut(pass, at, end);
	}
}

void
list_bytes(struct pass *pass)
{
	/* In a long input, single bytes would take for ever. They get their turn once it is short.
	 */
	size_t step = 1 + pass->code->len / SHORT_PROGRAM;

	for (size_t at = 0; at < pass->code->len; at += step)
		add_cut(pass, at, FZ_MIN(at + step, pass->code->len));
}

static size_t
indent_of(const struct pass *pass, size_t at)
{
	return pass->tokens.at[at].start - line_start(pass, pass->tokens.at[at].start);
}

static bool
is_word(const struct pass *pass, size_t at, const char *word)
{
	const struct fz_token *token = &pass->tokens.at[at];

	return token->end - token->start == strlen(word) &&
	       !memcmp(pass->code->data + token->start, word, strlen(word));
}

/* To a separator, or to the next line that is not indented further. */
static size_t
past_statement(const struct pass *pass, size_t first)
{
	bool by_line = pass->language->line_based || symbol(pass, first) == '#';
	size_t at = first,
	       indent = pass->tokens.at[first].starts_line ? indent_of(pass, first) : SIZE_MAX;

	for (;;) {
		char ending = symbol(pass, past(pass, at) - 1);

		at = past(pass, at);
		if (ends_list(pass, at))
			return at;
		bool new_line = pass->tokens.at[at].starts_line;

		if (ending == ';' && !by_line)
			return at;
		if (new_line &&
		    (by_line || ending == '}' || pass->tokens.at[at - 1].kind == FZ_COMMENT) &&
		    indent_of(pass, at) <= indent &&
		    !(is_word(pass, at, "end") && indent_of(pass, at) == indent))
			return at;
	}
}

void
list_top_statements(struct pass *pass)
{
	for (size_t at = 0, end; at < pass->tokens.len; at = end)
		cut_tokens(pass, at, end = past_statement(pass, at));
}

void
list_inner_statements(struct pass *pass)
{
	for (size_t at = 1; at < pass->tokens.len; at++) {
		char before = symbol(pass, at - 1);

		if (!ends_list(pass, at) &&
		    (before == '{' || before == ';' || pass->tokens.at[at].starts_line))
			cut_tokens(pass, at, past_statement(pass, at));
	}
}

/* A block loses its first line and one level of indentation. */
void
list_outdents(struct pass *pass)
{
	const struct fz_token *tokens = pass->tokens.at;

	for (size_t at = 0; pass->language->indented && at < pass->tokens.len; at++) {
		size_t end = tokens[at].starts_line && !ends_list(pass, at)
		                     ? past_statement(pass, at)
		                     : at;
		size_t body = at;

		while (body < end && (body == at || !tokens[body].starts_line))
			body = past(pass, body);
		if (body == end)
			continue;
		char *deep = fz_format("\n%.*s", (int)indent_of(pass, body),
		                       pass->code->data + line_start(pass, tokens[body].start));
		char *shallow = fz_copy(deep, 1 + indent_of(pass, at));
		struct fz_buf text = { 0 };

		fz_buf_add(&text, pass->code->data + tokens[body].start,
		           tokens[end - 1].end - tokens[body].start);
		fz_buf_replace(&text, deep, shallow);
		FZ_PUSH(pass->texts, text.data);
		add_edit(pass, tokens[at].start, tokens[end - 1].end, text.data, text.len);
		free(deep);
		free(shallow);
	}
}

void
list_leading_blanks(struct pass *pass)
{
	if (pass->tokens.len && pass->tokens.at->start)
		add_cut(pass, 0, pass->tokens.at->start);
}

static size_t
past_item(const struct pass *pass, size_t at)
{
	while (!ends_list(pass, at) && symbol(pass, at) != ',' && symbol(pass, at) != ';')
		at = past(pass, at);
	return at;
}

/* The contents of brackets, and each item of a list with one of its commas. */
void
list_items(struct pass *pass)
{
	for (size_t at = 0; at < pass->tokens.len; at++) {
		const struct fz_token *token = &pass->tokens.at[at];
		size_t end = token->kind == FZ_OPEN || symbol(pass, at) == ','
		                     ? past_item(pass, at + 1)
		                     : 0;

		if (token->kind == FZ_OPEN && token->partner > at + 1)
			add_cut(pass, token->end, pass->tokens.at[token->partner].start);
		if (token->kind == FZ_OPEN && !ends_list(pass, end) && symbol(pass, end) == ',')
			cut_tokens(pass, at + 1, end + 1);
		if (symbol(pass, at) == ',')
			cut_tokens(pass, at, end);
	}
}

/* f(x) and if (c) { x } become x. */
void
list_unwrappings(struct pass *pass)
{
	const struct fz_token *tokens = pass->tokens.at;

	for (size_t at = 0; at < pass->tokens.len; at++) {
		if (tokens[at].kind != FZ_OPEN || tokens[at].partner == at + 1)
			continue;
		size_t inner = tokens[at + 1].start,
		       len = tokens[tokens[at].partner - 1].end - inner;

		for (size_t first = at, steps = 0; steps < LONGEST_RUN; steps++) {
			add_edit(pass, tokens[first].start, tokens[tokens[at].partner].end,
			         pass->code->data + inner, len);
			if (!first || tokens[first - 1].kind == FZ_OPEN ||
			    symbol(pass, first - 1) == ';')
				break;
			first = FZ_MIN(first - 1, tokens[first - 1].partner);
		}
	}
}

void
list_runs(struct pass *pass)
{
	for (size_t at = 0; at < pass->tokens.len; at++) {
		size_t ends[LONGEST_RUN], count = 0;

		for (size_t end = at; count < LONGEST_RUN && !ends_list(pass, end); count++)
			ends[count] = end = past(pass, end);
		while (count--)
			cut_tokens(pass, at, ends[count]);
	}
}

void
list_simpler_values(struct pass *pass)
{
	const struct fz_token *tokens = pass->tokens.at;

	for (size_t at = 0; at < pass->tokens.len; at++) {
		char before = (char)(at ? symbol(pass, at - 1) : '\0');
		size_t end = before && strchr("=(,[", before) ? past_item(pass, at) : at;

		if (end > at + 1)
			add_edit(pass, tokens[at].start, tokens[end - 1].end, "0", 1);
		if (tokens[at].kind == FZ_QUOTED)
			add_edit(pass, tokens[at].start + 1, tokens[at].end - 1, "", 0);
		if (tokens[at].kind == FZ_NUMBER || (tokens[at].kind == FZ_WORD && end == at + 1))
			add_edit(pass, tokens[at].start, tokens[at].end, "1", 1);
	}
}

void
list_words_in_strings(struct pass *pass)
{
	const char *text = pass->code->data;

	for (const struct fz_token *token = pass->tokens.at;
	     token < pass->tokens.at + pass->tokens.len; token++) {
		for (size_t at = token->start + 1, end;
		     token->kind == FZ_QUOTED && at + 1 < token->end; at = end) {
			for (end = at + 1 + (text[at] == '\\'); end + 1 < token->end &&
			                                        fz_is_word_byte(text[at]) &&
			                                        fz_is_word_byte(text[end]);)
				end++;
			add_cut(pass, at, end);
		}
	}
}
