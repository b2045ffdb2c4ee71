/* The files that a test needs: parts of its archive, or files beside it. */
#include "suite.h"

#define MOST_FILES 64

/* A stranger's test must not bring a private file into a prompt. */
static bool
stays_inside(const char *name)
{
	FZ_PATTERN(plain, "\\A(?:\\w[\\w.+-]*+/)*+\\w[\\w.+-]*+\\z");

	return fz_matches(&plain, fz_span_of(name), NULL);
}

static int
folder_length(const char *path)
{
	return (int)(basename(path) - path);
}

/* Cuts the last name from a path. False if it has none. */
static bool
go_up(char *path)
{
	size_t len = strlen(path);

	if (len < 2)
		return false;
	path[len - 1] = '\0';
	path[folder_length(path)] = '\0';
	return true;
}

/* `name` is relative to the test. */
static bool
read_beside(const struct test *test, const char *name, struct fz_buf *text)
{
	const char *own = test->part ? test->part->name : "";
	int skipped = folder_length(own);

	for (size_t i = 0; test->part && i < test->parts->len; i++) {
		const struct part *part = &test->parts->at[i];

		if (!strncmp(part->name, own, skipped) && !strcmp(part->name + skipped, name)) {
			fz_buf_add(text, part->text.at, part->text.len);
			return true;
		}
	}
	const char *file = *name == '.' ? test->origin->full_path : test->origin->path;
	char *folder = fz_copy(file, folder_length(file));

	while (!strncmp(name, "../", 3) && go_up(folder))
		name += 3;
	bool found = stays_inside(name) && test->origin->read(test->origin, folder, name, text);

	free(folder);
	return found;
}

static void add_needed(jv *files, const struct test *test, const char *user, struct fz_span code);

static void
add_file(jv *files, const struct test *test, const char *name, const char *source)
{
	const char *file = test->origin->path;
	char *path = fz_format("%.*s%s", folder_length(file), file, source);
	struct fz_buf text = { 0 };

	if (stays_inside(name) && jv_object_length(jv_copy(*files)) < MOST_FILES &&
	    !jv_object_has(jv_copy(*files), jv_string(name)) && read_beside(test, source, &text) &&
	    text.len <= (size_t)MOST_SIDE_BYTES &&
	    can_carry(path, name, &text, test->origin->named)) {
		fz_json_set(files, name, fz_json_text(text.data, text.len));
		add_needed(files, test, name, fz_buf_span(&text));
	}
	fz_buf_free(&text);
	free(path);
}

/* What a side file needs is relative to that file. */
static void
add_needed(jv *files, const struct test *test, const char *user, struct fz_span code)
{
	for (size_t i = 0; i < test->file_rules.len; i++) {
		EACH_MATCH(match, test->file_rules.at[i], code)
		{
			struct fz_buf name = { 0 };

			fz_buf_add(&name, user, folder_length(user));
			expand(&name, test->file_rules.at[i]->with, &match);
			char *source = name.data;
			strsep(&source, " ");
			add_file(files, test, name.data, source ? source : name.data);
			fz_buf_free(&name);
		}
	}
}

jv
side_files(const struct test *test, struct fz_span code)
{
	jv files = jv_object();

	add_needed(&files, test, "", code);
	for (size_t i = 0; test->part && i < FZ_MIN(test->parts->len, MOST_FILES); i++) {
		const char *name = test->parts->at[i].name;
		int skipped = folder_length(test->part->name);

		if (!strncmp(name, test->part->name, skipped) && !has_program_suffix(name))
			add_file(&files, test, name + skipped, name + skipped);
	}
	return files;
}

/* A harness is in some folder above its tests. */
void
add_prelude(struct test *test, const char *name)
{
	FZ_PATTERN(comment, "^[ \\t]*+(?://.*+|/\\*(?:[^*]++|\\*(?!/))*+\\*/|)\\n");
	char *folder = fz_format("%s", test->origin->full_path);
	struct fz_buf text = { 0 };
	bool found = false;

	while (!found && stays_inside(name) && go_up(folder))
		found = test->origin->read(test->origin, folder, name, &text);
	if (found) {
		fz_substitute(&text, &comment, "");
		fz_buf_line(&test->prelude, fz_buf_span(&text));
	} else if (is_new(fz_span_of(name))) {
		fz_notice("%s needs %s, which no folder above it has", test->origin->path, name);
	}
	fz_buf_free(&text);
	free(folder);
}
