/* The target: its options, from the command line and from --target. */
#include "core/pattern.h"
#include "run/private.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

static struct fz_target target = { .ext = "",
	                           .timeout = 10,
	                           .memory = 2048,
	                           .max_output = 8192,
	                           .patience = 100,
	                           .rtol = -1,
	                           .atol = -1 };
static const char *target_file;
static fz_strings env_given, copy_given, crash_on_given;

const struct fz_option fz_target_options[] = {
	FZ_STRING(0, "target", "FILE", &target_file, "the command and these options, as JSON"),
	FZ_STRING(0, "ext", ".SUFFIX", &target.ext, "of the program's file"),
	FZ_LIST(0, "env", "NAME[=VALUE]", &env_given, "give the target this variable"),
	FZ_LIST(0, "copy", "PATH", &copy_given, "copy this into the scratch folder"),
	FZ_REAL(0, "timeout", "SECONDS", &target.timeout, 0.001, 1e6, "for one run (10)"),
	FZ_REAL(0, "patience", "PERCENT", &target.patience, 0, 100,
	        "of the time that slow programs get (100)"),
	FZ_INT(0, "memory", "MB", &target.memory, 1, 1e8, "for one run (2048)"),
	FZ_INT(0, "max-output", "BYTES", &target.max_output, 16, 1 << 20,
	       "kept of each stream (8192)"),
	FZ_LIST(0, "crash-on", "REGEX", &crash_on_given, "output that means a crash"),
	FZ_STRING(0, "expect", "FILTER", &target.expect_text,
	          "a jq filter that is true of a good record"),
	FZ_LIST(0, "vs", "COMMAND", &target.vs, "a command whose output must be the same"),
	FZ_STRING(0, "transform", "COMMAND", &target.transform,
	          "prints a program that must behave the same"),
	FZ_STRING(0, "normalize", "COMMAND", &target.normalize,
	          "filters each output before comparing"),
	FZ_REAL(0, "rtol", "NUMBER", &target.rtol, 0, 1e300, "relative tolerance for numbers"),
	FZ_REAL(0, "atol", "NUMBER", &target.atol, 0, 1e300, "absolute tolerance for numbers"),
	FZ_STRING(0, "guard", "COMMAND", &target.guard, "a nonzero exit vetoes a finding"),
	FZ_FLAG(0, "no-fork-server", &target.cold, "start the target anew for each program"),
	FZ_LIST(0, "read", "PATH", &target.readable,
	        "let the target read this despite the sandbox"),
	FZ_FLAG(0, "network", &target.network, "let the target use the network"),
	FZ_FLAG(0, "own-tmp", &target.own_tmp, "put the scratch folder in the place of /tmp"),
	FZ_FLAG(0, "no-namespaces", &target.no_namespaces,
	        "confine with Landlock and seccomp alone"),
	FZ_FLAG(0, "no-sandbox", &target.no_sandbox, "run programs unconfined"),
	FZ_END,
};

/* The target starts elsewhere, so ./ and ../ need a folder in front. */
static char *
anchored(const char *folder, const char *word)
{
	if (!strncmp(word, "./", 2))
		return fz_format("%s/%s", folder, word + 2);
	return strncmp(word, "../", 3) ? fz_format("%s", word) : fz_format("%s/%s", folder, word);
}

static void
set_from_file(const struct fz_option *option, jv value, const char *folder)
{
	static fz_strings kept; /* options point into these */
	jv_kind kind = jv_get_kind(value);
	bool is_number = option->type == FZ_O_INT || option->type == FZ_O_REAL;
	bool is_path = option->to.list == &copy_given || option->to.list == &target.readable;

	if (kind == JV_KIND_ARRAY && option->type == FZ_O_LIST) {
		jv_array_foreach (value, i, item) {
			set_from_file(option, item, folder);
			jv_free(item);
		}
	} else if (kind == JV_KIND_OBJECT && option->to.list == &env_given) {
		jv_object_foreach (value, name, item) {
			jv text = jv_get_kind(item) == JV_KIND_STRING ? item
			                                              : jv_dump_string(item, 0);

			FZ_PUSH(env_given,
			        fz_format("%s=%s", jv_string_value(name), jv_string_value(text)));
			jv_free(name);
			jv_free(text);
		}
	} else if (option->type == FZ_O_FLAG && (kind == JV_KIND_TRUE || kind == JV_KIND_FALSE)) {
		*option->to.flag = kind == JV_KIND_TRUE;
	} else if (kind == JV_KIND_NUMBER && is_number) {
		FZ_PUSH(kept, fz_format("%.17g", jv_number_value(value)));
		fz_option_set(option, kept.at[kept.len - 1]);
	} else if (kind == JV_KIND_STRING && option->type != FZ_O_FLAG) {
		const char *text = jv_string_value(value);

		FZ_PUSH(kept, is_path ? anchored(folder, text) : fz_format("%s", text));
		fz_option_set(option, kept.at[kept.len - 1]);
	} else if (kind != JV_KIND_NULL) {
		fz_die("%s: \"%s\" must be %s", target_file, option->name,
		       option->type == FZ_O_FLAG ? "true or false"
		       : is_number               ? "a number"
		                                 : "a string");
	}
}

static void
command_from_file(jv words, const char *folder)
{
	const char *form = "\"command\" must be an array of words, as in [\"tcc\", \"-c\", \"@@\"]";

	if (jv_get_kind(words) != JV_KIND_ARRAY)
		fz_die("%s: %s", target_file, form);
	jv_array_foreach (words, i, word) {
		if (jv_get_kind(word) != JV_KIND_STRING)
			fz_die("%s: %s", target_file, form);
		FZ_PUSH(target.words, anchored(folder, jv_string_value(word)));
		jv_free(word);
	}
}

/* The command line wins over the file, except that lists add up. */
static void
load_target_file(void)
{
	jv settings = fz_load_json(target_file);
	char *beside = fz_format("%.*s.", (int)(basename(target_file) - target_file), target_file);
	char *folder = realpath(beside, NULL);

	if (jv_get_kind(settings) != JV_KIND_OBJECT || !folder)
		fz_die("%s: expected a JSON object; see fz-target(5)", target_file);
	jv_object_foreach (settings, key, value) {
		char *name = fz_format("%s", jv_string_value(key));

		for (char *c = name; (c = strchr(c, '_'));)
			*c = '-';
		const struct fz_option *option = fz_option_named(fz_target_options, name);
		if (!strcmp(name, "command")) {
			if (!target.words.len)
				command_from_file(value, folder);
		} else if (!option || option->to.string == &target_file) {
			fz_die("%s: unknown setting \"%s\"; see fz-target(5)", target_file, name);
		} else if (option->type == FZ_O_LIST || !fz_option_given(name)) {
			set_from_file(option, value, folder);
		}
		free(name);
		jv_free(key);
		jv_free(value);
	}
	FZ_PUSH(target.env, fz_format("FZ_TARGET_DIR=%s", folder));
	jv_free(settings);
	free(beside);
	free(folder);
}

static bool
is_key(const char *name)
{
	return !fnmatch("@(@(OPENAI|ANTHROPIC|OPENROUTER|GEMINI|OLLAMA|FZ|BUGZILLA)_API_KEY|"
	                "@(GH|GITHUB|GH_ENTERPRISE|GITLAB)_TOKEN)",
	                name, FNM_EXTMATCH);
}

/* Records get published, so they keep only a small number, a switch or a usual kind of option. */
static bool
is_harmless(const char *entry)
{
	FZ_PATTERN(setting, "\\A(?:\\w+=(?:\\d{0,3}|(?i:true|false|on|off|yes|no))\\z|"
	                    "(?:\\w*(?:OPTIONS|OPTS|FLAGS|DEBUG|\\wPATH)|LANG|LC_\\w+|TZ)=)");
	FZ_PATTERN(secret,
	           "(?i)key|token|secret|passw|pwd|(?:pass|pin)=|auth|credential|cookie|://|@");

	return fz_matches(&setting, fz_span_of(entry), NULL) &&
	       !fz_matches(&secret, fz_span_of(entry), NULL);
}

static bool
is_listed(const fz_strings *names, const char *name)
{
	for (size_t i = 0; i < names->len; i++)
		if (!strcmp(names->at[i], name))
			return true;
	return false;
}

/* Of two entries with one name, the first counts. */
static void
make_environment(void)
{
	static const char *const inherited[] = {
		"PATH",      "LD_LIBRARY_PATH", "PYTHONPATH",  "NODE_PATH",        "GOROOT",
		"JAVA_HOME", "PYENV_VERSION",   "RUSTUP_HOME", "RUSTUP_TOOLCHAIN",
	};

	for (size_t i = env_given.len; i-- > 0;) {
		const char *entry = env_given.at[i];
		char *name = fz_copy(entry, strcspn(entry, "="));

		if (!*name || is_key(name))
			fz_die("--env %s: %s", name,
			       *name ? "keys never go to the target" : "no name");
		if (strchr(entry, '='))
			FZ_PUSH(target.env, fz_format("%s", entry));
		else if (getenv(name))
			FZ_PUSH(target.env, fz_format("%s=%s", name, getenv(name)));
		if (is_listed(&target.env_names, name)) {
			free(name);
			continue;
		}
		FZ_PUSH(target.env_names, name);
		if (is_harmless(entry))
			FZ_PUSH(target.env_shown, fz_format("%s", entry));
	}
	for (size_t i = 0; i < FZ_COUNT(inherited); i++)
		if (fz_getenv(inherited[i]))
			FZ_PUSH(target.env, fz_format("%s=%s", inherited[i], getenv(inherited[i])));
	if (fz_getenv("HOME")) /* rustup would look in the target's HOME, the scratch folder */
		FZ_PUSH(target.env, fz_format("RUSTUP_HOME=%s/.rustup", getenv("HOME")));
	FZ_PUSH(target.env, fz_format("FZ_CWD=%s", target.cwd));
}

static void
load_copy(const char *given)
{
	char *root = fz_format("%s", given);

	for (size_t len = strlen(root); len > 1 && root[len - 1] == '/';)
		root[--len] = '\0';
	size_t outside = basename(root) - root;
	FTS *walk = fts_open((char *[]){ root, NULL }, FTS_LOGICAL, NULL);

	if (!strcmp(root + outside, ".."))
		fz_die("--copy %s: give the folder by its name", given);
	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		struct fz_extra_file file = { 0 };

		if (entry->fts_errno)
			fz_die("--copy %s: %s", entry->fts_path, strerror(entry->fts_errno));
		if (entry->fts_info != FTS_F)
			continue;
		if (!fz_read_file(&file.bytes, entry->fts_path))
			fz_die("--copy %s: %s", entry->fts_path, strerror(errno));
		file.path = fz_format("%s", entry->fts_path + outside);
		file.mode = entry->fts_statp->st_mode & 0777;
		FZ_PUSH(target.copies, file);
	}
	if (!walk)
		fz_die("--copy '%s': %s", given, strerror(errno));
	fts_close(walk);
	FZ_PUSH(target.copy_paths,
	        *root == '/' ? fz_format("%s", root) : fz_format("%s/%s", target.cwd, root));
	free(root);
}

const struct fz_target *
fz_target_open(char **command)
{
	if (!(target.cwd = getcwd(NULL, 0)))
		fz_die("cannot tell the current folder: %s", strerror(errno));
	for (; *command; command++)
		FZ_PUSH(target.words, anchored(target.cwd, *command));
	if (target_file)
		load_target_file();
	if (!target.words.len)
		fz_die("no command to run: put it after --, or give --target FILE");
	if (strchr(target.ext, '/'))
		fz_die("--ext %s: expected a suffix, such as .c", target.ext);
	target.file_name =
		fz_format("prog%s%s", *target.ext && *target.ext != '.' ? "." : "", target.ext);
	target.ext = target.file_name + strlen("prog");

	target.tolerant = target.rtol >= 0 || target.atol >= 0;
	target.rtol = FZ_MAX(target.rtol, 0);
	target.atol = FZ_MAX(target.atol, 0);

	make_environment();
	for (size_t i = 0; i < copy_given.len; i++)
		load_copy(copy_given.at[i]);
	for (size_t i = 0; i < target.readable.len; i++)
		if (access(target.readable.at[i], F_OK) < 0)
			fz_die("--read %s: %s", target.readable.at[i], strerror(errno));
	for (size_t i = 0; i < crash_on_given.len; i++)
		FZ_PUSH(target.crash_on, fz_regex(crash_on_given.at[i]));
	if (target.expect_text)
		target.expect = fz_filter("--expect", target.expect_text);
	fz_identify(&target);
	if (target.own_tmp && !target.no_sandbox && !strncmp(target.path, "/tmp/", 5))
		fz_die("--own-tmp would hide %s; move it out of /tmp", target.path);
	if (!target.no_sandbox)
		fz_require_landlock();
	return &target;
}
