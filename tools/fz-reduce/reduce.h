/* Shrinking a text while some test holds of it. */
#pragma once

#include "run/run.h"
#include "syntax/syntax.h"

/* search.c: trying smaller texts, several at once */

struct search {
	struct fz_runner *runner;
	size_t jobs;
	double deadline;
	enum fz_verdict verdict;     /* FZ_NO_VERDICT until any finding sets it */
	const char *signature;       /* NULL if any will do */
	struct fz_record *candidate; /* a copy of the record, to put texts into */
	struct fz_program *program;  /* the smallest so far */
	struct fz_map failed;        /* programs that were tried in vain */
	bool saw_flaky;
	char *run;   /* its `run` field */
	char *found; /* and its signature */
};

/* The nth program to try in place of the present one. NULL when there are no more. */
typedef struct fz_program *proposer(void *data, size_t nth, const struct fz_program *present);

/* Tries proposals in order from `*nth`, and adopts the first that holds. False if none does. */
bool adopt_first(struct search *search, proposer *propose, void *data, size_t *nth);

/* edits.c. Each lister adds its edits to the pass, in the order of the text. */

enum { SHORT_PROGRAM = 2048 }; /* bytes */

/* Bytes from start to end give way to `with`. */
struct edit {
	const char *start, *end, *with;
	size_t len;
};

struct pass {
	struct fz_syntax syntax; /* of the present program */
	FZ_ARRAY(struct edit) edits;
	fz_strings texts; /* that edits point into */
	size_t chunk;     /* edits that are tried together */
};

typedef void lister(struct pass *pass);

lister list_lines, list_bytes, list_gaps, list_top_statements, list_statements, list_bodies,
	list_items, list_unwrappings, list_runs, list_simpler_values, list_words_in_strings;

void add_edit(struct pass *pass, const char *start, const char *end, const char *with, size_t len);

/* passes.c */

void shrink(struct search *search, const struct fz_language *language);
