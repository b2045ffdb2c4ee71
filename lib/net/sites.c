/* From a project's name or web address to its tracker and key. */
#include "net/tracker.h"

#include "core/pattern.h"
#include "record/options.h"

#include <curl/curl.h>

#define SPAN(span) (int)(span).len, (span).at

void
fz_buf_escaped(struct fz_buf *url, const char *value)
{
	char *escaped = curl_easy_escape(NULL, value, 0);

	fz_buf_puts(url, escaped);
	curl_free(escaped);
}

static void
find_key(struct fz_tracker *tracker, const char *variable, const char *other)
{
	tracker->variable = other && !fz_getenv(variable) && fz_getenv(other) ? other : variable;
	tracker->key = fz_getenv(tracker->variable);
	if (tracker->key && strpbrk(tracker->key, " \t\r\n"))
		fz_die("$%s holds white space, which no key does", tracker->variable);
}

static char *
github_api(const char *site, bool *enterprise)
{
	FZ_PATTERN(hosted, "\\Ahttps://(?:www\\.)?(github\\.com|[\\w-]+\\.ghe\\.com)\\z");
	struct fz_match host;

	*enterprise = !fz_matches(&hosted, fz_span_of(site), &host);
	return *enterprise ? fz_format("%s/api/v3", site)
	                   : fz_format("https://api.%.*s", SPAN(host.group[1]));
}

struct fz_tracker
fz_github(const char *repository)
{
	FZ_PATTERN(
		form,
		"\\A(?:(https?://)?([\\w-]+[.:][\\w.:-]+)/)?([\\w-]+/[\\w.-]+?)(?:\\.git)?(?:/issues)?/?\\z");
	struct fz_tracker tracker = { .header = "Authorization: Bearer " };
	const char *given = fz_getenv("GITHUB_API_URL");
	bool enterprise = false;
	struct fz_match part;

	if (!fz_matches(&form, fz_span_of(repository), &part))
		fz_die("expected a GitHub repository as OWNER/REPO or https://HOST/OWNER/REPO");
	struct fz_span scheme = part.group[1].at ? part.group[1] : fz_span_of("https://");
	struct fz_span host = part.group[2].at ? part.group[2] : fz_span_of("github.com");
	char *site = fz_format("%.*s%.*s", SPAN(scheme), SPAN(host));
	char *api = given && !part.group[2].at
	                    ? fz_copy(given, strlen(given) - (given[strlen(given) - 1] == '/'))
	                    : github_api(site, &enterprise);

	tracker.api = fz_format("%s/repos/%.*s", api, SPAN(part.group[3]));
	tracker.web = fz_format("%s/%.*s", site, SPAN(part.group[3]));
	if (enterprise)
		find_key(&tracker, "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN");
	else
		find_key(&tracker, "GH_TOKEN", "GITHUB_TOKEN");
	free(api);
	free(site);
	return tracker;
}

struct fz_tracker
fz_gitlab(const char *project)
{
	FZ_PATTERN(
		form,
		"\\A(?:(https?://[\\w.:-]+)/)?((?:[\\w.][\\w.-]*/)+?[\\w.][\\w.-]*?)(?:\\.git)?(?:/-/.*|/)?\\z");
	struct fz_tracker tracker = { .header = "PRIVATE-TOKEN: " };
	struct fz_buf api = { 0 };
	struct fz_match part;

	if (!fz_matches(&form, fz_span_of(project), &part))
		fz_die("expected a GitLab project as GROUP/NAME or https://HOST/GROUP/NAME");
	struct fz_span site = part.group[1].at ? part.group[1] : fz_span_of("https://gitlab.com");
	char *path = fz_copy(part.group[2].at, part.group[2].len);

	fz_buf_printf(&api, "%.*s/api/v4/projects/", SPAN(site));
	fz_buf_escaped(&api, path);
	tracker.api = api.data;
	tracker.web = fz_format("%.*s/%s", SPAN(site), path);
	find_key(&tracker, "GITLAB_TOKEN", NULL);
	free(path);
	return tracker;
}

struct fz_tracker
fz_bugzilla(const char *site)
{
	FZ_PATTERN(
		form,
		"\\A(https?://[\\w.:-]+(?:/[\\w.~-]+)*?)(?:/(rest)(?:/bug)?|/\\w+\\.cgi(?:/bug)?)?/?(?:\\?.*)?\\z");
	struct fz_tracker tracker = { 0 };
	struct fz_match part;

	if (!fz_matches(&form, fz_span_of(site), &part))
		fz_die("expected a Bugzilla site as https://HOST/PATH?product=NAME");
	tracker.web = fz_copy(part.group[1].at, part.group[1].len);
	/* The shorter /rest is there only where the web server rewrites it. */
	tracker.api = fz_format("%s/%s", tracker.web, part.group[2].at ? "rest" : "rest.cgi");
	find_key(&tracker, "BUGZILLA_API_KEY", NULL);
	return tracker;
}

void
fz_tracker_free(struct fz_tracker *tracker)
{
	free(tracker->api);
	free(tracker->web);
}
