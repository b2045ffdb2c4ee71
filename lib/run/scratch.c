/* The scratch folder. Whatever a program leaves there, the next one starts with it empty. */
#include "run/worker.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static bool
put_file(const struct fz_worker *worker, const char *path, const char *bytes, size_t len,
         mode_t mode)
{
	if (strchr(path, '/')) {
		char *folder =
			fz_format("%s/%.*s", worker->scratch, (int)(basename(path) - path), path);

		bool made = fz_make_folders(folder);

		free(folder);
		if (!*basename(path))
			return made;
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

	/* The last program had this same descriptor, and may have changed it. */
	fcntl(fd, F_SETFL, 0);
	fchmod(fd, 0600);
	flock(fd, LOCK_UN);
	if (!len && lseek(fd, 0, SEEK_END) == 0)
		return true;
	return ftruncate(fd, (off_t)len) == 0 && lseek(fd, 0, SEEK_SET) == 0 &&
	       fz_write_fd(fd, bytes, len) && lseek(fd, 0, SEEK_SET) == 0;
}

bool
fz_lay_out(struct fz_worker *worker, const struct fz_command *command,
           const struct fz_program *program)
{
	const struct fz_target *target = worker->target;
	const struct fz_buf *code = fz_code(program);

	fz_empty_folder(worker->scratch_fd);
	for (size_t i = 0; i < target->copies.len; i++) {
		const struct fz_copied *file = &target->copies.at[i];

		if (!put_file(worker, file->path, file->bytes.data, file->bytes.len,
		              file->mode | 0600))
			return false;
	}
	for (const struct fz_file *file = fz_files(program); file->path; file++)
		if (!put_file(worker, file->path, file->text.at, file->text.len, 0644))
			return false;
	if (!command->takes_file)
		return put_input(worker, code->data, code->len);
	if (!put_file(worker, command->file_name, code->data, code->len, 0644))
		return false;
	return put_input(worker, fz_stdin(program).at, fz_stdin(program).len);
}

/* The folder's name is random, and would make equal outputs differ. */
void
fz_hide_scratch(const struct fz_worker *worker, struct fz_buf *output)
{
	if (!memmem(fz_buf_text(output), output->len, basename(worker->scratch),
	            strlen(basename(worker->scratch))))
		return;
	fz_buf_replace(output, worker->scratch_prefix, "");
	if (!strcmp(worker->scratch, "/tmp"))
		return;
	fz_buf_replace(output, worker->scratch, ".");
	fz_buf_replace(output, basename(worker->scratch), "fz-XXXXXX");
}
