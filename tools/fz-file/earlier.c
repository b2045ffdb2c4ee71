/*
 * What was filed before. The tracker is the authority, but a new issue can take a while to show
 * in its lists, so the journal notes each request before it leaves.
 */
#include "file.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

static struct candidate *
quoted(struct fz_key key)
{
	size_t number = fz_key_get(&filing.by_quote, key);

	return number ? &filing.candidates.at[number - 1] : NULL;
}

struct candidate *
candidate_for(const char *text)
{
	return quoted(fz_quote_key(text, strlen(text)));
}

void
read_journal(void)
{
	FZ_EACH_RECORD (line, filing.journal_path) {
		const char *tracker = fz_get(line, "tracker"), *state = fz_get(line, "state");
		const char *print = fz_get(line, "fingerprint"), *url = fz_get(line, "url");

		if (!tracker || !print || !state)
			fz_die("%s:%zu: is this a journal of fz-file?", filing.journal_path,
			       line->number);

		struct candidate *candidate = candidate_for(print);
		if (!candidate || strcasecmp(tracker, filing.tracker.api) != 0)
			continue;
		candidate->sent = strcmp(state, "sent") ? 0 : fz_json_number(line->json, "time", 0);
		if (url && !candidate->url)
			candidate->url = fz_format("%s", url);
	}
}

bool
add_to_journal(const struct candidate *candidate, const char *state)
{
	jv entry = fz_pack("{tracker: %s, fingerprint: %s, state: %s, time: %f, url: %s}",
	                   filing.tracker.api, candidate->bug->fingerprint.text, state,
	                   (double)time(NULL), candidate->url);
	struct fz_buf line = { 0 };

	fz_buf_dump(&line, entry);
	bool ok = fz_append_line(filing.journal, line.data, line.len) &&
	          (fsync(filing.journal) == 0 || errno == EINVAL);
	if (!ok)
		fz_warn("%s: %s", filing.journal_path, strerror(errno));
	fz_buf_free(&line);
	jv_free(entry);
	return ok;
}

static void
match_formers(struct fz_hash quote, const char *url)
{
	for (size_t i = 0; i < filing.formers.len; i++) {
		char **mention = &filing.candidates.at[filing.formers.at[i].candidate].mention;

		if (!*mention && !memcmp(&quote, &filing.formers.at[i].hash, sizeof quote))
			*mention = fz_format("%s", url ? url : filing.tracker.web);
	}
}

static bool
match_issue(jv issue, void *data)
{
	const char *url = fz_json_string(issue, "html_url");
	fz_keys quotes = { 0 };

	(void)data;
	fz_add_quotes(&quotes, fz_json_string(issue, "title"), 1);
	fz_add_quotes(&quotes, fz_json_string(issue, "body"), 1);
	for (size_t i = 0; i < quotes.len; i++) {
		struct candidate *candidate = quoted(quotes.at[i]);

		match_formers(quotes.at[i].hash, url);
		if (!candidate)
			continue;
		const char *print = candidate->bug->fingerprint.text;
		struct fz_hash ours = fz_quote_key(print, strlen(print)).hash;
		bool by_us = !memcmp(&quotes.at[i].hash, &ours, sizeof ours);
		char **slot = by_us ? &candidate->url : &candidate->mention;
		if (!*slot && !by_us && filing.comment && !fz_json_true(issue, "locked") &&
		    !fz_json_has(issue, "pull_request"))
			candidate->thread = fz_json_number(issue, "number", 0);
		if (!*slot)
			*slot = fz_format("%s", url ? url : filing.tracker.web);
	}
	free(quotes.at);
	return true;
}

bool
search_tracker(void)
{
	/* Oldest first, so that issues opened meanwhile do not shift the pages. */
	return fz_tracker_list(&filing.tracker, "/issues?state=all&direction=asc&per_page=100",
	                       match_issue, NULL);
}

static bool
match_comment(jv comment, void *data)
{
	struct candidate *candidate = data;

	if (strstr(fz_json_or(comment, "body", ""), candidate->bug->fingerprint.text))
		candidate->url =
			fz_format("%s", fz_json_or(comment, "html_url", candidate->mention));
	return !candidate->url;
}

bool
search_comments(struct candidate *candidate)
{
	return fz_tracker_list(&filing.tracker,
	                       FZ_TEXT("/issues/%.0f/comments?per_page=100", candidate->thread),
	                       match_comment, candidate);
}
