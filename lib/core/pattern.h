/* Looking at text line by line, through regular expressions that are compiled on first use. */
#pragma once

#include "core/regex.h"

struct fz_pattern {
	const char *source;
	struct fz_regex *regex;
};

#define FZ_PATTERN(name, text) static struct fz_pattern name = { text, NULL }

struct fz_span fz_span_of(const char *string); /* NULL gives an empty one */
struct fz_span fz_buf_span(const struct fz_buf *buf);
struct fz_span fz_span_after(struct fz_span text, struct fz_span part);
bool fz_is_blank(struct fz_span text);
/* Moves the first line of `rest` into `line`, without its newline. False when none is left. */
bool fz_take_line(struct fz_span *rest, struct fz_span *line);
void fz_buf_line(struct fz_buf *buf, struct fz_span line); /* and a newline */
/* Appends lines without the blank ones at both ends, and without the margin that all share. */
void fz_buf_dedented(struct fz_buf *buf, struct fz_span text);

struct fz_regex *fz_compiled(struct fz_pattern *pattern);
bool fz_matches(struct fz_pattern *pattern, struct fz_span text,
                struct fz_match *match); /* or NULL */
/* Replaces every match. In `with`, $1 to $7 stand for groups. */
void fz_substitute(struct fz_buf *text, struct fz_pattern *pattern, const char *with);
