/* fz-campaign: hunt for bugs in rounds, unattended. As fz-campaign-step: make one decision. */
#include "campaign.h"

#include <errno.h>

static const struct {
	const char *name;
	int arguments; /* at least */
	step *run;
} steps[] = {
	{ "schedule", 0, print_schedule },
	{ "status", 1, show_status },
	{ "plan", 1, plan_shares },
	{ "signatures", 1, signatures },
	{ "limit-findings", 2, limit_findings },
	{ "shard-results", 2, shard_results },
	{ "only-findings", 0, only_findings },
	{ "only-clean", 0, only_clean },
	{ "all-of", 1, all_of },
	{ "corpus", 2, next_corpus },
	{ "topics", 0, next_topics },
	{ "stats", 0, next_stats },
	{ "rounds", 0, next_rounds },
	{ "supervise", 1, supervise },
};

int
main(int argc, char **argv)
{
	if (strcmp(fz_tool(), "fz-campaign-step") != 0) {
		read_options(argc, argv);
		return hunt();
	}
	for (size_t i = 0; i < FZ_COUNT(steps); i++) {
		if (argc - 2 >= steps[i].arguments && !strcmp(argv[1], steps[i].name)) {
			steps[i].run(argv + 2);
			if (fflush(stdout) != 0 || ferror(stdout))
				fz_die("cannot write the output: %s", strerror(errno));
			return FZ_DONE; /* a line that was passed over is no reason to stop a round
			                 */
		}
	}
	fz_die("this is for the scripts of fz-campaign to run; see fz-campaign(1)");
}
