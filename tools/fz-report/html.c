/* The report as one HTML page. All of it is markup; the script only searches and copies. */
#include "report.h"

enum { LINES = 120, UNFOLDED = 3, MOST_RELATED = 8 };

static const double least_similarity = 0.5;

FZ_INCLUDE_TEXT(page_style, "tools/fz-report/page.css");
FZ_INCLUDE_TEXT(page_script, "tools/fz-report/page.js");

typedef FZ_ARRAY(const struct entry *) entries;

static void
relate(entries *related, const struct entry *entry, const struct entry *other)
{
	for (size_t i = 0; i < related->len; i++)
		if (related->at[i] == other)
			return;
	if (other != entry && related->len < MOST_RELATED)
		FZ_PUSH(*related, other);
}

/* The bug with its symptom, those that fz-dedup found near it, and the rest of its cluster. */
static entries
related_to(const struct report *report, const struct entry *entry, const struct fz_record *record)
{
	const struct entry *all = report->entries.at;
	jv near = fz_json_array(record->json, "dedup.related");
	entries related = { 0 };

	if (entry->bug->like)
		relate(&related, entry, &all[entry->bug->like->index]);
	jv_array_foreach (near, i, neighbour) {
		jv id = fz_json(neighbour, "id");
		const struct fz_bug *bug = fz_bug_with_id(&report->bugs, id);

		if (bug && fz_json_number(neighbour, "similarity", 0) >= least_similarity)
			relate(&related, entry, &all[bug->index]);
		jv_free(id);
		jv_free(neighbour);
	}
	jv_free(near);
	for (const struct entry *other = &all[entry->next_related];
	     other != entry && related.len < MOST_RELATED; other = &all[other->next_related])
		relate(&related, entry, other);
	return related;
}

static void
add_related(struct fz_buf *out, const struct report *report, entries related)
{
	fz_buf_puts(out, "<h3>Related</h3><ul class=\"related\">");
	for (size_t i = 0; i < related.len; i++) {
		const struct entry *other = related.at[i];
		struct fz_record *record = fz_bug_record(other->bug);
		char *title = fz_title(record);
		char *tag = other->number <= report->shown
		                    ? fz_format("a href=\"#%s\"", other->bug->fingerprint.text)
		                    : fz_format("span");

		fz_buf_printf(out, "<li>%zu. ", other->number);
		add_element(out, tag, title);
		free(tag);
		free(title);
		fz_record_free(record);
	}
	fz_buf_puts(out, "</ul>\n");
}

static void
add_duplicates(struct fz_buf *out, const struct entry *entry)
{
	size_t unlisted = entry->bug->count - 1 - entry->duplicates.len;

	fz_buf_puts(out, "<h3>Duplicates</h3><ul class=\"duplicates\">");
	for (size_t i = 0; i < entry->duplicates.len; i++)
		add_element(out, "li", entry->duplicates.at[i]);
	if (unlisted)
		fz_buf_printf(out, "<li>and %s more</li>", fz_digits(unlisted).text);
	fz_buf_puts(out, "</ul>\n");
}

static void
add_summary(struct fz_buf *out, const struct entry *entry, const struct fz_view *view)
{
	fz_buf_printf(out, "<summary><span class=\"number\">%zu</span>", entry->number);
	add_element(out, "span class=\"title\"", view->title);
	fz_buf_puts(out, "<span class=\"badges\">");
	for (size_t i = 0; i < view->badges.len; i++)
		fz_buf_printf(out, "<span data-badge=\"%s\">%s</span> ", view->badges.at[i],
		              view->badges.at[i]);
	fz_buf_puts(out, "</span></summary>\n");
}

static void
add_bug(struct fz_buf *out, const struct report *report, const struct entry *entry)
{
	static const char *const tags[] = {
		[FZ_PROSE] = "p",
		[FZ_CODE] = "pre",
		[FZ_COMMAND] = "pre class=\"command\"",
	};
	const struct fz_bug *bug = entry->bug;
	struct fz_record *record = fz_bug_record(bug);
	struct fz_view view = view_of(entry, record, LINES);
	entries related = related_to(report, entry, record);
	char *id = fz_shown_id(record);
	bool unfolded = fz_bug_is_open(bug) && (entry->number == 1 || report->shown <= UNFOLDED);

	fz_buf_printf(out, "<details class=\"bug %s\" id=\"%s\"%s>", status_of(bug),
	              bug->fingerprint.text, unfolded ? " open" : "");
	add_summary(out, entry, &view);
	fz_buf_puts(out, "<div class=\"parts\">");
	for (size_t i = 0; i < view.parts.len; i++) {
		const struct fz_part *part = &view.parts.at[i];

		fz_buf_printf(out, "<h3>%s</h3><%s>%s", part->heading, tags[part->kind],
		              part->kind == FZ_PROSE ? "" : "\n"); /* <pre> drops a first newline */
		add_markup(out, part->text);
		fz_buf_puts(out, part->kind == FZ_PROSE ? "</p>\n" : "</pre>\n");
	}
	if (bug->count > 1)
		add_duplicates(out, entry);
	if (related.len)
		add_related(out, report, related);
	fz_buf_printf(out, "<p class=\"id\"><a href=\"#%s\">Link</a> &middot; id ",
	              bug->fingerprint.text);
	add_element(out, "code", id);
	fz_buf_puts(out, "</p></div></details>\n");
	free(id);
	free(related.at);
	fz_view_free(&view);
	fz_record_free(record);
}

static void
print_bugs(const struct report *report)
{
	char *limit = limit_sentence(report);
	struct fz_buf out = { 0 };

	fz_buf_puts(&out,
	            "<section id=\"bugs\"><h2>Bugs</h2>\n"
	            "<div id=\"controls\" hidden><input type=\"search\" aria-label=\"Search\" "
	            "placeholder=\"Search signatures, programs and output\">"
	            "<div id=\"filters\"></div><output></output></div>\n");
	if (limit)
		add_element(&out, "p id=\"limit\"", limit);
	for (size_t i = 0; i < report->shown; i++) {
		add_bug(&out, report, report->ranked[i]);
		print_buffer(&out);
	}
	fz_buf_puts(&out, "</section>\n");
	print_buffer(&out);
	free(limit);
}

void
print_html(const struct report *report)
{
	char *summary = headline(report);
	struct fz_buf out = { 0 };

	fz_buf_puts(&out,
	            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	            "<meta name=\"viewport\" content=\"width=device-width\">\n"
	            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	            "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
	add_element(&out, "title", report->title);
	fz_buf_printf(&out, "\n<style>\n%s</style>\n<main>\n<header>", page_style);
	add_element(&out, "h1", report->title);
	fz_buf_printf(&out, "<p>%s</p></header>\n", summary);
	add_overview(&out, report);
	print_buffer(&out);
	if (report->entries.len)
		print_bugs(report);
	add_appendix(&out, report);
	fz_buf_printf(&out, "</main>\n<script type=\"module\">\n%s</script>\n</html>\n",
	              page_script);
	print_buffer(&out);
	free(summary);
}
