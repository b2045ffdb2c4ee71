/* What to try: big cuts first, then smaller ones, until a whole round gains nothing. */
#include "reduce.h"

/* The nth chunk from the end: what comes later tends to depend on what comes earlier. */
static struct fz_program *
propose_edits(void *data, size_t nth, const struct fz_program *present)
{
	const struct pass *pass = data;
	struct fz_buf code = { 0 };
	const char *done = pass->syntax.text.at, *text_end = done + pass->syntax.text.len;

	if (nth * pass->chunk >= pass->edits.len)
		return NULL;
	size_t end = pass->edits.len - nth * pass->chunk;
	for (size_t i = end - FZ_MIN(end, pass->chunk); i < end; i++) {
		const struct edit *edit = &pass->edits.at[i];

		if (edit->start < done) /* inside one that was made */
			continue;
		fz_buf_add(&code, done, edit->start - done);
		fz_buf_add(&code, edit->with, edit->len);
		done = edit->end;
	}
	fz_buf_add(&code, done, text_end - done);

	struct fz_program *program = fz_with_code(present, code.data, code.len);
	fz_buf_free(&code);
	return program;
}

static void
list(const struct search *search, struct pass *pass, lister *edits)
{
	const struct fz_buf *code = fz_code(search->program);

	pass->edits.len = 0;
	fz_strings_free(&pass->texts);
	fz_parse(&pass->syntax, code->data, code->len, pass->syntax.language);
	if (edits)
		edits(pass);
}

/* Halving the chunks, as in delta debugging, pays only where most edits will hold. */
static void
run_pass(struct search *search, struct pass *pass, lister *edits, size_t in_chunks_over)
{
	list(search, pass, edits);
	pass->chunk = pass->syntax.text.len > in_chunks_over ? (pass->edits.len + 1) / 2 : 1;
	for (; pass->chunk; pass->chunk /= 2)
		for (size_t nth = 0; adopt_first(search, propose_edits, pass, &nth);)
			list(search, pass, edits);
}

static char
unused_letter(const fz_tokens *tokens)
{
	bool used[128] = { 0 };
	char letter = 'a';

	for (size_t at = 0; at < tokens->len; at++)
		used[tokens->at[at].len == 1 ? tokens->at[at].key & 127 : 0] = true;
	while (letter < 'z' && used[(int)letter])
		letter++;
	return letter;
}

/* Gives the nth token, if it is a long word, a one-letter name throughout. */
static struct fz_program *
propose_name(void *data, size_t nth, const struct fz_program *present)
{
	struct pass *pass = data;
	const fz_tokens *tokens = &pass->syntax.tokens;
	char letter = unused_letter(tokens);

	if (nth >= tokens->len || pass->syntax.text.len > SHORT_PROGRAM)
		return NULL;
	pass->edits.len = 0;
	for (size_t at = 0; tokens->at[nth].kind == FZ_WORD && at < tokens->len; at++)
		if (tokens->at[at].key == tokens->at[nth].key)
			add_edit(pass, tokens->at[at].text, fz_end_of(&tokens->at[at]), &letter, 1);
	pass->chunk = pass->edits.len;
	return pass->chunk ? propose_edits(pass, 0, present) : fz_program_copy(present);
}

/* Does without stdin, or without one of the files. */
static struct fz_program *
propose_fewer_inputs(void *data, size_t nth, const struct fz_program *present)
{
	(void)data;
	return fz_without_part(present, nth);
}

void
shrink(struct search *search, const struct fz_language *language)
{
	static const struct {
		lister *edits;
		size_t in_chunks_over; /* bytes */
	} passes[] = {
		{ list_top_statements, 0 },          { list_gaps, 0 },
		{ list_statements, SHORT_PROGRAM },  { list_lines, SHORT_PROGRAM },
		{ list_bodies, SIZE_MAX },           { list_items, SHORT_PROGRAM },
		{ list_unwrappings, SHORT_PROGRAM }, { list_runs, SHORT_PROGRAM },
		{ list_simpler_values, SIZE_MAX },   { list_words_in_strings, 0 },
	};
	const struct fz_buf *code = fz_code(search->program);
	struct pass pass = { .syntax.language = language };
	bool binary = fz_is_binary(code->data, code->len, language);

	for (size_t before = SIZE_MAX; fz_code(search->program)->len < before;) {
		before = fz_code(search->program)->len;
		if (binary)
			run_pass(search, &pass, list_bytes, 0);
		for (size_t i = 0; !binary && i < FZ_COUNT(passes); i++)
			run_pass(search, &pass, passes[i].edits, passes[i].in_chunks_over);
		for (size_t nth = 0; adopt_first(search, propose_fewer_inputs, NULL, &nth);)
			;
	}
	for (size_t nth = 0, more = !binary; more;
	     more = adopt_first(search, propose_name, &pass, &nth))
		list(search, &pass, NULL);
	fz_syntax_free(&pass.syntax);
	free(pass.edits.at);
	fz_strings_free(&pass.texts);
}
