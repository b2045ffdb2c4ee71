/* Running a finding again, with the command that was given and the environment that it had. */
#include "review.h"

#include "run/target.h"

#include <unistd.h>

static char **command, *executable;

/*
 * --env wins over the record, and so do the variables of fz, which tell of the command given.
 * Today's others serve only a record of release 0.1.0, which has no environment.
 */
static void
restore_environment(struct fz_target *target, const struct fz_record *finding)
{
	fz_strings today = target->env, recorded = fz_recorded_variables(finding);

	target->env = (fz_strings){ 0 };
	for (size_t i = 0; i < today.len; i++)
		if (i < target->own_variables || !strncmp(today.at[i], "FZ_", 3))
			fz_add_variable(&target->env, fz_format("%s", today.at[i]));
	while (recorded.len)
		fz_add_variable(&target->env, recorded.at[--recorded.len]);
	for (size_t i = 0; i < today.len && !fz_json_has(finding->json, "run.environment"); i++)
		fz_add_variable(&target->env, fz_format("%s", today.at[i]));
	fz_strings_free(&today);
	free(recorded.at);
}

static void
on_result(const struct fz_result *result, void *finding)
{
	if (result->error) {
		tell("Cannot replay: %s", result->error);
		return;
	}
	if (fz_field_is(finding, "run.signature", result->signature))
		tell("Replayed: the same %s.", fz_verdict_names[result->verdict]);
	else if (*result->signature)
		tell("Replayed: %s, as %s", fz_verdict_names[result->verdict], result->signature);
	else
		tell("Replayed: %s, so no finding.", fz_verdict_names[result->verdict]);
	fz_apply_result(finding, result);
}

void
prepare_replays(char **given)
{
	struct fz_target *target = fz_target_open(command = given);

	executable = fz_format("%s", target->sandbox.executable);
	fz_runner_close(
		fz_runner_open(&(struct fz_runner_settings){ .target = target, .jobs = 1 }));
}

/* Each replay opens the target anew, so a person can rebuild it and try again. */
static void
run_again(struct fz_record *finding)
{
	struct fz_target *target = fz_target_open(command);
	const char *build = fz_get(finding, "run.target.hash");
	bool changed = build && strcmp(build, fz_hex(target->build).text) != 0;

	if (!target->no_sandbox) /* a stranger's LD_PRELOAD could run anything */
		restore_environment(target, finding);

	struct fz_runner *runner =
		fz_runner_open(&(struct fz_runner_settings){ .target = target, .jobs = 1 });
	fz_run(runner, finding, on_result, finding);
	while (fz_runner_pending(runner))
		fz_runner_step(runner, -1, true);
	fz_runner_close(runner);
	if (changed)
		fz_buf_puts(&review.status, " The target has changed since this was found.");
}

void
replay(struct fz_record *finding)
{
	if (!command)
		tell("To replay, start fz-review with -- COMMAND or --target FILE.");
	else if (!fz_has_program(finding))
		tell("This finding has no program.");
	else if (access(executable, X_OK) < 0)
		tell("Cannot replay: %s is gone.", executable);
	else
		run_again(finding);
}
