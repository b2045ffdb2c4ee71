/* Which executable a command means, which build that is, and whether it has a fork server. */
#include "run/target.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sha2.h>
#include <sys/mman.h>
#include <unistd.h>

static bool
is_file(const char *path)
{
	struct stat info;

	return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

/* Takes the path. */
static char *
absolute(char *path)
{
	char *folder = *path == '/' ? NULL : getcwd(NULL, 0);
	char *whole = folder ? fz_format("%s/%s", folder, path + (strncmp(path, "./", 2) ? 0 : 2))
	                     : fz_format("%s", path);

	free(folder);
	free(path);
	return whole;
}

char *
fz_find_command(const char *name)
{
	const char *folders = fz_getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin";

	if (strchr(name, '/')) {
		if (access(name, X_OK) < 0)
			fz_die("%s: %s", name, strerror(errno));
		return absolute(fz_format("%s", name));
	}
	for (size_t len; *folders; folders += len + (folders[len] == ':')) {
		len = strcspn(folders, ":");
		char *path = fz_format("%.*s%s%s", (int)len, folders, len ? "/" : "", name);

		if (is_file(path) && access(path, X_OK) == 0)
			return absolute(path);
		free(path);
	}
	fz_die("%s: command not found%s", name,
	       strchr(name, ' ') ? "; give the command as separate words, without quotes" : "");
}

static bool
has(const char *bytes, size_t len, const char *marker)
{
	return memmem(bytes, len, marker, strlen(marker));
}

static void
inspect(struct fz_target *target, const char *path, bool is_executable)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t len = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
	char *bytes = len ? mmap(NULL, len, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;

	if (fd >= 0)
		close(fd);
	if (bytes == MAP_FAILED)
		return;
	struct fz_hash both[] = { target->build, fz_hash128(bytes, len) };
	target->build = fz_hash128(both, sizeof both);

	/*
	 * A harness may be an interpreter's argument. An instrumented program that is only an
	 * argument stays cold: its wrapper, which may do more, would run just once.
	 */
	if (has(bytes, len, "##FZ_FORK_SERVER##")) {
		target->server_kind |= FZ_HARNESS;
	} else if (is_executable && has(bytes, FZ_MIN(len, 4), "\177ELF") &&
	           has(bytes, len, "__AFL_SHM_ID")) {
		target->server_kind |= FZ_INSTRUMENTED;
		if (has(bytes, len, "##SIG_AFL_PERSISTENT##"))
			target->server_kind |= FZ_PERSISTENT;
		if (has(bytes, len, "##SIG_AFL_DEFER_FORKSRV##"))
			target->server_kind |= FZ_DEFERRED;
	}
	munmap(bytes, len);
}

/* Not /dev/stdin and the like, which mean another file each time. */
static bool
is_fixed_path(const char *word)
{
	return *word == '/' && fnmatch("/@(dev/std*|dev/fd/*|proc/*)", word, FNM_EXTMATCH) != 0;
}

/* Where output is judged, every run may be part of a finding, and so must be cold. */
static unsigned
stock_kind(const struct fz_target *target)
{
	const char *place = target->fork_at ? target->fork_at : "main";

	if (fnmatch("@(main|open)", place, FNM_EXTMATCH) != 0)
		fz_die("--fork-at %s: expected main or open", place);
	if (!(target->fork_at || target->skip_driver) || target->vs.len || target->transform ||
	    target->expect)
		return 0;
	return strcmp(place, "open") ? FZ_STOCK : FZ_STOCK | FZ_AT_OPEN;
}

void
fz_identify(struct fz_target *target)
{
	char **name = &target->words.at[0];
	char *path = fz_find_command(*name);
	unsigned stock = stock_kind(target);

	if (strchr(*name, '/')) {
		free(*name);
		*name = fz_format("%s", path);
	}
	if (stat(path, &target->executable) < 0)
		fz_die("%s: %s", path, strerror(errno));
	target->sandbox.executable = path;
	inspect(target, path, true);
	for (size_t i = 1; i < target->words.len; i++)
		if (is_fixed_path(target->words.at[i]) && is_file(target->words.at[i]))
			inspect(target, target->words.at[i], false);
	for (size_t i = 0; i < target->parts.len; i++) {
		if (!is_file(target->parts.at[i]))
			fz_die("--part %s: no such file", target->parts.at[i]);
		inspect(target, target->parts.at[i], false);
	}
	if (stock && !target->server_kind)
		target->server_kind = stock;
	if (target->cold)
		target->server_kind = 0;
}

void
fz_require_same_build(const struct fz_target *target)
{
	const struct stat *before = &target->executable;
	struct stat now;

	if (stat(target->sandbox.executable, &now) < 0 || now.st_size != before->st_size ||
	    now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
	    now.st_mtim.tv_nsec != before->st_mtim.tv_nsec)
		fz_die("stopping, since %s was removed or rebuilt during the run",
		       target->sandbox.executable);
}

/* A worker has one target, and reads it only if there is a finding. */
const char *
fz_sha256_of(const struct fz_target *target)
{
	static char digest[SHA256_DIGEST_STRING_LENGTH];

	if (!*digest)
		SHA256File(target->sandbox.executable, digest);
	return digest;
}
