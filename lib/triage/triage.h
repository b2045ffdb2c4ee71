/* What a finding says, as the triage tools see it. */
#ifndef FZ_TRIAGE_H
#define FZ_TRIAGE_H

#include "vector/vector.h"

const char *fz_signature(const struct fz_record *record); /* NULL if there is none */
/* The same, but NULL too if it names a mere symptom, such as a hang, that many bugs can share. */
const char *fz_telling_signature(const struct fz_record *record);
/* NULL also for a builtin summary, which only repeats the start of the finding. */
const char *fz_written_summary(const struct fz_record *record);

/* All that it says, for a model, cut to about `most` bytes. May be empty; the caller frees it. */
char *fz_describe(const struct fz_record *record, size_t most);
/* The builtin vector of its written summary, or else of all that it says. False if that is zero. */
bool fz_finding_vector(const struct fz_record *record, fz_vector *vector);

/* As fz_read, but gives NULL rather than wait past `deadline`. This is how to gather a batch. */
struct fz_record *fz_read_before(struct fz_input *in, double deadline);

#endif
