#include "bug/grouped.h"

void
fz_read_grouped(struct fz_grouped *all, char *const *files)
{
	struct fz_input *in = fz_open(files, FZ_SIDE);
	struct fz_filter *where = fz_where ? fz_filter("--where", fz_where) : NULL;

	for (struct fz_record *record; (record = fz_read(in)); fz_record_free(record)) {
		bool wanted = !where || fz_filter_true(where, record->json);

		if (wanted && fz_is_finding(record))
			fz_ensure_id(record);
		fz_spool_add(&all->records, record);
		FZ_PUSH(all->bug_of, wanted ? fz_bugs_add(&all->bugs, record) : NULL);
	}
	fz_filter_free(where);
	fz_close(in);
}
