/* Tables of regular expressions that say how to read a format. See fz-suites(5). */
#pragma once

#include "core/pattern.h"

enum verb {
	IF,
	SUFFIX,
	NOTE,
	PARTS,
	REVISIONS,
	ONLY,
	FLAGS,
	REWRITE,
	EDIT,
	BLANK,
	NOISE,
	TRIM,
	WHOLE,
	FEW,
	SKIP,
	FAILS,
	LANG,
	EXT,
	STDIN,
	TEXT,
	SIDE_FILE,
	PREFIX,
	PRELUDE,
};

struct rule {
	enum verb verb;
	struct fz_pattern pattern;
	const char *with; /* what follows "=>" */
};

typedef FZ_ARRAY(struct rule) rule_list;

/* Adds a table's rules, and dies if one is wrong. `path` is NULL for a table of ours. */
void read_rules(rule_list *rules, const char *table, const char *path);
/* Appends `with`, in which $1 to $7 stand for the groups. */
void expand(struct fz_buf *text, const char *with, const struct fz_match *match);

/* Stands for a line that was taken out, so that later ones keep their numbers. No text has a CR. */
#define GAP "\r\n"

/* Takes out each match, unless its $1 lists `revision`, and leaves a gap for each line. */
void take_out(struct fz_buf *text, struct rule *rule, const char *revision);

/* Declares `match`, and visits each one in the text. */
#define EACH_MATCH(match, rule, text)                                                           \
	for (size_t from = 0, once = 1; once; once = 0)                                         \
		for (struct fz_match match; fz_search(fz_compiled(&(rule)->pattern), (text).at, \
		                                      (text).len, &from, &match);)
