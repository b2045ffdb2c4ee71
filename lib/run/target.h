/* A target: its options, checked and resolved. */
#pragma once

#include "crash/crash.h"
#include "run/run.h"
#include "sandbox/sandbox.h"

#include <sys/stat.h>

typedef FZ_ARRAY(struct fz_regex *) fz_regexes;

struct fz_copied {
	char *path; /* within the scratch folder. A folder's ends with a slash */
	struct fz_buf bytes;
	mode_t mode;
};

enum fz_server_kind {
	FZ_HARNESS = 1,
	FZ_INSTRUMENTED = 2,
	FZ_PERSISTENT = 4,
	FZ_DEFERRED = 8,
	FZ_STOCK = 16, /* it has no server, and is given ours */
	FZ_AT_OPEN = 32,
};

struct fz_target {
	/* As the options and the target file give them. */
	const char *file, *ext, *normalize, *guard, *transform, *expect_text, *fork_at;
	fz_strings vs, env_given, copy_given, parts, crash_on, crash_forms;
	fz_strings allow_flag, allow_ext, override;
	double timeout, rtol, atol, patience;
	int64_t max_output;
	bool no_sandbox, no_namespaces, own_tmp, cold, skip_endless, skip_driver;
	struct fz_sandbox sandbox;

	fz_strings words; /* the command, with the caller's paths made absolute */
	bool tolerant;
	FZ_ARRAY(struct fz_copied) copies;
	fz_strings copy_paths; /* absolute, for a replay */
	struct fz_forms *forms;
	struct fz_filter *expect;
	fz_strings texts; /* from the target file, which options point into */

	/* about.c */
	struct fz_buf about; /* members of run.target, as JSON, each after a comma */

	/* flags.c */
	bool takes_flags;
	fz_regexes allowed_flags, allowed_exts;

	/* environment.c */
	fz_strings env;                  /* NAME=VALUE, each name once, those of --env first */
	size_t own_variables;            /* how many those are */
	fz_strings env_names, env_shown; /* of --env, for a replay: all, and those with no secret */

	/* identify.c */
	struct fz_hash build;
	struct stat executable;
	unsigned server_kind;
};

/* From its settings, which are null unless they gave the command. */
void fz_note_about(struct fz_target *target, jv settings);

void fz_prepare_flags(struct fz_target *target);
bool fz_allows_flag(const struct fz_target *target, const char *flag);
/* These leave @@ as it is. The program may be NULL, for one with no flags or suffix. */
fz_strings fz_words_for(const struct fz_target *target, const struct fz_program *program);
char *fz_script_for(const struct fz_target *target, const char *script,
                    const struct fz_program *program);
char *fz_file_name(const struct fz_target *target, const struct fz_program *program);

void fz_make_environment(struct fz_target *target, const char *target_folder /* or NULL */);
void fz_add_variable(fz_strings *env, char *entry); /* takes it; the first of a name counts */
void fz_identify(struct fz_target *target);         /* also sets sandbox.executable */
void fz_require_same_build(const struct fz_target *target);
const char *fz_sha256_of(const struct fz_target *target); /* of its executable; "" if unreadable */
