/* A finding without what belongs to the machine that it was found on: paths and user names. */
#include "report/report.h"

#include "core/pattern.h"

#define NAME "[^\\x00-\\x20/'\"`:;,()<>\\[\\]=|\\\\]"
#define PATH_START "(?:(?<![\\w/.~+$)}*<-])|(?<=-[A-Z])|(?<=file://))"

struct scrubber {
	struct fz_regex *paths, *users; /* the second may be NULL */
	struct fz_span code;
	struct fz_buf needs; /* the names that commands are left with */
	struct fz_map needed;
};

static bool
is_system_path(struct fz_span path)
{
	FZ_PATTERN(
		system,
		"\\A/(?:usr(?!/home)|lib\\d*|s?bin|etc|dev(?!/shm)|proc|sys|rustc(?:-dev)?)(?:/|\\z)");

	return fz_matches(&system, path, NULL);
}

static void
add_alternative(struct fz_buf *pattern, struct fz_span text)
{
	fz_buf_putc(pattern, '|');
	for (size_t i = 0; i < text.len; i++)
		fz_buf_printf(pattern, "\\x%02x", (unsigned char)text.at[i]);
}

static int
longest_first(const void *one, const void *other)
{
	return (int)((const struct fz_span *)other)->len - (int)((const struct fz_span *)one)->len;
}

/* The name of a role is no secret, and is likely to be an ordinary word of the output. */
static void
add_user(struct fz_buf *pattern, struct fz_span name, struct fz_span code)
{
	FZ_PATTERN(role, "\\A(?:.{0,2}|root|users?|test|build|runner|dev|admin|ubuntu|debian)\\z");

	if (name.len && name.len < 64 && !fz_matches(&role, name, NULL) &&
	    !memmem(code.at, code.len, name.at, name.len))
		add_alternative(pattern, name);
}

/* The folders that the record names are known whole, even if they have spaces. */
static struct scrubber
scrubber_for(const struct fz_record *finding)
{
	FZ_PATTERN(home, "\\A/(?:home|Users)/([^/]+)");
	const char *target = fz_json_or(finding->json, "run.target.path", "/");
	struct fz_span folders[] = {
		{ target, FZ_MAX(basename(target) - target, 1) - 1 },
		fz_span_of(fz_get(finding, "run.environment.FZ_TARGET_DIR")),
		fz_span_of(fz_get(finding, "run.environment.FZ_CWD")),
		fz_span_of(fz_getenv("HOME")),
	};
	struct scrubber scrubber = { .code = fz_span_of(fz_json_or(finding->json, "code", "")) };
	struct fz_buf paths = { 0 }, users = { 0 };
	struct fz_match match;

	qsort(folders, FZ_COUNT(folders), sizeof *folders, longest_first);
	fz_buf_puts(&paths, PATH_START "(?:((?:(*FAIL)");
	for (size_t i = 0; i < FZ_COUNT(folders); i++) {
		if (folders[i].len > 1 && folders[i].len < 1024 && *folders[i].at == '/')
			add_alternative(&paths, folders[i]);
		if (fz_matches(&home, folders[i], &match))
			add_user(&users, match.group[1], scrubber.code);
	}
	fz_buf_puts(&paths, "|/(?:home|Users)/" NAME "+|/root)(?!" NAME "))|/" NAME "++(?=/" NAME
	                    "))(?:/++(" NAME "++))*+/?");
	scrubber.paths = fz_regex(paths.data);
	add_user(&users, fz_span_of(fz_getenv("USER")), scrubber.code);
	if (users.len) {
		fz_buf_cut(&paths, 0);
		fz_buf_printf(&paths, "\\b(?:%s)\\b(?:@[\\w.-]+)?", users.data + 1);
		scrubber.users = fz_regex(paths.data);
	}
	fz_buf_free(&paths);
	fz_buf_free(&users);
	return scrubber;
}

static void
note_need(struct scrubber *scrubber, struct fz_span name)
{
	if (name.len && !(*fz_map_at(&scrubber->needed, name.at, name.len))++)
		fz_buf_printf(&scrubber->needs, "%s%.*s", scrubber->needs.len ? " " : "",
		              (int)name.len, name.at);
}

/* A path keeps its last name. In a command that is all, so that it can still be run. */
static struct fz_buf
without_paths(struct scrubber *scrubber, struct fz_span text, bool command)
{
	struct fz_span rest = text;
	struct fz_buf out = { 0 };
	struct fz_match match;

	for (size_t from = 0; fz_search(scrubber->paths, text.at, text.len, &from, &match);) {
		struct fz_span path = match.group[0], name = match.group[2];

		if (is_system_path(path) ||
		    memmem(scrubber->code.at, scrubber->code.len, path.at, path.len))
			continue;
		fz_buf_add(&out, rest.at, path.at - rest.at);
		fz_buf_puts(&out, command ? name.len ? "" : "." : name.len ? ".../" : "...");
		if (name.len)
			fz_buf_add(&out, name.at, name.len);
		if (command)
			note_need(scrubber, name);
		rest = fz_span_after(text, path);
	}
	fz_buf_add(&out, rest.at, rest.len);
	return out;
}

static jv
scrub_text(struct scrubber *scrubber, jv string, bool command)
{
	struct fz_span text = { jv_string_value(string), jv_string_length_bytes(jv_copy(string)) };
	struct fz_buf out = without_paths(scrubber, text, command);

	if (scrubber->users && !command)
		fz_substitute(&out, &(struct fz_pattern){ .regex = scrubber->users }, "USER");
	jv_free(string);
	string = fz_json_text(out.data, out.len);
	fz_buf_free(&out);
	return string;
}

/* Takes the value. */
static jv
scrub(struct scrubber *scrubber, jv value, bool command)
{
	FZ_PATTERN(program, "\\A(?:original_)?(?:code|code_b64|stdin|files|environment)\\z");
	FZ_PATTERN(runs, "\\A(?:command|transform|env_values|copy)\\z");

	if (jv_get_kind(value) == JV_KIND_STRING)
		return scrub_text(scrubber, value, command);
	if (jv_get_kind(value) != JV_KIND_OBJECT && jv_get_kind(value) != JV_KIND_ARRAY)
		return value;

	jv keys = jv_keys_unsorted(jv_copy(value));

	FZ_EACH (key, keys, "") {
		struct fz_span name = fz_span_of(key.text);
		jv item = jv_get(jv_copy(value), jv_copy(key.json));

		if (command || !fz_matches(&program, name, NULL))
			item = scrub(scrubber, item, command || fz_matches(&runs, name, NULL));
		value = jv_set(value, jv_copy(key.json), item);
	}
	jv_free(keys);
	return value;
}

/* The reader has the target on PATH, and the parts that -B names lie beside it. */
static jv
with_bare_target(jv run)
{
	const char *path = fz_json_string(run, "command.0");

	if (!path)
		return run;
	char *parts = fz_format("-B%.*s", (int)(basename(path) - path), path);
	jv words = jv_array();

	FZ_EACH (word, run, "command")
		words = jv_array_append(words, !word.index ? jv_string(basename(path))
		                               : fz_json_is(word.json, "", parts)
		                                       ? jv_string(FZ_OWN_PARTS)
		                                       : jv_copy(word.json));
	fz_json_set(&run, "command", words);
	free(parts);
	return run;
}

struct fz_record *
fz_public_record(const struct fz_record *finding)
{
	struct scrubber scrubber = scrubber_for(finding);
	jv run = scrub(&scrubber, with_bare_target(fz_json(finding->json, "run")), false);
	jv needs = jv_string(fz_buf_text(&scrubber.needs));
	jv json =
		scrub(&scrubber, jv_object_delete(jv_copy(finding->json), jv_string("run")), false);
	struct fz_record *public = fz_record_new();

	if (jv_get_kind(run) == JV_KIND_OBJECT)
		fz_json_set(&run, "needs", jv_copy(needs));
	jv_free(public->json);
	public->json = jv_object_set(json, jv_string("run"), run);
	fz_buf_cut(&public->line, 0);
	fz_buf_dump(&public->line, public->json);
	jv_free(needs);
	fz_regex_free(scrubber.paths);
	if (scrubber.users)
		fz_regex_free(scrubber.users);
	fz_buf_free(&scrubber.needs);
	fz_map_free(&scrubber.needed);
	return public;
}
