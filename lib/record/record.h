/*
 * Records, as in fz-record(5): reading, changing and writing them.
 *
 * A record keeps the line as it was read, and changes only the members that are set or removed,
 * because libjq would round large integers. Look into `json` with the fz_json functions; the
 * strings that they give stay valid until that field changes or the record is freed.
 */
#pragma once

#include "core/core.h"
#include "record/id.h"
#include "record/options.h"
#include "record/program.h"

struct fz_record {
	struct fz_buf line; /* without a newline */
	jv json;
	const char *file; /* where it was read, for messages; or NULL */
	size_t number;
	struct fz_record *next; /* the rest belongs to fz_reserve */
	enum { FZ_LOOSE, FZ_RESERVED, FZ_READY, FZ_DROPPED } place;
};

struct fz_record *fz_record_new(void);
/* NULL if the line is no record; `*cause`, if wanted, then says why and is the caller's to free. */
struct fz_record *fz_record_parse(const char *line, size_t len, char **cause);
void fz_record_free(struct fz_record *record);

const char *fz_get(const struct fz_record *record, const char *path); /* a string, or NULL */
/* Appends the JSON at a path exactly as it stands, or "null". */
void fz_get_raw(const struct fz_record *record, const char *path, struct fz_buf *out);
void fz_set(struct fz_record *record, const char *key, jv value); /* takes the value */
void fz_set_text(struct fz_record *record, const char *key, const char *text);
void fz_set_raw(struct fz_record *record, const char *key, const char *json);
/* Sets KEY if the bytes are UTF-8 and KEY_b64 if not, and removes the other. */
void fz_set_bytes(struct fz_record *record, const char *key, const char *bytes, size_t len);
void fz_remove(struct fz_record *record, const char *key);

/* Sets `error` and makes the exit status 1. A message is shown once, however often it repeats. */
void fz_record_fail(struct fz_record *record, const char *format, ...) FZ_PRINTF(2, 3);
void fz_record_succeed(struct fz_record *record); /* clears this tool's own `error` */

/* Verdicts. Everything from FZ_CRASH on makes a finding. */

enum fz_verdict {
	FZ_OK,
	FZ_REJECTED,
	FZ_SKIPPED,
	FZ_CRASH,
	FZ_HANG,
	FZ_OOM,
	FZ_MISMATCH,
	FZ_VIOLATION,
	FZ_CLAIM,
	FZ_NO_VERDICT, /* none, or none that is known */
};

extern const char *const fz_verdict_names[FZ_NO_VERDICT];
enum fz_verdict fz_verdict_named(const char *name);
enum fz_verdict fz_verdict_of(const struct fz_record *record);
bool fz_is_finding(const struct fz_record *record);

/* What every target gets unless told otherwise, as NAME=VALUE. Ends with NULL. */
extern const char *const fz_default_environment[];

/* jq filters. An error in a filter counts as false, or as null. */

struct fz_filter *fz_filter(const char *option, const char *program); /* dies if it is not one */
bool fz_filter_true(struct fz_filter *filter, jv value);
jv fz_filter_first(struct fz_filter *filter, jv value); /* invalid, with a message, on an error */
void fz_filter_free(struct fz_filter *filter);

/* Reading: the named files or else stdin, plain or gzip. Bad lines are reported and passed over. */

enum fz_reading {
	FZ_ANNOTATE, /* records that fail --where go straight to the output */
	FZ_TRIAGE,   /* so do records that are no findings */
	FZ_CONSUME,  /* records that fail --where are ignored */
	FZ_SIDE,     /* a file that an option names: --where does not apply, and no id is added */
	FZ_FOLLOW,   /* likewise, but it may not exist yet, and never ends */
};

struct fz_input *fz_open(char *const *files, enum fz_reading how); /* dies if one is unreadable */
struct fz_input *fz_open_path(const char *path, enum fz_reading how);
struct fz_record *fz_read(struct fz_input *in);     /* NULL at the end; flushes before it waits */
struct fz_record *fz_read_now(struct fz_input *in); /* NULL also when it would have to wait */
/* For batches that do not hold back a slow stream: NULL rather than wait past `deadline`. */
struct fz_record *fz_read_before(struct fz_input *in, double deadline);
#define FZ_BATCH_SECONDS 0.1 /* to wait for a batch to fill */
bool fz_at_end(const struct fz_input *in);
int fz_input_fd(const struct fz_input *in); /* to poll, after fz_read_now found nothing */
void fz_close(struct fz_input *in);

/* Lends each record of an input, and closes it. Do not leave the loop early. */
#define FZ_EACH_RECORD(record, path) FZ_EACH_IN (record, fz_open_path(path, FZ_SIDE))
#define FZ_EACH_IN(record, input)                                      \
	for (struct fz_input *in = input; in; fz_close(in), in = NULL) \
		for (struct fz_record * record; (record = fz_read(in)); fz_record_free(record))

/*
 * Writing. To keep order while work is in flight, reserve a record's place when it is read:
 * later records then wait behind it until it is written or dropped.
 */

void fz_write(struct fz_record *record); /* takes the record */
void fz_pass(struct fz_record *record);  /* likewise, and adds no id */
void fz_reserve(struct fz_record *record);
void fz_drop(struct fz_record *record); /* frees it, and gives up any place */
bool fz_backlog_full(void); /* so much waits that fz_read_now gives nothing until it drains */
void fz_mute_records(void); /* for --dry-run: neither records nor their failures are shown */
bool fz_records_muted(void);
