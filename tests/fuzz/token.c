/* Tokens follow each other within the text, brackets pair up, and each token has a statement. */
#include "fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static fz_tokens tokens;
	static struct fz_syntax syntax;
	size_t end = 0;

	fz_tokenize(&tokens, (const char *)data, size, some_language(size));
	for (size_t i = 0; i < tokens.len; i++) {
		const struct fz_token *token = &tokens.at[i];
		size_t start = token->text - (const char *)data;

		assert(end <= start && token->len && start + token->len <= size);
		assert(tokens.at[token->partner].partner == i);
		assert((token->kind == FZ_OPEN) == (token->partner > i));
		end = start + token->len;
	}
	fz_parse(&syntax, (const char *)data, size, some_language(size));
	for (size_t i = 0; i < syntax.tokens.len; i++) {
		struct fz_range own = fz_statement_around(&syntax, i);

		assert(own.start <= i && i < own.end);
	}
	return 0;
}
