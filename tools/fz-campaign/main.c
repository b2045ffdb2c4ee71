/*
 * fz-campaign: hunt for bugs, unattended: check the settings, repeat the round, file and report.
 * As fz-campaign-step: make one decision for the scripts.
 */
#include "campaign.h"
#include "process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SSH "ssh -o BatchMode=yes -o ConnectTimeout=10 -o ServerAliveInterval=10"
#define RUN(...) fz_run_tool(NULL, NULL, __VA_ARGS__)
#define REQUIRE(...) (RUN(__VA_ARGS__) ? exit(FZ_CANNOT_START) : (void)0)

static struct progress progress;
static const char *outcome = "stopped";

/* Whatever is wrong with the settings should show now, and not in an hour. */
static void
check_settings(void)
{
	const char *target = variable("target");
	const fz_strings *words = settings.words;

	if (words[HOSTS].len)
		REQUIRE("parallel --will-cite true ::: 1");
	REQUIRE("fz-run --target %s --jobs=%s /dev/null", target, fz_getenv("jobs"));
	if (*variable("with_calls"))
		REQUIRE("fz-gen -q --strategy calls --target %s -n 0 /dev/null", target);
	REQUIRE("fz-summarize %l /dev/null", &words[MODEL]);
	REQUIRE("fz-embed /dev/null");
	if (words[KNOWN].len)
		REQUIRE("fz-dedup -m builtin %l /dev/null", &words[KNOWN]);
	if (settings.tracker)
		REQUIRE("fz-file -q --github %s --yes --journal /dev/null /dev/null",
		        settings.tracker);
	for (char *name = strtok(FZ_TEXT("%s", variable("strategies")), ","); name;
	     name = strtok(NULL, ","))
		if (strcmp(name, "agent") != 0)
			REQUIRE("fz-gen -q --strategy %s --target %s -n 0 %l /dev/null", name,
			        target, &words[MODEL]);
		else
			REQUIRE("fz-agent -q --target %s -n 0 %l %l /dev/null", target,
			        &words[SOURCE], &words[MODEL]);
}

static void
finish(void)
{
	write_status(outcome, progress.elapsed);
	if (exists(in_folder("report.html")))
		fz_notice("the report is %s", in_folder("report.html"));
	fz_wait(fz_launch(&(struct fz_launch){
		.argv = (const char *[]){ "rm", "-rf", variable("TMPDIR"), NULL } }));
}

/* So that each tool need not probe the compiler again. Another host must ask its own. */
static void
save_target(void)
{
	const char *path = in_folder("target.json"), *text = settings.target_file;

	if (text && !fz_write_file(path, text, strlen(text)))
		fz_die("%s: %s", path, strerror(errno));
	if (text && !settings.words[HOSTS].len)
		set_variable("target", path);
}

/*
 * The lock lasts while any process has its descriptor. The scratch folder is named after it, so
 * that a later run finds what kill -9 left.
 */
static void
begin(void)
{
	const char *dir = variable("dir");
	const char *parent = absolute(fz_getenv_or("TMPDIR", "/tmp"));
	int lock = fz_make_folders(dir) ? open(in_folder("lock"), O_RDWR | O_CREAT, 0666) : -1;
	struct stat id;

	if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) < 0)
		fz_notice("waiting for the processes that still use %s", dir);
	if (lock < 0 || flock(lock, LOCK_EX) < 0 || fstat(lock, &id) < 0)
		fz_die("%s: %m", dir);
	const char *scratch = FZ_TEXT("%s/fz-campaign.%ju.%ju", parent, (uintmax_t)id.st_dev,
	                              (uintmax_t)id.st_ino);

	RUN("rm -rf %s %s", scratch, in_folder("round.old"));
	prepare_folder();
	save_target();
	progress = read_progress();
	fz_defer_signals();
	if (mkdir(scratch, 0700) < 0)
		fz_die("%s: %m", scratch);
	set_variable("TMPDIR", scratch);
	atexit(finish);
}

static void
play_rounds(void)
{
	/* As if it had never paused. */
	set_variable("origin", FZ_TEXT("%.0f", (double)time(NULL) - progress.elapsed));
	if (progress.rounds)
		fz_notice("resuming after round %" PRId64 ", with the history that is in %s",
		          progress.rounds - 1, variable("dir"));
	while (wants_round(progress.rounds)) {
		if (RUN("fz-campaign-round") != 0) {
			fz_warn("round %s did not finish; when the cause is gone, run the same command again",
			        variable("n"));
			exit(progress.rounds ? FZ_SOME_FAILED : FZ_CANNOT_START);
		}
		progress = read_progress();
		if (progress.idle) {
			fz_notice("stopping, since that round had no programs to run");
			break;
		}
	}
	outcome = "finished";
}

/* The tool's output takes the file's place if all went well, and it has at least `lines`. */
static void
replace(const char *name, size_t lines, const char *tool, const fz_strings *arguments)
{
	const char *draft = in_folder(FZ_TEXT("%.*s.part", (int)strcspn(name, "."), name));

	if (fz_run_tool(NULL, draft, "%s %l", tool, arguments) != 0 || count_lines(draft) < lines ||
	    rename(draft, in_folder(name)) < 0)
		fz_warn("%s stays as it was, since %s did not finish", in_folder(name), tool);
	unlink(draft);
}

static int
file_and_report(void)
{
	static fz_strings last, file, report, html;
	const char *findings = in_folder("findings.ndjson");

	fz_add_words(&last, "end %s", findings);
	if (count_lines(findings))
		replace("findings.ndjson", count_lines(findings), "fz-campaign-reduce", &last);
	fz_add_words(&file, "%s --github %s --yes --journal %s %s", fz_getenv("quiet"),
	             settings.tracker, in_folder("filed.ndjson"), findings);
	if (settings.tracker)
		replace("findings.ndjson", count_lines(findings), "fz-file", &file);
	fz_add_words(&report, "--stats=%s --ledger=%s %s", in_folder("stats.ndjson"),
	             variable("FZ_LEDGER"), findings);
	fz_add_words(&html, "--format html %l", &report);
	replace("report.html", 1, "fz-report", &html);
	int status = RUN("fz-report --reproducers %s %s %l", in_folder("bugs"),
	                 settings.fail ? "--fail" : NULL, &report);

	return status ? status : fz_finish();
}

/* A line that was passed over is no reason to stop a round, so warnings leave the status 0. */
static int
take_step(int argc, char **argv)
{
	static const struct {
		const char *name;
		int arguments; /* at least */
		step *run;
	} steps[] = {
		{ "schedule", 0, print_schedule },
		{ "status", 1, show_status },
		{ "watch", 3, watch_shard },
		{ "trial", 1, sum_up_trial },
		{ "plan", 1, plan_shares },
		{ "subjects", 1, print_subjects },
		{ "signatures", 1, signatures },
		{ "limit-findings", 2, limit_findings },
		{ "shard-results", 2, shard_results },
		{ "only", 1, only },
		{ "former", 1, former },
		{ "all-of", 1, all_of },
		{ "corpus", 2, next_corpus },
		{ "topics", 0, next_topics },
		{ "stats", 0, next_stats },
		{ "rounds", 0, next_rounds },
	};

	program_invocation_short_name = "fz-campaign"; /* which is what the user ran */
	fz_quiet = *variable("quiet");
	for (size_t i = 0; i < FZ_COUNT(steps); i++) {
		if (argc - 2 < steps[i].arguments || strcmp(argv[1], steps[i].name) != 0)
			continue;
		steps[i].run(argv + 2);
		if (fflush(stdout) != 0 || ferror(stdout))
			fz_die("cannot write the output: %m");
		return FZ_DONE;
	}
	fz_die("fz-campaign-step is for the scripts of fz-campaign to run; see fz-campaign(1)");
}

int
main(int argc, char **argv)
{
	if (!strcmp(fz_tool(), "fz-campaign-step"))
		return take_step(argc, argv);
	read_options(argc, argv);

	const char *ledger = FZ_TEXT("%s", fz_getenv_or("FZ_LEDGER", in_folder("ledger.ndjson")));
	const char *seed = stored_seed();

	set_variable("PATH",
	             FZ_TEXT("%s:%s", fz_getenv_or("PATH", "/usr/bin:/bin"), fz_own_folder()));
	set_variable("strategies", choose_strategies());
	if (seed)
		set_variable("seed", seed);
	set_variable("PARALLEL_SSH", fz_getenv_or("PARALLEL_SSH", SSH));
	unsetenv("FZ_LEDGER"); /* it may have a torn line until `begin` */
	check_settings();
	set_variable("FZ_LEDGER", ledger);
	set_variable("FZ_CACHE", in_folder("cache"));
	begin();
	explain_budget();
	play_rounds();
	return file_and_report();
}
