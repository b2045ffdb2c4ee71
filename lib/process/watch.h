/* Watching a child that cannot be trusted: its output, time and memory, and its stack. */
#pragma once

#include "process/process.h"

/* descendants.c. Once orphans come to the caller, none can get out of its sight. */

enum { FZ_MOST_PROCESSES = 512 };

struct fz_census {
	size_t processes, bytes, largest; /* the most bytes in one */
	double cpu_ms;
	pid_t busiest; /* a running process if there is one; the deepest */
};

/* Which descendants a census counts: all but a fork server. */
struct fz_counted {
	pid_t server;    /* a child, or 0 */
	bool has_spares; /* its descendants do not count either, */
	pid_t forked;    /* except this one, if any, with its own */
};

/* Pages that several share count once if the sum would otherwise reach `enough` bytes. */
struct fz_census fz_take_census(struct fz_counted counted, size_t enough);
bool fz_has_children(pid_t except);
void fz_kill_descendants(bool own_pids); /* whether the caller began a namespace of them */

/* watch.c. The caller has every signal blocked, as under fz_supervise. */

struct fz_child {
	pid_t pid;
	int out, err;
};

enum { FZ_OUTPUT_TAIL = 1 << 16 };

struct fz_capture {
	struct fz_buf bytes; /* of a flood, the start and the end */
	size_t dropped;      /* from between them, */
	uint32_t checksum;   /* and their CRC */
};

enum fz_limit { FZ_NO_LIMIT, FZ_TIME_LIMIT, FZ_CPU_LIMIT, FZ_MEMORY_LIMIT, FZ_PROCESS_LIMIT };

struct fz_outcome {
	int exit, signal;
	enum fz_limit limit;
	double ms;
	double cpu_ms; /* as far as the censuses saw */
	struct fz_capture out, err;
};

struct fz_limits {
	double seconds, cpu_ms;
	size_t memory, output; /* bytes; the output is that kept from the start of each stream */
	struct fz_counted counted;
	int lifeline;                  /* a socket. The caller exits when its other end closes */
	void (*meanwhile)(void *data); /* called now and then during a long run */
	void *data;
};

struct fz_watch {
	struct fz_child *child;
	struct fz_limits limits;
	struct fz_outcome *outcome;
	double start, next_census, first_cpu_ms;
};

/* Starts it with pipes for its output. False leaves the cause in errno. */
bool fz_start_child(struct fz_child *child, struct fz_launch launch);
void fz_close_child(struct fz_child *child);

/* Replaces `outcome`. */
struct fz_watch fz_watch(struct fz_child *child, struct fz_limits limits,
                         struct fz_outcome *outcome);
/* Collects output until `fd` is readable. False if a limit came first. */
bool fz_wait_for(struct fz_watch *watch, int fd);
bool fz_wait_for_news(struct fz_watch *watch); /* likewise, until some child stops or ends */
int fz_wait_for_exit(struct fz_watch *watch);  /* gives the wait status */
void fz_end_watch(struct fz_watch *watch, int wait_status);
void fz_outcome_free(struct fz_outcome *outcome);

/* trace.c and unwind.c */

struct fz_trace {
	fz_strings
		frames; /* innermost first: at the last fault, or else at the first failing exit */
	fz_strings places; /* the module and offset of each */
	int signal;        /* of that fault, or 0 */
	bool by_hardware, overflow;
	bool fatal; /* some process died of a fault, or exited from its handler */
	bool in_handler, forked;
};

int fz_trace(struct fz_watch *watch, struct fz_trace *trace); /* as fz_wait_for_exit, if traced */
void fz_sample_hang(pid_t pid, struct fz_trace *trace);
void fz_trace_free(struct fz_trace *trace);
/* Of a stopped tracee. Gives frames, places and in_handler. */
struct fz_trace fz_unwind(pid_t thread, bool top_only);
uintptr_t fz_stack_pointer(pid_t thread);
