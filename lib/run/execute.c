/* One run of one command, from an empty folder to no process left. */
#include "run/private.h"

#include <math.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define LONG_FACTOR 2 /* times the timeout, to confirm a hang */

struct fz_command
fz_command(const struct fz_worker *worker, const char *shell)
{
	const struct fz_target *target = worker->target;
	struct fz_command command = { .shell = shell, .path = shell ? "/bin/sh" : target->path };
	const char *const sh[] = { "sh", "-c", shell };

	for (size_t i = 0; i < (shell ? FZ_COUNT(sh) : target->words.len); i++) {
		struct fz_buf word = { 0 };

		fz_buf_puts(&word, shell ? sh[i] : target->words.at[i]);
		command.takes_file |= strstr(word.data, "@@") != NULL;
		fz_buf_replace(&word, "@@", worker->program_path);
		FZ_PUSH(command.argv, word.data);
	}
	FZ_PUSH(command.argv, NULL);
	return command;
}

static int
wait_for_exit(struct fz_watch *watch)
{
	struct rusage used, own;
	int status = 0;

	while (fz_wait_for_child(watch)) {
		if (wait4(watch->process->pid, &status, WNOHANG, &used) <= 0)
			continue;
		/* A peak between two censuses. A child's figure starts out as its parent's. */
		if (used.ru_maxrss >> 10 >= watch->worker->target->memory &&
		    getrusage(RUSAGE_SELF, &own) == 0 && used.ru_maxrss > own.ru_maxrss)
			watch->outcome->limit = FZ_MEMORY_LIMIT;
		break;
	}
	return status;
}

static struct fz_watch
begin(struct fz_worker *worker, struct fz_process *process, enum fz_manner manner,
      struct fz_outcome *outcome)
{
	const struct fz_target *target = worker->target;
	struct fz_watch watch = fz_watch(worker, process, outcome,
	                                 target->timeout * (manner >= FZ_TRACED ? LONG_FACTOR : 1));

	fz_outcome_free(outcome);
	watch.impatient = manner == FZ_FIRST && target->patience < 100 && worker->typical_ms > 0;
	if (worker->settings->cover || worker->settings->list_edges)
		memset(worker->counters, 0, worker->counter_count);
	return watch;
}

static bool
run_warm(struct fz_worker *worker, const struct fz_program *program, enum fz_manner manner,
         struct fz_outcome *outcome)
{
	struct fz_watch watch = begin(worker, &worker->server.process, manner, outcome);
	int status = 0;
	bool served = fz_serve(&watch, program, &status);

	fz_end_watch(&watch, status);
	if (!served || worker->server.broken || fz_has_strays(worker))
		fz_kill_everything(worker);
	return served;
}

static void
run_fresh(struct fz_worker *worker, const struct fz_command *command, enum fz_manner manner,
          struct fz_outcome *outcome, struct fz_stack *stack)
{
	struct fz_process process;
	struct fz_watch watch = begin(worker, &process, manner, outcome);

	process = fz_spawn(worker, command, worker->env.at, NULL, manner == FZ_TRACED);
	int status = manner == FZ_TRACED ? fz_trace(&watch, stack) : wait_for_exit(&watch);
	fz_end_watch(&watch, status);
	if (manner == FZ_LONG && outcome->limit == FZ_TIME_LIMIT)
		fz_sample_hang(fz_take_census(worker->server.process.pid).busiest, stack);
	if (outcome->limit || fz_has_strays(worker))
		fz_kill_everything(worker);
	fz_close_process(&process);
}

/* Tells a command that is missing from one that turns a program down. */
static void
check_start(struct fz_command *command, const struct fz_outcome *outcome)
{
	const char *said = fz_buf_text(&outcome->err.bytes);
	bool shell_failed = command->shell &&
	                    (outcome->exit == 126 || outcome->exit == 127 ||
	                     (outcome->exit == 2 && strcasestr(said, "syntax error"))) &&
	                    !strncmp(said, "sh: ", 4) &&
	                    !strstr(said, ": ./"); /* a.out may be missing */
	bool loader_failed = outcome->exit == 127 && (strstr(said, "error while loading shared") ||
	                                              !strncmp(said, "/usr/bin/env: ", 14));

	const char *own = "fz-cannot-start: ", *excuse = strstr(said, own);

	if (excuse && outcome->exit)
		said = excuse + strlen(own);
	if (!command->ever_started && (shell_failed || loader_failed || (excuse && outcome->exit)))
		fz_die("cannot start %s: %.*s", command->shell ? command->shell : command->path,
		       (int)FZ_MIN(strcspn(said, "\n"), 300), said);
	command->ever_started = true;
}

bool
fz_is_slow(const struct fz_worker *worker, const struct fz_outcome *outcome)
{
	return outcome->slow || outcome->ms > FZ_MAX(FZ_SLOW_FACTOR * worker->typical_ms, 50);
}

static void
account(struct fz_worker *worker, const struct fz_outcome *outcome)
{
	worker->total_ms += outcome->ms;
	if (outcome->slow && outcome->limit != FZ_PATIENCE_LIMIT)
		worker->slow_ms += outcome->ms;
	/* A geometric mean, which the odd slow program hardly moves. */
	if (!outcome->limit)
		worker->typical_ms =
			worker->typical_ms > 0
				? worker->typical_ms * pow(outcome->ms / worker->typical_ms, 0.02)
				: outcome->ms;
}

bool
fz_execute(struct fz_worker *worker, struct fz_command *command, const struct fz_program *program,
           enum fz_manner manner, struct fz_outcome *outcome, struct fz_stack *stack)
{
	bool warm = manner <= FZ_AGAIN && !command->shell && fz_start_server(worker, command);

	if (stack)
		fz_stack_free(stack);
	if (!fz_lay_out(worker, program, !command->takes_file))
		return false;
	if (!warm)
		run_fresh(worker, command, manner, outcome, stack);
	else if (!run_warm(worker, program, manner, outcome))
		return fz_execute(worker, command, program, FZ_FRESH, outcome, stack);
	check_start(command, outcome);
	if (manner == FZ_FIRST)
		account(worker, outcome);
	return true;
}
