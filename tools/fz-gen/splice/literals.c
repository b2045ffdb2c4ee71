/* Changes within one token: numbers, strings and names. */
#include "splice.h"

/* clang-format off */
static const char *const boundaries[] = {
	"0", "0", "1", "-1", "-1", "-2", "2", "3", "7", "8", "15", "16", "31", "32", "33",
	"63", "64", "65", "127", "128", "-128", "255", "256", "1000", "4096",
	"32767", "32768", "65535", "65536", "16777216", "1073741824",
	"2147483647", "2147483648", "-2147483648", "-2147483647", "0x7fffffff", "0x80000000",
	"4294967295", "4294967296", "4611686018427387904",
	"9223372036854775807", "-9223372036854775807", "9223372036854775808",
	"0x8000000000000000", "0xffffffffffffffff", "18446744073709551616",
	"0.0", "-0.0", "0.5", "1e308", "1e999", "1e-320",
};
/* clang-format on */

static const char *const odd_characters[] = {
	"\\0", "\\n", "\\\\", "\\xff", "\\u0000", "%", "%s", "*", "\xc3\xa9", "\xf0\x9f\x98\x80",
};

#define ANY_OF(draft, list) (list)[fz_below((draft)->random, FZ_COUNT(list))]

/* Replaces some bytes of a token, if the arena has room. */
static bool
rewrite(struct draft *draft, struct fz_token *token, struct fz_range bytes, const char *text,
        size_t len, size_t times)
{
	size_t total = token->len - size(bytes) + len * times;
	char *start = draft->arena + draft->arena_used, *at = start;

	if (!total || total > sizeof draft->arena - draft->arena_used)
		return false;
	at = mempcpy(at, token->text, bytes.start);
	while (times--)
		at = mempcpy(at, text, len);
	memcpy(at, token->text + bytes.end, token->len - bytes.end);
	draft->arena_used += total;
	struct fz_token written = fz_token(start, total, token->kind);

	respell(token, &written);
	return true;
}

void
rename_apart(struct draft *draft, struct fz_token *name)
{
	rewrite(draft, name, (struct fz_range){ name->len, name->len }, "2", 1, 1);
}

static struct fz_range
number_at(const struct fz_syntax *text, size_t at)
{
	return (struct fz_range){ at, at + (text->tokens.at[at].kind == FZ_NUMBER) };
}

static struct fz_range
string_at(const struct fz_syntax *text, size_t at)
{
	return (struct fz_range){ at, at + (text->tokens.at[at].kind == FZ_QUOTED) };
}

bool
change_number(struct draft *draft)
{
	struct fz_range place = find_own(draft, chance(draft, 70) ? number_at : fz_operand_at);
	const char *text = ANY_OF(draft, boundaries);
	struct fz_token number = fz_token(text, strlen(text), FZ_NUMBER);

	return size(place) && put(draft, place, &number, 1, false).end;
}

/* A few words or other characters between the quotes. */
static struct fz_range
stretch_of(struct draft *draft, const struct fz_token *string, const struct fz_language *language)
{
	const char *text = string->text;
	struct fz_range inside = fz_inside_string(string, language);
	size_t start = inside.start + fz_below(draft->random, size(inside) + 1);
	size_t last = inside.end, end;

	while (start > inside.start &&
	       ((fz_is_word_byte(text[start]) && fz_is_word_byte(text[start - 1])) ||
	        text[start - 1] == '\\'))
		start--;
	end = start;
	for (size_t count = fz_below(draft->random, 2 + fz_below(draft->random, 8));
	     count && end < last; count--) {
		bool word = fz_is_word_byte(text[end]);

		end += text[end] == '\\' ? 2 : 1;
		while (end < last && fz_is_word_byte(text[end]) && (word || text[end] & 0x80))
			end++;
	}
	return (struct fz_range){ start, FZ_MIN(end, last) };
}

/* Strings hold small languages of their own: formats, patterns, assembly, code to evaluate. */
bool
change_string(struct draft *draft)
{
	struct fz_range place = find_own(draft, string_at);

	if (!size(place))
		return false;
	struct fz_token *string = &draft->text.tokens.at[place.start];
	struct fz_range bytes = stretch_of(draft, string, draft->text.language);

	if (chance(draft, 20)) {
		const char *text = chance(draft, 70) ? ANY_OF(draft, boundaries)
		                                     : ANY_OF(draft, odd_characters);

		return rewrite(draft, string, bytes, text, strlen(text), 1);
	}
	if (chance(draft, 15)) /* gone, doubled, or very long */
		return rewrite(draft, string, bytes, string->text + bytes.start, size(bytes),
		               fz_below(draft->random, chance(draft, 70) ? 3 : 600));

	struct fragment fragment =
		find_donated(draft, chance(draft, 80) ? string_at : fz_operand_at);
	if (!size(fragment.range))
		return false;
	struct fz_token donor = fragment.from->tokens.at[fragment.range.start];
	struct fz_range taken = donor.kind == FZ_QUOTED
	                                ? stretch_of(draft, &donor, fragment.from->language)
	                                : (struct fz_range){ 0, donor.len };

	return rewrite(draft, string, bytes, donor.text + taken.start, size(taken), 1);
}
