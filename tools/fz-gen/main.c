/* fz-gen: make new programs from records. */
#include "gen.h"

#include <math.h>
#include <unistd.h>

#define STRATEGIES \
	"splice, few-shot, complete, edit, retrieve, retrieve-complete, instruct, docs, evolve or inputs"

/* splice leaves $FZ_MODEL alone, so that it can follow a model in one pipeline. */
static void
choose_strategy(void)
{
	bool splices = plan.strategy && !strcmp(plan.strategy, "splice");

	if (plan.strategy && !splices && !method_named(plan.strategy))
		fz_die("no strategy '%s'; expected " STRATEGIES, plan.strategy);
	if (!splices)
		plan.model = fz_model_open(FZ_CHAT);
	if (!plan.strategy)
		plan.strategy = plan.model ? "few-shot" : "splice";
	else if (!splices && !plan.model)
		fz_die("%s needs a model: give -m or $FZ_MODEL, or use --strategy splice",
		       plan.strategy);
	if (!plan.model && (fz_option_given("topic") || fz_option_given("topics")))
		fz_notice("splice takes no topics; --where chooses the records that it builds on");
}

/* It keeps our name, which messages and the ledger's entries carry. */
static _Noreturn void
hand_over_to_inputs(char **argv)
{
	char *path = fz_format("%s/fz-inputs", fz_own_folder());

	execv(path, argv);
	fz_die("%s: %m", path);
}

int
main(int argc, char **argv)
{
	const struct fz_option options[] = {
		FZ_STRING('s', "strategy", "NAME", &plan.strategy, STRATEGIES),
		FZ_INT('n', "count", "TOTAL", &plan.total, 0, 1e15, "programs to make (100)"),
		FZ_REAL(0, "time", "SECONDS", &plan.seconds, 0, 1e9, "make programs for this long"),
		FZ_INT(0, "seed", "N", &plan.seed, 0, FZ_MAX_SEED, "repeat an earlier run"),
		FZ_FLAG(0, "echo", &plan.echo, "also pass on the programs that were read"),
		FZ_STRING(0, "follow", "CORPUS", &plan.follow,
		          "also build on what fz-run --keep adds there"),
		FZ_INT(0, "max-size", "BYTES", &plan.max_size, 1, 1 << 23,
		       "that splice lets a program grow to (65536)"),
		FZ_GROUP(ask_options),
		FZ_GROUP(fz_prompt_options),
		FZ_GROUP(fz_model_options),
		FZ_END,
	};
	const struct fz_usage usage = { "[FILE...]", "Make new programs from records.", options,
		                        false };

	plan.files = fz_options(argc, argv, &usage).files;
	if (plan.strategy && !strcmp(plan.strategy, "inputs"))
		hand_over_to_inputs(argv);
	if (plan.total < 0)
		plan.total = isinf(plan.seconds) ? 100 : INT64_MAX;
	choose_strategy();
	if (plan.seed < 0)
		plan.seed = fz_model_seed(plan.model);
	(plan.model ? make_by_asking : make_by_splicing)();

	bool stopped = fz_model_stopped(plan.model);
	fz_model_close(plan.model);
	if (stopped && !emitted)
		fz_raise_status(FZ_SOME_FAILED);
	return fz_finish();
}
