/* One record: its line, and the members in it. */
#include "record/record.h"

const char *const fz_verdict_names[FZ_NO_VERDICT] = {
	"ok", "rejected", "skipped", "crash", "hang", "oom", "mismatch", "violation", "claim",
};

const char *const fz_default_environment[] = {
	"PATH=/usr/local/bin:/usr/bin:/bin",
	"LANG=C.UTF-8",
	"ASAN_OPTIONS=handle_abort=1:handle_sigill=1:allocator_may_return_null=1",
	"UBSAN_OPTIONS=print_stacktrace=1:halt_on_error=1",
	"PYTHONHASHSEED=0",
	"PYTHONDONTWRITEBYTECODE=1",
	NULL,
};

struct member {
	size_t key, value, end; /* offsets into the line */
};

struct fz_record *
fz_record_new(void)
{
	return fz_record_parse("{}", 2, NULL);
}

static char *
why_not(jv json)
{
	if (jv_is_valid(json))
		return fz_format("expected a JSON object, not %s %s",
		                 jv_get_kind(json) == JV_KIND_ARRAY ? "an" : "a",
		                 jv_kind_name(jv_get_kind(json)));
	jv message = jv_invalid_get_msg(jv_copy(json));
	const char *text = jv_string_value(message), *place = strstr(text, " at line 1, column");
	const char *echo = strstr(text, " (while parsing");
	const char *end = place && (!echo || place < echo) ? place : echo;
	char *cause = fz_format("not JSON: %.*s", end ? (int)(end - text) : 100, text);

	jv_free(message);
	return cause;
}

/*
 * An embedding is most of its line, and libjq is slow to scan it. So the line's hash stands in for
 * it, and shows by where it turns up that this was the record's own field.
 */
static jv
parse_json(const char *line, size_t len)
{
	static const char key[] = "\"embedding\":";
	const char *end = line + len, *found = memmem(line, len, key, strlen(key));
	const char *start =
		found ? memchr(found + strlen(key), '"', end - found - strlen(key)) : NULL;
	const char *stop = start ? ++start : end;

	while (stop < end && *stop >= '+' && *stop != '\\')
		stop++;
	if (stop == end || *stop != '"')
		return jv_parse_sized(line, (int)len);

	struct fz_hex mark = fz_hex(fz_hash128(line, len));
	char *rest = fz_format("%.*s%s%.*s", (int)(start - line), line, mark.text,
	                       (int)(end - stop), stop);
	jv json = jv_parse_sized(rest, (int)strlen(rest));
	const char *value = fz_json_string(json, "embedding");

	free(rest);
	if (value && !strcmp(value, mark.text))
		return jv_object_set(json, jv_string("embedding"),
		                     jv_string_sized(start, (int)(stop - start)));
	jv_free(json);
	return jv_parse_sized(line, (int)len);
}

struct fz_record *
fz_record_parse(const char *line, size_t len, char **cause)
{
	bool text = !memchr(line, '\0', len) && fz_is_utf8(line, len);
	jv json = text ? parse_json(line, len) : jv_null();

	if (jv_get_kind(json) == JV_KIND_OBJECT) {
		const char *open = memchr(line, '{', len), *close = memrchr(line, '}', len);
		struct fz_record *record = FZ_NEW(struct fz_record, .json = json);

		fz_buf_add(&record->line, open, close + 1 - open);
		return record;
	}
	if (cause)
		*cause = text ? why_not(json)
		              : fz_format("not UTF-8; convert the file with iconv, "
		                          "and put binary programs in code_b64");
	jv_free(json);
	return NULL;
}

void
fz_record_free(struct fz_record *record)
{
	if (!record)
		return;
	fz_buf_free(&record->line);
	jv_free(record->json);
	free(record);
}

/* The scanner trusts the line, which libjq has accepted. */

static size_t
past_string(const char *line, size_t at)
{
	for (at++; line[at += strcspn(line + at, "\"\\")] == '\\';)
		at += 2;
	return at + 1;
}

static size_t
past_value(const char *line, size_t at)
{
	for (int depth = 0;;) {
		char c = line[at += strcspn(line + at, "\"[]{},")];

		if (!depth && strchr(",]}", c))
			break;
		depth += (c == '[' || c == '{') - (c == ']' || c == '}');
		at = c == '"' ? past_string(line, at) : at + 1;
	}
	while (strchr(" \t\r\n", line[at - 1]))
		at--;
	return at;
}

static bool
next_member(const char *line, struct member *member)
{
	size_t at = member->end + strcspn(line + member->end, "\"");

	if (!line[at])
		return false;
	member->key = at;
	at = past_string(line, at);
	member->value = at + strspn(line + at, ": \t\r\n");
	member->end = past_value(line, member->value);
	return true;
}

static bool
is_named(const char *line, struct member member, const char *key)
{
	const char *name = line + member.key;
	size_t len = past_string(line, member.key) - member.key;

	if (!memchr(name, '\\', len))
		return len == strlen(key) + 2 && !memcmp(name + 1, key, len - 2);
	return jv_equal(jv_parse_sized(name, (int)len), jv_string(key));
}

/* Finds the last of that name, which is the one that counts. */
static bool
find_in(const char *object, const char *key, struct member *found)
{
	bool any = false;

	for (struct member member = { 0 }; next_member(object, &member);) {
		if (is_named(object, member, key)) {
			*found = member;
			any = true;
		}
	}
	return any;
}

static bool
find(const struct fz_record *record, const char *key, struct member *found)
{
	return jv_object_has(jv_copy(record->json), jv_string(key)) &&
	       find_in(record->line.data, key, found);
}

static void
replace(struct fz_buf *line, size_t start, size_t end, const char *text, size_t len)
{
	size_t tail = line->len - end;

	fz_buf_room(line, len);
	memmove(line->data + start + len, line->data + end, tail);
	memcpy(line->data + start, text, len);
	fz_buf_cut(line, start + len + tail);
}

static void
put(struct fz_record *record, const char *key, const char *json, jv value)
{
	struct fz_buf *line = &record->line;
	struct member member;

	if (find(record, key, &member)) {
		replace(line, member.value, member.end, json, strlen(json));
	} else {
		fz_buf_cut(line, line->len - 1);
		if (jv_object_length(jv_copy(record->json)))
			fz_buf_putc(line, ',');
		fz_buf_json(line, key, strlen(key));
		fz_buf_putc(line, ':');
		fz_buf_puts(line, json);
		fz_buf_putc(line, '}');
	}
	fz_json_set(&record->json, key, value);
}

const char *
fz_get(const struct fz_record *record, const char *path)
{
	return fz_json_string(record->json, path);
}

/* The path is known to lead to a value. */
static void
add_raw(struct fz_buf *out, const char *json, const char *path)
{
	char *key = fz_copy(path, strcspn(path, "."));
	struct member member = { 0 };

	if (*json == '{')
		find_in(json, key, &member);
	for (long before = strtol(key, NULL, 10); *json == '[' && before >= 0; before--) {
		member.value = member.end + strcspn(json + member.end, "[,") + 1;
		member.value += strspn(json + member.value, " \t\r\n");
		member.end = past_value(json, member.value);
	}
	char *value = fz_copy(json + member.value, member.end - member.value);

	if (path[strlen(key)])
		add_raw(out, value, path + strlen(key) + 1);
	else
		fz_buf_puts(out, value);
	free(value);
	free(key);
}

void
fz_get_raw(const struct fz_record *record, const char *path, struct fz_buf *out)
{
	if (fz_json_has(record->json, path))
		add_raw(out, record->line.data, path);
	else
		fz_buf_puts(out, "null");
}

void
fz_set(struct fz_record *record, const char *key, jv value)
{
	put(record, key, fz_dumped(value)->data, value);
}

void
fz_set_text(struct fz_record *record, const char *key, const char *text)
{
	fz_set(record, key, fz_json_text(text, strlen(text)));
}

void
fz_set_raw(struct fz_record *record, const char *key, const char *json)
{
	put(record, key, json, jv_parse(json));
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
	fz_set(record, key_b64, fz_pack("%t", encoded.data));
	fz_remove(record, key);
}

void
fz_remove(struct fz_record *record, const char *key)
{
	struct member member;

	while (find(record, key, &member)) {
		const char *line = record->line.data;
		size_t start = member.key, end = member.end + strcspn(line + member.end, ",}");

		if (line[end] == ',') {
			end++;
		} else { /* the last member takes the comma before it */
			const char *comma = memrchr(line, ',', start);

			start = comma ? (size_t)(comma - line) : start;
		}
		replace(&record->line, start, end, "", 0);
	}
	record->json = jv_object_delete(record->json, jv_string(key));
}

void
fz_record_fail(struct fz_record *record, const char *format, ...)
{
	char *place = record->file ? fz_format("%s:%zu", record->file, record->number) : NULL;
	struct fz_buf message = { 0 };
	va_list args;

	va_start(args, format);
	fz_buf_vprintf(&message, format, args);
	va_end(args);
	if (!fz_records_muted())
		fz_warn_once(place, message.data);
	fz_set(record, "error", fz_pack("{tool: %s, message: %t}", fz_tool(), message.data));
	free(place);
}

void
fz_record_succeed(struct fz_record *record)
{
	if (fz_json_is(record->json, "error.tool", fz_tool()))
		fz_remove(record, "error");
}

enum fz_verdict
fz_verdict_named(const char *name)
{
	for (int verdict = 0; name && verdict < FZ_NO_VERDICT; verdict++)
		if (!strcmp(name, fz_verdict_names[verdict]))
			return verdict;
	return FZ_NO_VERDICT;
}

enum fz_verdict
fz_verdict_of(const struct fz_record *record)
{
	return fz_verdict_named(fz_get(record, "verdict"));
}

bool
fz_is_finding(const struct fz_record *record)
{
	return fz_verdict_of(record) >= FZ_CRASH;
}
