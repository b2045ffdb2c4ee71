/* Perl-style regular expressions over bytes, in which ^ and $ match at every line. */
#pragma once

#include "core/core.h"

struct fz_span {
	const char *at; /* NULL for a group that took no part */
	size_t len;
};

struct fz_match {
	struct fz_span group[8]; /* the whole match first */
};

struct fz_regex *fz_regex(const char *pattern); /* dies if it is not one; not for threads */
struct fz_regex *fz_try_regex(const char *pattern, const char **flaw); /* or NULL, and why */
/* Finds the first match at or after `*from`, and moves that past it. Both may be NULL. */
bool fz_search(struct fz_regex *regex, const char *text, size_t len, size_t *from,
               struct fz_match *match);
void fz_regex_free(struct fz_regex *regex);
