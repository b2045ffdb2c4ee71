/*
 * Findings as text: for people, for a model, and as commands that replay them outside fz.
 *
 * Everything in a record is untrusted. The text of commands and views has no control characters
 * but newline and tab, and stays plain text in the format that it is meant for.
 */
#pragma once

#include "bug/finding.h"

/* All that it says, for a model, cut to about `most` bytes. May be empty; the caller frees it. */
char *fz_describe(const struct fz_record *record, size_t most);

/* Replaying. Commands are for sh, fit on one line, and work in a new temporary folder. */

char *fz_program_file(const struct fz_record *finding); /* a harmless name, as in "prog.c" */
/* A command that holds the whole program. NULL without a program or a recorded command. */
char *fz_replay_command(const struct fz_record *finding);
fz_strings fz_recorded_variables(const struct fz_record *finding); /* the target's, as NAME=VALUE */
/* The names of the target's variables that a command cannot set, with spaces between; or NULL. */
char *fz_unrecorded_variables(const struct fz_record *finding);
/* Writes the program into the folder PATH, and the script PATH.sh if it can be replayed. */
bool fz_write_reproducer(const struct fz_record *finding, const char *path);
char *fz_reproducer_command(const char *path);

/* Views: what every format shows of a finding. */

enum fz_part_kind { FZ_PROSE, FZ_CODE, FZ_COMMAND };

struct fz_part {
	enum fz_part_kind kind;
	char *heading, *text; /* the heading is ours; the text has no final newline */
	const char *language; /* or NULL */
};

struct fz_view {
	char *title;       /* one line */
	fz_strings badges; /* ours, as in "crash" and "found 3 times" */
	FZ_ARRAY(struct fz_part) parts;
};

struct fz_view_settings {
	size_t count;           /* of the bug's findings */
	size_t lines;           /* roughly the most in a part */
	size_t longest_command; /* in bytes; a longer one is left out */
	const char *reproducer; /* its path, if one was written */
};

char *fz_title(const struct fz_record *finding);
char *fz_one_line(const char *text, size_t most); /* printable, and cut after `most` bytes */
struct fz_view fz_view(const struct fz_record *finding, struct fz_view_settings settings);
void fz_part_free(struct fz_part *part);
void fz_view_free(struct fz_view *view);

/* A view's badges and parts as plain text. The title is left to the caller. */
void fz_buf_view_text(struct fz_buf *buf, const struct fz_view *view, const char *indent);
/* All of it as Markdown, with a paragraph of ours (or NULL) after the title. */
void fz_buf_view_markdown(struct fz_buf *buf, const struct fz_view *view, const char *paragraph);
/* One line as a Markdown code span, where neither markup nor mentions take effect. */
void fz_buf_code_span(struct fz_buf *buf, const char *line);

struct fz_digits {
	char text[32];
};
struct fz_digits fz_digits(size_t number); /* as in "12,607" */
