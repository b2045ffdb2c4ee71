/* fz-mine: turn tests, git history, trackers and documentation into records. */
#include "mine.h"

#include <errno.h>
#include <unistd.h>

struct settings settings = { .split_over = 2048, .max_bytes = 8192 };

int
main(int argc, char **argv)
{
	const char *split = NULL;
	const struct fz_option options[] = {
		FZ_FLAG(0, "whole", &settings.whole,
		        "keep each file's exact bytes, as for a folder of crashes"),
		FZ_STRING(0, "split", "REGEX", &split, "cut files where this matches"),
		FZ_FLAG(0, "dirs", &settings.dirs, "make a record of each folder"),
		FZ_FLAG(0, "text", &settings.text, "make a report of each file"),
		FZ_STRING(0, "lang", "NAME", &settings.lang, "take only code in this language"),
		FZ_LIST(0, "include", "GLOB", &settings.include, "take only files that match"),
		FZ_INT(0, "split-over", "BYTES", &settings.split_over, 0, FZ_MAX_LINE,
		       "split files longer than this (2048)"),
		FZ_INT(0, "max-bytes", "BYTES", &settings.max_bytes, 1, FZ_MAX_LINE,
		       "leave out programs longer than this (8192)"),
		FZ_INT('n', "count", "N", &settings.limit, 1, 1e15, "stop after this many records"),
		FZ_END,
	};
	struct fz_usage usage = {
		"[PATH...]", "Turn tests, git history, trackers and documentation into records.",
		options, false
	};
	char **paths = fz_options(argc, argv, &usage).files;

	if (settings.whole + !!split + settings.dirs + settings.text > 1)
		fz_die("choose one of --whole, --split, --dirs and --text");
	settings.split = split ? fz_regex(split) : NULL;
	for (char **path = paths; *path; path++)
		if (strcmp(*path, "-") != 0 && access(*path, R_OK) < 0)
			fz_die("%s: %s", *path, strerror(errno));
	if (!*paths)
		mine_path("-");
	for (; *paths && wants_more(); paths++)
		mine_path(*paths);
	summarize();
	return fz_finish();
}
