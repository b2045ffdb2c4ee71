/*
 * Findings: their fields, and how they are grouped into bugs, shown, and replayed outside fz.
 *
 * Everything in a record is untrusted. The text of commands and views has no control characters
 * but newline and tab, and stays plain text in the format that it is meant for.
 */
#ifndef FZ_FINDING_H
#define FZ_FINDING_H

#include "record/record.h"

/* The `review` field. Everything from FZ_BAD on dismisses a finding. */

enum fz_review { FZ_UNREVIEWED, FZ_GOOD, FZ_BAD, FZ_FALSE_POSITIVE, FZ_OUT_OF_SCOPE };

extern const char *const fz_review_names[FZ_OUT_OF_SCOPE + 1];
enum fz_review fz_review_named(const char *name);

/* The `dedup` field. */

enum fz_ruling { FZ_NO, FZ_UNSURE, FZ_YES };

extern const char *const fz_ruling_names[FZ_YES + 1];
bool fz_ruling_is(const struct fz_record *record, enum fz_ruling ruling);
void fz_original_id(const struct fz_record *record, struct fz_buf *out); /* `of`, as written */

/* The other fields. A string that is missing or blank is NULL. */

static inline const char *
fz_filled(const char *text)
{
	return text && text[strspn(text, " \t\n\v\f\r")] ? text : NULL;
}

const char *fz_signature(const struct fz_record *record);
/* NULL too if it names a mere symptom, such as a hang, that many bugs can share. */
const char *fz_telling_signature(const struct fz_record *record);
/* NULL too for a builtin summary, which only repeats the start of the finding. */
const char *fz_written_summary(const struct fz_record *record);
/* As fz_warn_once, at the record's file and line. */
void fz_warn_about(const struct fz_record *record, const char *message);
/* Warns of a `verdict`, `review` or `dedup.duplicate` that means nothing, and then gives false. */
bool fz_check_spelling(const struct fz_record *record);

/* As fz_read, but gives NULL rather than wait past `deadline`. This is how to gather a batch. */
struct fz_record *fz_read_before(struct fz_input *in, double deadline);

/*
 * Grouping. `dedup` decides where it is present. Elsewhere equal signatures are one bug, unless
 * they name only a symptom, as that of a hang does.
 */

struct fz_bug {
	struct fz_hex fingerprint; /* the same in every run, if the signature names a place */
	size_t index;              /* in fz_bugs.all */
	size_t count;
	enum fz_verdict verdict;
	enum fz_review review;
	bool known;                /* it duplicates a finding that is not in the input */
	bool reproduced;           /* the example did */
	bool filed, misspelt;      /* one of its findings was */
	const struct fz_bug *like; /* an earlier one, with which it shares only a symptom */
	/* The rest is private. */
	char *first, *example; /* lines; there is no example while the first is the best */
	uint64_t signature, badness;
	bool headless; /* its original may be yet to come */
};

struct fz_bugs {
	FZ_ARRAY(struct fz_bug *) all; /* in order of discovery */
	struct fz_map by_id, by_identity, by_signature, fingerprints;
};

/* Gives the finding's bug. The record loses its embedding, which would only fill memory. */
struct fz_bug *fz_bugs_add(struct fz_bugs *bugs, struct fz_record *finding);
void fz_bugs_free(struct fz_bugs *bugs);
/* The bug's first finding, with the program and run of its smallest member that reproduces. */
struct fz_record *fz_bug_record(const struct fz_bug *bug);
bool fz_bug_is_open(const struct fz_bug *bug); /* neither known nor dismissed */
const struct fz_bug *fz_bug_with_id(const struct fz_bugs *bugs, jv id); /* or NULL */
/* Whether other bugs may have its signature: it is a mere symptom, or a person said so. */
bool fz_shares_signature(const struct fz_record *finding);

/* Replaying. Commands are for sh, fit on one line, and work in a new temporary folder. */

char *fz_program_file(const struct fz_record *finding); /* a harmless name, as in "prog.c" */
/* A command that holds the whole program. NULL without a program or a recorded command. */
char *fz_replay_command(const struct fz_record *finding);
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
char *fz_one_line(const char *text, size_t most);  /* printable, and cut after `most` bytes */
char *fz_shown_id(const struct fz_record *record); /* of a string or a number alike */
struct fz_view fz_view(const struct fz_record *finding, struct fz_view_settings settings);
void fz_part_free(struct fz_part *part);
void fz_view_free(struct fz_view *view);

/* Writing a view's badges and parts. The title is left to the caller. */

void fz_buf_view_text(struct fz_buf *buf, const struct fz_view *view, const char *indent);
void fz_buf_view_markdown(struct fz_buf *buf, const struct fz_view *view);
/* One line as a Markdown code span, where neither markup nor mentions take effect. */
void fz_buf_code_span(struct fz_buf *buf, const char *line);

struct fz_digits {
	char text[32];
};
struct fz_digits fz_digits(size_t number); /* as in "12,607" */

#endif
