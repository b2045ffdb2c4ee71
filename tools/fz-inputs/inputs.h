/*
 * What the parts of fz-inputs share.
 *
 * An input never passes through libjq, which would round 2^63 and refuse a lone surrogate. It is
 * kept as JSON text in ASCII without spaces, and a value is a pointer to its start in such text.
 */
#pragma once

#include "model/model.h"

/* value.c */

enum type { NONE, BOOLEAN, INTEGER, REAL, STRING, ARRAY, OBJECT };

/*
 * Replaces `json` with the literal that the text starts with, and gives the bytes that it took, or
 * 0 if there is none. Reads JSON, NaN, Infinity, and literals as Python and JavaScript spell them.
 */
size_t read_value(struct fz_buf *json, const char *text, size_t len);
enum type type_of(const char *value);
size_t length_of(const char *value);
/* The items of an array, or the keys and values of an object in turn. NULL after the last. */
const char *first_item(const char *value);
const char *next_item(const char *item);
const char *member(const char *object, const char *key); /* its value, or NULL */
char *member_text(const char *literal, const char *key); /* likewise, as a copy to be freed */

/* main.c */

extern struct settings {
	struct fz_model *model; /* NULL for builtin */
	int64_t seed, total, max_size, max_tokens;
	double seconds, temperature, deadline;
	bool echo;
} given;

/* tests.c */

struct test {
	struct fz_record *record;
	const char *id, *source, *lang;
	fz_strings keys;  /* as far as they are known */
	fz_strings seeds; /* inputs to vary: the plain examples, then the saved cases */
	size_t examples;
	FZ_ARRAY(double) numbers; /* the constants in its source */
	fz_strings strings;       /* likewise, as between the quotes in JSON */
	struct fz_map seen;
	size_t wanted, made;
};

typedef FZ_ARRAY(struct test) test_list;

void read_tests(test_list *tests, char **files);
/* Writes the case unless it is a repeat. The rationale is a JSON string. */
bool write_case(struct test *test, const char *input, const char *rationale);
extern size_t cases_written;

/* source.c */

/* The example, with a value for each key that it lacks; NULL without keys. It lasts. */
char *complete_example(const struct test *test, const char *example);
void find_constants(struct test *test);

/* vary.c and ask.c */

void vary_inputs(test_list *tests);
void ask_for_inputs(test_list *tests);
