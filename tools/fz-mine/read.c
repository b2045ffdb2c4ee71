/* Text from files, as people save it. */
#include "mine.h"

#include <errno.h>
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
		if (got > 0 &&
		    memchr(piece, '\0', got)) /* no caller wants the rest of a binary file */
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
