/*
 * Whether two crashes have one cause, going by their stacks and their reduced programs. A wrong yes
 * hides a bug, so every rule for it needs evidence of both kinds.
 */
#pragma once

#include "bug/finding.h"

/* What is compared of one crash. The sets are sorted. */
struct fz_clues {
	enum { FZ_FAILED_CHECK, FZ_MEMORY_FAULT, FZ_STACK_OVERFLOW } kind;
	bool after_error, has_line;
	struct fz_site site;
	uint64_t failure, stack; /* the two halves of its signature */
	uint64_t top[2];         /* its function, and the caller or 0 */
	fz_strings frames;
	/* The rest is empty unless the program is reduced. */
	fz_strings pairs; /* of neighbouring tokens, with all of the program's own names alike */
	fz_strings names; /* that are neither keywords nor its own */
	char *teardown;   /* its last call that ends or restarts an object's life, or NULL */
	fz_strings setup; /* the calls up to that one */
	fz_strings words, flags; /* that fz-reduce could not do without, keywords among them */
};

/* clues.c */

struct fz_clues *fz_clues_of(const struct fz_record *finding); /* NULL unless it has a stack */

/* cause.c. The reasons are sentences for a maintainer, and the caller's to free. */

char *fz_same_cause(const struct fz_clues *one, const struct fz_clues *other); /* or NULL */
char *fz_near_cause(const struct fz_clues *one, const struct fz_clues *other); /* or NULL */
/* Why a finding may be another bug than the one whose signature it has, or NULL. */
char *fz_other_cause(const struct fz_clues *first, const struct fz_record *finding);
