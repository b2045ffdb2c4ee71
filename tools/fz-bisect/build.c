/* Running a finding with one build or another. */
#include "bisect.h"

#include "compose/compose.h"
#include "process/process.h"
#include "run/target.h"

#include <unistd.h>

enum { FLAKY_TRIES = 12 };

static struct fz_runner *own;
static fz_strings own_words;
static struct fz_buf own_text;

char *
output_of(const char *command, ...)
{
	int in = fz_memory_file("", 0), out = fz_memory_file("", 0), err = fz_memory_file("", 0);
	struct fz_buf text = { 0 };
	fz_strings words = { 0 };
	va_list args;

	va_start(args, command);
	fz_vadd_words(&words, command, args);
	va_end(args);
	FZ_PUSH(words, NULL);
	pid_t pid = fz_launch(
		&(struct fz_launch){ (const char **)words.at, .in = in, .out = out, .err = err });

	fz_buf_puts(&text, "");
	if (pid < 0 || fz_wait(pid) != 0 || lseek(out, 0, SEEK_SET) < 0 || !fz_read_fd(&text, out))
		fz_buf_free(&text);
	fz_strings_free(&words);
	close(in);
	close(out);
	close(err);
	return text.data;
}

static struct fz_runner *
runner_of(struct fz_target *target)
{
	return fz_runner_open(
		&(struct fz_runner_settings){ .target = target, .jobs = 1, .thorough = true });
}

/* Takes the words. */
static struct fz_runner *
runner_for(fz_strings words)
{
	FZ_PUSH(words, NULL);
	struct fz_runner *runner = runner_of(fz_target_open(words.at));

	fz_strings_free(&words);
	return runner;
}

void
open_target(char **command)
{
	/* Each build runs few programs, so a fork server would not pay. */
	*fz_option_named(fz_target_options, "no-fork-server")->to.flag = true;
	struct fz_target *target = fz_target_open(command);

	for (size_t i = 0; i < target->words.len; i++) {
		FZ_PUSH(own_words, fz_format("%s", target->words.at[i]));
		fz_buf_printf(&own_text, "%s\n", target->words.at[i]);
	}
	fz_buf_options(&own_text, fz_target_options);
	if (target->file) {
		jv settings = fz_target_settings(target->file);

		fz_buf_dump(&own_text, settings);
		jv_free(settings);
	}
	own = runner_of(target);
}

void
close_target(void)
{
	fz_runner_close(own);
}

const char *
target_text(void)
{
	return own_text.data;
}

static void
on_result(const struct fz_result *result, void *record)
{
	fz_apply_result(record, result);
}

static struct fz_record *
run_once(struct fz_runner *runner, const struct fz_record *record)
{
	struct fz_record *ran = fz_record_parse(record->line.data, record->line.len, NULL);

	fz_remove(ran, "verdict");
	fz_run(runner, ran, on_result, ran);
	while (fz_runner_pending(runner))
		fz_runner_step(runner, -1, true);
	return ran;
}

/* A flaky bug may stay away from a build that has it. */
static struct trial
try_runner(struct fz_runner *runner, const struct fz_record *expected, bool flaky)
{
	struct trial trial = { 0 };

	for (int tries = flaky ? FLAKY_TRIES : 1; tries-- && trial.conduct != FZ_HAS_BUG;) {
		if (trial.ran)
			fz_record_free(trial.ran);
		trial.ran = run_once(runner, expected);
		trial.conduct = fz_conduct_of(expected, trial.ran);
	}
	return trial;
}

static bool
is_flaky(const struct finding *finding)
{
	return fz_json_true(finding->record->json, "run.flaky") ||
	       (finding->expected && fz_json_true(finding->expected->json, "run.flaky"));
}

/* Without this, a wrong command would make every other build look good. */
bool
reproduce(struct finding *finding)
{
	struct fz_record *record = finding->record;
	enum fz_verdict verdict = fz_verdict_of(record);
	struct trial trial = try_runner(own, record, is_flaky(finding));
	/* There is nothing to compare with in a new record, or in a crash that 0.1.0 signed. */
	bool any_will_do =
		verdict == FZ_NO_VERDICT || (verdict == fz_verdict_of(trial.ran) &&
	                                     verdict == FZ_CRASH && !fz_get(record, "run.failure"));

	if (fz_verdict_of(trial.ran) >= FZ_CRASH && (any_will_do || trial.conduct == FZ_HAS_BUG)) {
		finding->expected = trial.ran;
		fz_record_succeed(record);
		return true;
	}
	if (verdict != FZ_NO_VERDICT)
		fz_record_fail(record,
		               "this target does not give the same finding; check the command "
		               "and its options, or pass the record through fz-run first");
	fz_record_free(trial.ran);
	return false;
}

bool
unreduce(const struct finding *finding, struct finding *original)
{
	static const char *const parts[][2] = {
		{ "code", "original_code" },   { "code_b64", "original_code_b64" },
		{ "stdin", "original_stdin" }, { "files", "original_files" },
		{ "flags", "original_flags" },
	};
	const struct fz_record *reduced = finding->expected;

	if (!fz_get(reduced, "original_code") && !fz_get(reduced, "original_code_b64"))
		return false;
	struct fz_record *record = fz_record_parse(reduced->line.data, reduced->line.len, NULL);

	fz_remove(record, "code");
	fz_remove(record, "code_b64");
	for (size_t i = 0; i < FZ_COUNT(parts); i++)
		if (fz_json_has(reduced->json, parts[i][1]))
			fz_set(record, parts[i][0], fz_json(reduced->json, parts[i][1]));

	struct trial trial = try_runner(own, record, is_flaky(finding));

	fz_record_free(record);
	if (trial.conduct == FZ_HAS_BUG)
		*original = (struct finding){ finding->record, trial.ran };
	else
		fz_record_free(trial.ran);
	return trial.conduct == FZ_HAS_BUG;
}

struct build
open_build(fz_strings name)
{
	fz_strings words = { 0 };
	const char *path = name.at[0], *own_path = own_words.at[0];
	/* A compiler in its build tree needs -B, and must not be given the target's parts. */
	const char *own_parts = FZ_TEXT("-B%.*s", (int)(basename(own_path) - own_path), own_path);

	fz_add_words(&words, "%l", &name);
	for (size_t i = 1; i < own_words.len; i++)
		FZ_PUSH(words, strcmp(own_words.at[i], own_parts) != 0 || !strchr(own_path, '/')
		                       ? fz_format("%s", own_words.at[i])
		                       : fz_format("-B%.*s", (int)(basename(path) - path), path));
	return (struct build){ name, runner_for(words), .settings = jv_invalid() };
}

void
close_build(struct build *build)
{
	fz_runner_close(build->runner);
	if (build->fitted) {
		fz_runner_close(build->fitted);
		fz_runner_close(build->control);
	}
	fz_strings_free(&build->name);
	jv_free(build->settings);
}

static jv
settings_of(struct build *build)
{
	if (!jv_is_valid(build->settings)) {
		char *text = output_of("%s -- %l", FZ_TEXT("%s/fz-target", fz_own_folder()),
		                       &build->name);

		build->settings = text ? jv_parse(text) : jv_null();
		free(text);
	}
	return build->settings;
}

char *
version_of(struct build *build)
{
	const char *known = fz_json_string(settings_of(build), "version");
	char *text =
		known ? fz_format("%s", known) : output_of("timeout 10 %l --version", &build->name);

	if (text)
		text[strcspn(text, "\r\n")] = '\0';
	return text;
}

/* With the newest standard and the checks that this build has. False if it has no profile. */
static bool
fit(struct build *build)
{
	fz_strings words = { 0 }, control = { 0 };

	if (build->fitted || !fz_json_has(settings_of(build), "command"))
		return build->fitted;
	FZ_EACH (word, build->settings, "command") {
		FZ_PUSH(words, fz_format("%s", word.text));
		FZ_PUSH(control, fz_format("%s", word.index ? word.text : own_words.at[0]));
	}
	build->fitted = runner_for(words);
	build->control = runner_for(control);
	return true;
}

/*
 * An old build may refuse only the target's newest flags, so it gets a second try with its own.
 * That it then accepts the program counts only if the target still fails with those flags.
 */
struct trial
try_build(struct build *build, const struct finding *finding)
{
	bool flaky = is_flaky(finding);
	struct trial first = try_runner(build->runner, finding->expected, flaky);

	if (first.conduct != FZ_REJECTS || !fit(build))
		return first;

	struct trial second = try_runner(build->fitted, finding->expected, flaky);

	second.fitted = second.conduct != FZ_REJECTS;
	if (second.conduct == FZ_ACCEPTS) {
		struct trial control = try_runner(build->control, finding->expected, flaky);

		second.fitted = control.conduct == FZ_HAS_BUG;
		fz_record_free(control.ran);
	}
	fz_record_free(second.fitted ? first.ran : second.ran);
	return second.fitted ? second : first;
}
