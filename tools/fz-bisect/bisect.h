/* fz-bisect: since when has each bug been there? */
#pragma once

#include "bug/builds.h"
#include "run/run.h"

struct finding {
	struct fz_record *record;
	struct fz_record *expected; /* the same, as the target runs it now; NULL if it has no bug */
};

typedef FZ_ARRAY(struct finding) finding_list;

/* build.c: one build of the target, in the sandbox. */

struct build {
	fz_strings name;          /* its path, and any words that came with it */
	struct fz_runner *runner; /* with the target's own words */
	/* With the words that its profile gives it, if it has one and they differ. */
	struct fz_runner *fitted, *control; /* this build, and the target's */
	jv settings;                        /* from fz-target, or null; invalid until asked */
};

struct trial {
	enum fz_conduct conduct;
	struct fz_record *ran;
	bool fitted;
};

void open_target(char **command);
void close_target(void);
bool reproduce(struct finding *finding); /* sets `expected`, or else says why not */
/* The finding with the program that it had before reduction. False if that lacks the bug. */
bool unreduce(const struct finding *finding, struct finding *original);
struct build open_build(fz_strings name); /* takes it */
void close_build(struct build *build);
char *version_of(struct build *build); /* or NULL */
struct trial try_build(struct build *build, const struct finding *finding);
const char *target_text(void); /* all of its words and settings, to tell it from another */
/* The command's output, or NULL if it fails. The caller frees it. */
char *output_of(const char *command, ...);

/* against.c */

void open_versions(const fz_strings *commands);
void try_versions(struct finding *finding);
void close_versions(void);

/* history.c: the commits of a repository, built in a copy. */

struct history {
	const char *repository, *good, *bad, *build, *binary, *folder;
	size_t builds; /* in this run */
};

enum { UNTRIED = -1, UNBUILT = FZ_HAS_BUG + 1 }; /* besides an fz_conduct */

extern struct history history;

void open_history(void); /* turns `good` and `bad` into full hashes */
void close_history(void);
/* The commits that may be first, each followed by a newline: the one that halves them best first.
 */
char *suspects_between(const fz_strings *before, const char *bad);
char *subject_of(const char *commit);
bool build_commit(const char *commit, struct build *build);
_Noreturn void blame_build_command(void);
int recall(const char *commit, const struct finding *finding);
void remember(const char *commit, const struct finding *finding, int conduct);

/* search.c */

void find_first_bad(const finding_list *findings);
