/* What the files of the runner share. All but target.c and pool.c run inside a worker. */
#ifndef FZ_RUN_PRIVATE_H
#define FZ_RUN_PRIVATE_H

#include "core/regex.h"
#include "run/run.h"

#include <sys/types.h>

/* target.c: the options, checked and resolved once, before any worker starts */

struct fz_extra_file {
	char *path; /* within the scratch folder */
	struct fz_buf bytes;
	mode_t mode;
};

enum fz_server_kind { FZ_HARNESS = 1, FZ_INSTRUMENTED = 2, FZ_PERSISTENT = 4, FZ_DEFERRED = 8 };

struct fz_target {
	fz_strings words; /* the command, with the caller's paths made absolute */
	char *path;       /* of its executable */
	struct fz_hash build;
	unsigned server_kind;
	char *cwd, *file_name;
	const char *ext, *normalize, *guard, *transform, *expect_text;
	fz_strings vs, env_names, env, readable;
	fz_strings env_shown, copy_paths; /* for a replay: NAME=VALUE if no secret, and absolute */
	FZ_ARRAY(struct fz_extra_file) copies;
	FZ_ARRAY(struct fz_regex *) crash_on;
	struct fz_filter *expect;
	double timeout, rtol, atol, patience;
	int64_t memory, max_output;
	bool no_sandbox, no_namespaces, own_tmp, network, cold, tolerant;
};

const struct fz_target *fz_target_open(char **command);
void fz_identify(struct fz_target *target); /* identify.c: sets path, build and server_kind */

/* The state of a worker */

struct fz_process {
	pid_t pid;
	int out, err;
};

struct fz_server {
	struct fz_process process; /* its pid is 0 while none runs */
	int control, status;
	bool unavailable, broken, shared_input;
};

struct fz_command {
	const char *shell; /* the text of a quoted command; NULL for the target's own */
	const char *path;
	fz_strings argv;
	bool takes_file, ever_started;
	int lone_replays; /* traced replays in which it started no other process */
};

enum {
	FZ_MOST_EDGES = 1 << 23,
	FZ_MOST_SHARED_INPUT = 1 << 20,
	FZ_MOST_PROCESSES = 512,
	FZ_SLOW_FACTOR = 10,      /* times the typical run */
	FZ_OUTPUT_HEAD = 1 << 20, /* bytes kept of a flood */
	FZ_OUTPUT_TAIL = 1 << 16,
};

struct fz_worker {
	const struct fz_target *target;
	const struct fz_runner_settings *settings;
	int socket;
	struct fz_buf replies; /* not yet sent */
	char *scratch, *scratch_prefix, *program_path;
	int scratch_fd, input_fd, signal_fd, children_fd;
	int ruleset; /* or -1 */
	bool own_pids;
	fz_strings env;
	struct fz_command own, *vs, normalize, transform, guard;
	struct fz_server server;
	uint8_t *counters; /* AFL++'s, shared with the target */
	uint32_t *shared_input;
	size_t counter_count;
	int counters_id, shared_input_id;
	struct fz_cover *cover;
	bool ever_covered, ever_rejected;
	double typical_ms, total_ms, slow_ms;
	struct fz_map sightings; /* by signature */
};

/* How one process ended */

struct fz_capture {
	struct fz_buf bytes; /* of a flood, the start and the end */
	size_t total;
};

enum fz_limit { FZ_NO_LIMIT, FZ_TIME_LIMIT, FZ_PATIENCE_LIMIT, FZ_MEMORY_LIMIT, FZ_PROCESS_LIMIT };

struct fz_stack {
	fz_strings frames; /* innermost first */
	int signal;        /* of the last fault, or 0 */
	bool fatal;        /* some process died of one */
	bool overflow, forked;
};

struct fz_outcome {
	int exit, signal;
	enum fz_limit limit;
	double ms;
	bool slow;
	struct fz_capture out, err;
};

void fz_outcome_free(struct fz_outcome *outcome);
void fz_stack_free(struct fz_stack *stack);

/* sandbox.c and landlock.c */

bool
fz_enter_namespaces(const struct fz_target *target); /* the next child is their first process */
bool fz_set_up_mounts(const struct fz_target *target, const char *scratch);
void fz_give_up_privileges(const struct fz_target *target, bool own_namespaces);
bool fz_lives_in_shm(const struct fz_target *target);
void fz_require_landlock(void);
int fz_make_ruleset(const struct fz_target *target, const char *scratch);
bool fz_apply_ruleset(int ruleset);

/* scratch.c */

void fz_empty_folder(int fd);
/* Makes the folder and stdin ready for a run. False leaves the cause in errno. */
bool fz_lay_out(struct fz_worker *worker, const struct fz_program *program, bool code_is_stdin);

/* family.c: a worker's descendants */

struct fz_census {
	size_t processes, bytes;
	double cpu_ms;
	pid_t busiest; /* a running process if there is one; the deepest */
};

struct fz_census fz_take_census(pid_t except);
void fz_kill_descendants(bool own_pids);
bool fz_has_strays(const struct fz_worker *worker); /* children other than the fork server */

/* process.c */

struct fz_watch {
	struct fz_worker *worker;
	struct fz_process *process;
	struct fz_outcome *outcome;
	double start, timeout, next_census, first_cpu_ms;
	bool impatient;
};

/* `server_fds` become descriptors 198 and 199. Dies if the command cannot start. */
struct fz_process fz_spawn(struct fz_worker *worker, const struct fz_command *command, char **env,
                           const int *server_fds, bool traced);
struct fz_watch fz_watch(struct fz_worker *worker, struct fz_process *process,
                         struct fz_outcome *outcome, double timeout);
/* Collects output until `fd` is readable. False if a limit came first. */
bool fz_wait_for(struct fz_watch *watch, int fd);
bool fz_wait_for_child(struct fz_watch *watch); /* likewise, until some child has news */
void fz_end_watch(struct fz_watch *watch, int wait_status);
void fz_close_process(struct fz_process *process);
void fz_send_replies(struct fz_worker *worker);

/* server.c: AFL++'s fork server */

void fz_make_shared_memory(struct fz_worker *worker);
bool fz_start_server(struct fz_worker *worker, const struct fz_command *command);
/* False if the server failed, so that the program must be run without it. */
bool fz_serve(struct fz_watch *watch, const struct fz_program *program, int *wait_status);
void fz_kill_everything(struct fz_worker *worker);

/* execute.c */

enum fz_manner {
	FZ_FIRST,  /* through the fork server, and subject to --patience */
	FZ_AGAIN,  /* through the fork server */
	FZ_FRESH,  /* in a new process */
	FZ_TRACED, /* in a new process, to get the stack of a crash */
	FZ_LONG,   /* in a new process with more time, to get the stack of a hang */
};

struct fz_command fz_command(const struct fz_worker *worker, const char *shell);
/* Replaces `outcome`, and any `stack`. False if the program's files could not be laid out. */
bool fz_execute(struct fz_worker *worker, struct fz_command *command,
                const struct fz_program *program, enum fz_manner manner, struct fz_outcome *outcome,
                struct fz_stack *stack);

bool fz_is_slow(const struct fz_worker *worker, const struct fz_outcome *outcome);

/* trace.c and unwind.c */

int fz_trace(struct fz_watch *watch, struct fz_stack *stack); /* gives the wait status */
bool fz_is_crash_signal(int signal);
void fz_sample_hang(pid_t pid, struct fz_stack *stack);
void fz_unwind(pid_t thread, fz_strings *frames); /* of a stopped tracee */
uintptr_t fz_stack_pointer(pid_t thread);

/* reports.c: what the target's own output says */

struct fz_report {
	enum fz_verdict verdict; /* FZ_OK when the output reports nothing */
	struct fz_buf headline;
	struct fz_stack stack;
	bool named; /* the headline is the whole signature */
};

void fz_read_report(const struct fz_target *target, const struct fz_outcome *outcome,
                    const struct fz_program *program, struct fz_report *report);
void fz_read_violation(const struct fz_outcome *outcome, struct fz_report *report);
bool fz_hints_at_crash(const struct fz_outcome *outcome);
void fz_report_free(struct fz_report *report);

/* signature.c */

void fz_add_shape(struct fz_buf *out, const char *text, size_t len); /* without its particulars */
void fz_add_frame(fz_strings *frames, const char *name, size_t len);
void fz_sign(struct fz_buf *signature, const char *headline, struct fz_stack *stack);
void fz_add_signal_name(struct fz_buf *out, int signal);

/* compare.c: true if they agree. If not, `how` (which may be NULL) gets the first difference. */

bool fz_outputs_agree(const struct fz_target *target, const struct fz_capture *one,
                      const struct fz_capture *other, struct fz_buf *how);

/* cover.c */

typedef FZ_ARRAY(uint32_t) fz_edges; /* ascending; each is 8 * edge + the class of its count */

struct fz_news {
	size_t edges, counts;
};

void fz_open_cover(struct fz_worker *worker, int fd);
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
	struct fz_stack stack;
	bool flaky;
};

bool fz_examine(struct fz_worker *worker, struct fz_exam *exam); /* false as fz_execute */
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

/* result.c. A job is a record's line. A reply is this, edges, error, signature and `run`. */

struct fz_reply_head {
	size_t size; /* of the whole reply. A worker says that it is ready with a bare head */
	size_t edge_count, covered;
	double ms;
	enum fz_verdict verdict;
	bool notable, slow, flaky;
};

void fz_describe_run(const struct fz_target *target, const struct fz_case *found, size_t most,
                     struct fz_buf *out);
void fz_add_reply(struct fz_worker *worker, const struct fz_case *found, const fz_edges *edges);
struct fz_result fz_result_of(const struct fz_reply_head *head);

/* worker.c */

_Noreturn void fz_keep_worker(const struct fz_target *target,
                              const struct fz_runner_settings *settings, int socket, int cover_fd);

#endif
