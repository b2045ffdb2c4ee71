/* fz-reduce: shrink each finding while it stays the same bug. */
#include "reduce.h"

static struct fz_program *
propose_unchanged(void *data, size_t nth, const struct fz_program *present)
{
	(void)data;
	return nth ? NULL : fz_program_copy(present);
}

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
	char *signature = NULL;

	search.program = fz_program_of(record, NULL);
	search.candidate = fz_record_parse(record->line.data, record->line.len, NULL);
	fz_remove(search.candidate, "run");
	fz_remove(search.candidate, "embedding");
	search.verdict = fz_verdict_of(record);
	/* Where a hang is caught changes as the program shrinks. */
	if (search.verdict != FZ_HANG)
		search.signature = fz_get(record, "run.signature");

	if (flaw) {
		fz_record_fail(record, "%s", flaw);
	} else if (adopt_first(&search, propose_unchanged, NULL, &(size_t){ 0 })) {
		if (search.verdict != FZ_HANG)
			search.signature = signature = fz_format("%s", search.found);
		shrink(&search, language_of(record, search.runner));
		fz_replace_program(record, original, search.program);
		fz_set_text(record, "verdict", fz_verdict_names[search.verdict]);
		fz_set_raw(record, "run", search.run);
		fz_record_succeed(record);
	} else if (search.saw_flaky || fz_json_true(record->json, "run.flaky")) {
		fz_notice("%s:%zu: left as it is, because it does not always repeat", record->file,
		          record->number);
	} else if (search.verdict != FZ_NO_VERDICT) {
		fz_record_fail(record,
		               "this target does not give the same finding; check the command and "
		               "its options, or pass the record through fz-run first");
	}
	fz_record_free(search.candidate);
	fz_program_free(search.program);
	fz_program_free(original);
	fz_map_free(&search.failed);
	free(search.run);
	free(search.found);
	free(signature);
}

int
main(int argc, char **argv)
{
	int64_t jobs = 1;
	double seconds = 60;
	const struct fz_option options[] = {
		FZ_INT('j', "jobs", "N", &jobs, 1, 1024, "candidates that run at once (1)"),
		FZ_REAL(0, "time", "SECONDS", &seconds, 0.01, 1e9,
		        "to spend on one finding at most (60)"),
		FZ_GROUP(fz_target_options),
		FZ_END,
	};
	const struct fz_usage usage = { "[FILE...] -- COMMAND...",
		                        "Shrink each finding while it stays the same bug.", options,
		                        true };
	struct fz_args args = fz_options(argc, argv, &usage);
	struct fz_runner *runner = fz_runner_open(&(struct fz_runner_settings){
		.target = fz_target_open(args.command), .jobs = jobs });
	struct fz_input *in = fz_open(args.files, FZ_TRIAGE);

	for (struct fz_record *record; (record = fz_read(in)); fz_write(record)) {
		/* No oracle stands behind a claim, so nothing would hold it in place. */
		if (fz_has_program(record) && fz_verdict_of(record) != FZ_CLAIM)
			reduce((struct search){ .runner = runner,
			                        .jobs = jobs,
			                        .deadline = fz_now() + seconds },
			       record);
	}
	fz_runner_close(runner);
	fz_close(in);
	return fz_finish();
}
