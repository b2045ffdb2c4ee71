/* The lines of one file, plain or gzip, without waiting, as gzread would for a full buffer. */
#pragma once

#include "core/core.h"

#include <zlib.h>

struct fz_lines {
	int fd;
	bool growing;      /* the end of the file is only a pause */
	off_t stop;        /* where to take it as ended, if not 0 */
	size_t number;     /* of the line last given */
	const char *cause; /* of FZ_LINE_BAD */
	/* The rest is private, and starts as zero. */
	struct fz_buf text, packed;
	size_t start, searched;
	z_stream zip; /* has a state if the file is gzip */
	bool ended, inside_member, overlong;
};

enum fz_line { FZ_LINE, FZ_LINE_BAD, FZ_LINE_WAIT, FZ_LINE_END };

/* The line stays valid until the next call. */
enum fz_line fz_next_line(struct fz_lines *lines, const char **line, size_t *len);
void fz_lines_free(struct fz_lines *lines); /* leaves the descriptor open */
