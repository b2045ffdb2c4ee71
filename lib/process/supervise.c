/* The process that cleans up after a tool. */
#include "process/watch.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

static FZ_ARRAY(struct fz_supervisor) running;

static void
dismiss_all(void)
{
	for (size_t i = 0; i < running.len; i++)
		shutdown(running.at[i].socket, SHUT_RDWR);
	while (running.len)
		fz_wait(running.at[--running.len].pid);
}

static void
leave_the_tool(int one, int other)
{
	int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC), null = open("/dev/null", O_RDWR);
	sigset_t all;

	fz_forget_cleanups();
	/* Blocked rather than ignored, since a child can undo that in one call. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	setpgid(0, 0);
	prctl(PR_SET_NAME, "supervisor"); /* whoever kills the tool by name leaves us to clean up */
	if (terminal >= 0)
		ioctl(terminal, TIOCNOTTY);
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	for (int fd = STDERR_FILENO + 1; fd < FZ_MAX(one, other); fd++)
		if (fd != one && fd != other)
			close(fd);
	closefrom(FZ_MAX(one, other) + 1);
}

/* The path stands inside shell commands, so it must need no quotes. */
static char *
make_scratch(void)
{
	const char *given = getenv("TMPDIR");
	char *parent = realpath(given && *given ? given : "/tmp", NULL);
	struct fz_buf quoted = { 0 };

	if (!parent)
		fz_die("TMPDIR: %m");
	fz_buf_shell(&quoted, parent);
	char *path = fz_format("%s/fz-XXXXXX", *quoted.data == '/' ? parent : "/tmp");
	if (!mkdtemp(path))
		fz_die("cannot make a scratch folder in %s: %m", parent);
	fz_buf_free(&quoted);
	free(parent);
	return path;
}

struct fz_supervisor
fz_supervise(fz_supervised *work, void *data, int kept)
{
	int pair[2];

	fz_flush();
	pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0 ? -1 : fork();
	if (pid < 0)
		fz_die("cannot start a process: %m");
	if (pid) {
		close(pair[1]);
		if (!running.cap)
			fz_on_end(dismiss_all);
		FZ_PUSH(running, (struct fz_supervisor){ pid, pair[0] });
		return running.at[running.len - 1];
	}
	running.len = 0;
	leave_the_tool(pair[1], kept);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	char *scratch = make_scratch();
	int folder = open(scratch, O_RDONLY | O_CLOEXEC), status = work(scratch, pair[1], data);

	fz_kill_descendants(false);
	fz_empty_folder(folder);
	rmdir(scratch);
	_exit(status);
}

int
fz_dismiss(struct fz_supervisor supervisor)
{
	shutdown(supervisor.socket, SHUT_RDWR);
	int status = fz_wait(supervisor.pid);

	for (size_t i = 0; i < running.len; i++)
		if (running.at[i].pid == supervisor.pid)
			running.at[i] = running.at[--running.len];
	close(supervisor.socket);
	return status;
}
