/*
 * Command lines. One table drives parsing and --help. Names must be given in full, so that a
 * new option never changes what an old script means. A variable's value is its default.
 */
#pragma once

#include "core/core.h"

enum fz_option_type {
	FZ_O_END,
	FZ_O_GROUP,
	FZ_O_FLAG,
	FZ_O_STRING,
	FZ_O_LIST,
	FZ_O_INT,
	FZ_O_REAL
};

struct fz_option {
	enum fz_option_type type;
	char letter; /* or 0 */
	const char *name, *argument, *help;
	union {
		const struct fz_option *group;
		bool *flag;
		const char **string;
		fz_strings *list; /* the strings are not copied */
		int64_t *integer;
		double *real;
	} to;
	double min, max;
};

/* clang-format off */
#define FZ_FLAG(c, name, var, help) { FZ_O_FLAG, c, name, NULL, help, { .flag = (var) }, 0, 0 }
#define FZ_STRING(c, name, arg, var, help) { FZ_O_STRING, c, name, arg, help, { .string = (var) }, 0, 0 }
#define FZ_LIST(c, name, arg, var, help) { FZ_O_LIST, c, name, arg, help, { .list = (var) }, 0, 0 }
#define FZ_INT(c, name, arg, var, min, max, help) { FZ_O_INT, c, name, arg, help, { .integer = (var) }, min, max }
#define FZ_REAL(c, name, arg, var, min, max, help) { FZ_O_REAL, c, name, arg, help, { .real = (var) }, min, max }
#define FZ_GROUP(table) { FZ_O_GROUP, 0, NULL, NULL, NULL, { .group = (table) }, 0, 0 }
#define FZ_END { FZ_O_END, 0, NULL, NULL, NULL, { NULL }, 0, 0 }
/* clang-format on */

struct fz_usage {
	const char *operands; /* as in "[FILE...]" */
	const char *purpose;
	const struct fz_option *options; /* --help, --version, -q and --where are added */
	bool takes_command;              /* what follows -- is a command, not more files */
};

struct fz_args {
	char **files, **command; /* both end with NULL, and may be empty */
};

extern const char *fz_where; /* the --where filter, or NULL */

/* Every program starts with this call, which also catches signals. Misuse ends the program. */
struct fz_args fz_options(int argc, char **argv, const struct fz_usage *usage);
bool fz_option_given(const char *name);
void fz_buf_options(struct fz_buf *command, const struct fz_option *table); /* as given, for sh */
const struct fz_option *fz_option_named(const struct fz_option *table, const char *name);
void fz_option_set(const struct fz_option *option, const char *value);
/* A number within bounds, or the end of the program with a message about `what`. */
double fz_number(const char *what, const char *text, double min, double max);
const char *fz_getenv_or(const char *name, const char *fallback); /* if it is unset or empty */
#define fz_getenv(name) fz_getenv_or(name, NULL)
