#pragma once

#include "bug/bug.h"
#include "report/report.h"

/* What a person has said of one finding. */
struct label {
	enum fz_review review;
	bool separate; /* it is no duplicate */
};

struct item {
	size_t record; /* its place in the input */
	const struct fz_bug *bug;
	struct fz_hex key; /* names it in the labels file */
	struct label label;
	bool duplicate; /* its `dedup` says so */
	size_t first;   /* the item that stands for its bug */
};

struct review {
	struct fz_grouped input;
	FZ_ARRAY(struct item) items; /* each bug's first, then its duplicates */
	const char *path;            /* of the labels */
	int journal;
	struct fz_buf status; /* what the last key did */
};

extern struct review review;

/* labels.c */
void read_review(char *const *files);
bool save_label(struct item *item, struct label label); /* else see errno */
void apply_label(struct fz_record *record, struct label label);
void write_records(void);

/* terminal.c */

enum { KEY_END = -1, KEY_NONE, KEY_PAGE_UP = 256 }; /* arrows read as hjkl, Page Down as space */

/* None of the text may hold controls other than newline and tab. */
struct screen {
	const char *header, *title, *body, *status, *keys;
	size_t top;  /* the first row of the body to show; drawing keeps it in range */
	size_t page; /* set by drawing: how many rows fit */
};

void open_terminal(void); /* dies if there is none */
void enter_screen(void);
void leave_screen(void);
void draw(struct screen *screen);
int read_key(void); /* KEY_NONE also when the window was resized */

/* session.c */
void run_session(void);
void tell(const char *format, ...) FZ_PRINTF(1, 2); /* sets the status */

/* replay.c */
void prepare_replays(char **given);     /* dies if the target cannot start */
void replay(struct fz_record *finding); /* gives it the new result, and tells of that */
