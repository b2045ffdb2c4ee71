/* Starting a child and waiting for it. Nothing else in fz starts a program. */
#pragma once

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
	} more[3];      /* further descriptors */
	bool own_group; /* for kill(-pid, ...). Ctrl-C misses it, so it dies with the caller */
	bool traced;    /* by the caller, with ptrace */
	bool (*confine)(int); /* runs last in the child, and may only make system calls */
	int confinement;      /* its argument */
};

pid_t fz_launch(const struct fz_launch *launch); /* -1 leaves the cause in errno */
int fz_wait(pid_t pid);                          /* gives fz_exit_code */
int fz_exit_code(int wait_status);               /* as a shell gives it: 128 + a signal */
/* A file in memory, to be read from its start: a child's stdin, or room for its output. */
int fz_memory_file(const char *bytes, size_t len);

/*
 * A supervisor is a copy of the tool, outside its process group and with every signal blocked,
 * that does some work in a new scratch folder. The work must return once its end of the socket is
 * closed, as it is however the tool ends. Then all its descendants and the folder are removed.
 */
struct fz_supervisor {
	pid_t pid;
	int socket;
};

typedef int fz_supervised(const char *scratch, int socket, void *data);

/* Of the tool's descriptors the work has only stderr and `kept`, which may be -1. */
struct fz_supervisor fz_supervise(fz_supervised *work, void *data, int kept);
int fz_dismiss(struct fz_supervisor supervisor); /* ends it, and gives what the work returned */
void fz_empty_folder(int fd);
