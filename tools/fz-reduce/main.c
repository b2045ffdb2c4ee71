/* fz-reduce: shrink each finding while it stays the same bug. */
#include "reduce.h"

#include <sys/stat.h>
#include <unistd.h>

enum { MOST_READ_AHEAD = 4096, FILE_GRACE_SECONDS = 60 };

/* Findings that have their place in the output, and wait their turn. */
struct queue {
	FZ_ARRAY(struct fz_record *) findings;
	size_t done;
};

struct agenda {
	struct queue firsts, repeats; /* of each bug */
	struct fz_map bugs;
	size_t read, done;
};

static const struct fz_language *
language_of(const struct fz_record *record, const struct fz_runner *runner)
{
	const char *lang = fz_get(record, "lang");

	return lang ? fz_language(lang) : fz_language_of_path(fz_runner_suffix(runner));
}

static void
reduce(struct search search, struct fz_record *record)
{
	const char *flaw;
	struct fz_program *original = fz_program_of(record, &flaw);

	if (flaw) {
		fz_record_fail(record, "%s", flaw);
	} else if (begin_search(&search, record)) {
		do
			shrink(&search, language_of(record, search.runner));
		while (!confirm_best(&search));
		fz_replace_program(record, original, search.best.program);
		fz_set_text(record, "verdict", fz_verdict_names[search.best.verdict]);
		fz_set_raw(record, "run", search.best.run);
		fz_record_succeed(record);
	} else if (fz_json_true(record->json, "run.flaky")) {
		fz_notice("%s:%zu: left as it is, because it did not repeat", record->file,
		          record->number);
	} else if (fz_verdict_of(record) != FZ_NO_VERDICT && !fz_interrupted()) {
		fz_record_fail(record,
		               "this target does not give the same finding; check the command and "
		               "its options, or pass the record through fz-run first");
	}
	end_search(&search);
	fz_program_free(original);
}

static void
admit(struct agenda *agenda, struct fz_record *record)
{
	/* No oracle stands behind a claim, so nothing would hold it in place. */
	if (!fz_has_program(record) || fz_verdict_of(record) == FZ_CLAIM) {
		fz_write(record);
		return;
	}
	struct fz_buf bug = { 0 };

	fz_get_raw(record, "run.signature", &bug);
	fz_get_raw(record, "run.site", &bug);
	bool repeat = fz_json_is(record->json, "dedup.duplicate", "yes") ||
	              (*fz_map_at(&agenda->bugs, bug.data, bug.len))++;
	struct queue *queue = repeat ? &agenda->repeats : &agenda->firsts;

	fz_reserve(record);
	FZ_PUSH(queue->findings, record);
	agenda->read++;
	fz_buf_free(&bug);
}

/* Reads as far ahead as it can without waiting. NULL at the end. */
static struct fz_record *
next_finding(struct agenda *agenda, struct fz_input *in)
{
	for (struct fz_record *record;
	     agenda->read - agenda->done < MOST_READ_AHEAD &&
	     (record = agenda->read > agenda->done ? fz_read_now(in) : fz_read(in));)
		admit(agenda, record);
	if (agenda->read == agenda->done)
		return NULL;
	struct queue *queue = agenda->firsts.findings.len ? &agenda->firsts : &agenda->repeats;
	struct fz_record *record = queue->findings.at[queue->done++];

	if (queue->done == queue->findings.len)
		queue->done = queue->findings.len = 0;
	agenda->done++;
	return record;
}

/* After a signal the rest passes through. A pipe may never end, but a file is worth the wait. */
static void
allow_time_for(const struct fz_input *in)
{
	struct stat info;

	if (fstat(fz_input_fd(in), &info) == 0 && S_ISREG(info.st_mode))
		alarm(FILE_GRACE_SECONDS);
}

int
main(int argc, char **argv)
{
	int64_t jobs = 1;
	double seconds = 60, total = 1e9;
	const struct fz_option options[] = {
		FZ_INT('j', "jobs", "N", &jobs, 1, 1024, "candidates that run at once (1)"),
		FZ_REAL(0, "time", "SECONDS", &seconds, 0.01, 1e9,
		        "to spend on one finding at most (60)"),
		FZ_REAL(0, "total-time", "SECONDS", &total, 0, 1e9, "then pass the rest unchanged"),
		FZ_GROUP(fz_target_options),
		FZ_END,
	};
	const struct fz_usage usage = { "[FILE...] -- COMMAND...",
		                        "Shrink each finding while it stays the same bug.", options,
		                        true };
	struct fz_args args = fz_options(argc, argv, &usage);
	struct fz_runner *runner = fz_runner_open(&(struct fz_runner_settings){
		.target = fz_target_open(args.command), .jobs = jobs, .thorough = true });
	struct fz_input *in = fz_open(args.files, FZ_TRIAGE);
	struct agenda agenda = { 0 };
	double end = fz_now() + total;

	fz_linger(true);
	for (struct fz_record *record; (record = next_finding(&agenda, in)); fz_write(record)) {
		if (!fz_interrupted() && fz_now() < end)
			reduce((struct search){ .runner = runner,
			                        .jobs = jobs,
			                        .deadline = fz_now() + seconds,
			                        .label = fz_format("finding %zu of %zu",
			                                           agenda.done, agenda.read) },
			       record);
		if (fz_interrupted())
			allow_time_for(in);
	}
	fz_linger(false);
	fz_runner_close(runner);
	fz_close(in);
	free(agenda.firsts.findings.at);
	free(agenda.repeats.findings.at);
	fz_map_free(&agenda.bugs);
	return fz_finish();
}
