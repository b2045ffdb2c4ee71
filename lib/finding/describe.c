#include "finding/describe.h"

enum { MOST_FRAMES = 8 };

struct section {
	const char *label;
	char *text;
	size_t len;
};

typedef FZ_ARRAY(struct section) sections;

static void
add_frames(struct fz_buf *out, const struct fz_record *record)
{
	jv frames = fz_json_array(record->json, "run.frames");

	jv_array_foreach (frames, i, frame) {
		if (i < MOST_FRAMES && fz_json_string(frame, ""))
			fz_buf_printf(out, "%s%s", i ? " < " : "", jv_string_value(frame));
		jv_free(frame);
	}
	jv_free(frames);
}

static void
add_streams(struct fz_buf *out, jv run)
{
	const char *streams[] = { fz_json_string(run, "stderr"), fz_json_string(run, "stdout") };

	for (size_t i = 0; i < FZ_COUNT(streams); i++)
		if (fz_filled(streams[i]))
			fz_buf_printf(out, "%s\n", streams[i]);
}

static void
add_output(struct fz_buf *out, const struct fz_record *record)
{
	jv run = fz_json(record->json, "run");

	add_streams(out, run);
	jv_free(run);
}

static void
add_other_outputs(struct fz_buf *out, const struct fz_record *record)
{
	jv others = fz_json_array(record->json, "run.others");

	jv_array_foreach (others, i, other) {
		add_streams(out, other);
		jv_free(other);
	}
	jv_free(others);
}

/* With its input and files, which are as much a part of it as its code. */
static void
add_program(struct fz_buf *out, const struct fz_record *record)
{
	struct fz_program *program = fz_program_of(record, NULL);

	if (program) {
		struct fz_buf whole = { 0 };

		fz_buf_add(&whole, fz_code(program)->data, fz_code(program)->len);
		if (fz_stdin(program).at)
			fz_buf_printf(&whole, "\n%s", fz_stdin(program).at);
		for (const struct fz_file *file = fz_files(program); file->path; file++)
			fz_buf_printf(&whole, "\n%s", file->text.at);
		fz_buf_printable(out, whole.data, whole.len);
		fz_buf_free(&whole);
	}
	fz_program_free(program);
}

static char *
gather(void (*add)(struct fz_buf *, const struct fz_record *), const struct fz_record *record)
{
	struct fz_buf text = { 0 };

	add(&text, record);
	return text.data;
}

bool
fz_finding_vector(const struct fz_record *record, fz_vector *vector)
{
	const char *summary = fz_written_summary(record);

	fz_builtin_clear(vector);
	if (summary) {
		fz_builtin_add(vector, summary, 1);
		return fz_normalize(vector->at, vector->len);
	}
	char *frames = gather(add_frames, record), *code = gather(add_program, record);
	char *output = gather(add_output, record), *others = gather(add_other_outputs, record);
	/* Beside a report, a program is mostly the same scaffolding as in the next report. */
	float code_weight = fz_filled(fz_get(record, "text")) ? 0.5F : 1;

	fz_builtin_add(vector, fz_get(record, "title"), 0.75F);
	fz_builtin_add(vector, fz_get(record, "text"), 1);
	fz_builtin_add(vector, fz_signature(record), fz_telling_signature(record) ? 1 : 0.25F);
	fz_builtin_add(vector, frames, 0.5F);
	fz_builtin_add(vector, output, 0.35F);
	fz_builtin_add(vector, others, 0.35F);
	fz_builtin_add_tokens(vector, code, code ? strlen(code) : 0, code_weight);
	free(frames);
	free(code);
	free(output);
	free(others);
	return fz_normalize(vector->at, vector->len);
}

/* Takes the text. */
static void
add_section(sections *all, const char *label, char *text)
{
	if (!fz_filled(text)) {
		free(text);
		return;
	}
	size_t len = strlen(text);
	while (strchr(" \t\r\n", text[len - 1]))
		len--;
	FZ_PUSH(*all, (struct section){ label, text, len });
}

static void
add_field(sections *all, const char *label, const char *text)
{
	add_section(all, label, text ? fz_copy(text, strlen(text)) : NULL);
}

/* The length to cut the longest sections to, so that all fit and the short ones stay whole. */
static size_t
fair_share(const sections *all, size_t most)
{
	size_t share = 0;

	for (size_t round = 0; round < all->len; round++) {
		size_t whole = 0, longer = 0;

		for (size_t i = 0; i < all->len; i++) {
			whole += all->at[i].len <= share ? all->at[i].len : 0;
			longer += all->at[i].len > share;
		}
		if (longer)
			share = (most - whole) / longer;
	}
	return share;
}

/* Keeps both ends, because output and programs often come to the point last. */
static void
add_cut(struct fz_buf *out, const struct section *section, size_t most)
{
	const char *text = section->text;
	size_t len = section->len;
	size_t head = len <= most ? len : fz_utf8_prefix(text, len, most - most / 4);

	fz_buf_printf(out, "%s%s:%c", out->len ? "\n" : "", section->label,
	              memchr(text, '\n', len) ? '\n' : ' ');
	fz_buf_add(out, text, head);
	if (head < len) {
		size_t tail = fz_utf8_prefix(text, len, len - most / 4);

		fz_buf_puts(out, " [...] ");
		fz_buf_add(out, text + tail, len - tail);
	}
}

char *
fz_describe(const struct fz_record *record, size_t most)
{
	struct fz_buf out = { 0 };
	sections all = { 0 };

	add_field(&all, "Title", fz_get(record, "title"));
	add_field(&all, "Signature", fz_signature(record));
	add_field(&all, "Report", fz_get(record, "text"));
	add_section(&all, "Stack", gather(add_frames, record));
	add_section(&all, "Output", gather(add_output, record));
	add_section(&all, "Output of the other commands", gather(add_other_outputs, record));
	add_section(&all, "Program", gather(add_program, record));
	if (all.len)
		add_field(&all, "Verdict", fz_get(record, "verdict"));

	size_t share = fair_share(&all, most);
	fz_buf_puts(&out, "");
	for (size_t i = 0; i < all.len; i++) {
		add_cut(&out, &all.at[i], share);
		free(all.at[i].text);
	}
	free(all.at);
	return out.data;
}
