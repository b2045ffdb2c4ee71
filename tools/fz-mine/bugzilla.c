/* Bugs of a Bugzilla site, with their comments and attachments. */
#include "mine.h"
#include "net/tracker.h"

#define PAGE 100

static struct fz_tracker site;

/* What is at `place` in a reply, or an invalid value after a warning. Takes both strings. */
static jv
fetch(char *path, char *place)
{
	struct fz_answer answer = fz_tracker_call(&site, path, NULL);
	jv value = answer.error ? jv_invalid() : fz_json(answer.json, place);

	if (answer.error)
		fz_warn("%s", answer.error);
	fz_answer_free(&answer);
	free(path);
	free(place);
	return value;
}

/* Warns if a reply came and it has none. */
static bool
is_list(jv fetched)
{
	if (jv_is_valid(fetched) && jv_get_kind(fetched) != JV_KIND_ARRAY)
		fz_warn("%s: the reply is not Bugzilla's", site.api);
	return jv_get_kind(fetched) == JV_KIND_ARRAY;
}

/* Keywords and the component are what other trackers call labels. */
static jv
labels_of(jv bug)
{
	jv all = jv_array_concat(fz_json_array(bug, "keywords"), fz_json_array(bug, "component"));
	jv labels = jv_array();

	all = jv_array_append(all, fz_json(bug, "component"));
	FZ_EACH (label, all, "")
		if (label.text)
			labels = jv_array_append(labels, jv_copy(label.json));
	jv_free(all);
	return labels;
}

static bool
mine_comments(double id, struct report report)
{
	jv comments =
		fetch(fz_format("/bug/%.0f/comment", id), fz_format("bugs.%.0f.comments", id));
	bool ok = is_list(comments);

	FZ_EACH (comment, comments, "") {
		double count = fz_json_number(comment.json, "count", comment.index);
		char *url = fz_format("%s#c%.0f", report.url, count);

		report.text = fz_json_string(comment.json, "text");
		if (count == 0)
			emit_report(&report);
		else
			emit_comment(report, url);
		free(url);
	}
	jv_free(comments);
	return ok;
}

static void
mine_attachment(double id, const char *name, struct report report)
{
	jv reply = fetch(fz_format("/bug/attachment/%.0f", id),
	                 fz_format("attachments.%.0f.data", id));

	if (!jv_is_valid(reply))
		return;
	const char *data = fz_json_string(reply, "");
	char *url = fz_format("%s/attachment.cgi?id=%.0f", site.web, id);
	struct fz_buf code = { 0 };

	if (!data || !fz_buf_unbase64(&code, data, strlen(data))) {
		fz_warn("%s: the attachment is not in base64", url);
	} else if (!tidy_text(&code)) {
		leave_out(NOT_PROGRAM);
	} else if (code.len && is_new_in(&report, fz_buf_span(&code)) && fits(code.len)) {
		report.kind = "attachment";
		report.url = url;
		emit_code(report_record(&report, language_of(name)), fz_buf_span(&code));
	}
	fz_buf_free(&code);
	jv_free(reply);
	free(url);
}

/* Bugzilla writes these as 0 and 1, or as false and true, depending on its version. */
static bool
flag(jv item, const char *name)
{
	return fz_json_true(item, name) || fz_json_number(item, name, 0) > 0;
}

/* Listed first without their data, since many are megabytes of preprocessed source or cores. */
static void
mine_attachments(double id, struct report report)
{
	jv list = fetch(fz_format("/bug/%.0f/attachment?exclude_fields=data", id),
	                fz_format("bugs.%.0f", id));

	FZ_EACH (item, is_list(list) ? list : jv_null(), "") {
		const char *name = fz_json_string(item.json, "file_name");
		double size = fz_json_number(item.json, "size", 0);

		if (!wants_more())
			break;
		if (!name || flag(item.json, "is_patch") || flag(item.json, "is_obsolete") ||
		    !is_program_path(name))
			leave_out(NOT_PROGRAM);
		else if (fits(size > 0 && size < 1e15 ? (size_t)size : 0))
			mine_attachment(fz_json_number(item.json, "id", 0), name, report);
	}
	jv_free(list);
}

/* False if the bug was seen before. */
static bool
mine_bug(jv bug)
{
	double id = fz_json_number(bug, "id", 0);
	char *url = fz_format("%s/show_bug.cgi?id=%.0f", site.web, id);
	struct report report = { .kind = "issue",
		                 .title = fz_json_string(bug, "summary"),
		                 .url = url,
		                 .state = flag(bug, "is_open") ? "open" : "closed",
		                 .labels = labels_of(bug) };
	bool fresh = is_new(fz_span_of(url));

	if (fresh && wants_more() && is_wanted(&report, fz_json_string(bug, "last_change_time")) &&
	    mine_comments(id, report) && wants_more() && !settings.no_comments)
		mine_attachments(id, report);
	jv_free(report.labels);
	free(url);
	return fresh;
}

/* The server may give fewer than were asked for, so only a page with nothing new is the last. */
void
mine_bugzilla(const char *search)
{
	const char *query = strchr(search, '?') ? strchr(search, '?') + 1 : "";
	struct fz_buf path = { 0 };
	int offset = 0;

	site = fz_bugzilla(search);
	fz_buf_printf(&path, "/bug?%.*s%sorder=bug_id%%20DESC&limit=%d", (int)strcspn(query, "#"),
	              query, *query ? "&" : "", PAGE);
	fz_buf_replace(&path, " ", "%20");
	fz_buf_puts(&path,
	            "&include_fields=id,summary,is_open,keywords,component,last_change_time");
	if (settings.since)
		fz_buf_printf(&path, "&last_change_time=%s", since_text());
	for (bool fresh = true; fresh && wants_more();) {
		jv bugs = fetch(fz_format("%s&offset=%d", path.data, offset), fz_format("bugs"));

		if (!is_list(bugs))
			note_failed_source();
		fresh = false;
		FZ_EACH (bug, bugs, "") {
			fresh |= mine_bug(bug.json);
			offset++;
		}
		jv_free(bugs);
	}
	fz_buf_free(&path);
}
