/* AFL++'s fork server, in the handshake of 4.20 and later and in the older one. */
#include "run/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#define OLD_ERROR 0xf800008fu
#define OLD_OPTIONS 0x80000001u
#define OLD_MAP_SIZE 0x40000000u
#define OLD_SHARED_INPUT 0x01000000u
#define NEW_HELLO 0x41464c00u /* plus a version */
#define NEW_ERROR 0xeffe0000u
#define NEW_MAP_SIZE 0x1u
#define NEW_SHARED_INPUT 0x2u
#define NEW_DICTIONARY 0x800u

#define LEAST_START_SECONDS 60.0 /* a harness may import a great deal */

static void *
share(size_t size, int *id)
{
	*id = shmget(IPC_PRIVATE, size, IPC_CREAT | 0600);
	void *memory = *id < 0 ? NULL : shmat(*id, NULL, 0);

	if (!memory || (intptr_t)memory == -1)
		fz_die("cannot get shared memory for the target: %s", strerror(errno));
	shmctl(*id, IPC_RMID, NULL); /* Linux keeps it, and lets others attach, until we end */
	return memory;
}

void
fz_make_shared_memory(struct fz_worker *worker)
{
	worker->counter_count = 1 << 16;
	worker->counters = share(FZ_MOST_EDGES, &worker->counters_id);
	worker->shared_input =
		share(sizeof(uint32_t) + FZ_MOST_SHARED_INPUT, &worker->shared_input_id);
}

static bool
tell(const struct fz_server *server, uint32_t word)
{
	return fz_write_fd(server->control, &word, sizeof word);
}

static bool
hear(struct fz_watch *watch, int fd, uint32_t *word)
{
	return fz_wait_for(watch, fd) && read(fd, word, sizeof *word) == sizeof *word;
}

static bool
skip_dictionary(struct fz_watch *watch, int fd)
{
	char block[4096];
	uint32_t left;

	if (!hear(watch, fd, &left))
		return false;
	for (ssize_t got; left; left -= got)
		if (!fz_wait_for(watch, fd) ||
		    (got = read(fd, block, FZ_MIN(left, sizeof block))) <= 0)
			return false;
	return true;
}

static bool
shake_hands(struct fz_worker *worker, struct fz_watch *watch)
{
	int fd = worker->server.status;
	struct fz_server *server = &worker->server;
	uint32_t hello, options = 0, size = worker->counter_count, echo;

	if (!hear(watch, fd, &hello) || (hello & OLD_ERROR) == OLD_ERROR ||
	    (hello & 0xffff0000) == NEW_ERROR)
		return false;
	if ((hello & ~0xffu) == NEW_HELLO) {
		if (!tell(server, ~hello) || !hear(watch, fd, &options) ||
		    ((options & NEW_MAP_SIZE) && !hear(watch, fd, &size)) ||
		    ((options & NEW_DICTIONARY) && !skip_dictionary(watch, fd)) ||
		    !hear(watch, fd, &echo))
			return false;
		server->shared_input = options & NEW_SHARED_INPUT;
	} else if ((hello & OLD_OPTIONS) == OLD_OPTIONS) {
		if (hello & OLD_MAP_SIZE)
			size = ((hello & 0xfffffe) >> 1) + 1;
		/* A reply that accepts nothing would be taken for the first request. */
		server->shared_input = hello & OLD_SHARED_INPUT;
		if (server->shared_input && !tell(server, OLD_OPTIONS | OLD_SHARED_INPUT))
			return false;
	}
	if (!worker->cover)
		worker->counter_count = (FZ_MIN(size, FZ_MOST_EDGES) + 63) & ~63u;
	return true;
}

void
fz_kill_everything(struct fz_worker *worker)
{
	struct fz_server *server = &worker->server;

	fz_kill_descendants(worker->own_pids);
	if (!server->child.pid)
		return;
	fz_close_child(&server->child);
	close(server->control);
	close(server->status);
}

void
fz_launch_server(struct fz_worker *worker, const struct fz_command *command, char *const *variables,
                 int library)
{
	fz_strings env = { 0 };
	int control[2], status[2];

	if (pipe2(control, O_CLOEXEC) < 0 || pipe2(status, O_CLOEXEC) < 0)
		fz_die("cannot make a pipe: %s", strerror(errno));
	for (char **entry = worker->env.at; *entry; entry++)
		FZ_PUSH(env, *entry);
	do
		FZ_PUSH(env, *variables);
	while (*variables++);
	worker->server = (struct fz_server){
		.child = fz_start_command(
			worker, command,
			(struct fz_launch){ .env = env.at,
		                            .more = { { control[0], FZ_CONTROL_FD },
		                                      { status[1], FZ_STATUS_FD },
		                                      { library, FZ_LIBRARY_FD } } }),
		.control = control[1],
		.status = status[0],
	};
	free(env.at);
	close(control[0]);
	close(status[1]);
}

bool
fz_speaks_afl(const struct fz_target *target)
{
	return target->server_kind & (FZ_HARNESS | FZ_INSTRUMENTED);
}

bool
fz_start_server(struct fz_worker *worker, const struct fz_command *command)
{
	struct fz_server *server = &worker->server;
	unsigned kind = worker->target->server_kind;
	char input_id[48], *variables[6] = { input_id, "FZ_FORK_SERVER=1" }, **more = variables + 2;

	if (!fz_speaks_afl(worker->target) || server->unavailable)
		return false;
	if (server->child.pid)
		return true;
	snprintf(input_id, sizeof input_id, "__AFL_SHM_FUZZ_ID=%d", worker->shared_input_id);
	if (kind & FZ_INSTRUMENTED) /* resolve symbols once, not in each child */
		*more++ = "LD_BIND_NOW=1";
	if (kind & FZ_PERSISTENT)
		*more++ = "__AFL_PERSISTENT=1";
	if (kind & FZ_DEFERRED)
		*more = "__AFL_DEFER_FORKSRV=1";
	fz_launch_server(worker, command, variables, 0);

	struct fz_outcome start = { 0 };
	struct fz_watch watch = fz_watch(
		&server->child,
		fz_limits_of(worker, FZ_MAX(worker->target->timeout, LEAST_START_SECONDS)), &start);
	server->unavailable = !shake_hands(worker, &watch);
	fz_end_watch(&watch, 0);
	fz_outcome_free(&start);
	if (server->unavailable)
		fz_kill_everything(worker);
	return !server->unavailable;
}

bool
fz_serve(struct fz_worker *worker, struct fz_watch *watch, const struct fz_program *program,
         int *wait_status)
{
	struct fz_server *server = &worker->server;
	uint32_t reply[2]; /* the child's pid, then its status */
	size_t got = 0;

	if (server->shared_input) {
		if (fz_code(program)->len > FZ_MOST_SHARED_INPUT)
			return false;
		*worker->shared_input = fz_code(program)->len;
		memcpy(worker->shared_input + 1, fz_code(program)->data, fz_code(program)->len);
	}
	if (!tell(server, 0))
		return false;
	for (ssize_t more; got < sizeof reply && fz_wait_for(watch, server->status); got += more)
		if ((more = read(server->status, (char *)reply + got, sizeof reply - got)) <= 0)
			return false;
	if (got == sizeof reply) {
		/* A persistent child stops itself after each program that went well. */
		bool stopped = WIFSTOPPED(reply[1]);

		*wait_status = stopped ? 0 : (int)reply[1];
		return true;
	}

	/* A limit was reached. The pid comes from the target, so believe it only of a descendant.
	 */
	struct fz_outcome ending = { 0 };
	struct fz_watch grace = fz_watch(&server->child, fz_limits_of(worker, 1), &ending);
	bool survived = got == sizeof *reply && watch->outcome->limit != FZ_PROCESS_LIMIT &&
	                reply[0] > 1 && reply[0] <= INT32_MAX &&
	                getpgid((pid_t)reply[0]) == server->child.pid &&
	                kill((pid_t)reply[0], SIGKILL) == 0 &&
	                hear(&grace, server->status, &reply[1]) && WIFSIGNALED(reply[1]);

	fz_outcome_free(&ending);
	server->broken = !survived;
	return true;
}
