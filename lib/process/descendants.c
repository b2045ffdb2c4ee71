/* The caller's descendants: what they use, and how to end them all. */
#include "process/watch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

typedef FZ_ARRAY(pid_t) pids;

static void
add_children(pids *tree, pid_t parent)
{
	char path[320];

	snprintf(path, sizeof path, "/proc/%d/task", parent);
	DIR *threads = opendir(path);
	for (struct dirent *thread; threads && (thread = readdir(threads));) {
		struct fz_buf list = { 0 };

		snprintf(path, sizeof path, "/proc/%d/task/%s/children", parent, thread->d_name);
		if (*thread->d_name != '.' && fz_read_file(&list, path))
			for (char *at = list.data; *at >= '0'; at += *at == ' ')
				FZ_PUSH(*tree, (pid_t)strtol(at, &at, 10));
		fz_buf_free(&list);
	}
	if (threads)
		closedir(threads);
}

static void
count(struct fz_census *census, pid_t pid, bool *any_running)
{
	enum { USER_TIME = 14, LAST_TIME = 17, RESIDENT = 24 }; /* fields, as in proc(5) */
	struct fz_buf stat = { 0 };
	char path[64], *at;

	snprintf(path, sizeof path, "/proc/%d/stat", pid);
	if (fz_read_file(&stat, path) && (at = strrchr(stat.data, ')')) && strlen(at) > 3) {
		bool running = at[2] == 'R';

		if (running || (!*any_running && at[2] != 'Z'))
			census->busiest = pid;
		*any_running |= running;
		at += 3;
		for (int field = 4; field <= RESIDENT; field++) {
			size_t value = strtoull(at, &at, 10);

			if (field >= USER_TIME && field <= LAST_TIME)
				census->cpu_ms +=
					1000.0 * (double)value / (double)sysconf(_SC_CLK_TCK);
			if (field == RESIDENT) {
				census->bytes += value *= sysconf(_SC_PAGESIZE);
				census->largest = FZ_MAX(census->largest, value);
			}
		}
	}
	fz_buf_free(&stat);
}

/* A process's share of the pages that it has, which is slow to find. */
static size_t
proportional_bytes(pid_t pid)
{
	char *path = fz_format("/proc/%d/smaps_rollup", pid);
	struct fz_buf sums = { 0 };
	const char *share = fz_read_file(&sums, path) ? strstr(sums.data, "\nPss:") : NULL;
	size_t bytes = share ? strtoull(share + strlen("\nPss:"), NULL, 10) << 10 : 0;

	fz_buf_free(&sums);
	free(path);
	return bytes;
}

struct fz_census
fz_take_census(struct fz_counted counted, size_t enough)
{
	pid_t except = counted.server;
	struct fz_census census = { 0 };
	pids tree = { 0 };
	bool any_running = false;

	add_children(&tree, getpid());
	for (size_t i = 0; i < tree.len && tree.len <= FZ_MOST_PROCESSES; i++) {
		if (tree.at[i] != except)
			count(&census, tree.at[i], &any_running);
		if (tree.at[i] != except || !counted.has_spares)
			add_children(&tree, tree.at[i]);
		else if (counted.forked)
			FZ_PUSH(tree, counted.forked);
	}
	census.processes = tree.len;
	if (census.bytes >= enough && tree.len > 1) {
		census.bytes = 0;
		for (size_t i = 0; i < tree.len; i++)
			census.bytes += tree.at[i] == except ? 0 : proportional_bytes(tree.at[i]);
		census.bytes = FZ_MAX(census.bytes, census.largest);
	}
	free(tree.at);
	return census;
}

/* Even a killed tracee stops on its way out. */
static pid_t
reap(int options)
{
	int status;
	pid_t pid = waitpid(-1, &status, __WALL | options);

	if (pid > 0 && WIFSTOPPED(status))
		ptrace(PTRACE_CONT, pid, 0, 0);
	return pid;
}

void
fz_kill_descendants(bool own_pids)
{
	for (pids tree = { 0 };; tree.len = 0) {
		if (own_pids && getpid() == 1)
			kill(-1, SIGKILL);
		else
			add_children(&tree, getpid());
		for (size_t i = 0; i < tree.len; i++) {
			pid_t group = getpgid(tree.at[i]);

			/* A whole group at once is what outruns a fork bomb. */
			if (group > 1 && group != getpgrp())
				kill(-group, SIGKILL);
			kill(tree.at[i], SIGKILL);
			add_children(&tree, tree.at[i]);
		}
		if (reap(0) < 0 && errno == ECHILD) {
			free(tree.at);
			return;
		}
		while (reap(WNOHANG) > 0)
			;
	}
}

bool
fz_has_children(pid_t except)
{
	static int children; /* kept open, since this is asked after every run */
	char list[32], *rest;

	if (!children && (children = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC)) < 0)
		fz_die("cannot list a process's children: %m");
	ssize_t len = pread(children, list, sizeof list - 1, 0);

	list[FZ_MAX(len, 0)] = '\0';
	return len > 0 && (strtol(list, &rest, 10) != except || rest[1]);
}
