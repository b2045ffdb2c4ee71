/* Files that many processes append to. */
#include "run.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

int
open_for_appending(const char *path)
{
	int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
	char first;

	if (fd < 0)
		fz_die("%s: %s", path, strerror(errno));
	if (pread(fd, &first, 1, 0) == 1 && first == '\x1f')
		fz_die("%s: cannot append to a gzip file; unpack it first", path);
	return fd;
}

bool
append_line(int fd, const char *line, size_t len)
{
	struct fz_buf whole = { 0 };
	char last = '\n';

	flock(fd, LOCK_EX);
	off_t end = lseek(fd, 0, SEEK_END);
	if (end > 0 && pread(fd, &last, 1, end - 1) == 1 && last != '\n')
		fz_buf_putc(&whole, '\n');
	fz_buf_add(&whole, line, len);
	fz_buf_putc(&whole, '\n');
	bool ok = fz_write_lines(fd, whole.data, whole.len);
	flock(fd, LOCK_UN);
	fz_buf_free(&whole);
	return ok;
}
