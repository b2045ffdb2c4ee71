/* A command of the target, and how to tell one that cannot start from one that rejects a program.
 */
#include "run/worker.h"

#include <errno.h>

/* A name of its own, since the command may be a shell that complains of the program. */
#define SHELL_NAME "fz-sh"

void
fz_set_arguments(const struct fz_worker *worker, struct fz_command *command,
                 const struct fz_program *program)
{
	const struct fz_target *target = worker->target;
	bool plain = !program || !(fz_json_has(fz_flags(program), "0") || fz_ext(program)) ||
	             !(target->takes_flags || target->allow_ext.len);
	fz_strings *argv = &command->argv;

	if (plain && command->plain && (!target->takes_flags || target->allow_flag.len))
		return;
	command->plain = plain;
	fz_strings_free(argv);
	free(command->file_name);
	command->file_name = fz_file_name(target, program);
	if (command->shell) {
		FZ_PUSH(*argv, fz_format("sh"));
		FZ_PUSH(*argv, fz_format("-c"));
		FZ_PUSH(*argv, fz_script_for(target, command->shell, program));
		FZ_PUSH(*argv, fz_format(SHELL_NAME));
	} else {
		*argv = fz_words_for(target, program);
	}
	char *path = fz_format("%s/%s", worker->scratch, command->file_name);

	for (size_t i = 0; i < argv->len; i++) {
		struct fz_buf word = { argv->at[i], strlen(argv->at[i]), strlen(argv->at[i]) + 1 };

		command->takes_file |= strstr(word.data, "@@") != NULL;
		fz_buf_replace(&word, "@@", path);
		argv->at[i] = word.data;
	}
	FZ_PUSH(*argv, NULL);
	free(path);
}

struct fz_command
fz_command(const struct fz_worker *worker, const char *shell)
{
	struct fz_command command = { .shell = shell,
		                      .path = shell ? "/bin/sh"
		                                    : worker->target->sandbox.executable };

	fz_set_arguments(worker, &command, NULL);
	return command;
}

struct fz_child
fz_start_command(const struct fz_worker *worker, const struct fz_command *command,
                 struct fz_launch launch)
{
	struct fz_child child;

	launch.argv = (const char *const *)command->argv.at;
	launch.path = command->path;
	launch.env = launch.env ? launch.env : worker->env.at;
	launch.in = worker->input_fd;
	launch.confine = fz_apply_ruleset;
	launch.confinement = worker->ruleset;
	if (fz_start_child(&child, launch))
		return child;
	int cause = errno;

	fz_require_same_build(worker->target);
	fz_die("cannot start %s: %s%s", command->path, strerror(cause),
	       cause == ENOENT || cause == ENOEXEC ? "; check its #! line, if it is a script" : "");
}

/* What a shell, a loader, an interpreter or a driver says when a part of the target is missing. */
static bool
misses_a_part(const struct fz_outcome *outcome)
{
	FZ_PATTERN(missing, "\\A.*(?:(?:cannot|unable to|could not) exec|can't open file|"
	                    "[Cc]annot open |No such file or directory|Text file busy)|"
	                    "^fz-cannot-start: ");

	return outcome->exit == 126 || outcome->exit == 127 ||
	       (outcome->exit && fz_matches(&missing, fz_buf_span(&outcome->err.bytes), NULL));
}

/* With no earlier run to compare, only the surest signs count. A ./a.out may well be missing. */
static const char *
why_it_cannot_start(const struct fz_outcome *outcome)
{
	FZ_PATTERN(excuse, "(?<=fz-cannot-start: )");
	FZ_PATTERN(broken, "\\A" SHELL_NAME ": .*(?i:syntax error)");
	FZ_PATTERN(missing, "\\A(?:" SHELL_NAME ": (?!(?s:.*): \\./)|(?:/usr/bin/)?env: )|"
	                    "^.*error while loading shared");
	struct fz_span said = fz_buf_span(&outcome->err.bytes);
	struct fz_match match;

	if ((outcome->exit && fz_matches(&excuse, said, &match)) ||
	    (outcome->exit == 2 && fz_matches(&broken, said, &match)) ||
	    ((outcome->exit == 126 || outcome->exit == 127) && fz_matches(&missing, said, &match)))
		return match.group[0].at;
	return NULL;
}

static _Noreturn void
give_up(const char *what, const struct fz_command *command, const char *why)
{
	fz_die("%s %s: %.*s", what, command->shell ? command->shell : command->path,
	       (int)FZ_MIN(strcspn(why, "\n"), 300), why);
}

void
fz_check_command(struct fz_worker *worker, struct fz_command *command,
                 const struct fz_program *program, const struct fz_outcome *outcome)
{
	const char *why = command->ever_started ? NULL : why_it_cannot_start(outcome);
	struct fz_outcome again = { 0 };

	if (why)
		give_up("cannot start", command, why);
	command->ever_started = true;
	if (!misses_a_part(outcome)) {
		if (!command->control && !outcome->limit && !outcome->signal)
			command->control = fz_program_copy(program);
		return;
	}
	/* The program may be to blame, so try one that got further before. */
	if (command->control &&
	    fz_execute(worker, command, command->control, FZ_FRESH, &again, NULL) &&
	    misses_a_part(&again))
		give_up("stopping, since a part has gone from", command,
		        fz_buf_text(&again.err.bytes));
	fz_outcome_free(&again);
}
