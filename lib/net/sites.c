/* From a project's name or web address to its tracker and key. */
#include "net/tracker.h"

#include "core/pattern.h"
#include "record/options.h"

#include <curl/curl.h>

static const char *
group(const struct fz_match *match, int number, const char *fallback)
{
	struct fz_span part = match->group[number];

	return part.at ? fz_lasting(fz_copy(part.at, part.len)) : fallback;
}

void
fz_buf_escaped(struct fz_buf *url, const char *value)
{
	char *escaped = curl_easy_escape(NULL, value, 0);

	fz_buf_puts(url, escaped);
	curl_free(escaped);
}

static struct fz_tracker
with_key(struct fz_tracker tracker, const char *variable, const char *other)
{
	tracker.variable = other && !fz_getenv(variable) && fz_getenv(other) ? other : variable;
	tracker.key = fz_getenv(tracker.variable);
	if (tracker.key && strpbrk(tracker.key, " \t\r\n"))
		fz_die("$%s holds white space, which no key does", tracker.variable);
	return tracker;
}

struct fz_tracker
fz_github(const char *repository)
{
	FZ_PATTERN(
		form,
		"\\A(?:(https?://)?([\\w-]+[.:][\\w.:-]+)/)?([\\w-]+/[\\w.-]+?)(?:\\.git)?(?:/issues)?/?\\z");
	FZ_PATTERN(hosted, "\\Ahttps://(?:www\\.)?(github\\.com|[\\w-]+\\.ghe\\.com)\\z");
	const char *given = fz_getenv("GITHUB_API_URL");
	struct fz_match part, name;

	if (!fz_matches(&form, fz_span_of(repository), &part))
		fz_die("expected a GitHub repository as OWNER/REPO or https://HOST/OWNER/REPO");
	const char *site =
		FZ_TEXT("%s%s", group(&part, 1, "https://"), group(&part, 2, "github.com"));
	bool enterprise = !fz_matches(&hosted, fz_span_of(site), &name);
	const char *api = enterprise ? FZ_TEXT("%s/api/v3", site)
	                             : FZ_TEXT("https://api.%s", group(&name, 1, ""));

	if (given && !part.group[2].at)
		api = fz_lasting(fz_copy(given, strlen(given) - (given[strlen(given) - 1] == '/')));
	struct fz_tracker tracker = { FZ_TEXT("%s/repos/%s", api, group(&part, 3, "")),
		                      FZ_TEXT("%s/%s", site, group(&part, 3, "")),
		                      .header = "Authorization: Bearer " };

	return enterprise ? with_key(tracker, "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
	                  : with_key(tracker, "GH_TOKEN", "GITHUB_TOKEN");
}

struct fz_tracker
fz_gitlab(const char *project)
{
	FZ_PATTERN(
		form,
		"\\A(?:(https?://[\\w.:-]+)/)?((?:[\\w.][\\w.-]*/)+?[\\w.][\\w.-]*?)(?:\\.git)?(?:/-/.*|/)?\\z");
	struct fz_buf api = { 0 };
	struct fz_match part;

	if (!fz_matches(&form, fz_span_of(project), &part))
		fz_die("expected a GitLab project as GROUP/NAME or https://HOST/GROUP/NAME");
	const char *site = group(&part, 1, "https://gitlab.com"), *path = group(&part, 2, "");

	fz_buf_printf(&api, "%s/api/v4/projects/", site);
	fz_buf_escaped(&api, path);
	return with_key((struct fz_tracker){ fz_lasting(api.data), FZ_TEXT("%s/%s", site, path),
	                                     .header = "PRIVATE-TOKEN: " },
	                "GITLAB_TOKEN", NULL);
}

struct fz_tracker
fz_bugzilla(const char *site)
{
	FZ_PATTERN(
		form,
		"\\A(https?://[\\w.:-]+(?:/[\\w.~-]+)*?)(?:/(rest)(?:/bug)?|/\\w+\\.cgi(?:/bug)?)?/?(?:\\?.*)?\\z");
	struct fz_match part;

	if (!fz_matches(&form, fz_span_of(site), &part))
		fz_die("expected a Bugzilla site as https://HOST/PATH?product=NAME");
	/* The shorter /rest is there only where the web server rewrites it. */
	const char *web = group(&part, 1, ""), *rest = group(&part, 2, "rest.cgi");

	return with_key((struct fz_tracker){ FZ_TEXT("%s/%s", web, rest), .web = web },
	                "BUGZILLA_API_KEY", NULL);
}
