/* What the parts of fz-ci share. Records, and the strings made here, live until it exits. */
#pragma once

#include "compose/compose.h"
#include "core/pattern.h"
#include "record/record.h"

typedef FZ_ARRAY(struct fz_record *) record_list;

#define field(record, path) fz_json_or((record)->json, path, "")

/* policy.c */

enum outcome { PASSED, FAILED, INVALID, SKIPPED, NOT_RUN, DOUBTFUL, OUTCOMES };

struct test {
	const char *id;
	const struct fz_record *record; /* NULL if it has cases but was not listed */
	const struct fz_record *guess;  /* fz-inputs' plain input, for keys of unknown type */
	record_list proposed, results;  /* the first are a model's inputs */
	size_t counts[OUTCOMES], searched;
	bool search_passed; /* some input did */
};

struct project {
	FZ_ARRAY(struct test) tests;
	size_t listed;         /* of them, which come first */
	struct fz_map numbers; /* by id: a test's index, plus 1 */
	record_list cases, known;
	const char *prefix; /* its folder, from the repository's top */
};

struct test *test_named(struct project *project, const char *id); /* adds one if need be */
void add_listing(struct project *project, record_list listing);   /* after `known` is set */
void add_result(struct project *project, struct fz_record *result);
/* One result for each signature. As a case, a hang or a crash would stop a plain test run. */
record_list best_of_each(const struct test *test, enum outcome outcome, bool as_case);
void cases_to_save(const struct test *test, size_t keep, record_list *due);
void still_known(struct project *project, record_list *known);

/* search.c */

bool can_search(const struct test *test);
void search_requests(struct project *project, jv plan, record_list guesses, record_list *requests);
/* Adds to the cases; and to `again` a request, if the search should start over. */
void add_search(struct project *project, const struct fz_record *result, record_list *again);

/* doubts.c */

void open_doubts(const struct project *project, record_list dismissed, record_list *doubts);
void describe_doubts(record_list doubts, struct fz_buf *out);
void choose_doubts(record_list *doubts, fz_strings ids, record_list *chosen);

/* files.c */

const char *printable(const char *untrusted);
const char *last_told(const char *output, const char *name); /* in a line "name: text"; or NULL */
const char *replaced(const char *string, struct fz_pattern *pattern, const char *with);
struct fz_record *record_of(jv object); /* takes it */
void load(record_list *records, const char *path);
void load_known(record_list *known, const char *path);
void store(const char *path, const char *contents); /* whole or not at all */
const char *lines_of(record_list records);          /* valid until the next call */
void save_case(struct fz_record *one, const char *folder);
void save_cases(const struct project *project, const char *folder, size_t keep);

/* tally.c */

struct tally {
	record_list records;
	struct fz_buf table, text; /* in Markdown, and for the terminal */
};

/* Also warns of each test that had no case that could be judged. */
void tally(const struct project *project, struct tally *out);
