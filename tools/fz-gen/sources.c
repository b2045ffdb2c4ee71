/* The records that a strategy builds on. */
#include "gen.h"

static struct fz_input *history, *followed;

bool
is_known_finding(const struct fz_record *record)
{
	return fz_is_finding(record) && fz_verdict_of(record) != FZ_NO_VERDICT;
}

static bool
remember_program(const struct fz_record *record)
{
	struct fz_program *program = fz_program_of(record, NULL);
	bool is_new = program && remember(fz_program_hash(program));

	fz_program_free(program);
	return is_new;
}

struct fz_record *
read_history(void)
{
	if (!history)
		history = fz_open(plan.files, FZ_CONSUME);
	for (struct fz_record *record; (record = fz_read(history)); fz_record_free(record)) {
		if (remember_program(record) && plan.echo && !fz_records_muted())
			fz_print(record->line.data, record->line.len);
		if (!is_known_finding(record))
			return record;
	}
	return NULL;
}

struct fz_record *
read_followed(void)
{
	if (plan.follow && !followed)
		followed = fz_open_path(plan.follow, FZ_FOLLOW);

	struct fz_record *record = followed ? fz_read_now(followed) : NULL;
	if (record) {
		fz_ensure_id(record);
		remember_program(record);
	}
	return record;
}
