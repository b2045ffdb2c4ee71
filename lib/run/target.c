/* The target: its options, from the command line and from --target. */
#include "run/target.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <unistd.h>

/* What the command line says, which each target starts from. */
static struct fz_target given = { .ext = "",
	                          .timeout = FZ_DEFAULT_TIMEOUT,
	                          .sandbox.memory = 2048,
	                          .max_output = 8192,
	                          .patience = 100,
	                          .rtol = -1,
	                          .atol = -1 };

const struct fz_option fz_target_options[] = {
	FZ_STRING(0, "target", "FILE", &given.file,
	          "the command and these options as JSON, or a compiler"),
	FZ_STRING(0, "ext", ".SUFFIX", &given.ext, "of the program's file"),
	FZ_LIST(0, "allow-flag", "REGEX", &given.allow_flag,
	        "a program's flags that @flags lets through"),
	FZ_LIST(0, "allow-ext", "REGEX", &given.allow_ext, "a program's own suffixes that count"),
	FZ_LIST(0, "override", "PREFIXES", &given.override,
	        "words that give way to a program's flag"),
	FZ_LIST(0, "env", "NAME[=VALUE]", &given.env_given, "give the target this variable"),
	FZ_LIST(0, "copy", "PATH", &given.copy_given, "copy this into the scratch folder"),
	FZ_LIST(0, "part", "FILE", &given.parts, "a file whose change makes it another build"),
	FZ_REAL(0, "timeout", "SECONDS", &given.timeout, 0.001, 1e6, "for one run (10)"),
	FZ_REAL(0, "patience", "PERCENT", &given.patience, 0, 100,
	        "of the time that slow programs get (100)"),
	FZ_FLAG(0, "skip-endless", &given.skip_endless,
	        "running out of time or memory is no finding"),
	FZ_INT(0, "memory", "MB", &given.sandbox.memory, 1, 1e8, "for one run (2048)"),
	FZ_INT(0, "max-output", "BYTES", &given.max_output, 16, 1 << 20,
	       "kept of each stream (8192)"),
	FZ_LIST(0, "crash-on", "REGEX", &given.crash_on, "output that means a crash"),
	FZ_LIST(0, "crash-form", "JSON", &given.crash_forms, "how to read the target's crash logs"),
	FZ_STRING(0, "expect", "FILTER", &given.expect_text,
	          "a jq filter that is true of a good record"),
	FZ_LIST(0, "vs", "COMMAND", &given.vs, "a command whose output must be the same"),
	FZ_STRING(0, "transform", "COMMAND", &given.transform,
	          "prints a program that must behave the same"),
	FZ_STRING(0, "normalize", "COMMAND", &given.normalize,
	          "filters each output before comparing"),
	FZ_REAL(0, "rtol", "NUMBER", &given.rtol, 0, 1e300, "relative tolerance for numbers"),
	FZ_REAL(0, "atol", "NUMBER", &given.atol, 0, 1e300, "absolute tolerance for numbers"),
	FZ_STRING(0, "guard", "COMMAND", &given.guard, "a nonzero exit vetoes a finding"),
	FZ_STRING(0, "fork-at", "main|open", &given.fork_at, "fork a stock binary after start-up"),
	FZ_FLAG(0, "skip-driver", &given.skip_driver, "fork the program that -### names instead"),
	FZ_FLAG(0, "no-fork-server", &given.cold, "start the target anew for each program"),
	FZ_LIST(0, "read", "PATH", &given.sandbox.readable,
	        "let the target read this despite the sandbox"),
	FZ_LIST(0, "hide", "GLOB", &given.sandbox.hidden, "keep the target from reading these too"),
	FZ_FLAG(0, "network", &given.sandbox.network, "let the target use the network"),
	FZ_FLAG(0, "own-tmp", &given.own_tmp, "put the scratch folder in the place of /tmp"),
	FZ_FLAG(0, "no-namespaces", &given.no_namespaces,
	        "confine with Landlock and seccomp alone"),
	FZ_FLAG(0, "no-sandbox", &given.no_sandbox, "run programs unconfined"),
	FZ_END,
};

/* The option, with its variable in `target` rather than in `given`. */
static struct fz_option
option_of(struct fz_target *target, struct fz_option option)
{
	option.to.flag = (bool *)((char *)target + ((char *)option.to.flag - (char *)&given));
	return option;
}

/* The target starts elsewhere, so ./ and ../ need a folder in front. */
static char *
anchored(const char *folder, const char *word)
{
	if (!strncmp(word, "./", 2))
		return fz_format("%s/%s", folder, word + 2);
	return strncmp(word, "../", 3) ? fz_format("%s", word) : fz_format("%s/%s", folder, word);
}

static void
set_from_file(struct fz_target *target, const struct fz_option *option, jv value,
              const char *folder)
{
	fz_strings *texts = &target->texts;
	jv_kind kind = jv_get_kind(value);
	bool is_number = option->type == FZ_O_INT || option->type == FZ_O_REAL;
	bool is_path = option->to.list == &target->copy_given ||
	               option->to.list == &target->parts ||
	               option->to.list == &target->sandbox.readable ||
	               option->to.list == &target->sandbox.hidden;

	if (kind == JV_KIND_ARRAY && option->type == FZ_O_LIST) {
		jv_array_foreach (value, i, item) {
			set_from_file(target, option, item, folder);
			jv_free(item);
		}
	} else if (kind == JV_KIND_OBJECT && option->to.list == &target->env_given) {
		jv_object_foreach (value, name, item) {
			jv text = jv_get_kind(item) == JV_KIND_STRING ? item
			                                              : jv_dump_string(item, 0);

			FZ_PUSH(*texts,
			        fz_format("%s=%s", jv_string_value(name), jv_string_value(text)));
			fz_option_set(option, texts->at[texts->len - 1]);
			jv_free(name);
			jv_free(text);
		}
	} else if (kind == JV_KIND_OBJECT && option->to.list == &target->crash_forms) {
		struct fz_buf json = { 0 };

		fz_buf_dump(&json, value);
		FZ_PUSH(*texts, json.data);
		fz_option_set(option, json.data);
	} else if (option->type == FZ_O_FLAG && (kind == JV_KIND_TRUE || kind == JV_KIND_FALSE)) {
		*option->to.flag = kind == JV_KIND_TRUE;
	} else if (kind == JV_KIND_NUMBER && is_number) {
		FZ_PUSH(*texts, fz_format("%.17g", jv_number_value(value)));
		fz_option_set(option, texts->at[texts->len - 1]);
	} else if (kind == JV_KIND_STRING && option->type != FZ_O_FLAG) {
		const char *text = jv_string_value(value);

		FZ_PUSH(*texts, is_path ? anchored(folder, text) : fz_format("%s", text));
		fz_option_set(option, texts->at[texts->len - 1]);
	} else if (kind != JV_KIND_NULL) {
		fz_die("%s: \"%s\" must be %s", target->file, option->name,
		       option->type == FZ_O_FLAG ? "true or false"
		       : is_number               ? "a number"
		                                 : "a string");
	}
}

static void
command_from_file(struct fz_target *target, jv words, const char *folder)
{
	const char *form = "\"command\" must be an array of words, as in [\"tcc\", \"-c\", \"@@\"]";

	if (jv_get_kind(words) != JV_KIND_ARRAY)
		fz_die("%s: %s", target->file, form);
	jv_array_foreach (words, i, word) {
		if (jv_get_kind(word) != JV_KIND_STRING)
			fz_die("%s: %s", target->file, form);
		FZ_PUSH(target->words, anchored(folder, jv_string_value(word)));
		jv_free(word);
	}
}

/* The command line wins over the file, except that lists add up. Gives its folder. */
static char *
load_target_file(struct fz_target *target)
{
	jv settings = fz_target_settings(target->file);
	int len = fz_is_compiler(target->file) ? 0 : (int)(basename(target->file) - target->file);
	char *beside = fz_format("%.*s.", len, target->file), *folder = realpath(beside, NULL);

	if (jv_get_kind(settings) != JV_KIND_OBJECT || !folder)
		fz_die("%s: expected a JSON object; see fz-target(5)", target->file);
	fz_note_about(target, target->words.len ? jv_null() : settings);
	jv_object_foreach (settings, key, value) {
		char *name = fz_format("%s", jv_string_value(key));

		for (char *c = name; (c = strchr(c, '_'));)
			*c = '-';
		const struct fz_option *option = fz_option_named(fz_target_options, name);
		if (!strcmp(name, "command")) {
			if (!target->words.len)
				command_from_file(target, value, folder);
		} else if (!fnmatch("@(lang|version|about|tracker|try-flag|calls)", name,
		                    FNM_EXTMATCH)) {
			/* These are for the programs that write programs and reports. */
		} else if (!option || option->to.string == &given.file) {
			fz_die("%s: unknown setting \"%s\"; see fz-target(5)", target->file, name);
		} else if (option->type == FZ_O_LIST || !fz_option_given(name)) {
			struct fz_option own = option_of(target, *option);

			set_from_file(target, &own, value, folder);
		}
		free(name);
		jv_free(key);
		jv_free(value);
	}
	jv_free(settings);
	free(beside);
	return folder;
}

static void
load_copy(struct fz_target *target, const char *path)
{
	char *root = fz_format("%s", path);

	for (size_t len = strlen(root); len > 1 && root[len - 1] == '/';)
		root[--len] = '\0';
	size_t outside = basename(root) - root;
	FTS *walk = fts_open((char *[]){ root, NULL }, FTS_LOGICAL, NULL);

	if (!strcmp(root + outside, ".."))
		fz_die("--copy %s: give the folder by its name", path);
	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		struct fz_copied file = { 0 };

		if (entry->fts_errno)
			fz_die("--copy %s: %s", entry->fts_path, strerror(entry->fts_errno));
		if (entry->fts_info != FTS_F && entry->fts_info != FTS_D)
			continue;
		if (entry->fts_info == FTS_F && !fz_read_file(&file.bytes, entry->fts_path))
			fz_die("--copy %s: %s", entry->fts_path, strerror(errno));
		file.path = fz_format("%s%s", entry->fts_path + outside,
		                      entry->fts_info == FTS_D ? "/" : "");
		file.mode = entry->fts_statp->st_mode & 0777;
		FZ_PUSH(target->copies, file);
	}
	if (!walk)
		fz_die("--copy '%s': %s", path, strerror(errno));
	fts_close(walk);
	FZ_PUSH(target->copy_paths, *root == '/' ? fz_format("%s", root)
	                                         : fz_format("%s/%s", target->sandbox.cwd, root));
	free(root);
}

static struct fz_target *
copy_of_given(void)
{
	struct fz_target *target = fz_alloc(1, sizeof *target);

	*target = given;
	for (const struct fz_option *option = fz_target_options; option->name; option++) {
		if (option->type != FZ_O_LIST)
			continue;
		fz_strings *list = option_of(target, *option).to.list;

		*list = (fz_strings){ 0 };
		for (size_t i = 0; i < option->to.list->len; i++)
			FZ_PUSH(*list, option->to.list->at[i]);
	}
	return target;
}

struct fz_target *
fz_target_open(char **command)
{
	struct fz_target *target = copy_of_given();

	if (!(target->sandbox.cwd = getcwd(NULL, 0)))
		fz_die("cannot tell the current folder: %s", strerror(errno));
	for (; *command; command++)
		FZ_PUSH(target->words, anchored(target->sandbox.cwd, *command));
	char *folder = target->file ? load_target_file(target) : NULL;

	if (!target->file)
		fz_note_about(target, jv_null());
	if (!target->words.len)
		fz_die("no command to run: put it after --, or give --target FILE");
	if (strchr(target->ext, '/'))
		fz_die("--ext %s: expected a suffix, such as .c", target->ext);

	FZ_PUSH(target->texts, fz_file_name(target, NULL));
	target->ext = target->texts.at[target->texts.len - 1] + strlen("prog");
	target->tolerant = target->rtol >= 0 || target->atol >= 0;
	target->rtol = FZ_MAX(target->rtol, 0);
	target->atol = FZ_MAX(target->atol, 0);

	fz_make_environment(target, folder);
	free(folder);
	for (size_t i = 0; i < target->copy_given.len; i++)
		load_copy(target, target->copy_given.at[i]);
	fz_prepare_flags(target);
	for (size_t i = 0; i < target->sandbox.readable.len; i++)
		if (access(target->sandbox.readable.at[i], F_OK) < 0)
			fz_die("--read %s: %s", target->sandbox.readable.at[i], strerror(errno));
	target->forms = fz_forms(&target->crash_on, &target->crash_forms);
	if (target->expect_text)
		target->expect = fz_filter("--expect", target->expect_text);
	fz_identify(target);
	if (target->own_tmp && !target->no_sandbox &&
	    !strncmp(target->sandbox.executable, "/tmp/", 5))
		fz_die("--own-tmp would hide %s; move it out of /tmp", target->sandbox.executable);
	if (!target->no_sandbox)
		fz_require_landlock();
	return target;
}

void
fz_target_free(struct fz_target *target)
{
	fz_strings *owned[] = { &target->words, &target->copy_paths, &target->texts,
		                &target->env,   &target->env_names,  &target->env_shown };

	for (size_t i = 0; i < FZ_COUNT(owned); i++)
		fz_strings_free(owned[i]);
	for (const struct fz_option *option = fz_target_options; option->name; option++)
		if (option->type == FZ_O_LIST)
			free(option_of(target, *option).to.list->at);
	for (size_t i = 0; i < target->copies.len; i++) {
		free(target->copies.at[i].path);
		fz_buf_free(&target->copies.at[i].bytes);
	}
	while (target->allowed_flags.len)
		fz_regex_free(target->allowed_flags.at[--target->allowed_flags.len]);
	while (target->allowed_exts.len)
		fz_regex_free(target->allowed_exts.at[--target->allowed_exts.len]);
	free(target->allowed_flags.at);
	free(target->allowed_exts.at);
	fz_buf_free(&target->about);
	fz_forms_free(target->forms);
	fz_filter_free(target->expect);
	free(target->copies.at);
	free(target->sandbox.cwd);
	free(target->sandbox.executable);
	free(target);
}
