/* What lib/report keeps to itself about trackers' forms; see fz-profile(5). */
#pragma once

#include "report/report.h"

/* form.c */

jv fz_form_of(const struct fz_record *finding); /* borrowed; null if its target names none */
/* The first of the form's rules at `key` that matches the text gives the result. Else NULL. */
char *fz_by_rules(jv form, const char *key, const char *text);
/*
 * Fills each template at `key`, and leaves out those that name something missing. A fact is put
 * in as it is. A part becomes a code block if it has a line to itself, and a code span if not.
 */
void fz_buf_filled(struct fz_buf *buf, jv form, const char *key, const char *separator, jv facts,
                   const struct fz_view *view);

/* facts.c */

/* Of a public record, as Markdown that is safe to show. */
jv fz_facts_of(const struct fz_record *finding, jv form);
char *fz_form_title(const struct fz_record *finding, jv form);
char *fz_search_link(const struct fz_record *finding); /* this and the next may be NULL */
char *fz_explorer_link(const struct fz_record *finding);

/* render.c */

void fz_buf_code_block(struct fz_buf *buf, const struct fz_part *part);
