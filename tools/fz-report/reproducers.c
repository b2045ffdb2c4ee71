/* A folder with each bug's program, replay script and description. */
#include "report.h"

#include <ctype.h>
#include <errno.h>

enum { SLUG_BYTES = 24, LINES = 600 };

/* As in "sigsegv-in-gen-op-3f9a1c2e77d0", and the same in every run. */
char *
name_of(const struct fz_bug *bug, const struct fz_record *record)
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
	fz_buf_add(&name, bug->fingerprint.text, 12);
	free(title);
	return name.data;
}

static void
write_reproducer(struct entry *entry, const char *folder)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
	struct fz_record *record = fz_bug_record(entry->bug);
	char *name = name_of(entry->bug, record), *path = fz_format("%s%s%s", folder, slash, name);
	char *file = fz_format("%s.md", path);
	struct fz_view view = view_of(entry, record, LINES);
	struct fz_buf page = { 0 };

	fz_buf_puts(&page, "# ");
	fz_buf_view_markdown(&page, &view, NULL);
	if (fz_write_file(file, page.data, page.len) && fz_write_reproducer(record, path)) {
		entry->reproducer = path;
	} else {
		fz_warn_once(path, strerror(errno));
		free(path);
	}
	fz_buf_free(&page);
	fz_view_free(&view);
	free(file);
	free(name);
	fz_record_free(record);
}

void
write_reproducers(const char *folder)
{
	if (!fz_make_folders(folder)) {
		fz_warn("%s: %s", folder, strerror(errno));
		return;
	}
	for (size_t i = 0; i < report.shown && (report.all || i < report.funnel.open); i++)
		write_reproducer(report.ranked[i], folder);
}
