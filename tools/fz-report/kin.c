/* The crashes that were merged into a bug by cause, and the bugs that may have its cause. */
#include "report.h"

enum { MOST_LISTED = 8, LINE_BYTES = 500 };

static char *
numbered_title(const struct fz_kin *kin)
{
	struct fz_record *record = fz_bug_record(kin->bug);
	char *title = fz_title(record);
	char *name = fz_format("%zu. %s", report.entries.at[kin->bug->index].number, title);

	fz_record_free(record);
	free(title);
	return name;
}

static void
add_list(struct fz_view *view, const struct fz_bug *bug, bool merged, const char *heading)
{
	struct fz_buf list = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < bug->kin.len; i++) {
		const struct fz_kin *kin = &bug->kin.at[i];

		if ((kin->bug == bug) != merged || count++ >= MOST_LISTED)
			continue;
		char *name = merged ? fz_one_line(kin->signature, LINE_BYTES) : numbered_title(kin);
		char *why = fz_one_line(kin->why, LINE_BYTES);

		fz_buf_printf(&list, "%s%s\n  %s", list.len ? "\n" : "", name, why);
		free(name);
		free(why);
	}
	if (count > MOST_LISTED)
		fz_buf_printf(&list, "\nand %zu more", count - MOST_LISTED);
	if (count)
		FZ_PUSH(view->parts,
		        (struct fz_part){ FZ_CODE, fz_format("%s", heading), .text = list.data });
}

void
add_kin(struct fz_view *view, const struct fz_bug *bug)
{
	add_list(view, bug, true, "Merged by cause");
	add_list(view, bug, false, "Related, and perhaps the same bug");
}

char *
kin_json(const struct fz_bug *bug, bool merged)
{
	struct fz_buf json = { 0 };

	for (size_t i = 0; i < bug->kin.len; i++) {
		const struct fz_kin *kin = &bug->kin.at[i];

		if ((kin->bug == bug) != merged)
			continue;
		fz_buf_puts(&json, json.len ? "," : "");
		fz_buf_puts(&json, merged ? "{\"signature\":" : "{\"fingerprint\":");
		const char *name = merged ? kin->signature : kin->bug->fingerprint.text;
		fz_buf_json(&json, name, strlen(name));
		fz_buf_puts(&json, ",\"why\":");
		fz_buf_json(&json, kin->why, strlen(kin->why));
		fz_buf_putc(&json, '}');
	}
	fz_buf_puts(&json, "");
	return json.data;
}
