#include "net/http.h"

#include "core/pattern.h"

#include <ctype.h>
#include <curl/curl.h>
#include <math.h>
#include <time.h>

#define MOST_BYTES (4 * FZ_MAX_LINE) /* of a reply */

struct transfer {
	struct curl_slist *headers;
	struct fz_response response;
	bool posts;
	fz_http_done *done;
	void *data;
};

static CURLM *
multi(void)
{
	static CURLM *handle;

	if (!handle && (curl_global_init(CURL_GLOBAL_DEFAULT) || !(handle = curl_multi_init())))
		fz_die("cannot start libcurl");
	return handle;
}

static size_t
on_body(char *bytes, size_t size, size_t len, void *data)
{
	struct fz_buf *body = data;

	if (body->len + len * size > MOST_BYTES)
		return 0;
	fz_buf_add(body, bytes, len * size);
	return len * size;
}

static size_t
on_header(char *bytes, size_t size, size_t len, void *data)
{
	char *name = fz_copy(bytes, len * size), *value = strchr(name, ':');

	if (value) {
		*value++ = '\0';
		value += strspn(value, " \t");
		for (char *c = name; *c; c++)
			*c = (char)tolower((unsigned char)*c);
		fz_json_set(data, name, fz_json_text(value, strcspn(value, "\r\n")));
	}
	free(name);
	return len * size;
}

/* When a reused connection dies, libcurl sends the request again. A POST may have been acted on. */
static int
on_connected(void *data, char *ip __attribute__((unused)), char *own_ip __attribute__((unused)),
             int port __attribute__((unused)), int own_port __attribute__((unused)))
{
	struct transfer *transfer = data;

	if (transfer->posts && transfer->response.sent)
		return CURL_PREREQFUNC_ABORT;
	transfer->response.sent = true;
	return CURL_PREREQFUNC_OK;
}

/* As "scheme host port ", or NULL if it is no URL. */
static char *
origin(const char *address)
{
	static const CURLUPart parts[] = { CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT };
	struct fz_buf text = { 0 };
	CURLU *url = curl_url();
	bool ok = !curl_url_set(url, CURLUPART_URL, address, 0);

	for (size_t i = 0; ok && i < FZ_COUNT(parts); i++) {
		char *part = NULL;

		if (!curl_url_get(url, parts[i], &part, CURLU_DEFAULT_PORT))
			fz_buf_printf(&text, "%s ", part);
		curl_free(part);
	}
	curl_url_cleanup(url);
	return text.data;
}

void
fz_http_start(const struct fz_request *request, fz_http_done *done, void *data)
{
	FZ_PATTERN(web, "\\Ahttps? ");
	FZ_PATTERN(local, " (?:127\\.0\\.0\\.1|localhost|\\[::1\\]) ");
	struct transfer *transfer = FZ_NEW(struct transfer, .response.headers = jv_object(),
	                                   .done = done, .data = data);
	CURLM *all = multi();
	CURL *easy = curl_easy_init();
	char *from = origin(request->url);

	for (const char *const *header = request->headers; header && *header; header++)
		transfer->headers = curl_slist_append(transfer->headers, *header);
	if ((transfer->posts = request->body)) {
		transfer->headers =
			curl_slist_append(transfer->headers, "Content-Type: application/json");
		transfer->headers = curl_slist_append(transfer->headers, "Expect:");
		curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, request->body);
	}
	/* libcurl would also read file: URLs, and ask a proxy for a server on this machine. */
	curl_easy_setopt(easy, CURLOPT_URL,
	                 fz_matches(&web, fz_span_of(from), NULL) ? request->url : "");
	if (fz_matches(&local, fz_span_of(from), NULL))
		curl_easy_setopt(easy, CURLOPT_PROXY, "");
	free(from);
	curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
	curl_easy_setopt(easy, CURLOPT_USERAGENT, "fz/" FZ_VERSION);
	curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
	curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
	/* Routers forget a connection that is silent while a model writes a long reply. */
	curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
	curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, 30L);
	curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)ceil(request->timeout * 1000));
	curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
	curl_easy_setopt(easy, CURLOPT_WRITEDATA, &transfer->response.body);
	curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
	curl_easy_setopt(easy, CURLOPT_HEADERDATA, &transfer->response.headers);
	curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_connected);
	curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer);
	curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
	curl_multi_add_handle(all, easy);
}

static void
complete(CURL *easy, CURLcode result)
{
	struct transfer *transfer;

	curl_easy_getinfo(easy, CURLINFO_PRIVATE, (char **)&transfer);
	if (result == CURLE_OK)
		curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &transfer->response.status);
	else if (result == CURLE_WRITE_ERROR)
		transfer->response.error = "The reply is too large";
	else
		transfer->response.error = curl_easy_strerror(
			result == CURLE_ABORTED_BY_CALLBACK ? CURLE_GOT_NOTHING : result);
	curl_multi_remove_handle(multi(), easy);
	curl_easy_cleanup(easy);
	curl_slist_free_all(transfer->headers);
	if (transfer->done)
		transfer->done(&transfer->response, transfer->data);
	else
		*(struct fz_response *)transfer->data = transfer->response;
	free(transfer);
}

void
fz_http_step(double seconds, const int *fds, size_t count)
{
	struct curl_waitfd *extra = fz_alloc(count, sizeof *extra);
	int running, left;

	for (size_t i = 0; i < count; i++)
		extra[i] = (struct curl_waitfd){ .fd = fds[i], .events = CURL_WAIT_POLLIN };
	fz_flush();
	curl_multi_poll(multi(), extra, count, (int)ceil(FZ_MAX(seconds, 0) * 1000), NULL);
	free(extra);
	curl_multi_perform(multi(), &running);
	for (CURLMsg *message; (message = curl_multi_info_read(multi(), &left));)
		complete(message->easy_handle, message->data.result);
}

void
fz_response_free(struct fz_response *response)
{
	fz_buf_free(&response->body);
	jv_free(response->headers);
}

static double
asked_delay(jv headers)
{
	const char *millis = fz_json_string(headers, "retry-after-ms");
	const char *after = fz_json_string(headers, "retry-after");

	if (millis)
		return strtod(millis, NULL) / 1000;
	if (!after)
		return -1;
	if (isdigit((unsigned char)*after))
		return strtod(after, NULL);
	time_t date = curl_getdate(after, NULL);
	return date < 0 ? -1 : fmax(difftime(date, time(NULL)), 0);
}

double
fz_retry_delay(const struct fz_response *response, int failures)
{
	const char *advice = fz_json_string(response->headers, "x-should-retry");
	long status = response->status;
	bool passing = !status || status == 408 || status == 409 || status == 429 ||
	               (status >= 500 && status != 501);

	if (advice ? strcmp(advice, "true") != 0 : !passing)
		return -1;
	double asked = asked_delay(response->headers);
	if (asked >= 0)
		return asked;
	/* Jitter, so that calls that failed together do not return together. */
	double jitter = fz_uniform(&(struct fz_random){ fz_random_seed() }) / 4;
	return fmin(ldexp(0.5, failures), 8) * (1 - jitter);
}

void
fz_buf_address(struct fz_buf *buf, const char *url)
{
	const char *slashes = strstr(url, "//"), *host = slashes ? slashes + 2 : url;
	const char *user_end = memrchr(host, '@', strcspn(host, "/"));
	const char *rest = user_end ? user_end + 1 : host;

	fz_buf_add(buf, url, host - url);
	fz_buf_add(buf, rest, strcspn(rest, "?"));
}

bool
fz_same_origin(const char *url, const char *other)
{
	char *one = origin(url), *two = origin(other);
	bool same = one && two && !strcasecmp(one, two);

	free(one);
	free(two);
	return same;
}
