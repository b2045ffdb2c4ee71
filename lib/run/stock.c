/* A fork server for a stock binary: fz's side of preload/protocol.h. */
#include "run/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum { MOST_FAILURES = 3 }; /* in a row */

__asm__(".pushsection .rodata\nlibrary: .incbin \"" FZ_BUILD "/preload.so\"\n"
        "library_end:\n.popsection");
extern const char library[] __attribute__((visibility("hidden")));
extern const char library_end[] __attribute__((visibility("hidden")));

static bool
hear(const struct fz_server *server, struct fz_watch *watch, struct fz_fork_reply *reply)
{
	return fz_wait_for(watch, server->status) &&
	       read(server->status, reply, sizeof *reply) == sizeof *reply;
}

/* Not a script, whose interpreter would get the library and other arguments. */
static bool
is_binary(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char start[4] = "";
	bool binary = read(fd, start, sizeof start) > 0 && !memcmp(start, "\177ELF", sizeof start);

	close(fd);
	return binary;
}

/* The loader obeys the last LD_PRELOAD, so the user's own can stay for the target to see. */
static char *
preload_variable(const fz_strings *env)
{
	const char *theirs = "";

	for (char **entry = env->at; *entry; entry++)
		if (!strncmp(*entry, "LD_PRELOAD=", strlen("LD_PRELOAD=")))
			theirs = *entry + strlen("LD_PRELOAD=");
	return fz_format("LD_PRELOAD=%s /proc/self/fd/%d", theirs, FZ_LIBRARY_FD);
}

static bool
start(struct fz_worker *worker, const char *path, char *name)
{
	struct fz_server *server = &worker->server;
	struct fz_command command = { .path = path };
	char *spare = fz_format("%*s", FZ_SPARE_BYTES / FZ_SPARE_WORDS, "");
	char *variable = preload_variable(&worker->env);
	int fd = fz_memory_file(library, library_end - library);
	struct fz_outcome outcome = { 0 };
	struct fz_fork_reply reply;

	FZ_PUSH(command.argv, name);
	for (int i = 0; i < FZ_SPARE_WORDS; i++)
		FZ_PUSH(command.argv, spare);
	FZ_PUSH(command.argv, NULL);
	fz_launch_server(worker, &command, (char *[]){ variable, "LD_BIND_NOW=1", NULL }, fd);
	struct fz_watch watch =
		fz_watch(&server->child, fz_limits_of(worker, worker->target->timeout), &outcome);
	bool started = hear(server, &watch, &reply) && reply.kind == FZ_HELLO;

	fz_end_watch(&watch, 0);
	fz_outcome_free(&outcome);
	free(command.argv.at);
	free(spare);
	free(variable);
	close(fd);
	return started;
}

/* A pid comes from the target, so believe it only of the server's own group. */
static bool
is_ours(const struct fz_server *server, pid_t pid)
{
	return pid > 1 && getpgid(pid) == server->child.pid;
}

/* Kills a child, and hears of that from its server. If it cannot, the servers go too. */
static void
end_child(struct fz_worker *worker, pid_t pid)
{
	struct fz_server *server = &worker->server;
	struct fz_outcome ending = { 0 };
	struct fz_watch grace = fz_watch(&server->child, fz_limits_of(worker, 1), &ending);
	struct fz_fork_reply reply;
	bool ended = is_ours(server, pid) && kill(pid, SIGKILL) == 0 &&
	             hear(server, &grace, &reply) && reply.kind == FZ_ENDED;

	fz_outcome_free(&ending);
	if (!ended)
		fz_kill_everything(worker);
}

/* False if it is too long. What start-up may read keeps a program from a late server. */
static bool
make_request(struct fz_worker *worker, const struct fz_program *program, const fz_strings *argv)
{
	struct fz_buf *request = &worker->stock.request;
	bool late = worker->target->server_kind & FZ_AT_OPEN && worker->own.takes_file &&
	            !fz_files(program)->path && !fz_stdin(program).len;

	fz_buf_cut(request, 0);
	fz_buf_add(request, &(uint32_t){ 0 }, sizeof(uint32_t));
	fz_buf_puts(request, late ? worker->own.file_name : "");
	fz_buf_putc(request, '\0');
	for (char **word = argv->at; *word; word++)
		fz_buf_add(request, *word, strlen(*word) + 1);
	memcpy(request->data, &(uint32_t){ request->len - sizeof(uint32_t) }, sizeof(uint32_t));
	return request->len <= FZ_SPARE_BYTES && argv->len <= FZ_SPARE_WORDS;
}

bool
fz_ready_stock(struct fz_worker *worker, const struct fz_program *program)
{
	const struct fz_target *target = worker->target;
	struct fz_stock *stock = &worker->stock;

	if (!(target->server_kind & FZ_STOCK) || stock->failures >= MOST_FAILURES)
		return false;
	const fz_strings *argv =
		target->skip_driver ? fz_behind_driver(worker, program) : &worker->own.argv;

	if (!argv || !make_request(worker, program, argv))
		return false;
	const char *path = target->skip_driver ? argv->at[0] : worker->own.path;

	if (!stock->path || strcmp(stock->path, path) != 0) {
		fz_kill_everything(worker);
		free(stock->path);
		stock->path = fz_format("%s", path);
	}
	if (worker->server.child.pid || (is_binary(path) && start(worker, path, argv->at[0])))
		return true;
	stock->failures++;
	fz_kill_everything(worker);
	return false;
}

bool
fz_serve_stock(struct fz_worker *worker, struct fz_watch *watch, int *wait_status)
{
	struct fz_server *server = &worker->server;
	struct fz_stock *stock = &worker->stock;
	struct fz_fork_reply reply = { 0 };

	fz_write_fd(server->control, stock->request.data, stock->request.len);
	while (hear(server, watch, &reply) && reply.kind == FZ_FORKED)
		watch->limits.counted.forked = reply.value;
	if (watch->outcome->limit) {
		end_child(worker, watch->limits.counted.forked);
		return true;
	}
	if (reply.kind != FZ_ENDED) {
		stock->failures++;
		return false;
	}
	if ((size_t)reply.peak_kb << 10 >= watch->limits.memory)
		watch->outcome->limit = FZ_MEMORY_LIMIT;
	*wait_status = reply.value;
	return true;
}
