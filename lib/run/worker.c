/* A worker: entering the sandbox, then serving jobs until the tool's socket closes. */
#include "run/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NO_NAMESPACES = 77, REPLY_BATCH = 8 };

static void
make_environment(struct fz_worker *worker)
{
	fz_strings *env = &worker->env;

	for (size_t i = 0; i < worker->target->env.len; i++)
		fz_add_variable(env, fz_format("%s", worker->target->env.at[i]));
	fz_add_variable(env, fz_format("HOME=%s", worker->scratch));
	fz_add_variable(env, fz_format("TMPDIR=%s", worker->scratch));
	if (worker->counters) {
		fz_add_variable(env, fz_format("__AFL_SHM_ID=%d", worker->counters_id));
		fz_add_variable(env, fz_format("AFL_MAP_SIZE=%d", FZ_MOST_EDGES));
	}
	FZ_PUSH(*env, NULL);
}

static int
checked(int fd, const char *what)
{
	if (fd < 0)
		fz_die("cannot set up a worker: %s: %s", what, strerror(errno));
	return fd;
}

static void
make_commands(struct fz_worker *worker)
{
	const struct fz_target *target = worker->target;

	worker->scratch_prefix = fz_format("%s/", worker->scratch);
	worker->own = fz_command(worker, NULL);
	worker->vs = fz_alloc(target->vs.len, sizeof *worker->vs);
	for (size_t i = 0; i < target->vs.len; i++)
		worker->vs[i] = fz_command(worker, target->vs.at[i]);
	worker->normalize = fz_command(worker, target->normalize);
	worker->transform = fz_command(worker, target->transform);
	worker->guard = fz_command(worker, target->guard);
}

void
fz_send_replies(void *data)
{
	struct fz_worker *worker = data;

	if (!fz_write_fd(worker->socket, worker->replies.data, worker->replies.len))
		_exit(0); /* the tool has gone, and our supervisor cleans up */
	fz_buf_cut(&worker->replies, 0);
}

static void
serve_jobs(struct fz_worker *worker)
{
	struct fz_buf jobs = { 0 };

	for (ssize_t got; (got = read(worker->socket, fz_buf_room(&jobs, 1 << 16), 1 << 16)) > 0;) {
		char *line = jobs.data, *end = memchr(jobs.data + jobs.len, '\n', got);

		fz_buf_cut(&jobs, jobs.len + got);
		for (size_t done = 1; end; line = end + 1, end = strchr(line, '\n'), done++) {
			line += worker->glancing = *line == '?';
			struct fz_record *record = fz_record_parse(line, end - line, NULL);

			fz_judge(worker, record);
			fz_record_free(record);
			if (done % REPLY_BATCH == 0)
				fz_send_replies(worker);
		}
		fz_send_replies(worker);
		size_t rest = jobs.data + jobs.len - line;
		if (line != jobs.data)
			memmove(jobs.data, line, rest);
		fz_buf_cut(&jobs, rest);
	}
	fz_buf_free(&jobs);
}

static _Noreturn void
work(struct fz_worker *worker)
{
	const struct fz_target *target = worker->target;
	rlim_t file_size = (rlim_t)FZ_MAX(target->sandbox.memory << 20, (int64_t)(2 * FZ_MAX_LINE));

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* Only a limit of 1 also stops a dump to a program, such as Ubuntu's slow apport. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 1, 1 });
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ file_size, file_size });
	if (fz_speaks_afl(target) || worker->cover_fd >= 0 || worker->settings->list_edges)
		fz_make_shared_memory(worker);
	if (!target->no_sandbox) {
		if (target->own_tmp && !worker->own_pids)
			fz_die("--own-tmp needs user namespaces, which are off or not allowed here");
		worker->ruleset = fz_make_ruleset(&target->sandbox, worker->scratch);
		fz_give_up_privileges(&target->sandbox, worker->own_pids);
	}
	worker->input_fd = fz_memory_file("", 0);
	worker->scratch_fd = checked(open(worker->scratch, O_RDONLY | O_CLOEXEC), worker->scratch);
	checked(fchdir(worker->scratch_fd), worker->scratch);
	make_environment(worker);
	make_commands(worker);
	fz_start_server(worker, &worker->own); /* which tells the size of the map */
	if (worker->cover_fd >= 0)
		fz_open_cover(worker);
	fz_buf_add(&worker->replies,
	           &(struct fz_reply_head){ .size = sizeof(struct fz_reply_head) },
	           sizeof(struct fz_reply_head));
	fz_send_replies(worker);
	serve_jobs(worker);
	fz_kill_everything(worker); /* or the time that its children took would count for nobody */
	_exit(0);
}

static int
status_of(pid_t pid)
{
	int status = 0;

	checked(pid, "fork");
	waitpid(pid, &status, 0);
	if (WIFSIGNALED(status))
		fz_warn("a worker died of signal %d", WTERMSIG(status));
	return WEXITSTATUS(status);
}

/* False if this system does not let us. */
static bool
work_in_namespaces(struct fz_worker *worker)
{
	pid_t pid = fork();

	if (pid)
		return status_of(pid) != NO_NAMESPACES;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (!fz_enter_namespaces(&worker->target->sandbox))
		_exit(NO_NAMESPACES);
	if ((pid = fork()))
		_exit(status_of(pid));
	if (worker->target->own_tmp)
		worker->scratch = "/tmp";
	if (!fz_set_up_mounts(&worker->target->sandbox, worker->scratch))
		_exit(NO_NAMESPACES);
	worker->own_pids = true;
	work(worker);
}

/* The supervisor itself stays outside the sandbox, to clean up. */
static int
supervise(const char *scratch, int socket, void *data)
{
	struct fz_worker *worker = data;
	const struct fz_target *target = worker->target;

	worker->scratch = scratch;
	worker->socket = socket;
	if (!target->no_sandbox && !target->no_namespaces && work_in_namespaces(worker))
		return 0;
	pid_t pid = fork();

	if (pid == 0)
		work(worker);
	return status_of(pid);
}

struct fz_supervisor
fz_start_worker(const struct fz_runner_settings *settings, int cover_fd)
{
	struct fz_worker worker = { .target = settings->target,
		                    .settings = settings,
		                    .cover_fd = cover_fd,
		                    .ruleset = -1 };

	return fz_supervise(supervise, &worker, cover_fd);
}
