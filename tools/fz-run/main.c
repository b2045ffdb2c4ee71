/* fz-run: run each program, confined, and apply the oracles. */
#include "run.h"

#include <math.h>

static unsigned only = ~0u; /* a bit for each verdict that is written */

static unsigned
parse_verdicts(const char *list)
{
	char *names = FZ_TEXT("%s", list), *rest;
	unsigned verdicts = 0;

	for (char *name = strtok_r(names, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
		if (!strcmp(name, "findings"))
			verdicts |= ~0u << FZ_CRASH;
		else if (fz_verdict_named(name) != FZ_NO_VERDICT)
			verdicts |= 1u << fz_verdict_named(name);
		else
			fz_die("--only: no verdict '%s'; there are ok, rejected, skipped, crash, hang, "
			       "oom, mismatch, violation and claim, or say findings",
			       name);
	}
	if (!verdicts)
		fz_die("--only: expected verdicts, as in crash,hang");
	return verdicts;
}

static void
write_result(const struct fz_result *result, void *data)
{
	struct fz_record *record = data;
	bool written = only & 1u << result->verdict || result->error;
	bool kept = corpus_wants(record, result);

	totals_add(result);
	if (written || kept)
		fz_apply_result(record, result);
	if (kept)
		corpus_add(record, result);
	if (written)
		fz_write(record);
	else
		fz_drop(record);
}

int
main(int argc, char **argv)
{
	const char *verdicts = NULL, *stats = NULL, *cover = NULL, *keep = NULL;
	int64_t jobs = 1;
	double seconds = INFINITY;
	bool keep_order = false;
	const struct fz_option options[] = {
		FZ_INT('j', "jobs", "N", &jobs, 1, 1024, "programs that run at once (1)"),
		FZ_FLAG('k', "keep-order", &keep_order, "write records in the order of the input"),
		FZ_STRING(
			0, "only", "VERDICTS", &verdicts,
			"a comma list to write: findings, ok, rejected, skipped, crash, hang, oom, "
			"mismatch or violation"),
		FZ_REAL(0, "time", "SECONDS", &seconds, 0, 1e16,
		        "run no more programs after this long"),
		FZ_STRING(0, "stats", "FILE", &stats, "append running totals"),
		FZ_STRING(0, "cover", "MAP", &cover, "share the edges reached through this file"),
		FZ_STRING(0, "keep", "CORPUS", &keep, "append the records worth building on"),
		FZ_GROUP(fz_target_options),
		FZ_END,
	};
	const struct fz_usage usage = { "[FILE...] -- COMMAND...",
		                        "Run each program, confined, and add its verdict. "
		                        "@@ stands for the program's file.",
		                        options, true };
	struct fz_args args = fz_options(argc, argv, &usage);

	if (verdicts)
		only = parse_verdicts(verdicts);
	struct fz_runner *runner =
		fz_runner_open(&(struct fz_runner_settings){ .target = fz_target_open(args.command),
	                                                     .jobs = jobs,
	                                                     .cover = cover,
	                                                     .unwanted = ~only,
	                                                     .impatient = true });
	struct fz_input *in = fz_open(args.files, FZ_ANNOTATE);

	corpus_open(keep, cover != NULL);
	totals_open(stats);
	for (double deadline = fz_now() + seconds; !fz_at_end(in);) {
		bool room = fz_runner_has_room(runner);
		struct fz_record *record = room ? fz_read_now(in) : NULL;

		if (record && keep_order)
			fz_reserve(record);
		if (record && fz_now() >= deadline)
			(verdicts ? fz_drop : fz_write)(record);
		else if (record)
			fz_run(runner, record, write_result, record);
		else if (!fz_at_end(in))
			fz_runner_step(runner, room ? fz_input_fd(in) : -1, true);
	}
	fz_runner_close(runner);
	totals_close();
	fz_close(in);
	return fz_finish();
}
