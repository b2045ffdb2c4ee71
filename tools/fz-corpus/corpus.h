#pragma once

#include "run/run.h"

/* folder.c: programs as files, for other fuzzers */

void folder_open(const char *path, bool for_afl);
void keep(struct fz_record *record); /* saves it in any open folder, and writes it */

/* minimize.c. Keeps, in the order of the input, the records that reach all the edges. */

void minimize(struct fz_runner *runner, struct fz_input *in);
