/* fz-gen: make new programs from records. */
#include "gen.h"

#include "run/run.h"

#include <fnmatch.h>
#include <math.h>
#include <unistd.h>

#define STRATEGIES                                                                       \
	"splice, calls, batch, repair, neighbours, few-shot, complete, edit, retrieve, " \
	"retrieve-complete, instruct, docs, evolve or inputs"

static bool
writes_batches(void)
{
	return !fnmatch("@(batch|repair|neighbours)", plan.strategy, FNM_EXTMATCH);
}

/* splice and calls leave $FZ_MODEL alone, so that they can follow a model in one pipeline. */
static void
choose_strategy(void)
{
	bool is_free = plan.strategy && !fnmatch("@(splice|calls)", plan.strategy, FNM_EXTMATCH);

	if (plan.strategy && !is_free && !writes_batches() && !method_named(plan.strategy))
		fz_die("no strategy '%s'; expected " STRATEGIES, plan.strategy);
	if (!is_free)
		plan.model = fz_model_open(FZ_CHAT);
	if (!plan.strategy)
		plan.strategy = plan.model ? "few-shot" : "splice";
	else if (!is_free && !plan.model)
		fz_die("%s needs a model: give -m or $FZ_MODEL, or use --strategy splice",
		       plan.strategy);
	if (!plan.model && (fz_option_given("topic") || fz_option_given("topics")))
		fz_notice("%s takes no topics; --where chooses the records that it builds on",
		          plan.strategy);
}

/* It keeps our name, which messages and the ledger's entries carry. */
static _Noreturn void
hand_over_to_inputs(char **argv)
{
	char *path = fz_format("%s/fz-inputs", fz_own_folder());

	execv(path, argv);
	fz_die("%s: %m", path);
}

static void
learn_about(const char *target)
{
	jv flags = jv_array();

	plan.target = target ? fz_target_settings(target) : jv_object();
	if (jv_get_kind(plan.target) != JV_KIND_OBJECT)
		fz_die("%s: expected a JSON object; see fz-target(5)", target);
	FZ_EACH (flag, plan.target, "try-flag")
		if (flag.text)
			FZ_PUSH(plan.try_flags, FZ_TEXT("%s", flag.text));
	for (size_t i = 0; i < plan.try_flags.len; i++)
		flags = jv_array_append(flags, jv_string(plan.try_flags.at[i]));
	fz_json_set(&plan.target, "try-flag", flags);
	if (!fz_lang && fz_json_string(plan.target, "lang"))
		fz_lang = FZ_TEXT("%s", fz_json_string(plan.target, "lang"));
}

int
main(int argc, char **argv)
{
	const char *target = NULL;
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
		FZ_LIST(0, "try-flag", "FLAG", &plan.try_flags,
		        "a flag that splice gives to some programs"),
		FZ_STRING(0, "target", "FILE", &target,
		          "the compiler or target file that the programs are for"),
		FZ_LIST(0, "topic", "NAME", &plan.topics,
		        "ask the model about this; may be repeated"),
		FZ_STRING(0, "topics", "FILE", &plan.topics_path,
		          "likewise, with one on each line"),
		FZ_LIST(0, "notes", "FILE", &plan.notes, "release notes or a document, for batch"),
		FZ_INT(0, "per-call", "N", &plan.per_call, 1, 1000, "programs in one batch (40)"),
		FZ_REAL(0, "temperature", "T", &plan.temperature, 0, 2,
		        "of the model's sampling (0.8)"),
		FZ_INT(0, "max-tokens", "N", &plan.max_tokens, 16, 1e6, "of one reply"),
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
	learn_about(target);
	choose_strategy();
	if (plan.seed < 0)
		plan.seed = fz_model_seed(plan.model);
	if (!strcmp(plan.strategy, "calls"))
		make_calls(target);
	else if (!plan.model)
		make_by_splicing();
	else
		(writes_batches() ? make_in_batches : make_by_asking)();

	bool stopped = fz_model_stopped(plan.model);
	fz_model_close(plan.model);
	if (stopped && !emitted)
		fz_raise_status(FZ_SOME_FAILED);
	return fz_finish();
}
