#include "record/spool.h"

#include <fcntl.h>
#include <unistd.h>

enum { MOST_IN_MEMORY = 16 << 20 };

static void
spill(struct fz_spool *spool)
{
	const char *folder = fz_getenv_or("TMPDIR", "/tmp");
	char *path = FZ_TEXT("%s/%s.XXXXXX", folder, fz_tool());

	if (!spool->file_bytes && (spool->fd = mkostemp(path, O_CLOEXEC)) >= 0)
		unlink(path);
	if (spool->fd >= 0 && fz_write_fd(spool->fd, spool->recent.data, spool->recent.len)) {
		spool->file_bytes += spool->recent.len;
		fz_buf_cut(&spool->recent, 0);
		return;
	}
	fz_notice("%s: %m; holding the findings in memory instead", folder);
	spool->no_file = true;
	if (!spool->file_bytes && spool->fd >= 0)
		close(spool->fd);
}

void
fz_spool_add(struct fz_spool *spool, const struct fz_record *record)
{
	fz_buf_add(&spool->recent, record->line.data, record->line.len);
	FZ_PUSH(spool->ends, spool->file_bytes + spool->recent.len);
	if (spool->recent.len >= MOST_IN_MEMORY && !spool->no_file)
		spill(spool);
}

void
fz_spool_line(const struct fz_spool *spool, size_t index, struct fz_buf *line)
{
	size_t start = index ? spool->ends.at[index - 1] : 0, len = spool->ends.at[index] - start;

	fz_buf_cut(line, 0);
	char *room = fz_buf_room(line, len);
	if (start >= spool->file_bytes)
		memcpy(room, spool->recent.data + (start - spool->file_bytes), len);
	else if (pread(spool->fd, room, len, (off_t)start) != (ssize_t)len)
		fz_die("cannot read back the temporary file: %m");
	fz_buf_cut(line, len);
}

struct fz_record *
fz_spool_record(const struct fz_spool *spool, size_t index)
{
	struct fz_buf line = { 0 };

	fz_spool_line(spool, index, &line);
	struct fz_record *record = fz_record_parse(line.data, line.len, NULL);
	fz_buf_free(&line);
	return record;
}
