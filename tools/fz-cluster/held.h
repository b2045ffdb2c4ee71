/* Lines that wait for the end of the input: in a temporary file, or in memory if that fails. */
#ifndef HELD_H
#define HELD_H

#include "core/core.h"

/* Zero is empty. */
struct held {
	struct fz_buf recent; /* these follow the lines in the file */
	FILE *file;
	size_t file_bytes, read_bytes;
	bool no_file;
	char *line;
	size_t line_cap;
};

void hold(struct held *held, const char *line, size_t len);
/* Once all are held, gives them in turn, each valid until the next call. */
const char *release(struct held *held, size_t *len);
void held_free(struct held *held);

#endif
