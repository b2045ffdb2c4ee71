/* The campaign from start to end: check the settings, repeat the round, file and report. */
#include "campaign.h"
#include "process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define WORDS(...) ((const char *[]){ __VA_ARGS__, NULL })
#define SSH "ssh -o BatchMode=yes -o ConnectTimeout=10 -o ServerAliveInterval=10"

static volatile sig_atomic_t running, caught;
static struct progress progress;
static const char *outcome = "stopped";

static bool
die_with_parent(int signal)
{
	return prctl(PR_SET_PDEATHSIG, signal) == 0;
}

static void
interrupt(int signal)
{
	caught = signal;
	if (running > 0)
		kill(running, SIGTERM);
}

/* Gives the exit status. `more` holds further words, or is NULL; an `out` of 0 is our own. */
static int
run(const char **words, const fz_strings *more, int out)
{
	FZ_ARRAY(const char *) argv = { 0 };

	FZ_PUSH(argv, "fz-campaign-step");
	FZ_PUSH(argv, "supervise");
	while (*words)
		FZ_PUSH(argv, *words++);
	for (size_t i = 0; more && i < more->len; i++)
		FZ_PUSH(argv, more->at[i]);
	FZ_PUSH(argv, NULL);
	running = fz_launch(&(struct fz_launch){ .argv = argv.at,
	                                         .path = "/proc/self/exe",
	                                         .out = out,
	                                         .confine = die_with_parent,
	                                         .confinement = SIGTERM });
	if (running < 0)
		fz_die("cannot start %s: %s", argv.at[2], strerror(errno));
	free(argv.at);
	if (caught)
		interrupt(caught);
	int status = fz_wait(running);

	running = 0;
	if (caught)
		exit(128 + caught);
	return status;
}

static void
require(const char **words, const fz_strings *more)
{
	if (run(words, more, 0) != 0)
		exit(FZ_CANNOT_START);
}

/* Whatever is wrong with the settings should show now, and not in an hour. */
static void
check_settings(void)
{
	const char *target = variable("target"), *jobs = *variable("jobs") ? variable("jobs") : "1";
	const fz_strings *model = &settings.words[MODEL];

	if (*variable("hosts"))
		require(WORDS("parallel", "--will-cite", "true", ":::", "1"), NULL);
	require(WORDS("fz-run", "--target", target, "-j", jobs, "/dev/null"), NULL);
	require(WORDS("fz-summarize", "/dev/null"), model);
	require(WORDS("fz-embed", "/dev/null"), NULL);
	if (*variable("known"))
		require(WORDS("fz-dedup", "-m", "builtin", "/dev/null"), &settings.words[KNOWN]);
	if (settings.tracker)
		require(WORDS("fz-file", "-q", "--github", settings.tracker, "--yes", "--journal",
		              "/dev/null", "/dev/null"),
		        NULL);
	for (char *name = strtok(TEXT("%s", variable("strategies")), ","); name;
	     name = strtok(NULL, ","))
		if (strcmp(name, "agent") != 0)
			require(WORDS("fz-gen", "-q", "--strategy", name, "-n", "0", "/dev/null"),
			        model);
		else
			require(WORDS("fz-agent", "-q", "--target", target, "-n", "0", "/dev/null",
			              *variable("source") ? variable("source") : NULL),
			        model);
}

static void
remove_tree(const char *path)
{
	fz_wait(fz_launch(&(struct fz_launch){ .argv = WORDS("rm", "-rf", "--", path) }));
}

static void
finish(void)
{
	write_status(outcome, progress.elapsed);
	remove_tree(variable("TMPDIR"));
}

/* The scratch folder is named after the lock, so that a later run finds what kill -9 left. */
static void
begin(int lock)
{
	static const int endings[] = { SIGHUP, SIGINT, SIGTERM };
	const char *parent = absolute(fz_getenv("TMPDIR") ? variable("TMPDIR") : "/tmp");
	struct stat id;

	fstat(lock, &id);
	const char *scratch =
		TEXT("%s/fz-campaign.%ju.%ju", parent, (uintmax_t)id.st_dev, (uintmax_t)id.st_ino);

	remove_tree(scratch);
	remove_tree(in_folder("round.old"));
	prepare_folder();
	progress = read_progress();
	for (size_t i = 0; i < FZ_COUNT(endings); i++)
		if (signal(endings[i], interrupt) == SIG_IGN) /* as under nohup */
			signal(endings[i], SIG_IGN);
	if (mkdir(scratch, 0700) < 0)
		fz_die("%s: %s", scratch, strerror(errno));
	set_variable("TMPDIR", scratch);
	atexit(finish);
}

static void
play_rounds(void)
{
	/* As if it had never paused. */
	set_variable("origin", TEXT("%.0f", (double)time(NULL) - progress.elapsed));
	if (progress.rounds)
		fz_notice("resuming after round %" PRId64 ", with the history that is in %s",
		          progress.rounds - 1, variable("dir"));
	while (wants_round(progress.rounds)) {
		if (run(WORDS("fz-campaign-round"), NULL, 0) != 0) {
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

/* The command's output takes the file's place if all went well, and it has at least `lines`. */
static void
replace(const char *name, size_t lines, const char **words)
{
	const char *draft = in_folder(TEXT("%.*s.part", (int)strcspn(name, "."), name));
	int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (fd < 0 || run(words, NULL, fd) != 0 || count_lines(draft) < lines ||
	    rename(draft, in_folder(name)) < 0)
		fz_warn("%s stays as it was, since %s did not finish", in_folder(name), *words);
	unlink(draft);
	close(fd);
}

static int
file_and_report(void)
{
	const char *findings = in_folder("findings.ndjson");
	const char *stats = TEXT("--stats=%s", in_folder("stats.ndjson"));
	const char *ledger = TEXT("--ledger=%s", variable("FZ_LEDGER"));

	if (settings.tracker)
		replace("findings.ndjson", count_lines(findings),
		        WORDS("fz-file", "--github", settings.tracker, "--yes", "--journal",
		              in_folder("filed.ndjson"), findings, fz_quiet ? "-q" : NULL));
	replace("report.html", 1, WORDS("fz-report", "--format", "html", stats, ledger, findings));
	int status = run(WORDS("fz-report", "--reproducers", in_folder("bugs"), stats, ledger,
	                       findings, settings.fail ? "--fail" : NULL),
	                 NULL, 0);

	return status ? status : fz_finish();
}

int
hunt(void)
{
	const char *ledger = TEXT("%s", fz_getenv("FZ_LEDGER") ? variable("FZ_LEDGER")
	                                                       : in_folder("ledger.ndjson"));
	const char *seed = stored_seed();
	char *self = lasting(realpath("/proc/self/exe", NULL));

	set_variable("PATH", TEXT("%s:%s", variable("PATH"), dirname(self)));
	set_variable("strategies", choose_strategies());
	if (seed)
		set_variable("seed", seed);
	if (!fz_getenv("PARALLEL_SSH"))
		set_variable("PARALLEL_SSH", SSH);
	unsetenv("FZ_LEDGER"); /* it may have a torn line until `begin` */
	check_settings();
	set_variable("FZ_LEDGER", ledger);
	set_variable("FZ_CACHE", in_folder("cache"));
	begin(lock_folder());
	play_rounds();
	return file_and_report();
}
