/* Running a finding again, with the command that was given and the environment that it had. */
#include "review.h"

#include "run/target.h"

#include <unistd.h>

static char **command, *executable;

/* Takes the values, which may be no object. Those of fz tell of the command that was given. */
static void
add_variables(fz_strings *env, jv values)
{
	if (jv_get_kind(values) == JV_KIND_OBJECT) {
		jv_object_foreach (values, key, value) {
			const char *name = jv_string_value(key), *text = fz_json_string(value, "");

			if (text && !strchr(name, '=') && strncmp(name, "FZ_", 3) != 0)
				fz_add_variable(env, fz_format("%s=%s", name, text));
			jv_free(key);
			jv_free(value);
		}
	}
	jv_free(values);
}

/* --env wins over the record, and today's defaults serve for a record that has no environment. */
static void
restore_environment(struct fz_target *target, jv finding)
{
	fz_strings today = target->env;

	target->env = (fz_strings){ 0 };
	for (size_t i = 0; i < target->own_variables; i++)
		FZ_PUSH(target->env, fz_format("%s", today.at[i]));
	add_variables(&target->env, fz_json(finding, "run.env_values"));
	add_variables(&target->env, fz_json(finding, "run.environment"));
	for (size_t i = 0; i < today.len; i++)
		if (!fz_json_has(finding, "run.environment") || !strncmp(today.at[i], "FZ_", 3))
			fz_add_variable(&target->env, fz_format("%s", today.at[i]));
	fz_strings_free(&today);
}

static void
on_result(const struct fz_result *result, void *finding)
{
	const char *verdict = result->error ? NULL : fz_verdict_names[result->verdict];

	if (result->error)
		tell("Cannot replay: %s", result->error);
	else if (fz_field_is(finding, "run.signature", result->signature))
		tell("Replayed: the same %s.", verdict);
	else if (*result->signature)
		tell("Replayed: %s, as %s", verdict, result->signature);
	else
		tell("Replayed: %s, so no finding.", verdict);
	if (!result->error)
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
		restore_environment(target, finding->json);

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
