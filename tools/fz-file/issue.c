/* The text of an issue. */
#include "file.h"

enum { MOST_BYTES = 65000, FIRST_LINES = 240, FEWEST_LINES = 15, BYTES_A_LINE = 120 };

static void
add_body(struct fz_buf *body, const struct fz_bug *bug, const struct fz_view *view)
{
	/* Before the parts, so that the marks are there however the rest is cut. */
	fz_buf_code_span(body, view->title);
	fz_buf_printf(body, "\n\nFound by fuzzing with fz; fingerprint `%s`.\n\n",
	              bug->fingerprint.text);
	fz_buf_view_markdown(body, view);
}

struct issue
issue_for(const struct fz_bug *bug)
{
	struct fz_record *record = fz_bug_record(bug);
	struct issue issue = { 0 };
	struct fz_view view = { 0 };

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
		add_body(&issue.body, bug, &view);
	}
	/* A title has no code spans, and a mention there would notify someone. */
	fz_buf_add(&issue.title, view.title, fz_utf8_prefix(view.title, strlen(view.title), 240));
	fz_buf_replace(&issue.title, "@", "\uff20");
	fz_view_free(&view);
	fz_record_free(record);
	return issue;
}

void
issue_free(struct issue *issue)
{
	fz_buf_free(&issue->title);
	fz_buf_free(&issue->body);
}
