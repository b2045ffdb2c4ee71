/*
 * Each command runs below a supervisor, so that none of its processes outlives the caller, even
 * after kill -9. All stay in one process group, for the sake of Ctrl-Z and of ssh's prompts, and
 * get time to clean up; so this is not fz_supervise, which is for what cannot be trusted.
 */
#include "compose/compose.h"
#include "process/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 20000, PAUSES_BEFORE_KILL = 250 };

/* A parent goes first, lest it take its child's end for a finished step. */
static void
signal_descendants(pid_t parent, int signal)
{
	struct fz_buf list = { 0 };

	fz_read_file(&list, FZ_TEXT("/proc/%d/task/%d/children", parent, parent));
	if (parent != getpid())
		kill(parent, signal);
	for (char *at = list.data; at && *at; at += *at == ' ')
		signal_descendants((pid_t)strtol(at, &at, 10), signal);
	fz_buf_free(&list);
}

static int
supervise(struct fz_launch launch, const char *to)
{
	sigset_t all;
	int status = W_EXITCODE(0, SIGTERM);

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_NAME, "supervisor"); /* so that killing the caller by name spares it */
	launch.out = to ? open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : 0;
	pid_t child = launch.out < 0 ? -1 : fz_launch(&launch);

	if (child < 0) {
		fz_warn("%s: %m", launch.out < 0 ? to : *launch.argv);
		return FZ_CANNOT_START;
	}
	while (sigwaitinfo(&all, NULL) != SIGTERM && waitpid(child, &status, WNOHANG) == 0)
		;
	for (int pauses = 0; status && waitpid(-1, NULL, WNOHANG) >= 0; pauses++) {
		signal_descendants(getpid(), pauses < PAUSES_BEFORE_KILL ? SIGTERM : SIGKILL);
		usleep(PAUSE_MICROSECONDS);
	}
	return fz_exit_code(status);
}

sigset_t
fz_defer_signals(void)
{
	static const int awaited[] = { SIGCHLD, SIGHUP, SIGINT, SIGTERM };
	struct sigaction old;
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < FZ_COUNT(awaited); i++)
		if (sigaction(awaited[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* nohup */
			sigaddset(&set, awaited[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return set;
}

int
fz_run_tool(const char *input, const char *to, const char *command, ...)
{
	fz_strings words = { 0 };
	sigset_t before;
	va_list args;

	va_start(args, command);
	fz_vadd_words(&words, command, args);
	va_end(args);
	FZ_PUSH(words, NULL);
	sigprocmask(SIG_BLOCK, NULL, &before);
	sigset_t awaited = fz_defer_signals();
	int in = input ? fz_memory_file(input, strlen(input)) : 0, status = 0;
	pid_t supervisor = fork();

	if (supervisor < 0)
		fz_die("cannot start %s: %m", *words.at);
	if (supervisor == 0)
		_exit(supervise((struct fz_launch){ (const char **)words.at, .in = in }, to));
	fz_strings_free(&words);
	if (input)
		close(in);
	do {
		int signal = sigwaitinfo(&awaited, NULL);

		if (signal > 0 && signal != SIGCHLD) {
			kill(supervisor, SIGTERM);
			fz_wait(supervisor);
			exit(128 + signal);
		}
	} while (waitpid(supervisor, &status, WNOHANG) == 0);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return fz_exit_code(status);
}
