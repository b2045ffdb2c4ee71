/* fz-agent: let a model test hypotheses against the target. */
#include "agent.h"
#include "syntax/syntax.h"

#include <math.h>

enum { USUAL_COMPONENTS = 20, MOST_IDLE_AGENTS = 10 };

struct plan plan = {
	.calling = "auto", .count = -1, .turns = 20, .seed = -1, .command_seconds = 1800
};

static bool keep_order;
static size_t started, idle_agents; /* the agents in a row that ran no program */

static FZ_ARRAY(struct agent *) agents; /* in the order of starting */

static bool
wants_another(void)
{
	return started < (size_t)plan.count && fz_now() < plan.deadline &&
	       idle_agents < MOST_IDLE_AGENTS && !fz_model_stopped(plan.model);
}

/* Under -k, an agent's records wait for all the agents before it. */
static void
write_records(void)
{
	size_t count = agents.len;

	agents.len = 0;
	for (size_t i = 0; i < count; i++) {
		struct agent *agent = agents.at[i];

		if (!keep_order || !agents.len) {
			for (size_t at = 0; at < agent->made.len; at++)
				fz_write(agent->made.at[at]);
			agent->made.len = 0;
		}
		if (agent->over && !agent->made.len)
			agent_free(agent);
		else
			agents.at[agents.len++] = agent;
	}
	fz_flush();
}

static void
run_agents(void)
{
	size_t jobs = *fz_option_named(fz_model_options, "jobs")->to.integer, active = 0;

	while (active || wants_another()) {
		for (; active < jobs && wants_another(); active++)
			FZ_PUSH(agents, agent_new(++started));
		fz_runner_step(plan.runner, -1, false);

		bool idle = true;
		for (size_t i = 0; i < agents.len; i++) {
			struct agent *agent = agents.at[i];

			if (agent->over || agent->waiting)
				continue;
			if (!(plan.command ? advance_command : advance_model)(agent)) {
				agent->over = true;
				agent_say(agent, "end", agent->ending);
				idle_agents =
					agent->programs || fz_records_muted() ? 0 : idle_agents + 1;
				active--;
			}
			idle &= agent->supervisor.pid != 0;
		}
		write_records();
		fz_progress("%zu agents, %zu programs, %zu findings", started, tally.programs,
		            tally.findings);
		if (idle)
			fz_model_step(plan.model, fz_runner_fd(plan.runner));
	}
}

static void
sum_up(void)
{
	if (!started || fz_records_muted())
		return;
	fz_notice("agents: %zu, programs: %zu, findings: %zu; "
	          "reports confirmed: %zu, reproduced: %zu, refuted: %zu",
	          started, tally.programs, tally.findings, tally.confirmed, tally.reproduced,
	          tally.refuted);
	if (idle_agents >= MOST_IDLE_AGENTS)
		fz_warn("stopped, since %d agents in a row ran no program; --transcripts shows why",
		        MOST_IDLE_AGENTS);
	else if (!tally.programs && fz_model_stopped(plan.model))
		fz_raise_status(FZ_SOME_FAILED);
	else if (!tally.programs)
		fz_warn("no agent ran a program; --transcripts shows why");
}

int
main(int argc, char **argv)
{
	double seconds = INFINITY;
	int64_t run_jobs = 1;
	const struct fz_option options[] = {
		FZ_INT('n', "count", "AGENTS", &plan.count, 0, 1e15, "in all (one for each topic)"),
		FZ_REAL(0, "time", "SECONDS", &seconds, 0, 1e9,
		        "start agents and turns for this long"),
		FZ_STRING(0, "topics", "FILE", &plan.topics, "what to test, one topic a line"),
		FZ_STRING(0, "source", "DIR", &plan.source, "let agents read the target's source"),
		FZ_STRING(0, "agent-command", "COMMAND", &plan.command,
		          "an outside coding agent, in place of a model"),
		FZ_REAL(0, "agent-timeout", "SECONDS", &plan.command_seconds, 0.001, 1e6,
		        "for one run of that command (1800)"),
		FZ_INT(0, "turns", "N", &plan.turns, 1, 1e6, "model calls for one agent (20)"),
		FZ_INT(0, "max-tokens", "N", &plan.reply_tokens, 16, 1e6, "of one reply"),
		FZ_STRING(0, "tools", "HOW", &plan.calling, "native, json or auto (auto)"),
		FZ_STRING(0, "transcripts", "DIR", &plan.transcripts, "save each conversation"),
		FZ_INT(0, "seed", "N", &plan.seed, 0, FZ_MAX_SEED, "repeat an earlier run"),
		FZ_INT(0, "run-jobs", "N", &run_jobs, 1, 1024, "programs that run at once (1)"),
		FZ_FLAG('k', "keep-order", &keep_order, "write records agent by agent"),
		FZ_GROUP(fz_prompt_options),
		FZ_GROUP(fz_model_options),
		FZ_GROUP(fz_target_options),
		FZ_END,
	};
	const struct fz_usage usage = {
		"[FILE...] -- COMMAND...",
		"Let a model test hypotheses against the target, and check what it reports.",
		options, true
	};
	struct fz_args args = fz_options(argc, argv, &usage);

	plan.target = args.command;
	plan.strategy = plan.source ? "white-box" : "black-box";
	plan.runner = fz_runner_open(&(struct fz_runner_settings){
		.target = fz_target_open(args.command), .jobs = run_jobs });
	const char *suffix = fz_runner_suffix(plan.runner);

	learn_about_target();
	if (!fz_lang && *suffix++)
		fz_lang = fz_language(suffix)->name ? fz_language(suffix)->name : suffix;
	size_t task_tokens = plan.command ? open_command() : open_model();

	if (plan.seed < 0)
		plan.seed = fz_model_seed(plan.model);
	if (plan.transcripts && !fz_make_folders(plan.transcripts))
		fz_die("%s: %m", plan.transcripts);
	if (plan.source)
		source_open();
	size_t topics = topics_open(args.files, task_tokens);

	if (plan.source && !plan.topics)
		topics = FZ_MIN(topics, USUAL_COMPONENTS);
	if (!topics || (plan.count < 0 && (isinf(seconds) || fz_records_muted())))
		plan.count = (int64_t)topics;
	else if (plan.count < 0)
		plan.count = INT64_MAX;
	plan.deadline = fz_now() + seconds;
	run_agents();
	sum_up();

	fz_model_close(plan.model);
	fz_runner_close(plan.runner);
	return fz_finish();
}
