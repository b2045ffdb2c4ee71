/*
 * Findings grouped into bugs, and the bugs ranked. A finding's `dedup` ruling decides where it has
 * one, and evidence.h elsewhere. Records may come in any order.
 */
#pragma once

#include "bug/evidence.h"
#include "record/spool.h"

/* A crash with another signature that was merged into a bug, or that may have its cause. */
struct fz_kin {
	const struct fz_bug *bug; /* the same one if it was merged */
	char *signature;          /* only then */
	char *why;
};

struct fz_bug {
	struct fz_hex fingerprint; /* the same in every run, if the signature names a place */
	size_t index;              /* in fz_bugs.all */
	size_t count;
	enum fz_verdict verdict;
	enum fz_review review;
	bool known;           /* it duplicates an issue, or a finding of another run */
	bool reproduced;      /* the example did */
	bool after_error;     /* all of its findings are crashes after one */
	bool filed, misspelt; /* one of its findings was */
	FZ_ARRAY(struct fz_kin) kin;
	const struct fz_bug *like; /* an earlier one, with which it shares only a symptom */
	/* The rest is private. */
	char *first, *example; /* lines */
	uint64_t signature, example_cost;
	struct fz_site site;
	bool awaits_original, by_dedup; /* it began with a duplicate; fz-dedup said so */
};

/* Zero is empty. */
struct fz_bugs {
	FZ_ARRAY(struct fz_bug *) all; /* in order of discovery */
	/* The rest is private. */
	struct fz_map by_id, by_id_and_signature, by_key, by_commit, fingerprints;
	struct fz_map unruled; /* the ids of records that have no ruling, or are no findings */
};

/*
 * Gives the finding's bug. The record loses its embedding, which would only fill memory. Add the
 * records that are no findings too, which give NULL: one may be an original that has been fixed.
 */
struct fz_bug *fz_bugs_add(struct fz_bugs *bugs, struct fz_record *record);
void fz_bugs_free(struct fz_bugs *bugs);
/* The bug of the finding whose id the record has at `path`, or NULL. */
struct fz_bug *fz_bug_at(struct fz_bugs *bugs, const struct fz_record *record, const char *path);
/* The bug's first finding, with the program and run of its smallest member that reproduces. */
struct fz_record *fz_bug_record(const struct fz_bug *bug);
/* Whether other bugs may have its signature: it is a mere symptom, or a person said so. */
bool fz_shares_signature(const struct fz_record *finding);

/* For tools that act on whole bugs: all input, kept until it can be annotated. Zero is empty. */
struct fz_grouped {
	struct fz_bugs bugs;
	/* By record: NULL unless it is a finding that passes --where. */
	FZ_ARRAY(const struct fz_bug *) bug_of;
	struct fz_spool records;
};

void fz_read_grouped(struct fz_grouped *all, char *const *files);

/* rank.c */

bool fz_bug_is_open(const struct fz_bug *bug);         /* neither known nor dismissed */
const char *fz_why_not_open(const struct fz_bug *bug); /* "known", or its review */
unsigned fz_rank(const struct fz_bug *bug);            /* the lower, the graver */
/* Negative if `a` is more worth a maintainer's time. Open bugs come first. */
int fz_compare_bugs(const struct fz_bug *a, const struct fz_bug *b);
