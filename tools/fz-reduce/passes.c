/* What to try: big cuts first, then smaller ones, until a whole round gains nothing. */
#include "reduce.h"

/* The nth chunk from the end: what comes later tends to depend on what comes earlier. */
static struct fz_program *
propose_edits(void *data, size_t nth, const struct fz_program *present)
{
	const struct pass *pass = data;
	struct fz_buf code = { 0 };
	size_t done = 0;

	if (nth * pass->chunk >= pass->edits.len)
		return NULL;
	size_t end = pass->edits.len - nth * pass->chunk;
	for (size_t i = end - FZ_MIN(end, pass->chunk); i < end; i++) {
		const struct edit *edit = &pass->edits.at[i];

		if (edit->start < done) /* inside one that was made */
			continue;
		fz_buf_add(&code, pass->code->data + done, edit->start - done);
		fz_buf_add(&code, edit->with, edit->len);
		done = edit->end;
	}
	fz_buf_add(&code, pass->code->data + done, pass->code->len - done);

	struct fz_program *program = fz_with_code(present, code.data, code.len);
	fz_buf_free(&code);
	return program;
}

static void
list(const struct search *search, struct pass *pass, lister *edits)
{
	pass->code = fz_code(search->program);
	pass->edits.len = 0;
	fz_strings_free(&pass->texts);
	fz_tokenize(&pass->tokens, fz_buf_text(pass->code), pass->code->len, pass->language);
	edits(pass);
}

/* Halving the chunks, as in delta debugging, pays only where most edits will hold. */
static void
run_pass(struct search *search, struct pass *pass, lister *edits, bool in_chunks)
{
	list(search, pass, edits);
	for (pass->chunk = in_chunks ? (pass->edits.len + 1) / 2 : 1; pass->chunk; pass->chunk /= 2)
		for (size_t nth = 0; adopt_first(search, propose_edits, pass, &nth);)
			list(search, pass, edits);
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
static struct fz_program *
propose_name(void *data, size_t nth, const struct fz_program *present)
{
	struct pass *pass = data;
	const struct fz_token *tokens = pass->tokens.at;
	char letter = unused_letter(pass);

	if (nth >= pass->tokens.len || pass->code->len > SHORT_PROGRAM)
		return NULL;
	pass->edits.len = 0;
	for (size_t at = 0; tokens[nth].kind == FZ_WORD && at < pass->tokens.len; at++)
		if (same_token(pass, &tokens[nth], &tokens[at]))
			add_edit(pass, tokens[at].start, tokens[at].end, &letter, 1);
	pass->chunk = pass->edits.len;
	return pass->chunk ? propose_edits(pass, 0, present) : fz_program_copy(present);
}

static void
shorten_names(struct search *search, struct pass *pass)
{
	size_t nth = 0;

	do {
		pass->code = fz_code(search->program);
		fz_tokenize(&pass->tokens, pass->code->data, pass->code->len, pass->language);
	} while (adopt_first(search, propose_name, pass, &nth));
}

/* Does without stdin, or without one of the files. */
static struct fz_program *
propose_fewer_inputs(void *data, size_t nth, const struct fz_program *present)
{
	(void)data;
	return fz_without_part(present, nth);
}

static bool
is_long(const struct search *search)
{
	return fz_code(search->program)->len > SHORT_PROGRAM;
}

void
shrink(struct search *search, const struct fz_language *language)
{
	const struct fz_buf *code = fz_code(search->program);
	struct pass pass = { .language = language, .code = code };
	bool binary = !language->name && (memchr(fz_buf_text(code), '\0', code->len) ||
	                                  !fz_is_utf8(code->data, code->len));

	for (size_t before = SIZE_MAX; fz_code(search->program)->len < before;) {
		before = fz_code(search->program)->len;
		if (binary) {
			run_pass(search, &pass, list_bytes, true);
		} else {
			run_pass(search, &pass, list_top_statements, true);
			run_pass(search, &pass, list_inner_statements, is_long(search));
			run_pass(search, &pass, list_lines, is_long(search));
			run_pass(search, &pass, list_outdents, false);
			run_pass(search, &pass, list_items, is_long(search));
			run_pass(search, &pass, list_unwrappings, is_long(search));
			run_pass(search, &pass, list_runs, is_long(search));
			run_pass(search, &pass, list_simpler_values, false);
			run_pass(search, &pass, list_words_in_strings, true);
			run_pass(search, &pass, list_leading_blanks, false);
		}
		for (size_t nth = 0; adopt_first(search, propose_fewer_inputs, NULL, &nth);)
			;
	}
	if (!binary)
		shorten_names(search, &pass);
	free(pass.tokens.at);
	free(pass.edits.at);
	fz_strings_free(&pass.texts);
}
