/* For tools that act on whole bugs, and must remember what they did. Failures end the program. */
#ifndef FZ_STORE_H
#define FZ_STORE_H

#include "finding/finding.h"
#include "finding/spool.h"

/* All input, kept until it can be annotated and written in its order. */

struct fz_held {
	/* The bug of each record: NULL unless it is a finding that passes --where. */
	FZ_ARRAY(const struct fz_bug *) records;
	struct fz_bugs bugs;
	/* The rest is private. */
	struct fz_input *in;
	struct fz_filter *where;
	struct fz_spool lines;
};

struct fz_held fz_held_open(char *const *files);
/* Reads on to the next finding, which is then the last of `records`. NULL at the end. */
struct fz_record *fz_hold(struct fz_held *held);
struct fz_record *fz_held_record(const struct fz_held *held, size_t index);
void fz_held_close(struct fz_held *held);

#endif
