/* fz-inputs: write inputs for a project's own tests. `fz-gen -s inputs` hands over to it. */
#include "inputs.h"

#include <math.h>

struct settings given = {
	.seed = -1, .total = -1, .max_size = 1 << 16, .seconds = INFINITY, .temperature = 1
};
static const char *strategy = "inputs", *ignored;

static const struct fz_option options[] = {
	FZ_INT('n', "count", "TOTAL", &given.total, 0, 1e15, "inputs, over all tests (100)"),
	FZ_REAL(0, "time", "SECONDS", &given.seconds, 0, 1e9, "write inputs for this long"),
	FZ_INT(0, "seed", "N", &given.seed, 0, FZ_MAX_SEED, "repeat an earlier run"),
	FZ_FLAG(0, "echo", &given.echo, "also pass on the cases that were read"),
	FZ_INT(0, "max-size", "BYTES", &given.max_size, 1, 1 << 23, "of one input (65536)"),
	FZ_REAL(0, "temperature", "T", &given.temperature, 0, 2, "of the model's sampling (1)"),
	FZ_INT(0, "max-tokens", "N", &given.max_tokens, 16, 1e6, "of one reply (100 an input)"),
	FZ_GROUP(fz_prompt_options),
	FZ_GROUP(fz_model_options),
	FZ_STRING('s', "strategy", "NAME", &strategy, "from fz-gen's command line; only inputs"),
	FZ_STRING(0, "follow", "CORPUS", &ignored, "likewise; ignored"),
	FZ_STRING(0, "topic", "NAME", &ignored, "likewise; ignored"),
	FZ_STRING(0, "topics", "FILE", &ignored, "likewise; ignored"),
	FZ_END,
};

int
main(int argc, char **argv)
{
	static test_list tests;
	const struct fz_usage usage = { "[FILE...]", "Write inputs for a project's own tests.",
		                        options, false };
	char **files = fz_options(argc, argv, &usage).files;

	if (strcmp(strategy, "inputs") != 0)
		fz_die("no strategy '%s' here; see fz-gen(1)", strategy);
	if (fz_option_given("topic") || fz_option_given("topics"))
		fz_notice("inputs takes no topics; --where chooses the records that it builds on");
	given.model = fz_model_open(FZ_CHAT);
	if (given.total < 0)
		given.total = isinf(given.seconds) ? 100 : INT64_MAX;
	if (given.seed < 0)
		given.seed = fz_model_seed(given.model);

	read_tests(&tests, files);
	given.deadline = fz_now() + given.seconds; /* only now, since the input may be slow */
	(given.model ? ask_for_inputs : vary_inputs)(&tests);
	if (fz_model_stopped(given.model) && !cases_written)
		fz_raise_status(FZ_SOME_FAILED);
	fz_model_close(given.model);
	return fz_finish();
}
