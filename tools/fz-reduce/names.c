/* Short names. One that stays long is the language's or a library's, and the bug needs it. */
#include "reduce.h"

#include <ctype.h>

enum { LETTERS = 26 };

static bool
is_free(const struct fz_syntax *syntax, const char *name)
{
	const struct fz_language *language = syntax->language;
	size_t len = strlen(name);

	for (const struct fz_token *token = syntax->tokens.at;
	     token < syntax->tokens.at + syntax->tokens.len; token++)
		if (token->len == len &&
		    !(language->ignore_case ? strncasecmp : strncmp)(token->text, name, len))
			return false;
	return !fz_map_get(&language->roles, name, len);
}

/* Its initial if that is free. The case and a sigil stay, since they often have a meaning. */
static bool
choose(const struct fz_syntax *syntax, const struct fz_token *token, char name[static 4])
{
	size_t sigil = !!strchr("$'@%", *token->text) && token->len > 1;
	unsigned char initial = token->text[sigil];
	int a = isupper(initial) ? 'A' : 'a', first = isalpha(initial) ? initial - a : 0;

	for (int i = 0; i < LETTERS * (1 + LETTERS); i++) {
		snprintf(name, 4, "%.*s%c%c", (int)sigil, token->text, a + (first + i) % LETTERS,
		         i < LETTERS ? 0 : 'a' + i / LETTERS - 1);
		if (is_free(syntax, name))
			return strlen(name) < token->len;
	}
	return false;
}

/* Renames the nth token throughout. */
struct fz_program *
propose_name(void *data, size_t nth, const struct fz_program *present)
{
	const struct fz_syntax *syntax = data;
	const struct fz_token *word = fz_at(syntax, nth);
	edits all = { 0 };
	char name[4];

	if (nth >= syntax->tokens.len || syntax->text.len > MEDIUM_PROGRAM)
		return NULL;
	if (word->kind != FZ_WORD || word->flags & FZ_FIXED || !choose(syntax, word, name))
		return fz_program_copy(present);
	for (const struct fz_token *token = syntax->tokens.at;
	     token < syntax->tokens.at + syntax->tokens.len; token++)
		if (token->key == word->key)
			FZ_PUSH(all,
			        (struct edit){ token->text, fz_end_of(token), fz_span_of(name) });

	struct fz_buf code = edited(syntax->text, all.at, all.len);
	struct fz_program *program = fz_with_code(present, code.data, code.len);

	fz_buf_free(&code);
	free(all.at);
	return program;
}
