/*
 * Rulings, as in fz-dedup(1): each finding against those before it, by the keys of evidence.h, by
 * cause and by vector. What is left may go to a judge, which is the caller's. This needs BLAS.
 *
 * Findings go in order through fz_admit, fz_decide and fz_write_ruling. Admit many before deciding
 * on them, since the products are far quicker that way; no ruling depends on how many.
 */
#pragma once

#include "bug/cause.h"
#include "bug/evidence.h"
#include "bug/space.h"

enum { FZ_NEAREST = 10, FZ_MOST_RELATED = 3 };

/* A known record, or a finding that no key tied to an earlier one. */
struct fz_seen {
	struct fz_id *id;
	char *description;    /* for the judge */
	struct fz_seen *same; /* the earlier one that this turned out to be */
	bool undecided;       /* set by the judge, while `same` must not be relied on */
	/* The rest is private. */
	size_t row;
	uint64_t signature;
	bool by_vector, by_cause;
	struct fz_site site;    /* of a fault */
	struct fz_clues *clues; /* or NULL */
	struct fz_seen *other;  /* the first with its signature that it does not explain */
	struct fz_check check;  /* zero unless it was loaded and has yet to be met again */
	/* Of several matches, the highest counts. A regression that was shown once is open. */
	enum fz_state { FZ_SEEN, FZ_CLOSED, FZ_OPEN } state;
	char *known; /* what to say about a known record, as JSON */
};

struct fz_neighbour {
	struct fz_seen *seen;
	float cosine;
	char *why; /* if it is near by cause */
};

/* What is decided about one finding. Start with only `record`. */
struct fz_decision {
	struct fz_record *record;
	struct fz_seen *own; /* NULL if a key settled it */
	enum fz_ruling answer;
	struct fz_seen *match;
	const char *by;
	char *why;    /* in words, where `by` does not say it all */
	float cosine; /* when it is by vector */
	/* Nearest first: FZ_NEAREST bugs, and the undecided among them. */
	FZ_ARRAY(struct fz_neighbour) nearest;
	/* The rest is private. */
	FZ_ARRAY(struct fz_neighbour) related;    /* by cause */
	struct fz_seen *hints[FZ_BY_SYMPTOM + 1]; /* by its weak keys */
	struct fz_seen *unlike;                   /* has its signature, but does not explain it */
	bool reviewed;                            /* a person has ruled that it is no duplicate */
};

struct fz_dedup {
	struct fz_trust trust;
	bool by_cause, keep_rulings;
	double threshold;  /* negative for the embedding model's own */
	const char *judge; /* its name */
	char *(*describe)(const struct fz_record *record); /* NULL without a judge */
	/* The rest starts as zero. */
	FZ_ARRAY(struct fz_seen *) seen;
	struct fz_map by_key, loaded_ids;
	struct fz_space space;
};

/* Takes a finding as seen before all the rest: a known one, or else one of an earlier part. */
void fz_load_seen(struct fz_dedup *dedup, struct fz_record *finding, bool known);
void fz_admit(struct fz_dedup *dedup, struct fz_decision *decision);
bool fz_decide(struct fz_dedup *dedup, struct fz_decision *decision); /* false: ask the judge */
void fz_find_nearest(struct fz_dedup *dedup, struct fz_decision *decision);
/* Rules that it is a duplicate. Every merge goes through here, and `by` is its reason. */
void fz_merge(struct fz_decision *decision, struct fz_seen *with, const char *by);
/* Sets the record's `dedup`, once it and all earlier findings are settled, and frees the rest. */
void fz_write_ruling(const struct fz_dedup *dedup, struct fz_decision *decision);
