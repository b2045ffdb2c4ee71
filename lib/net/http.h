/* HTTP on one libcurl multi handle: any number of requests in flight, in one thread. */
#pragma once

#include "core/core.h"

struct fz_request {
	const char *url;
	const char *const *headers; /* "Name: value", ending with NULL; or NULL */
	const char *body;           /* JSON to POST, or NULL to GET */
	double timeout;             /* seconds */
};

struct fz_response {
	long status;       /* 0 when no whole reply came; `error` then says why */
	const char *error; /* static text */
	bool sent;         /* the server may have acted on the request */
	struct fz_buf body;
	jv headers; /* strings by lower-case name */
};

/* Sends a request once, and follows no redirect. `done`, or else `*data`, takes the response. */
typedef void fz_http_done(struct fz_response *response, void *data);
void fz_http_start(const struct fz_request *request, fz_http_done *done, void *data);
/* Moves all requests along, waiting at most `seconds` for them or for a readable one of `fds`. */
void fz_http_step(double seconds, const int *fds, size_t count);
void fz_response_free(struct fz_response *response);

/*
 * Seconds to wait before trying again after the given failure (counted from 0), or -1 if the
 * failure is not of a passing kind. A server's Retry-After is obeyed, however long.
 */
double fz_retry_delay(const struct fz_response *response, int failures);

/* Appends an address as messages may show it: without a password or query, which may be keys. */
void fz_buf_address(struct fz_buf *buf, const char *url);
/* Whether keys meant for one address may go to the other. */
bool fz_same_origin(const char *url, const char *other);
