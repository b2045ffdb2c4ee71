/* The forms of fz-crash(5), compiled. */
#pragma once

#include "crash/crash.h"

/* One way in which a log tells of a failure. */
struct fz_banner {
	struct fz_regex *match;
	char *title; /* NULL for --crash-on */
	bool memory, on_success, on_stdout, aborts, traced;
	struct fz_regex *function; /* or NULL */
};

struct fz_frame_format {
	struct fz_regex *match;
	bool outermost_first;
};

/* What all forms say together. The first four match the whole name of a frame. */
enum fz_rule {
	FZ_HELPERS,
	FZ_SKIP,
	FZ_GENERIC,
	FZ_STOP,
	FZ_NOISE,
	FZ_HANDLER,
	FZ_OVERFLOW,
	FZ_GAPS,
	FZ_ERROR,
	FZ_RULES
};

struct fz_forms {
	FZ_ARRAY(struct fz_banner) banners; /* the first that matches decides */
	FZ_ARRAY(struct fz_frame_format) formats;
	struct fz_regex *rules[FZ_RULES];
};

bool fz_frame_is(const struct fz_forms *forms, enum fz_rule rule, const char *name);
