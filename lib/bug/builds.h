/* One bug in several builds of its target, as the `versions` field tells of it. */
#pragma once

#include "bug/finding.h"

/* What a build does with a finding's program. Only one that accepts it is good. */
enum fz_conduct { FZ_ACCEPTS, FZ_REJECTS, FZ_FAILS_OTHERWISE, FZ_HAS_BUG };

/* builds.c */

/* Lines and offsets move from build to build, and functions get inlined. */
void fz_drop_positions(struct fz_buf *signature);
/* `other` is the finding's program, run with another build. */
enum fz_conduct fz_conduct_of(const struct fz_record *finding, const struct fz_record *other);

/* range.c */

/* A string is NULL if `versions` does not tell. Numbers are all that they take from a record. */
struct fz_version_range {
	char *words;   /* as in "regression since 15" */
	char *failing; /* as in "15/16", if it is a regression */
	char *working; /* a version that accepts the program */
	bool original; /* but only as it was before reduction */
	size_t age;    /* of a regression: how many of the versions have it; else 0 */
};

struct fz_version_range fz_range_of(const struct fz_record *finding);
void fz_range_free(struct fz_version_range *range);
