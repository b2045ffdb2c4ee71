/* Looking into untrusted JSON, where libjq would assert on a wrong kind. */
#include "core/core.h"

jv
fz_peek(jv value, const char *path)
{
	for (size_t len; *path; path += len + (path[len] == '.')) {
		len = strcspn(path, ".");
		if (jv_get_kind(value) == JV_KIND_OBJECT)
			value = jv_object_get(jv_copy(value), jv_string_sized(path, (int)len));
		else if (jv_get_kind(value) == JV_KIND_ARRAY && *path >= '0' && *path <= '9')
			value = jv_array_get(jv_copy(value), (int)strtol(path, NULL, 10));
		else
			return jv_null();
		jv_free(value);
	}
	return jv_is_valid(value) ? value : jv_null();
}

jv
fz_json(jv value, const char *path)
{
	return jv_copy(fz_peek(value, path));
}

jv
fz_json_array(jv value, const char *path)
{
	jv found = fz_peek(value, path);

	return jv_get_kind(found) == JV_KIND_ARRAY ? jv_copy(found) : jv_array();
}

const char *
fz_json_or(jv value, const char *path, const char *fallback)
{
	jv found = fz_peek(value, path);

	return jv_get_kind(found) == JV_KIND_STRING ? jv_string_value(found) : fallback;
}

const char *
fz_json_string(jv value, const char *path)
{
	return fz_json_or(value, path, NULL);
}

double
fz_json_number(jv value, const char *path, double fallback)
{
	jv found = fz_peek(value, path);

	return jv_get_kind(found) == JV_KIND_NUMBER ? jv_number_value(found) : fallback;
}

bool
fz_json_true(jv value, const char *path)
{
	return jv_get_kind(fz_peek(value, path)) == JV_KIND_TRUE;
}

bool
fz_json_is(jv value, const char *path, const char *string)
{
	const char *found = fz_json_string(value, path);

	return found && !strcmp(found, string);
}

bool
fz_json_has(jv value, const char *path)
{
	return jv_get_kind(fz_peek(value, path)) != JV_KIND_NULL;
}

bool
fz_next_item(struct fz_item *item)
{
	if (jv_get_kind(item->array) != JV_KIND_ARRAY)
		return false;
	item->json = jv_array_get(jv_copy(item->array), ++item->index);
	item->text = jv_get_kind(item->json) == JV_KIND_STRING ? jv_string_value(item->json) : NULL;
	jv_free(item->json);
	return jv_is_valid(item->json);
}

void
fz_json_set(jv *object, const char *key, jv value)
{
	*object = jv_object_set(*object, jv_string(key), value);
}

jv
fz_json_text(const char *bytes, size_t len)
{
	struct fz_buf text = { 0 };

	fz_buf_utf8(&text, bytes, len);
	jv string = jv_string_sized(text.data, (int)text.len);
	fz_buf_free(&text);
	return string;
}

void
fz_buf_dump(struct fz_buf *buf, jv value)
{
	if (jv_get_kind(value) == JV_KIND_STRING) {
		fz_buf_json(buf, jv_string_value(value), jv_string_length_bytes(jv_copy(value)));
		return;
	}
	jv text = jv_dump_string(jv_copy(value), 0);
	fz_buf_puts(buf, jv_string_value(text));
	jv_free(text);
}

const struct fz_buf *
fz_dumped(jv value)
{
	static struct fz_buf text;

	fz_buf_cut(&text, 0);
	fz_buf_dump(&text, value);
	return &text;
}

jv
fz_load_json(const char *path)
{
	char *text = fz_load_text(path);
	jv value = jv_parse_sized(text, (int)strlen(text));

	free(text);
	if (jv_is_valid(value))
		return value;
	const char *cause = jv_string_value(jv_invalid_get_msg(value));
	const char *echo = strstr(cause, " (while parsing");
	fz_die("%s: not JSON: %.*s", path, echo ? (int)(echo - cause) : 200, cause);
}

jv
fz_buf_parse(const struct fz_buf *text)
{
	return jv_parse_sized(fz_buf_text(text), (int)text->len);
}

static jv
pack(const char **form, va_list *args)
{
	const char *word = *form;
	size_t len = strchr("{[", *word) ? 1 : strcspn(word, ":,]}");

	*form += len + strspn(word + len, ":, ");
	if (*word == '%' && strchr("st", word[1])) {
		char *text = va_arg(*args, char *);
		jv string = text ? fz_json_text(text, strlen(text)) : jv_invalid();

		free(word[1] == 't' ? text : NULL);
		return string;
	}
	if (*word == '%')
		return word[1] == 'f' ? jv_number(va_arg(*args, double)) : va_arg(*args, jv);
	if ((len == 4 && !memcmp(word, "true", 4)) || (len == 5 && !memcmp(word, "false", 5)))
		return jv_bool(len == 4);
	if (!strchr("{[", *word))
		return jv_string_sized(word, (int)len);

	jv all = *word == '{' ? jv_object() : jv_array();
	for (int index = 0; !strchr("]}", **form); index++) {
		jv key = *word == '{' ? pack(form, args) : jv_number(index),
		   value = pack(form, args);

		if (jv_is_valid(value))
			all = jv_set(all, key, value);
		else
			jv_free(key);
	}
	*form += 1 + strspn(*form + 1, ", ");
	return all;
}

jv
fz_pack(const char *form, ...)
{
	va_list args;

	va_start(args, form);
	jv value = pack(&form, &args);
	va_end(args);
	return value;
}
