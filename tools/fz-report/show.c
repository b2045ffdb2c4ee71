/* Handing bugs to a format, one at a time, so that a long report is never in memory whole. */
#include "report.h"

/* One argument of sh -c can be no longer than 128 KiB. */
enum { LONGEST_COMMAND = 100000 };

void
show_bug(struct fz_buf *out, const struct report *report, const struct entry *entry, size_t lines,
         bug_format *add)
{
	const struct fz_bug *bug = entry->bug;
	struct fz_record *record = fz_bug_record(bug);
	struct fz_view_settings settings = { bug->count, lines, LONGEST_COMMAND,
		                             entry->reproducer };
	struct fz_view view =
		lines ? fz_view(record, settings) : (struct fz_view){ .title = fz_title(record) };

	if (bug->known)
		FZ_PUSH(view.badges, fz_format("known"));
	else if (bug->like && !fz_json_has(record->json, "dedup"))
		FZ_PUSH(view.badges, fz_format("perhaps a duplicate"));
	add(out, &(struct shown){ report, entry, bug, record, view });
	fz_view_free(&view);
	fz_record_free(record);
}

void
show_bugs(struct fz_buf *out, const struct report *report, size_t count, size_t lines,
          bug_format *add, const char *separator)
{
	for (size_t i = 0; i < count; i++) {
		fz_buf_puts(out, i ? separator : "");
		print_buffer(out);
		show_bug(out, report, report->ranked[i], lines, add);
	}
}

void
print_buffer(struct fz_buf *lines)
{
	if (lines->len)
		fz_print(lines->data, lines->len);
	fz_buf_free(lines);
}
