/* A folder with each bug's program, replay script and description. */
#include "report.h"

#include <ctype.h>
#include <errno.h>

enum { SLUG_BYTES = 24 };

/* As in "sigsegv-in-gen-op-3f9a1c2e77d0", and the same in every run. */
const char *
name_of(const struct shown *shown)
{
	const char *alert = shown->entry->alert.text;
	struct fz_buf name = { 0 }, title = { 0 };

	fz_buf_puts(&title, shown->view.title);
	if (*alert)
		fz_drop_positions(&title);
	for (const char *c = temporary(title.data); *c && *c != '<' && name.len < SLUG_BYTES; c++) {
		if (isalnum((unsigned char)*c))
			fz_buf_putc(&name, (char)tolower(*c));
		else if (name.len && name.data[name.len - 1] != '-')
			fz_buf_putc(&name, '-');
	}
	if (name.len && name.data[name.len - 1] != '-')
		fz_buf_putc(&name, '-');
	fz_buf_add(&name, *alert ? alert : shown->bug->fingerprint.text, 12);
	return temporary(name.data);
}

static void
write_reproducer(const struct shown *shown)
{
	const char *folder = report.reproducers;
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
	const char *path = temporary(fz_format("%s%s%s", folder, slash, name_of(shown)));
	struct fz_issue issue = issue_of(shown);
	struct fz_buf page = { 0 };

	fz_buf_puts(&page, "# ");
	fz_buf_issue(&page, &issue);
	fz_issue_free(&issue);
	if (fz_write_file(temporary(fz_format("%s.md", path)), page.data, page.len) &&
	    fz_write_reproducer(shown->record, path))
		shown->entry->reproducer = fz_format("%s", path);
	else
		fz_warn_once(path, strerror(errno));
	fz_buf_free(&page);
}

void
write_reproducers(void)
{
	size_t count = report.all ? report.shown : FZ_MIN(report.shown, report.funnel.open);

	if (fz_make_folders(report.reproducers))
		show_bugs(count, 0, write_reproducer, "");
	else
		fz_warn("%s: %s", report.reproducers, strerror(errno));
}
