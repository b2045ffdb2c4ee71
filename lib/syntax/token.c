/* From text to tokens, in time that is linear unless a language's own patterns are slow. */
#include "syntax/syntax.h"

#include <ctype.h>

enum { MOST_REREADINGS = 64 }; /* of the text by patterns, before they are given up */

struct scanner {
	const char *text;
	size_t len;
	const struct fz_language *language;
	size_t *unclosed_until;   /* by delimiters: there is no closing one before this */
	size_t wasted;            /* bytes of matches that began inside another token */
	struct fz_range *matches; /* by rule: the bytes of its next match */
};

static bool
is_in(char c, const char *set)
{
	return c && strchr(set, c);
}

bool
fz_is_word_byte(char c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || isdigit((unsigned char)c) || c == '_' ||
	       c == '$' || (c & 0x80);
}

bool
fz_is_binary(const char *text, size_t len, const struct fz_language *language)
{
	return !language->name && (memchr(text, '\0', len) || !fz_is_utf8(text, len));
}

struct fz_token
fz_token(const char *text, size_t len, enum fz_token_kind kind)
{
	uint32_t key = len == 1 ? (unsigned char)*text : (uint32_t)fz_hash64(text, len);

	return (struct fz_token){ .text = text, .len = len, .key = key, .kind = kind };
}

bool
fz_is(const struct fz_token *token, const char *words)
{
	for (size_t len; *words; words += len + (words[len] == ' '))
		if ((len = strcspn(words, " ")) == token->len && !memcmp(words, token->text, len))
			return true;
	return false;
}

static bool
starts(const struct scanner *scan, size_t at, const char *prefix)
{
	return scan->text[at] == *prefix && scan->len - at >= strlen(prefix) &&
	       !memcmp(scan->text + at, prefix, strlen(prefix));
}

/* Gives 0 if it is never closed. */
static size_t
past_delimited(struct scanner *scan, size_t at, const struct fz_delimiters *form)
{
	size_t *no_close_before = &scan->unclosed_until[form - scan->language->delimiters.at],
	       depth = 1;

	if (!form->close) {
		const char *newline = memchr(scan->text + at, '\n', scan->len - at);

		return newline ? (size_t)(newline - scan->text) : scan->len;
	}
	if (at < *no_close_before)
		return 0;
	for (at += strlen(form->open);
	     at < scan->len && (form->multiline || scan->text[at] != '\n');) {
		if (starts(scan, at, form->close)) {
			at += strlen(form->close);
			if (!--depth)
				return at;
		} else if (form->nests && starts(scan, at, form->open)) {
			at += strlen(form->open);
			depth++;
		} else {
			at += 1 + (form->escapes && scan->text[at] == '\\');
		}
	}
	*no_close_before = at;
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
		             at + 1 < scan->len && isdigit((unsigned char)text[at + 1]);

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

/* Searches only once the last match is passed, so a pattern reads most bytes once. */
static struct fz_range
next_match(struct scanner *scan, size_t rule, size_t at)
{
	struct fz_range *next = &scan->matches[rule];
	struct fz_match match;

	if (next->start >= at && next->end)
		return *next;
	scan->wasted += next->end > at ? next->end - at : 0;
	if (scan->wasted / MOST_REREADINGS > scan->len ||
	    !fz_search(fz_compiled(&scan->language->rules.at[rule].pattern), scan->text, scan->len,
	               &at, &match))
		return *next = (struct fz_range){ SIZE_MAX, SIZE_MAX };
	next->start = match.group[0].at - scan->text;
	next->end = next->start + match.group[0].len;
	return *next;
}

/* Gives the end of the token that starts here, or 0 for white space. */
static size_t
scan_token(struct scanner *scan, size_t at, enum fz_token_kind *kind)
{
	const struct fz_language *language = scan->language;
	const struct fz_delimiters *form = NULL;
	char c = scan->text[at];
	size_t end = at;

	for (size_t i = 0; i < language->rules.len; i++) {
		*kind = language->rules.at[i].kind;
		if (!language->rules.at[i].role && next_match(scan, i, at).start == at &&
		    scan->matches[i].end > at + (*kind == FZ_QUOTED))
			return scan->matches[i].end;
	}
	if (c == ' ' || (c >= '\t' && c <= '\r'))
		return 0;
	for (size_t i = 0; i < language->delimiters.len; i++)
		if (starts(scan, at, language->delimiters.at[i].open) &&
		    (!form || strlen(language->delimiters.at[i].open) >= strlen(form->open)))
			form = &language->delimiters.at[i];
	if (form && (end = past_delimited(scan, at, form))) {
		*kind = form->kind;
		return end;
	}
	*kind = isdigit((unsigned char)c) ? FZ_NUMBER
	        : fz_is_word_byte(c)      ? FZ_WORD
	        : is_in(c, "([{")         ? FZ_OPEN
	        : is_in(c, ")]}")         ? FZ_CLOSE
	                                  : FZ_SYMBOL;
	if (*kind != FZ_WORD)
		return *kind == FZ_NUMBER ? past_number(scan, at) : past_symbol(scan, at);
	for (end = at; end < scan->len && fz_is_word_byte(scan->text[end]);)
		end++;
	return end;
}

struct fz_range
fz_inside_string(const struct fz_token *string, const struct fz_language *language)
{
	struct fz_range inside = { 1, string->len - 1 };

	for (size_t i = 0; i < language->delimiters.len; i++) {
		const struct fz_delimiters *form = &language->delimiters.at[i];

		if (form->kind != FZ_QUOTED)
			continue;
		size_t open = strlen(form->open), close = strlen(form->close);

		if (open >= inside.start && open + close <= string->len &&
		    !memcmp(string->text, form->open, open) &&
		    !memcmp(fz_end_of(string) - close, form->close, close))
			inside = (struct fz_range){ open, string->len - close };
	}
	return inside;
}

/* Until it is closed, an opening bracket's `partner` links to the one around it. */
void
fz_pair_brackets(fz_tokens *tokens)
{
	struct fz_token *at = tokens->at;
	uint32_t open = UINT32_MAX;

	for (uint32_t i = 0, len = tokens->len; i < len; i++) {
		at[i].partner = i;
		at[i].flags &= ~FZ_STATEMENT;
		if (at[i].kind == FZ_OPEN) {
			at[i].partner = open;
			open = i;
		} else if (at[i].kind != FZ_CLOSE) {
			continue;
		} else if (open != UINT32_MAX && at[i].key - at[open].key <= 2) { /* as in ASCII */
			at[i].partner = open;
			open = at[open].partner;
			at[at[i].partner].partner = i;
		} else {
			at[i].kind = FZ_SYMBOL;
		}
	}
	for (uint32_t outer; open != UINT32_MAX; open = outer) {
		outer = at[open].partner;
		at[open].partner = open;
		at[open].kind = FZ_SYMBOL;
	}
}

void
fz_tokenize(fz_tokens *tokens, const char *text, size_t len, const struct fz_language *language)
{
	struct scanner scan = { text, len, .language = language };
	uint32_t spacing = FZ_NEWLINE;
	size_t line = 0, indent = 0;

	scan.unclosed_until = fz_alloc(language->delimiters.len, sizeof *scan.unclosed_until);
	scan.matches = fz_alloc(language->rules.len, sizeof *scan.matches);
	tokens->len = 0;
	for (size_t at = 0; at < len;) {
		enum fz_token_kind kind;
		size_t end = scan_token(&scan, at, &kind);

		if (!end) {
			if (text[at++] == '\n') {
				spacing |= spacing & FZ_NEWLINE ? FZ_PARAGRAPH : FZ_NEWLINE;
				line = at;
			}
			spacing |= FZ_SPACE;
			continue;
		}
		struct fz_token token = fz_token(text + at, end - at, kind);

		indent = spacing & FZ_NEWLINE ? FZ_MIN(at - line, UINT16_MAX) : indent;
		token.indent = indent;
		token.flags = spacing;
		FZ_PUSH(*tokens, token);
		spacing = 0;
		at = end;
	}
	fz_pair_brackets(tokens);
	free(scan.unclosed_until);
	free(scan.matches);
}
