/* The fields of a finding that several tools must read alike. All of them are untrusted. */
#pragma once

#include "vector/vector.h"

/* The `review` field. Everything from FZ_BAD on dismisses a finding. */

enum fz_review { FZ_UNREVIEWED, FZ_GOOD, FZ_BAD, FZ_FALSE_POSITIVE, FZ_OUT_OF_SCOPE };

extern const char *const fz_review_names[FZ_OUT_OF_SCOPE + 1];
enum fz_review fz_review_named(const char *name);

/* The `dedup` field. */

enum fz_ruling { FZ_NO, FZ_UNSURE, FZ_YES };

extern const char *const fz_ruling_names[FZ_YES + 1];
bool fz_ruling_is(const struct fz_record *record, enum fz_ruling ruling);

/* The other fields. A string that is missing or blank is NULL. */

const char *fz_filled(const char *text);
bool fz_field_is(const struct fz_record *record, const char *path, const char *text);
const char *fz_signature(const struct fz_record *record);
/* NULL too if it names a mere symptom, such as a hang or a bare signal, that many bugs share. */
const char *fz_specific_signature(const struct fz_record *record);
/* NULL too for a builtin summary, which only repeats the start of the finding. */
const char *fz_written_summary(const struct fz_record *record);
uint64_t fz_hash_at(const struct fz_record *record, const char *path); /* of a string, or else 0 */
/* As fz_warn_once, at the record's file and line. */
void fz_warn_about(const struct fz_record *record, const char *message);
/* Warns of a `verdict`, `review` or `dedup.duplicate` that means nothing, and then gives false. */
bool fz_check_spelling(const struct fz_record *record);

/* Where a crash happened. Each is a hash, or 0 if it is not known. */

struct fz_site {
	uint64_t build, place;
};

struct fz_site fz_site_of(const struct fz_record *record);
bool fz_sites_differ(struct fz_site one, struct fz_site other); /* they can only in one build */
bool fz_is_memory_fault(const struct fz_record *record);
bool fz_names_a_line(const char *failure); /* of the target's source */

/* All that a finding says, for a model to read or to compare as a vector. */

enum fz_text {
	FZ_VERDICT,
	FZ_TITLE,
	FZ_REPORT,
	FZ_SIGNATURE,
	FZ_STACK,
	FZ_OUTPUT,
	FZ_OTHER_OUTPUTS,
	FZ_PROGRAM, /* with its input and files */
};

struct fz_buf fz_finding_text(const struct fz_record *record, enum fz_text which);
/* The builtin vector of its written summary, or else of all that it says. False if that is zero. */
bool fz_finding_vector(const struct fz_record *record, fz_vector *vector);
