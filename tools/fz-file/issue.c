/* The text of an issue. */
#include "file.h"

enum { MOST_BYTES = 65000, FIRST_LINES = 240, FEWEST_LINES = 15, BYTES_A_LINE = 120 };

struct issue
issue_for(const struct fz_bug *bug)
{
	struct fz_record *record = fz_bug_record(bug);
	struct issue issue = { 0 };
	struct fz_view view = { 0 };
	/* It goes before the parts, so that it is there however they are cut. */
	char *origin =
		fz_format("Found by fuzzing with fz; fingerprint `%s`.", bug->fingerprint.text);

	/* GitHub refuses long bodies, so first the parts shrink and then the last ones go. */
	for (size_t lines = FIRST_LINES; !issue.body.len || issue.body.len > MOST_BYTES;
	     lines /= 2) {
		if (lines >= FEWEST_LINES) {
			fz_view_free(&view);
			view = fz_view(record, (struct fz_view_settings){
						       .count = bug->count,
						       .lines = lines,
						       .longest_command = lines * BYTES_A_LINE });
		} else {
			fz_part_free(&view.parts.at[--view.parts.len]);
		}
		fz_buf_cut(&issue.body, 0);
		fz_buf_view_markdown(&issue.body, &view, origin);
	}
	/* A title has no code spans, and a mention there would notify someone. */
	fz_buf_add(&issue.title, view.title, fz_utf8_prefix(view.title, strlen(view.title), 240));
	fz_buf_replace(&issue.title, "@", "\uff20");
	fz_view_free(&view);
	fz_record_free(record);
	free(origin);
	return issue;
}

void
issue_free(struct issue *issue)
{
	fz_buf_free(&issue->title);
	fz_buf_free(&issue->body);
}
