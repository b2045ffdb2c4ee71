/* From the command line to the variables that the scripts read. */
#include "campaign.h"
#include "core/pattern.h"
#include "model/model.h"
#include "run/run.h"

#include <inttypes.h>
#include <unistd.h>

enum { LEAST_TRIAL_SECONDS = 10 };

struct settings settings = { .rounds = 1000000000 };

static const char *target, *dir, *limit = "1h", *round_time = "60", *trial_time, *strategies,
				 *source, *seed, *model, *budget, *max_calls, *price, *url,
				 *context;
static fz_strings git, docs, known, logins, login_files;
static int64_t programs = 1000000000000, batch = 50, per_signature = 10, jobs;
static bool keep_going, cover, cold, apart;

static const struct fz_option options[] = {
	FZ_STRING(0, "target", "FILE", &target, "the compiler to test, or a target file"),
	FZ_STRING('o', "output", "FOLDER", &dir, "where the campaign is kept"),
	FZ_LIST(0, "git", "REPO", &git, "also mine the tests of fixing commits"),
	FZ_LIST(0, "docs", "PATH", &docs, "also mine documentation"),
	FZ_LIST(0, "known", "FILE", &known, "bugs that are not new, as for fz-dedup"),
	FZ_FLAG(0, "no-merge-by-cause", &apart, "keep crashes with different signatures apart"),
	FZ_STRING(0, "time", "SECONDS", &limit, "for the whole campaign; 30m and 8h work too (1h)"),
	FZ_STRING(0, "trial-time", "SECONDS", &trial_time,
	          "for trying the starting programs (with a profile, a third of --time)"),
	FZ_FLAG(0, "keep-going", &keep_going, "even if nearly all starting programs are rejected"),
	FZ_INT(0, "rounds", "N", &settings.rounds, 0, 1e16, "stop after this round"),
	FZ_STRING(0, "round-time", "SECONDS", &round_time,
	          "for the model, then for recombining, in each round (60)"),
	FZ_INT(0, "round-programs", "N", &programs, 0, 1e16,
	       "the most that a host recombines in a round"),
	FZ_INT(0, "batch", "N", &batch, 0, 1e16,
	       "programs or agents from the model in a round (50)"),
	FZ_STRING('s', "strategy", "NAME,...", &strategies,
	          "those of fz-gen, or agent; they take turns"),
	FZ_STRING(0, "source", "DIR", &source, "let agents read the target's source"),
	FZ_INT(0, "per-signature", "N", &per_signature, 1, 1e16,
	       "keep about this many findings with one signature (10)"),
	FZ_FLAG(0, "cover", &cover, "the target is instrumented: follow its coverage"),
	FZ_FLAG(0, "no-fork-server", &cold, "start the target anew for each program"),
	FZ_INT('j', "jobs", "N", &jobs, 1, 1e16,
	       "programs that run at once on each host (its cores)"),
	FZ_LIST('S', "sshlogin", "HOST,...", &logins, "recombine on these hosts; : is this one"),
	FZ_LIST(0, "sshloginfile", "FILE", &login_files, "and on these"),
	FZ_STRING(0, "file-issues", "REPO", &settings.tracker,
	          "at the end, open a GitHub issue for each confirmed new bug"),
	FZ_FLAG(0, "fail", &settings.fail, "exit 3 if there is a new bug"),
	FZ_STRING(0, "seed", "N", &seed, "for a new campaign"),
	/* Not fz_model_options, whose jobs, ledger and cache are the campaign's to set. */
	FZ_STRING('m', "model", "PROVIDER:NAME", &model, "the model, or builtin"),
	FZ_STRING(0, "budget", "USD", &budget, "never spend more; none lifts the limit"),
	FZ_STRING(0, "max-calls", "N", &max_calls, "never make more; none lifts the limit"),
	FZ_STRING(0, "price", "IN,OUT", &price, "dollars per million tokens"),
	FZ_STRING(0, "base-url", "URL", &url, "the model server's address"),
	FZ_STRING(0, "context", "TOKENS", &context, "the size of the model's context"),
	FZ_GROUP(fz_prompt_options),
	FZ_END,
};

void
set_variable(const char *name, const char *value)
{
	setenv(name, value ? value : "", true);
}

static int64_t
whole_number(const char *option, const char *text, size_t len, int least)
{
	if (!len || len > 16 || strspn(text, "0123456789") != len || atoll(text) < least)
		fz_die("%s: expected a whole number from %d up, not '%.*s'", option, least,
		       (int)len, text);
	return atoll(text);
}

static const char *
in_seconds(const char *option, const char *text)
{
	size_t len = strlen(text);
	char unit = len && strchr("hms", text[len - 1]) ? text[--len] : 's';
	double count = (double)whole_number(option, text, len, 1);

	return FZ_TEXT("%.0f", count * (unit == 'h' ? 3600 : unit == 'm' ? 60 : 1));
}

/* Links stay as they are, and "../" is spelled out, because other hosts must find the same path. */
char *
absolute(const char *path)
{
	char *folder = fz_lasting(getcwd(NULL, 0));

	if (*path == '/' || !folder)
		return FZ_TEXT("%s", path);
	for (; *folder && !strncmp(path, "../", 3); path += 2 + strspn(path + 2, "/"))
		*strrchr(folder, '/') = '\0';
	return FZ_TEXT("%s/%s", strcmp(folder, "/") ? folder : "", path);
}

static void
add_path(char *path)
{
	FZ_PATTERN(names_records, "\\.(ndjson|jsonl)(\\.gz)?\\z");
	const char *rounds = in_folder("rounds.ndjson");

	if (!exists(path) && !(exists(rounds) && count_lines(rounds))) /* it is mined only once */
		fz_die("%s: No such file or directory", path);
	if (fz_matches(&names_records, fz_span_of(path), NULL))
		FZ_PUSH(settings.words[RECORDS], absolute(path));
	else
		FZ_PUSH(settings.words[SOURCES], *path == '-' ? FZ_TEXT("./%s", path) : path);
}

/* False if a word holds the separator. */
static bool
export_words(char separator)
{
	static const char *const names[WORD_LISTS] = { "sources", "records", "docs", "known",
		                                       "hosts",   "model",   "lang", "source" };
	bool fits = true;

	for (int list = 0; list < WORD_LISTS; list++) {
		struct fz_buf text = { 0 };

		for (size_t i = 0; i < settings.words[list].len; i++) {
			fits &= !strchr(settings.words[list].at[i], separator);
			fz_buf_printf(&text, "%.*s%s", i > 0, &separator,
			              settings.words[list].at[i]);
		}
		set_variable(names[list], text.data);
		fz_buf_free(&text);
	}
	set_variable("separator", FZ_TEXT("%c", separator));
	return fits;
}

static void
export_lists(char **paths)
{
	fz_strings *words = settings.words;

	for (char *newline; fz_about && (newline = strchr(fz_about, '\n'));)
		*newline = ' ';
	fz_add_words(&words[MODEL], "--price=%s --base-url=%s --context=%s", price, url, context);
	for (const struct fz_option *option = fz_prompt_options; option->name; option++)
		fz_add_words(&words[MODEL], FZ_TEXT("--%s=%%s", option->name), *option->to.string);
	fz_add_words(&words[LANG], "--lang=%s", fz_lang);
	fz_add_words(&words[SOURCE], "--source=%s", source);
	fz_add_words(&words[SOURCES], "--git=%l", &git);
	fz_add_words(&words[DOCS], "--docs=%l", &docs);
	fz_add_words(&words[KNOWN], "--known=%l", &known);
	fz_add_words(&words[HOSTS], "--sshlogin=%l --sshloginfile=%l", &logins, &login_files);
	while (*paths)
		add_path(*paths++);
	if (!export_words('\n') && !export_words('\x1f'))
		fz_die("cannot pass on names that hold both newlines and unit separators");
}

/* A round may be too short for --patience ever to add up to one timeout. Gives 0 if it is not. */
static double
rounds_per_patient_round(jv target_settings)
{
	double share = fz_json_number(target_settings, "patience", 100) / 100;
	double timeout = fz_json_number(target_settings, "timeout", FZ_DEFAULT_TIMEOUT);

	if (share <= 0 || share >= 1 || fz_json_true(target_settings, "skip-endless"))
		return 0;
	return number_in("round_time") * share < timeout ? 1 / share : 0;
}

/* Scripts written for a plain target file count on every starting program being tried and used. */
static void
read_target(void)
{
	jv all = fz_target_settings(target);
	bool has_profile = fz_json_has(all, "version"), is_compiler = fz_is_compiler(target);
	const char *third = FZ_TEXT("%.0f", FZ_MAX(number_in("limit") / 3, LEAST_TRIAL_SECONDS));

	set_variable("target",
	             is_compiler && !exists(target) && *target != '.' ? target : absolute(target));
	set_variable("trial_time", trial_time    ? in_seconds("--trial-time", trial_time)
	                           : has_profile ? third
	                                         : "");
	set_variable("with_calls", fz_json_has(all, "calls") ? "yes" : "");
	set_variable("patient_every", FZ_TEXT("%.0f", rounds_per_patient_round(all)));
	set_variable("strict", has_profile && !keep_going ? "yes" : "");
	if (!fz_lang && fz_json_string(all, "lang"))
		fz_lang = FZ_TEXT("%s", fz_json_string(all, "lang"));
	all = jv_dump_string(all, JV_PRINT_INDENT_FLAGS(2));
	settings.target_file = is_compiler ? FZ_TEXT("%s\n", jv_string_value(all)) : NULL;
	jv_free(all);
}

void
read_options(int argc, char **argv)
{
	const struct fz_usage usage = {
		"--target COMPILER|FILE -o FOLDER [PATH...]",
		"Hunt for bugs in rounds, from the tests or records in each PATH. Run it again to resume.",
		options, false
	};
	char **paths = fz_options(argc, argv, &usage).files;

	set_variable("limit", in_seconds("--time", limit));
	set_variable("round_time", in_seconds("--round-time", round_time));
	if (fz_where)
		fz_die("--where does not apply; filter the history with jq");
	if (!target)
		fz_die("say what to test with --target FILE or --target COMPILER; see fz-target(5)");
	if (!dir || !*dir)
		fz_die("give the campaign a folder with -o");
	read_target();
	set_variable("dir", absolute(dir));
	set_variable("programs", FZ_TEXT("%" PRId64, programs));
	set_variable("batch", FZ_TEXT("%" PRId64, batch));
	set_variable("per_signature", FZ_TEXT("%" PRId64, per_signature));
	set_variable("jobs", jobs ? FZ_TEXT("%" PRId64, jobs) : "");
	set_variable("seed",
	             FZ_TEXT("%" PRId64, seed ? whole_number("--seed", seed, strlen(seed), 0)
	                                      : fz_random_seed() & UINT32_MAX));
	set_variable("strategies", strategies);
	set_variable("context", context);
	set_variable("cover", cover ? "yes" : "");
	set_variable("cold", cold ? "--no-fork-server" : "");
	set_variable("apart", apart ? "--no-merge-by-cause" : "");
	set_variable("quiet", fz_quiet ? "-q" : "");
	if (model)
		set_variable("FZ_MODEL", model);
	if (budget)
		set_variable("FZ_BUDGET", budget);
	if (max_calls)
		set_variable("FZ_MAX_CALLS", max_calls);
	fz_max_calls(variable("FZ_MAX_CALLS")); /* a slip shows now */
	export_lists(paths);
	/* With nothing else to start from, a compiler's profile has programs. */
	set_variable("profile", settings.target_file && !*paths && !git.len && !docs.len && !source
	                                ? target
	                                : "");
}
