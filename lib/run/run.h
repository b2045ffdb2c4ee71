/*
 * The one runner: programs in, verdicts out, as in fz-run(1) and fz-target(5).
 *
 * Each job slot is a worker process that lives in the sandbox, runs the target and applies the
 * oracles. Workers clean up after themselves however the tool ends, even by SIGKILL.
 */
#pragma once

#include "record/record.h"

enum { FZ_DEFAULT_TIMEOUT = 10 };

/* --target, --ext, --timeout, --vs and the rest of fz-target(5). Not -j, which tools differ on. */
extern const struct fz_option fz_target_options[];

/* What --target names. A compiler is a name on PATH or an executable, perhaps with more words. */
bool fz_is_compiler(const char *name);
char *fz_find_command(const char *name); /* as an absolute path; dies if there is none */
jv fz_target_settings(const char *name); /* as a target file has them; dies if it cannot tell */

/* The options with this command, which may be empty if --target gives one. Dies if it is unusable.
 */
struct fz_target *fz_target_open(char **command);
void fz_target_free(struct fz_target *target);

struct fz_runner_settings {
	struct fz_target *target; /* which the runner takes */
	size_t jobs;
	const char *cover; /* the coverage map's path, or NULL */
	unsigned unwanted; /* a bit for each verdict that needs neither a replay nor a `run` */
	bool list_edges;
	bool impatient; /* --patience applies: this is a search, and not work on what it found */
	bool thorough;  /* a crash gets all its replays, however often it was seen before */
};

/* Valid during the callback only. */
struct fz_result {
	const char *error; /* why the record could not be run, or NULL */
	enum fz_verdict verdict;
	const char *signature; /* of a finding; else "" */
	const char *run;       /* the `run` field as JSON; "" if unwanted and not `notable` */
	double ms;
	bool notable; /* quick, stable, and it reached new edges or hit counts of the map */
	bool flaky, after_error;
	size_t errors;         /* ordinary ones, reported before a crash */
	bool slow;             /* far slower than most */
	size_t covered;        /* edges in the map so far */
	const uint32_t *edges; /* with list_edges: 8 * edge + the class of its hit count */
	size_t edge_count;
};

/* Call it early, since workers are forked from this process. Dies if the target cannot start. */
struct fz_runner *fz_runner_open(const struct fz_runner_settings *settings);
void fz_runner_close(struct fz_runner *runner); /* once every job has been answered */
bool fz_runner_takes_flags(const struct fz_runner *runner);
const char *fz_runner_suffix(const struct fz_runner *runner); /* --ext, or "" */

/* Queues the record's program, waiting for room if need be. `done` runs exactly once, later. */
typedef void fz_judged(const struct fz_result *result, void *data);
void fz_run(struct fz_runner *runner, const struct fz_record *record, fz_judged *done, void *data);
/* Likewise, but nothing is replayed except to get a crash's stack, so the verdict may not hold. */
void fz_glance(struct fz_runner *runner, const struct fz_record *record, fz_judged *done,
               void *data);

bool fz_runner_has_room(const struct fz_runner *runner);
size_t fz_runner_pending(const struct fz_runner *runner);
/* Gives out results, first waiting (if asked to) until one comes or `fd` (or -1) is readable. */
void fz_runner_step(struct fz_runner *runner, int fd, bool wait);
int fz_runner_fd(const struct fz_runner *runner); /* readable when results are waiting */

/* Whether its generator wants to hear the result, whatever that is: a model was paid for it. */
bool fz_awaits_feedback(const struct fz_record *record);
/* Sets `verdict` and `run`, or `error`, and removes triage fields that no longer hold. */
void fz_apply_result(struct fz_record *record, const struct fz_result *result);
