/* Records from files and folders. */
#include "mine.h"

#include <errno.h>
#include <sys/stat.h>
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

/* Adds the headers beside `path` that the code includes, and those that they include. */
static void
add_headers(jv *files, const char *path, struct fz_span code)
{
	FZ_PATTERN(include, "^\\s*#\\s*include\\s*\"(\\w[\\w.+-]*)\"");

	for (struct fz_match match; fz_matches(&include, code, &match);
	     code = fz_span_after(code, match.group[0])) {
		char *name = fz_copy(match.group[1].at, match.group[1].len);
		char *beside = fz_format("%.*s%s", (int)(basename(path) - path), path, name);
		struct fz_buf text = { 0 };
		struct stat status;

		if (!jv_object_has(jv_copy(*files), jv_string(name)) &&
		    lstat(beside, &status) == 0 && S_ISREG(status.st_mode) &&
		    status.st_size <= settings.max_bytes && read_text(&text, beside) &&
		    tidy_text(&text) && can_carry(beside, name, &text)) {
			fz_json_set(files, name, fz_json_text(text.data, text.len));
			add_headers(files, path, fz_buf_span(&text));
		}
		fz_buf_free(&text);
		free(beside);
		free(name);
	}
}

static void
take_test(struct fz_span code, const char *name, size_t line, const void *data)
{
	const char *path = data;

	if (name && !is_new(code))
		return;
	char *title = fz_format("%s%s%s", basename(path), name ? ": " : "", name ? name : "");
	char *url = fz_format("%s#L%zu", path, line);
	struct fz_record *record = new_record(language_of(path), title, NULL, name ? url : path);
	jv files = jv_object();

	fz_set_bytes(record, "code", code.at, code.len);
	add_headers(&files, path, code);
	if (jv_object_length(jv_copy(files)))
		fz_set(record, "files", jv_copy(files));
	emit(record);
	jv_free(files);
	free(title);
	free(url);
}

static void
mine_file(const char *path, bool named)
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
			split_tests(fz_buf_span(&text), NULL, language_of(path), take_test, path);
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
		if (!any_kind && !is_program_path(path) &&
		    !(usual && !strcmp(suffix_of(path), usual)))
			leave_out(NOT_PROGRAM);
		else if (wants_more())
			mine_file(path, false);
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
		mine_file(path, true);
}
