/* Bytes as UTF-8, JSON, shell words and base64. libjq cannot help: it drops invalid bytes. */
#include "core/core.h"

/* The length of the character that starts here, or 0 if it is not valid UTF-8. */
static size_t
decode(const char *bytes, size_t len, uint32_t *code)
{
	static const uint32_t lowest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned char first = bytes[0];

	*code = first;
	if (first < 0x80)
		return 1;
	size_t size = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
	if (first < 0xc0 || first > 0xf4 || size > len)
		return 0;
	*code = first & (0x7f >> size);
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
	return *code < lowest[size] || *code > 0x10ffff || surrogate ? 0 : size;
}

bool
fz_is_utf8(const char *bytes, size_t len)
{
	for (size_t at = 0, size; at < len; at += size) {
		uint64_t eight = UINT64_MAX;
		uint32_t code;

		if (len - at >= 8)
			memcpy(&eight, bytes + at, 8);
		size = eight & UINT64_C(0x8080808080808080) ? decode(bytes + at, len - at, &code)
		                                            : 8;
		if (!size)
			return false;
	}
	return true;
}

size_t
fz_utf8_prefix(const char *text, size_t len, size_t most)
{
	if (len <= most)
		return len;
	for (int back = 0; back < 3 && most && (text[most] & 0xc0) == 0x80; back++)
		most--;
	return most;
}

/* Characters that steer a terminal, reorder text, or are illegal in XML. */
static bool
is_control(uint32_t code)
{
	return (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
	       code == 0xfffe || code == 0xffff;
}

static void
add_escaped(struct fz_buf *buf, const char *bytes, size_t len, bool controls_too)
{
	size_t done = 0;

	for (size_t at = 0; at < len;) {
		uint32_t code;
		size_t size = decode(bytes + at, len - at, &code);

		if (size && !(controls_too && is_control(code))) {
			at += size;
			continue;
		}
		fz_buf_add(buf, bytes + done, at - done);
		fz_buf_printf(buf, "\\x%02x", (unsigned char)bytes[at]);
		done = ++at;
	}
	fz_buf_add(buf, len ? bytes + done : "", len - done);
}

void
fz_buf_utf8(struct fz_buf *buf, const char *bytes, size_t len)
{
	add_escaped(buf, bytes, len, false);
}

void
fz_buf_printable(struct fz_buf *buf, const char *bytes, size_t len)
{
	add_escaped(buf, bytes, len, true);
}

void
fz_buf_json(struct fz_buf *buf, const char *bytes, size_t len)
{
	char *out = fz_buf_room(buf, 6 * len + 2);

	*out++ = '"';
	for (size_t at = 0; at < len;) {
		unsigned char c = bytes[at];
		uint32_t code;
		size_t size = 1;

		if (c >= 0x20 && c < 0x7f && c != '"' && c != '\\') {
			*out++ = (char)c;
		} else if (c == '\n' || c == '\t' || c == '"' || c == '\\') {
			*out++ = '\\';
			*out++ = (char)(c == '\n' ? 'n' : c == '\t' ? 't' : c);
		} else if (!(size = decode(bytes + at, len - at, &code))) {
			out += sprintf(out, "\\\\x%02x", c);
			size = 1;
		} else if (is_control(code)) {
			out += sprintf(out, "\\u%04x", code);
		} else {
			out = mempcpy(out, bytes + at, size);
		}
		at += size;
	}
	*out++ = '"';
	fz_buf_cut(buf, out - buf->data);
}

#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

void
fz_buf_shell(struct fz_buf *buf, const char *word)
{
	if (*word && !word[strspn(word, ALPHANUMERIC "%+,-./:=@_")]) {
		fz_buf_puts(buf, word);
		return;
	}
	fz_buf_putc(buf, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			fz_buf_puts(buf, "'\\'");
		fz_buf_putc(buf, *word);
	}
	fz_buf_putc(buf, '\'');
}

static const char digits[] = ALPHANUMERIC "+/";

void
fz_buf_base64(struct fz_buf *buf, const void *bytes, size_t len)
{
	const unsigned char *in = bytes;
	char *out = fz_buf_room(buf, (len + 2) / 3 * 4);

	for (size_t at = 0; at < len; at += 3) {
		size_t left = len - at;
		uint32_t group = in[at] << 16 | (left > 1 ? in[at + 1] << 8 : 0) |
		                 (left > 2 ? in[at + 2] : 0);

		*out++ = digits[group >> 18];
		*out++ = digits[group >> 12 & 63];
		*out++ = (char)(left > 1 ? digits[group >> 6 & 63] : '=');
		*out++ = (char)(left > 2 ? digits[group & 63] : '=');
	}
	fz_buf_cut(buf, out - buf->data);
}

bool
fz_buf_unbase64(struct fz_buf *buf, const char *text, size_t len)
{
	unsigned char values[256] = { 0 }; /* one more than each digit's value */
	char *out = fz_buf_room(buf, len / 4 * 3 + 3);
	size_t at = 0;
	uint32_t group = 0;
	int bits = 0;
	bool ok = true, padded = false;

	for (int i = 0; i < 64; i++)
		values[(int)digits[i]] = i + 1;
	for (; len - at >= 4; at += 4) { /* the quick way, up to padding or a line break */
		const unsigned char *in = (const unsigned char *)text + at;
		unsigned a = values[in[0]] - 1, b = values[in[1]] - 1, c = values[in[2]] - 1,
			 d = values[in[3]] - 1;

		if ((a | b | c | d) > 63)
			break;
		*out++ = (char)(a << 2 | b >> 4);
		*out++ = (char)(b << 4 | c >> 2);
		*out++ = (char)(c << 6 | d);
	}
	for (; at < len && ok; at++) {
		unsigned value = values[(unsigned char)text[at]];

		if (!value || padded) { /* base64(1) wraps its lines */
			padded |= text[at] == '=';
			ok = text[at] == '=' || text[at] == '\n' || text[at] == '\r';
			continue;
		}
		group = group << 6 | (value - 1);
		if ((bits += 6) >= 8)
			*out++ = (char)(group >> (bits -= 8));
	}
	ok = ok && bits < 6;
	fz_buf_cut(buf, ok ? (size_t)(out - buf->data) : buf->len);
	return ok;
}
