/* What to try: big cuts first, then smaller ones, until a whole round gains nothing. */
#include "reduce.h"

enum { LONGEST_RUN = 4, MOST_FOR_BYTES = 2048 };

/* Bytes from start to end give way to `with`. */
struct edit {
	size_t start, end;
	const char *with;
	size_t len;
};

struct pass {
	const struct fz_language *language;
	const struct fz_buf *code;
	fz_tokens tokens;
	FZ_ARRAY(struct edit) edits;
	size_t chunk; /* edits that are tried together */
};

typedef void lister(struct pass *pass);

static void
add_cut(struct pass *pass, size_t start, size_t end)
{
	FZ_PUSH(pass->edits, (struct edit){ start, end, "", 0 });
}

static void
add_edit(struct pass *pass, size_t start, size_t end, const char *with, size_t len)
{
	if (len < end - start)
		FZ_PUSH(pass->edits, (struct edit){ start, end, with, len });
}

static char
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

static void
list_lines(struct pass *pass)
{
	const char *text = pass->code->data;

	for (size_t at = 0, end; at < pass->code->len; at = end) {
		const char *newline = memchr(text + at, '\n', pass->code->len - at);

		end = newline ? (size_t)(newline + 1 - text) : pass->code->len;
		add_cut(pass, at, end);
	}
}

static void
list_bytes(struct pass *pass)
{
	/* In a long input, single bytes would take for ever. They get their turn once it is short.
	 */
	size_t step = 1 + pass->code->len / MOST_FOR_BYTES;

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

static void
list_top_statements(struct pass *pass)
{
	for (size_t at = 0, end; at < pass->tokens.len; at = end)
		cut_tokens(pass, at, end = past_statement(pass, at));
}

static void
list_inner_statements(struct pass *pass)
{
	for (size_t at = 1; at < pass->tokens.len; at++) {
		char before = symbol(pass, at - 1);

		if (!ends_list(pass, at) &&
		    (before == '{' || before == ';' || pass->tokens.at[at].starts_line))
			cut_tokens(pass, at, past_statement(pass, at));
	}
}

static size_t
past_item(const struct pass *pass, size_t at)
{
	while (!ends_list(pass, at) && symbol(pass, at) != ',' && symbol(pass, at) != ';')
		at = past(pass, at);
	return at;
}

/* The contents of brackets, and each item of a list with one of its commas. */
static void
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
static void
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

static void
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

static void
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

static void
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

/* The nth chunk from the end: what comes later tends to depend on what comes earlier. */
static bool
propose_edits(void *data, size_t nth, struct fz_program *out)
{
	const struct pass *pass = data;
	size_t done = 0;

	if (nth * pass->chunk >= pass->edits.len)
		return false;
	size_t end = pass->edits.len - nth * pass->chunk;
	fz_buf_cut(&out->code, 0);
	for (size_t i = end - FZ_MIN(end, pass->chunk); i < end; i++) {
		const struct edit *edit = &pass->edits.at[i];

		if (edit->start < done) /* inside one that was made */
			continue;
		fz_buf_add(&out->code, pass->code->data + done, edit->start - done);
		fz_buf_add(&out->code, edit->with, edit->len);
		done = edit->end;
	}
	fz_buf_add(&out->code, pass->code->data + done, pass->code->len - done);
	return true;
}

static void
list(struct pass *pass, lister *edits)
{
	pass->edits.len = 0;
	fz_tokenize(&pass->tokens, fz_buf_text(pass->code), pass->code->len, pass->language);
	edits(pass);
}

/* Halving the chunks, as in delta debugging, pays only where most edits will hold. */
static void
run_pass(struct search *search, struct pass *pass, lister *edits, bool in_chunks)
{
	list(pass, edits);
	for (pass->chunk = in_chunks ? (pass->edits.len + 1) / 2 : 1; pass->chunk; pass->chunk /= 2)
		for (size_t nth = 0; adopt_first(search, propose_edits, pass, &nth);)
			list(pass, edits);
}

static bool
same_token(const struct pass *pass, const struct fz_token *one, const struct fz_token *other)
{
	size_t len = one->end - one->start;

	return len == other->end - other->start &&
	       !memcmp(pass->code->data + one->start, pass->code->data + other->start, len);
}

static char
unused_letter(const struct pass *pass)
{
	bool used[128] = { 0 };
	char letter = 'a';

	for (size_t at = 0; at < pass->tokens.len; at++)
		used[symbol(pass, at) & 127] = true;
	while (letter < 'z' && used[(int)letter])
		letter++;
	return letter;
}

/* Gives the nth token, if it is a long word, a one-letter name throughout. */
static bool
propose_name(void *data, size_t nth, struct fz_program *out)
{
	struct pass *pass = data;
	const struct fz_token *tokens = pass->tokens.at;
	char letter = unused_letter(pass);

	if (nth >= pass->tokens.len || pass->code->len > MOST_FOR_BYTES)
		return false;
	pass->edits.len = 0;
	for (size_t at = 0; tokens[nth].kind == FZ_WORD && at < pass->tokens.len; at++)
		if (same_token(pass, &tokens[nth], &tokens[at]))
			add_edit(pass, tokens[at].start, tokens[at].end, &letter, 1);
	pass->chunk = pass->edits.len;
	propose_edits(pass, 0, out);
	return true;
}

static void
shorten_names(struct search *search, struct pass *pass)
{
	size_t nth = 0;

	do
		fz_tokenize(&pass->tokens, fz_buf_text(pass->code), pass->code->len,
		            pass->language);
	while (adopt_first(search, propose_name, pass, &nth));
}

/* Does without stdin, or without one of the files. */
static bool
propose_fewer_inputs(void *data, size_t nth, struct fz_program *out)
{
	jv names = jv_get_kind(out->files) == JV_KIND_OBJECT ? jv_keys(jv_copy(out->files))
	                                                     : jv_array();
	bool more = nth <= (size_t)jv_array_length(jv_copy(names));

	(void)data;
	if (nth == 0) {
		jv_free(out->input);
		out->input = jv_null();
	} else if (more) {
		out->files =
			jv_object_delete(out->files, jv_array_get(jv_copy(names), (int)nth - 1));
	}
	jv_free(names);
	return more;
}

void
shrink(struct search *search, const struct fz_language *language)
{
	const struct fz_buf *code = &search->program.code;
	struct pass pass = { .language = language, .code = code };
	bool binary = !language->name && (memchr(fz_buf_text(code), '\0', code->len) ||
	                                  !fz_is_utf8(code->data, code->len));

	for (size_t before = SIZE_MAX; code->len < before;) {
		before = code->len;
		if (binary) {
			run_pass(search, &pass, list_bytes, true);
		} else {
			run_pass(search, &pass, list_top_statements, true);
			run_pass(search, &pass, list_inner_statements, code->len > MOST_FOR_BYTES);
			run_pass(search, &pass, list_lines, code->len > MOST_FOR_BYTES);
			run_pass(search, &pass, list_items, code->len > MOST_FOR_BYTES);
			run_pass(search, &pass, list_unwrappings, code->len > MOST_FOR_BYTES);
			run_pass(search, &pass, list_runs, code->len > MOST_FOR_BYTES);
			run_pass(search, &pass, list_simpler_values, false);
			run_pass(search, &pass, list_words_in_strings, true);
		}
		for (size_t nth = 0; adopt_first(search, propose_fewer_inputs, NULL, &nth);)
			;
	}
	if (!binary)
		shorten_names(search, &pass);
	free(pass.tokens.at);
	free(pass.edits.at);
}
