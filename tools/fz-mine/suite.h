/* A test of a suite, as the rules in suites.txt read it. */
#pragma once

#include "mine.h"
#include "rules.h"

/* One of the files that an archive holds. */
struct part {
	char *name;
	struct fz_span text;
	size_t line; /* of its marker */
};

typedef FZ_ARRAY(struct part) part_list;

struct test {
	const struct origin *origin;
	const part_list *parts;  /* of its archive, or NULL */
	const struct part *part; /* which of them it is */
	const char *revision;    /* or NULL */
	struct fz_buf notes;     /* its path on one line, then the text that holds its directives */
	struct fz_buf code, options;
	struct fz_buf prelude; /* what goes before its code */
	struct fz_buf lang, ext, input, text;
	FZ_ARRAY(struct rule *) file_rules, trim_rules;
	bool whole, few, fails;
};

/* suite.c */

typedef void test_visitor(const struct test *test, void *data);
void read_tests(const struct origin *origin, struct fz_span text, test_visitor *visit, void *data);

/* beside.c */

jv side_files(const struct test *test, struct fz_span code); /* those that this code needs */
void add_prelude(struct test *test, const char *name);
