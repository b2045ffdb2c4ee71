/* The text of an issue. */
#include "file.h"

enum { MOST_BYTES = 65000, FIRST_LINES = 240, FEWEST_LINES = 15, BYTES_A_LINE = 120 };

jv
issue_for(const struct fz_bug *bug)
{
	struct fz_record *record = fz_bug_record(bug);
	struct fz_buf title = { 0 }, body = { 0 };
	struct fz_view view = { 0 };
	/* It goes before the parts, so that it is there however they are cut. */
	char *origin =
		fz_format("Found by fuzzing with fz; fingerprint `%s`.", bug->fingerprint.text);

	/* GitHub refuses long bodies, so first the parts shrink and then the last ones go. */
	for (size_t lines = FIRST_LINES; !body.len || body.len > MOST_BYTES; lines /= 2) {
		struct fz_view_settings settings = { bug->count, lines, lines * BYTES_A_LINE,
			                             NULL };

		if (lines >= FEWEST_LINES) {
			fz_view_free(&view);
			view = fz_view(record, settings);
		} else {
			fz_part_free(&view.parts.at[--view.parts.len]);
		}
		fz_buf_cut(&body, 0);
		fz_buf_view_markdown(&body, &view, origin);
	}
	/* A title has no code spans, and a mention there would notify someone. */
	fz_buf_add(&title, view.title, fz_utf8_prefix(view.title, strlen(view.title), 240));
	fz_buf_replace(&title, "@", "\uff20");
	jv issue = fz_pack("{title: %s, body: %s}", title.data, body.data);
	fz_buf_free(&title);
	fz_buf_free(&body);
	fz_view_free(&view);
	fz_record_free(record);
	free(origin);
	return issue;
}
