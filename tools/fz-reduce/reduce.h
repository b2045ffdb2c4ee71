/* Shrinking a program while it stays the same bug. */
#pragma once

#include "run/run.h"
#include "syntax/syntax.h"

/* search.c: trying other programs, several at once */

/* A program that shows the bug. */
struct version {
	struct fz_program *program;
	enum fz_verdict verdict;
	char *run;     /* its `run` field */
	size_t errors; /* that came before its crash */
	bool replayed, flaky;
};

struct search {
	struct fz_runner *runner;
	size_t jobs;
	double deadline;
	char *label; /* for the line of progress */
	struct version best;
	/* The rest is private. */
	struct version sure;         /* to fall back on */
	struct fz_record *candidate; /* a copy of the finding, to put programs into */
	struct fz_map failed;        /* programs that were tried in vain */
	enum fz_verdict verdict;     /* FZ_NO_VERDICT if any finding will do */
	char *signature, *site;      /* NULL if any will do */
	double replays, repeats;     /* of all versions */
	size_t runs;
	bool flaky;
	bool hasty; /* most candidates get only a glance */
};

/* False if the finding does not show again. */
bool begin_search(struct search *search, const struct fz_record *finding);
/* Replays the best. If it fails, an earlier one is the best, and the search grows more careful. */
bool confirm_best(struct search *search);
void end_search(struct search *search);
bool has_time(const struct search *search); /* and no signal has come */

/* The nth program to try in place of the present one. NULL when there are no more. */
typedef struct fz_program *proposer(void *data, size_t nth, const struct fz_program *present);

/* Tries proposals in order from `*nth`, and adopts the first that holds. False if none does. */
bool adopt_first(struct search *search, proposer *propose, void *data, size_t *nth);

/* edits.c. Each lister adds its edits to the pass, in the order of the text. */

enum { SHORT_PROGRAM = 2048, MEDIUM_PROGRAM = 8192 }; /* bytes */

/* Bytes from start to end give way to `with`. */
struct edit {
	const char *start, *end;
	struct fz_span with;
};

typedef FZ_ARRAY(struct edit) edits;

struct pass {
	struct fz_syntax syntax; /* of the present program */
	edits edits;
	fz_strings texts; /* that edits point into */
	size_t chunk;     /* edits that are tried together */
};

typedef void lister(struct pass *pass);

lister list_lines, list_bytes, list_gaps, list_top_statements, list_statements, list_items,
	list_operands, list_unwrappings, list_runs, list_simpler_values, list_words_in_strings;

struct edit cut_of(const struct fz_syntax *syntax, size_t start, size_t end); /* of tokens */
size_t past_item(const struct fz_syntax *syntax, size_t at);
/* Leaves out edits that are not within the text, or are inside an earlier one. */
struct fz_buf edited(struct fz_span text, const struct edit *all, size_t count);

/* definitions.c: edits of a definition together with its uses, each as one of the whole text */

lister list_bodies, list_inlinings, list_parameters;

/* names.c and layout.c. Their data is the syntax of the present program. */

proposer propose_name, propose_layout;

/* passes.c */

void shrink(struct search *search, const struct fz_language *language);
