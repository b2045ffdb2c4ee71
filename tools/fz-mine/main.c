/* fz-mine: turn tests, git history, trackers and documentation into records. */
#include "mine.h"

#include <errno.h>
#include <unistd.h>

struct settings settings = { .split_over = 2048, .max_bytes = 8192 };

static const char *split, *since;
static const char *fixes =
	"(?i)\\b(?:(?:bug|hot)?fix|bug\\b|crash|seg(?:v|fault|mentation)|regress|overflow|leak|"
	"use.after.free|miscompil|(?-i:ICE\\b|PR [\\w+-]+/\\d)|CVE-\\d|(?:close|resolve)[sd]? #\\d)";
static fz_strings paths, docs, repositories, saved, github, gitlab, bugzilla, labels,
	unwanted_labels;

static const struct fz_option options[] = {
	FZ_FLAG(0, "whole", &settings.whole,
	        "keep each file's exact bytes, as for a folder of crashes"),
	FZ_STRING(0, "split", "REGEX", &split, "cut files where this matches"),
	FZ_FLAG(0, "dirs", &settings.dirs, "make a record of each folder"),
	FZ_FLAG(0, "text", &settings.text, "make a report of each file"),
	FZ_LIST(0, "docs", "PATH", &docs, "mine documentation, a record for each section"),
	FZ_LIST(0, "git", "REPO", &repositories, "mine the tests and messages of fixing commits"),
	FZ_LIST(0, "github", "OWNER/REPO", &github, "mine issues, pull requests and comments"),
	FZ_LIST(0, "gitlab", "GROUP/NAME", &gitlab, "mine issues and comments"),
	FZ_LIST(0, "bugzilla", "URL", &bugzilla,
	        "mine the bugs that this search finds, with attachments"),
	FZ_LIST(0, "issues", "FILE", &saved, "mine issues saved by gh or from a REST interface"),
	FZ_STRING(0, "lang", "NAME", &settings.lang, "take only code in this language"),
	FZ_LIST(0, "include", "GLOB", &settings.include, "take only files that match"),
	FZ_STRING(0, "fixes", "REGEX", &fixes, "what the message of a fixing commit looks like"),
	FZ_STRING(0, "since", "DATE", &since, "take only commits and reports changed since then"),
	FZ_LIST(0, "label", "NAME", &labels, "take only reports with this label"),
	FZ_LIST(0, "no-label", "NAME", &unwanted_labels, "take only reports without this label"),
	FZ_FLAG(0, "all", &settings.all,
	        "take reports without code too, and all of a repetitive test"),
	FZ_FLAG(0, "no-comments", &settings.no_comments, "leave out comments and attachments"),
	FZ_INT(0, "split-over", "BYTES", &settings.split_over, 0, FZ_MAX_LINE,
	       "split files longer than this (2048)"),
	FZ_INT(0, "max-bytes", "BYTES", &settings.max_bytes, 1, FZ_MAX_LINE,
	       "leave out programs longer than this (8192)"),
	FZ_INT('n', "count", "N", &settings.limit, 1, 1e15, "stop after this many records"),
	FZ_END,
};

static const struct source {
	fz_strings *names;
	void (*mine)(const char *name);
	bool local;
} sources[] = {
	{ &paths, mine_path, true },         { &docs, mine_docs, true },
	{ &repositories, mine_git, true },   { &saved, mine_issues, true },
	{ &github, mine_github, false },     { &gitlab, mine_gitlab, false },
	{ &bugzilla, mine_bugzilla, false },
};

static void
split_at_commas(const fz_strings *lists, fz_strings *names)
{
	for (size_t i = 0; i < lists->len; i++)
		for (char *name = strtok(lists->at[i], ","); name; name = strtok(NULL, ","))
			FZ_PUSH(*names, name + strspn(name, " "));
}

static void
settle_options(void)
{
	size_t trackers = saved.len + github.len + gitlab.len + bugzilla.len;

	if (settings.whole + !!split + settings.dirs + settings.text > 1)
		fz_die("choose one of --whole, --split, --dirs and --text");
	if ((labels.len || unwanted_labels.len) && !trackers)
		fz_die("--label and --no-label need a tracker, or --issues");
	if (since && !trackers && !repositories.len)
		fz_die("--since needs --git, a tracker, or --issues");
	if (since && (settings.since = parse_time(since)) < 0)
		fz_die("--since: expected a date such as 2026-01-31 or 2026-01-31T12:00:00Z, not '%s'",
		       since);
	if (!paths.len && !docs.len && !repositories.len && !trackers) {
		if (isatty(STDIN_FILENO))
			fz_die("name a file, a folder or another source; try --help");
		FZ_PUSH(paths, "-");
	}
	settings.split = split ? fz_regex(split) : NULL;
	settings.fixes = fz_regex(fixes);
	split_at_commas(&labels, &settings.labels);
	split_at_commas(&unwanted_labels, &settings.unwanted_labels);
}

int
main(int argc, char **argv)
{
	struct fz_usage usage = {
		"[PATH...]", "Turn tests, git history, trackers and documentation into records.",
		options, false
	};

	for (char **path = fz_options(argc, argv, &usage).files; *path; path++)
		FZ_PUSH(paths, *path);
	settle_options();
	read_suite_rules();
	for (size_t i = 0; i < FZ_COUNT(sources); i++) {
		for (size_t j = 0; sources[i].local && j < sources[i].names->len; j++) {
			const char *path = sources[i].names->at[j];

			if (strcmp(path, "-") != 0 && access(path, R_OK) < 0)
				fz_die("%s: %s%s", path, strerror(errno),
				       strstr(path, "://") ? "; clone or download it first" : "");
		}
	}
	for (size_t i = 0; i < FZ_COUNT(sources); i++)
		for (size_t j = 0; j < sources[i].names->len && wants_more(); j++)
			sources[i].mine(sources[i].names->at[j]);
	summarize();
	return fz_finish();
}
