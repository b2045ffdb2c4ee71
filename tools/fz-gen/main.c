/* fz-gen: make new programs from records. */
#include "gen.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

static const struct strategy {
	const char *name;
	void (*run)(const struct plan *plan);
	enum { NO_MODEL, REAL_MODEL } needs;
} strategies[] = {
	{ "splice", make_by_splicing, NO_MODEL },
	{ "few-shot", make_by_asking, REAL_MODEL },
	{ "complete", make_by_asking, REAL_MODEL },
	{ "edit", make_by_asking, REAL_MODEL },
	{ "retrieve", make_by_asking, REAL_MODEL },
	{ "retrieve-complete", make_by_asking, REAL_MODEL },
	{ "instruct", make_by_asking, REAL_MODEL },
	{ "docs", make_by_asking, REAL_MODEL },
	{ "evolve", make_by_asking, REAL_MODEL },
};

static const struct strategy *
strategy_named(const char *name)
{
	struct fz_buf names = { 0 };

	for (size_t i = 0; i < FZ_COUNT(strategies); i++)
		if (!strcmp(strategies[i].name, name))
			return &strategies[i];
	for (size_t i = 0; i < FZ_COUNT(strategies); i++)
		fz_buf_printf(&names, "%s%s", i ? ", " : "", strategies[i].name);
	fz_die("no strategy '%s'; there are %s, inputs", name, names.data);
}

/* splice leaves $FZ_MODEL alone, so that it can follow a model in one pipeline. */
static const struct strategy *
choose(struct plan *plan)
{
	if (!plan->strategy || strategy_named(plan->strategy)->needs != NO_MODEL)
		plan->model = fz_model_open(FZ_CHAT);
	if (!plan->strategy)
		plan->strategy = plan->model ? "few-shot" : "splice";

	const struct strategy *strategy = strategy_named(plan->strategy);
	if (strategy->needs == REAL_MODEL && !plan->model)
		fz_die("%s needs a model: give -m or $FZ_MODEL, or use --strategy splice",
		       plan->strategy);
	if (strategy->run != make_by_asking &&
	    (fz_option_given("topic") || fz_option_given("topics")))
		fz_notice("%s takes no topics; --where chooses the records that it builds on",
		          plan->strategy);
	return strategy;
}

/* It keeps our name, which messages and the ledger's entries carry. */
static _Noreturn void
hand_over_to_inputs(char **argv)
{
	char *path = fz_format("%s/fz-inputs", fz_own_folder());

	execv(path, argv);
	fz_die("%s: %s", path, strerror(errno));
}

int
main(int argc, char **argv)
{
	static struct plan plan = {
		.seed = -1, .total = -1, .seconds = INFINITY, .max_size = 1 << 16
	};
	const struct fz_option options[] = {
		FZ_STRING(
			's', "strategy", "NAME", &plan.strategy,
			"splice, few-shot, complete, edit, retrieve, retrieve-complete, instruct, "
			"docs, evolve or inputs"),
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

	const struct strategy *strategy = choose(&plan);
	if (plan.seed < 0)
		plan.seed = fz_model_seed(plan.model);
	strategy->run(&plan);

	bool stopped = fz_model_stopped(plan.model);
	fz_model_close(plan.model);
	if (stopped && !emitted())
		fz_raise_status(FZ_SOME_FAILED);
	close_sources();
	return fz_finish();
}
