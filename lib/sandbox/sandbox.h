/* Confinement, as in fz-target(5): namespaces where they are allowed, seccomp and Landlock. */
#pragma once

#include "core/core.h"

struct fz_sandbox {
	char *cwd;        /* the caller's, whose secrets are hidden */
	char *executable; /* readable wherever it is, as are the next */
	fz_strings readable;
	fz_strings hidden; /* patterns */
	int64_t memory;    /* MB, which the scratch folder may hold too */
	bool network;
};

/* isolate.c: in this order, and once, by the process that will start targets */

bool fz_enter_namespaces(const struct fz_sandbox *sandbox); /* the next child is their first */
bool fz_set_up_mounts(const struct fz_sandbox *sandbox, const char *scratch); /* in that child */
void fz_give_up_privileges(const struct fz_sandbox *sandbox, bool own_namespaces);
bool fz_lives_in_shm(const struct fz_sandbox *sandbox);

/* landlock.c */

void fz_require_landlock(void);
int fz_make_ruleset(const struct fz_sandbox *sandbox, const char *scratch);
bool fz_apply_ruleset(int ruleset); /* in each target, as fz_launch's `confine`; -1 is none */
