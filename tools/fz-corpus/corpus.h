#ifndef CORPUS_H
#define CORPUS_H

#include "run/run.h"

/* folder.c: programs as files, for other fuzzers */

void folder_open(const char *path, bool for_afl); /* with no folder open, nothing is saved */
void folder_save(struct fz_record *record);

/* minimize.c. Gives `keep`, in the order of the input, the records that reach all the edges. */

void minimize(struct fz_runner *runner, struct fz_input *in,
              void (*keep)(struct fz_record *record));

#endif
