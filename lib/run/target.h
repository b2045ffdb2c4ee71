/* A target: its options, checked and resolved. */
#pragma once

#include "crash/crash.h"
#include "run/run.h"
#include "sandbox/sandbox.h"

#include <sys/stat.h>

struct fz_copied {
	char *path; /* within the scratch folder. A folder's ends with a slash */
	struct fz_buf bytes;
	mode_t mode;
};

enum fz_server_kind { FZ_HARNESS = 1, FZ_INSTRUMENTED = 2, FZ_PERSISTENT = 4, FZ_DEFERRED = 8 };

struct fz_target {
	/* As the options and the target file give them. */
	const char *file, *ext, *normalize, *guard, *transform, *expect_text;
	fz_strings vs, env_given, copy_given, crash_on_given;
	double timeout, rtol, atol, patience;
	int64_t max_output;
	bool no_sandbox, no_namespaces, own_tmp, cold;
	struct fz_sandbox sandbox;

	fz_strings words; /* the command, with the caller's paths made absolute */
	char *file_name;
	bool tolerant;
	FZ_ARRAY(struct fz_copied) copies;
	fz_strings copy_paths; /* absolute, for a replay */
	fz_regexes crash_on;
	struct fz_filter *expect;
	fz_strings texts; /* from the target file, which options point into */

	/* environment.c */
	fz_strings env;                  /* NAME=VALUE, each name once, those of --env first */
	size_t own_variables;            /* how many those are */
	fz_strings env_names, env_shown; /* of --env, for a replay: all, and those with no secret */

	/* identify.c */
	struct fz_hash build;
	struct stat executable;
	unsigned server_kind;
};

void fz_make_environment(struct fz_target *target, const char *target_folder /* or NULL */);
void fz_add_variable(fz_strings *env, char *entry); /* takes it; the first of a name counts */
void fz_identify(struct fz_target *target);         /* also sets sandbox.executable */
void fz_require_same_build(const struct fz_target *target);
const char *fz_sha256_of(const struct fz_target *target); /* of its executable; "" if unreadable */
