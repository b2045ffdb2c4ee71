/* From the command line to the variables that the scripts read. */
#include "campaign.h"
#include "core/pattern.h"

#include <inttypes.h>
#include <unistd.h>

struct settings settings = { .rounds = 1000000000 };

static const char *target, *dir, *limit = "1h", *round_time = "60", *strategies, *source, *seed,
				 *model, *budget, *price, *url, *context, *about, *lang, *primer;
static fz_strings git, docs, known, logins, login_files;
static int64_t programs = 1000000000000, batch = 50, per_signature = 10, jobs;
static bool cover;

static const struct fz_option options[] = {
	FZ_STRING(0, "target", "FILE", &target, "the command to test, as for fz-run"),
	FZ_STRING('o', "output", "FOLDER", &dir, "where the campaign is kept"),
	FZ_LIST(0, "git", "REPO", &git, "also mine the tests of fixing commits"),
	FZ_LIST(0, "docs", "PATH", &docs, "also mine documentation"),
	FZ_LIST(0, "known", "FILE", &known, "bugs that are not new, as for fz-dedup"),
	FZ_STRING(0, "time", "SECONDS", &limit, "for the whole campaign; 30m and 8h work too (1h)"),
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
	FZ_INT('j', "jobs", "N", &jobs, 1, 1e16,
	       "programs that run at once on each host (its cores)"),
	FZ_LIST('S', "sshlogin", "HOST,...", &logins, "recombine on these hosts; : is this one"),
	FZ_LIST(0, "sshloginfile", "FILE", &login_files, "and on these"),
	FZ_STRING(0, "file-issues", "REPO", &settings.tracker,
	          "at the end, open a GitHub issue for each confirmed new bug"),
	FZ_FLAG(0, "fail", &settings.fail, "exit 3 if there is a new bug"),
	FZ_STRING(0, "seed", "N", &seed, "for a new campaign"),
	FZ_STRING('m', "model", "PROVIDER:NAME", &model, "the model, or builtin"),
	FZ_STRING(0, "budget", "USD", &budget, "never spend more; none lifts the limit"),
	/* From here on they go as they are to each tool that calls the model. */
	FZ_STRING(0, "price", "IN,OUT", &price, "dollars per million tokens"),
	FZ_STRING(0, "base-url", "URL", &url, "the model server's address"),
	FZ_STRING(0, "context", "TOKENS", &context, "the size of the model's context"),
	FZ_STRING(0, "about", "TEXT", &about, "what the target is, for prompts"),
	FZ_STRING(0, "lang", "NAME", &lang, "the programs' language"),
	FZ_STRING(0, "primer", "FILE", &primer, "what the model should know of the language"),
	FZ_END,
};

char *
lasting(char *text)
{
	static fz_strings all;

	FZ_PUSH(all, text);
	return text;
}

const char *
variable(const char *name)
{
	return getenv(name) ? getenv(name) : "";
}

double
number_in(const char *name)
{
	return strtod(variable(name), NULL);
}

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

	return TEXT("%.0f", count * (unit == 'h' ? 3600 : unit == 'm' ? 60 : 1));
}

/* Links stay as they are, and "../" is spelled out, because other hosts must find the same path. */
char *
absolute(const char *path)
{
	char *folder = lasting(getcwd(NULL, 0));

	if (*path == '/' || !folder)
		return TEXT("%s", path);
	for (; *folder && !strncmp(path, "../", 3); path += 2 + strspn(path + 2, "/"))
		*strrchr(folder, '/') = '\0';
	return TEXT("%s/%s", strcmp(folder, "/") ? folder : "", path);
}

static void
add_option(fz_strings *words, const char *name, const char *value)
{
	if (value)
		FZ_PUSH(*words, TEXT("--%s=%s", name, value));
}

static void
add_each(fz_strings *words, const char *name, fz_strings *values)
{
	for (size_t i = 0; i < values->len; i++)
		add_option(words, name, values->at[i]);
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
		FZ_PUSH(settings.words[SOURCES], *path == '-' ? TEXT("./%s", path) : path);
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
	set_variable("separator", TEXT("%c", separator));
	return fits;
}

static void
export_lists(char **paths)
{
	fz_strings *words = settings.words;

	for (char *newline; about && (newline = strchr(about, '\n'));)
		*newline = ' ';
	for (const struct fz_option *option = fz_option_named(options, "price"); option->name;
	     option++)
		add_option(&words[MODEL], option->name, *option->to.string);
	add_option(&words[LANG], "lang", lang);
	add_option(&words[SOURCE], "source", source);
	add_each(&words[SOURCES], "git", &git);
	add_each(&words[DOCS], "docs", &docs);
	add_each(&words[KNOWN], "known", &known);
	add_each(&words[HOSTS], "sshlogin", &logins);
	add_each(&words[HOSTS], "sshloginfile", &login_files);
	while (*paths)
		add_path(*paths++);
	if (!export_words('\n') && !export_words('\x1f'))
		fz_die("cannot pass on names that hold both newlines and unit separators");
}

/* Unlike fz_options, this names the option that an abbreviation stands for, and refuses --where. */
static void
refuse_unknown_options(char **argv)
{
	while (*++argv && strcmp(*argv, "--") != 0) {
		if (strncmp(*argv, "--", 2) != 0 ||
		    strstr(" --quiet --help --version ", TEXT(" %s ", *argv)))
			continue;
		const char *name = TEXT("%.*s", (int)strcspn(*argv + 2, "="), *argv + 2);
		const struct fz_option *option = fz_option_named(options, name);

		if (option) {
			argv += option->argument && !strchr(*argv, '=') && argv[1];
			continue;
		}
		for (option = options; option->name; option++)
			if (!strncmp(option->name, name, strlen(name)))
				fz_die("write --%s in full", option->name);
		fz_die("unrecognized option --%s; try --help", name);
	}
}

void
read_options(int argc, char **argv)
{
	const struct fz_usage usage = {
		"--target FILE -o FOLDER [PATH...]",
		"Hunt for bugs in rounds, from the tests or records in each PATH. Run it again to resume.",
		options, false
	};

	refuse_unknown_options(argv);
	char **paths = fz_options(argc, argv, &usage).files;

	set_variable("limit", in_seconds("--time", limit));
	set_variable("round_time", in_seconds("--round-time", round_time));
	if (!target)
		fz_die("say what to test with --target FILE; see fz-target(5)");
	if (!dir || !*dir)
		fz_die("give the campaign a folder with -o");
	set_variable("target", absolute(target));
	set_variable("dir", absolute(dir));
	set_variable("programs", TEXT("%" PRId64, programs));
	set_variable("batch", TEXT("%" PRId64, batch));
	set_variable("per_signature", TEXT("%" PRId64, per_signature));
	set_variable("jobs", jobs ? TEXT("%" PRId64, jobs) : "");
	set_variable("seed", TEXT("%" PRId64, seed ? whole_number("--seed", seed, strlen(seed), 0)
	                                           : fz_random_seed() & UINT32_MAX));
	set_variable("strategies", strategies);
	set_variable("cover", cover ? "yes" : "");
	set_variable("quiet", fz_quiet ? "-q" : "");
	if (model)
		set_variable("FZ_MODEL", model);
	if (budget)
		set_variable("FZ_BUDGET", budget);
	export_lists(paths);
}
