/* A worker's descendants. Orphans come to the worker, so none can get out of its sight. */
#include "run/private.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

typedef FZ_ARRAY(pid_t) pids;

static void
add_children(pids *family, pid_t parent)
{
	char path[320];

	snprintf(path, sizeof path, "/proc/%d/task", parent);
	DIR *threads = opendir(path);
	for (struct dirent *thread; threads && (thread = readdir(threads));) {
		struct fz_buf list = { 0 };

		snprintf(path, sizeof path, "/proc/%d/task/%s/children", parent, thread->d_name);
		if (*thread->d_name != '.' && fz_read_file(&list, path))
			for (char *at = list.data; *at >= '0'; at += *at == ' ')
				FZ_PUSH(*family, (pid_t)strtol(at, &at, 10));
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
			if (field == RESIDENT)
				census->bytes += value * sysconf(_SC_PAGESIZE);
		}
	}
	census->processes++;
	fz_buf_free(&stat);
}

struct fz_census
fz_take_census(pid_t except)
{
	struct fz_census census = { 0 };
	pids family = { 0 };
	bool any_running = false;

	add_children(&family, getpid());
	for (size_t i = 0; i < family.len && family.len <= FZ_MOST_PROCESSES; i++) {
		if (family.at[i] != except)
			count(&census, family.at[i], &any_running);
		add_children(&family, family.at[i]);
	}
	census.processes = family.len;
	free(family.at);
	return census;
}

void
fz_kill_descendants(bool own_pids)
{
	for (pids family = { 0 };; family.len = 0) {
		if (own_pids && getpid() == 1)
			kill(-1, SIGKILL);
		else
			add_children(&family, getpid());
		for (size_t i = 0; i < family.len; i++) {
			pid_t group = getpgid(family.at[i]);

			/* A whole group at once is what outruns a fork bomb. */
			if (group > 1 && group != getpgrp())
				kill(-group, SIGKILL);
			kill(family.at[i], SIGKILL);
			add_children(&family, family.at[i]);
		}
		if (waitpid(-1, NULL, __WALL) < 0 && errno == ECHILD) {
			free(family.at);
			return;
		}
		while (waitpid(-1, NULL, __WALL | WNOHANG) > 0)
			;
	}
}

bool
fz_has_strays(const struct fz_worker *worker)
{
	char list[32];
	ssize_t len = pread(worker->children_fd, list, sizeof list - 1, 0);
	char *rest;

	list[FZ_MAX(len, 0)] = '\0';
	return len > 0 && (strtol(list, &rest, 10) != worker->server.process.pid || rest[1]);
}
