/* The report as one HTML page. All of it is markup; the script only searches and copies. */
#include "report.h"

enum { LINES = 120, UNFOLDED = 3, MOST_RELATED = 8 };

static const double least_similarity = 0.5;

FZ_INCLUDE_TEXT(page_style, "tools/fz-report/page.css");
FZ_INCLUDE_TEXT(page_script, "tools/fz-report/page.js");

static void
add_link(const struct shown *other)
{
	put("<li>%zu. ", other->entry->number);
	if (other->entry->number <= report.shown)
		put("<a href=\"#%s\">%s</a>", other->bug->fingerprint.text,
		    markup(other->view.title));
	else
		put("<span>%s</span>", markup(other->view.title));
}

/* Links to a bug, unless it is among those listed, whose first is the one that is shown. */
static void
relate(struct fz_map *listed, size_t index)
{
	if (listed->len > MOST_RELATED || (*fz_map_at(listed, &index, sizeof index))++)
		return;
	if (listed->len == 2)
		put("<h3>Related</h3><ul class=\"related\">");
	show_bug(&report.entries.at[index], 0, add_link);
}

/* The bug with its symptom, those that fz-dedup found near it, and the rest of its cluster. */
static void
add_related(const struct shown *shown)
{
	size_t own = shown->bug->index;
	struct fz_map listed = { 0 };

	*fz_map_at(&listed, &own, sizeof own) = 1;
	if (shown->bug->like)
		relate(&listed, shown->bug->like->index);
	FZ_EACH (near, shown->record->json, "dedup.related") {
		const char *path = temporary(fz_format("dedup.related.%d.id", near.index));
		const struct fz_bug *bug = fz_bug_at(&report.bugs, shown->record, path);

		if (bug && fz_json_number(near.json, "similarity", 0) >= least_similarity)
			relate(&listed, bug->index);
	}
	for (size_t other = shown->entry->next_related; other != own && listed.len <= MOST_RELATED;
	     other = report.entries.at[other].next_related)
		relate(&listed, other);
	if (listed.len > 1)
		put("</ul>\n");
	fz_map_free(&listed);
}

static void
add_duplicates(const struct entry *entry)
{
	size_t unlisted = entry->bug->count - 1 - entry->duplicates.len;

	put("<h3>Duplicates</h3><ul class=\"duplicates\">");
	for (size_t i = 0; i < entry->duplicates.len; i++)
		put("<li>%s</li>", markup(entry->duplicates.at[i]));
	if (unlisted)
		put("<li>and %s more</li>", fz_digits(unlisted).text);
	put("</ul>\n");
}

static void
add_summary(const struct entry *entry, const struct fz_view *view)
{
	put("<summary><span class=\"number\">%zu</span><span class=\"title\">%s</span>"
	    "<span class=\"badges\">",
	    entry->number, markup(view->title));
	for (size_t i = 0; i < view->badges.len; i++)
		put("<span data-badge=\"%s\">%s</span> ", view->badges.at[i], view->badges.at[i]);
	put("</span></summary>\n");
}

static void
add_bug(const struct shown *shown)
{
	/* <pre> drops a first newline. */
	static const char *const tags[][2] = {
		[FZ_PROSE] = { "<p>", "</p>" },
		[FZ_CODE] = { "<pre>\n", "</pre>" },
		[FZ_COMMAND] = { "<pre class=\"command\">\n", "</pre>" },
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

		put("<h3>%s</h3>%s%s%s\n", part->heading, tags[part->kind][0], markup(part->text),
		    tags[part->kind][1]);
	}
	if (bug->count > 1)
		add_duplicates(entry);
	add_related(shown);
	put("<p class=\"id\"><a href=\"#%s\">Link</a> &middot; id <code>%s</code></p>"
	    "</div></details>\n",
	    bug->fingerprint.text, markup(fz_id_text(id)));
	fz_id_free(id);
}

static void
add_bugs(void)
{
	put("<section id=\"bugs\"><h2>Bugs</h2>\n"
	    "<div id=\"controls\" hidden><input type=\"search\" aria-label=\"Search\" "
	    "placeholder=\"Search signatures, programs and output\">"
	    "<div id=\"filters\"></div><output></output></div>\n");
	if (limit_sentence())
		put("<p id=\"limit\">%s</p>", limit_sentence());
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
	put("<title>%s</title>\n<style>\n%s</style>\n<main>\n", markup(report.title), page_style);
	put("<header><h1>%s</h1><p>%s</p></header>\n", markup(report.title), headline());
	add_funnel();
	add_charts();
	if (report.entries.len)
		add_bugs();
	add_appendix();
	put("</main>\n<script type=\"module\">\n%s</script>\n</html>\n", page_script);
}
