/* Allocation that checks itself, and growing buffers. */
#include "core/core.h"

#include <unistd.h>

static void *
checked(void *memory)
{
	if (memory)
		return memory;
	/* Not through fz_die, which allocates. */
	fprintf(stderr, "%s: out of memory\n", fz_tool());
	fz_flush();
	_exit(FZ_SOME_FAILED);
}

void *
fz_alloc(size_t count, size_t size)
{
	return checked(calloc(FZ_MAX(count, 1), size));
}

void *
fz_resize(void *memory, size_t count, size_t size)
{
	return checked(reallocarray(memory, FZ_MAX(count, 1), size));
}

void *
fz_grow(void *items, size_t *cap, size_t len, size_t size)
{
	if (items && len <= *cap)
		return items;
	*cap = FZ_MAX(len, *cap + *cap / 2 + 8);
	return fz_resize(items, *cap, size);
}

char *
fz_copy(const void *bytes, size_t len)
{
	struct fz_buf copy = { 0 };

	fz_buf_add(&copy, bytes, len);
	return copy.data;
}

char *
fz_format(const char *format, ...)
{
	struct fz_buf buf = { 0 };
	va_list args;

	va_start(args, format);
	fz_buf_vprintf(&buf, format, args);
	va_end(args);
	return buf.data;
}

char *
fz_lasting(char *text)
{
	static fz_strings all;

	FZ_PUSH(all, text);
	return text;
}

void
fz_strings_free(fz_strings *strings)
{
	for (size_t i = 0; i < strings->len; i++)
		free(strings->at[i]);
	free(strings->at);
	*strings = (fz_strings){ 0 };
}

char *
fz_buf_room(struct fz_buf *buf, size_t extra)
{
	buf->data = fz_grow(buf->data, &buf->cap, buf->len + extra + 1, 1);
	return buf->data + buf->len;
}

void
fz_buf_cut(struct fz_buf *buf, size_t len)
{
	buf->len = len;
	if (buf->data)
		buf->data[len] = '\0';
}

void
fz_buf_add(struct fz_buf *buf, const void *bytes, size_t len)
{
	char *room = fz_buf_room(buf, len);

	if (len)
		memcpy(room, bytes, len);
	fz_buf_cut(buf, buf->len + len);
}

void
fz_buf_puts(struct fz_buf *buf, const char *string)
{
	fz_buf_add(buf, string, strlen(string));
}

void
fz_buf_putc(struct fz_buf *buf, char c)
{
	fz_buf_add(buf, &c, 1);
}

void
fz_buf_vprintf(struct fz_buf *buf, const char *format, va_list args)
{
	char *text;
	int len = vasprintf(&text, format, args);

	fz_buf_add(buf, checked(len < 0 ? NULL : text), len);
	free(text);
}

void
fz_buf_printf(struct fz_buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fz_buf_vprintf(buf, format, args);
	va_end(args);
}

void
fz_buf_replace(struct fz_buf *buf, const char *old, const char *with)
{
	struct fz_buf result = { 0 };
	size_t old_len = strlen(old), done = 0;
	const char *text = fz_buf_text(buf), *found;

	while (old_len && (found = memmem(text + done, buf->len - done, old, old_len))) {
		fz_buf_add(&result, text + done, found - text - done);
		fz_buf_puts(&result, with);
		done = found - text + old_len;
	}
	if (!done)
		return;
	fz_buf_add(&result, text + done, buf->len - done);
	fz_buf_free(buf);
	*buf = result;
}

const char *
fz_buf_text(const struct fz_buf *buf)
{
	return buf->data ? buf->data : "";
}

void
fz_buf_free(struct fz_buf *buf)
{
	free(buf->data);
	*buf = (struct fz_buf){ 0 };
}
