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

/*
 * A copy with no private path or user name, except in the program. Its commands keep the last name
 * of each such path, and `run.needs` lists those.
 */
struct fz_record *fz_public_record(const struct fz_record *finding);
#define FZ_OWN_PARTS "-B{folder}" /* there, for -B with the target's own folder */

/* Replaying. Commands are for sh, fit on one line, and work in a new temporary folder. */

char *fz_program_file(const struct fz_record *finding); /* a harmless name, as in "prog.c" */
/* A command that holds the whole program. NULL without a program or a recorded command. */
char *fz_replay_command(const struct fz_record *finding);
/* Of a public record: lines that do the same in the current folder, with the target on PATH. */
char *fz_paste_command(const struct fz_record *finding);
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
	const char *name;     /* by which a tracker's form places it, or NULL */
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
	bool public;            /* of a public record, for readers on other machines */
};

char *fz_title(const struct fz_record *finding);
char *fz_one_line(const char *text, size_t most);   /* printable, and cut after `most` bytes */
char *fz_validity(const struct fz_record *finding); /* a sentence of ours on its program, or NULL */
struct fz_view fz_view(const struct fz_record *finding, struct fz_view_settings settings);
void fz_part_free(struct fz_part *part);
void fz_view_free(struct fz_view *view);

/* A view's badges and parts as plain text. The title is left to the caller. */
void fz_buf_view_text(struct fz_buf *buf, const struct fz_view *view, const char *indent);
/* All of it as Markdown, with a paragraph of ours (or NULL) after the title. */
void fz_buf_view_markdown(struct fz_buf *buf, const struct fz_view *view, const char *paragraph);
void fz_buf_part_markdown(struct fz_buf *buf, const struct fz_part *part); /* no last newline */
/* One line as a Markdown code span, where neither markup nor mentions take effect. */
void fz_buf_code_span(struct fz_buf *buf, const char *line);

/* Issues: a bug as Markdown in the form that its tracker asks for; see fz-profile(5). */

struct fz_issue {
	char *title, *body;      /* both fit GitHub, and the body would as a comment too */
	char *search, *explorer; /* addresses, or NULL */
	bool in_form;
};

struct fz_issue_settings {
	size_t count;
	const char *fingerprint;
};

struct fz_issue fz_issue(const struct fz_record *finding, struct fz_issue_settings settings);
void fz_issue_free(struct fz_issue *issue);
void fz_buf_issue(struct fz_buf *buf, const struct fz_issue *issue); /* its title, then its body */
bool
fz_may_be_vulnerability(const struct fz_record *finding); /* a memory fault, not a compiler's */
const char *fz_security_policy(const struct fz_record *finding); /* an address, or NULL */

struct fz_digits {
	char text[32];
};
struct fz_digits fz_digits(size_t number); /* as in "12,607" */
