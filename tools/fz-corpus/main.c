/* fz-corpus: make a corpus smaller, and hand it to other fuzzers. */
#include "corpus.h"

int
main(int argc, char **argv)
{
	const char *plain = NULL, *afl = NULL;
	int64_t jobs = 1;
	bool minimizing = false;
	const struct fz_option options[] = {
		FZ_FLAG(0, "minimize", &minimizing,
		        "keep only what is needed to reach the same edges"),
		FZ_STRING(0, "to", "DIR", &plain,
		          "save each program as a file, as libFuzzer reads them"),
		FZ_STRING(0, "to-afl", "DIR", &afl,
		          "add each program to this output folder of afl-fuzz"),
		FZ_INT('j', "jobs", "N", &jobs, 1, 1024, "programs that run at once (1)"),
		FZ_GROUP(fz_target_options),
		FZ_END,
	};
	const struct fz_usage usage = { "[FILE...] [-- COMMAND...]",
		                        "Make a corpus smaller, or hand it to another fuzzer.",
		                        options, true };
	struct fz_args args = fz_options(argc, argv, &usage);
	struct fz_runner *runner = NULL;

	if (!minimizing && !plain && !afl)
		fz_die("nothing to do: give --minimize, --to or --to-afl");
	if (plain && afl)
		fz_die("give only one of --to and --to-afl");
	if (minimizing)
		runner = fz_runner_open(&(struct fz_runner_settings){
			.target = fz_target_open(args.command), .jobs = jobs, .list_edges = true });
	else if (*args.command)
		fz_die("a command is for --minimize only");
	struct fz_input *in = fz_open(args.files, FZ_ANNOTATE);

	if (afl || plain)
		folder_open(afl ? afl : plain, afl != NULL);
	if (runner)
		minimize(runner, in);
	for (struct fz_record *record; (record = fz_read(in));)
		keep(record);
	fz_close(in);
	return fz_finish();
}
