/* Whether there is another round, and its strategy, time and money. */
#include "campaign.h"
#include "model/model.h"

#include "model/target.h"

#include <math.h>
#include <time.h>

/* Where labelling and writing stop. The rest of the money and calls is left for triage. */
#define LABELLING_SHARE 0.2
#define WRITING_SHARE 0.8

/* A bug takes as long to reduce as hundreds of programs to run, and early rounds find dozens. */
#define REDUCING_SHARE 0.2  /* of a round's time */
#define FINISHING_SHARE 0.1 /* of the campaign's, for the findings that matter least */

double
elapsed(void)
{
	return (double)time(NULL) - number_in("origin");
}

bool
wants_round(int64_t round)
{
	if (round == 0 || exists(in_folder("round"))) /* what was begun is finished */
		return true;
	return round <= settings.rounds && elapsed() < number_in("limit");
}

const char *
choose_strategies(void)
{
	const char *given = FZ_TEXT("%s", variable("strategies"));
	bool has_model = *variable("FZ_MODEL") && strcmp(variable("FZ_MODEL"), "builtin") != 0;

	if (!has_model && (*given || *variable("source")))
		fz_die("--strategy and --source need a model: give -m or $FZ_MODEL");
	if (!has_model || *given)
		return given;
	if (*variable("source"))
		return "agent";
	if (fz_is_capable(variable("FZ_MODEL"), (size_t)number_in("context")))
		return "batch,repair,neighbours";
	if (!*variable("docs"))
		return "few-shot";
	return *variable("sources") || *variable("records") ? "few-shot,docs" : "docs";
}

static const char *
strategy_of_round(const char *strategies, size_t round)
{
	const char *name = strategies;

	for (size_t turn = 1; turn < round; turn++)
		name = strchr(name, ',') ? strchr(name, ',') + 1 : strategies;
	return round ? FZ_TEXT("%.*s", (int)strcspn(name, ","), name) : "";
}

static const char *
budget_of_round(const char *budget, size_t round)
{
	if (!*budget || !strcmp(budget, "none"))
		return budget;
	double usd = fz_number("--budget", budget + (*budget == '$'), 0, INFINITY);

	return FZ_TEXT("%.15g", usd * (round ? WRITING_SHARE : LABELLING_SHARE));
}

/* The tools speak of their own part as "the budget", which would otherwise puzzle. */
void
explain_budget(void)
{
	const char *budget = variable("FZ_BUDGET");

	if (*variable("strategies") && *budget && strcmp(budget, "none") != 0)
		fz_notice("the model stops naming topics at $%s and writing programs at $%s; "
		          "the rest of the budget is for comparing findings",
		          budget_of_round(budget, 0), budget_of_round(budget, 1));
}

/* Rounded so that even a single call goes to writing. */
static const char *
calls_of_round(size_t round)
{
	double calls = fz_max_calls(variable("FZ_MAX_CALLS"));

	if (isinf(calls))
		return "";
	return FZ_TEXT("%.0f",
	               round ? ceil(calls * WRITING_SHARE) : floor(calls * LABELLING_SHARE));
}

/* schedule: assignments for sh. The last round's $seconds are shortened to fit. */
void
print_schedule(char **args)
{
	size_t round = (size_t)number_in("n");
	double round_time = number_in("round_time");
	struct fz_buf strategy = { 0 };

	(void)args;
	fz_buf_shell(&strategy, number_in("batch") > 0
	                                ? strategy_of_round(variable("strategies"), round)
	                                : "");
	printf("strategy=%s allowance=%s calls=%s seconds=%.0f ", fz_lasting(strategy.data),
	       budget_of_round(variable("FZ_BUDGET"), round), calls_of_round(round),
	       fmax(1, fmin(number_in("limit") - elapsed(), round_time)));
	printf("reducing=%.0f finishing=%.0f\n", ceil(round_time * REDUCING_SHARE),
	       ceil(fmax(fmin(elapsed(), number_in("limit")) * FINISHING_SHARE, round_time / 2)));
}
