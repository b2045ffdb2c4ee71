/* What the parts of fz-mine share. Each source of records has a file and one entry point. */
#pragma once

#include "core/pattern.h"
#include "record/record.h"
#include "syntax/syntax.h"

#include <time.h>

struct origin;

struct settings {
	const char *lang;
	struct fz_regex *split, *fixes;
	fz_strings include, labels, unwanted_labels;
	int64_t split_over, max_bytes, limit;
	time_t since; /* 0 for all time */
	bool whole, dirs, text, all, no_comments;
};

extern struct settings settings;

#define MOST_SIDE_BYTES (8 * settings.max_bytes) /* of a header, harness or other side file */

/* output.c */

enum left_out { TOO_LARGE, NOT_PROGRAM, NO_CODE, REPETITIVE, LEFT_OUT_KINDS };

void leave_out(enum left_out why);
bool fits(size_t bytes); /* counts what does not */
bool is_new(struct fz_span key);
/* Any of these may be NULL. --lang stands in for a language that has no name. */
struct fz_record *new_record(const struct fz_language *language, const char *title,
                             const char *text, const char *url);
void emit(struct fz_record *record); /* takes it */
void emit_code(struct fz_record *record, struct fz_span code);
bool wants_more(void);
void note_failed_source(void); /* if nothing was written yet, that is a failure to start */
void summarize(void);

/* read.c */

bool read_text(struct fz_buf *text, const char *path); /* plain or gzip, "-" for stdin; warns */
bool tidy_text(struct fz_buf *text);                   /* no BOM, Unix lines; false if binary */
/* For struct origin. It follows no link below the folder. */
bool read_from_disk(const struct origin *origin, const char *folder, const char *name,
                    struct fz_buf *text);

size_t count_lines(const char *from, const char *to);
/* Whether a record can hold this as a file or as stdin, which must be text. If not, it says so,
 * and that is a failure if the user `named` the test. */
bool can_carry(const char *path, const char *name, const struct fz_buf *text, bool named);

/* paths.c */

const char *suffix_of(const char *path); /* no dot, and no .gz; valid until the next call */
const struct fz_language *language_of(const char *path);
bool has_program_suffix(const char *path); /* of --lang, or else of any known language */
bool is_program_path(const char *path);    /* by --include, else --lang, else a known suffix */
bool is_included(const char *path);
bool is_folder(const char *path);
void list_folder(const char *folder, fz_strings *files, fz_strings *folders); /* appends, sorted */
void list_tree(const char *folder, fz_strings *files);
char *usual_suffix(const fz_strings *files); /* or NULL */

/* split.c */

/* The name is NULL for the whole file. */
typedef void test_taker(struct fz_span code, const char *name, size_t line, const void *data);
/* Gives the tests of a file in order. If there is an `old` version, only those that it lacks. */
void split_tests(struct fz_span text, const struct fz_span *old, const struct fz_language *language,
                 test_taker *take, const void *data);

/* tests.c and suite.c */

/* Where a file of tests is: on a disk, in a commit or in a page. */
struct origin {
	const char *path;
	const char *full_path; /* with all the folders above it, whose names may imply flags */
	bool on_trial;         /* it is a test only if it has the form of some suite */
	bool named;            /* by the user, and not found in a folder or commit */
	bool no_repeats;       /* even of a whole file */
	/* Reads a file if it is there. `folder` is empty or ends with /. */
	bool (*read)(const struct origin *origin, const char *folder, const char *name,
	             struct fz_buf *text);
	/* Begins a record. For all of the file, `label` is empty and `line` is 0. */
	struct fz_record *(*start)(const struct origin *origin, const struct fz_language *language,
	                           const char *label, size_t line);
	void *data;
};

void read_suite_rules(void);           /* the user's, then ours */
bool may_hold_tests(const char *path); /* though its suffix is that of no language */
/* If there is an `old` version of the text, only the tests that it lacks. */
void mine_tests(const struct origin *origin, struct fz_span text, const struct fz_span *old);

/* report.c */

/* An issue, pull request, commit or file, as its source describes it. Strings may be NULL. */
struct report {
	const char *kind, *title, *text, *url;
	const char *state; /* "open" or "closed"; NULL if it is not from a tracker */
	jv labels;         /* an array of strings, if there is a state */
};

time_t parse_time(const char *text);                              /* ISO 8601; -1 if it is not */
const char *since_text(void);                                     /* --since, in that form */
bool is_wanted(const struct report *report, const char *updated); /* by labels and --since */
struct fz_record *report_record(const struct report *report, const struct fz_language *language);
bool is_new_in(const struct report *report, struct fz_span code);
void emit_report(const struct report *report); /* if it has code, or with --all or --text */
/* If it has new code. Give the report with the text of the comment. */
void emit_comment(struct report comment, const char *url);

/* Sources */

void mine_path(const char *path);
void mine_folders(const char *path);
void mine_docs(const char *path);
void mine_git(const char *repository);
void mine_issues(const char *path);
void mine_github(const char *repository);
void mine_gitlab(const char *project);
void mine_bugzilla(const char *search);
