/* Rules that write text, as in the calls.txt of fz-profile(5): each is a name and its choices. */
#pragma once

#include "core/pattern.h"

void check_rules(const char *text, const char *path); /* dies at a line that add_rules would skip */
void add_rules(struct fz_span text);                  /* they point into the text */
/* From now on, no rule or choice is added that matches one of this rule's choices. */
void deny_by_rule(const char *name);
void keep_rules(void);   /* those so far are there for good */
void forget_rules(void); /* all that were added since */
bool has_rule(const char *name);

/* Appends a choice of the rule and a newline, as call `number`. False if it could not be filled. */
bool write_rule(struct fz_buf *out, const char *name, size_t number, struct fz_random *random);
