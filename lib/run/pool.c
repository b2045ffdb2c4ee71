/* The tool's side of the runner: handing jobs to workers, and their results to callbacks. */
#include "run/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

/*
 * Quick programs are queued in batches, to spare wake-ups. What is queued behind a running job
 * must fit the socket's buffer, or the tool and a worker could each wait to write.
 */
enum { MOST_QUEUED = 32, MOST_QUEUED_BYTES = 1 << 16 };

#define QUEUE_MS 20.0

struct job {
	fz_judged *done;
	void *data;
	size_t bytes;
};

struct slot {
	struct fz_supervisor worker;
	struct job jobs[MOST_QUEUED]; /* a ring */
	size_t first, count, bytes;
	struct fz_buf unsent, received;
	bool greeted;
};

struct fz_runner {
	struct fz_runner_settings settings;
	struct slot *slots;
	size_t started, pending;
	int epoll;
	double mean_ms;
	size_t refused; /* flags */
	struct fz_buf first_refused;
};

static void
start_worker(struct fz_runner *runner, int cover_fd)
{
	struct slot *slot = &runner->slots[runner->started];

	slot->worker = fz_start_worker(&runner->settings, cover_fd);
	runner->started++;
	epoll_ctl(runner->epoll, EPOLL_CTL_ADD, slot->worker.socket,
	          &(struct epoll_event){ EPOLLIN, { .ptr = slot } });
}

static void
finish_job(struct fz_runner *runner, struct slot *slot, const struct fz_reply_head *head)
{
	struct fz_result result = fz_result_of(head);
	struct job job = slot->jobs[slot->first];

	slot->first = (slot->first + 1) % MOST_QUEUED;
	slot->count--;
	slot->bytes -= job.bytes;
	runner->pending--;
	runner->mean_ms += (result.ms - runner->mean_ms) / 8;
	job.done(&result, job.data);
}

static void
receive(struct fz_runner *runner, struct slot *slot)
{
	struct fz_buf *received = &slot->received;
	ssize_t got =
		recv(slot->worker.socket, fz_buf_room(received, 1 << 16), 1 << 16, MSG_DONTWAIT);

	if (got < 0 && (errno == EAGAIN || errno == EINTR))
		return;
	if (got <= 0) { /* the worker has said why */
		fz_raise_status(FZ_CANNOT_START);
		exit(fz_finish());
	}
	fz_buf_cut(received, received->len + got);
	while (received->len >= sizeof(struct fz_reply_head)) {
		size_t size = ((struct fz_reply_head *)received->data)->size;

		if (received->len < size)
			break;
		/* Taken out first, since a callback that queues a job may come here again. */
		struct fz_reply_head *reply = (struct fz_reply_head *)fz_copy(received->data, size);
		memmove(received->data, received->data + size, received->len - size);
		fz_buf_cut(received, received->len - size);
		if (slot->greeted)
			finish_job(runner, slot, reply);
		slot->greeted = true;
		free(reply);
	}
}

void
fz_runner_step(struct fz_runner *runner, int fd, bool wait)
{
	struct epoll_event events[64];

	for (struct slot *slot = runner->slots; slot < runner->slots + runner->started; slot++) {
		fz_write_fd(slot->worker.socket, slot->unsent.data, slot->unsent.len);
		fz_buf_cut(&slot->unsent, 0);
	}
	if (wait) {
		struct pollfd fds[] = { { .fd = runner->epoll, .events = POLLIN },
			                { .fd = fd, .events = POLLIN } };

		fz_flush();
		poll(fds, FZ_COUNT(fds), 1000);
	}
	for (int count = epoll_wait(runner->epoll, events, FZ_COUNT(events), 0); count-- > 0;)
		receive(runner, events[count].data.ptr);
}

struct fz_runner *
fz_runner_open(const struct fz_runner_settings *settings)
{
	struct fz_runner *runner = fz_alloc(1, sizeof *runner);
	int cover_fd =
		settings->cover ? open(settings->cover, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;

	if (settings->cover && cover_fd < 0)
		fz_die("%s: %s", settings->cover, strerror(errno));
	/* Each crash is run again cold, so where many crash, a fork at main() costs more than it
	 * saves. */
	if (settings->thorough && settings->target->server_kind == FZ_STOCK)
		settings->target->server_kind = 0;
	*runner = (struct fz_runner){
		.settings = *settings,
		.slots = fz_alloc(settings->jobs, sizeof *runner->slots),
		.epoll = epoll_create1(EPOLL_CLOEXEC),
		.mean_ms = 4 * QUEUE_MS,
	};
	/* The first alone, so that a target that cannot start is reported once. */
	for (start_worker(runner, cover_fd); !runner->slots->greeted;)
		fz_runner_step(runner, -1, true);
	while (runner->started < settings->jobs)
		start_worker(runner, cover_fd);
	if (cover_fd >= 0)
		close(cover_fd);
	return runner;
}

static struct slot *
slot_for(const struct fz_runner *runner, size_t bytes)
{
	struct slot *idlest = runner->slots;

	for (struct slot *slot = runner->slots; slot < runner->slots + runner->started; slot++)
		if (slot->count < idlest->count)
			idlest = slot;
	bool fits = idlest->count < MOST_QUEUED &&
	            (double)idlest->count * runner->mean_ms < QUEUE_MS &&
	            idlest->bytes + bytes <= MOST_QUEUED_BYTES;
	return fits || !idlest->count ? idlest : NULL;
}

static void
count_refused_flags(struct fz_runner *runner, const struct fz_record *record)
{
	const struct fz_target *target = runner->settings.target;
	jv flags = fz_json(record->json, "flags");

	if (jv_get_kind(flags) == JV_KIND_STRING && !runner->refused++) {
		fz_buf_dump(&runner->first_refused, flags);
		fz_buf_puts(&runner->first_refused, ", which must be an array of words");
	}
	FZ_EACH (flag, flags, "")
		if (!(flag.text && fz_allows_flag(target, flag.text)) && !runner->refused++)
			fz_buf_dump(&runner->first_refused, flag.json);
	jv_free(flags);
}

static void
queue(struct fz_runner *runner, const struct fz_record *record, bool glance, struct job job)
{
	struct slot *slot;

	if (runner->settings.target->takes_flags && !glance)
		count_refused_flags(runner, record);
	while (!(slot = slot_for(runner, record->line.len)))
		fz_runner_step(runner, -1, true);
	job.bytes = record->line.len;
	slot->jobs[(slot->first + slot->count++) % MOST_QUEUED] = job;
	slot->bytes += job.bytes;
	fz_buf_puts(&slot->unsent, glance ? "?" : "");
	fz_buf_add(&slot->unsent, record->line.data, record->line.len);
	fz_buf_putc(&slot->unsent, '\n');
	runner->pending++;
	if (slot->count == 1) { /* an idle worker starts at once */
		fz_write_fd(slot->worker.socket, slot->unsent.data, slot->unsent.len);
		fz_buf_cut(&slot->unsent, 0);
	}
}

void
fz_run(struct fz_runner *runner, const struct fz_record *record, fz_judged *done, void *data)
{
	queue(runner, record, false, (struct job){ .done = done, .data = data });
}

void
fz_glance(struct fz_runner *runner, const struct fz_record *record, fz_judged *done, void *data)
{
	queue(runner, record, true, (struct job){ .done = done, .data = data });
}

bool
fz_runner_has_room(const struct fz_runner *runner)
{
	return slot_for(runner, 0);
}

size_t
fz_runner_pending(const struct fz_runner *runner)
{
	return runner->pending;
}

int
fz_runner_fd(const struct fz_runner *runner)
{
	return runner->epoll;
}

bool
fz_runner_takes_flags(const struct fz_runner *runner)
{
	return runner->settings.target->takes_flags;
}

const char *
fz_runner_suffix(const struct fz_runner *runner)
{
	return runner->settings.target->ext;
}

void
fz_runner_close(struct fz_runner *runner)
{
	while (runner->pending)
		fz_runner_step(runner, -1, true);
	for (struct slot *slot = runner->slots; slot < runner->slots + runner->started; slot++) {
		fz_dismiss(slot->worker);
		fz_buf_free(&slot->unsent);
		fz_buf_free(&slot->received);
	}
	if (runner->refused)
		fz_notice("left out %zu flag%s that no --allow-flag matches, such as %.200s",
		          runner->refused, runner->refused == 1 ? "" : "s",
		          runner->first_refused.data);
	fz_buf_free(&runner->first_refused);
	close(runner->epoll);
	fz_target_free(runner->settings.target);
	free(runner->slots);
	free(runner);
}
