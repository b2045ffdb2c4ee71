/* Literals in, exact JSON out. An expression, such as "a" * 9, is no literal. */
#include "inputs.h"

#include "core/pattern.h"

#include <ctype.h>

enum { MOST_DEPTH = 64 };

struct reader {
	const char *at, *end;
	struct value *value;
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
	struct fz_buf *out = &in->value->text;
	char quote = take(in, "\"") ? '"' : take(in, "'") ? '\'' : '\0';

	if (!quote)
		return false;
	fz_buf_putc(out, '"');
	while (in->at < in->end && *in->at != quote) {
		if (*in->at == '\n') /* or one missing quote would swallow the next cases */
			return false;

		unsigned long c = take_utf8(in);
		add_character(out, c == '\\' && in->at < in->end ? take_escape(in) : c);
	}
	fz_buf_putc(out, '"');
	return take(in, (char[]){ quote, '\0' });
}

static bool
read_scalar(struct reader *in, enum kind *kind)
{
	static const struct {
		const char *spelling, *json;
		enum kind kind;
	} words[] = {
		{ "null", "null", NONE },         { "None", "null", NONE },
		{ "true", "true", BOOLEAN },      { "True", "true", BOOLEAN },
		{ "false", "false", BOOLEAN },    { "False", "false", BOOLEAN },
		{ "Infinity", "Infinity", REAL }, { "-Infinity", "-Infinity", REAL },
		{ "NaN", "NaN", REAL },
	};
	FZ_PATTERN(number, "\\A-?(?:0|[1-9]\\d*)(?:n|((?:\\.\\d+)?(?:[eE][-+]?\\d+)?))");
	struct fz_match match;

	for (size_t i = 0; i < FZ_COUNT(words); i++) {
		if (take(in, words[i].spelling)) {
			fz_buf_puts(&in->value->text, words[i].json);
			*kind = words[i].kind;
			return true;
		}
	}
	if (!fz_matches(&number, (struct fz_span){ in->at, in->end - in->at }, &match))
		return false;
	fz_buf_add(&in->value->text, in->at, match.group[0].len);
	in->at += match.group[0].len;
	*kind = match.group[1].len ? REAL : INTEGER;
	return true;
}

static bool read_node(struct reader *in, size_t key, int depth);

static bool
read_children(struct reader *in, enum kind kind, int depth)
{
	struct fz_buf *out = &in->value->text;
	const char *close = kind == ARRAY ? "]" : "}";

	fz_buf_putc(out, kind == ARRAY ? '[' : '{');
	for (bool first = true; !take(in, close); first = false) {
		if (!first && !take(in, ","))
			return false;
		if (!first && take(in, close))
			break;
		fz_buf_puts(out, first ? "" : ",");

		size_t key = out->len;
		if (kind == OBJECT && !(read_string(in) && take(in, ":")))
			return false;
		fz_buf_puts(out, kind == OBJECT ? ":" : "");
		if (!read_node(in, key, depth + 1))
			return false;
	}
	fz_buf_puts(out, close);
	return true;
}

static bool
read_node(struct reader *in, size_t key, int depth)
{
	struct value *value = in->value;
	size_t index = value->nodes.len, start = value->text.len;
	enum kind kind = take(in, "[") ? ARRAY : take(in, "{") ? OBJECT : STRING;

	FZ_PUSH(value->nodes, (struct node){ 0 });
	bool ok = kind != STRING ? depth < MOST_DEPTH && read_children(in, kind, depth)
	          : in->at < in->end && (*in->at == '"' || *in->at == '\'')
	                  ? read_string(in)
	                  : read_scalar(in, &kind);
	value->nodes.at[index] =
		(struct node){ kind, key, start, value->text.len, value->nodes.len };
	return ok;
}

size_t
read_value(struct value *value, const char *text, size_t len)
{
	struct reader in = { text, text + len, value };

	fz_buf_cut(&value->text, 0);
	value->nodes.len = 0;
	return read_node(&in, 0, 0) ? (size_t)(in.at - text) : 0;
}

size_t
member(const struct value *value, size_t object, const char *key)
{
	const struct node *nodes = value->nodes.at;
	struct reader name = { key, key + strlen(key), NULL };
	struct fz_buf wanted = { 0 };
	size_t found = 0;

	fz_buf_putc(&wanted, '"');
	while (name.at < name.end)
		add_character(&wanted, take_utf8(&name));
	fz_buf_puts(&wanted, "\":");
	for (size_t i = object + 1; i < nodes[object].next; i = nodes[i].next)
		if (nodes[i].start - nodes[i].key == wanted.len &&
		    !memcmp(value->text.data + nodes[i].key, wanted.data, wanted.len))
			found = i;
	fz_buf_free(&wanted);
	return found;
}

char *
text_of(const struct value *value, size_t node)
{
	const struct node *at = &value->nodes.at[node];

	return fz_copy(value->text.data + at->start, at->end - at->start);
}

char *
member_text(const char *object, const char *key)
{
	struct value value = { 0 };
	size_t node = read_value(&value, object, strlen(object)) ? member(&value, 0, key) : 0;
	char *text = node ? text_of(&value, node) : NULL;

	value_free(&value);
	return text;
}

void
value_free(struct value *value)
{
	fz_buf_free(&value->text);
	free(value->nodes.at);
	*value = (struct value){ 0 };
}
