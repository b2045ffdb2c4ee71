#include "record/lines.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { BLOCK = 65536 };

static enum fz_line
give_up(struct fz_lines *lines, const char *cause)
{
	lines->cause = cause;
	lines->ended = true;
	lines->growing = false;
	lines->start = lines->searched = lines->text.len;
	lines->number++;
	return FZ_LINE_BAD;
}

static enum fz_line
read_block(struct fz_lines *lines, struct fz_buf *into)
{
	if (poll(&(struct pollfd){ .fd = lines->fd, .events = POLLIN }, 1, 0) <= 0)
		return FZ_LINE_WAIT;
	off_t left = lines->stop ? lines->stop - lseek(lines->fd, 0, SEEK_CUR) : BLOCK;
	ssize_t got = read(lines->fd, fz_buf_room(into, BLOCK), FZ_MIN(FZ_MAX(left, 0), BLOCK));

	if (got < 0)
		return errno == EINTR || errno == EAGAIN ? FZ_LINE_WAIT
		                                         : give_up(lines, strerror(errno));
	if (got == 0 && lines->growing)
		return FZ_LINE_WAIT;
	fz_buf_cut(into, into->len + got);
	lines->ended = got == 0;
	return FZ_LINE;
}

static enum fz_line
inflate_block(struct fz_lines *lines)
{
	z_stream *zip = &lines->zip;

	if (zip->msg) /* reported only now, after the lines that came before the damage */
		return give_up(lines, "the gzip data is damaged");
	if (!zip->avail_in && (zip->avail_out || !lines->inside_member)) {
		fz_buf_cut(&lines->packed, 0);
		enum fz_line state = read_block(lines, &lines->packed);

		if (lines->ended && lines->inside_member)
			return give_up(lines, "the gzip data is cut short");
		if (state != FZ_LINE || lines->ended)
			return state;
		zip->next_in = (Bytef *)lines->packed.data;
		zip->avail_in = lines->packed.len;
	}
	zip->next_out = (Bytef *)fz_buf_room(&lines->text, BLOCK);
	zip->avail_out = BLOCK;
	lines->inside_member = inflate(zip, Z_NO_FLUSH) != Z_STREAM_END;
	fz_buf_cut(&lines->text, lines->text.len + BLOCK - zip->avail_out);
	if (!lines->inside_member) /* cat joins gzip files */
		inflateReset(zip);
	return FZ_LINE;
}

static enum fz_line
fill(struct fz_lines *lines)
{
	struct fz_buf *text = &lines->text;

	if (lines->start) {
		memmove(text->data, text->data + lines->start, text->len - lines->start);
		fz_buf_cut(text, text->len - lines->start);
		lines->searched -= lines->start;
		lines->start = 0;
	}
	if (lines->zip.state)
		return inflate_block(lines);

	bool first = !text->len && !lines->number;
	enum fz_line state = read_block(lines, text);
	if (first && text->len && text->data[0] == '\x1f') {
		inflateInit2(&lines->zip, MAX_WBITS + 16);
		lines->packed = *text;
		*text = (struct fz_buf){ 0 };
		lines->zip.next_in = (Bytef *)lines->packed.data;
		lines->zip.avail_in = lines->packed.len;
	}
	return state;
}

enum fz_line
fz_next_line(struct fz_lines *lines, const char **line, size_t *len)
{
	for (;;) {
		const char *text = fz_buf_text(&lines->text);
		size_t size = lines->text.len;
		const char *newline = memchr(text + lines->searched, '\n', size - lines->searched);

		*line = text + lines->start;
		*len = (newline ? newline : text + size) - *line;
		lines->searched = lines->start + *len + (newline != NULL);
		bool skipping = lines->overlong;

		if (skipping || *len > FZ_MAX_LINE) {
			lines->start = lines->searched;
			lines->overlong = !newline;
			if (!skipping) {
				lines->number++;
				lines->cause = "the line is over 64 MiB";
				return FZ_LINE_BAD;
			}
			if (newline)
				continue;
		} else if (newline || (lines->ended && *len)) {
			lines->start = lines->searched;
			lines->number++;
			return FZ_LINE;
		}
		enum fz_line state = lines->ended ? FZ_LINE_END : fill(lines);
		if (state != FZ_LINE)
			return state;
	}
}

void
fz_lines_free(struct fz_lines *lines)
{
	inflateEnd(&lines->zip);
	fz_buf_free(&lines->text);
	fz_buf_free(&lines->packed);
}
