/* For tools that act on whole bugs: all input, kept until it can be annotated and written. */
#ifndef FZ_GROUPED_H
#define FZ_GROUPED_H

#include "bug/bug.h"
#include "record/spool.h"

/* Zero is empty. */
struct fz_grouped {
	struct fz_bugs bugs;
	/* By record: NULL unless it is a finding that passes --where. */
	FZ_ARRAY(const struct fz_bug *) bug_of;
	struct fz_spool records;
};

void fz_read_grouped(struct fz_grouped *all, char *const *files);

#endif
