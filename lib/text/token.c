/* The tokenizer. It must do something sensible with broken programs, since most are. */
#include "text/text.h"

struct scanner {
	const char *text;
	size_t len;
	const struct fz_language *language;
	size_t unclosed_until[128]; /* by opening character: searching before this is hopeless */
};

static bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool
is_in(char c, const char *set)
{
	return c && strchr(set, c);
}

bool
fz_is_word_byte(char c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '$' ||
	       (c & 0x80);
}

static bool
starts(const struct scanner *scan, size_t at, const char *prefix)
{
	return scan->text[at] == *prefix && scan->len - at >= strlen(prefix) &&
	       !memcmp(scan->text + at, prefix, strlen(prefix));
}

/* These give the token's end, or 0 if it is never closed. */

static size_t
past_closing(struct scanner *scan, size_t at, const char *closing)
{
	size_t len = strlen(closing), *hopeless = &scan->unclosed_until[*closing % 32];
	const char *found =
		at < *hopeless ? NULL
			       : memmem(scan->text + at + len, scan->len - at - len, closing, len);

	if (!found)
		*hopeless = scan->len;
	return found ? found - scan->text + len : 0;
}

static size_t
past_quoted(struct scanner *scan, size_t at)
{
	char quote = scan->text[at], triple[] = { quote, quote, quote, '\0' };
	size_t end = at + 1, *hopeless = &scan->unclosed_until[(int)quote];

	if (scan->language->indented && starts(scan, at, triple))
		return past_closing(scan, at, triple);
	if (at < *hopeless)
		return 0;
	for (; end < scan->len && (scan->text[end] != '\n' || quote == '`'); end++) {
		if (scan->text[end] == quote)
			return end + 1;
		end += scan->text[end] == '\\';
	}
	*hopeless = end;
	return 0;
}

static size_t
past_number(const struct scanner *scan, size_t at)
{
	const char *text = scan->text;
	const char *exponents = starts(scan, at, "0x") || starts(scan, at, "0X") ? "pP" : "eE";

	for (at++; at < scan->len; at++) {
		bool joins = (text[at] == '.' ||
		              (is_in(text[at], "+-") && is_in(text[at - 1], exponents))) &&
		             at + 1 < scan->len && is_digit(text[at + 1]);

		if (!joins && !fz_is_word_byte(text[at]))
			break;
	}
	return at;
}

static size_t
past_symbol(const struct scanner *scan, size_t at)
{
	static const char *const operators[] = {
		">>>=", "<<=", ">>=", "...", "<=>", "===", "!==", "**=", "//=", "||=", "&&=",
		">>>",  "->",  "=>",  "::",  "++",  "--",  "<<",  ">>",  "<=",  ">=",  "==",
		"!=",   "<>",  "&&",  "||",  "+=",  "-=",  "*=",  "/=",  "%=",  "&=",  "|=",
		"^=",   ":=",  "**",  "//",  "..",  "##",  "?.",  "??",  "&.",
	};

	if (at + 1 < scan->len && is_in(scan->text[at + 1], "=<>.*/|&:+-#?"))
		for (size_t i = 0; i < FZ_COUNT(operators); i++)
			if (starts(scan, at, operators[i]))
				return at + strlen(operators[i]);
	return at + 1;
}

static enum fz_token_kind
scan_token(struct scanner *scan, size_t at, size_t *end)
{
	const struct fz_language *language = scan->language;
	char c = scan->text[at];

	if (is_digit(c)) {
		*end = past_number(scan, at);
		return FZ_NUMBER;
	}
	if (fz_is_word_byte(c)) {
		for (*end = at; *end < scan->len && fz_is_word_byte(scan->text[*end]);)
			++*end;
		return FZ_WORD;
	}
	if (language->comment && starts(scan, at, language->comment)) {
		const char *newline = memchr(scan->text + at, '\n', scan->len - at);

		*end = newline ? (size_t)(newline - scan->text) : scan->len;
		return FZ_COMMENT;
	}
	if (language->block_comments && starts(scan, at, "/*") &&
	    (*end = past_closing(scan, at, "*/")))
		return FZ_COMMENT;
	if (is_in(c, language->quotes) && (*end = past_quoted(scan, at)))
		return FZ_QUOTED;
	*end = past_symbol(scan, at);
	return FZ_SYMBOL;
}

/* Until it is closed, an opening bracket's `partner` links to the one around it. */
static void
pair_brackets(fz_tokens *tokens, const char *text)
{
	static const char opening[] = "([{", closing[] = ")]}";
	uint32_t open = UINT32_MAX;

	for (uint32_t i = 0; i < tokens->len; i++) {
		struct fz_token *token = &tokens->at[i];
		char c = (char)(token->kind == FZ_SYMBOL ? text[token->start] : '\0');

		if (is_in(c, opening)) {
			token->partner = open;
			open = i;
		} else if (is_in(c, closing) && open != UINT32_MAX &&
		           text[tokens->at[open].start] == opening[strchr(closing, c) - closing]) {
			struct fz_token *first = &tokens->at[open];

			token->kind = FZ_CLOSE;
			token->partner = open;
			open = first->partner;
			first->kind = FZ_OPEN;
			first->partner = i;
		}
	}
	while (open != UINT32_MAX) {
		uint32_t outer = tokens->at[open].partner;

		tokens->at[open].partner = open;
		open = outer;
	}
}

void
fz_tokenize(fz_tokens *tokens, const char *text, size_t len, const struct fz_language *language)
{
	struct scanner scan = { .text = text, .len = len, .language = language };
	bool starts_line = true;

	tokens->len = 0;
	for (size_t at = 0, end; at < len; at = end) {
		end = at + 1;
		if (text[at] == ' ' || (text[at] >= '\t' && text[at] <= '\r')) {
			starts_line |= text[at] == '\n';
			continue;
		}
		enum fz_token_kind kind = scan_token(&scan, at, &end);

		FZ_PUSH(*tokens, (struct fz_token){ at, end, tokens->len, kind, starts_line });
		starts_line = false;
	}
	pair_brackets(tokens, text);
}
