/* Properties of the tokenizer: it loses nothing but white space, and brackets pair up and nest. */
#include "check.h"
#include "syntax/syntax.h"

#include <ctype.h>

static void
check_tokens(const struct fz_buf *text, const fz_tokens *tokens)
{
	size_t at = 0, open[64], depth = 0;

	for (size_t i = 0; i < tokens->len; i++) {
		const struct fz_token *token = &tokens->at[i];

		for (; text->data + at < token->text; at++)
			CHECK(isspace((unsigned char)text->data[at]));
		CHECK(text->data + at == token->text && token->len && at + token->len <= text->len);
		CHECK(tokens->at[token->partner].partner == i);
		if (token->kind == FZ_OPEN)
			open[depth++] = i;
		else if (token->kind == FZ_CLOSE)
			CHECK(depth && open[--depth] == token->partner);
		else
			CHECK(token->partner == i);
		at += token->len;
	}
	for (; at < text->len; at++)
		CHECK(isspace((unsigned char)text->data[at]));
	CHECK(depth == 0);
}

int
main(void)
{
	static const char alphabet[] = "(){}[]\"'`\\/*#-.ex01 \n\xff";
	static const char *const languages[] = { "c", "python", "sql", "javascript", NULL };
	struct fz_random random = { 1 };
	struct fz_buf text = { 0 };
	fz_tokens tokens = { 0 };

	for (int i = 0; i < 50000; i++) {
		fz_buf_cut(&text, 0);
		for (size_t len = fz_below(&random, 40); len; len--)
			fz_buf_putc(&text, alphabet[fz_below(&random, sizeof alphabet)]);
		fz_tokenize(&tokens, fz_buf_text(&text), text.len,
		            fz_language(languages[i % FZ_COUNT(languages)]));
		check_tokens(&text, &tokens);
	}
	fz_buf_free(&text);
	free(tokens.at);
	return 0;
}
