/* The inside of a worker: the process that runs a target's commands and applies its oracles. */
#pragma once

#include "process/watch.h"
#include "run/preload/protocol.h"
#include "run/target.h"

struct fz_server {
	struct fz_child child; /* its pid is 0 while none runs */
	int control, status;
	bool unavailable, broken, shared_input;
};

struct fz_stock {
	char *path;            /* of the binary that the server is in */
	struct fz_buf request; /* the latest */
	int failures;          /* in a row: to start, to last, or to agree with a cold run */
	bool served;           /* the latest run */
	bool trusted;          /* it has agreed */
};

struct fz_command {
	const char *shell; /* the text of a quoted command; NULL for the target's own */
	const char *path;
	fz_strings argv; /* for the latest program, as are the next two */
	char *file_name;
	bool plain; /* that program had no flags or suffix of its own */
	bool takes_file, ever_started;
	struct fz_program *control; /* one that it was seen to get to, or NULL */
	int lone_replays;           /* traced replays in which it started no other process */
};

enum {
	FZ_MOST_EDGES = 1 << 23,
	FZ_MOST_SHARED_INPUT = 1 << 20,
	FZ_SLOW_FACTOR = 10,         /* times the typical run */
	FZ_OUTPUT_HEAD = 1 << 20,    /* bytes kept of a flood, */
	FZ_COMPARED_HEAD = 32 << 20, /* or where outputs are compared */
};

struct fz_worker {
	const struct fz_target *target;
	const struct fz_runner_settings *settings;
	int socket;
	struct fz_buf replies; /* not yet sent */
	const char *scratch;
	char *scratch_prefix;
	int scratch_fd, input_fd, cover_fd;
	int ruleset; /* or -1 */
	bool own_pids;
	fz_strings env;
	struct fz_command own, *vs, normalize, transform, guard;
	struct fz_server server;
	struct fz_stock stock;
	uint8_t *counters; /* AFL++'s, shared with the target */
	uint32_t *shared_input;
	size_t counter_count;
	int counters_id, shared_input_id;
	struct fz_cover *cover;
	bool ever_covered, ever_rejected;
	bool glancing; /* at the present job, as in fz_glance */
	double typical_ms, total_ms, slow_ms;
	struct fz_map sightings; /* by signature */
	struct fz_map misses;    /* by symptom: crashes in a row that no replay repeated */
};

/* scratch.c */

/* Makes the folder and stdin ready for a run. False leaves the cause in errno. */
bool fz_lay_out(struct fz_worker *worker, const struct fz_command *command,
                const struct fz_program *program);
void fz_hide_scratch(const struct fz_worker *worker, struct fz_buf *output);

/* command.c */

struct fz_command fz_command(const struct fz_worker *worker, const char *shell);
void fz_set_arguments(const struct fz_worker *worker, struct fz_command *command,
                      const struct fz_program *program /* or NULL */);
/* Fills in the rest of the launch, and confines it. Dies if it cannot start. */
struct fz_child fz_start_command(const struct fz_worker *worker, const struct fz_command *command,
                                 struct fz_launch launch);
/* Dies if the outcome is not the program's doing, but that of a command with a part missing. */
void fz_check_command(struct fz_worker *worker, struct fz_command *command,
                      const struct fz_program *program, const struct fz_outcome *outcome);

/* server.c: AFL++'s fork server */

bool fz_speaks_afl(const struct fz_target *target);
void fz_make_shared_memory(struct fz_worker *worker);
/* Starts one of either kind, with more variables, and with `library` (or 0) as FZ_LIBRARY_FD. */
void fz_launch_server(struct fz_worker *worker, const struct fz_command *command,
                      char *const *variables, int library);
bool fz_start_server(struct fz_worker *worker, const struct fz_command *command);
/* False if the server failed, so that the program must be run without it. */
bool fz_serve(struct fz_worker *worker, struct fz_watch *watch, const struct fz_program *program,
              int *wait_status);
void fz_kill_everything(struct fz_worker *worker);

/* stock.c and driver.c: a fork server for the target's own command, where that has none */

/* Once the program is laid out. False if it must be run cold. */
bool fz_ready_stock(struct fz_worker *worker, const struct fz_program *program);
bool fz_serve_stock(struct fz_worker *worker, struct fz_watch *watch, int *wait_status);
/* The one command that the driver would start for this program, or NULL. */
const fz_strings *fz_behind_driver(struct fz_worker *worker, const struct fz_program *program);

/* execute.c */

enum fz_manner {
	FZ_FIRST,  /* through the fork server, and subject to --patience */
	FZ_AGAIN,  /* through the fork server */
	FZ_FRESH,  /* in a new process */
	FZ_TRACED, /* in a new process, to get the stack of a crash */
	FZ_LONG,   /* in a new process with more time, to get the stack of a hang */
};

struct fz_limits fz_limits_of(struct fz_worker *worker, double seconds);
/* Replaces `outcome`, and any `trace`. False if the program's files could not be laid out. */
bool fz_execute(struct fz_worker *worker, struct fz_command *command,
                const struct fz_program *program, enum fz_manner manner, struct fz_outcome *outcome,
                struct fz_trace *trace);
/* In the folder as it is. */
void fz_run_fresh(struct fz_worker *worker, const struct fz_command *command, enum fz_manner manner,
                  struct fz_outcome *outcome, struct fz_trace *trace);
bool fz_is_slow(const struct fz_worker *worker, const struct fz_outcome *outcome);

/* compare.c */

bool fz_can_compare(const struct fz_target *target, const struct fz_capture *one,
                    const struct fz_capture *other);
/* If they do not, `how` (which may be NULL) gets the first difference. */
bool fz_outputs_agree(const struct fz_target *target, const struct fz_capture *one,
                      const struct fz_capture *other, struct fz_buf *how);

/* cover.c */

typedef FZ_ARRAY(uint32_t) fz_edges; /* ascending; each is 8 * edge + the class of its count */

struct fz_news {
	size_t edges, counts;
};

void fz_open_cover(struct fz_worker *worker);
void fz_collect_edges(const struct fz_worker *worker, fz_edges *edges);
bool fz_cover_wants(const struct fz_cover *cover, const fz_edges *edges);
/* Adds the first of two runs of one program to the map. Only what both reached is news. */
struct fz_news fz_cover_add(struct fz_cover *cover, const fz_edges *first, const fz_edges *second);
size_t fz_cover_count(const struct fz_cover *cover);

/* examine.c: one command on one program, with the replays that a finding needs */

struct fz_exam {
	struct fz_command *command;
	const struct fz_program *program;
	fz_edges *edges; /* where to put those of the first run, or NULL */
	enum fz_verdict verdict;
	struct fz_outcome outcome;
	struct fz_buf signature;
	struct fz_failure failure;
	int signal;       /* of the process that died, which may be a child */
	uint64_t symptom; /* equal for runs that end alike, as far as shows without a trace */
	int replays, repeats;
	bool flaky;
};

bool fz_examine(struct fz_worker *worker, struct fz_exam *exam); /* false as fz_execute */
struct fz_log fz_log_of(const struct fz_exam *exam);
void fz_exam_free(struct fz_exam *exam);

/* judge.c: all the oracles on one record */

struct fz_case {
	struct fz_exam *exams; /* the target's own command first */
	size_t count;
	struct fz_exam *culprit; /* whose verdict, signature and stack are the case's; or NULL */
	struct fz_program *transformed;
	struct fz_news news;
	bool claimed; /* a model reported it, so the guard and a replay command apply */
	bool wanted;  /* its `run` is needed whatever the verdict */
	bool vetoed, unstable;
	char *error;
};

void fz_judge(struct fz_worker *worker, struct fz_record *record); /* adds to worker->replies */

/*
 * result.c. A job is a record's line, after a ? for a glance. A reply is this, edges, error,
 * signature and `run`.
 */

struct fz_reply_head {
	size_t size; /* of the whole reply. A worker says that it is ready with a bare head */
	size_t edge_count, covered, errors;
	double ms;
	enum fz_verdict verdict;
	bool notable, slow, flaky;
};

void fz_describe_run(const struct fz_target *target, const struct fz_case *found, size_t most,
                     struct fz_buf *out);
void fz_add_reply(struct fz_worker *worker, const struct fz_case *found, const fz_edges *edges);
struct fz_result fz_result_of(const struct fz_reply_head *head);

/* worker.c */

struct fz_supervisor fz_start_worker(const struct fz_runner_settings *settings, int cover_fd);
void fz_send_replies(void *data); /* a worker */
