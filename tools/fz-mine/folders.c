/* --dirs: a record of each folder that holds a program. */
#include "mine.h"

static bool
is_named_main(const char *path)
{
	FZ_PATTERN(main_name, "(?:/(?:main|test|index|repro|poc)|(?:^|/)([^/]+)/\\1)\\.\\w+\\z");

	return fz_matches(&main_name, fz_span_of(path), NULL);
}

static const char *
main_program(const fz_strings *files)
{
	FZ_PATTERN(notes, "\\.(?:md|txt|h|out|expect(?:ed)?)\\z");
	const char *best = NULL;
	int best_rank = 0;

	for (size_t i = 0; i < files->len; i++) {
		const char *path = files->at[i];
		int rank =
			2 * is_program_path(path) + (is_named_main(path) && is_included(path) &&
		                                     !fz_matches(&notes, fz_span_of(path), NULL));

		if (rank > best_rank) {
			best = path;
			best_rank = rank;
		}
	}
	return best;
}

static void
add_member(struct fz_record *record, jv *files, const char *path, const char *name,
           const struct fz_buf *text)
{
	FZ_PATTERN(report, "(?i)\\A(?:readme|report|issue)(?:\\.(?:md|txt|rst))?\\z");

	if (fz_matches(&report, fz_span_of(name), NULL) && !fz_get(record, "text"))
		fz_set_text(record, "text", text->data);
	else if (!can_carry(path, name, text, true))
		return;
	else if (!strcmp(name, "stdin"))
		fz_set_text(record, "stdin", text->data);
	else
		fz_json_set(files, name, fz_json_text(text->data, text->len));
}

static void
mine_case(const char *folder, const char *program)
{
	size_t prefix = basename(program) - program;
	struct fz_record *record = new_record(language_of(program), basename(folder), NULL, folder);
	fz_strings paths = { 0 };
	jv files = jv_object();

	list_tree(folder, &paths);
	for (size_t i = 0; i < paths.len; i++) {
		struct fz_buf text = { 0 };

		if (!read_text(&text, paths.at[i]))
			; /* It has said why. */
		else if (!tidy_text(&text))
			leave_out(NOT_PROGRAM);
		else if (strcmp(paths.at[i], program) != 0)
			add_member(record, &files, paths.at[i], paths.at[i] + prefix, &text);
		else if (!fz_option_given("max-bytes") || fits(text.len))
			fz_set_bytes(record, "code", text.data, text.len);
		fz_buf_free(&text);
	}
	if (jv_object_length(jv_copy(files)))
		fz_set(record, "files", jv_copy(files));
	if (fz_has_program(record))
		emit(record);
	else
		fz_record_free(record);
	jv_free(files);
	fz_strings_free(&paths);
}

/* A script beside the test folders does not make the folder above them a test. */
static void
mine_cases(const char *folder, bool named)
{
	fz_strings files = { 0 }, folders = { 0 };

	list_folder(folder, &files, &folders);
	const char *program = main_program(&files);
	if (program && (!named || !folders.len || is_named_main(program))) {
		mine_case(folder, program);
	} else {
		for (size_t i = 0; i < files.len; i++)
			leave_out(NOT_PROGRAM);
		for (size_t i = 0; i < folders.len && wants_more(); i++)
			mine_cases(folders.at[i], false);
	}
	fz_strings_free(&files);
	fz_strings_free(&folders);
}

void
mine_folders(const char *path)
{
	char *folder = fz_copy(path, strlen(path));

	for (size_t len = strlen(folder); len > 1 && folder[len - 1] == '/';)
		folder[--len] = '\0';
	mine_cases(folder, true);
	free(folder);
}
