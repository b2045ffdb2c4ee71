#include "record/record.h"

struct fz_id {
	const char *text; /* follows the JSON */
	char json[];
};

static struct fz_hash
hash_of_content(const struct fz_record *record)
{
	const char *title = fz_get(record, "title"), *text = fz_get(record, "text");
	struct fz_program *program = fz_program_of(record, NULL);
	struct fz_buf both = { 0 };

	if (title || text)
		fz_buf_printf(&both, "%s%c%s", title ? title : "", '\0', text ? text : "");
	const struct fz_buf *content = both.len ? &both : &record->line;
	struct fz_hash hash =
		program ? fz_text_hash(program) : fz_hash128(content->data, content->len);

	fz_program_free(program);
	fz_buf_free(&both);
	return hash;
}

void
fz_ensure_id(struct fz_record *record)
{
	if (!fz_json_has(record->json, "id"))
		fz_set_text(record, "id", fz_hex(hash_of_content(record)).text);
}

struct fz_id *
fz_id_at(const struct fz_record *record, const char *path)
{
	jv value = fz_peek(record->json, path);
	const char *string = fz_json_string(value, "");
	struct fz_buf json = { 0 };

	if (string) /* one string has many spellings */
		fz_buf_json(&json, string, jv_string_length_bytes(jv_copy(value)));
	else
		fz_get_raw(record, path, &json);
	const char *text = string ? string : json.data;
	struct fz_id *id = fz_alloc(1, sizeof *id + json.len + strlen(text) + 2);

	id->text = memcpy(stpcpy(id->json, json.data) + 1, text, strlen(text) + 1);
	fz_buf_free(&json);
	return id;
}

struct fz_id *
fz_id_of(const struct fz_record *record)
{
	return fz_id_at(record, "id");
}

void
fz_id_free(struct fz_id *id)
{
	free(id);
}

const char *
fz_id_json(const struct fz_id *id)
{
	return id->json;
}

const char *
fz_id_text(const struct fz_id *id)
{
	return id->text;
}
