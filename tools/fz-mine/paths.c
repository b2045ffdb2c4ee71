/* Finding files, and choosing among them. */
#include "mine.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

const char *
suffix_of(const char *path)
{
	FZ_PATTERN(pattern, "\\.([^./]+?)(?:\\.gz)?\\z");
	static struct fz_buf suffix;
	struct fz_match match;

	fz_buf_cut(&suffix, 0);
	if (fz_matches(&pattern, fz_span_of(path), &match))
		fz_buf_add(&suffix, match.group[1].at, match.group[1].len);
	return fz_buf_text(&suffix);
}

/* Suffixes are known in any case, but to compilers .C is C++. */
static const struct fz_language *
language_of_suffix(const char *suffix)
{
	return fz_language(strcmp(suffix, "C") ? suffix : "c++");
}

const struct fz_language *
language_of(const char *path)
{
	return settings.lang ? fz_language(settings.lang) : language_of_suffix(suffix_of(path));
}

bool
is_included(const char *path)
{
	for (size_t i = 0; i < settings.include.len; i++)
		for (const char *tail = path; tail; tail = strchr(tail, '/'), tail += tail != NULL)
			if (!fnmatch(settings.include.at[i], tail, 0))
				return true;
	return !settings.include.len;
}

bool
has_program_suffix(const char *path)
{
	FZ_PATTERN(helper, "^(?:h|hh|hpp|sh|bash|zsh|json|ya?ml|s?css|d)$");
	const char *suffix = suffix_of(path);
	const struct fz_language *language = language_of_suffix(suffix);

	if (!settings.lang)
		return language->name && !fz_matches(&helper, fz_span_of(suffix), NULL);
	return language->name ? language == fz_language(settings.lang) && strcmp(suffix, "h") != 0
	                      : !strcasecmp(suffix, settings.lang);
}

bool
is_program_path(const char *path)
{
	return settings.include.len ? is_included(path) : has_program_suffix(path);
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

/* Tests in a language that fz does not know are still the commonest files in their folder. */
char *
usual_suffix(const fz_strings *files)
{
	/* Expected output and notes count only where there is nothing else. */
	FZ_PATTERN(aside,
	           "(?i)(?:\\.(?:exp(?:ect(?:ed)?)?|out(?:put)?|std(?:out|err)|err|ok|golden|snap|"
	           "result|ref|log|txt|md|rst|h|o|pyc)|(?:^|/)(?:makefile|readme|license))\\z");
	struct fz_map counts = { 0 };
	const char *best = NULL;
	bool known = false;

	for (size_t i = 0, most = 0; i < files->len; i++) {
		const char *suffix = suffix_of(files->at[i]);
		size_t *count = fz_map_at(&counts, suffix, strlen(suffix));

		*count += fz_matches(&aside, fz_span_of(files->at[i]), NULL) ? 1 : files->len;
		best = *count > most ? files->at[i] : best;
		most = FZ_MAX(most, *count);
		known |= is_program_path(files->at[i]);
	}
	fz_map_free(&counts);
	if (!best || settings.include.len ||
	    (settings.lang && (known || fz_language(suffix_of(best))->name)))
		return NULL;
	return fz_format("%s", suffix_of(best));
}
