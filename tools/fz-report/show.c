/* Output. A format gets one bug at a time, so that a long report is never in memory whole. */
#include "report.h"

/* One argument of sh -c can be no longer than 128 KiB. */
enum { LONGEST_COMMAND = 100000 };

struct fz_buf out;
static fz_strings temporaries;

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
	fz_strings_free(&temporaries);
}

const char *
temporary(char *text)
{
	FZ_PUSH(temporaries, text);
	return text;
}

const char *
markup(const char *text)
{
	struct fz_buf safe = { 0 };

	fz_buf_printable(&safe, text, strlen(text));
	fz_buf_replace(&safe, "&", "&amp;");
	fz_buf_replace(&safe, "<", "&lt;");
	fz_buf_replace(&safe, ">", "&gt;");
	fz_buf_replace(&safe, "\"", "&quot;");
	return temporary(safe.data);
}

const char *
quoted(const char *text)
{
	struct fz_buf json = { 0 };

	if (text)
		fz_buf_json(&json, text, strlen(text));
	return text ? temporary(json.data) : "null";
}

void
show_bug(struct entry *entry, size_t lines, bug_format *add)
{
	const struct fz_bug *bug = entry->bug;
	struct fz_record *record = fz_bug_record(bug);
	struct fz_view_settings settings = { bug->count, lines, LONGEST_COMMAND,
		                             .reproducer = entry->reproducer };
	struct fz_view view =
		lines ? fz_view(record, settings) : (struct fz_view){ .title = fz_title(record) };

	if (bug->known)
		FZ_PUSH(view.badges, fz_format("known"));
	else if (bug->like && !fz_json_has(record->json, "dedup"))
		FZ_PUSH(view.badges, fz_format("perhaps a duplicate"));
	if (lines)
		add_kin(&view, bug);
	add(&(struct shown){ entry, bug, record, view });
	fz_view_free(&view);
	fz_record_free(record);
}

struct fz_issue
issue_of(const struct shown *shown)
{
	return fz_issue(shown->record, (struct fz_issue_settings){ shown->bug->count,
	                                                           shown->bug->fingerprint.text });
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
