/*
 * A record's id. Users choose ids, so one may be any JSON, such as a number that libjq would
 * round. Only these functions read, compare and write them.
 */
#pragma once

#include "core/core.h"

struct fz_record;
struct fz_id;

void fz_ensure_id(struct fz_record *record); /* fz_read and fz_write do this */

struct fz_id *fz_id_of(const struct fz_record *record);
/* One that the record refers to, as at "dedup.of" or "gen.parents.0". Null if there is none. */
struct fz_id *fz_id_at(const struct fz_record *record, const char *path);
void fz_id_free(struct fz_id *id); /* or NULL */

const char *fz_id_json(const struct fz_id *id); /* equal for equal ids, so it serves as a key */
const char *fz_id_text(const struct fz_id *id); /* for people: a string has no quotes */
