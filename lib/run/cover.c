/* The coverage map: a file that any number of workers change at once. See fz-run(1) for its form.
 */
#include "run/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAGIC "fz-map1\n"

struct header {
	char magic[8];
	char build[32];
	uint64_t size;
	_Atomic uint64_t reached;
	char unused[8];
};

struct fz_cover {
	struct header *header;
	_Atomic uint8_t *classes; /* for each edge, a bit for each class of hit count seen */
};

static void
lock(int fd, short type)
{
	/* Per process, unlike flock: the workers of one tool share this descriptor. */
	fcntl(fd, F_SETLKW, &(struct flock){ .l_type = type, .l_whence = SEEK_SET });
}

void
fz_open_cover(struct fz_worker *worker)
{
	int fd = worker->cover_fd;
	const char *path = worker->settings->cover;
	struct header wanted = { .size = worker->counter_count }, found = { 0 };
	size_t bytes = sizeof wanted + wanted.size;

	memcpy(wanted.magic, MAGIC, sizeof wanted.magic);
	memcpy(wanted.build, fz_hex(worker->target->build).text, sizeof wanted.build);
	lock(fd, F_WRLCK);
	if (pread(fd, &found, sizeof found, 0) == 0) {
		if (pwrite(fd, &wanted, sizeof wanted, 0) != sizeof wanted)
			fz_die("%s: %s", path, strerror(errno));
	} else if (memcmp(found.magic, wanted.magic, sizeof found.magic) != 0) {
		fz_die("%s is not a coverage map", path);
	} else if (memcmp(found.build, wanted.build, sizeof found.build) != 0 ||
	           found.size != wanted.size) {
		fz_die("%s belongs to a different build of the target; name a new map, and run the "
		       "corpus once to fill it",
		       path);
	}
	/* Allocated now, since a full disk would later be a SIGBUS. */
	errno = posix_fallocate(fd, 0, (off_t)bytes);
	void *map =
		errno ? MAP_FAILED : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (map == MAP_FAILED)
		fz_die("%s: %s", path, strerror(errno));
	lock(fd, F_UNLCK);

	worker->cover = fz_alloc(1, sizeof *worker->cover);
	worker->cover->header = map;
	worker->cover->classes = (_Atomic uint8_t *)map + sizeof wanted;
}

/* AFL's classes: 1, 2, 3, 4-7, 8-15, 16-31, 32-127, and more. */
static unsigned
class_of(uint8_t count)
{
	return count <= 3 ? count - 1u : count >= 128 ? 7 : FZ_MIN(32u - __builtin_clz(count), 6);
}

void
fz_collect_edges(const struct fz_worker *worker, fz_edges *edges)
{
	static uint8_t classes[256];

	for (int count = 255; !classes[2] && count > 0; count--)
		classes[count] = class_of(count);
	edges->at = fz_grow(edges->at, &edges->cap, worker->counter_count + 1, sizeof *edges->at);

	uint32_t *next = edges->at;
	for (size_t at = 0; at < worker->counter_count; at += 8) {
		uint8_t counts[8];

		memcpy(counts, worker->counters + at, sizeof counts);
		if (!memcmp(counts, (uint8_t[8]){ 0 }, sizeof counts))
			continue;
		for (size_t i = 0; i < 8;
		     i++) { /* without a branch, which would be unpredictable */
			*next = 8 * (at + i) + classes[counts[i]];
			next += counts[i] != 0;
		}
	}
	edges->len = next - edges->at;
}

bool
fz_cover_wants(const struct fz_cover *cover, const fz_edges *edges)
{
	for (size_t i = 0; i < edges->len; i++) {
		uint32_t edge = edges->at[i];

		if (!(atomic_load_explicit(&cover->classes[edge / 8], memory_order_relaxed) &
		      1u << edge % 8))
			return true;
	}
	return false;
}

struct fz_news
fz_cover_add(struct fz_cover *cover, const fz_edges *first, const fz_edges *second)
{
	struct fz_news news = { 0 };

	for (size_t i = 0, j = 0; i < first->len; i++) {
		uint32_t edge = first->at[i];
		uint8_t bit = 1u << edge % 8,
			before = atomic_fetch_or(&cover->classes[edge / 8], bit);

		while (j < second->len && second->at[j] < edge)
			j++;
		cover->header->reached += !before;
		/* What only one run reached is marked as well, so that it stops looking new. */
		if (!(before & bit) && j < second->len && second->at[j] == edge)
			++*(before ? &news.counts : &news.edges);
	}
	return news;
}

size_t
fz_cover_count(const struct fz_cover *cover)
{
	return cover ? cover->header->reached : 0;
}
