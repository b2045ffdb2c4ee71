/* Bugs of a Bugzilla site, with their comments and attachments. */
#include "mine.h"
#include "net/tracker.h"

#define PAGE 100

/* The array at `place` in a reply, which is invalid after a warning. */
static jv
fetch_list(const struct fz_tracker *site, const char *path, const char *place)
{
	struct fz_answer answer = fz_tracker_call(site, path, NULL);
	jv list = fz_json(answer.json, place);

	if (answer.error || jv_get_kind(list) != JV_KIND_ARRAY) {
		if (answer.error)
			fz_warn("%s", answer.error);
		else
			fz_warn("%s: the reply is not Bugzilla's", site->api);
		jv_free(list);
		list = jv_invalid();
	}
	fz_answer_free(&answer);
	return list;
}

/* Keywords and the component are what other trackers call labels. */
static jv
labels_of(jv bug)
{
	jv all = jv_array_concat(fz_json_array(bug, "keywords"), fz_json_array(bug, "component"));
	jv labels = jv_array();

	all = jv_array_append(all, fz_json(bug, "component"));
	jv_array_foreach (all, i, label) {
		if (jv_get_kind(label) == JV_KIND_STRING)
			labels = jv_array_append(labels, jv_copy(label));
		jv_free(label);
	}
	jv_free(all);
	return labels;
}

static bool
mine_comments(const struct fz_tracker *site, double id, struct report report)
{
	char *path = fz_format("/bug/%.0f/comment", id),
	     *place = fz_format("bugs.%.0f.comments", id);
	jv comments = fetch_list(site, path, place);
	bool ok = jv_is_valid(comments);

	for (int i = 0; ok && i < jv_array_length(jv_copy(comments)); i++) {
		jv comment = jv_array_get(jv_copy(comments), i);
		double count = fz_json_number(comment, "count", i);
		char *url = fz_format("%s#c%.0f", report.url, count);

		report.text = fz_json_string(comment, "text");
		if (count == 0)
			emit_report(&report);
		else
			emit_comment(&report, report.text, url);
		free(url);
		jv_free(comment);
	}
	jv_free(comments);
	free(path);
	free(place);
	return ok;
}

static void
mine_attachment(const struct fz_tracker *site, double id, const char *name, struct report report)
{
	char *path = fz_format("/bug/attachment/%.0f", id),
	     *place = fz_format("attachments.%.0f.data", id);
	char *url = fz_format("%s/attachment.cgi?id=%.0f", site->web, id);
	struct fz_answer answer = fz_tracker_call(site, path, NULL);
	const char *data = fz_json_string(answer.json, place);
	struct fz_buf code = { 0 };

	if (answer.error) {
		fz_warn("%s", answer.error);
	} else if (!data || !fz_buf_unbase64(&code, data, strlen(data))) {
		fz_warn("%s: the attachment is not in base64", url);
	} else if (!tidy_text(&code)) {
		leave_out(NOT_PROGRAM);
	} else if (code.len && is_new_in(&report, fz_buf_span(&code)) && fits(code.len)) {
		report.kind = "attachment";
		report.url = url;
		emit_code(report_record(&report, language_of(name)), fz_buf_span(&code));
	}
	fz_buf_free(&code);
	fz_answer_free(&answer);
	free(url);
	free(place);
	free(path);
}

/* Bugzilla writes these as 0 and 1, or as false and true, depending on its version. */
static bool
flag(jv item, const char *name)
{
	return fz_json_true(item, name) || fz_json_number(item, name, 0) > 0;
}

/* Listed first without their data, since many are megabytes of preprocessed source or cores. */
static void
mine_attachments(const struct fz_tracker *site, double id, const struct report *report)
{
	char *path = fz_format("/bug/%.0f/attachment?exclude_fields=data", id),
	     *place = fz_format("bugs.%.0f", id);
	jv list = fetch_list(site, path, place);

	for (int i = 0; jv_is_valid(list) && i < jv_array_length(jv_copy(list)) && wants_more();
	     i++) {
		jv item = jv_array_get(jv_copy(list), i);
		const char *name = fz_json_string(item, "file_name");
		double size = fz_json_number(item, "size", 0);

		if (!name || flag(item, "is_patch") || flag(item, "is_obsolete") ||
		    !is_program_path(name))
			leave_out(NOT_PROGRAM);
		else if (fits(size > 0 && size < 1e15 ? (size_t)size : 0))
			mine_attachment(site, fz_json_number(item, "id", 0), name, *report);
		jv_free(item);
	}
	jv_free(list);
	free(place);
	free(path);
}

/* False if the bug was seen before. */
static bool
mine_bug(const struct fz_tracker *site, jv bug)
{
	double id = fz_json_number(bug, "id", 0);
	char *url = fz_format("%s/show_bug.cgi?id=%.0f", site->web, id);
	struct report report = { .kind = "issue",
		                 .title = fz_json_string(bug, "summary"),
		                 .url = url,
		                 .state = flag(bug, "is_open") ? "open" : "closed",
		                 .labels = labels_of(bug) };
	bool fresh = is_new(fz_span_of(url));

	if (fresh && wants_more() && is_wanted(&report, fz_json_string(bug, "last_change_time")) &&
	    mine_comments(site, id, report) && wants_more() && !settings.no_comments)
		mine_attachments(site, id, &report);
	jv_free(report.labels);
	free(url);
	return fresh;
}

/* The server may give fewer than were asked for, so only a page with nothing new is the last. */
void
mine_bugzilla(const char *search)
{
	struct fz_tracker site = fz_bugzilla(search);
	const char *query = strchr(search, '?') ? strchr(search, '?') + 1 : "";
	struct fz_buf path = { 0 };
	int offset = 0;

	fz_buf_printf(&path, "/bug?%.*s%sorder=bug_id%%20DESC&limit=%d", (int)strcspn(query, "#"),
	              query, *query ? "&" : "", PAGE);
	fz_buf_replace(&path, " ", "%20");
	fz_buf_puts(&path,
	            "&include_fields=id,summary,is_open,keywords,component,last_change_time");
	if (settings.since)
		fz_buf_printf(&path, "&last_change_time=%s", since_text());
	for (bool fresh = true; fresh && wants_more();) {
		char *page = fz_format("%s&offset=%d", path.data, offset);
		jv bugs = fetch_list(&site, page, "bugs");

		if (!jv_is_valid(bugs))
			note_failed_source();
		fresh = false;
		for (int i = 0; jv_is_valid(bugs) && i < jv_array_length(jv_copy(bugs));
		     i++, offset++) {
			jv bug = jv_array_get(jv_copy(bugs), i);

			fresh |= mine_bug(&site, bug);
			jv_free(bug);
		}
		jv_free(bugs);
		free(page);
	}
	fz_buf_free(&path);
	fz_tracker_free(&site);
}
