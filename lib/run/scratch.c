/* The scratch folder. Whatever a program leaves there, the next one starts with it empty. */
#include "run/private.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * Removes one level. Folders inside folders move up into `top` for a later pass, so that no depth
 * of nesting can use up our stack or descriptors. Gives whether anything changed.
 */
static bool
remove_entries(int top, int fd, bool *more)
{
	static unsigned long moved;
	_Alignas(struct dirent64) char entries[8192];
	bool changed = false;

	lseek(fd, 0, SEEK_SET);
	for (ssize_t len; (len = getdents64(fd, entries, sizeof entries)) > 0;) {
		for (ssize_t at = 0; at < len;
		     at += ((struct dirent64 *)(entries + at))->d_reclen) {
			const char *name = ((struct dirent64 *)(entries + at))->d_name;
			char new_name[32];

			if (!strcmp(name, ".") || !strcmp(name, ".."))
				continue;
			int failed = unlinkat(fd, name, 0);
			if (!failed || errno != EISDIR || !unlinkat(fd, name, AT_REMOVEDIR)) {
				changed |= !failed || errno == EISDIR;
				continue;
			}
			*more = true;
			fchmodat(fd, name, 0700, 0);
			if (fd != top) {
				snprintf(new_name, sizeof new_name, ".fz-%lu", moved++);
				changed |= renameat(fd, name, top, new_name) == 0 || errno != EXDEV;
				continue;
			}
			int inner =
				openat(fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
			if (inner >= 0) {
				changed |= remove_entries(top, inner, more);
				close(inner);
			}
		}
	}
	return changed;
}

void
fz_empty_folder(int fd)
{
	bool more;

	fchmod(fd, 0700);
	do
		more = false;
	while (remove_entries(fd, fd, &more) && more);
}

static bool
put_file(const struct fz_worker *worker, const char *path, const char *bytes, size_t len,
         mode_t mode)
{
	if (strchr(path, '/')) {
		char *folder =
			fz_format("%s/%.*s", worker->scratch, (int)(basename(path) - path), path);

		fz_make_folders(folder);
		free(folder);
	}
	int fd = openat(worker->scratch_fd, path,
	                O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);
	bool ok = fd >= 0 && fz_write_fd(fd, bytes, len);

	if (fd >= 0)
		close(fd);
	return ok;
}

/* A file, not a pipe, so that a fork server's children can each read it from the start. */
static bool
put_input(const struct fz_worker *worker, const char *bytes, size_t len)
{
	int fd = worker->input_fd;

	if (!len && lseek(fd, 0, SEEK_END) == 0)
		return true;
	return ftruncate(fd, (off_t)len) == 0 && lseek(fd, 0, SEEK_SET) == 0 &&
	       fz_write_fd(fd, bytes, len) && lseek(fd, 0, SEEK_SET) == 0;
}

bool
fz_lay_out(struct fz_worker *worker, const struct fz_program *program, bool code_is_stdin)
{
	const struct fz_target *target = worker->target;
	const struct fz_buf *code = fz_code(program);

	fz_empty_folder(worker->scratch_fd);
	for (size_t i = 0; i < target->copies.len; i++) {
		const struct fz_extra_file *file = &target->copies.at[i];

		if (!put_file(worker, file->path, file->bytes.data, file->bytes.len,
		              file->mode | 0600))
			return false;
	}
	for (const struct fz_file *file = fz_files(program); file->path; file++)
		if (!put_file(worker, file->path, file->text.at, file->text.len, 0644))
			return false;
	if (code_is_stdin)
		return put_input(worker, code->data, code->len);
	if (!put_file(worker, target->file_name, code->data, code->len, 0644))
		return false;
	return put_input(worker, fz_stdin(program).at, fz_stdin(program).len);
}
