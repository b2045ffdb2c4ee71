#include "core/pattern.h"
#include "record/record.h"

struct fz_program {
	struct fz_buf code;
	jv input;              /* a string, or null */
	jv files;              /* an object of strings, or null */
	struct fz_file list[]; /* points into `files` */
};

static struct fz_span
span_of(jv string)
{
	return (struct fz_span){ jv_string_value(string), jv_string_length_bytes(jv_copy(string)) };
}

/* Takes both values. */
static struct fz_program *
make(const char *code, size_t len, jv input, jv files)
{
	size_t count = jv_get_kind(files) == JV_KIND_OBJECT ? jv_object_length(jv_copy(files)) : 0;
	struct fz_program *program =
		fz_alloc(1, sizeof *program + (count + 1) * sizeof *program->list);
	struct fz_file *file = program->list;

	program->code = (struct fz_buf){ fz_copy(code, len), len, len + 1 };
	program->input = input;
	program->files = files;
	if (!count)
		return program;
	jv_object_foreach (files, name, text) {
		*file++ = (struct fz_file){ jv_string_value(name), span_of(text) };
		jv_free(name);
		jv_free(text);
	}
	return program;
}

void
fz_program_free(struct fz_program *program)
{
	if (!program)
		return;
	fz_buf_free(&program->code);
	jv_free(program->input);
	jv_free(program->files);
	free(program);
}

bool
fz_has_program(const struct fz_record *record)
{
	return fz_json_has(record->json, "code") || fz_json_has(record->json, "code_b64");
}

static const char *
flaw_in_files(jv files)
{
	FZ_PATTERN(outside, "(?:\\A|/)(?:\\.\\.)?(?:/|\\z)|\\x00");
	const char *flaw = NULL;

	if (jv_get_kind(files) == JV_KIND_NULL)
		return NULL;
	if (jv_get_kind(files) != JV_KIND_OBJECT)
		return "files: expected an object from paths to text";
	jv_object_foreach (files, name, text) {
		if (fz_matches(&outside, span_of(name), NULL))
			flaw = "files: each path must be relative, and without '..'";
		else if (jv_get_kind(text) != JV_KIND_STRING)
			flaw = "files: each file must be a string";
		jv_free(name);
		jv_free(text);
	}
	return flaw;
}

struct fz_program *
fz_program_of(const struct fz_record *record, const char **flaw)
{
	bool plain = fz_json_has(record->json, "code");
	jv code = fz_peek(record->json, plain ? "code" : "code_b64");
	jv input = fz_peek(record->json, "stdin"), files = fz_peek(record->json, "files");
	struct fz_program *program = NULL;
	struct fz_buf decoded = { 0 };
	const char *cause;

	if (jv_get_kind(code) == JV_KIND_NULL)
		cause = "the record has no code";
	else if (jv_get_kind(code) != JV_KIND_STRING)
		cause = plain ? "code: expected a string" : "code_b64: expected a string";
	else if (!plain && !fz_buf_unbase64(&decoded, span_of(code).at, span_of(code).len))
		cause = "code_b64: not base64";
	else if (jv_get_kind(input) != JV_KIND_NULL && jv_get_kind(input) != JV_KIND_STRING)
		cause = "stdin: expected a string";
	else
		cause = flaw_in_files(files);
	if (!cause)
		program = make(plain ? span_of(code).at : decoded.data,
		               plain ? span_of(code).len : decoded.len, jv_copy(input),
		               jv_copy(files));
	if (flaw)
		*flaw = cause;
	fz_buf_free(&decoded);
	return program;
}

struct fz_program *
fz_with_code(const struct fz_program *program, const char *code, size_t len)
{
	return program ? make(code, len, jv_copy(program->input), jv_copy(program->files))
	               : make(code, len, jv_null(), jv_null());
}

struct fz_program *
fz_program_copy(const struct fz_program *program)
{
	return fz_with_code(program, program->code.data, program->code.len);
}

struct fz_program *
fz_without_part(const struct fz_program *program, size_t nth)
{
	const struct fz_buf *code = &program->code;

	if (fz_stdin(program).at && nth-- == 0)
		return make(code->data, code->len, jv_null(), jv_copy(program->files));
	for (const struct fz_file *file = program->list; file->path; file++)
		if (nth-- == 0)
			return make(
				code->data, code->len, jv_copy(program->input),
				jv_object_delete(jv_copy(program->files), jv_string(file->path)));
	return NULL;
}

const struct fz_buf *
fz_code(const struct fz_program *program)
{
	return &program->code;
}

struct fz_span
fz_stdin(const struct fz_program *program)
{
	return jv_get_kind(program->input) == JV_KIND_STRING ? span_of(program->input)
	                                                     : (struct fz_span){ 0 };
}

const struct fz_file *
fz_files(const struct fz_program *program)
{
	return program->list;
}

size_t
fz_program_size(const struct fz_program *program)
{
	size_t size = program->code.len + fz_stdin(program).len;

	for (const struct fz_file *file = program->list; file->path; file++)
		size += strlen(file->path) + file->text.len;
	return size;
}

static void
add_part(struct fz_buf *whole, char tag, jv string)
{
	fz_buf_printf(whole, "%c%zu:", tag, span_of(string).len);
	fz_buf_add(whole, span_of(string).at, span_of(string).len);
}

struct fz_hash
fz_program_hash(const struct fz_program *program)
{
	struct fz_hash hash = fz_hash128(program->code.data, program->code.len);
	struct fz_buf rest = { 0 };

	if (fz_stdin(program).at)
		add_part(&rest, 'i', program->input);
	if (program->list->path) {
		jv names = jv_keys(jv_copy(program->files));

		jv_array_foreach (names, i, name) {
			add_part(&rest, 'n', name);
			jv text = jv_object_get(jv_copy(program->files), name);
			add_part(&rest, 'f', text);
			jv_free(text);
		}
		jv_free(names);
	}
	if (rest.len) {
		fz_buf_puts(&rest, fz_hex(hash).text);
		hash = fz_hash128(rest.data, rest.len);
	}
	fz_buf_free(&rest);
	return hash;
}

static void
set_or_remove(struct fz_record *record, const char *key, jv value)
{
	if (jv_get_kind(value) == JV_KIND_NULL)
		fz_remove(record, key);
	else
		fz_set(record, key, jv_copy(value));
}

void
fz_set_program(struct fz_record *record, const struct fz_program *program)
{
	fz_set_bytes(record, "code", program->code.data, program->code.len);
	set_or_remove(record, "stdin", program->input);
	set_or_remove(record, "files", program->files);
}

/* What an earlier change kept is the more original. */
static void
keep_if_changed(struct fz_record *record, const char *key, jv before, jv after)
{
	if (!fz_json_has(record->json, key) && !jv_equal(jv_copy(before), jv_copy(after)))
		fz_set(record, key, jv_copy(before));
}

void
fz_replace_program(struct fz_record *record, const struct fz_program *before,
                   const struct fz_program *after)
{
	struct fz_hash old = fz_program_hash(before), new = fz_program_hash(after);

	if (!memcmp(&old, &new, sizeof old))
		return;
	if (!fz_json_has(record->json, "original_code") &&
	    !fz_json_has(record->json, "original_code_b64"))
		fz_set_bytes(record, "original_code", before->code.data, before->code.len);
	keep_if_changed(record, "original_stdin", before->input, after->input);
	keep_if_changed(record, "original_files", before->files, after->files);
	fz_set_program(record, after);
}

void
fz_buf_program(struct fz_buf *json, const struct fz_program *program)
{
	const struct fz_buf *code = &program->code;

	if (fz_is_utf8(code->data, code->len)) {
		fz_buf_puts(json, ",\"code\":");
		fz_buf_json(json, code->data, code->len);
	} else {
		fz_buf_puts(json, ",\"code_b64\":\"");
		fz_buf_base64(json, code->data, code->len);
		fz_buf_putc(json, '"');
	}
	if (jv_get_kind(program->input) != JV_KIND_NULL)
		fz_buf_printf(json, ",\"stdin\":%s", fz_dumped(program->input)->data);
	if (jv_get_kind(program->files) != JV_KIND_NULL)
		fz_buf_printf(json, ",\"files\":%s", fz_dumped(program->files)->data);
}
