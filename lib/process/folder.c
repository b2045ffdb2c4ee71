/* Emptying a folder, whatever a child has left in it. */
#include "process/process.h"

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
			(void)!fchmodat(fd, name, 0700, 0); /* if it fails, so does what follows */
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
