/*
 * From a log or a stack to a signature: one line that is the same for every hit of one bug. All
 * that is known of particular compilers and runtimes is in forms.json; see fz-crash(5).
 */
#pragma once

#include "core/pattern.h"

enum { FZ_SIGNATURE_FORMAT = 2 }; /* a finding that does not say has the first */

/* forms.c */

/* A user's patterns and forms (as JSON), then ours. Either may be NULL. Dies on a bad one. */
struct fz_forms *fz_forms(const fz_strings *crash_on, const fz_strings *users);
void fz_forms_free(struct fz_forms *forms);

/* log.c: what a target's own output says */

struct fz_log {
	struct fz_span out, err;
	struct fz_span code; /* of the program, whose own words report nothing */
	int exit, signal;
	const char *function; /* in which a trace saw it fail, or NULL */
};

struct fz_failure {
	enum { FZ_NO_FAILURE, FZ_CRASHED, FZ_OUT_OF_MEMORY } kind;
	struct fz_buf headline;
	fz_strings frames; /* innermost first */
	fz_strings places; /* the module and offset of each, if they were traced */
	size_t errors;     /* ordinary ones that were reported first */
	bool overflow;     /* of the stack */
	bool deliberate;   /* no fault: the innermost frames may be the target's way of giving up */
	bool vague;        /* the log does not say what failed, so a trace would tell more */
	bool gaps;         /* its stack leaves frames out, which a trace would show */
	bool named;        /* the headline is the whole signature */
};

/* Both replace `failure`. */
void fz_read_failure(const struct fz_forms *forms, const struct fz_log *log,
                     struct fz_failure *failure);
void fz_read_violation(const struct fz_forms *forms, const struct fz_log *log,
                       struct fz_failure *failure);
/* As a shell or a driver does of its child. Only a trace can tell if that is true. */
bool fz_mentions_crash(const struct fz_forms *forms, const struct fz_log *log);
void fz_failure_free(struct fz_failure *failure);

/* frames.c */

/* Leaves the frames that matter, by their bare names. True if they were under a failure helper. */
bool fz_trim_frames(const struct fz_forms *forms, struct fz_failure *failure);

/* signature.c */

/* From the headline and the trimmed frames. `signal` is the one that it died of, or 0. */
void fz_sign(const struct fz_forms *forms, struct fz_failure *failure, int signal,
             struct fz_buf *signature);
void fz_add_signal_name(struct fz_buf *out, int signal);

/* shape.c: a message without its particulars */

void fz_add_shape(struct fz_buf *out, const char *text, size_t len);
/* Likewise, and without the names that it has from the program. */
void fz_add_nameless_shape(struct fz_buf *out, struct fz_span message, struct fz_span code);
