/* The line that a terminal is shown. */
#include "campaign.h"

#include <math.h>
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 500000 };

static struct {
	double programs, valid, seconds;
} pace;

static void
add_to_pace(const struct fz_record *totals)
{
	pace.programs += fz_json_number(totals->json, "programs", 0);
	pace.valid += fz_json_number(totals->json, "verdicts.ok", 0);
	pace.seconds = fmax(pace.seconds, fz_json_number(totals->json, "seconds", 0));
}

static char *
describe(const char *stage)
{
	int left = (int)fmin(fmax(0, number_in("limit") - elapsed()), INT32_MAX);
	struct fz_buf line = { 0 };

	fz_buf_printf(&line, "%s: %d:%02d left, ", stage, left / 60, left % 60);
	if (pace.programs > 0)
		fz_buf_printf(&line, "%.0f runs/s, %.0f%% valid, ",
		              pace.programs / fmax(pace.seconds, 1),
		              100 * pace.valid / pace.programs);
	fz_buf_printf(&line, "%s bug%s", variable("bugs"), number_in("bugs") == 1 ? "" : "s");
	return line.data;
}

/* status TEXT. The pace is that of all hosts in the round before. */
void
show_status(char **args)
{
	const char *stage = FZ_TEXT("round %s, %s", variable("n"), args[0]);

	write_status(stage, elapsed());
	if (!isatty(STDERR_FILENO) || fz_quiet)
		return;
	FZ_EACH_RECORD (totals, in_folder("stats.ndjson"))
		if (fz_json_has(totals->json, "host") &&
		    fz_json_number(totals->json, "round", 0) == number_in("n") - 1)
			add_to_pace(totals);
	fprintf(stderr, "%s\n", fz_lasting(describe(stage)));
}

/* watch STATS CORPUS SIGNATURES: follows a shard on this machine, until SIGNATURES is removed. */
void
watch_shard(char **args)
{
	struct fz_input *stats = fz_open_path(args[0], FZ_FOLLOW),
			*corpus = fz_open_path(args[1], FZ_FOLLOW);
	jv seen = fz_load_json(args[2]);
	const char *stage = FZ_TEXT("round %s", variable("n"));

	for (size_t unseen = 0; exists(args[2]); usleep(PAUSE_MICROSECONDS)) {
		for (struct fz_record *totals; (totals = fz_read_now(stats));
		     fz_record_free(totals)) {
			pace.programs = pace.valid = 0;
			add_to_pace(totals);
		}
		for (struct fz_record *kept; (kept = fz_read_now(corpus)); fz_record_free(kept))
			if (fz_get(kept, "run.signature"))
				unseen += count_key(&seen, fz_get(kept, "run.signature")) == 1;
		char *line = describe(stage);

		fz_progress(unseen ? "%s, %zu to triage" : "%s", line, unseen);
		free(line);
	}
	fz_close(stats);
	fz_close(corpus);
	jv_free(seen);
	fz_finish(); /* which clears the line */
}
