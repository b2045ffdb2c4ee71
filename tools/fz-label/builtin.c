/* Topics without a model. */
#include "label.h"
#include "text/text.h"

#include <ctype.h>

enum { MOST_BYTES = 64 << 10, LONGEST_NAME = 60, TITLE_TOKENS = 16 };

/* Words that nearly every test has, in any of the usual languages. */
static const char everyday[] =
	" _Bool abort and argc argv as assert assertEqual assert_eq assert_equal auto begin bool char check console "
	"const def define describe do done elif else elsif end endif exit expect extern false False "
	"fi fmt fn for from fun func function h i32 if import in include int is it len let local log long main "
	"mut new nil None not null NULL of or p package print printf println Println pub public puts "
	"require return self short signed size_t sizeof static std stdio stdlib str strcmp string String "
	"struct System test then this true True undefined unsigned use val var void while ";

/* Keywords that most programs do without, the rarer first. */
static const char *const constructs[] = {
	" alignas alignof asm constexpr decltype nonlocal pragma redo restrict retry typeof volatile yield ",
	" alias async await defer ensure enum finally goto inline lambda match operator register rescue "
	"template trait union unsafe virtual ... ## ** <=> ?. ?? &. ",
	" case catch class del double float ifdef impl interface module raise super switch throw try typedef "
	"undef with << >> .. ",
};

/* Words after which a name is used, not declared. */
static const char leading[] =
	" and assert await case defer del do elif else go if in is new not of or p "
	"print puts raise return then throw unless until when while yield ";

struct source {
	const char *text, *title;
	fz_tokens tokens;     /* without comments */
	struct fz_map locals; /* the names that the snippet makes up itself */
	bool has_powers;      /* or else ** is about pointers */
};

/* The token's text if it is short, and else "". An index may be out of range. */
struct word {
	char text[LONGEST_NAME + 1];
};

static struct word
word_at(const struct source *source, size_t i)
{
	struct word word = { 0 };

	if (i < source->tokens.len &&
	    source->tokens.at[i].end - source->tokens.at[i].start <= LONGEST_NAME)
		memcpy(word.text, source->text + source->tokens.at[i].start,
		       source->tokens.at[i].end - source->tokens.at[i].start);
	return word;
}

static bool
is_one_of(const struct source *source, size_t i, const char *spaced)
{
	char needle[LONGEST_NAME + 3];

	snprintf(needle, sizeof needle, " %s ", word_at(source, i).text);
	return strstr(spaced, needle);
}

static bool
is_name(const struct source *source, size_t i)
{
	return i < source->tokens.len && source->tokens.at[i].kind == FZ_WORD;
}

static bool
is_member(const struct source *source, size_t i)
{
	return is_one_of(source, i - 1, " . :: -> ");
}

static bool
is_reserved(const char *name)
{
	return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
}

/* As in `int *name`, `def name` or `name = 1`. */
static bool
is_declared(const struct source *source, size_t i)
{
	size_t before = i - 1;

	if (is_member(source, i) || is_reserved(word_at(source, i).text))
		return false;
	if (is_one_of(source, i + 1, " = := "))
		return true;
	while (i - before < 4 && is_one_of(source, before, " * ** "))
		before--;
	return !source->tokens.at[i].starts_line && is_name(source, before) &&
	       !is_one_of(source, before, leading) && !is_one_of(source, before, " import as ");
}

static bool
is_local(const struct source *source, size_t i)
{
	struct word word = word_at(source, i);

	return fz_map_get(&source->locals, word.text, strlen(word.text));
}

static int
score(const struct source *source, size_t i)
{
	struct word word = word_at(source, i);
	size_t len = strlen(word.text);
	bool called = is_one_of(source, i + 1, " ( ! ");
	int mentioned = len > 2 && source->title && strcasestr(source->title, word.text) ? 100 : 0;

	if (is_one_of(source, i, everyday) || (is_one_of(source, i, " ** ") && !source->has_powers))
		return 0;
	for (size_t rank = 0; rank < FZ_COUNT(constructs); rank++)
		if (!is_member(source, i) && is_one_of(source, i, constructs[rank]))
			return mentioned + 70 - 25 * (int)rank;
	if (!is_name(source, i) || len < 2 + (size_t)(word.text[0] == '$') || is_local(source, i) ||
	    is_one_of(source, i, " __attribute__ __init__ __name__ "))
		return 0;
	if (is_reserved(word.text) || is_one_of(source, i - 3, " __attribute__ "))
		return mentioned + 80;
	/* Longer names are rarer ones. */
	return mentioned + (called ? 30 : is_member(source, i) ? 22 : 0) + (int)FZ_MIN(len, 18);
}

/* With its qualifiers, as in os.path.join, unless they start with a variable. */
static char *
full_name(const struct source *source, size_t last)
{
	struct fz_buf name = { 0 };
	size_t first = last;

	while (last - first < 8 && is_one_of(source, first - 1, " . :: ") &&
	       is_name(source, first - 2))
		first -= 2;
	if (is_local(source, first) || is_member(source, first) ||
	    is_one_of(source, first, " self this ") || strlen(word_at(source, first).text) < 2)
		first = last;
	for (size_t i = first; i <= last; i++)
		fz_buf_puts(&name, word_at(source, i).text);
	return name.data;
}

static void
read_source(struct source *source, const struct snippet *snippet)
{
	size_t kept = 0;

	*source = (struct source){ .text = fz_buf_text(&snippet->code), .title = snippet->title };
	source->has_powers = fz_language(snippet->lang)->line_based;
	fz_tokenize(&source->tokens, source->text, FZ_MIN(snippet->code.len, MOST_BYTES),
	            fz_language(snippet->lang));
	for (size_t i = 0; i < source->tokens.len; i++)
		if (source->tokens.at[i].kind != FZ_COMMENT)
			source->tokens.at[kept++] = source->tokens.at[i];
	source->tokens.len = kept;
	for (size_t i = 0; i < kept; i++) {
		struct word word = word_at(source, i);

		if (is_name(source, i) && is_declared(source, i))
			*fz_map_at(&source->locals, word.text, strlen(word.text)) = 1;
	}
}

static char *
first_words(const char *text)
{
	text += strspn(text, " \t\r\n#");
	if (!*text)
		return fz_format(OTHER);

	size_t line = strcspn(text, "\r\n");
	char *words = fz_excerpt(text, line, TITLE_TOKENS), *space = strrchr(words, ' ');

	if (space && strlen(words) < line)
		*space = '\0';
	return words;
}

char *
distinctive_construct(const struct snippet *snippet)
{
	const char *prose = snippet->title ? snippet->title : snippet->text;
	struct source source;
	size_t best = 0;
	int best_score = 0;

	read_source(&source, snippet);
	for (size_t i = 0; i < source.tokens.len; i++) {
		int points = score(&source, i);

		if (points > best_score) {
			best = i;
			best_score = points;
		}
	}
	char *topic = best_score ? full_name(&source, best) : first_words(prose ? prose : "");

	free(source.tokens.at);
	fz_map_free(&source.locals);
	return topic;
}

static bool
starts_word(const char *text, const char *word)
{
	for (const char *at = text; (at = strcasestr(at, word)); at++)
		if (at == text || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)*word))
			return true;
	return false;
}

/* The share of the topic that is mentioned, word by word. Among equals, longer topics win. */
static double
mentioned_share(const char *text, const char *topic)
{
	char *copy = fz_format("%s", topic), *rest = copy;
	size_t found = 0, all = 0;

	for (char *word; (word = strsep(&rest, " .:-_/()"));) {
		size_t len = strlen(word);

		if (len > 3 && word[len - 1] == 's') /* "unions" */
			word[len - 1] = '\0';
		all += len;
		found += len && starts_word(text, word) ? len : 0;
	}
	free(copy);
	if (!all) /* as "..." */
		return strstr(text, topic) ? 1 : 0;
	return found < FZ_MIN(all, 3) ? 0 : (double)found / (double)all + (double)found / 1000;
}

char *
nearest_topic(const struct snippet *snippet, const fz_strings *topics)
{
	const char *body =
		snippet->code.len || !snippet->text ? fz_buf_text(&snippet->code) : snippet->text;
	char *text = fz_format("%.*s\n%.*s", MOST_BYTES, snippet->title ? snippet->title : "",
	                       MOST_BYTES, body);
	const char *best = OTHER;
	double best_share = 0;

	for (size_t i = 0; i < topics->len; i++) {
		double share = mentioned_share(text, topics->at[i]);

		if (share > best_share) {
			best = topics->at[i];
			best_share = share;
		}
	}
	free(text);
	return fz_format("%s", best);
}
