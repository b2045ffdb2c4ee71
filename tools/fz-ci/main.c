/* fz-ci: write inputs for a project's marked tests, run them confined, and report each bug once. */
#include "ci.h"

#include "process/process.h"

#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATE ".llm-fuzz"
#define CALLS STATE "/.calls"
#define CASES STATE "/cases"
#define DISMISSED STATE "/dismissed.ndjson"
#define KNOWN STATE "/known.ndjson"
#define REPORTS STATE "/reports/fz"
#define RUN(...) adopt(fz_run_tool(__VA_ARGS__))
#define OUT(name) FZ_TEXT("%s/" name, out)

/* Inputs for each test: fz-inputs' run one by one, and a search runs many in one process. */
enum { VARIED = 100, SEARCHED = 10000, SEARCH_SECONDS = 10, COUNTED_SEARCH_SECONDS = 600 };

FZ_INCLUDE_TEXT(find_adapter, "tools/fz-ci/find-adapter.sh");

static const char *model, *budget, *max_calls, *price, *url, *seed, *memory, *timeout = "";
static const char *fail = "any", *step = "", *adapter = "", *out = REPORTS, *jobs = "1";
static int64_t ask = 10, count = -1, keep = 20;
static double search_time;
static fz_strings env, readable, accepted, dismissed;
static bool network, no_sandbox;

static const struct fz_option options[] = {
	FZ_STRING('m', "model", "NAME", &model, "the model ($FZ_MODEL, else builtin)"),
	FZ_STRING(0, "budget", "USD", &budget, "for all its calls"),
	FZ_STRING(0, "max-calls", "N", &max_calls, "never make more"),
	FZ_STRING(0, "price", "IN,OUT", &price, "dollars per million tokens"),
	FZ_STRING(0, "base-url", "URL", &url, "the model's server"),
	FZ_INT(0, "ask", "N", &ask, 0, 1e9, "inputs that the model writes for each test (10)"),
	FZ_INT('n', "count", "N", &count, 0, 1e9, "further inputs to try for each test (10000)"),
	FZ_REAL(0, "time", "SECONDS", &search_time, 0.001, 1e6, "to search each test for (10)"),
	FZ_STRING(0, "seed", "N", &seed, "repeat an earlier run"),
	FZ_INT(0, "keep", "N", &keep, 0, 1e9, "cases up to which a test saves variations (20)"),
	FZ_STRING(0, "fail", "WHEN", &fail, "which bugs give status 3: any, new or never"),
	FZ_LIST(0, "accept", "ID", &accepted, "save this doubt of the last run as a case, or all"),
	FZ_LIST(0, "dismiss", "ID", &dismissed, "never show this doubt again, or all"),
	FZ_STRING(0, "step", "NAME", &step, "do only one: list, generate or test"),
	FZ_STRING(0, "adapter", "PATH", &adapter, "pytest-fz or vitest-fz (the project's own)"),
	FZ_STRING('o', "output", "DIR", &out, "for the reports (" REPORTS ")"),
	FZ_STRING('j', "jobs", "N", &jobs, "cases that run at once (1)"),
	FZ_STRING(0, "timeout", "SECONDS", &timeout, "for one case"),
	FZ_STRING(0, "memory", "MB", &memory, "for one case"),
	FZ_LIST(0, "env", "NAME[=VALUE]", &env, "give the tests this variable"),
	FZ_LIST(0, "read", "PATH", &readable, "let the tests read this despite the sandbox"),
	FZ_FLAG(0, "network", &network, "let the tests use the network"),
	FZ_FLAG(0, "no-sandbox", &no_sandbox, "run the tests unconfined"),
	FZ_END,
};

static struct project project;
static fz_strings fz_run, arguments; /* with its options; and those for pytest or vitest */
static const char *scratch, *ledger; /* paths; the first is of a file in memory */
static record_list rulings;          /* the doubts that were dismissed */
static char *here;

static const char *
first_line(const char *path)
{
	struct fz_buf file = { 0 };

	if (!fz_read_file(&file, path))
		fz_die("%s: %m", path);
	return strsep(&(char *){ fz_lasting(file.data) }, "\n");
}

static bool
has_content(const char *path)
{
	struct stat info;

	return stat(path, &info) == 0 && info.st_size > 0;
}

/* A tool's status becomes ours, and 2 ends us. */
static void
adopt(int status)
{
	if (status == FZ_CANNOT_START || status > FZ_FOUND)
		exit(status);
	fz_raise_status(status);
}

/* The adapters are in the checkout's tools/, or installed in share/fz. */
static _Noreturn void
say_how_to_add_adapter(void)
{
	const char *top = FZ_TEXT("%.*s", (int)(strrchr(fz_own_folder(), '/') - fz_own_folder()),
	                          fz_own_folder());
	const char *name = access("package.json", F_OK) ? "pytest-fz" : "vitest-fz";
	const char *path = FZ_TEXT("%s/tools/%s", top, name);
	static struct fz_buf word;

	fz_buf_shell(&word, access(path, F_OK) ? FZ_TEXT("%s/share/fz/%s", top, name) : path);
	/* Given the folder, npm would only link to it, and install none of its dependencies. */
	if (*name == 'v')
		fz_die("found no adapter; add it with: npm install -D \"./$(npm pack -s %s)\"",
		       word.data);
	fz_die("found no adapter; add it with: pip install %s", word.data);
}

/* What would stop the last step should show before a model is paid. */
static void
prepare_testing(void)
{
	RUN("", scratch, "sh -c %s sh %s", find_adapter, adapter);
	adapter = first_line(scratch);
	if (access(adapter, X_OK) < 0)
		say_how_to_add_adapter();
	fz_add_words(&fz_run, "fz-run -q -j %s --memory=%s --env=%l --read=%l %s %s", jobs, memory,
	             &env, &readable, network ? "--network" : NULL,
	             no_sandbox ? "--no-sandbox" : NULL);
	fz_add_words(
		&fz_run, "--env=PYTHONUSERBASE=%s --env=CI --env=NO_COLOR=1",
		fz_getenv_or("PYTHONUSERBASE", FZ_TEXT("%s/.local", fz_getenv_or("HOME", ""))));
	RUN("", NULL, "%l --timeout=%s -- true", &fz_run, *timeout ? timeout : NULL);
}

static void
pass_notes_on(const char *output)
{
	FZ_PATTERN(note, "^fz-note: (.*)");
	struct fz_match match;

	for (struct fz_span rest = fz_span_of(output); fz_matches(&note, rest, &match);
	     rest = fz_span_after(rest, match.group[0]))
		fz_notice("%s",
		          printable(FZ_TEXT("%.*s", (int)match.group[1].len, match.group[1].at)));
}

/*
 * Importing a test runs it, so even the list is made in the sandbox. fz-run keeps only so much
 * output, so it comes out in pages; and compressed, since each page costs another listing.
 */
static void
list(void)
{
	enum { PAGE = 1000000 };
	static const char page[] = "read -r from size; \"$@\" >list </dev/null && "
				   "gzip -n <list | base64 -w0 | tail -c +$from | head -c $size";
	static record_list replies;
	static struct fz_buf pages;
	const struct fz_record *reply;

	do {
		RUN(FZ_TEXT("{\"code\":\"%zu %d\\n\"}", pages.len + 1, PAGE), scratch,
		    "%l --timeout 600 --max-output 1048576 -- sh -c %s sh %s -C %s --list -- %l",
		    &fz_run, page, adapter, here, &arguments);
		load(&replies, scratch);
		reply = replies.len ? replies.at[replies.len - 1] : fz_record_new();
		if (fz_verdict_of(reply) != FZ_OK)
			fz_die("%s could not list the tests\n%s%s", strrchr(adapter, '/') + 1,
			       field(reply, "run.stderr"), field(reply, "error.message"));
		fz_buf_puts(&pages, field(reply, "run.stdout"));
	} while (pages.len == replies.len * PAGE);
	pass_notes_on(field(reply, "run.stderr"));
	unlink(OUT("inputs.ndjson"));
	unlink(OUT("search.json"));
	unlink(OUT("ledger.ndjson"));
	RUN(pages.data, OUT("tests.ndjson"), "sh -c %s", "base64 -d | gzip -d || exit 2");
	if (!has_content(OUT("tests.ndjson")))
		fz_die("%s found no marked test; see fz-ci(1)", strrchr(adapter, '/') + 1);

	/* A finding is confirmed from a cold start, which in a large project is itself slow. */
	double seconds = ceil(3 * fz_json_number(reply->json, "run.ms", 0) / 1000);
	store(OUT("timeout"), FZ_TEXT("%.0f\n", fmax(seconds, 10)));
}

/* The step that tests carries it out, maybe on another machine. */
static void
plan_search(void)
{
	double most = count >= 0 ? (double)count : search_time ? 1e9 : SEARCHED;
	double seconds = search_time ? search_time
	                 : count < 0 ? SEARCH_SECONDS
	                             : COUNTED_SEARCH_SECONDS;
	double number = seed ? fz_number("--seed", seed, 0, (double)FZ_MAX_SEED)
	                     : (double)(fz_random_seed() % 1000000);
	jv plan = fz_pack("{count: %f, seconds: %f, seed: %f}", most, seconds, floor(number));

	store(OUT("search.json"), fz_dumped(plan)->data);
	jv_free(plan);
}

/* For the tests whose adapter does not search. */
static void
vary(const fz_strings *fz_gen)
{
	static record_list inputs;
	size_t tests = 0;

	for (size_t i = 0; i < project.listed; i++)
		tests += !can_search(&project.tests.at[i]);
	if (!tests || !count)
		return;
	RUN("", scratch, "%l -m builtin -n %s --where=%s %s %s", fz_gen,
	    FZ_TEXT("%zu", (count < 0 ? VARIED : count) * tests), ".test.search != true",
	    OUT("tests.ndjson"), OUT("inputs.ndjson"));
	load(&inputs, OUT("inputs.ndjson"));
	load(&inputs, scratch);
	store(OUT("inputs.ndjson"), lines_of(inputs));
}

/* The only step that has a use for a key, and the only one that runs none of the project's code. */
static void
generate(void)
{
	static fz_strings fz_gen;
	/* A whole run keeps the replies until their cases are saved, so that a rerun is free. */
	const char *cache = *step || fz_getenv("FZ_CACHE") ? NULL : CALLS;

	fz_add_words(&fz_gen, "fz-gen %s --seed=%s -s inputs", fz_quiet ? "-q" : NULL, seed);
	store(OUT("inputs.ndjson"), "");
	plan_search();
	if (strcmp(model, "builtin") != 0 && ask) {
		fz_notice("asking %s for %d inputs for each of %zu tests", model, (int)ask,
		          project.listed);
		RUN("", OUT("inputs.ndjson"),
		    "%l -m %s -n %s --budget=%s --max-calls=%s --price=%s --base-url=%s "
		    "--cache=%s --ledger=%s %s",
		    &fz_gen, model, FZ_TEXT("%zu", ask * project.listed), budget, max_calls, price,
		    url, cache, ledger, OUT("tests.ndjson"));
	}
	vary(&fz_gen);
}

/* Adds what the adapter finds to the cases, which alone decide what is a bug. */
static void
search(void)
{
	static record_list guesses, requests, results;
	double patience = fz_number("--timeout", timeout, 0, 1e9);

	if (!project.listed || !can_search(&project.tests.at[0]) ||
	    !has_content(OUT("search.json")))
		return;
	RUN("", scratch, "fz-gen -q -s inputs -m builtin -n %s --where=.test %s",
	    FZ_TEXT("%zu", project.listed), OUT("tests.ndjson"));
	load(&guesses, scratch);

	jv plan = jv_object_merge(fz_pack("{keep: %f, timeout: %f}", (double)keep, patience),
	                          fz_load_json(OUT("search.json")));
	/* It ends itself, but first starts, and then may shrink and wait for one last input. */
	double seconds = fz_json_number(plan, "seconds", 0) + 60 + 6 * patience;
	double number = fz_json_number(plan, "seed", 0);

	search_requests(&project, plan, guesses, &requests);
	if (!requests.len)
		return;
	fz_notice("searching %zu test%s, with --seed %.0f", requests.len,
	          requests.len == 1 ? "" : "s", number);
	while (requests.len) {
		RUN(lines_of(requests), scratch,
		    "%l -k --timeout %s --max-output 1048576 --ext .json -- "
		    "%s -C %s --search @@ -- %l",
		    &fz_run, FZ_TEXT("%.0f", seconds), adapter, here, &arguments);
		while (requests.len)
			fz_record_free(requests.at[--requests.len]);

		size_t first = results.len;
		load(&results, scratch);
		for (size_t i = first; i < results.len; i++)
			add_search(&project, results.at[i], &requests);
	}
}

static void
run_cases(void)
{
	static record_list results;

	if (has_content(OUT("inputs.ndjson")))
		load(&project.cases, OUT("inputs.ndjson"));
	timeout = *timeout ? timeout : first_line(OUT("timeout"));
	search();
	fz_notice("running %zu case%s", project.cases.len, project.cases.len == 1 ? "" : "s");
	RUN("", scratch, "sh -c %s", "git rev-parse --show-prefix 2>/dev/null || true");
	project.prefix = first_line(scratch);
	RUN(lines_of(project.cases), scratch,
	    "%l -k --timeout %s --ext .json --expect .run.exit!=1 -- %s -C %s --case @@ -- %l",
	    &fz_run, timeout, adapter, here, &arguments);
	load(&results, scratch);
	for (size_t i = 0; i < results.len; i++)
		add_result(&project, results.at[i]);
	store(OUT("results.ndjson"), lines_of(results));
}

static void
report(void)
{
	static const char *const reports[][2] = { { "html", "report.html" },
		                                  { "junit", "junit.xml" },
		                                  { "json", "report.json" } };
	static const char dedup[] =
		"fz-dedup -q -m builtin --trust-symptoms --no-merge-by-cause --known=%s %s";
	static fz_strings fz_report;
	static struct tally counts;
	static struct fz_buf apart;
	static record_list known, doubts;
	const char *findings = OUT("findings.ndjson"), *summary = OUT("summary.md");

	/* Code scanning closes the alerts that an upload leaves out, so known bugs stay in. */
	RUN("", findings, dedup, NULL, OUT("results.ndjson"));
	RUN("", OUT("report.sarif"), "fz-report --format sarif %s", findings);
	if (!strcmp(fail, "new"))
		RUN(lines_of(project.known), findings, dedup, "-", OUT("results.ndjson"));
	fz_add_words(&fz_report, "fz-report --ledger=%s %s", has_content(ledger) ? ledger : NULL,
	             findings);
	for (size_t i = 0; i < FZ_COUNT(reports); i++)
		RUN("", FZ_TEXT("%s/%s", out, reports[i][1]), "%l --title fz-ci --format %s",
		    &fz_report, reports[i][0]);

	open_doubts(&project, rulings, &doubts);
	store(OUT("doubts.ndjson"), lines_of(doubts));
	describe_doubts(doubts, &apart);
	if (doubts.len)
		fz_buf_printf(&counts.table, "\n## In doubt\n%s", apart.data);
	fz_buf_puts(&counts.text, fz_buf_text(&apart));
	tally(&project, &counts);
	store(OUT("tally.ndjson"), lines_of(counts.records));
	RUN("", summary, "%l --title fz-ci --format markdown --limit 20", &fz_report);
	if (!fz_append_line(fz_open_append(summary), counts.table.data, counts.table.len))
		fz_warn("%s: %m", summary);
	still_known(&project, &known);
	store(KNOWN, lines_of(known));
	if (strcmp(fail, "never") != 0)
		RUN("", scratch, "fz-report --fail %s", findings);

	/* Last, since its reader may leave. */
	RUN("", NULL, "%l --reproducers %s", &fz_report, OUT("bugs"));
	fz_print(counts.text.data, counts.text.len);
	fz_flush();
	fz_notice("reports are in %s, and cases in " CASES, out);
}

/* The doubt goes last, so that a kill loses no ruling. */
static void
rule(void)
{
	static record_list doubts, bugs;

	if (has_content(OUT("doubts.ndjson")))
		load(&doubts, OUT("doubts.ndjson"));
	choose_doubts(&doubts, accepted, &bugs);
	choose_doubts(&doubts, dismissed, &rulings);
	for (size_t i = 0; i < bugs.len; i++) {
		save_case(bugs.at[i], CASES);
		fz_notice("saved a case, which fails until this is fixed: %s",
		          field(bugs.at[i], "signature"));
	}
	if (dismissed.len)
		store(DISMISSED, lines_of(rulings));
	store(OUT("doubts.ndjson"), lines_of(doubts));
}

/* Runs in one project take turns. Our programs inherit the lock, in case we are killed. */
static void
enter_project(void)
{
	if (!fz_make_folders(STATE) || !fz_make_folders(out))
		fz_die("cannot make " STATE " and %s: %m", out);
	if (!strcmp(out, REPORTS))
		store(OUT(".gitignore"), "*\n");

	int lock = open(STATE, O_RDONLY);
	if (flock(lock, LOCK_EX | LOCK_NB) < 0) {
		fz_notice("waiting for another run in this project");
		flock(lock, LOCK_EX);
	}
}

int
main(int argc, char **argv)
{
	static record_list listing;
	const struct fz_usage usage = {
		"[PATH...] [-- TEST_RUNNER_ARGUMENT...]",
		"Write inputs for the marked tests, run them confined, and report each bug once.",
		options, false
	};

	model = fz_getenv_or("FZ_MODEL", "builtin");
	for (char **word = fz_options(argc, argv, &usage).files; *word; word++)
		FZ_PUSH(arguments, *word);

	bool lists = !*step || !strcmp(step, "list"), tests = !*step || !strcmp(step, "test");
	bool generates = !*step || !strcmp(step, "generate");
	if (!lists && !generates && !tests)
		fz_die("--step: expected list, generate or test, not '%s'", step);
	if (strcmp(fail, "any") != 0 && strcmp(fail, "new") != 0 && strcmp(fail, "never") != 0)
		fz_die("--fail: expected any, new or never, not '%s'", fail);
	if (!*out || *out == '-')
		fz_die("--output: expected a folder");
	if (fz_where)
		fz_die("--where does not apply; choose tests by their paths");
	if (!lists && !has_content(OUT("tests.ndjson")))
		fz_die("--step %s comes after --step list", step);

	if (accepted.len || dismissed.len) {
		enter_project();
		load_known(&rulings, DISMISSED);
		rule();
		return fz_finish();
	}

	here = get_current_dir_name();
	setenv("PATH",
	       FZ_TEXT("%s:%s", fz_getenv_or("FZ_BIN", fz_own_folder()),
	               fz_getenv_or("PATH", "/usr/bin:/bin")),
	       true);
	scratch = FZ_TEXT("/proc/self/fd/%d", fz_memory_file("", 0));
	ledger = fz_getenv_or("FZ_LEDGER", OUT("ledger.ndjson"));
	if (lists || tests)
		prepare_testing();
	enter_project();
	if (lists || tests) {
		load_known(&project.known, KNOWN);
		load_known(&rulings, DISMISSED);
	}
	if (lists)
		list();
	load(&listing, OUT("tests.ndjson"));
	add_listing(&project, listing);
	if (generates)
		generate();
	if (tests) {
		run_cases();
		save_cases(&project, CASES, keep);
		RUN("", NULL, "rm -rf " CALLS " " STATE "/.work"); /* 0.1.0 left .work if killed */
		report();
	}
	return fz_finish();
}
