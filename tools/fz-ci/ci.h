/* What the parts of fz-ci share. Records, and the strings made here, live until it exits. */
#pragma once

#include "compose/compose.h"
#include "core/pattern.h"
#include "record/record.h"

typedef FZ_ARRAY(struct fz_record *) record_list;

#define field(record, path) fz_json_or((record)->json, path, "")

/* policy.c */

enum outcome { PASSED, FAILED, INVALID, SKIPPED, NOT_RUN, OUTCOMES };

struct test {
	const char *id;
	const struct fz_record *record; /* NULL if it has cases but was not listed */
	record_list results;
	size_t counts[OUTCOMES];
};

struct project {
	FZ_ARRAY(struct test) tests;
	size_t listed;         /* of them, which come first */
	struct fz_map numbers; /* by id: a test's index, plus 1 */
	record_list cases, known;
	const char *prefix; /* its folder, from the repository's top */
};

void add_listing(struct project *project, record_list listing); /* after `known` is set */
void add_result(struct project *project, struct fz_record *result);
void cases_to_save(const struct test *test, size_t keep, record_list *due);
void still_known(struct project *project, record_list *known);

/* files.c */

const char *replaced(const char *string, struct fz_pattern *pattern, const char *with);
struct fz_record *record_of(jv object); /* takes it */
void load(record_list *records, const char *path);
void load_known(record_list *known, const char *path);
void store(const char *path, const char *contents); /* whole or not at all */
const char *lines_of(record_list records);          /* valid until the next call */
void save_cases(const struct project *project, const char *folder, size_t keep);

/* tally.c */

struct tally {
	record_list records;
	struct fz_buf table, text; /* in Markdown, and for the terminal */
};

/* Also warns of each test that had no case that could be judged. */
void tally(const struct project *project, struct tally *out);
