/* Text from files, as people save it. */
#include "mine.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { PIECE = 65536, LARGEST_TEXT = 1 << 30 };

bool
read_text(struct fz_buf *text, const char *path)
{
	gzFile file = strcmp(path, "-") ? gzopen(path, "re") : gzdopen(dup(STDIN_FILENO), "r");
	int got, error;

	if (!file) {
		fz_warn("%s: %s", path, strerror(errno));
		return false;
	}
	do {
		char *piece = fz_buf_room(text, PIECE);

		got = gzread(file, piece, PIECE);
		fz_buf_cut(text, text->len + FZ_MAX(got, 0));
		const char *nul = memchr(piece, '\0', FZ_MAX(got - 1, 0));

		if (nul && nul[1] != '\b') /* binary, and not a mark in an info page */
			got = 0;
	} while (got > 0 && text->len <= LARGEST_TEXT);
	gzerror(file, &error);
	if (error || got)
		fz_warn("%s: %s", path,
		        error == Z_ERRNO ? strerror(errno)
		        : error          ? "the gzip data is damaged or cut short"
		                         : "it is over 1 GiB");
	gzclose(file);
	return !error && !got;
}

bool
tidy_text(struct fz_buf *text)
{
	FZ_PATTERN(bom, "\\A\xef\xbb\xbf");
	FZ_PATTERN(line_end, "\\r\\n?");

	fz_substitute(text, &bom, "");
	fz_substitute(text, &line_end, "\n");
	return strlen(text->data) == text->len;
}

bool
read_from_disk(const struct origin *origin, const char *folder, const char *name,
               struct fz_buf *text)
{
	char *path = fz_format("%s%s", folder, name);
	struct stat status;
	bool plain = true;

	(void)origin;
	for (char *slash = path + strlen(folder); plain && (slash = strchr(slash, '/'));
	     *slash++ = '/') {
		*slash = '\0';
		plain = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
	}
	bool found = plain && lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	             status.st_size <= MOST_SIDE_BYTES && read_text(text, path) && tidy_text(text);

	free(path);
	return found;
}

size_t
count_lines(const char *from, const char *to)
{
	size_t lines = 0;

	for (; from < to; from++)
		lines += *from == '\n';
	return lines;
}

/* A record writes a stray byte as \xNN, which does no harm only in a comment. */
bool
can_carry(const char *path, const char *name, const struct fz_buf *text, bool named)
{
	const struct fz_language *language = fz_language_of_path(name);
	bool intact = fz_is_utf8(text->data, text->len);
	fz_tokens tokens = { 0 };

	if (!intact && language->name) {
		fz_tokenize(&tokens, text->data, text->len, language);
		intact = true;
		for (const struct fz_token *token = tokens.at; token < tokens.at + tokens.len;
		     token++)
			intact &= token->kind == FZ_COMMENT || fz_is_utf8(token->text, token->len);
	}
	free(tokens.at);
	const char *cause =
		!fz_is_utf8(name, strlen(name)) ? "its name is not UTF-8; rename it"
		: !intact
			? "only a program's main file can be other than UTF-8; convert it with iconv"
			: NULL;

	if (cause && is_new(fz_span_of(path))) /* many tests may include one header */
		(named ? fz_warn : fz_notice)("%s: left out, since %s", path, cause);
	return !cause;
}
