/* The files that fz-run keeps beside its output. */
#pragma once

#include "run/run.h"

/* corpus.c: --keep. With no corpus open, nothing is wanted. */

void corpus_open(const char *corpus, bool has_coverage);
bool corpus_wants(const struct fz_record *record, const struct fz_result *result);
void corpus_add(struct fz_record *record, const struct fz_result *result);

/* totals.c: --stats, progress, and the notice that everything was rejected */

void totals_open(const char *stats);
void totals_add(const struct fz_result *result);
void totals_close(void);
