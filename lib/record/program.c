/* The program in a record, and the id that comes from it. */
#include "record/record.h"

struct fz_program
fz_program_new(void)
{
	return (struct fz_program){ .input = jv_null(), .files = jv_null() };
}

void
fz_program_free(struct fz_program *program)
{
	fz_buf_free(&program->code);
	jv_free(program->input);
	jv_free(program->files);
	*program = fz_program_new();
}

bool
fz_has_program(const struct fz_record *record)
{
	return fz_json_has(record->json, "code") || fz_json_has(record->json, "code_b64");
}

static size_t
length(jv string)
{
	return jv_string_length_bytes(jv_copy(string));
}

static bool
stays_inside(jv name)
{
	const char *path = jv_string_value(name);
	char *framed = fz_format("/%s/", path);
	bool ok = strlen(path) == length(name) && !strstr(framed, "/../") && !strstr(framed, "//");

	free(framed);
	return ok;
}

static const char *
check_files(jv files)
{
	const char *cause = NULL;

	if (jv_get_kind(files) != JV_KIND_OBJECT)
		return "files: expected an object from paths to text";
	jv_object_foreach (files, name, text) {
		if (!stays_inside(name))
			cause = "files: each path must be relative, and without '..'";
		else if (jv_get_kind(text) != JV_KIND_STRING)
			cause = "files: each file must be a string";
		jv_free(name);
		jv_free(text);
	}
	return cause;
}

const char *
fz_program_of(const struct fz_record *record, struct fz_program *program)
{
	bool plain = fz_json_has(record->json, "code");
	jv code = fz_json(record->json, plain ? "code" : "code_b64");
	const char *cause = NULL;

	*program = (struct fz_program){ .input = fz_json(record->json, "stdin"),
		                        .files = fz_json(record->json, "files") };
	if (jv_get_kind(code) == JV_KIND_NULL)
		cause = "the record has no code";
	else if (jv_get_kind(code) != JV_KIND_STRING)
		cause = plain ? "code: expected a string" : "code_b64: expected a string";
	else if (plain)
		fz_buf_add(&program->code, jv_string_value(code), length(code));
	else if (!fz_buf_unbase64(&program->code, jv_string_value(code), length(code)))
		cause = "code_b64: not base64";
	jv_free(code);

	jv_kind input = jv_get_kind(program->input);
	if (!cause && input != JV_KIND_NULL && input != JV_KIND_STRING)
		cause = "stdin: expected a string";
	if (!cause && jv_get_kind(program->files) != JV_KIND_NULL)
		cause = check_files(program->files);
	return cause;
}

static void
add_part(struct fz_buf *whole, char tag, jv string)
{
	fz_buf_printf(whole, "%c%zu:", tag, length(string));
	fz_buf_add(whole, jv_string_value(string), length(string));
}

struct fz_hash
fz_program_hash(const struct fz_program *program)
{
	struct fz_hash hash = fz_hash128(program->code.data, program->code.len);
	struct fz_buf rest = { 0 };

	if (jv_get_kind(program->input) == JV_KIND_STRING)
		add_part(&rest, 'i', program->input);
	if (jv_get_kind(program->files) == JV_KIND_OBJECT) {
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

void
fz_set_bytes(struct fz_record *record, const char *key, const char *bytes, size_t len)
{
	struct fz_buf encoded = { 0 };
	char key_b64[64];

	snprintf(key_b64, sizeof key_b64, "%s_b64", key);
	if (fz_is_utf8(bytes, len)) {
		fz_set(record, key, jv_string_sized(len ? bytes : "", (int)len));
		fz_remove(record, key_b64);
		return;
	}
	fz_buf_base64(&encoded, bytes, len);
	fz_set_text(record, key_b64, encoded.data);
	fz_remove(record, key);
	fz_buf_free(&encoded);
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

void
fz_ensure_id(struct fz_record *record)
{
	if (fz_json_has(record->json, "id"))
		return;

	const char *title = fz_get(record, "title"), *text = fz_get(record, "text");
	struct fz_program program;
	struct fz_hash hash;

	if (!fz_program_of(record, &program)) {
		hash = fz_program_hash(&program);
	} else if (title || text) {
		struct fz_buf both = { 0 };

		fz_buf_printf(&both, "%s%c%s", title ? title : "", '\0', text ? text : "");
		hash = fz_hash128(both.data, both.len);
		fz_buf_free(&both);
	} else {
		hash = fz_hash128(record->line.data, record->line.len);
	}
	fz_program_free(&program);
	fz_set_text(record, "id", fz_hex(hash).text);
}
