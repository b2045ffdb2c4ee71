/* What to try: big cuts first, then smaller ones until none gains anything, and then the polish. */
#include "reduce.h"

#define POLISH_SHARE 0.15 /* of the time */

/* The nth chunk from the end: what comes later tends to depend on what comes earlier. */
static struct fz_program *
propose_edits(void *data, size_t nth, const struct fz_program *present)
{
	const struct pass *pass = data;

	if (nth * pass->chunk >= pass->edits.len)
		return NULL;
	size_t end = pass->edits.len - nth * pass->chunk, count = FZ_MIN(end, pass->chunk);
	struct fz_buf code = edited(pass->syntax.text, pass->edits.at + end - count, count);
	struct fz_program *program = fz_with_code(present, code.data, code.len);

	fz_buf_free(&code);
	return program;
}

/* Does without stdin, or without one of the files. */
static struct fz_program *
propose_fewer_inputs(void *data, size_t nth, const struct fz_program *present)
{
	(void)data;
	return fz_without_part(present, nth);
}

static struct fz_program *
propose_fewer_flags(void *data, size_t nth, const struct fz_program *present)
{
	(void)data;
	return fz_without_flag(present, nth);
}

static void
list(const struct search *search, struct pass *pass, lister *kind)
{
	const struct fz_buf *code = fz_code(search->best.program);

	pass->edits.len = 0;
	fz_strings_free(&pass->texts);
	fz_parse(&pass->syntax, code->data, code->len, pass->syntax.language);
	fz_pair_angles(&pass->syntax);
	if (kind)
		kind(pass);
}

/* Halving the chunks, as in delta debugging, pays only where most edits will hold. */
static bool
run_pass(struct search *search, struct pass *pass, lister *kind, size_t in_chunks_over)
{
	bool gained = false;

	if (!has_time(search))
		return false;
	list(search, pass, kind);
	pass->chunk = pass->syntax.text.len > in_chunks_over ? (pass->edits.len + 1) / 2 : 1;
	for (; pass->chunk; pass->chunk /= 2)
		for (size_t nth = 0; adopt_first(search, propose_edits, pass, &nth); gained = true)
			list(search, pass, kind);
	return gained;
}

static bool
run_proposer(struct search *search, struct pass *pass, proposer *propose)
{
	bool gained = false;

	for (size_t nth = 0; has_time(search); gained = true) {
		list(search, pass, NULL);
		if (!adopt_first(search, propose, &pass->syntax, &nth))
			break;
		nth += propose == propose_layout;
	}
	return gained;
}

/* For a target that takes no flags, a field of that name is the user's own. */
static bool
cut_other_parts(struct search *search, struct pass *pass)
{
	bool gained = fz_runner_takes_flags(search->runner) &&
	              run_proposer(search, pass, propose_fewer_flags);

	return run_proposer(search, pass, propose_fewer_inputs) || gained;
}

/* Whole parts go until none will, since cuts of a few tokens take the most runs to try. */
static void
cut_text(struct search *search, struct pass *pass)
{
	enum { COARSE = 9 };
	static const struct {
		lister *kind;
		size_t in_chunks_over; /* bytes */
	} passes[] = {
		{ list_top_statements, 0 },          { list_gaps, 0 },
		{ list_statements, SHORT_PROGRAM },  { list_lines, SHORT_PROGRAM },
		{ list_bodies, SIZE_MAX },           { list_parameters, SIZE_MAX },
		{ list_inlinings, SIZE_MAX },        { list_items, SHORT_PROGRAM },
		{ list_operands, SHORT_PROGRAM },    { list_simpler_values, SIZE_MAX },
		{ list_unwrappings, SHORT_PROGRAM }, { list_runs, SHORT_PROGRAM },
		{ list_words_in_strings, 0 },
	};

	for (bool gained = true; gained;) {
		gained = false;
		for (size_t i = 0; i < FZ_COUNT(passes) && !(i == COARSE && gained); i++)
			gained |= run_pass(search, pass, passes[i].kind, passes[i].in_chunks_over);
		gained |= cut_other_parts(search, pass);
	}
}

void
shrink(struct search *search, const struct fz_language *language)
{
	const struct fz_buf *code = fz_code(search->best.program);
	struct pass pass = { .syntax.language = language };
	double reserve = (search->deadline - fz_now()) * POLISH_SHARE;

	bool binary = fz_is_binary(code->data, code->len, language);

	cut_other_parts(search, &pass); /* first too, in case time runs out */
	if (binary) {
		while (run_pass(search, &pass, list_bytes, 0) || cut_other_parts(search, &pass))
			;
	} else {
		search->deadline -= reserve;
		run_proposer(search, &pass,
		             propose_layout); /* which parts statements on one line */
		cut_text(search, &pass);
		search->deadline += reserve;
		run_proposer(search, &pass, propose_layout);
		run_proposer(search, &pass, propose_name);
	}
	fz_syntax_free(&pass.syntax);
	free(pass.edits.at);
	fz_strings_free(&pass.texts);
}
