#include "core/pattern.h"
#include "record/record.h"

#include "core/pattern.h"

/* Beside the code. Each is null where a program has none. */
enum part { STDIN, FILES, FLAGS, EXT, PARTS };

static const char *const fields[PARTS] = { "stdin", "files", "flags", "ext" };

struct fz_program {
	struct fz_buf code;
	jv parts[PARTS];
	struct fz_file list[]; /* points into the files */
};

static struct fz_span
span_of(jv string)
{
	return (struct fz_span){ jv_string_value(string), jv_string_length_bytes(jv_copy(string)) };
}

static bool
is_null(jv value)
{
	return jv_get_kind(value) == JV_KIND_NULL;
}

static struct fz_program *
make(const char *code, size_t len, const jv *parts /* or NULL */)
{
	size_t count =
		parts && !is_null(parts[FILES]) ? jv_object_length(jv_copy(parts[FILES])) : 0;
	struct fz_program *program =
		fz_alloc(1, sizeof *program + (count + 1) * sizeof *program->list);
	struct fz_file *file = program->list;

	program->code = (struct fz_buf){ fz_copy(len ? code : "", len), len, len + 1 };
	for (enum part part = 0; part < PARTS; part++)
		program->parts[part] = parts ? jv_copy(parts[part]) : jv_null();
	if (!count)
		return program;
	jv_object_foreach (parts[FILES], name, text) {
		*file++ = (struct fz_file){ jv_string_value(name), span_of(text) };
		jv_free(name);
		jv_free(text);
	}
	return program;
}

/* Takes the value. */
static struct fz_program *
with_part(const struct fz_program *program, enum part part, jv value)
{
	jv parts[PARTS];

	memcpy(parts, program->parts, sizeof parts);
	parts[part] = value;
	struct fz_program *changed = make(program->code.data, program->code.len, parts);

	jv_free(value);
	return changed;
}

void
fz_program_free(struct fz_program *program)
{
	if (!program)
		return;
	fz_buf_free(&program->code);
	for (enum part part = 0; part < PARTS; part++)
		jv_free(program->parts[part]);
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

	if (is_null(files))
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

static bool
is_word(jv value)
{
	return jv_get_kind(value) == JV_KIND_STRING &&
	       strlen(span_of(value).at) == span_of(value).len;
}

/* Users had fields called flags and ext before fz did, so what has another form is theirs. */
static jv
read_part(const struct fz_record *record, enum part part)
{
	FZ_PATTERN(suffix, "\\A\\.?[A-Za-z0-9+_]{1,16}\\z");
	jv value = fz_json(record->json, fields[part]);
	bool ours = part == FLAGS ? jv_get_kind(value) == JV_KIND_ARRAY
	            : part == EXT ? is_word(value) && fz_matches(&suffix, span_of(value), NULL)
	                          : true;

	if (part == FLAGS)
		FZ_EACH (flag, value, "")
			ours &= is_word(flag.json);
	if (ours)
		return value;
	jv_free(value);
	return jv_null();
}

struct fz_program *
fz_program_of(const struct fz_record *record, const char **flaw)
{
	bool plain = fz_json_has(record->json, "code");
	jv code = fz_json(record->json, plain ? "code" : "code_b64"), parts[PARTS];
	struct fz_program *program = NULL;
	struct fz_buf decoded = { 0 };
	const char *cause;

	for (enum part part = 0; part < PARTS; part++)
		parts[part] = read_part(record, part);
	if (is_null(code))
		cause = "the record has no code";
	else if (jv_get_kind(code) != JV_KIND_STRING)
		cause = plain ? "code: expected a string" : "code_b64: expected a string";
	else if (!plain && !fz_buf_unbase64(&decoded, span_of(code).at, span_of(code).len))
		cause = "code_b64: not base64";
	else if (!is_null(parts[STDIN]) && jv_get_kind(parts[STDIN]) != JV_KIND_STRING)
		cause = "stdin: expected a string";
	else
		cause = flaw_in_files(parts[FILES]);
	if (!cause)
		program = make(plain ? span_of(code).at : decoded.data,
		               plain ? span_of(code).len : decoded.len, parts);
	if (flaw)
		*flaw = cause;
	fz_buf_free(&decoded);
	jv_free(code);
	for (enum part part = 0; part < PARTS; part++)
		jv_free(parts[part]);
	return program;
}

struct fz_program *
fz_with_code(const struct fz_program *program, const char *code, size_t len)
{
	return make(code, len, program ? program->parts : NULL);
}

struct fz_program *
fz_with_flags(const struct fz_program *program, jv flags)
{
	return with_part(program, FLAGS, flags);
}

struct fz_program *
fz_with_ext(const struct fz_program *program, const char *ext)
{
	return with_part(program, EXT, jv_string(ext));
}

struct fz_program *
fz_program_copy(const struct fz_program *program)
{
	return fz_with_code(program, program->code.data, program->code.len);
}

struct fz_program *
fz_without_part(const struct fz_program *program, size_t nth)
{
	if (fz_stdin(program).at && nth-- == 0)
		return with_part(program, STDIN, jv_null());
	for (const struct fz_file *file = program->list; file->path; file++)
		if (nth-- == 0)
			return with_part(program, FILES,
			                 jv_object_delete(jv_copy(program->parts[FILES]),
			                                  jv_string(file->path)));
	return NULL;
}

struct fz_program *
fz_without_flag(const struct fz_program *program, size_t nth)
{
	jv others = jv_array();
	bool found = false;

	FZ_EACH (flag, program->parts[FLAGS], "") {
		if ((size_t)flag.index == nth)
			found = true;
		else
			others = jv_array_append(others, jv_copy(flag.json));
	}
	if (found)
		return fz_with_flags(program, others);
	jv_free(others);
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
	return is_null(program->parts[STDIN]) ? (struct fz_span){ 0 }
	                                      : span_of(program->parts[STDIN]);
}

const struct fz_file *
fz_files(const struct fz_program *program)
{
	return program->list;
}

jv
fz_flags(const struct fz_program *program)
{
	return program->parts[FLAGS];
}

const char *
fz_ext(const struct fz_program *program)
{
	const char *ext = fz_json_string(program->parts[EXT], "");

	return ext ? ext + (*ext == '.') : NULL;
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

/* Takes the buffer. */
static struct fz_hash
extended(struct fz_hash hash, struct fz_buf more)
{
	if (more.len) {
		fz_buf_puts(&more, fz_hex(hash).text);
		hash = fz_hash128(more.data, more.len);
	}
	fz_buf_free(&more);
	return hash;
}

struct fz_hash
fz_text_hash(const struct fz_program *program)
{
	struct fz_buf rest = { 0 };

	if (fz_stdin(program).at)
		add_part(&rest, 'i', program->parts[STDIN]);
	if (program->list->path) {
		jv names = jv_keys(jv_copy(program->parts[FILES]));

		jv_array_foreach (names, i, name) {
			add_part(&rest, 'n', name);
			jv text = jv_object_get(jv_copy(program->parts[FILES]), name);
			add_part(&rest, 'f', text);
			jv_free(text);
		}
		jv_free(names);
	}
	return extended(fz_hash128(program->code.data, program->code.len), rest);
}

struct fz_hash
fz_program_hash(const struct fz_program *program)
{
	struct fz_buf rest = { 0 };

	FZ_EACH (flag, program->parts[FLAGS], "")
		add_part(&rest, '-', flag.json);
	if (fz_ext(program))
		add_part(&rest, '.', program->parts[EXT]);
	return extended(fz_text_hash(program), rest);
}

void
fz_set_program(struct fz_record *record, const struct fz_program *program)
{
	fz_set_bytes(record, "code", program->code.data, program->code.len);
	for (enum part part = 0; part < PARTS; part++) {
		jv old = read_part(record, part);

		if (!is_null(program->parts[part]))
			fz_set(record, fields[part], jv_copy(program->parts[part]));
		else if (part < FLAGS || !is_null(old))
			fz_remove(record, fields[part]);
		jv_free(old);
	}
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
	for (enum part part = 0; part < PARTS; part++) {
		char *key = fz_format("original_%s", fields[part]);

		/* What an earlier change kept is the more original. */
		if (!fz_json_has(record->json, key) &&
		    !jv_equal(jv_copy(before->parts[part]), jv_copy(after->parts[part])))
			fz_set(record, key, jv_copy(before->parts[part]));
		free(key);
	}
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
	for (enum part part = 0; part < PARTS; part++) {
		if (is_null(program->parts[part]))
			continue;
		fz_buf_printf(json, ",\"%s\":", fields[part]);
		fz_buf_dump(json, program->parts[part]);
	}
}
