/*
 * Findings as rows of vectors, for dedup.h. Each has a builtin one, so that all can still be
 * compared when one turns up without a vector from the same model as the rest.
 */
#pragma once

#include "bug/finding.h"
#include "vector/matrix.h"

/* Zero is empty. All of it is private. */
struct fz_space {
	struct {
		struct fz_matrix *matrix;
		fz_vector last_read;
	} builtin, given;
	char *model; /* of the first vector */
	size_t dimensions;
	bool mixed;
};

const fz_vector *fz_space_read(struct fz_space *space, struct fz_record *finding); /* or NULL */
void fz_space_add(struct fz_space *space); /* the one last read becomes the next row */
const float *fz_space_cosines(struct fz_space *space, size_t row); /* as fz_cosines */
const char *fz_space_model(const struct fz_space *space);
/* The cosine at which two findings are one bug. `wanted` is negative for the model's own. */
double fz_space_threshold(const struct fz_space *space, double wanted);
