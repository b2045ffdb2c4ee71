/*
 * A fork server that LD_PRELOAD puts into a stock binary. It forks at main, with each program's
 * arguments. If asked to, such a child goes on until it first looks at the program's file, and
 * there becomes a late server, for programs with the same arguments.
 */
#include "run/preload/pages.h"
#include "run/preload/protocol.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_LATES = 16 };

typedef int main_function(int argc, char **argv, char **env);

static main_function *real_main;
static char request[FZ_SPARE_BYTES]; /* which starts with the name of the program's file */
static uint32_t request_len;
static bool huge_pages;
static sigset_t own_signals;   /* those that the target had blocked */
static pid_t starter;          /* the process that may become a late server, or 0 */
static int descriptors, files; /* how many there were at main */

static struct late {
	uint64_t used; /* the number of its latest request; 0 for an empty place */
	pid_t pid;
	int socket;
	uint32_t request_len;
	char request[FZ_SPARE_BYTES];
} lates[MOST_LATES];

/* The first code to run, even before the C library's. The last two variables are ours. */
__attribute__((constructor)) static void
hide(int argc, char **argv, char **env)
{
	(void)argc, (void)argv;
	while (env[1])
		env++;
	for (int ours = 0; ours < 2; ours++, env--) {
		memset(*env, 0, strlen(*env));
		*env = NULL;
	}
	fz_align_heap();
}

static void
say(int fd, struct fz_fork_reply message)
{
	if (write(fd, &message, sizeof message) < 0)
		_exit(0);
}

static struct fz_fork_reply
end_of(pid_t child)
{
	struct rusage used;
	int status;

	if (child < 0 || wait4(child, &status, 0, &used) < 0)
		_exit(1);
	return (struct fz_fork_reply){ FZ_ENDED, status, used.ru_maxrss };
}

/* No handler of the target runs in a server, and no program can reach its memory. */
static void
begin_serving(void)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &own_signals);
	prctl(PR_SET_DUMPABLE, 0);
}

static void
begin_running(void)
{
	say(FZ_STATUS_FD, (struct fz_fork_reply){ .kind = FZ_FORKED, .value = getpid() });
	prctl(PR_SET_DUMPABLE, 1);
	sigprocmask(SIG_SETMASK, &own_signals, NULL);
}

static void
hang_up(void)
{
	close(FZ_CONTROL_FD);
	close(FZ_STATUS_FD);
}

/* The request's late server, or else an empty place, which the least recently used may have left.
 */
static struct late *
late_for_request(void)
{
	struct late *oldest = lates;

	for (struct late *late = lates; late < lates + MOST_LATES; late++) {
		if (late->used && late->request_len == request_len &&
		    !memcmp(late->request, request, request_len))
			return late;
		if (late->used < oldest->used)
			oldest = late;
	}
	if (oldest->used) {
		kill(oldest->pid, SIGKILL);
		close(oldest->socket);
		end_of(oldest->pid);
		oldest->used = 0;
	}
	return oldest;
}

/* True in the child, which has a socket to us in place of fz's requests. */
static bool
fork_at_main(struct late *late)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) < 0)
		_exit(1);
	late->socket = pair[0];
	late->request_len = request_len;
	memcpy(late->request, request, request_len);
	if (!(late->pid = fork())) {
		dup3(pair[1], FZ_CONTROL_FD, O_CLOEXEC);
		for (struct late *other = lates; other < lates + MOST_LATES; other++)
			if (other->used || other == late)
				close(other->socket);
	}
	close(pair[1]);
	return !late->pid;
}

/* Returns in each child. */
static void
serve(void)
{
	begin_serving();
	for (uint64_t served = 1;; served++) {
		struct fz_fork_reply end;

		if (read(FZ_CONTROL_FD, &request_len, sizeof request_len) <= 0 ||
		    read(FZ_CONTROL_FD, request, sizeof request) != request_len)
			_exit(0);
		struct late *late = late_for_request();

		if (late->used)
			send(late->socket, "", 1, MSG_NOSIGNAL);
		else if (fork_at_main(late))
			break;
		late->used = served;
		if (read(late->socket, &end, sizeof end) != sizeof end) { /* it is no server */
			close(late->socket);
			end = end_of(late->pid);
			late->used = 0;
		}
		/* The next child has these same pipes. */
		fcntl(STDOUT_FILENO, F_SETFL, 0);
		fcntl(STDERR_FILENO, F_SETFL, 0);
		say(FZ_STATUS_FD, end);
	}
	begin_running();
}

/* Likewise: now, and for each byte from the first server. */
static void
serve_late(void)
{
	begin_serving();
	for (pid_t child; (child = fork());) {
		say(FZ_CONTROL_FD, end_of(child));
		if (read(FZ_CONTROL_FD, &(char){ 0 }, 1) <= 0)
			_exit(0);
	}
	begin_running();
}

static int
entries(const char *path)
{
	DIR *folder = opendir(path);
	int count = 0;

	while (folder && readdir(folder))
		count++;
	if (folder)
		closedir(folder);
	return count;
}

static bool
mentions(const char *path, const char *text)
{
	FILE *file = fopen(path, "re");
	char line[512];
	bool found = false;

	while (file && !found && fgets(line, sizeof line, file))
		found = strstr(line, text);
	if (file)
		fclose(file);
	return found;
}

/* Whether start-up has left nothing that a fork would lose, or that children would share. */
static bool
can_fork(size_t we_wrote)
{
	struct itimerval timer;
	char written[32];

	snprintf(written, sizeof written, "wchar: %zu\n", we_wrote);
	for (int kind = ITIMER_REAL; kind <= ITIMER_PROF; kind++)
		if (getitimer(kind, &timer) < 0 || timerisset(&timer.it_value))
			return false;
	return mentions("/proc/self/status", "Threads:\t1\n") &&
	       waitid(P_ALL, 0, &(siginfo_t){ 0 }, WEXITED | WNOHANG | WNOWAIT) < 0 &&
	       !mentions("/proc/self/timers", "ID:") && entries("/proc/self/fd") == descriptors &&
	       entries(".") == files && mentions("/proc/self/io", written) &&
	       !mentions("/proc/self/maps", " rw-s ") && !mentions("/proc/self/maps", " rwxs ");
}

static void
look_at(const char *path)
{
	if (!starter || !path || strcmp(basename(path), request) != 0 || getpid() != starter)
		return;
	int error = errno;
	struct stat program;

	starter = 0;
	if (stat(request, &program) == 0 && !program.st_atime &&
	    can_fork(sizeof(struct fz_fork_reply))) {
		serve_late();
		if (huge_pages)
			fz_copy_heap();
	} else {
		shutdown(FZ_CONTROL_FD, SHUT_WR); /* even if a child of ours has it too */
	}
	hang_up();
	errno = error;
}

/* In place, since Rust's library and others have noted where the arguments are. */
static int
take_arguments(char **argv)
{
	size_t name = strlen(request) + 1, len = request_len - name;
	char *words = memcpy(argv[0], request + name, len);
	int argc = 0;

	for (char *word = words; word < words + len; word += strlen(word) + 1)
		argv[argc++] = word;
	argv[argc] = NULL;
	return argc;
}

static int
forking_main(int argc, char **argv, char **env)
{
	close(FZ_LIBRARY_FD);
	fcntl(FZ_CONTROL_FD, F_SETFD, FD_CLOEXEC);
	fcntl(FZ_STATUS_FD, F_SETFD, FD_CLOEXEC);
	descriptors = entries("/proc/self/fd");
	files = entries(".");
	if (!can_fork(0))
		_exit(1);
	memset(argv[1], 0, strchr(argv[argc - 1], '\0') - argv[1]);
	if ((huge_pages = mentions("/sys/kernel/mm/transparent_hugepage/enabled", " never\n")))
		fz_copy_code();
	say(FZ_STATUS_FD, (struct fz_fork_reply){ .kind = FZ_HELLO });
	serve();

	/* The time of access will show if the file is read in a way that we do not catch. */
	const struct timespec never_read[] = { { 0 }, { .tv_nsec = UTIME_OMIT } };

	if (*request && utimensat(AT_FDCWD, request, never_read, 0) == 0) {
		files = entries(".");
		starter = getpid();
	} else {
		hang_up();
	}
	errno = 0;
	return real_main(take_arguments(argv), argv, env);
}

/* Takes the place of a function of the C library, whose arguments all fit in registers. */
#define WRAP(name, action)                                                                      \
	void *fz_##name(void *, void *, void *, void *, void *, void *, void *) __asm__(#name); \
	void *fz_##name(void *a, void *b, void *c, void *d, void *e, void *f, void *g)          \
	{                                                                                       \
		static void *(*real)(void *, ...);                                              \
		if (!real)                                                                      \
			real = dlsym(RTLD_NEXT, #name);                                         \
		action;                                                                         \
		return real(a, b, c, d, e, f, g);                                               \
	}
#define WRAP_BOTH(name, suffix, path) \
	WRAP(name##suffix, look_at(path)) WRAP(name##64##suffix, look_at(path))

WRAP(__libc_start_main, (real_main = a, a = forking_main))
WRAP_BOTH(open, , a)
WRAP_BOTH(__open, _2, a)
WRAP_BOTH(openat, , b)
WRAP_BOTH(fopen, , a)
WRAP_BOTH(stat, , a)
WRAP_BOTH(lstat, , a)
WRAP_BOTH(fstatat, , b)
WRAP_BOTH(__xstat, , b)
WRAP_BOTH(__lxstat, , b)
WRAP_BOTH(__fxstatat, , c)
WRAP(statx, look_at(b))
