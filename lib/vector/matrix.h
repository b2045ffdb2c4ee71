/*
 * The cosines of unit vectors with all earlier ones, a strip of rows at a time, so that no
 * n x n matrix is ever held. The number of threads never changes a result.
 */
#pragma once

#include "core/core.h"

enum { FZ_STRIP = 512 }; /* rows; add this many before asking, and the products are at their best */

/*
 * Dense vectors go to BLAS. For those that are mostly zero, as builtin ones are, `sparse` saves
 * most of the time and memory. Zero threads means one for each core.
 */
struct fz_matrix *fz_matrix_new(size_t dimensions, bool sparse, size_t threads);
void fz_matrix_add(struct fz_matrix *matrix, const float *vector);
/* A cosine for each row before `row`, valid until the next call. Ask in rising order. */
const float *fz_cosines(struct fz_matrix *matrix, size_t row);
/* Starts on the strip of the last FZ_STRIP rows, when those fill one, while more are added. */
void fz_matrix_look_ahead(struct fz_matrix *matrix);
void fz_matrix_free(struct fz_matrix *matrix);
