#include "finding/store.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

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
