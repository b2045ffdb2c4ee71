/* The two ways to find a snippet's topic. */
#pragma once

#include "model/model.h"

#define OTHER "other" /* when no topic fits */

/* What is known of a record. `code` is empty for a plain report. */
struct snippet {
	struct fz_buf code;
	const char *lang, *title, *text;
};

/* NULL, or why there is nothing to label. Free `code` either way. */
const char *snippet_of(const struct fz_record *record, struct snippet *snippet);

/* builtin.c. The caller frees the topic, which depends on this snippet alone. */

char *distinctive_construct(const struct snippet *snippet);
char *nearest_topic(const struct snippet *snippet, const fz_strings *topics);

/* ask.c */

/* `examples` is a file of records or NULL, and `topics` may be empty. */
void start_asking(struct fz_model *model, const char *examples, const fz_strings *topics);
void ask_for_topic(struct fz_record *record, const struct snippet *snippet); /* takes the record */

/* main.c */

/* Takes the record and the topic. Without a topic, the record fails with `cause`. */
void write_labelled(struct fz_record *record, char *topic, const struct fz_model *model,
                    const char *cause);
