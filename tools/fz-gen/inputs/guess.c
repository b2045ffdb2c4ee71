/* A first value for a key whose type nothing declares. */
#include "inputs.h"

#include "core/regex.h"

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

	char *name = fz_format("(?:\\b%s\\b(?:[\"']\\])?)", key);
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
	free(name);
	return value ? value : "\"abc\"";
}

/* The key's value in an input, to be freed; or NULL. */
static char *
value_in(const char *input, const char *key)
{
	struct value value = { 0 };
	size_t node = read_value(&value, input, strlen(input)) ? member(&value, 0, key) : 0;
	char *text = node ? text_of(&value, node) : NULL;

	value_free(&value);
	return text;
}

char *
complete_example(const struct test *test, const char *example)
{
	struct fz_buf whole = { 0 };
	struct value value = { 0 };

	fz_buf_putc(&whole, '{');
	for (size_t i = 0; i < test->keys.len; i++) {
		const char *key = test->keys.at[i];
		char *known = value_in(example, key);

		for (size_t seed = 0; !known && seed < test->seeds.len; seed++)
			known = value_in(test->seeds.at[seed], key);
		fz_buf_json(&whole, key, strlen(key));
		fz_buf_printf(&whole, ":%s,", known ? known : value_by_use(key, test->source));
		free(known);
	}
	fz_buf_putc(&whole, '}');

	char *text =
		read_value(&value, whole.data, whole.len) ? text_of(&value, 0) : fz_format("{}");
	fz_buf_free(&whole);
	value_free(&value);
	return text;
}
