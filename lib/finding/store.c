#include "finding/store.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct fz_held
fz_held_open(char *const *files)
{
	const char *folder = fz_getenv("TMPDIR") ? fz_getenv("TMPDIR") : "/tmp";
	char *path = fz_format("%s/fz-held.XXXXXX", folder);
	struct fz_held held = {
		.in = fz_open(files, FZ_SIDE),
		.where = fz_where ? fz_filter("--where", fz_where) : NULL,
		.fd = mkostemp(path, O_CLOEXEC),
	};

	if (held.fd < 0)
		fz_die("cannot make a temporary file in %s: %s", folder, strerror(errno));
	unlink(path);
	free(path);
	return held;
}

struct fz_record *
fz_hold(struct fz_held *held)
{
	for (struct fz_record *record; (record = fz_read(held->in)); fz_record_free(record)) {
		bool wanted = fz_is_finding(record) &&
		              (!held->where || fz_filter_true(held->where, record->json));

		if (wanted)
			fz_ensure_id(record);
		struct fz_held_record place = { .offset = held->size, .len = record->line.len };
		if (!fz_write_fd(held->fd, record->line.data, place.len))
			fz_die("cannot keep the input in a temporary file: %s", strerror(errno));
		held->size += place.len;
		if (wanted)
			place.bug = fz_bugs_add(&held->bugs, record);
		FZ_PUSH(held->records, place);
		if (wanted)
			return record;
	}
	return NULL;
}

struct fz_record *
fz_held_record(const struct fz_held *held, size_t index)
{
	struct fz_held_record place = held->records.at[index];
	char *line = fz_alloc(place.len, 1);

	if (pread(held->fd, line, place.len, (off_t)place.offset) != (ssize_t)place.len)
		fz_die("cannot read the input back from its temporary file: %s", strerror(errno));
	struct fz_record *record = fz_record_parse(line, place.len, NULL);
	free(line);
	return record;
}

void
fz_held_close(struct fz_held *held)
{
	free(held->records.at);
	fz_bugs_free(&held->bugs);
	fz_close(held->in);
	fz_filter_free(held->where);
	close(held->fd);
}

int
fz_journal_open(const char *path)
{
	int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);

	if (fd < 0)
		fz_die("%s: %s", path, strerror(errno));
	return fd;
}

bool
fz_journal_add(int fd, const struct fz_record *entry)
{
	/* An editor, or a power cut, may have left the last line without its end. */
	off_t size = lseek(fd, 0, SEEK_END);
	char last = '\n';

	if (size > 0 && pread(fd, &last, 1, size - 1) < 0)
		return false;
	char *line = fz_format("%s%s\n", last == '\n' ? "" : "\n", entry->line.data);
	bool ok = fz_write_lines(fd, line, strlen(line)) && (fsync(fd) == 0 || errno == EINVAL);
	free(line);
	return ok;
}
