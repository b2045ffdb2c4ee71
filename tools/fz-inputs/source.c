/* What a test's source says about its input: the types of its keys, and constants to try. */
#include "inputs.h"

#include "core/pattern.h"
#include "syntax/syntax.h"

#include <math.h>

enum { LONGEST_CONSTANT = 80 };

/* What code does with a name, which stands for each @. The first row that matches decides. */
static const struct use {
	const char *pattern, *value;
} uses[] = {
	{ "@\\.(?:split|r?strip|trim|lower|upper|to\\w+Case|replace|starts[wW]ith|encode)",
	  "\"abc\"" },
	{ "\\b(?:sum|sorted|min|max)\\(@\\)|@\\.(?:reduce|sort)\\(|\\.\\.\\.@\\)", "[1,1]" },
	{ "@\\.(?:map|filter|forEach|join|push|append)\\(|\\.join\\(@\\)|\\bof @\\)",
	  "[\"abc\",\"abc\"]" },
	{ "@ *(?:[-*/%]|[<>]=?|[!=]==? *\\d|\\+ *\\d)|[\\w)] *(?:[-*/%]+|[<>]=?) *@(?![.[])|"
	  "\\b(?:range|abs|round|floor)\\(@",
	  "1" },
};

static const char *
value_by_use(const char *key, const char *source)
{
	if (key[strspn(key, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")])
		return "\"abc\"";

	const char *name = FZ_TEXT("(?:\\b%s\\b(?:[\"']\\])?)", key);
	const char *value = NULL;

	for (size_t i = 0; !value && i < FZ_COUNT(uses); i++) {
		struct fz_buf pattern = { 0 };

		fz_buf_puts(&pattern, uses[i].pattern);
		fz_buf_replace(&pattern, "@", name);

		struct fz_regex *regex = fz_regex(pattern.data);
		value = fz_search(regex, source, strlen(source), NULL, NULL) ? uses[i].value : NULL;
		fz_regex_free(regex);
		fz_buf_free(&pattern);
	}
	return value ? value : "\"abc\"";
}

char *
complete_example(const struct test *test, const char *example)
{
	struct fz_buf whole = { 0 }, json = { 0 };

	fz_buf_putc(&whole, '{');
	for (size_t i = 0; i < test->keys.len; i++) {
		const char *key = test->keys.at[i];
		char *known = member_text(example, key);

		for (size_t seed = 0; !known && seed < test->seeds.len; seed++)
			known = member_text(test->seeds.at[seed], key);
		fz_buf_json(&whole, key, strlen(key));
		fz_buf_printf(&whole, ":%s,", known ? known : value_by_use(key, test->source));
		free(known);
	}
	fz_buf_putc(&whole, '}');
	bool ok = read_value(&json, fz_lasting(whole.data), whole.len);

	fz_lasting(json.data);
	return ok && test->keys.len ? json.data : NULL;
}

static void
add_constant(struct test *test, const char *token, size_t len, enum fz_token_kind kind)
{
	struct fz_buf text = { 0 };

	if (kind == FZ_NUMBER) {
		fz_buf_add(&text, token, len);
		fz_buf_replace(&text, "_", "");
		FZ_PUSH(test->numbers, fmin(strtod(text.data, NULL), 0x1p1023));
	} else if (len > 2 && read_value(&text, token, len) == len) {
		FZ_PUSH(test->strings, fz_copy(text.data + 1, text.len - 2));
	}
	fz_buf_free(&text);
}

/* Those of the marker, and the input's own keys, say nothing about the code. */
static bool
is_scaffolding(const char *source, const struct fz_token *token)
{
	FZ_PATTERN(scaffolding, "mark\\.llm_fuzz|fuzzTest\\(|input\\[\\z");
	const char *newline = memrchr(source, '\n', token->text - source);
	const char *line = newline ? newline + 1 : source;

	return fz_matches(&scaffolding, (struct fz_span){ line, token->text - line }, NULL);
}

void
find_constants(struct test *test)
{
	fz_tokens tokens = { 0 };

	fz_tokenize(&tokens, test->source, strlen(test->source), fz_language(test->lang));
	for (const struct fz_token *token = tokens.at; token < tokens.at + tokens.len; token++)
		if ((token->kind == FZ_NUMBER || token->kind == FZ_QUOTED) &&
		    token->len <= LONGEST_CONSTANT && !is_scaffolding(test->source, token))
			add_constant(test, token->text, token->len, token->kind);
	free(tokens.at);
}
