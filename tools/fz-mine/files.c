/* Records from files and folders. */
#include "mine.h"

#include <errno.h>
#include <unistd.h>

static void
mine_whole(const char *path)
{
	struct fz_buf bytes = { 0 };

	if (!(strcmp(path, "-") ? fz_read_file(&bytes, path) : fz_read_fd(&bytes, STDIN_FILENO)))
		fz_warn("%s: %s", path, strerror(errno));
	else if (!fz_option_given("max-bytes") || fits(bytes.len))
		emit_code(new_record(language_of(path), basename(path), NULL, path),
		          fz_buf_span(&bytes));
	fz_buf_free(&bytes);
}

static void
mine_report(const char *path, struct fz_span text)
{
	FZ_PATTERN(first_line, "^[#\\s]*+(.*\\S)");
	struct fz_buf title = { 0 };
	struct fz_match match;

	if (fz_matches(&first_line, text, &match))
		fz_buf_add(&title, match.group[1].at,
		           fz_utf8_prefix(match.group[1].at, match.group[1].len, 200));
	emit_report(&(struct report){ .title = title.data, .text = text.at, .url = path });
	fz_buf_free(&title);
}

static struct fz_record *
start_record(const struct origin *origin, const struct fz_language *language, const char *label,
             size_t line)
{
	char *title = fz_format("%s%s", basename(origin->path), label);
	char *url = fz_format("%s#L%zu", origin->path, line);
	struct fz_record *record = new_record(language, title, NULL, line ? url : origin->path);

	free(title);
	free(url);
	return record;
}

static void
mine_text(const char *path, struct fz_span text, bool named, bool on_trial)
{
	char *full = realpath(path, NULL);

	mine_tests(&(struct origin){ path, full ? full : path, on_trial, named,
	                             .read = read_from_disk, start_record },
	           text, NULL);
	free(full);
}

static void
mine_file(const char *path, bool named, bool on_trial)
{
	struct fz_buf text = { 0 };

	if (settings.whole) {
		mine_whole(path);
	} else if (!read_text(&text, path)) {
		/* It has said why. */
	} else if (!tidy_text(&text)) {
		if (named)
			fz_warn("%s: holds NUL bytes; use --whole for binary inputs, or iconv for UTF-16",
			        path);
		else
			leave_out(NOT_PROGRAM);
	} else if (!fz_is_blank(fz_buf_span(&text))) {
		if (settings.text)
			mine_report(path, fz_buf_span(&text));
		else
			mine_text(path, fz_buf_span(&text), named, on_trial);
	}
	fz_buf_free(&text);
}

static void
mine_tree(const char *folder)
{
	/* Fuzzers keep notes and state among their inputs. */
	FZ_PATTERN(notes,
	           "(?:^|/)(?:fuzzer_(?:stats|setup)|fuzz_bitmap|plot_data|cmdline|is_main_node|"
	           "queue_data|target_hash|fastresume\\.bin|fuzz-\\d+\\.log|README\\.txt)\\z");
	bool any_kind = settings.whole || settings.text;
	fz_strings files = { 0 };

	list_tree(folder, &files);
	char *usual = any_kind ? NULL : usual_suffix(&files);
	for (size_t i = 0; i < files.len; i++) {
		const char *path = files.at[i];

		if (any_kind && (!is_included(path) || fz_matches(&notes, fz_span_of(path), NULL)))
			continue;
		bool taken = any_kind || is_program_path(path) ||
		             (usual && !strcmp(suffix_of(path), usual));

		if (!taken && !may_hold_tests(path))
			leave_out(NOT_PROGRAM);
		else if (wants_more())
			mine_file(path, false, !taken);
	}
	fz_strings_free(&files);
	free(usual);
}

void
mine_path(const char *path)
{
	if (is_folder(path))
		(settings.dirs ? mine_folders : mine_tree)(path);
	else
		mine_file(path, true, false);
}
