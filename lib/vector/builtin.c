/* Vectors without a model: the distinct terms of each field, hashed. */
#include "syntax/syntax.h"
#include "vector/vector.h"

#include <ctype.h>
#include <math.h>

enum {
	MOST_TERMS = 512,     /* of one field; more would only crowd the vector */
	MOST_BYTES = 1 << 20, /* of one field */
	LONGEST_WORD = 48,    /* longer ones are data */
	SHORTEST_STEM = 3,
};

typedef FZ_ARRAY(uint64_t) hashes;

static const char stop_words[] =
	"a about after all also an and any are as at be because been before being but by can "
	"could did do does each for from had has have here how i if in into is it its just may me "
	"more my no not of on only or other our s should so some such t than that the their them "
	"then there these they this those to us very was we were what when where which while who "
	"will with would you your ";

/* The first that fits is taken off. */
static const char *const suffixes[] = {
	"ations", "ation", "ating", "ated", "ates", "ate", "ments", "ment", "ings", "ing", "ions",
	"ion",    "ies",   "ied",   "ers",  "er",   "ed",  "ly",    "es",   "e",    "y",   "s",
};

static int
rising(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

static bool
is_stop_word(const char *word, size_t len)
{
	static struct fz_map stops;

	if (!stops.len)
		for (const char *stop = stop_words; *stop; stop = strchr(stop, ' ') + 1)
			*fz_map_at(&stops, stop, strcspn(stop, " ")) = 1;
	return fz_map_get(&stops, word, len);
}

static size_t
stem_length(const char *word, size_t len)
{
	for (size_t i = 0; i < FZ_COUNT(suffixes); i++) {
		size_t cut = strlen(suffixes[i]);

		if (len >= cut + SHORTEST_STEM && !memcmp(word + len - cut, suffixes[i], cut)) {
			len -= cut;
			break;
		}
	}
	bool doubled = len > SHORTEST_STEM && word[len - 1] == word[len - 2];
	return len - (doubled && isalpha((unsigned char)word[len - 1]));
}

static void
add_stem(hashes *terms, const char *word, size_t len)
{
	char lower[LONGEST_WORD];

	for (size_t i = 0; i < len; i++)
		lower[i] = (char)tolower((unsigned char)word[i]);
	if (len && !is_stop_word(lower, len))
		FZ_PUSH(*terms, fz_hash64(lower, stem_length(lower, len)));
}

/* As in camelCase and HTTPClient. */
static bool
starts_part(const unsigned char *at)
{
	return isupper(at[0]) && (islower(at[-1]) || (isupper(at[-1]) && islower(at[1])));
}

static void
add_word(hashes *terms, const char *word, size_t len)
{
	bool address = len > 8 && word[0] == '0' && word[1] == 'x';
	size_t start = 0;

	if (address || len > LONGEST_WORD)
		return;
	add_stem(terms, word, len);
	for (size_t at = 0; at < len; at++) {
		if (word[at] == '_' || (at && starts_part((const unsigned char *)word + at))) {
			add_stem(terms, word + start, at - start);
			start = at + (word[at] == '_');
		}
	}
	if (start)
		add_stem(terms, word + start, len - start);
}

static bool
starts_letter(unsigned char byte)
{
	return isalnum(byte) || byte == '_' || (byte >= 0xc3 && byte < 0xe0); /* U+00C0 to U+07FF */
}

/* A character beyond those, such as a Chinese one, is a word by itself. */
static size_t
word_length(const unsigned char *text)
{
	size_t len = 0;

	if (*text >= 0xe0)
		len = 1;
	else if ((*text & 0xc0) == 0x80)
		return 0;
	while ((text[len] & 0xc0) == 0x80 || (*text < 0xe0 && starts_letter(text[len])))
		len++;
	return len;
}

/* Takes the terms. The lowest hashes are a fair sample of a long text, the same in every text. */
static void
add_terms(fz_vector *vector, hashes terms, float weight)
{
	size_t distinct = 0;

	FZ_SORT(terms, rising);
	for (size_t i = 0; i < terms.len && distinct < MOST_TERMS; i++)
		if (!distinct || terms.at[i] != terms.at[distinct - 1])
			terms.at[distinct++] = terms.at[i];
	for (size_t i = 0; i < distinct; i++) {
		bool negative = terms.at[i] / FZ_BUILTIN_DIMENSIONS % 2;

		vector->at[terms.at[i] % FZ_BUILTIN_DIMENSIONS] +=
			(negative ? -weight : weight) / sqrtf((float)distinct);
	}
	free(terms.at);
}

void
fz_builtin_clear(fz_vector *vector)
{
	vector->len = FZ_BUILTIN_DIMENSIONS;
	vector->at = fz_grow(vector->at, &vector->cap, vector->len, sizeof(float));
	memset(vector->at, 0, vector->len * sizeof(float));
}

void
fz_builtin_add(fz_vector *vector, const char *text, float weight)
{
	hashes terms = { 0 };

	for (size_t at = 0, len; text && at < MOST_BYTES && text[at]; at += FZ_MAX(len, 1))
		if ((len = word_length((const unsigned char *)text + at)))
			add_word(&terms, text + at, len);
	if (text && !terms.len) /* only stop words and symbols */
		fz_builtin_add_tokens(vector, text, strlen(text), weight);
	add_terms(vector, terms, weight);
}

void
fz_builtin_add_tokens(fz_vector *vector, const char *code, size_t len, float weight)
{
	hashes terms = { 0 };
	fz_tokens tokens = { 0 };
	uint64_t pair[2] = { 0 };

	fz_tokenize(&tokens, len ? code : "", FZ_MIN(len, MOST_BYTES), fz_language(NULL));
	for (size_t i = 0; i < tokens.len; i++) {
		pair[0] = pair[1];
		pair[1] = fz_hash64(tokens.at[i].text, tokens.at[i].len);
		FZ_PUSH(terms, fz_hash64(pair, sizeof pair));
	}
	free(tokens.at);
	add_terms(vector, terms, weight);
}
