/* Starting a child and waiting for it. Nothing else in fz starts a program. */
#ifndef FZ_PROCESS_H
#define FZ_PROCESS_H

#include "core/core.h"

#include <sys/types.h>

/* What is left zero is as in the caller, except that no signal is blocked or ignored. */
struct fz_launch {
	const char *const *argv;
	const char *path; /* or NULL, to look for argv[0] on PATH */
	char *const *env;
	const char *folder;
	int in, out, err;
	struct {
		int ours, theirs;
	} more[2];      /* further descriptors */
	bool own_group; /* so that kill(-pid, ...) reaches its children, and Ctrl-C does not */
	bool traced;    /* by the caller, with ptrace */
	bool (*confine)(int); /* runs last in the child, and may only make system calls */
	int confinement;      /* its argument */
};

pid_t fz_launch(const struct fz_launch *launch); /* -1 leaves the cause in errno */
int fz_wait(pid_t pid);                          /* gives fz_exit_code */
int fz_exit_code(int wait_status);               /* as a shell gives it: 128 + a signal */
/* A file in memory, to be read from its start: a child's stdin, or room for its output. */
int fz_memory_file(const char *bytes, size_t len);

#endif
