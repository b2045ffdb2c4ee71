/*
 * Unit vectors: made from text without a model, and stored in records. Only what matrix.h
 * declares needs BLAS.
 */
#pragma once

#include "record/record.h"

typedef FZ_ARRAY(float) fz_vector;

bool fz_normalize(float *vector, size_t len); /* false if it is zero or not finite */

/*
 * The builtin method hashes each distinct term to a signed place, so a vector depends on its own
 * text alone. Start with fz_builtin_clear, add each field, then normalize. A field adds a vector
 * whose length is `weight`, or nothing if it is NULL or has no terms.
 *
 * Records store these vectors under the name "builtin": another method needs another name.
 */

enum { FZ_BUILTIN_DIMENSIONS = 2048 };

void fz_builtin_clear(fz_vector *vector);
void fz_builtin_add(fz_vector *vector, const char *text, float weight); /* its words */
/* Pairs of neighbouring tokens, which tell apart programs that use the same words. */
void fz_builtin_add_tokens(fz_vector *vector, const char *code, size_t len, float weight);

/* The `embedding` and `embedding_model` fields. */

/* Reads and normalizes the record's vector. If that is not usable, fails the record. */
bool fz_embedding_of(struct fz_record *record, fz_vector *vector);
const char *fz_embedding_model(const struct fz_record *record); /* or "an unnamed model" */
jv fz_embedding_value(const float *vector, size_t len);
