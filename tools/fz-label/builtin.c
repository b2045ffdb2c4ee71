/* Topics without a model. */
#include "label.h"
#include "syntax/syntax.h"

#include <ctype.h>

enum { MOST_BYTES = 64 << 10, LONGEST_NAME = 60, TITLE_TOKENS = 16 };

/* Words that nearly every test has, in any of the usual languages. */
static const char everyday[] =
	"_Bool abort and argc argv as assert assertEqual assert_eq assert_equal auto begin bool char check console "
	"const def define describe do done elif else elsif end endif exit expect extern false False "
	"fi fmt fn for from fun func function h i32 if import in include int is it len let local log long main "
	"mut new nil None not null NULL of or p package print printf println Println pub public puts "
	"require return self short signed size_t sizeof static std stdio stdlib str strcmp string String "
	"struct System test then this true True undefined unsigned use val var void while "
	"__attribute__ __init__ __name__";

/* Keywords that most programs do without, the rarer first. */
static const char *const constructs[] = {
	"alignas alignof asm constexpr decltype nonlocal pragma redo restrict retry typeof volatile yield",
	"alias async await defer ensure enum finally goto inline lambda match operator register rescue "
	"template trait union unsafe virtual ... ## ** <=> ?. ?? &.",
	"case catch class del double float ifdef impl interface module raise super switch throw try "
	"typedef undef with << >> ..",
};

/* Of the snippet at hand. */
static struct fz_syntax syntax;
static struct fz_map locals; /* the names that it makes up itself */

static bool
is_member(size_t at)
{
	return fz_at(&syntax, at - 1)->flags & FZ_MEMBER;
}

static bool
is_local(size_t at)
{
	return fz_map_get(&locals, &fz_at(&syntax, at)->key, sizeof(uint32_t));
}

static int
score(size_t at, const char *title)
{
	const struct fz_token *token = fz_at(&syntax, at);
	char word[LONGEST_NAME + 1];

	/* In languages like C, ** is about pointers. */
	if (token->len > LONGEST_NAME || fz_is(token, everyday) ||
	    (fz_is(token, "**") && !syntax.language->line_based))
		return 0;
	snprintf(word, sizeof word, "%.*s", (int)token->len, token->text);
	int mentioned = token->len > 2 && title && strcasestr(title, word) ? 100 : 0;

	for (size_t rank = 0; rank < FZ_COUNT(constructs); rank++)
		if (!is_member(at) && fz_is(token, constructs[rank]))
			return mentioned + 70 - 25 * (int)rank;
	if (token->flags & FZ_BUILTIN || fz_is(fz_at(&syntax, at - 3), "__attribute__"))
		return token->kind == FZ_WORD ? mentioned + 80 : 0;
	if (token->kind != FZ_WORD || token->len < 2u + (*word == '$') || is_local(at))
		return 0;
	int use = fz_is(fz_at(&syntax, at + 1), "( !") ? 30 : is_member(at) ? 22 : 0;

	return mentioned + use + (int)FZ_MIN(token->len, 18); /* longer names are rarer ones */
}

/* With its qualifiers, as in os.path.join, unless they start with a variable. */
static char *
full_name(size_t last)
{
	struct fz_buf name = { 0 };
	size_t first = last;

	while (last - first < 8 && fz_is(fz_at(&syntax, first - 1), ". ::") &&
	       fz_at(&syntax, first - 2)->kind == FZ_WORD &&
	       fz_at(&syntax, first - 2)->len <= LONGEST_NAME)
		first -= 2;
	if (is_local(first) || is_member(first) || fz_is(fz_at(&syntax, first), "self this from") ||
	    fz_at(&syntax, first)->len < 2)
		first = last;
	for (; first <= last; first++)
		fz_buf_add(&name, fz_at(&syntax, first)->text, fz_at(&syntax, first)->len);
	return name.data;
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
	size_t best = 0;
	int best_score = 0;

	fz_map_free(&locals);
	fz_parse(&syntax, fz_buf_text(&snippet->code), FZ_MIN(snippet->code.len, MOST_BYTES),
	         fz_language(snippet->lang));
	for (size_t i = 0; i < syntax.tokens.len; i++)
		if (fz_is_declared(&syntax, i))
			*fz_map_at(&locals, &fz_at(&syntax, i)->key, sizeof(uint32_t)) = 1;
	for (size_t i = 0; i < syntax.tokens.len; i++) {
		int points = score(i, snippet->title);

		if (points > best_score) {
			best = i;
			best_score = points;
		}
	}
	return best_score ? full_name(best) : first_words(prose ? prose : "");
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
