/* A finding as shell text that runs the plain target. fz never executes it. */
#include "report/tracker.h"

#include "core/pattern.h"
#include "syntax/syntax.h"

#include <math.h>

enum { LEAST_SECONDS = 2, MOST_SECONDS = 3600 };

char *
fz_program_file(const struct fz_record *finding)
{
	FZ_PATTERN(harmless, "\\A[A-Za-z0-9_][A-Za-z0-9_.+-]{0,98}\\z");
	const char *name = fz_get(finding, "run.file");

	if (fz_matches(&harmless, fz_span_of(name), NULL))
		return fz_format("%s", name);

	const fz_strings *suffixes = &fz_language(fz_get(finding, "lang"))->suffixes;
	return suffixes->len ? fz_format("prog.%s", suffixes->at[0]) : fz_format("prog");
}

/* A command that prints these bytes, itself in printable ASCII. */
static void
add_printf(struct fz_buf *out, const char *bytes, size_t len)
{
	fz_buf_puts(out, "printf '");
	for (size_t at = 0; at < len; at++) {
		unsigned char c = bytes[at];

		if (c == '\n' || c == '\t')
			fz_buf_puts(out, c == '\n' ? "\\n" : "\\t");
		else if (c == '%' || c == '\\')
			fz_buf_printf(out, "%c%c", c, c);
		else if (c < ' ' || c > '~' || c == '\'' || (c == '-' && !at))
			fz_buf_printf(out, "\\%03o", c);
		else
			fz_buf_putc(out, (char)c);
	}
	fz_buf_putc(out, '\'');
}

static void
add_word(struct fz_buf *out, const char *before, const char *word)
{
	struct fz_buf shown = { 0 };

	fz_buf_puts(out, before);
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

static bool
is_variable(const char *name)
{
	FZ_PATTERN(variable, "\\A[A-Za-z_][A-Za-z_0-9]*\\z");

	return name && fz_matches(&variable, fz_span_of(name), NULL);
}

fz_strings
fz_recorded_variables(const struct fz_record *finding)
{
	static const char *const paths[] = { "run.environment", "run.env_values" };
	fz_strings entries = { 0 };

	for (size_t i = 0; i < FZ_COUNT(paths); i++) {
		jv values = fz_peek(finding->json, paths[i]);

		if (jv_get_kind(values) != JV_KIND_OBJECT)
			continue;
		jv_object_foreach (values, name, value) {
			if (is_variable(jv_string_value(name)) && fz_json_string(value, ""))
				FZ_PUSH(entries, fz_format("%s=%s", jv_string_value(name),
				                           jv_string_value(value)));
			jv_free(name);
			jv_free(value);
		}
	}
	return entries;
}

char *
fz_unrecorded_variables(const struct fz_record *finding)
{
	jv values = fz_peek(finding->json, "run.env_values");
	struct fz_buf out = { 0 };

	FZ_EACH (name, finding->json, "run.env")
		if (name.text && !(is_variable(name.text) && fz_json_string(values, name.text)))
			fz_buf_printf(&out, "%s%s", out.len ? " " : "", name.text);
	return out.data;
}

/*
 * The arguments of env(1), in which the last of a name counts. Release 0.1.0 did not record what
 * the target inherited, such as PATH, so there the reader's own environment has to show through.
 */
static struct fz_buf
environment(const struct fz_record *finding)
{
	fz_strings recorded = fz_recorded_variables(finding);
	struct fz_buf out = { 0 };

	if (fz_json_has(finding->json, "run.environment")) {
		fz_buf_puts(&out, " -i HOME=\"$d\" TMPDIR=\"$d\"");
	} else if (fz_json_has(finding->json, "run.target")) {
		for (const char *const *entry = fz_default_environment; *entry; entry++)
			if (strncmp(*entry, "PATH=", 5) != 0)
				add_word(&out, " ", *entry);
	}
	FZ_EACH (name, finding->json, "run.env")
		if (is_variable(name.text))
			fz_buf_printf(&out, " ${%1$s+\"%1$s=$%1$s\"}", name.text);
	for (size_t i = 0; i < recorded.len; i++)
		add_word(&out, " ", recorded.at[i]);
	fz_strings_free(&recorded);
	return out;
}

/* For a reader elsewhere: only what the target was given on purpose, as assignments. */
static struct fz_buf
public_environment(const struct fz_record *finding)
{
	jv values = fz_peek(finding->json, "run.env_values");
	const char *command = fz_dumped(fz_peek(finding->json, "run.command"))->data;
	struct fz_buf out = { 0 };

	if (strstr(command, "FZ_CWD") || strstr(command, "FZ_TARGET_DIR"))
		fz_buf_puts(&out, "FZ_CWD=. FZ_TARGET_DIR=. ");
	FZ_EACH (name, finding->json, "run.env") {
		if (is_variable(name.text) && fz_json_string(values, name.text)) {
			fz_buf_printf(&out, "%s=", name.text);
			add_word(&out, "", fz_json_string(values, name.text));
			fz_buf_putc(&out, ' ');
		}
	}
	return out;
}

/* The parts of a replay. */
struct replay {
	const struct fz_record *finding;
	struct fz_program *program; /* or NULL */
	char *file;
	bool public;
	struct fz_buf environment;
	struct fz_buf commands; /* the target, then those that it was compared with; may be empty */
};

static bool
is_callers_path(const char *word, bool first)
{
	if (!strncmp(word, "./", 2))
		return strncmp(word + 2, "@@", 2) != 0;
	return !strncmp(word, "../", 3) || (first && *word != '/' && strchr(word, '/'));
}

/* As a compiler does not, unlike the programs that an interpreter runs. */
static bool
reads_nothing(const struct replay *replay)
{
	const struct fz_language *language = fz_language_of_path(replay->file);

	return language->name && !language->interpreted;
}

/* Takes the words, which are strings. */
static void
add_invocation(struct replay *replay, jv words)
{
	enum fz_verdict verdict = fz_verdict_of(replay->finding);
	struct fz_span input = fz_stdin(replay->program);
	struct fz_buf *out = &replay->commands;
	bool named = false;

	FZ_EACH (word, words, "")
		named |= strstr(word.text, "@@") != NULL;
	if (named && input.at) {
		add_printf(out, input.at, input.len);
		fz_buf_puts(out, " | ");
	}
	if (replay->public)
		fz_buf_puts(out, fz_buf_text(&replay->environment));
	/* What fz had to stop would otherwise run, or grow, without end. */
	if (verdict == FZ_HANG || verdict == FZ_OOM) {
		double seconds =
			ceil(2 * fz_json_number(replay->finding->json, "run.ms", 5000) / 1000);

		fz_buf_printf(out, "timeout -v %.0f ",
		              fmin(fmax(seconds, LEAST_SECONDS), MOST_SECONDS));
	}
	/* env would take a command with = in it for a variable. */
	if (replay->environment.len && !replay->public)
		fz_buf_printf(out, "env \"$@\" %s",
		              strchr(fz_json_string(words, "0"), '=') ? "/usr/bin/nice -n 0 " : "");
	FZ_EACH (word, words, "") {
		struct fz_buf filled = { 0 };

		fz_buf_puts(out, word.index ? " " : "");
		fz_buf_puts(&filled, word.text);
		fz_buf_replace(&filled, "@@", replay->file);
		if (replay->public && !strcmp(word.text, FZ_OWN_PARTS)) {
			add_word(out, "-B\"$(dirname \"$(command -v ", fz_json_string(words, "0"));
			fz_buf_puts(out, ")\")\"/");
		} else {
			bool callers = !replay->public && is_callers_path(word.text, !word.index);

			add_word(out, callers ? "\"$FZ_CWD\"/" : "", filled.data);
		}
		fz_buf_free(&filled);
	}
	if (!named || (!input.at && !(replay->public && reads_nothing(replay))))
		fz_buf_printf(out, " <%s", named ? "/dev/null" : replay->file);
	jv_free(words);
}

static struct replay
replay_of(const struct fz_record *finding, bool public)
{
	struct replay replay = { finding, fz_program_of(finding, NULL), fz_program_file(finding),
		                 public,
		                 .environment = public ? public_environment(finding)
		                                       : environment(finding) };
	bool has_command = false;

	FZ_EACH (word, finding->json, "run.command")
		has_command = word.text && (has_command || !word.index);
	if (!has_command || !replay.program)
		return replay;
	add_invocation(&replay, fz_json(finding->json, "run.command"));
	FZ_EACH (other, finding->json, "run.others") {
		const char *script = fz_json_string(other.json, "command");
		const char *transform = fz_json_string(other.json, "transform");

		if (!script)
			continue;
		fz_buf_puts(&replay.commands, "; echo; echo ---; ");
		if (transform) {
			add_invocation(&replay, fz_pack("[sh, %s, %s]", "-c", transform));
			fz_buf_printf(&replay.commands, " >%1$s.new; mv %1$s.new %1$s; ",
			              replay.file);
		}
		add_invocation(&replay, fz_pack("[sh, %s, %s]", "-c", script));
	}
	return replay;
}

static void
replay_free(struct replay *replay)
{
	fz_program_free(replay->program);
	free(replay->file);
	fz_buf_free(&replay->environment);
	fz_buf_free(&replay->commands);
}

static void
add_file(struct fz_buf *out, const char *name, struct fz_span bytes)
{
	if (strchr(name, '/')) {
		char *folder = fz_copy(name, strrchr(name, '/') - name);

		add_word(out, "mkdir -p ./", folder);
		fz_buf_puts(out, "; ");
		free(folder);
	}
	add_printf(out, bytes.at, bytes.len);
	add_word(out, " >", name);
	fz_buf_puts(out, "; ");
}

static void
add_build_check(struct fz_buf *out, const struct fz_record *finding, const char *separator)
{
	const char *path = fz_get(finding, "run.target.path");
	const char *sum = fz_get(finding, "run.target.sha256");

	if (!path || !sum || strspn(sum, "0123456789abcdef") != strlen(sum))
		return;
	add_word(out, "sha256sum <", path);
	fz_buf_printf(out,
	              " | grep -q %s || echo 'The target has changed since this was found.' >&2%s",
	              sum, separator);
}

/* Up to where the scratch folder is the current one, and has what --copy put there. */
static void
add_preamble(struct fz_buf *out, const struct replay *replay, const char *separator)
{
	/* For records of 0.1.0, which do not say where these were. */
	if (strstr(replay->commands.data, "FZ_CWD"))
		fz_buf_printf(out, "export FZ_CWD=\"$PWD\"%s", separator);
	if (strstr(replay->commands.data, "FZ_TARGET_DIR"))
		fz_buf_printf(out, "export FZ_TARGET_DIR=\"${FZ_TARGET_DIR:-$PWD}\"%s", separator);
	add_build_check(out, replay->finding, separator);
	/* The assignment fails with mktemp, where cd "" would stay in the caller's folder. */
	fz_buf_printf(out, "d=$(mktemp -d) && cd \"$d\" || exit%s", separator);
	if (replay->environment.len)
		fz_buf_printf(out, "set --%s%s", replay->environment.data, separator);
	FZ_EACH (path, replay->finding->json, "run.copy") {
		if (path.text && *path.text == '/') {
			add_word(out, "cp -RL ", path.text);
			fz_buf_printf(out, " .%s", separator);
		}
	}
}

char *
fz_replay_command(const struct fz_record *finding)
{
	struct replay replay = replay_of(finding, false);
	struct fz_buf out = { 0 };

	if (replay.commands.len) {
		fz_buf_putc(&out, '(');
		add_preamble(&out, &replay, "; ");
		for (const struct fz_file *file = fz_files(replay.program); file->path; file++)
			add_file(&out, file->path, file->text);
		add_file(&out, replay.file, fz_buf_span(fz_code(replay.program)));
		fz_buf_printf(&out, "%s)", replay.commands.data);
	}
	replay_free(&replay);
	return out.data;
}

/* Text that a terminal passes on unchanged is easier to read as a here-document. */
static void
add_legible_file(struct fz_buf *out, const char *name, struct fz_span bytes)
{
	FZ_PATTERN(awkward, "\\t|```|^EOF$|(?<!\\n)\\z");
	struct fz_buf shown = { 0 };

	fz_buf_printable(&shown, bytes.at, bytes.len);
	if (shown.len != bytes.len || strchr(name, '/') || fz_matches(&awkward, bytes, NULL)) {
		add_file(out, name, bytes);
	} else {
		add_word(out, "cat >", name);
		fz_buf_printf(out, " <<'EOF'\n%sEOF\n", shown.data);
	}
	fz_buf_free(&shown);
}

char *
fz_paste_command(const struct fz_record *finding)
{
	struct replay replay = replay_of(finding, true);
	struct fz_buf out = { 0 };

	if (replay.commands.len) {
		char *own = fz_by_rules(fz_form_of(finding), "commands", replay.commands.data);

		for (const struct fz_file *file = fz_files(replay.program); file->path; file++)
			add_legible_file(&out, file->path, file->text);
		add_legible_file(&out, replay.file, fz_buf_span(fz_code(replay.program)));
		fz_buf_puts(&out, own ? own : replay.commands.data);
		free(own);
	}
	replay_free(&replay);
	return out.data;
}

/* Takes the path. */
static bool
save(char *path, struct fz_span bytes)
{
	char *folder = fz_copy(path, basename(path) - path);
	bool ok = fz_make_folders(folder) && fz_write_file(path, bytes.at, bytes.len);

	free(path);
	free(folder);
	return ok;
}

bool
fz_write_reproducer(const struct fz_record *finding, const char *path)
{
	static const char script_start[] =
		"#!/bin/sh\n"
		"# Runs the target, with no sandbox, on a copy of the folder of this name.\n"
		"source=$(realpath -- \"${0%.sh}\") || exit\n";
	struct replay replay = replay_of(finding, false);
	struct fz_buf script = { 0 };
	bool ok = true;

	if (replay.program) {
		for (const struct fz_file *file = fz_files(replay.program); file->path; file++)
			ok = ok && save(fz_format("%s/%s", path, file->path), file->text);
		ok = ok && save(fz_format("%s/%s", path, replay.file),
		                fz_buf_span(fz_code(replay.program)));
	}
	if (ok && replay.commands.len) {
		fz_buf_puts(&script, script_start);
		add_preamble(&script, &replay, "\n");
		fz_buf_puts(&script, "trap 'rm -rf \"$d\"' EXIT\ncp -R \"$source/.\" . || exit\n");
		fz_buf_line(&script, fz_buf_span(&replay.commands));
		ok = save(fz_format("%s.sh", path), fz_buf_span(&script));
	}
	fz_buf_free(&script);
	replay_free(&replay);
	return ok;
}

char *
fz_reproducer_command(const char *path)
{
	char *script = fz_format("%s%s.sh", *path == '-' || *path == '+' ? "./" : "", path);
	struct fz_buf out = { 0 };

	add_word(&out, "sh ", script);
	free(script);
	return out.data;
}
