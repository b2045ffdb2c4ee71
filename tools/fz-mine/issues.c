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

static jv
labels_of(jv issue)
{
	jv given = fz_json_array(issue, "labels"), names = jv_array();

	jv_array_foreach (given, i, label) {
		const char *name = field(label, "name", "", NULL);

		if (name)
			names = jv_array_append(names, jv_string(name));
		jv_free(label);
	}
	jv_free(given);
	return names;
}

/* Borrows the issue's strings. Free the labels. */
static struct report
report_of(jv issue)
{
	FZ_PATTERN(pull_url, "/(?:pull|merge_requests)/\\d+\\z");
	const char *state = fz_json_string(issue, "state"),
		   *url = field(issue, "html_url", "web_url", "url");
	bool pull =
		fz_json_has(issue, "pull_request") || fz_matches(&pull_url, fz_span_of(url), NULL);

	return (struct report){
		.kind = pull ? "pull" : "issue",
		.title = fz_json_string(issue, "title"),
		.text = field(issue, "body", "description", NULL),
		.url = url,
		.state = !state || !strncasecmp(state, "open", 4) ? "open" : "closed",
		.labels = labels_of(issue),
	};
}

/* An issue that is opened while we read pushes another onto the next page as well. */
static bool
accept_issue(jv issue, const struct report *report)
{
	if (!is_wanted(report, field(issue, "updated_at", "updatedAt", NULL)) ||
	    (report->url && !is_new(fz_span_of(report->url))))
		return false;
	emit_report(report);
	return wants_more() && !settings.no_comments;
}

static bool
take_comment(jv comment, void *data)
{
	const struct report *report = data;
	const char *url = field(comment, "html_url", "url", NULL);
	char *note = fz_format("%s#note_%.0f", report->url ? report->url : "",
	                       fz_json_number(comment, "id", 0));

	if (!url && report->url && fz_json_has(comment, "system"))
		url = note;
	if (!fz_json_true(comment, "system")) /* GitLab's own notes, such as "changed the title" */
		emit_comment(report, fz_json_string(comment, "body"), url);
	free(note);
	return wants_more();
}

static bool
list_comments(const struct fz_tracker *tracker, double number, const char *name,
              struct report *report)
{
	char *path = fz_format("/issues/%.0f/%s", number, name);
	bool ok = fz_tracker_list(tracker, path, take_comment, report);

	free(path);
	return ok;
}

static void
add_filters(struct fz_buf *path, const char *since)
{
	if (settings.since)
		fz_buf_printf(path, "&%s=%s", since, since_text());
	for (size_t i = 0; i < settings.labels.len; i++) {
		fz_buf_puts(path, i ? "," : "&labels=");
		fz_buf_escaped(path, settings.labels.at[i]);
	}
}

/* GitHub */

struct github {
	struct fz_tracker tracker;
	jv discussed; /* issues by number, until the comments of the whole repository are read */
};

/*
 * Requests are scarce. One gives a hundred comments of the whole repository, but when only some
 * issues are wanted, most of those would be of no use.
 */
static bool
asks_by_issue(void)
{
	return settings.labels.len || settings.since || settings.limit;
}

static bool
take_github_issue(jv issue, void *data)
{
	struct github *github = data;
	struct report report = report_of(issue);
	double number = fz_json_number(issue, "number", 0);

	if (accept_issue(issue, &report) && fz_json_number(issue, "comments", 0) > 0) {
		char *key = fz_format("%.0f", number);

		if (asks_by_issue())
			list_comments(&github->tracker, number, "comments?per_page=100", &report);
		else
			fz_json_set(&github->discussed, key,
			            jv_object_delete(jv_copy(issue), jv_string("body")));
		free(key);
	}
	jv_free(report.labels);
	return wants_more();
}

static bool
take_github_comment(jv comment, void *data)
{
	const char *issue_url = fz_json_string(comment, "issue_url");
	jv issue = fz_json(((struct github *)data)->discussed,
	                   issue_url ? basename(issue_url) : "none");

	if (fz_json_has(issue, "number")) {
		struct report report = report_of(issue);

		take_comment(comment, &report);
		jv_free(report.labels);
	}
	jv_free(issue);
	return true;
}

void
mine_github(const char *repository)
{
	struct github github = { .tracker = fz_github(repository), .discussed = jv_object() };
	struct fz_buf path = { 0 };

	fz_buf_puts(&path, "/issues?state=all&per_page=100");
	add_filters(&path, "since");
	if (!fz_tracker_list(&github.tracker, path.data, take_github_issue, &github))
		note_failed_source();
	else if (jv_object_length(jv_copy(github.discussed)))
		fz_tracker_list(&github.tracker, "/issues/comments?per_page=100",
		                take_github_comment, &github);
	fz_buf_free(&path);
	jv_free(github.discussed);
	fz_tracker_free(&github.tracker);
}

/* GitLab */

struct gitlab {
	struct fz_tracker tracker;
	bool notes_refused; /* as they are without a key, even in a public project */
};

static bool
take_gitlab_issue(jv issue, void *data)
{
	struct gitlab *gitlab = data;
	struct report report = report_of(issue);

	if (accept_issue(issue, &report) && !gitlab->notes_refused &&
	    fz_json_number(issue, "user_notes_count", 1) > 0 &&
	    !list_comments(&gitlab->tracker, fz_json_number(issue, "iid", 0),
	                   "notes?per_page=100&sort=asc", &report) &&
	    !gitlab->tracker.key) {
		gitlab->notes_refused = true;
		fz_notice("going on without comments, as with --no-comments");
	}
	jv_free(report.labels);
	return wants_more();
}

void
mine_gitlab(const char *project)
{
	struct gitlab gitlab = { .tracker = fz_gitlab(project) };
	struct fz_buf path = { 0 };

	fz_buf_puts(&path, "/issues?per_page=100");
	add_filters(&path, "updated_after");
	if (!fz_tracker_list(&gitlab.tracker, path.data, take_gitlab_issue, &gitlab))
		note_failed_source();
	fz_buf_free(&path);
	fz_tracker_free(&gitlab.tracker);
}

/* Saved issues */

static void
take_saved_issue(jv issue)
{
	struct report report = report_of(issue);
	jv comments = fz_json_array(issue, "comments");

	if (accept_issue(issue, &report)) {
		jv_array_foreach (comments, i, comment) {
			take_comment(comment, &report);
			jv_free(comment);
		}
	}
	jv_free(comments);
	jv_free(report.labels);
}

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
	if (jv_get_kind(value) == JV_KIND_ARRAY || has_key(value, "items")) {
		jv items = fz_json_array(value, has_key(value, "items") ? "items" : "");

		if (fz_json_true(value, "incomplete_results"))
			fz_notice("%s: the search that this holds was incomplete", path);
		jv_array_foreach (items, i, item) {
			take_saved(item, path);
			jv_free(item);
		}
		jv_free(items);
	} else if (!has_key(value, "body") && !has_key(value, "description")) {
		const char *message = fz_json_string(value, "message");

		fz_warn_once(path,
		             message ? message
		                     : "an issue has no body; save them with "
		                       "gh issue list --json title,body,url,state,labels,comments");
	} else if (settings.since && !field(value, "updated_at", "updatedAt", NULL)) {
		fz_warn_once(path, "--since needs the field updatedAt");
	} else if ((settings.labels.len || settings.unwanted_labels.len) &&
	           !has_key(value, "labels")) {
		fz_warn_once(path, "--label and --no-label need the field labels");
	} else {
		take_saved_issue(value);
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
