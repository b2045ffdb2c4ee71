/* What the model is to repair or build on in this round, so that nothing is paid for twice. */
#include "campaign.h"

#include "bug/finding.h"

/* Those written since the last repairs. A repair that is rejected gets no second one. */
static void
print_rejected(void)
{
	struct fz_buf lines = { 0 };

	FZ_EACH_RECORD (record, in_folder("written.ndjson"))
		if (fz_json_is(record->json, "gen.strategy", "repair"))
			fz_buf_cut(&lines, 0);
		else if (fz_verdict_of(record) == FZ_REJECTED)
			fz_buf_printf(&lines, "%s\n", record->line.data);
	fputs(fz_buf_text(&lines), stdout);
	fz_buf_free(&lines);
}

/* Each new bug once. The neighbours of a crash after an error would have to be invalid too. */
static void
print_new_bugs(void)
{
	struct fz_map done = { 0 };

	FZ_EACH_RECORD (record, in_folder("written.ndjson")) {
		struct fz_id *parent = fz_id_at(record, "gen.parents.0");

		if (fz_json_is(record->json, "gen.strategy", "neighbours"))
			fz_is_new(&done, fz_id_json(parent));
		fz_id_free(parent);
	}
	FZ_EACH_RECORD (finding, in_folder("findings.ndjson")) {
		struct fz_id *id = fz_id_of(finding);

		if (!fz_ruling_is(finding, FZ_YES) &&
		    !fz_json_true(finding->json, "run.after_error") &&
		    fz_is_new(&done, fz_id_json(id)))
			puts(finding->line.data);
		fz_id_free(id);
	}
	fz_map_free(&done);
}

/* subjects STRATEGY: the input of batch, repair or neighbours. */
void
print_subjects(char **args)
{
	if (!strcmp(args[0], "repair")) {
		print_rejected();
	} else if (!strcmp(args[0], "neighbours")) {
		print_new_bugs();
	} else {
		print_lines(in_folder("history.ndjson"), 0);
		print_lines(in_folder("written.ndjson"), 0);
	}
}
