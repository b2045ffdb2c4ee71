/* Literals in, exact JSON out. An expression, such as "a" * 9, is no literal. */
#include "inputs.h"

#include "core/pattern.h"

#include <ctype.h>

enum { MOST_DEPTH = 64 };

struct reader {
	const char *at, *end;
	struct fz_buf *out;
};

static bool
take(struct reader *in, const char *word)
{
	size_t len = strlen(word);

	while (in->at < in->end && isspace((unsigned char)*in->at))
		in->at++;
	if ((size_t)(in->end - in->at) < len || memcmp(in->at, word, len) != 0)
		return false;
	in->at += len;
	return true;
}

static void
add_character(struct fz_buf *out, unsigned long c)
{
	static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
	const char *special = c && c < 0x80 ? strchr(escaped, (int)c) : NULL;

	if (special)
		fz_buf_printf(out, "\\%c", letters[special - escaped]);
	else if (c > 0xffff)
		fz_buf_printf(out, "\\u%04lx\\u%04lx", 0xd7c0 + (c >> 10), 0xdc00 + (c & 0x3ff));
	else if (c < ' ' || c > '~')
		fz_buf_printf(out, "\\u%04lx", c);
	else
		fz_buf_putc(out, (char)c);
}

static unsigned long
take_utf8(struct reader *in)
{
	unsigned long c = (unsigned char)*in->at++;
	int more = c >= 0xf0 ? 3 : c >= 0xe0 ? 2 : c >= 0xc0;

	if (more > in->end - in->at || !fz_is_utf8(in->at - 1, more + 1))
		return c;
	for (c &= more ? 0x3fu >> more : 0x7f; more; more--)
		c = c << 6 | (*in->at++ & 0x3f);
	return c;
}

/* After a backslash. One that starts no known escape stands for itself, as in Python. */
static unsigned long
take_escape(struct reader *in)
{
	static const char letters[] = "\"'\\/bfnrtv0", meanings[] = "\"'\\/\b\f\n\r\t\v";
	const char *letter = *in->at ? strchr(letters, *in->at) : NULL;
	size_t digits = *in->at == 'x' ? 2 : *in->at == 'u' ? 4 : *in->at == 'U' ? 8 : 0;
	char hex[9] = "";

	if (letter) {
		in->at++;
		return (unsigned char)meanings[letter - letters];
	}
	memcpy(hex, in->at + 1, FZ_MIN(digits, (size_t)(in->end - in->at - 1)));
	unsigned long c = strtoul(hex, NULL, 16);
	if (!digits || strspn(hex, "0123456789abcdefABCDEF") < digits || c > 0x10ffff)
		return '\\';
	in->at += 1 + digits;
	return c;
}

static bool
read_string(struct reader *in)
{
	char quote = take(in, "\"") ? '"' : take(in, "'") ? '\'' : '\0';

	if (!quote)
		return false;
	fz_buf_putc(in->out, '"');
	while (in->at < in->end && *in->at != quote) {
		if (*in->at == '\n') /* or one missing quote would swallow the next cases */
			return false;

		unsigned long c = take_utf8(in);
		add_character(in->out, c == '\\' && in->at < in->end ? take_escape(in) : c);
	}
	fz_buf_putc(in->out, '"');
	return take(in, (char[]){ quote, '\0' });
}

static bool
read_scalar(struct reader *in)
{
	FZ_PATTERN(scalar, "\\A(?:null|true|false|NaN|-?Infinity|"
	                   "-?(?:0|[1-9]\\d*)(?:n|(?:\\.\\d+)?(?:[eE][-+]?\\d+)?))");
	const char *python = take(in, "None")    ? "null"
	                     : take(in, "True")  ? "true"
	                     : take(in, "False") ? "false"
	                                         : NULL;
	struct fz_match match;

	if (python) {
		fz_buf_puts(in->out, python);
		return true;
	}
	if (!fz_matches(&scalar, (struct fz_span){ in->at, in->end - in->at }, &match))
		return read_string(in);
	fz_buf_add(in->out, in->at, match.group[0].len);
	in->at += match.group[0].len;
	return true;
}

static bool
read_nested(struct reader *in, int depth)
{
	const char *close = take(in, "[") ? "]" : take(in, "{") ? "}" : NULL;

	if (!close)
		return read_scalar(in);
	if (depth == MOST_DEPTH)
		return false;
	fz_buf_putc(in->out, in->at[-1]);
	for (bool first = true; !take(in, close); first = false) {
		if (!first && !take(in, ","))
			return false;
		if (!first && take(in, close))
			break;
		fz_buf_puts(in->out, first ? "" : ",");
		if (*close == '}' && !(read_string(in) && take(in, ":")))
			return false;
		fz_buf_puts(in->out, *close == '}' ? ":" : "");
		if (!read_nested(in, depth + 1))
			return false;
	}
	fz_buf_puts(in->out, close);
	return true;
}

size_t
read_value(struct fz_buf *json, const char *text, size_t len)
{
	struct reader in = { text, text + len, json };

	fz_buf_cut(json, 0);
	return read_nested(&in, 0) ? (size_t)(in.at - text) : 0;
}

enum type
type_of(const char *value)
{
	if (strchr("{[\"", *value))
		return *value == '{' ? OBJECT : *value == '[' ? ARRAY : STRING;
	if (islower((unsigned char)*value))
		return *value == 'n' ? NONE : BOOLEAN;
	return strchr(",]}n", value[strspn(value, "-0123456789")]) ? INTEGER : REAL;
}

size_t
length_of(const char *value)
{
	const char *at = value;

	for (int depth = 0; depth || !strchr(",:]}", *at); at++) {
		depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
		if (*at == '"')
			for (at++; *at != '"'; at++)
				at += *at == '\\';
	}
	return at - value;
}

const char *
first_item(const char *value)
{
	return (*value == '[' || *value == '{') && length_of(value + 1) ? value + 1 : NULL;
}

const char *
next_item(const char *item)
{
	item += length_of(item);
	return *item == ',' || *item == ':' ? item + 1 : NULL;
}

const char *
member(const char *object, const char *key)
{
	static struct fz_buf wanted;
	struct reader name = { key, key + strlen(key), NULL };
	const char *found = NULL;

	fz_buf_cut(&wanted, 0);
	while (name.at < name.end)
		add_character(&wanted, take_utf8(&name));
	fz_buf_puts(&wanted, "\":");
	for (const char *at = *object == '{' ? first_item(object) : NULL; at;
	     at = next_item(next_item(at)))
		if (!strncmp(at + 1, wanted.data, wanted.len))
			found = next_item(at);
	return found;
}

char *
member_text(const char *literal, const char *key)
{
	static struct fz_buf json;
	const char *value =
		read_value(&json, literal, strlen(literal)) ? member(json.data, key) : NULL;

	return value ? fz_copy(value, length_of(value)) : NULL;
}
