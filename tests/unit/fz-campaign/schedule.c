#include "folder.h"

#include <time.h>

static void
started_ago(int seconds)
{
	set_variable("origin", FZ_TEXT("%jd", (intmax_t)time(NULL) - seconds));
}

static void
rounds_end_at_either_limit_but_not_halfway(void)
{
	settings.rounds = 2;
	set_variable("limit", "10000");
	started_ago(10000);
	CHECK(wants_round(3));
	CHECK(rename("round", "gone") == 0);
	CHECK(wants_round(0) && !wants_round(1));
	started_ago(0);
	CHECK(wants_round(2) && !wants_round(3));
}

static void
the_default_strategy_suits_what_there_is_to_read(void)
{
	CHECK(!strcmp(choose_strategies(), ""));
	set_variable("FZ_MODEL", "local:m");
	CHECK(!strcmp(choose_strategies(), "few-shot"));
	set_variable("docs", "--docs=manual");
	CHECK(!strcmp(choose_strategies(), "docs"));
	set_variable("records", "history.ndjson");
	CHECK(!strcmp(choose_strategies(), "few-shot,docs"));
	set_variable("FZ_MODEL", "anthropic:any");
	CHECK(!strcmp(choose_strategies(), "batch,repair,neighbours"));
	set_variable("context", "32768");
	CHECK(!strcmp(choose_strategies(), "few-shot,docs"));
	set_variable("source", "--source=src");
	CHECK(!strcmp(choose_strategies(), "agent"));
	set_variable("strategies", "evolve,docs");
	CHECK(!strcmp(choose_strategies(), "evolve,docs"));
}

static void
strategies_take_turns_within_the_money_and_the_time(void)
{
	set_variable("batch", "1");
	set_variable("round_time", "60");
	set_variable("FZ_BUDGET", "$5");
	set_variable("n", "0");
	PRINTS(print_schedule,
	       "strategy=\"\" allowance=1 calls= seconds=60 reducing=12 finishing=30\n", NULL);
	set_variable("n", "2");
	PRINTS(print_schedule,
	       "strategy=docs allowance=4 calls= seconds=60 reducing=12 finishing=30\n", NULL);
	set_variable("n", "3");
	set_variable("FZ_BUDGET", "none");
	started_ago(20000);
	PRINTS(print_schedule,
	       "strategy=evolve allowance=none calls= seconds=1 reducing=12 finishing=1000\n",
	       NULL);
	set_variable("batch", "0");
	unsetenv("FZ_BUDGET");
	PRINTS(print_schedule,
	       "strategy=\"\" allowance= calls= seconds=1 reducing=12 finishing=1000\n", NULL);
}

int
main(void)
{
	enter_folder();
	rounds_end_at_either_limit_but_not_halfway();
	the_default_strategy_suits_what_there_is_to_read();
	strategies_take_turns_within_the_money_and_the_time();
}
