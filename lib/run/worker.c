/*
 * A worker, and the keeper that outlives it.
 *
 * The keeper stays outside the sandbox and outside the tool's process group. When the tool ends,
 * however that happens, its socket closes, the worker exits, and the keeper kills what is left
 * and removes the scratch folder.
 */
#include "run/private.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NO_NAMESPACES = 77, REPLY_BATCH = 8 };

static void
add_variable(fz_strings *env, char *entry)
{
	size_t name = strcspn(entry, "=") + 1;

	for (size_t i = 0; i < env->len; i++) {
		if (!strncmp(env->at[i], entry, name)) {
			free(entry);
			return;
		}
	}
	FZ_PUSH(*env, entry);
}

static void
make_environment(struct fz_worker *worker)
{
	fz_strings *env = &worker->env;

	for (size_t i = 0; i < worker->target->env.len; i++)
		add_variable(env, fz_format("%s", worker->target->env.at[i]));
	for (size_t i = 0; fz_default_environment[i]; i++)
		add_variable(env, fz_format("%s", fz_default_environment[i]));
	add_variable(env, fz_format("HOME=%s", worker->scratch));
	add_variable(env, fz_format("TMPDIR=%s", worker->scratch));
	if (worker->counters) {
		add_variable(env, fz_format("__AFL_SHM_ID=%d", worker->counters_id));
		add_variable(env, fz_format("AFL_MAP_SIZE=%d", FZ_MOST_EDGES));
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
open_descriptors(struct fz_worker *worker)
{
	char children[64];
	sigset_t child;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	snprintf(children, sizeof children, "/proc/self/task/%d/children", getpid());
	worker->signal_fd = checked(signalfd(-1, &child, SFD_CLOEXEC), "signalfd");
	worker->children_fd = checked(open(children, O_RDONLY | O_CLOEXEC), children);
	worker->input_fd = checked(memfd_create("stdin", MFD_CLOEXEC), "memfd_create");
	worker->scratch_fd = checked(open(worker->scratch, O_RDONLY | O_CLOEXEC), worker->scratch);
	checked(fchdir(worker->scratch_fd), worker->scratch);
}

static void
make_commands(struct fz_worker *worker)
{
	const struct fz_target *target = worker->target;

	worker->scratch_prefix = fz_format("%s/", worker->scratch);
	worker->program_path = fz_format("%s/%s", worker->scratch, target->file_name);
	worker->own = fz_command(worker, NULL);
	worker->vs = fz_alloc(target->vs.len, sizeof *worker->vs);
	for (size_t i = 0; i < target->vs.len; i++)
		worker->vs[i] = fz_command(worker, target->vs.at[i]);
	worker->normalize = fz_command(worker, target->normalize);
	worker->transform = fz_command(worker, target->transform);
	worker->guard = fz_command(worker, target->guard);
}

static void
serve_jobs(struct fz_worker *worker)
{
	struct fz_buf jobs = { 0 };

	for (ssize_t got; (got = read(worker->socket, fz_buf_room(&jobs, 1 << 16), 1 << 16)) > 0;) {
		char *line = jobs.data, *end = memchr(jobs.data + jobs.len, '\n', got);

		fz_buf_cut(&jobs, jobs.len + got);
		for (size_t done = 1; end; line = end + 1, end = strchr(line, '\n'), done++) {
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
work(struct fz_worker *worker, int cover_fd)
{
	const struct fz_target *target = worker->target;
	rlim_t file_size = (rlim_t)FZ_MAX(target->memory << 20, (int64_t)(2 * FZ_MAX_LINE));

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ file_size, file_size });
	if (target->server_kind || cover_fd >= 0 || worker->settings->list_edges)
		fz_make_shared_memory(worker);
	if (!target->no_sandbox) {
		if (target->own_tmp && !worker->own_pids)
			fz_die("--own-tmp needs user namespaces, which are off or not allowed here");
		worker->ruleset = fz_make_ruleset(target, worker->scratch);
		fz_give_up_privileges(target, worker->own_pids);
	}
	open_descriptors(worker);
	make_environment(worker);
	make_commands(worker);
	fz_start_server(worker, &worker->own); /* which tells the size of the map */
	if (cover_fd >= 0)
		fz_open_cover(worker, cover_fd);
	fz_buf_add(&worker->replies,
	           &(struct fz_reply_head){ .size = sizeof(struct fz_reply_head) },
	           sizeof(struct fz_reply_head));
	fz_send_replies(worker);
	serve_jobs(worker);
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
work_in_namespaces(struct fz_worker *worker, int cover_fd)
{
	pid_t pid = fork();

	if (pid)
		return status_of(pid) != NO_NAMESPACES;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (!fz_enter_namespaces(worker->target))
		_exit(NO_NAMESPACES);
	if ((pid = fork()))
		_exit(status_of(pid));
	if (worker->target->own_tmp)
		worker->scratch = "/tmp";
	if (!fz_set_up_mounts(worker->target, worker->scratch))
		_exit(NO_NAMESPACES);
	worker->own_pids = true;
	work(worker, cover_fd);
}

static void
leave_the_tool(int socket, int cover_fd)
{
	int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC), null = open("/dev/null", O_RDWR);
	sigset_t all;

	/* Blocked rather than ignored, since a child can undo that in one call. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	setpgid(0, 0);
	if (terminal >= 0)
		ioctl(terminal, TIOCNOTTY);
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	int last = FZ_MAX(socket, cover_fd);
	for (int fd = STDERR_FILENO + 1; fd < last; fd++)
		if (fd != socket && fd != cover_fd)
			close(fd);
	closefrom(last + 1);
}

/* @@ also stands inside shell commands, so the path must need no quotes. */
static char *
make_scratch(void)
{
	char *parent = realpath(fz_getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", NULL);
	struct fz_buf quoted = { 0 };

	if (!parent)
		fz_die("TMPDIR: %s", strerror(errno));
	fz_buf_shell(&quoted, parent);
	char *path = fz_format("%s/fz-XXXXXX", *quoted.data == '/' ? parent : "/tmp");
	if (!mkdtemp(path))
		fz_die("cannot make a scratch folder in %s: %s", parent, strerror(errno));
	fz_buf_free(&quoted);
	free(parent);
	return path;
}

void
fz_keep_worker(const struct fz_target *target, const struct fz_runner_settings *settings,
               int socket, int cover_fd)
{
	struct fz_worker worker = {
		.target = target, .settings = settings, .socket = socket, .ruleset = -1
	};

	fz_forget_cleanups();
	leave_the_tool(socket, cover_fd);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	worker.scratch = make_scratch();

	int folder = open(worker.scratch, O_RDONLY | O_CLOEXEC);
	if (target->no_sandbox || target->no_namespaces || !work_in_namespaces(&worker, cover_fd)) {
		pid_t pid = fork();

		if (pid == 0)
			work(&worker, cover_fd);
		status_of(pid);
	}
	fz_kill_descendants(false);
	fz_empty_folder(folder);
	rmdir(worker.scratch);
	_exit(0);
}
