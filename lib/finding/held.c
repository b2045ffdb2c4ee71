#include "finding/store.h"

struct fz_held
fz_held_open(char *const *files)
{
	return (struct fz_held){
		.in = fz_open(files, FZ_SIDE),
		.where = fz_where ? fz_filter("--where", fz_where) : NULL,
	};
}

struct fz_record *
fz_hold(struct fz_held *held)
{
	for (struct fz_record *record; (record = fz_read(held->in)); fz_record_free(record)) {
		bool wanted = fz_is_finding(record) &&
		              (!held->where || fz_filter_true(held->where, record->json));

		if (wanted)
			fz_ensure_id(record);
		fz_spool_add(&held->lines, record->line.data, record->line.len);
		FZ_PUSH(held->records, wanted ? fz_bugs_add(&held->bugs, record) : NULL);
		if (wanted)
			return record;
	}
	return NULL;
}

struct fz_record *
fz_held_record(const struct fz_held *held, size_t index)
{
	struct fz_buf line = { 0 };

	fz_spool_get(&held->lines, index, &line);
	struct fz_record *record = fz_record_parse(line.data, line.len, NULL);
	fz_buf_free(&line);
	return record;
}

void
fz_held_close(struct fz_held *held)
{
	free(held->records.at);
	fz_bugs_free(&held->bugs);
	fz_close(held->in);
	fz_filter_free(held->where);
	fz_spool_free(&held->lines);
}
