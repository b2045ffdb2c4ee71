/* An agent as an outside command, in a throwaway copy of the source. */
#include "agent.h"
#include "process/watch.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

FZ_PROMPT(agent_command);
FZ_INCLUDE_TEXT(copy_script, "tools/fz-agent/copy.sh");
FZ_INCLUDE_TEXT(records_script, "tools/fz-agent/records.sh");

enum { TASK_TOKENS = 8000, TIMED_OUT = 124, NOT_COPIED = 125, NOT_FOUND = 127 };

static char *source;

size_t
open_command(void)
{
	const char *budget = *fz_option_named(fz_model_options, "budget")->to.string;
	const char *calls = *fz_option_named(fz_model_options, "max-calls")->to.string;

	if (!plan.source)
		fz_die("--agent-command needs --source DIR, the folder to copy for it");
	if (strcmp(budget ? budget : fz_getenv_or("FZ_BUDGET", "none"), "none") != 0)
		fz_die("a budget cannot hold for --agent-command, which pays for its own model: "
		       "limit it there, and give --budget none");
	if (isfinite(fz_max_calls(calls ? calls : fz_getenv("FZ_MAX_CALLS"))))
		fz_die("--max-calls cannot hold for --agent-command, which makes its own calls: "
		       "limit it there, and give --max-calls none");
	if (!(source = realpath(plan.source, NULL)))
		fz_die("--source %s: %m", plan.source);
	if (fz_option_given("dry-run"))
		fz_mute_records();
	tools_open();
	return TASK_TOKENS;
}

/* The script that lets the command run a program as we would, and notes the program. */
static char *
try_script(const char *copy)
{
	char *here = fz_lasting(getcwd(NULL, 0));
	struct fz_buf script = { 0 };

	if (!here)
		fz_die("cannot tell where fz-agent is: %m");
	fz_buf_puts(&script, "#!/bin/sh\nPATH=");
	fz_buf_shell(&script, fz_own_folder());
	fz_buf_printf(&script, ":$PATH\n%srecords \"$@\" | tee -a ", records_script);
	fz_buf_shell(&script, copy);
	fz_buf_puts(&script, "/fz-tried.ndjson | (cd ");
	fz_buf_shell(&script, here);
	fz_buf_puts(&script, " && fz-run -q");
	fz_buf_options(&script, fz_target_options);
	fz_buf_puts(&script, " --");
	for (char **word = plan.target; *word; word++) {
		fz_buf_putc(&script, ' ');
		fz_buf_shell(&script, *word);
	}
	fz_buf_putc(&script, ')');
	return script.data;
}

/* Of a flood it keeps the end, where the reports are. */
static void
add_contents(struct fz_buf *text, int fd)
{
	struct fz_buf bytes = { 0 };
	off_t size = lseek(fd, 0, SEEK_END);

	lseek(fd, FZ_MAX(size - (off_t)FZ_MAX_LINE / 8, 0), SEEK_SET);
	fz_read_fd(&bytes, fd);
	for (size_t i = 0; i < bytes.len; i++)
		if (!bytes.data[i])
			bytes.data[i] = ' ';
	fz_buf_utf8(text, fz_buf_text(&bytes), bytes.len);
	fz_buf_free(&bytes);
}

/* The agent's file gets the output, the files that it wrote, a NUL, and its errors. */
static int
run_in_copy(const char *copy, int lifeline, void *data)
{
	static const char *const files[] = { "fz-tried.ndjson", "fz-reports.ndjson" };
	const struct agent *agent = data;
	struct fz_launch launch = {
		.path = "/bin/sh",
		.argv = (const char *[]){ "sh", "-c", copy_script, "sh", source, try_script(copy),
		                          plan.command, NULL },
		.out = fz_memory_file("", 0),
		.err = fz_memory_file("", 0),
		.own_group = true,
	};
	bool ready = chdir(copy) == 0 &&
	             fz_write_file("fz-prompt.txt", agent->task, strlen(agent->task));
	pid_t pid = ready ? fz_launch(&launch) : -1;

	if (pid < 0)
		return NOT_COPIED;
	double seconds = FZ_MAX(FZ_MIN(plan.command_seconds, plan.deadline - fz_now()), 0);
	struct pollfd events[] = { { (int)syscall(SYS_pidfd_open, pid, 0), POLLIN, 0 },
		                   { lifeline, POLLIN, 0 } };
	struct fz_buf result = { 0 };

	poll(events, FZ_COUNT(events), (int)(seconds * 1000));
	int status = events[0].revents ? fz_wait(pid) : TIMED_OUT;

	fz_kill_descendants(false);
	add_contents(&result, launch.out);
	for (size_t i = 0; i < FZ_COUNT(files); i++)
		add_contents(&result, open(files[i], O_RDONLY | O_NONBLOCK));
	fz_buf_putc(&result, '\0');
	add_contents(&result, launch.err);
	fz_write_fd(agent->output, result.data, result.len);
	return status;
}

static void
start(struct agent *agent)
{
	jv values = fz_pack("{task: %t, report: %s, flag: %s}", agent->task, toolbox.text.data,
	                    plan.takes_flags ? "FLAG..." : NULL);

	agent->task = fz_render(&prompt_agent_command, jv_object_merge(briefing(true), values));
	agent_say(agent, "user", agent->task);
	if (fz_records_muted()) {
		fz_print(agent->task, strlen(agent->task));
		agent->ending = "a dry run";
	} else {
		agent->output = fz_memory_file("", 0);
		agent->supervisor = fz_supervise(run_in_copy, agent, agent->output);
	}
}

static void
take_calls(struct agent *agent, const char *text)
{
	for (jv object; jv_is_valid(object = next_object(&text)); jv_free(object))
		if (fz_json_string(object, "code"))
			make_call(agent, jv_null(),
			          fz_json_has(object, "actual_outcome") ? "report" : "run",
			          jv_copy(object));
}

static void
explain_failure(int status, char *errors)
{
	for (size_t len = strlen(errors); len && errors[len - 1] == '\n';)
		errors[--len] = '\0';
	const char *last = strrchr(errors, '\n');
	char *message = FZ_TEXT("--agent-command exited with status %d%s%.300s", status,
	                        *errors ? ": " : "", last ? last + 1 : errors);

	if (status == NOT_FOUND && !tally.programs)
		fz_die("%s", message);
	if (status != TIMED_OUT)
		fz_warn_once(NULL, message);
	else if (fz_now() < plan.deadline)
		fz_warn_once(NULL, "--agent-command ran past --agent-timeout, and was ended");
}

static void
collect(struct agent *agent)
{
	int status = fz_dismiss(agent->supervisor);
	struct fz_buf output = { 0 };

	agent->supervisor.pid = 0;
	lseek(agent->output, 0, SEEK_SET);
	fz_read_fd(&output, agent->output);
	close(agent->output);
	char *errors = output.data + FZ_MIN(strlen(output.data) + 1, output.len);

	agent_say(agent, "assistant", output.data);
	if (*errors)
		agent_say(agent, "error", errors);
	agent->ending = status == TIMED_OUT ? "the time was up" : "the command ended";
	take_calls(agent, output.data);
	if (status)
		explain_failure(status, errors);
	fz_buf_free(&output);
}

bool
advance_command(struct agent *agent)
{
	if (agent->ending) {
		for (size_t i = 0; i < agent->calls.len; i++)
			agent_say(agent, "tool", fz_buf_text(&agent->calls.at[i]->answer));
		agent_end_turn(agent);
		return false;
	}
	if (!agent->supervisor.pid)
		start(agent);
	else if (poll(&(struct pollfd){ agent->supervisor.socket, POLLIN, 0 }, 1, 0) > 0)
		collect(agent);
	return true;
}
