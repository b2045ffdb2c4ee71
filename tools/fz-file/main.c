/* fz-file: open a GitHub issue for each confirmed new bug. */
#include "file.h"

#include <errno.h>
#include <libgen.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

/* By then an issue that was made has shown up in the tracker's lists. */
enum { DOUBT_MINUTES = 15 };

struct filing filing;

static bool
deserves_issue(const struct fz_bug *bug, const struct fz_record *record)
{
	bool doubtful =
		bug->like || fz_ruling_is(record, FZ_UNSURE) || fz_ruling_is(record, FZ_YES);

	if (fz_json_true(record->json, "dedup.regression")) {
		char *title = fz_title(record);

		fz_notice("a regression, so reopen its issue: %s", title);
		free(title);
		return false;
	}
	return fz_bug_is_open(bug) && bug->reproduced && !bug->filed && !bug->misspelt &&
	       (!doubtful || bug->review == FZ_GOOD);
}

/* It may be a vulnerability, and what is posted cannot be taken back. */
static bool
is_held_back(const struct fz_record *record)
{
	if (filing.memory_faults || !fz_may_be_vulnerability(record))
		return false;
	const char *policy = fz_security_policy(record);
	char *title = fz_title(record);

	if (!policy && filing.tracker.web)
		policy = FZ_TEXT("%s/security/policy", filing.tracker.web);
	fz_notice("held back, since a memory fault may be a vulnerability: %s\n"
	          "  Read the project's security policy%s%s; --memory-faults posts it in public.",
	          title, policy ? " at " : "", policy ? policy : "");
	free(title);
	return true;
}

static void
consider(const struct fz_bug *bug)
{
	struct fz_record *record = fz_bug_record(bug);
	const char *print = bug->fingerprint.text;
	const char *signature = fz_shares_signature(record) ? NULL : fz_signature(record);
	char *line = signature ? fz_one_line(signature, SIZE_MAX) : NULL;
	/* That of release 0.1.0 is coarser, so a person may know better. */
	char *former = bug->review == FZ_GOOD ? NULL : fz_former_signature(record);

	/* Shards that were deduplicated apart each have a first finding of one signature. */
	if (deserves_issue(bug, record) && !(line && candidate_for(line)) &&
	    !is_held_back(record)) {
		FZ_PUSH(filing.candidates,
		        (struct candidate){ .bug = bug, .title = fz_title(record) });
		if (former)
			FZ_PUSH(filing.formers,
			        (struct former){ fz_quote_key(former, strlen(former)).hash,
			                         filing.candidates.len - 1 });
		*fz_key_at(&filing.by_quote, fz_quote_key(print, strlen(print))) =
			filing.candidates.len;
		if (line)
			*fz_key_at(&filing.by_quote, fz_quote_key(line, strlen(line))) =
				filing.candidates.len;
	}
	free(former);
	free(line);
	fz_record_free(record);
}

static void
choose(char *const *files)
{
	const struct fz_bugs *bugs = &filing.input.bugs;

	fz_read_grouped(&filing.input, files);
	for (int confirmed = 1; confirmed >= 0; confirmed--)
		for (size_t i = 0; i < bugs->all.len; i++)
			if ((bugs->all.at[i]->review == FZ_GOOD) == confirmed)
				consider(bugs->all.at[i]);
	if (!filing.candidates.len)
		fz_notice(
			"nothing to file: no bug is unique, reproduced, safe to post and without an issue");
}

static bool
is_new(struct candidate *candidate)
{
	if (candidate->thread > 0 && !candidate->url && !search_comments(candidate))
		return false;
	if (candidate->url || (candidate->mention && candidate->thread <= 0))
		fz_notice("already in the tracker as %s: %s",
		          candidate->url ? candidate->url : candidate->mention, candidate->title);
	else if ((double)time(NULL) - candidate->sent < DOUBT_MINUTES * 60)
		fz_warn("an earlier request may have opened this; try again in %d minutes: %s",
		        DOUBT_MINUTES, candidate->title);
	else
		return true;
	return false;
}

static struct fz_issue
issue_for(const struct fz_bug *bug)
{
	struct fz_record *record = fz_bug_record(bug);
	struct fz_issue issue =
		fz_issue(record, (struct fz_issue_settings){ bug->count, bug->fingerprint.text });

	fz_record_free(record);
	return issue;
}

static void
preview(const struct candidate *candidate)
{
	struct fz_issue issue = issue_for(candidate->bug);
	struct fz_buf text = { 0 };

	fz_buf_puts(&text, "# ");
	if (candidate->thread > 0)
		fz_buf_printf(&text, "A comment on issue %.0f", candidate->thread);
	else
		fz_buf_code_span(&text, issue.title);
	fz_buf_printf(&text, "\n\n%s\n", issue.body);
	fz_print(text.data, text.len);
	fz_buf_free(&text);
	fz_issue_free(&issue);
}

static struct fz_answer
post(const struct candidate *candidate)
{
	struct fz_issue issue = issue_for(candidate->bug);
	jv request = fz_pack("{body: %s}", issue.body);
	const char *path = "/issues";

	if (candidate->thread > 0) {
		path = FZ_TEXT("/issues/%.0f/comments", candidate->thread);
	} else {
		jv labels = jv_array();

		for (size_t i = 0; i < filing.labels.len; i++)
			labels = jv_array_append(labels, jv_string(filing.labels.at[i]));
		request = jv_object_merge(request,
		                          fz_pack("{title: %s, labels: %v}", issue.title, labels));
	}
	struct fz_answer answer =
		fz_tracker_call(&filing.tracker, path, FZ_TEXT("%s", fz_dumped(request)->data));

	fz_issue_free(&issue);
	jv_free(request);
	return answer;
}

/* Gives the reason if it failed. */
static char *
open_issue(struct candidate *candidate)
{
	if (!add_to_journal(candidate, "sent"))
		return fz_format("not filed, since the journal cannot be written");

	struct fz_answer answer = post(candidate);
	const char *url = answer.error ? NULL : fz_json_string(answer.json, "html_url");
	char *failure = NULL;

	if (url) {
		candidate->url = fz_format("%s", url);
		add_to_journal(candidate, "filed");
		fz_notice("%s %s: %s", candidate->thread > 0 ? "added" : "opened", url,
		          candidate->title);
	} else if (answer.error && !answer.maybe_done) {
		add_to_journal(candidate, "refused");
		failure = fz_format("%s", answer.error);
	} else {
		failure = fz_format("%s; the issue may exist, and another run will look for it",
		                    answer.error ? answer.error : "the reply names no issue");
	}
	fz_answer_free(&answer);
	return failure;
}

/* One failure stops the filing, since the next request would probably fare no better. */
static void
act(bool really, size_t most)
{
	size_t done = 0, left = 0;
	bool stopped = false;

	for (size_t i = 0; i < filing.candidates.len; i++) {
		struct candidate *candidate = &filing.candidates.at[i];

		if (!is_new(candidate))
			continue;
		if (stopped || done == most) {
			left++;
			continue;
		}
		if (really && done)
			sleep(1); /* as GitHub asks */
		if (really)
			stopped = (candidate->failure = open_issue(candidate));
		else
			preview(candidate);
		done++;
	}
	fz_flush();
	if (left)
		fz_notice("%zu more left for another run%s", left,
		          stopped ? "" : ", or a higher --max");
	if (!really && done)
		fz_notice("nothing was filed; --yes would open %s",
		          done == 1 ? "this issue" : "these issues");
}

static void
write_records(bool searched)
{
	for (size_t i = 0; i < filing.input.bug_of.len; i++) {
		const struct fz_bug *bug = filing.input.bug_of.at[i];
		const struct candidate *candidate =
			bug ? candidate_for(bug->fingerprint.text) : NULL;
		struct fz_record *record = fz_spool_record(&filing.input.records, i);

		if (candidate && candidate->url) {
			fz_set_text(record, "filed", candidate->url);
			fz_record_succeed(record);
		} else if (candidate && candidate->failure) {
			fz_record_fail(record, "%s", candidate->failure);
		} else if (candidate && !searched) {
			fz_record_fail(record,
			               "not filed, since the tracker could not be searched");
		}
		fz_pass(record);
	}
}

/* The default is in the user's state folder, so that it holds wherever fz-file is run. */
static char *
default_journal(void)
{
	const char *state = fz_getenv("XDG_STATE_HOME"), *home = fz_getenv("HOME");

	if (state)
		return fz_format("%s/fz/filed.ndjson", state);
	return home ? fz_format("%s/.local/state/fz/filed.ndjson", home) : NULL;
}

static int
open_journal(const char *path)
{
	if (!path)
		fz_die("HOME is not set; give --journal FILE");

	char *copy = fz_format("%s", path), *folder = dirname(copy);
	if (!fz_make_folders(folder))
		fz_die("%s: %s", folder, strerror(errno));
	free(copy);
	return fz_open_append(path);
}

int
main(int argc, char **argv)
{
	const char *repository = NULL;
	int64_t most = 5;
	bool yes = false, searched = true;
	const struct fz_option options[] = {
		FZ_STRING(0, "github", "OWNER/REPO", &repository, "the tracker"),
		FZ_FLAG(0, "yes", &yes,
		        "open the issues and write the records, instead of printing them"),
		FZ_INT(0, "max", "N", &most, 0, 100, "at most this many issues"),
		FZ_LIST(0, "label", "NAME", &filing.labels, "give each issue this label"),
		FZ_FLAG(0, "comment", &filing.comment,
		        "add a bug to the issue that has its signature"),
		FZ_FLAG(0, "memory-faults", &filing.memory_faults,
		        "post those of interpreters and libraries too"),
		FZ_STRING(0, "journal", "FILE", &filing.journal_path, "note each request here"),
		FZ_END,
	};
	struct fz_args args = fz_options(
		argc, argv,
		&(struct fz_usage){ "[FILE...]", "Open a GitHub issue for each confirmed new bug.",
	                            options, false });

	if (!filing.journal_path)
		filing.journal_path = default_journal();
	if (repository)
		filing.tracker = fz_github(repository);
	if (yes && !repository)
		fz_die("--yes needs --github OWNER/REPO");
	if (yes && !filing.tracker.key)
		fz_die("--yes needs a token in $%s", filing.tracker.variable);
	if (yes)
		filing.journal = open_journal(filing.journal_path);

	choose(args.files);
	if (repository && filing.candidates.len) {
		/* Held to the end, so that two runs take turns. */
		if (yes && flock(filing.journal, LOCK_EX) < 0)
			fz_die("%s: %s", filing.journal_path, strerror(errno));
		if (filing.journal_path && access(filing.journal_path, F_OK) == 0)
			read_journal();
		searched = search_tracker();
	}
	if (searched || !yes)
		act(yes, most);
	if (yes)
		write_records(searched);
	return fz_finish();
}
