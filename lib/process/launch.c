#include "process/process.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

/* In the child of vfork, which may only make system calls. Returns on failure. */
static void
become(const struct fz_launch *launch)
{
	const int streams[] = { launch->in, launch->out, launch->err };
	char *const *argv = (char *const *)launch->argv, *const *env = launch->env;

	if (launch->own_group) {
		setpgid(0, 0);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	}
	for (int fd = 0; fd < (int)FZ_COUNT(streams); fd++)
		if (streams[fd])
			dup2(streams[fd], fd);
	for (size_t i = 0; i < FZ_COUNT(launch->more) && launch->more[i].ours; i++)
		dup2(launch->more[i].ours, launch->more[i].theirs);
	if (launch->traced)
		ptrace(PTRACE_TRACEME, 0, 0, 0);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	sigprocmask(SIG_SETMASK, &(sigset_t){ 0 }, NULL);
	if ((launch->folder && chdir(launch->folder) < 0) ||
	    (launch->confine && !launch->confine(launch->confinement)))
		return;
	if (launch->path)
		execve(launch->path, argv, env ? env : environ);
	else
		execvpe(*argv, argv, env ? env : environ);
}

pid_t
fz_launch(const struct fz_launch *launch)
{
	volatile int cause = 0;

	/* NOLINTBEGIN(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork): posix_spawn can't confine
	 */
	pid_t pid = vfork();
	if (pid == 0) {
		become(launch);
		cause = errno;
		_exit(127);
	}
	/* NOLINTEND(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork) */
	if (!cause)
		return pid;
	fz_wait(pid);
	errno = cause;
	return -1;
}

int
fz_exit_code(int wait_status)
{
	return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

int
fz_wait(pid_t pid)
{
	int status = W_EXITCODE(127, 0);

	TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	return fz_exit_code(status);
}

int
fz_memory_file(const char *bytes, size_t len)
{
	int fd = memfd_create("fz", MFD_CLOEXEC);

	if (fd < 0 || !fz_write_fd(fd, bytes, len) || lseek(fd, 0, SEEK_SET) < 0)
		fz_die("cannot make a file in memory: %m");
	return fd;
}
