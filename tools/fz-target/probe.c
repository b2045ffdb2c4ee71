/* Which of a profile's flags this build accepts, found by running it on a trivial program. */
#include "target.h"

#include "process/process.h"

#include <unistd.h>

static struct fz_runner *runner;
static const char *trivial;
static char *complaint;

static void
on_result(const struct fz_result *result, void *accepted)
{
	jv run = jv_parse(result->run);
	const char *err = fz_json_string(run, "stderr"), *out = fz_json_string(run, "stdout");

	*(bool *)accepted = result->verdict == FZ_OK;
	complaint = FZ_TEXT("%s%s", err ? err : "", out ? out : "");
	jv_free(run);
}

/* Takes the flags. */
static bool
accepts(jv flags)
{
	struct fz_record *record = fz_record_new();
	bool accepted = false;

	fz_set_text(record, "code", trivial);
	fz_set(record, "flags", flags);
	fz_run(runner, record, on_result, &accepted);
	while (fz_runner_pending(runner))
		fz_runner_step(runner, -1, true);
	fz_record_free(record);
	return accepted;
}

/* As -std=c++17 settles -std=c++26. */
static bool
is_settled(jv words, const char *flag)
{
	bool settled = false;

	FZ_EACH (word, words, "")
		settled |= *flag && !strncmp(word.text, flag, strcspn(flag, "=") + 1);
	return settled;
}

static jv
choose(jv profile, jv words)
{
	jv chosen = jv_array();

	FZ_EACH (choice, profile, "choose") {
		FZ_EACH (flag, choice.json, "") {
			if (!flag.text || is_settled(words, flag.text))
				continue;
			jv more = *flag.text ? JV_ARRAY(jv_copy(flag.json)) : jv_array();

			if (accepts(jv_array_concat(jv_copy(chosen), jv_copy(more)))) {
				chosen = jv_array_concat(chosen, more);
				break;
			}
			jv_free(more);
		}
	}
	return chosen;
}

/* Puts the words before @flags, or else after the command's name. Takes the target. */
static jv
with_words(jv target, jv words)
{
	jv command = fz_json_array(target, "command");
	int at = 1;

	FZ_EACH (word, command, "")
		at = fz_json_is(word.json, "", "@flags") ? word.index : at;
	jv start = jv_array_concat(jv_array_slice(jv_copy(command), 0, at), jv_copy(words));

	fz_json_set(&target, "command",
	            jv_array_concat(start, jv_array_slice(command, at, INT16_MAX)));
	return target;
}

/* The flags here are the profile's and the program is too, so neither needs confining. */
static void
open_runner(jv target)
{
	jv settings = jv_object_merge(
		jv_copy(target),
		fz_pack("{allow-flag: %s, no-sandbox: true, no-fork-server: true, timeout: %f}",
	                ".*", 60.0));
	struct fz_buf text = { 0 };

	fz_buf_dump(&text, settings);
	int file = fz_memory_file(text.data, text.len);

	fz_option_set(fz_option_named(fz_target_options, "target"), FZ_TEXT("/dev/fd/%d", file));
	runner = fz_runner_open(&(struct fz_runner_settings){
		.target = fz_target_open((char *[]){ NULL }), .jobs = 1 });
	close(file);
	fz_buf_free(&text);
	jv_free(settings);
}

jv
fit_to_build(jv profile, jv words)
{
	jv target = with_words(fz_json(profile, "target"), words), tried = jv_array();

	if ((trivial = fz_json_string(profile, "probe"))) {
		open_runner(target);
		jv chosen = choose(profile, words);

		fz_runner_close(runner);
		open_runner(target = with_words(target, chosen));
		jv_free(chosen);
		if (!accepts(jv_array()))
			fz_die("%s fails even on a trivial program:\n%.600s",
			       fz_json_string(target, "command.0"), complaint);
	}
	FZ_EACH (flag, target, "try-flag")
		if (flag.text && !is_settled(words, flag.text) &&
		    (!trivial || accepts(JV_ARRAY(jv_copy(flag.json)))))
			tried = jv_array_append(tried, jv_copy(flag.json));
	fz_json_set(&target, "try-flag", tried);
	if (trivial)
		fz_runner_close(runner);
	return target;
}
