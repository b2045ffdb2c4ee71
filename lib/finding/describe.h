/* All that a finding says, as text for a model or as a vector. */
#ifndef FZ_DESCRIBE_H
#define FZ_DESCRIBE_H

#include "finding/finding.h"
#include "vector/vector.h"

/* Cut to about `most` bytes. May be empty; the caller frees it. */
char *fz_describe(const struct fz_record *record, size_t most);
/* The builtin vector of its written summary, or else of all that it says. False if that is zero. */
bool fz_finding_vector(const struct fz_record *record, fz_vector *vector);

#endif
