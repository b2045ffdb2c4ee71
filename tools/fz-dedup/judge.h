#pragma once

#include "bug/dedup.h"
#include "model/model.h"

/* A finding on its way from the input to the output. */
struct finding {
	struct fz_decision decision;
	bool settled;
	struct finding *next;
};

extern struct fz_model *judge_model; /* NULL is builtin */

char *describe(const struct fz_record *record);
/* Settles the finding: at once if it is the first, and else just before a call of `answered`. */
void judge(struct fz_dedup *dedup, struct finding *finding, void (*answered)(void));
