/*
 * Each command runs below a supervisor, so that none of its processes outlives the campaign, even
 * after kill -9. All stay in one process group, for the sake of Ctrl-Z and of ssh's prompts.
 */
#include "campaign.h"
#include "process/process.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 20000, PAUSES_BEFORE_KILL = 250 };

/* A parent goes first, lest it take its child's end for a finished step. */
static void
signal_descendants(pid_t parent, int signal)
{
	struct fz_buf list = { 0 };

	fz_read_file(&list, TEXT("/proc/%d/task/%d/children", parent, parent));
	if (parent != getpid())
		kill(parent, signal);
	for (char *at = list.data; at && *at; at += *at == ' ')
		signal_descendants((pid_t)strtol(at, &at, 10), signal);
	fz_buf_free(&list);
}

/* supervise COMMAND...: if it fails, or SIGTERM comes, end all that it started. */
void
supervise(char **args)
{
	sigset_t all;
	int status = W_EXITCODE(0, SIGTERM);

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	pid_t child = fz_launch(&(struct fz_launch){ .argv = (const char *const *)args });

	if (child < 0)
		fz_die("%s: %s", *args, strerror(errno));
	while (sigwaitinfo(&all, NULL) != SIGTERM && waitpid(child, &status, WNOHANG) == 0)
		;
	for (int pauses = 0; status && waitpid(-1, NULL, WNOHANG) >= 0; pauses++) {
		signal_descendants(getpid(), pauses < PAUSES_BEFORE_KILL ? SIGTERM : SIGKILL);
		usleep(PAUSE_MICROSECONDS);
	}
	exit(fz_exit_code(status));
}
