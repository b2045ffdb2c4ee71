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
	const struct entry *all = report.entries.at, *entry = shown->entry;
	entries related = { 0 };

	if (entry->bug->like)
		relate(&related, entry, &all[entry->bug->like->index]);
	FZ_EACH (near, shown->record->json, "dedup.related") {
		char *path = fz_format("dedup.related.%d.id", near.index);
		const struct fz_bug *bug = fz_bug_at(&report.bugs, shown->record, path);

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
add_link(const struct shown *other)
{
	char *tag = other->entry->number <= report.shown
	                    ? fz_format("a href=\"#%s\"", other->bug->fingerprint.text)
	                    : fz_format("span");

	put("<li>%zu. ", other->entry->number);
	add_element(tag, other->view.title);
	free(tag);
}

static void
add_related(const struct shown *shown)
{
	entries related = related_to(shown);

	if (!related.len)
		return;
	put("<h3>Related</h3><ul class=\"related\">");
	for (size_t i = 0; i < related.len; i++)
		show_bug(related.at[i], 0, add_link);
	put("</ul>\n");
	free(related.at);
}

static void
add_duplicates(const struct entry *entry)
{
	size_t unlisted = entry->bug->count - 1 - entry->duplicates.len;

	put("<h3>Duplicates</h3><ul class=\"duplicates\">");
	for (size_t i = 0; i < entry->duplicates.len; i++)
		add_element("li", entry->duplicates.at[i]);
	if (unlisted)
		put("<li>and %s more</li>", fz_digits(unlisted).text);
	put("</ul>\n");
}

static void
add_summary(const struct entry *entry, const struct fz_view *view)
{
	put("<summary><span class=\"number\">%zu</span>", entry->number);
	add_element("span class=\"title\"", view->title);
	put("<span class=\"badges\">");
	for (size_t i = 0; i < view->badges.len; i++)
		put("<span data-badge=\"%s\">%s</span> ", view->badges.at[i], view->badges.at[i]);
	put("</span></summary>\n");
}

static void
add_bug(const struct shown *shown)
{
	static const char *const tags[] = {
		[FZ_PROSE] = "p",
		[FZ_CODE] = "pre",
		[FZ_COMMAND] = "pre class=\"command\"",
	};
	const struct entry *entry = shown->entry;
	const struct fz_bug *bug = shown->bug;
	struct fz_id *id = fz_id_of(shown->record);
	bool unfolded = fz_bug_is_open(bug) && (entry->number == 1 || report.shown <= UNFOLDED);

	put("<details class=\"bug %s\" id=\"%s\"%s>", status_of(bug), bug->fingerprint.text,
	    unfolded ? " open" : "");
	add_summary(entry, &shown->view);
	put("<div class=\"parts\">");
	for (size_t i = 0; i < shown->view.parts.len; i++) {
		const struct fz_part *part = &shown->view.parts.at[i];

		put("<h3>%s</h3><%s>%s", part->heading, tags[part->kind],
		    part->kind == FZ_PROSE ? "" : "\n"); /* <pre> drops a first newline */
		add_markup(part->text);
		put("%s", part->kind == FZ_PROSE ? "</p>\n" : "</pre>\n");
	}
	if (bug->count > 1)
		add_duplicates(entry);
	add_related(shown);
	put("<p class=\"id\"><a href=\"#%s\">Link</a> &middot; id ", bug->fingerprint.text);
	add_element("code", fz_id_text(id));
	put("</p></div></details>\n");
	fz_id_free(id);
}

static void
add_bugs(void)
{
	put("<section id=\"bugs\"><h2>Bugs</h2>\n"
	    "<div id=\"controls\" hidden><input type=\"search\" aria-label=\"Search\" "
	    "placeholder=\"Search signatures, programs and output\">"
	    "<div id=\"filters\"></div><output></output></div>\n");
	if (report.limit_sentence)
		add_element("p id=\"limit\"", report.limit_sentence);
	show_bugs(report.shown, LINES, add_bug, "");
	put("</section>\n");
}

void
print_html(void)
{
	put("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	    "<meta name=\"viewport\" content=\"width=device-width\">\n"
	    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
	add_element("title", report.title);
	put("\n<style>\n%s</style>\n<main>\n<header>", page_style);
	add_element("h1", report.title);
	put("<p>%s</p></header>\n", report.headline);
	add_overview();
	if (report.entries.len)
		add_bugs();
	add_appendix();
	put("</main>\n<script type=\"module\">\n%s</script>\n</html>\n", page_script);
}
