/* From a log or a stack to a signature: one line that is the same for every hit of one bug. */
#pragma once

#include "core/pattern.h"

/* log.c: what a target's own output says */

struct fz_log {
	struct fz_span out, err;
	struct fz_span code; /* of the program, whose own words report nothing */
	int exit, signal;
};

typedef FZ_ARRAY(struct fz_regex *) fz_regexes;

struct fz_failure {
	enum { FZ_NO_FAILURE, FZ_CRASHED, FZ_OUT_OF_MEMORY } kind;
	struct fz_buf headline;
	fz_strings frames; /* innermost first */
	bool overflow;     /* of the stack */
	bool named;        /* the headline is the whole signature */
};

/* Both replace `failure`. */
void fz_read_failure(const struct fz_log *log, const fz_regexes *crash_on,
                     struct fz_failure *failure);
void fz_read_violation(const struct fz_log *log, struct fz_failure *failure);
bool fz_mentions_crash(const struct fz_log *log); /* as a shell or a driver does of its child */
void fz_failure_free(struct fz_failure *failure);

/* signature.c */

/* Also trims the failure's frames to those that are worth showing. */
void fz_sign(struct fz_failure *failure, struct fz_buf *signature);
void fz_add_shape(struct fz_buf *out, const char *text, size_t len); /* without its particulars */
void fz_add_signal_name(struct fz_buf *out, int signal);
