/* Whole files in, whole files and whole lines out. */
#include "core/core.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

bool
fz_read_fd(struct fz_buf *buf, int fd)
{
	for (size_t start = buf->len; buf->len - start <= FZ_MAX_LINE;) {
		ssize_t got = read(fd, fz_buf_room(buf, 16384), 16384);

		fz_buf_cut(buf, buf->len + FZ_MAX(got, 0));
		if (got == 0 || (got < 0 && errno != EINTR))
			return got == 0;
	}
	errno = EFBIG;
	return false;
}

bool
fz_read_file(struct fz_buf *buf, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;
	bool ok = fz_read_fd(buf, fd);
	close(fd);
	return ok;
}

static size_t
write_most(int fd, const char *bytes, size_t len)
{
	size_t done = 0;

	while (done < len) {
		ssize_t wrote = write(fd, bytes + done, len - done);

		if (wrote >= 0)
			done += wrote;
		else if (errno == EAGAIN) /* Node leaves its pipes non-blocking */
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			break;
	}
	return done;
}

bool
fz_write_fd(int fd, const void *bytes, size_t len)
{
	return write_most(fd, bytes, len) == len;
}

bool
fz_write_lines(int fd, const char *lines, size_t len)
{
	size_t done = write_most(fd, lines, len);

	if (done == len)
		return true;
	int cause = errno;
	const char *newline = memrchr(lines, '\n', done);
	off_t half = newline ? lines + done - newline - 1 : (off_t)done;
	off_t end = half ? lseek(fd, -half, SEEK_CUR) : -1;

	if (end < 0 || ftruncate(fd, end) == 0)
		errno = cause;
	return false;
}

int
fz_open_append(const char *path)
{
	int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
	char first;

	if (fd < 0)
		fz_die("%s: %m", path);
	if (pread(fd, &first, 1, 0) == 1 && first == '\x1f')
		fz_die("%s: cannot append to a gzip file; unpack it first", path);
	return fd;
}

bool
fz_append_line(int fd, const char *line, size_t len)
{
	struct fz_buf whole = { 0 };
	char last;

	/* Not flock, which the caller may hold for longer. */
	fcntl(fd, F_OFD_SETLKW, &(struct flock){ .l_type = F_WRLCK });
	off_t end = lseek(fd, 0, SEEK_END);
	if (end > 0 && pread(fd, &last, 1, end - 1) == 1 && last != '\n')
		fz_buf_putc(&whole, '\n');
	fz_buf_add(&whole, line, len);
	fz_buf_putc(&whole, '\n');
	bool ok = fz_write_lines(fd, whole.data, whole.len);

	fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_UNLCK });
	fz_buf_free(&whole);
	return ok;
}

bool
fz_write_file(const char *path, const void *bytes, size_t len)
{
	/* Hidden, because fuzzers that watch the folder skip dot files. */
	const char *name = basename(path);
	char *draft = fz_format("%.*s.%.200s.%d", (int)(name - path), path, name, getpid());
	int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);
	bool ok = fd >= 0 && fz_write_fd(fd, bytes, len);

	ok = (fd < 0 || close(fd) == 0) && ok && rename(draft, path) == 0;
	int cause = errno;
	if (!ok)
		unlink(draft);
	free(draft);
	errno = cause;
	return ok;
}

bool
fz_make_folders(const char *path)
{
	char *part = fz_format("%s/", path);
	bool ok = true;

	for (char *slash = part; ok && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		ok = mkdir(part, 0777) == 0 || errno == EEXIST;
		*slash = '/';
	}
	free(part);
	return ok;
}

const char *
fz_own_folder(void)
{
	static char *self;

	if (!self && (self = realpath("/proc/self/exe", NULL)))
		*strrchr(self, '/') = '\0';
	if (!self)
		fz_die("cannot tell where this program is: %m");
	return self;
}

char *
fz_config_path(const char *name)
{
	const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");

	return config && *config == '/' ? fz_format("%s/fz/%s", config, name)
	                                : fz_format("%s/.config/fz/%s", home ? home : "", name);
}

char *
fz_load_text(const char *path)
{
	struct fz_buf text = { 0 };

	if (!fz_read_file(&text, path))
		fz_die("%s: %m", path);
	if (strlen(text.data) != text.len || !fz_is_utf8(text.data, text.len))
		fz_die("%s: not UTF-8 text; convert it with iconv", path);
	fz_buf_replace(&text, "\xef\xbb\xbf", "");
	fz_buf_replace(&text, "\r\n", "\n");
	fz_buf_replace(&text, "\r", "\n");
	return text.data;
}
