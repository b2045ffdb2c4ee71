/*
 * The REST interfaces of GitHub, GitLab and Bugzilla. Calls block, wait out rate limits, and follow
 * redirects and pages only within the tracker's own origin. Its key goes nowhere else, and appears
 * in no message.
 */
#pragma once

#include "core/core.h"

struct fz_tracker {
	const char *api;      /* the project's address, which paths are appended to */
	const char *web;      /* its address for people */
	const char *key;      /* or NULL */
	const char *variable; /* where the key is looked for, for messages */
	const char *header;   /* what precedes the key; NULL if it goes in the query */
};

/*
 * These die if the name is malformed. A tracker lasts until the program ends.
 *
 * GitHub takes OWNER/REPO, which is at $GITHUB_API_URL or else on github.com, with $GH_TOKEN or
 * else $GITHUB_TOKEN. It also takes HOST/OWNER/REPO or a web address; an Enterprise Server named in
 * this way gets $GH_ENTERPRISE_TOKEN alone. GitLab takes GROUP/NAME, on gitlab.com, or a web
 * address. Bugzilla takes any address on the site, such as that of a search.
 */
struct fz_tracker fz_github(const char *repository);
struct fz_tracker fz_gitlab(const char *project);
struct fz_tracker fz_bugzilla(const char *site);

struct fz_answer {
	jv json;
	long status;     /* 0 if no reply came */
	char *error;     /* NULL on success, or else one line that says what to do */
	bool maybe_done; /* a POST failed, but the server may have acted on it */
	char *next;      /* the address of the next page, or NULL */
};

/*
 * GETs a path, such as "/issues?state=all", or POSTs `body` (JSON) to it. A whole address on the
 * same origin will do as a path. A POST is repeated only when it surely had no effect.
 */
struct fz_answer fz_tracker_call(const struct fz_tracker *tracker, const char *path,
                                 const char *body);
void fz_answer_free(struct fz_answer *answer);

/* Lends `take` each item of a paged list until it declines. Warns and gives false on failure. */
typedef bool fz_item_taker(jv item, void *data);
bool fz_tracker_list(const struct fz_tracker *tracker, const char *path, fz_item_taker *take,
                     void *data);

void fz_buf_escaped(struct fz_buf *url, const char *value); /* as part of an address */
