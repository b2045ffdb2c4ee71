/* What --target names: a file of settings, or a compiler, for which fz-target writes them. */
#include "run/target.h"

#include "core/pattern.h"
#include "process/process.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

bool
fz_is_compiler(const char *name)
{
	FZ_PATTERN(program, "\\A(?:\\x7fELF|#!)");
	struct stat info;
	char start[4];

	if (!fnmatch("*.json", name, FNM_CASEFOLD))
		return false;
	if (stat(name, &info) < 0 || S_ISDIR(info.st_mode))
		return !strchr(name, '/') || strchr(name, ' ');
	int fd = S_ISREG(info.st_mode) ? open(name, O_RDONLY | O_CLOEXEC) : -1;
	ssize_t len = fd < 0 ? 0 : read(fd, start, sizeof start);

	if (fd >= 0)
		close(fd);
	return len > 0 && fz_matches(&program, (struct fz_span){ start, len }, NULL);
}

static jv
read_settings(const char *name)
{
	if (!fz_is_compiler(name))
		return fz_load_json(name);
	char *tool = fz_format("%s/fz-target", fz_own_folder());
	int out = fz_memory_file("", 0);
	struct fz_buf text = { 0 };
	pid_t pid = fz_launch(&(struct fz_launch){
		.argv = (const char *[]){ tool, "--", name, NULL }, .out = out });

	if (pid < 0)
		fz_die("%s is no target file, and %s is missing", name, tool);
	if (fz_wait(pid) != 0 || lseek(out, 0, SEEK_SET) < 0 || !fz_read_fd(&text, out))
		exit(FZ_CANNOT_START); /* it has said why */
	jv settings = fz_buf_parse(&text);

	fz_buf_free(&text);
	close(out);
	free(tool);
	return settings;
}

/* Once, since a compiler takes time to probe and a pipe cannot be read again. */
jv
fz_target_settings(const char *name)
{
	static const char *last_name;
	static ino_t last_file;
	static jv last;
	struct stat info;
	ino_t file = stat(name, &info) == 0 ? info.st_ino : 0;

	if (!last_name || strcmp(name, last_name) != 0 || file != last_file) {
		jv_free(last);
		last = read_settings(name);
		last_name = FZ_TEXT("%s", name);
		last_file = file;
	}
	return jv_copy(last);
}
