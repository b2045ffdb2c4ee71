/* Shrinking a text while some test holds of it. */
#ifndef REDUCE_H
#define REDUCE_H

#include "run/run.h"
#include "text/text.h"

/* search.c: trying smaller texts, several at once */

struct search {
	struct fz_runner *runner;
	size_t jobs;
	double deadline;
	enum fz_verdict verdict;     /* FZ_NO_VERDICT until any finding sets it */
	const char *signature;       /* NULL if any will do */
	struct fz_record *candidate; /* a copy of the record, to put texts into */
	struct fz_program program;   /* the smallest so far */
	struct fz_map failed;        /* programs that were tried in vain */
	bool saw_flaky;
	char *run;   /* its `run` field */
	char *found; /* and its signature */
};

/* Puts the nth smaller program in `out`, a copy of the present one. False when there are no more.
 */
typedef bool proposer(void *data, size_t nth, struct fz_program *out);

/* Tries proposals in order from `*nth`, and adopts the first that holds. False if none does. */
bool adopt_first(struct search *search, proposer *propose, void *data, size_t *nth);

/* passes.c */

void shrink(struct search *search, const struct fz_language *language);

#endif
