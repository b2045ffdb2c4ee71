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
related_to(const struct shown *shown)
{
	const struct entry *all = shown->report->entries.at, *entry = shown->entry;
	entries related = { 0 };

	if (entry->bug->like)
		relate(&related, entry, &all[entry->bug->like->index]);
	FZ_EACH (near, shown->record->json, "dedup.related") {
		char *path = fz_format("dedup.related.%d.id", near.index);
		const struct fz_bug *bug = fz_bug_at(&shown->report->bugs, shown->record, path);

		if (bug && fz_json_number(near.json, "similarity", 0) >= least_similarity)
			relate(&related, entry, &all[bug->index]);
		free(path);
	}
	for (const struct entry *other = &all[entry->next_related];
	     other != entry && related.len < MOST_RELATED; other = &all[other->next_related])
		relate(&related, entry, other);
	return related;
}

static void
add_link(struct fz_buf *out, const struct shown *other)
{
	char *tag = other->entry->number <= other->report->shown
	                    ? fz_format("a href=\"#%s\"", other->bug->fingerprint.text)
	                    : fz_format("span");

	fz_buf_printf(out, "<li>%zu. ", other->entry->number);
	add_element(out, tag, other->view.title);
	free(tag);
}

static void
add_related(struct fz_buf *out, const struct shown *shown)
{
	entries related = related_to(shown);

	if (!related.len)
		return;
	fz_buf_puts(out, "<h3>Related</h3><ul class=\"related\">");
	for (size_t i = 0; i < related.len; i++)
		show_bug(out, shown->report, related.at[i], 0, add_link);
	fz_buf_puts(out, "</ul>\n");
	free(related.at);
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
add_bug(struct fz_buf *out, const struct shown *shown)
{
	static const char *const tags[] = {
		[FZ_PROSE] = "p",
		[FZ_CODE] = "pre",
		[FZ_COMMAND] = "pre class=\"command\"",
	};
	const struct entry *entry = shown->entry;
	const struct fz_bug *bug = shown->bug;
	char *id = fz_shown_id(shown->record);
	bool unfolded =
		fz_bug_is_open(bug) && (entry->number == 1 || shown->report->shown <= UNFOLDED);

	fz_buf_printf(out, "<details class=\"bug %s\" id=\"%s\"%s>", status_of(bug),
	              bug->fingerprint.text, unfolded ? " open" : "");
	add_summary(out, entry, &shown->view);
	fz_buf_puts(out, "<div class=\"parts\">");
	for (size_t i = 0; i < shown->view.parts.len; i++) {
		const struct fz_part *part = &shown->view.parts.at[i];

		fz_buf_printf(out, "<h3>%s</h3><%s>%s", part->heading, tags[part->kind],
		              part->kind == FZ_PROSE ? "" : "\n"); /* <pre> drops a first newline */
		add_markup(out, part->text);
		fz_buf_puts(out, part->kind == FZ_PROSE ? "</p>\n" : "</pre>\n");
	}
	if (bug->count > 1)
		add_duplicates(out, entry);
	add_related(out, shown);
	fz_buf_printf(out, "<p class=\"id\"><a href=\"#%s\">Link</a> &middot; id ",
	              bug->fingerprint.text);
	add_element(out, "code", id);
	fz_buf_puts(out, "</p></div></details>\n");
	free(id);
}

static void
add_bugs(struct fz_buf *out, const struct report *report)
{
	fz_buf_puts(out, "<section id=\"bugs\"><h2>Bugs</h2>\n"
	                 "<div id=\"controls\" hidden><input type=\"search\" aria-label=\"Search\" "
	                 "placeholder=\"Search signatures, programs and output\">"
	                 "<div id=\"filters\"></div><output></output></div>\n");
	if (report->limit_sentence)
		add_element(out, "p id=\"limit\"", report->limit_sentence);
	show_bugs(out, report, report->shown, LINES, add_bug, "");
	fz_buf_puts(out, "</section>\n");
}

void
print_html(const struct report *report)
{
	struct fz_buf out = { 0 };

	fz_buf_puts(&out,
	            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	            "<meta name=\"viewport\" content=\"width=device-width\">\n"
	            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	            "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
	add_element(&out, "title", report->title);
	fz_buf_printf(&out, "\n<style>\n%s</style>\n<main>\n<header>", page_style);
	add_element(&out, "h1", report->title);
	fz_buf_printf(&out, "<p>%s</p></header>\n", report->headline);
	add_overview(&out, report);
	if (report->entries.len)
		add_bugs(&out, report);
	add_appendix(&out, report);
	fz_buf_printf(&out, "</main>\n<script type=\"module\">\n%s</script>\n</html>\n",
	              page_script);
	print_buffer(&out);
}
