/*
 * An agent as an outside command, in a throwaway copy of the source. Each has a keeper process,
 * which ends the command and removes the copy however fz-agent ends, even by SIGKILL.
 */
#include "agent.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

FZ_PROMPT(agent_command);
FZ_INCLUDE_TEXT(copy_script, "tools/fz-agent/copy.sh");

enum { TASK_TOKENS = 8000, TIMED_OUT = 124, NOT_COPIED = 125, NOT_FOUND = 127 };

static struct fz_buf run_command; /* fz-run with our target, for sh */
static char *source;
static int lifeline[2]; /* ours, and the keepers' */

static void
add_word(const char *word)
{
	fz_buf_putc(&run_command, ' ');
	fz_buf_shell(&run_command, word);
}

static void
add_option(const struct fz_option *option, const char *value)
{
	fz_buf_printf(&run_command, " --%s", option->name);
	if (value)
		add_word(value);
}

void
outside_remember_target(char **command)
{
	char number[32];

	fz_buf_puts(&run_command, "fz-run -q");
	for (const struct fz_option *option = fz_target_options; option->name; option++) {
		if (!fz_option_given(option->name))
			continue;
		if (option->type == FZ_O_LIST) {
			for (size_t i = 0; i < option->to.list->len; i++)
				add_option(option, option->to.list->at[i]);
		} else if (option->type == FZ_O_INT || option->type == FZ_O_REAL) {
			snprintf(number, sizeof number, "%.17g",
			         option->type == FZ_O_INT ? (double)*option->to.integer
			                                  : *option->to.real);
			add_option(option, number);
		} else {
			add_option(option, option->type == FZ_O_STRING ? *option->to.string : NULL);
		}
	}
	for (add_word("--"); *command; command++)
		add_word(*command);
}

/* Keepers take our silence as the sign to end, and are silent once they have. */
static void
dismiss_keepers(void)
{
	char nothing;

	close(lifeline[1]);
	shutdown(lifeline[0], SHUT_WR);
	while (read(lifeline[0], &nothing, 1) < 0 && errno == EINTR)
		;
}

static size_t
open_command(void)
{
	const char *budget = *fz_option_named(fz_model_options, "budget")->to.string;

	budget = budget ? budget : fz_getenv("FZ_BUDGET");
	if (!plan.source)
		fz_die("--agent-command needs --source DIR, the folder to copy for it");
	if (budget && strcmp(budget, "none") != 0)
		fz_die("a budget cannot hold for --agent-command, which pays for its own model: "
		       "limit it there, and give --budget none");
	if (!(source = realpath(plan.source, NULL)))
		fz_die("--source %s: %s", plan.source, strerror(errno));
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) < 0)
		fz_die("cannot make a pipe: %s", strerror(errno));
	if (fz_option_given("dry-run"))
		fz_mute_records();
	fz_on_end(dismiss_keepers);
	return TASK_TOKENS;
}

/* The script that lets the command run a program as we would, and notes the program. */
static char *
try_script(const char *copy)
{
	char *here = getcwd(NULL, 0), *self = realpath("/proc/self/exe", NULL);
	struct fz_buf script = { 0 };

	if (!here || !self)
		fz_die("cannot tell where fz-agent is: %s", strerror(errno));
	*basename(self) = '\0';
	fz_buf_puts(&script, "#!/bin/sh\nPATH=");
	fz_buf_shell(&script, self);
	fz_buf_puts(&script, ":$PATH\nfz-mine -q --whole -- \"$@\" | tee -a ");
	fz_buf_shell(&script, copy);
	fz_buf_puts(&script, "/fz-tried.ndjson | (cd ");
	fz_buf_shell(&script, here);
	fz_buf_printf(&script, " && %s)", run_command.data);
	free(here);
	free(self);
	return script.data;
}

static _Noreturn void
become_command(const char *copy, const char *prompt)
{
	char *script = try_script(copy);

	setpgid(0, 0);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	sigprocmask(SIG_SETMASK, &(sigset_t){ 0 }, NULL);
	if (chdir(copy) == 0 && fz_write_file("fz-prompt.txt", prompt, strlen(prompt)))
		execl("/bin/sh", "sh", "-c", copy_script, "sh", source, script, plan.command, NULL);
	perror(copy);
	_exit(NOT_COPIED);
}

/* What the command left behind has become our children, whatever its process group. */
static void
kill_children(void)
{
	struct fz_buf children = { 0 };

	do {
		fz_buf_cut(&children, 0);
		fz_read_file(&children, "/proc/thread-self/children");
		for (char *rest = children.data; children.len && rest[strspn(rest, " \n")];)
			kill((pid_t)strtol(rest, &rest, 10), SIGKILL);
	} while (children.len && wait(NULL) > 0);
	fz_buf_free(&children);
}

static int
await_command(pid_t pid)
{
	double seconds = FZ_MAX(FZ_MIN(plan.command_seconds, plan.deadline - fz_now()), 0);
	struct pollfd events[] = { { (int)syscall(SYS_pidfd_open, pid, 0), POLLIN, 0 },
		                   { STDIN_FILENO, POLLIN, 0 } };
	int status = 0;

	poll(events, FZ_COUNT(events), (int)(seconds * 1000));
	kill(-pid, SIGKILL);
	kill(pid, SIGKILL);
	waitpid(pid, &status, 0);
	kill_children();
	if (!events[0].revents)
		return TIMED_OUT;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Its stdin is the lifeline. What the command wrote to its files is added to its output. */
static _Noreturn void
keep(const struct agent *agent, const char *prompt)
{
	static const char finish[] = "for file in fz-tried.ndjson fz-reports.ndjson; do "
				     "[ ! -f \"$1/$file\" ] || cat \"$1/$file\"; done; "
				     "chmod -R u+rwX \"$1\"; rm -rf \"$1\"; exit \"$2\"";
	char *template =
		fz_format("%s/fz-agent.XXXXXX", fz_getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
	sigset_t all;

	fz_forget_cleanups();
	sigfillset(&all);
	sigdelset(&all, SIGCHLD);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setsid();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	dup2(lifeline[1], STDIN_FILENO);
	dup2(agent->output, STDOUT_FILENO);
	dup2(agent->errors, STDERR_FILENO);
	closefrom(STDERR_FILENO + 1);

	char *copy = mkdtemp(template) ? realpath(template, NULL) : NULL;
	if (!copy) {
		perror(template);
		_exit(NOT_COPIED);
	}
	pid_t pid = fork();

	if (pid == 0)
		become_command(copy, prompt);
	char *status = fz_format("%d", pid < 0 ? NOT_COPIED : await_command(pid));
	execl("/bin/sh", "sh", "-c", finish, "sh", copy, status, NULL);
	_exit(NOT_COPIED);
}

static void
start(struct agent *agent)
{
	char *fields = tools_described("report");
	char *prompt = fz_render(&prompt_agent_command,
	                         JV_OBJECT(jv_string("task"), jv_string(agent->task),
	                                   jv_string("report"), jv_string(fields)));

	agent_say(agent, "user", prompt);
	if (fz_records_muted()) {
		fz_print(prompt, strlen(prompt));
		agent->ending = "a dry run";
	} else {
		fz_flush();
		agent->output = memfd_create("output", MFD_CLOEXEC);
		agent->errors = memfd_create("errors", MFD_CLOEXEC);
		if (agent->output < 0 || agent->errors < 0 || (agent->keeper = fork()) < 0)
			fz_die("cannot start --agent-command: %s", strerror(errno));
		if (!agent->keeper)
			keep(agent, prompt);
	}
	free(fields);
	free(prompt);
}

/* Closes the file. Of a flood it keeps the end, where the reports are. */
static struct fz_buf
contents(int fd)
{
	struct fz_buf bytes = { 0 }, text = { 0 };
	off_t size = lseek(fd, 0, SEEK_END);

	lseek(fd, FZ_MAX(size - (off_t)FZ_MAX_LINE / 2, 0), SEEK_SET);
	fz_read_fd(&bytes, fd);
	close(fd);
	for (size_t i = 0; i < bytes.len; i++)
		if (!bytes.data[i])
			bytes.data[i] = ' ';
	fz_buf_puts(&text, "");
	fz_buf_utf8(&text, fz_buf_text(&bytes), bytes.len);
	fz_buf_free(&bytes);
	return text;
}

static void
take_calls(struct agent *agent, const char *text)
{
	for (jv object; jv_is_valid(object = next_object(&text));) {
		bool is_report = fz_json_has(object, "actual_outcome");

		if (fz_json_string(object, "code"))
			make_call(agent, jv_null(), jv_string(is_report ? "report" : "run"),
			          jv_copy(object));
		jv_free(object);
	}
}

static void
explain_failure(int status, struct fz_buf *errors)
{
	while (errors->len && errors->data[errors->len - 1] == '\n')
		fz_buf_cut(errors, errors->len - 1);
	const char *last = strrchr(errors->data, '\n');
	char *message = fz_format("--agent-command exited with status %d%s%.300s", status,
	                          errors->len ? ": " : "", last ? last + 1 : errors->data);

	if (status == NOT_FOUND && !tally.programs)
		fz_die("%s", message);
	if (status != TIMED_OUT)
		fz_warn_once(NULL, message);
	else if (fz_now() < plan.deadline)
		fz_warn_once(NULL, "--agent-command ran past --agent-timeout, and was ended");
	free(message);
}

static void
collect(struct agent *agent, int status)
{
	struct fz_buf output = contents(agent->output), errors = contents(agent->errors);

	agent->keeper = 0;
	agent_say(agent, "assistant", output.data);
	if (errors.len)
		agent_say(agent, "error", errors.data);
	agent->ending = status == TIMED_OUT ? "the time was up" : "the command ended";
	take_calls(agent, output.data);
	if (status)
		explain_failure(status, &errors);
	fz_buf_free(&output);
	fz_buf_free(&errors);
}

static bool
advance(struct agent *agent)
{
	int status;

	if (agent->ending) {
		for (size_t i = 0; i < agent->calls.len; i++)
			agent_say(agent, "tool", fz_buf_text(&agent->calls.at[i]->answer));
		agent_end_turn(agent);
		return false;
	}
	if (!agent->keeper)
		start(agent);
	else if (waitpid(agent->keeper, &status, WNOHANG) > 0)
		collect(agent, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
	return true;
}

const struct driver by_command = { open_command, advance };
