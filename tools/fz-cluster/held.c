#include "held.h"

#include "record/options.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MOST_IN_MEMORY = 16 << 20 };

static FILE *
open_unlinked(const char *folder)
{
	char *path = fz_format("%s/fz-cluster.XXXXXX", folder);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	free(path);
	return fd < 0 ? NULL : fdopen(fd, "r");
}

static void
spill(struct held *held)
{
	const char *folder = fz_getenv("TMPDIR") ? fz_getenv("TMPDIR") : "/tmp";

	if (!held->file)
		held->file = open_unlinked(folder);
	if (held->file && fz_write_fd(fileno(held->file), held->recent.data, held->recent.len)) {
		held->file_bytes += held->recent.len;
		fz_buf_cut(&held->recent, 0);
		return;
	}
	fz_notice("%s: %s; holding the findings in memory instead", folder, strerror(errno));
	held->no_file = true;
}

void
hold(struct held *held, const char *line, size_t len)
{
	fz_buf_add(&held->recent, line, len);
	fz_buf_putc(&held->recent, '\n');
	if (held->recent.len >= MOST_IN_MEMORY && !held->no_file)
		spill(held);
}

const char *
release(struct held *held, size_t *len)
{
	const char *line;

	if (held->read_bytes >= held->file_bytes) {
		line = held->recent.data + (held->read_bytes - held->file_bytes);
		*len = strchr(line, '\n') - line;
	} else {
		if (!held->read_bytes)
			rewind(held->file);
		ssize_t got = getline(&held->line, &held->line_cap, held->file);

		if (got <= 0)
			fz_die("cannot read back the temporary file: %s", strerror(errno));
		line = held->line;
		*len = got - 1;
	}
	held->read_bytes += *len + 1;
	return line;
}

void
held_free(struct held *held)
{
	if (held->file)
		fclose(held->file);
	fz_buf_free(&held->recent);
	free(held->line);
}
