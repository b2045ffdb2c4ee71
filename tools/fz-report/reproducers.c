/* A folder with each bug's program, replay script and description. */
#include "report.h"

#include <ctype.h>
#include <errno.h>

enum { SLUG_BYTES = 24, LINES = 600 };

/* As in "sigsegv-in-gen-op-3f9a1c2e77d0", and the same in every run. */
char *
name_of(const struct entry *entry, const struct fz_record *record)
{
	char *title = fz_title(record);
	struct fz_buf name = { 0 };

	for (const char *c = title; *c && *c != '<' && name.len < SLUG_BYTES; c++) {
		if (isalnum((unsigned char)*c))
			fz_buf_putc(&name, (char)tolower(*c));
		else if (name.len && name.data[name.len - 1] != '-')
			fz_buf_putc(&name, '-');
	}
	if (name.len && name.data[name.len - 1] != '-')
		fz_buf_putc(&name, '-');
	fz_buf_add(&name, entry->bug->fingerprint.text, 12);
	free(title);
	return name.data;
}

static bool
describe(const struct entry *entry, const struct fz_record *record, const char *path)
{
	char *file = fz_format("%s.md", path);
	struct fz_view view = view_of(entry, record, LINES);
	struct fz_buf page = { 0 };

	fz_buf_puts(&page, "# ");
	fz_buf_code_span(&page, view.title);
	fz_buf_puts(&page, "\n\n");
	fz_buf_view_markdown(&page, &view);
	bool ok = fz_write_file(file, page.data, page.len);
	fz_buf_free(&page);
	fz_view_free(&view);
	free(file);
	return ok;
}

void
write_reproducers(struct report *report, const char *folder)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";

	if (!fz_make_folders(folder)) {
		fz_warn("%s: %s", folder, strerror(errno));
		return;
	}
	for (size_t i = 0; i < report->shown; i++) {
		struct entry *entry = report->ranked[i];

		if (!report->all && !fz_bug_is_open(entry->bug))
			break; /* the open ones come first */
		struct fz_record *record = fz_bug_record(entry->bug);
		char *name = name_of(entry, record),
		     *path = fz_format("%s%s%s", folder, slash, name);

		if (describe(entry, record, path) && fz_write_reproducer(record, path)) {
			entry->reproducer = path;
		} else {
			fz_warn_once(path, strerror(errno));
			free(path);
		}
		free(name);
		fz_record_free(record);
	}
}
