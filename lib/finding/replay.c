/* A finding as shell text that runs the plain target. fz never executes it. */
#include "finding/finding.h"

#include "core/pattern.h"
#include "text/text.h"

#include <math.h>

enum { LEAST_SECONDS = 2, MOST_SECONDS = 3600 };

char *
fz_program_file(const struct fz_record *finding)
{
	const char *name = fz_get(finding, "run.file");
	bool harmless = name && fz_is_word_byte(*name) && strlen(name) < 100;

	for (const char *c = name; harmless && *c; c++)
		harmless = *c != '$' && *c > ' ' && (fz_is_word_byte(*c) || strchr(".+-", *c)) &&
		           !(*c & 0x80);
	if (harmless)
		return fz_format("%s", name);

	const char *suffixes = fz_language(fz_get(finding, "lang"))->suffixes;
	if (!*suffixes)
		return fz_format("prog");
	return fz_format("prog.%.*s", (int)strcspn(suffixes + 1, " "), suffixes + 1);
}

/* A command that prints these bytes, itself in printable ASCII. */
static void
add_printf(struct fz_buf *out, const char *bytes, size_t len)
{
	fz_buf_puts(out, "printf '");
	for (size_t at = 0; at < len; at++) {
		unsigned char c = bytes[at];

		if (c == '\n' || c == '\t') {
			fz_buf_puts(out, c == '\n' ? "\\n" : "\\t");
		} else if (c < ' ' || c > '~' || c == '\'' || (c == '-' && !at)) {
			fz_buf_printf(out, "\\%03o", c);
		} else {
			if (c == '%' || c == '\\')
				fz_buf_putc(out, (char)c);
			fz_buf_putc(out, (char)c);
		}
	}
	fz_buf_putc(out, '\'');
}

static void
add_word(struct fz_buf *out, const char *word)
{
	struct fz_buf shown = { 0 };

	fz_buf_printable(&shown, word, strlen(word));
	if (shown.len == strlen(word) && !strpbrk(word, "\n\t")) {
		fz_buf_shell(out, word);
	} else {
		fz_buf_puts(out, "\"$(");
		add_printf(out, word, strlen(word));
		fz_buf_puts(out, ")\"");
	}
	fz_buf_free(&shown);
}

/* Returns whether the word names the program's file. */
static bool
add_argument(struct fz_buf *out, const char *word, const char *file)
{
	struct fz_buf filled = { 0 };

	fz_buf_puts(&filled, word);
	fz_buf_replace(&filled, "@@", file);
	add_word(out, filled.data);
	fz_buf_free(&filled);
	return strstr(word, "@@");
}

/* NULL too if sh could not set it. */
static const char *
recorded_value(const struct fz_record *finding, const char *name)
{
	FZ_PATTERN(variable, "\\A[A-Za-z_][A-Za-z_0-9]*\\z");

	if (!name || !fz_matches(&variable, fz_span_of(name), NULL))
		return NULL;
	char *path = fz_format("run.env_values.%s", name);
	const char *value = fz_get(finding, path);
	free(path);
	return value;
}

char *
fz_unrecorded_variables(const struct fz_record *finding)
{
	jv names = fz_json_array(finding->json, "run.env");
	struct fz_buf out = { 0 };

	jv_array_foreach (names, i, item) {
		const char *name = fz_json_string(item, "");

		if (name && !recorded_value(finding, name))
			fz_buf_printf(&out, "%s%s", out.len ? " " : "", name);
		jv_free(item);
	}
	jv_free(names);
	return out.data;
}

/* Before the command, so that they change nothing else in the replay. */
static void
add_variables(struct fz_buf *out, const struct fz_record *finding)
{
	jv names = fz_json_array(finding->json, "run.env");

	jv_array_foreach (names, i, item) {
		const char *name = fz_json_string(item, ""), *value = recorded_value(finding, name);

		if (value) {
			fz_buf_printf(out, "%s=", name);
			add_word(out, value);
			fz_buf_putc(out, ' ');
		}
		jv_free(item);
	}
	jv_free(names);
}

static bool
is_callers_path(const char *word, bool first)
{
	return !strncmp(word, "./", 2) || !strncmp(word, "../", 3) ||
	       (first && *word != '/' && strchr(word, '/'));
}

static void
add_invocation(struct fz_buf *out, const struct fz_record *finding, jv words, const char *file)
{
	enum fz_verdict verdict = fz_verdict_of(finding);
	jv input = fz_json(finding->json, "stdin");
	bool fed = jv_get_kind(input) == JV_KIND_STRING, named = false;
	struct fz_buf command = { 0 };

	add_variables(&command, finding);
	/* What fz had to stop would otherwise run, or grow, without end. */
	if (verdict == FZ_HANG || verdict == FZ_OOM) {
		double seconds = ceil(2 * fz_json_number(finding->json, "run.ms", 5000) / 1000);

		fz_buf_printf(&command, "timeout -v %.0f ",
		              fmin(fmax(seconds, LEAST_SECONDS), MOST_SECONDS));
	}
	jv_array_foreach (words, i, value) {
		const char *word = jv_string_value(value);

		if (i)
			fz_buf_putc(&command, ' ');
		if (is_callers_path(word, !i) && strncmp(word, "./@@", 4) != 0)
			fz_buf_puts(&command, "\"$FZ_CWD\"/");
		named |= add_argument(&command, word, file);
		jv_free(value);
	}
	if (named && fed) {
		add_printf(out, jv_string_value(input), jv_string_length_bytes(jv_copy(input)));
		fz_buf_printf(out, " | %s", command.data);
	} else {
		fz_buf_printf(out, "%s <%s", command.data, named ? "/dev/null" : file);
	}
	fz_buf_free(&command);
	jv_free(input);
}

static bool
all_strings(jv words)
{
	bool ok = jv_array_length(jv_copy(words)) > 0;

	jv_array_foreach (words, i, word) {
		ok = ok && jv_get_kind(word) == JV_KIND_STRING;
		jv_free(word);
	}
	return ok;
}

static void
add_script(struct fz_buf *out, const struct fz_record *finding, const char *script,
           const char *file)
{
	jv words = JV_ARRAY(jv_string("sh"), jv_string("-c"), jv_string(script));

	add_invocation(out, finding, words, file);
	jv_free(words);
}

/* The target, then the commands that it was compared with. Nothing if none was recorded. */
static struct fz_buf
invocations(const struct fz_record *finding, const char *file)
{
	jv words = fz_json_array(finding->json, "run.command");
	jv others = fz_json_array(finding->json, "run.others");
	struct fz_buf out = { 0 };

	if (all_strings(words))
		add_invocation(&out, finding, words, file);
	jv_array_foreach (others, i, other) {
		const char *script = fz_json_string(other, "command");
		const char *transform = fz_json_string(other, "transform");

		if (script && out.len) {
			fz_buf_puts(&out, "; echo; echo ---; ");
			if (transform) {
				add_script(&out, finding, transform, file);
				fz_buf_printf(&out, " >%s.new; mv %s.new %s; ", file, file, file);
			}
			add_script(&out, finding, script, file);
		}
		jv_free(other);
	}
	jv_free(words);
	jv_free(others);
	return out;
}

static char *
folder_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? fz_copy(path, slash - path) : NULL;
}

static void
add_file(struct fz_buf *out, const char *name, const char *bytes, size_t len)
{
	char *folder = folder_of(name);

	if (folder) {
		fz_buf_puts(out, "mkdir -p ./");
		add_word(out, folder);
		fz_buf_puts(out, "; ");
	}
	add_printf(out, bytes, len);
	fz_buf_puts(out, " >");
	add_word(out, name);
	fz_buf_puts(out, "; ");
	free(folder);
}

/* Up to where the scratch folder is the current one, and has what --copy put there. */
static void
add_preamble(struct fz_buf *out, const struct fz_record *finding, const char *commands,
             const char *separator)
{
	jv copies = fz_json_array(finding->json, "run.copy");

	if (strstr(commands, "FZ_CWD"))
		fz_buf_printf(out, "export FZ_CWD=\"$PWD\"%s", separator);
	if (strstr(commands, "FZ_TARGET_DIR")) /* records do not say where that was */
		fz_buf_printf(out, "export FZ_TARGET_DIR=\"${FZ_TARGET_DIR:-$PWD}\"%s", separator);
	/* The assignment fails with mktemp, where cd "" would stay in the caller's folder. */
	fz_buf_printf(out, "d=$(mktemp -d) && cd \"$d\" || exit%s", separator);
	jv_array_foreach (copies, i, copy) {
		const char *path = fz_json_string(copy, "");

		if (path && *path == '/') {
			fz_buf_puts(out, "cp -RL ");
			add_word(out, path);
			fz_buf_printf(out, " .%s", separator);
		}
		jv_free(copy);
	}
	jv_free(copies);
}

char *
fz_replay_command(const struct fz_record *finding)
{
	char *file = fz_program_file(finding);
	struct fz_buf out = { 0 }, commands = invocations(finding, file);
	struct fz_program *program = fz_program_of(finding, NULL);

	if (program && commands.len) {
		fz_buf_putc(&out, '(');
		add_preamble(&out, finding, commands.data, "; ");
		for (const struct fz_file *other = fz_files(program); other->path; other++)
			add_file(&out, other->path, other->text.at, other->text.len);
		add_file(&out, file, fz_code(program)->data, fz_code(program)->len);
		fz_buf_printf(&out, "%s)", commands.data);
	}
	fz_program_free(program);
	fz_buf_free(&commands);
	free(file);
	return out.data;
}

static bool
save(const char *root, const char *name, const char *bytes, size_t len)
{
	char *path = fz_format("%s/%s", root, name), *folder = folder_of(path);
	bool ok = fz_make_folders(folder) && fz_write_file(path, bytes, len);

	free(path);
	free(folder);
	return ok;
}

static bool
save_script(const struct fz_record *finding, const char *path, const char *commands)
{
	char *name = fz_format("%s.sh", path);
	struct fz_buf script = { 0 };

	fz_buf_puts(&script,
	            "#!/bin/sh\n"
	            "# Runs the target, with no sandbox, on a copy of the folder of this name.\n"
	            "source=$(realpath -- \"${0%.sh}\") || exit\n");
	add_preamble(&script, finding, commands, "\n");
	fz_buf_printf(&script, "trap 'rm -rf \"$d\"' EXIT\ncp -R \"$source/.\" . || exit\n%s\n",
	              commands);
	bool ok = fz_write_file(name, script.data, script.len);
	fz_buf_free(&script);
	free(name);
	return ok;
}

bool
fz_write_reproducer(const struct fz_record *finding, const char *path)
{
	struct fz_program *program = fz_program_of(finding, NULL);

	if (!program)
		return true;

	char *file = fz_program_file(finding);
	struct fz_buf commands = invocations(finding, file);
	bool ok = true;

	for (const struct fz_file *other = fz_files(program); other->path; other++)
		ok = ok && save(path, other->path, other->text.at, other->text.len);
	ok = ok && save(path, file, fz_code(program)->data, fz_code(program)->len) &&
	     (!commands.len || save_script(finding, path, commands.data));
	fz_program_free(program);
	fz_buf_free(&commands);
	free(file);
	return ok;
}

char *
fz_reproducer_command(const char *path)
{
	char *script = fz_format("%s%s.sh", *path == '-' || *path == '+' ? "./" : "", path);
	struct fz_buf out = { 0 };

	fz_buf_puts(&out, "sh ");
	add_word(&out, script);
	free(script);
	return out.data;
}
