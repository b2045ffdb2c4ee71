/* Handing bugs to a format, one at a time, so that a long report is never in memory whole. */
#include "report.h"

/* One argument of sh -c can be no longer than 128 KiB. */
enum { LONGEST_COMMAND = 100000 };

struct fz_buf out;

void
put(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fz_buf_vprintf(&out, format, args);
	va_end(args);
}

void
end_line(void)
{
	if (out.len)
		fz_print(out.data, out.len);
	fz_buf_cut(&out, 0);
}

struct fz_view
view_of(const struct entry *entry, const struct fz_record *record, size_t lines)
{
	const struct fz_bug *bug = entry->bug;
	struct fz_view_settings settings = { bug->count, lines, LONGEST_COMMAND,
		                             entry->reproducer };
	struct fz_view view =
		lines ? fz_view(record, settings) : (struct fz_view){ .title = fz_title(record) };

	if (bug->known)
		FZ_PUSH(view.badges, fz_format("known"));
	else if (bug->like && !fz_json_has(record->json, "dedup"))
		FZ_PUSH(view.badges, fz_format("perhaps a duplicate"));
	return view;
}

void
show_bug(const struct entry *entry, size_t lines, bug_format *add)
{
	struct fz_record *record = fz_bug_record(entry->bug);
	struct shown shown = { entry, entry->bug, record, view_of(entry, record, lines) };

	add(&shown);
	fz_view_free(&shown.view);
	fz_record_free(record);
}

void
show_bugs(size_t count, size_t lines, bug_format *add, const char *separator)
{
	for (size_t i = 0; i < count; i++) {
		put("%s", i ? separator : "");
		end_line();
		show_bug(report.ranked[i], lines, add);
	}
}
