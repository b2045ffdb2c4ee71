/* Calls to a tracker: retries, rate limits, redirects and pages. */
#include "net/tracker.h"

#include "core/pattern.h"
#include "net/http.h"

#include <curl/curl.h>
#include <math.h>
#include <time.h>

#define TIMEOUT 120       /* seconds for one request */
#define LONGEST_WAIT 3700 /* rate limits are hourly */
#define MOST_FAILURES 4   /* of a passing kind, in one call */
#define MOST_DETOURS 10   /* redirects and waits, in one call */

static struct fz_response
send_once(const struct fz_tracker *tracker, const char *url, const char *body)
{
	struct fz_buf address = { 0 }, key = { 0 };

	fz_buf_puts(&address, url);
	if (tracker->key && tracker->header) {
		fz_buf_printf(&key, "%s%s", tracker->header, tracker->key);
	} else if (tracker->key && !strstr(url, "api_key=")) {
		fz_buf_puts(&address, strchr(url, '?') ? "&api_key=" : "?api_key=");
		fz_buf_escaped(&address, tracker->key);
	}
	const char *headers[] = { "Accept: application/json", key.data, NULL };
	struct fz_response response = { 0 };

	fz_http_start(&(struct fz_request){ address.data, headers, body, TIMEOUT }, NULL,
	              &response);
	while (!response.status && !response.error)
		fz_http_step(1, NULL, 0);
	fz_buf_free(&address);
	fz_buf_free(&key);
	return response;
}

/* Where a link leads from `base`, or a copy of it if that makes no sense. */
static char *
resolve(const char *base, struct fz_span link)
{
	char *relative = fz_copy(link.at, link.len), *whole = NULL;
	CURLU *url = curl_url();

	if (!curl_url_set(url, CURLUPART_URL, base, 0) &&
	    !curl_url_set(url, CURLUPART_URL, relative, 0) &&
	    !curl_url_get(url, CURLUPART_URL, &whole, 0)) {
		free(relative);
		relative = fz_copy(whole, strlen(whole));
	}
	curl_free(whole);
	curl_url_cleanup(url);
	return relative;
}

/* Seconds until a throttled request may be repeated, or -1 if it was not throttled. */
static double
throttle_delay(const struct fz_response *response, int waits)
{
	const char *reset = fz_json_string(response->headers, "x-ratelimit-reset");
	const char *date = fz_json_string(response->headers, "date");
	struct fz_response as_429 = { .status = 429, .headers = response->headers };

	if (response->status != 403 && response->status != 429)
		return -1;
	if (fz_json_has(response->headers, "retry-after"))
		return fz_retry_delay(&as_429, waits);
	if (reset && fz_json_is(response->headers, "x-ratelimit-remaining", "0")) {
		time_t now = date ? curl_getdate(date, NULL) : -1; /* our own clock may be wrong */

		return fmax(strtod(reset, NULL) - (double)(now < 0 ? time(NULL) : now), 0) + 1;
	}
	if (response->status == 429 || strcasestr(fz_buf_text(&response->body), "rate limit"))
		return ldexp(60, waits);
	return -1;
}

static char *
describe(const struct fz_tracker *tracker, const char *url, const struct fz_response *response,
         jv json)
{
	static const char *const places[] = { "message", "error", "errors.0.message",
		                              "errors.0.code" };
	struct fz_buf error = { 0 };
	const char *said;
	long status = response->status;

	fz_buf_address(&error, url);
	fz_buf_puts(&error, ": ");
	if (!fz_same_origin(url, tracker->api))
		fz_buf_puts(&error, "the tracker points to this other site, which is not followed");
	else if (!status)
		fz_buf_puts(&error, response->error);
	else
		fz_buf_printf(&error, "HTTP %ld%s", status,
		              jv_is_valid(json) ? "" : ", and the reply is not JSON");
	for (size_t i = 0; i < FZ_COUNT(places); i++)
		if ((said = fz_json_string(json, places[i])))
			fz_buf_printf(&error, ": %.*s", (int)strcspn(said, "\r\n"), said);
	if (throttle_delay(response, 0) >= 0)
		fz_buf_puts(&error, "; the rate limit does not lift, so try again later");
	else if (status == 401 || status == 403 || status == 404)
		fz_buf_printf(&error, "; check the name, and %s $%s",
		              tracker->key ? "the key in" : "if it is private set",
		              tracker->variable);
	if (tracker->key)
		fz_buf_replace(&error, tracker->key, "[key]");
	return error.data;
}

/* Sends a request until its reply is final. `*url` follows any redirects. */
static struct fz_response
send_with_retries(const struct fz_tracker *tracker, char **url, const char *body)
{
	for (int failures = 0, detours = 0; fz_same_origin(*url, tracker->api);) {
		struct fz_response response = send_once(tracker, *url, body);
		double delay = throttle_delay(&response, detours);
		const char *location = fz_json_string(response.headers, "location");
		long status = response.status;
		bool moved = status == 301 || status == 307 || status == 308 ||
		             (!body && status / 100 == 3);

		if (moved && location && detours++ < MOST_DETOURS) {
			char *target = resolve(*url, fz_span_of(location));

			free(*url);
			*url = target;
		} else if (delay >= 0) {
			if (delay > LONGEST_WAIT || detours++ >= MOST_DETOURS)
				return response;
			fz_notice("waiting %.0f s for the rate limit%s%s", delay,
			          tracker->key ? "" : ", which is higher with $",
			          tracker->key ? "" : tracker->variable);
		} else {
			delay = fz_retry_delay(&response, failures);
			if (delay < 0 || delay > LONGEST_WAIT || (body && response.sent) ||
			    failures++ >= MOST_FAILURES)
				return response;
		}
		fz_response_free(&response);
		for (double end = fz_now() + delay; fz_now() < end;)
			fz_http_step(end - fz_now(), NULL, 0);
	}
	return (struct fz_response){ .headers = jv_null() };
}

struct fz_answer
fz_tracker_call(const struct fz_tracker *tracker, const char *path, const char *body)
{
	FZ_PATTERN(next_link, "<([^>]+)>[^,<]*\\brel=\"?next\\b");
	char *url = fz_format("%s%s", !*path || *path == '/' ? tracker->api : "", path);
	struct fz_response response = send_with_retries(tracker, &url, body);
	struct fz_answer answer = { fz_buf_parse(&response.body), .status = response.status };
	struct fz_match link;

	/* Bugzilla reports some failures with status 200. */
	if (answer.status / 100 != 2 || !jv_is_valid(answer.json) ||
	    fz_json_true(answer.json, "error")) {
		answer.error = describe(tracker, url, &response, answer.json);
		answer.maybe_done =
			body && response.sent && (answer.status < 300 || answer.status >= 500);
	} else if (fz_matches(&next_link, fz_span_of(fz_json_string(response.headers, "link")),
	                      &link)) {
		answer.next = resolve(url, link.group[1]);
	}
	fz_response_free(&response);
	free(url);
	return answer;
}

void
fz_answer_free(struct fz_answer *answer)
{
	jv_free(answer->json);
	free(answer->error);
	free(answer->next);
}

bool
fz_tracker_list(const struct fz_tracker *tracker, const char *path, fz_item_taker *take, void *data)
{
	struct fz_map visited = { 0 };
	bool ok = true;

	for (char *page = fz_copy(path, strlen(path)); page;) {
		struct fz_answer answer = fz_tracker_call(tracker, page, NULL);

		if (!answer.error && jv_get_kind(answer.json) != JV_KIND_ARRAY)
			answer.error = fz_format("%s: the reply is not a list", tracker->api);
		else if (!answer.error && !fz_is_new(&visited, page))
			answer.error =
				fz_format("%s: the pages go round in a circle", tracker->api);
		bool more = ok = !answer.error;

		if (!ok)
			fz_warn("%s", answer.error);
		FZ_EACH (item, answer.json, "")
			more = more && take(item.json, data);
		free(page);
		page = more && answer.next ? fz_copy(answer.next, strlen(answer.next)) : NULL;
		fz_answer_free(&answer);
	}
	fz_map_free(&visited);
	return ok;
}
