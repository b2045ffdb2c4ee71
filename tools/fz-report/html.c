/* The report as one HTML page. All of it is markup; the script only filters, copies and saves. */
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

	put("<h3>Its other findings</h3><ul class=\"duplicates\">");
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
	for (size_t i = 0; i < view->badges.len; i++) {
		const char *badge = view->badges.at[i];

		put("<span data-badge=\"%s\">%s</span> ", badge,
		    strncmp(badge, "found ", 6) ? badge : counted(entry->bug->count, "finding"));
	}
	put("</span></summary>\n");
}

/* The script makes a filter of each value. A bug passes if it has a chosen value of each kind. */
static void
add_kinds(const struct shown *shown)
{
	const struct fz_bug *bug = shown->bug;
	const char *const kinds[][2] = {
		{ "verdict",
		  bug->verdict == FZ_NO_VERDICT ? "report" : fz_verdict_names[bug->verdict] },
		{ "range", shown->entry->age < SIZE_MAX ? "regression" : NULL },
		{ "code", bug->after_error                                      ? "after an error"
		          : fz_json_has(shown->record->json, "run.after_error") ? "no error first"
		                                                                : NULL },
		{ "replay", bug->reproduced                                  ? "reproduced"
		            : fz_json_true(shown->record->json, "run.flaky") ? "flaky"
		                                                             : NULL },
		{ "review", bug->known ? "known" : fz_review_names[bug->review] },
	};

	for (size_t i = 0; i < FZ_COUNT(kinds); i++)
		if (kinds[i][1])
			put(" data-%s=\"%s\"", kinds[i][0], kinds[i][1]);
}

/* What is shown of a program may be cut or escaped, so its bytes come beside it. */
static void
add_bytes(const struct fz_record *record)
{
	struct fz_program *program = fz_program_of(record, NULL);

	put(" data-file=\"%s\" data-bytes=\"", temporary(fz_program_file(record)));
	fz_buf_base64(&out, fz_code(program)->data, fz_code(program)->len);
	put("\"");
	fz_program_free(program);
}

static void
add_part(const struct fz_part *part, const struct fz_record *record)
{
	put("<h3>%s</h3>", part->heading);
	if (part->kind == FZ_PROSE) {
		put("<p>%s</p>\n", markup(part->text));
		return;
	}
	put("<pre%s", part->kind == FZ_COMMAND ? " class=\"command\" data-copy" : "");
	if (part->name && !strcmp(part->name, "program"))
		add_bytes(record);
	put(">\n%s</pre>\n", markup(part->text)); /* <pre> drops a first newline */
}

static void
add_outside_link(const char *address, const char *text)
{
	if (address && !strncmp(address, "http", 4))
		put("<a href=\"%s\" target=\"_blank\" rel=\"noreferrer\">%s</a>", markup(address),
		    text);
}

static void
add_issue(const struct shown *shown)
{
	struct fz_issue issue = issue_of(shown);

	put("<div class=\"links\">");
	add_outside_link(issue.search, "Search the tracker");
	add_outside_link(issue.explorer, "Open in Compiler Explorer");
	if (shown->entry->unsafe)
		add_outside_link(fz_security_policy(shown->record), "Security policy");
	put("</div><details class=\"issue\"><summary>The issue, ready to post%s</summary>"
	    "<h3>Title</h3><pre class=\"command\" data-copy>\n%s</pre>"
	    "<h3>Markdown</h3><pre data-file=\"%s.md\">\n%s</pre></details>\n",
	    shown->entry->unsafe ? "; a memory fault may be better reported in private" : "",
	    markup(issue.title), name_of(shown), markup(issue.body));
	fz_issue_free(&issue);
}

static void
add_bug(const struct shown *shown)
{
	const struct entry *entry = shown->entry;
	const struct fz_bug *bug = shown->bug;
	const struct fz_view *view = &shown->view;
	struct fz_id *id = fz_id_of(shown->record);
	bool unfolded = fz_bug_is_open(bug) && (entry->number == 1 || report.shown <= UNFOLDED);
	size_t lead = 0; /* the issue follows the program, or else the first part */

	for (size_t i = 0; i < view->parts.len; i++)
		if (view->parts.at[i].name && !strcmp(view->parts.at[i].name, "program"))
			lead = i;
	put("<details class=\"bug %s\" id=\"%s\" data-found=\"%zu\"", status_of(bug),
	    bug->fingerprint.text, bug->index);
	add_kinds(shown);
	put("%s>", unfolded ? " open" : "");
	add_summary(entry, view);
	put("<div class=\"parts\">");
	for (size_t i = 0; i < FZ_MAX(view->parts.len, 1); i++) {
		if (i < view->parts.len)
			add_part(&view->parts.at[i], shown->record);
		if (i == lead)
			add_issue(shown);
	}
	if (bug->count > 1)
		add_duplicates(entry);
	add_related(shown);
	put("<p class=\"id\"><a href=\"#%s\">Link</a> &middot; id <code>%s</code></p>"
	    "</div></details>\n",
	    bug->fingerprint.text, markup(fz_id_text(id)));
	fz_id_free(id);
}

/* Each list has just what its heading counts. */
static void
add_list(bool aside, const char *heading)
{
	size_t count = 0;

	for (size_t i = 0; i < report.shown; i++) {
		if ((report.ranked[i]->bug->known || report.ranked[i]->bug->like) != aside)
			continue;
		if (!count++)
			put("<section class=\"list\"><h2>%s <output></output></h2><div>\n",
			    heading);
		end_line();
		show_bug(report.ranked[i], LINES, add_bug);
	}
	if (count)
		put("</div></section>\n");
}

static void
add_bugs(void)
{
	put("<form id=\"controls\" hidden><input type=\"search\" aria-label=\"Search\" "
	    "placeholder=\"Search all text\">"
	    "<select aria-label=\"Order\"><option value=\"\">Worst first"
	    "<option value=\"newest\">Newest first</select><div id=\"filters\"></div></form>\n"
	    "<p id=\"nothing\" hidden>Nothing matches. <button>Clear the search and filters</button></p>\n");
	add_list(false, "Bugs");
	add_list(true, "Not counted: known, or sharing only a symptom");
	if (limit_sentence())
		put("<p id=\"limit\">%s</p>", limit_sentence());
}

void
print_html(void)
{
	put("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	    "<meta name=\"viewport\" content=\"width=device-width\">\n"
	    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
	put("<title>%s</title>\n<style>\n%s</style>\n<main>\n", markup(report.title), page_style);
	add_header();
	if (report.entries.len)
		add_bugs();
	add_charts();
	add_appendix();
	put("</main>\n<script type=\"module\">\n%s</script>\n</html>\n", page_script);
}
