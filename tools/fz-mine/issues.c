/* Issues of GitHub and GitLab, live or saved. Their shapes differ only in the names of fields. */
#include "mine.h"
#include "net/tracker.h"

/* The first of several spellings that is there, and not empty. */
static const char *
field(jv item, const char *one, const char *two, const char *three)
{
	const char *value = fz_json_string(item, one);

	if (value && *value)
		return value;
	return two ? field(item, two, three, NULL) : NULL;
}

/* Borrows the issue's strings. Free the labels. */
static struct report
report_of(jv issue)
{
	FZ_PATTERN(pull_url, "/(?:pull|merge_requests)/\\d+\\z");
	const char *state = fz_json_string(issue, "state");
	const char *url = field(issue, "html_url", "web_url", "url"), *name;
	bool pull =
		fz_json_has(issue, "pull_request") || fz_matches(&pull_url, fz_span_of(url), NULL);
	jv labels = jv_array();

	FZ_EACH (label, issue, "labels")
		if ((name = field(label.json, "name", "", NULL)))
			labels = jv_array_append(labels, jv_string(name));
	return (struct report){
		.kind = pull ? "pull" : "issue",
		.title = fz_json_string(issue, "title"),
		.text = field(issue, "body", "description", NULL),
		.url = url,
		.state = !state || !strncasecmp(state, "open", 4) ? "open" : "closed",
		.labels = labels,
	};
}

/* Gives whether its comments are wanted. */
static bool
take_issue(jv issue)
{
	struct report report = report_of(issue);
	/* An issue that is opened while we read pushes another onto the next page as well. */
	bool wanted = is_wanted(&report, field(issue, "updated_at", "updatedAt", NULL)) &&
	              (!report.url || is_new(fz_span_of(report.url)));

	if (wanted)
		emit_report(&report);
	jv_free(report.labels);
	return wanted && wants_more() && !settings.no_comments;
}

static bool
take_comment(jv comment, void *issue)
{
	struct report report = report_of(*(jv *)issue);
	const char *url = field(comment, "html_url", "url", NULL);
	char *note = fz_format("%s#note_%.0f", report.url ? report.url : "",
	                       fz_json_number(comment, "id", 0));

	if (!url)
		url = report.url && fz_json_has(comment, "system") ? note : report.url;
	report.text = fz_json_string(comment, "body");
	if (!fz_json_true(comment, "system")) /* GitLab's own notes, such as "changed the title" */
		emit_comment(report, url);
	jv_free(report.labels);
	free(note);
	return wants_more();
}

static bool
list_comments(const struct fz_tracker *tracker, jv issue, const char *number, const char *name)
{
	char *path = fz_format("/issues/%.0f/%s", fz_json_number(issue, number, 0), name);
	bool ok = fz_tracker_list(tracker, path, take_comment, &issue);

	free(path);
	return ok;
}

/* `since` is the tracker's name for that filter. The taker's data is the tracker. */
static bool
list_issues(struct fz_tracker *tracker, const char *query, const char *since, fz_item_taker *take)
{
	struct fz_buf path = { 0 };

	fz_buf_printf(&path, "/issues?%s", query);
	if (settings.since)
		fz_buf_printf(&path, "&%s=%s", since, since_text());
	for (size_t i = 0; i < settings.labels.len; i++) {
		fz_buf_puts(&path, i ? "," : "&labels=");
		fz_buf_escaped(&path, settings.labels.at[i]);
	}
	bool ok = fz_tracker_list(tracker, path.data, take, tracker);
	if (!ok)
		note_failed_source();
	fz_buf_free(&path);
	return ok;
}

/* GitHub */

static jv discussed; /* issues by number, until the comments of the whole repository are read */

/*
 * Requests are scarce. One gives a hundred comments of the whole repository, but when only some
 * issues are wanted, most of those would be of no use.
 */
static bool
take_github_issue(jv issue, void *tracker)
{
	if (take_issue(issue) && fz_json_number(issue, "comments", 0) > 0) {
		char *key = fz_format("%.0f", fz_json_number(issue, "number", 0));

		if (settings.labels.len || settings.since || settings.limit)
			list_comments(tracker, issue, "number", "comments?per_page=100");
		else
			fz_json_set(&discussed, key,
			            jv_object_delete(jv_copy(issue), jv_string("body")));
		free(key);
	}
	return wants_more();
}

static bool
take_github_comment(jv comment, void *issues)
{
	const char *issue_url = fz_json_string(comment, "issue_url");
	jv issue = fz_peek(*(jv *)issues, issue_url ? basename(issue_url) : "none");

	if (fz_json_has(issue, "number"))
		take_comment(comment, &issue);
	return true;
}

void
mine_github(const char *repository)
{
	struct fz_tracker tracker = fz_github(repository);

	discussed = jv_object();
	if (list_issues(&tracker, "state=all&per_page=100", "since", take_github_issue) &&
	    jv_object_length(jv_copy(discussed)))
		fz_tracker_list(&tracker, "/issues/comments?per_page=100", take_github_comment,
		                &discussed);
	jv_free(discussed);
}

/* GitLab */

static bool notes_refused; /* as they are without a key, even in a public project */

static bool
take_gitlab_issue(jv issue, void *data)
{
	const struct fz_tracker *tracker = data;

	if (take_issue(issue) && !notes_refused &&
	    fz_json_number(issue, "user_notes_count", 1) > 0 &&
	    !list_comments(tracker, issue, "iid", "notes?per_page=100&sort=asc") && !tracker->key) {
		notes_refused = true;
		fz_notice("going on without comments, as with --no-comments");
	}
	return wants_more();
}

void
mine_gitlab(const char *project)
{
	struct fz_tracker tracker = fz_gitlab(project);

	notes_refused = false;
	list_issues(&tracker, "per_page=100", "updated_after", take_gitlab_issue);
}

/* Saved issues */

static bool
has_key(jv value, const char *key)
{
	return jv_get_kind(value) == JV_KIND_OBJECT &&
	       jv_object_has(jv_copy(value), jv_string(key));
}

/* An issue, a list of them, a list of such pages, or the result of a search. */
static void
take_saved(jv value, const char *path)
{
	const char *message = fz_json_string(value, "message");
	const char *no_body = "an issue has no body; save them with "
			      "gh issue list --json title,body,url,state,labels,comments";

	if (jv_get_kind(value) == JV_KIND_ARRAY || has_key(value, "items")) {
		if (fz_json_true(value, "incomplete_results"))
			fz_notice("%s: the search that this holds was incomplete", path);
		FZ_EACH (item, value, has_key(value, "items") ? "items" : "")
			take_saved(item.json, path);
	} else if (!has_key(value, "body") && !has_key(value, "description")) {
		fz_warn_once(path, message ? message : no_body);
	} else if (settings.since && !field(value, "updated_at", "updatedAt", NULL)) {
		fz_warn_once(path, "--since needs the field updatedAt");
	} else if ((settings.labels.len || settings.unwanted_labels.len) &&
	           !has_key(value, "labels")) {
		fz_warn_once(path, "--label and --no-label need the field labels");
	} else if (take_issue(value)) {
		FZ_EACH (comment, value, "comments")
			take_comment(comment.json, &value);
	}
}

static void
parse_saved(const struct fz_buf *text, const char *path)
{
	struct jv_parser *parser = jv_parser_new(0);
	jv value;

	jv_parser_set_buf(parser, text->data, (int)text->len, false);
	while (jv_is_valid(value = jv_parser_next(parser))) {
		take_saved(value, path);
		jv_free(value);
	}
	value = jv_invalid_get_msg(value);
	if (jv_get_kind(value) == JV_KIND_STRING)
		fz_warn("%s: not JSON: %s", path, jv_string_value(value));
	jv_free(value);
	jv_parser_free(parser);
}

void
mine_issues(const char *path)
{
	struct fz_buf text = { 0 };

	if (read_text(&text, path)) {
		if (!tidy_text(&text) || !fz_is_utf8(text.data, text.len))
			fz_warn("%s: not UTF-8; convert it with iconv", path);
		else if (fz_is_blank(fz_buf_span(&text)))
			fz_warn("%s: empty; did the export fail?", path);
		else
			parse_saved(&text, path);
	}
	fz_buf_free(&text);
}
