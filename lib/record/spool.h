/* Records that wait for the end of the input: in a temporary file, or in memory if that fails. */
#pragma once

#include "record/record.h"

/* Zero is empty. All of it is private, and it lasts until the program ends. */
struct fz_spool {
	FZ_ARRAY(size_t) ends; /* of each line, in bytes from the start of the first */
	struct fz_buf recent;  /* these follow the bytes in the file */
	size_t file_bytes;
	int fd; /* open once there are any */
	bool no_file;
};

void fz_spool_add(struct fz_spool *spool, const struct fz_record *record);
void fz_spool_line(const struct fz_spool *spool, size_t index, struct fz_buf *line); /* replaces */
struct fz_record *fz_spool_record(const struct fz_spool *spool, size_t index);
