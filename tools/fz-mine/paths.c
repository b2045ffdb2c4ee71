/* Finding files, and choosing among them. */
#include "mine.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

/* Without its dot, and looking through .gz. */
static char *
suffix_of(const char *path)
{
	FZ_PATTERN(suffix, "\\.([^./]+?)(?:\\.gz)?\\z");
	struct fz_match match;

	return fz_matches(&suffix, fz_span_of(path), &match)
	               ? fz_copy(match.group[1].at, match.group[1].len)
	               : fz_copy("", 0);
}

const struct fz_language *
language_of(const char *path)
{
	char *suffix = suffix_of(path);
	const struct fz_language *language = fz_language(settings.lang ? settings.lang : suffix);

	free(suffix);
	return language;
}

bool
is_included(const char *path)
{
	char **globs = settings.include.at;

	for (size_t i = 0; i < settings.include.len; i++)
		for (const char *tail = path; tail; tail = strchr(tail, '/'), tail += tail != NULL)
			if (!fnmatch(globs[i], tail, 0))
				return true;
	return !settings.include.len;
}

bool
is_program_path(const char *path)
{
	FZ_PATTERN(helper, "^(?:h|hh|hpp|sh|bash|zsh|json|ya?ml|s?css|d)$");

	if (settings.include.len)
		return is_included(path);
	char *suffix = suffix_of(path);
	const struct fz_language *language = fz_language(suffix);
	bool program = language->name && !fz_matches(&helper, fz_span_of(suffix), NULL);

	if (settings.lang)
		program = language->name ? language == fz_language(settings.lang) &&
		                                   strcmp(suffix, "h") != 0
		                         : !strcasecmp(suffix, settings.lang);
	free(suffix);
	return program;
}

bool
is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int
is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

/* Links are not followed: one in a stranger's tests could put a private file into a prompt. */
void
list_folder(const char *folder, fz_strings *files, fz_strings *folders)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_visible, alphasort);

	if (count < 0) {
		fz_warn("%s: %s", folder, strerror(errno));
		return;
	}
	for (int i = 0; i < count; i++) {
		char *path =
			fz_format("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
		                  entries[i]->d_name);
		struct stat status;

		if (lstat(path, &status) < 0 || S_ISREG(status.st_mode)) {
			FZ_PUSH(*files, path);
		} else if (S_ISDIR(status.st_mode)) {
			FZ_PUSH(*folders, path);
		} else {
			leave_out(NOT_PROGRAM);
			free(path);
		}
		free(entries[i]);
	}
	free(entries);
}

void
list_tree(const char *folder, fz_strings *files)
{
	fz_strings folders = { 0 };

	list_folder(folder, files, &folders);
	for (size_t i = 0; i < folders.len; i++)
		list_tree(folders.at[i], files);
	fz_strings_free(&folders);
}

/* Expected output and notes count only where there is nothing else. */
static char *
commonest_suffix(const fz_strings *files)
{
	FZ_PATTERN(aside,
	           "(?i)(?:\\.(?:exp(?:ect(?:ed)?)?|out(?:put)?|std(?:out|err)|err|ok|golden|snap|"
	           "result|ref|log|txt|md|rst|h|o|pyc)|(?:^|/)(?:makefile|readme|license))\\z");
	struct fz_map counts = { 0 };
	char *best = NULL;
	size_t most = 0;

	for (size_t i = 0; i < files->len; i++) {
		char *suffix = suffix_of(files->at[i]);
		size_t *count = fz_map_at(&counts, suffix, strlen(suffix));

		*count += fz_matches(&aside, fz_span_of(files->at[i]), NULL) ? 1 : files->len;
		if (*count > most) {
			most = *count;
			free(best);
			best = suffix;
		} else {
			free(suffix);
		}
	}
	fz_map_free(&counts);
	return best;
}

/* Tests in a language that fz does not know are still the commonest files in their folder. */
void
keep_programs(fz_strings *files)
{
	size_t known = 0, kept = 0;

	for (size_t i = 0; i < files->len; i++)
		known += is_program_path(files->at[i]);
	char *usual =
		settings.include.len || (settings.lang && known) ? NULL : commonest_suffix(files);

	if (usual && settings.lang && fz_language(usual)->name) {
		free(usual);
		usual = NULL;
	}
	for (size_t i = 0; i < files->len; i++) {
		char *path = files->at[i], *suffix = suffix_of(path);

		if (is_program_path(path) || (usual && !strcmp(suffix, usual))) {
			files->at[kept++] = path;
		} else {
			leave_out(NOT_PROGRAM);
			free(path);
		}
		free(suffix);
	}
	files->len = kept;
	free(usual);
}
