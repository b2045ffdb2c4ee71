/* All that a finding says, as text and as a vector. */
#include "bug/finding.h"

enum { MOST_FRAMES = 8 };

static void
add_streams(struct fz_buf *out, const char *errors, const char *output)
{
	if (fz_filled(errors))
		fz_buf_printf(out, "%s\n", errors);
	if (fz_filled(output))
		fz_buf_printf(out, "%s\n", output);
}

static void
add_program(struct fz_buf *out, const struct fz_record *record)
{
	struct fz_program *program = fz_program_of(record, NULL);
	struct fz_buf whole = { 0 };

	if (!program)
		return;
	fz_buf_add(&whole, fz_code(program)->data, fz_code(program)->len);
	if (fz_stdin(program).at)
		fz_buf_printf(&whole, "\n%s", fz_stdin(program).at);
	for (const struct fz_file *file = fz_files(program); file->path; file++)
		fz_buf_printf(&whole, "\n%s", file->text.at);
	fz_buf_printable(out, whole.data, whole.len);
	fz_buf_free(&whole);
	fz_program_free(program);
}

struct fz_buf
fz_finding_text(const struct fz_record *record, enum fz_text which)
{
	static const char *const paths[] = { "verdict", "title", "text", "run.signature" };
	struct fz_buf out = { 0 };

	if (which == FZ_STACK) {
		FZ_EACH (frame, record->json, "run.frames")
			if (frame.text && frame.index < MOST_FRAMES)
				fz_buf_printf(&out, "%s%s", frame.index ? " < " : "", frame.text);
	} else if (which == FZ_OUTPUT) {
		add_streams(&out, fz_get(record, "run.stderr"), fz_get(record, "run.stdout"));
	} else if (which == FZ_OTHER_OUTPUTS) {
		FZ_EACH (other, record->json, "run.others")
			add_streams(&out, fz_json_string(other.json, "stderr"),
			            fz_json_string(other.json, "stdout"));
	} else if (which == FZ_PROGRAM) {
		add_program(&out, record);
	} else if (fz_filled(fz_get(record, paths[which]))) {
		fz_buf_puts(&out, fz_get(record, paths[which]));
	}
	return out;
}

bool
fz_finding_vector(const struct fz_record *record, fz_vector *vector)
{
	const char *summary = fz_written_summary(record);
	const float weights[] = {
		[FZ_TITLE] = 0.75F,
		[FZ_REPORT] = 1,
		[FZ_SIGNATURE] = fz_specific_signature(record) ? 1 : 0.25F,
		[FZ_STACK] = 0.5F,
		[FZ_OUTPUT] = 0.35F,
		[FZ_OTHER_OUTPUTS] = 0.35F,
		/* Beside a report, a program is mostly the same scaffolding as in the next. */
		[FZ_PROGRAM] = fz_filled(fz_get(record, "text")) ? 0.5F : 1,
	};

	fz_builtin_clear(vector);
	fz_builtin_add(vector, summary, 1);
	for (enum fz_text which = FZ_TITLE; which <= FZ_PROGRAM && !summary; which++) {
		struct fz_buf text = fz_finding_text(record, which);

		if (which == FZ_PROGRAM)
			fz_builtin_add_tokens(vector, text.data, text.len, weights[which]);
		else
			fz_builtin_add(vector, text.data, weights[which]);
		fz_buf_free(&text);
	}
	return fz_normalize(vector->at, vector->len);
}
