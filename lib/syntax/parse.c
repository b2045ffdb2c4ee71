/* From tokens to a program's syntax: their roles, and then its statements and names. */
#include "syntax/syntax.h"

#include <ctype.h>

enum { LONGEST_WORD = 64 }; /* that can have a role, or ignore case */

static void
look_up_roles(struct fz_token *token, const struct fz_language *language)
{
	char lower[LONGEST_WORD];

	if (token->len > sizeof lower || token->kind == FZ_QUOTED)
		return;
	if (!language->ignore_case) {
		token->flags |= fz_map_get(&language->roles, token->text, token->len);
		return;
	}
	for (size_t i = 0; i < token->len; i++)
		lower[i] = (char)tolower((unsigned char)token->text[i]);
	token->key = fz_token(lower, token->len, token->kind).key;
	token->flags |= fz_map_get(&language->folded_roles, lower, token->len);
}

static void
match_roles(fz_tokens *tokens, const char *text, size_t len, struct fz_rule *rule)
{
	struct fz_match match;

	for (size_t from = 0, at = 0;
	     fz_search(fz_compiled(&rule->pattern), text, len, &from, &match);) {
		while (at < tokens->len && tokens->at[at].text < match.group[0].at)
			at++;
		if (at < tokens->len && tokens->at[at].text == match.group[0].at)
			tokens->at[at].flags |= rule->role;
	}
}

void
fz_parse(struct fz_syntax *syntax, const char *text, size_t len, const struct fz_language *language)
{
	fz_tokens *tokens = &syntax->tokens;
	uint32_t spacing = 0;
	size_t kept = 0;

	syntax->language = language;
	syntax->text = (struct fz_span){ text, len };
	fz_tokenize(tokens, text, len, language);
	for (size_t i = 0; i < tokens->len; i++) {
		struct fz_token token = tokens->at[i];

		token.flags |= spacing;
		spacing = token.kind == FZ_COMMENT ? token.flags | FZ_SPACE : 0;
		if (spacing)
			continue;
		look_up_roles(&token, language);
		if (kept && tokens->at[kept - 1].flags & FZ_MEMBER && !(token.flags & FZ_NEWLINE))
			token.flags &= FZ_SPACING | FZ_FIXED; /* x.end ends nothing */
		tokens->at[kept++] = token;
	}
	tokens->len = kept;
	for (size_t i = 0; i < language->rules.len; i++)
		if (language->rules.at[i].role)
			match_roles(tokens, text, len, &language->rules.at[i]);
	fz_find_statements(syntax);
	fz_mark_names(syntax);
}

void
fz_syntax_free(struct fz_syntax *syntax)
{
	free(syntax->tokens.at);
	free(syntax->statements.at);
	*syntax = (struct fz_syntax){ 0 };
}

/* The comments before a token, or at the end. The caller frees them. */
static fz_tokens
comments_before(const struct fz_syntax *syntax, size_t at)
{
	const char *from = at ? fz_end_of(fz_at(syntax, at - 1)) : syntax->text.at;
	const char *to = at < syntax->tokens.len ? fz_at(syntax, at)->text
	                                         : syntax->text.at + syntax->text.len;
	fz_tokens comments = { 0 };

	if (!fz_is_blank((struct fz_span){ from, to - from }))
		fz_tokenize(&comments, from, to - from, syntax->language);
	if (at && comments.len && !memchr(from, '\n', comments.at->text - from))
		comments.at->flags &= ~FZ_NEWLINE;
	return comments;
}

struct fz_span
fz_lines_of(const struct fz_syntax *syntax, size_t start, size_t end)
{
	const char *from = syntax->tokens.at[start].text, *to = fz_end_of(fz_at(syntax, end - 1));
	fz_tokens comments = comments_before(syntax, end);

	while (from > syntax->text.at && isblank((unsigned char)from[-1]))
		from--;
	for (size_t i = 0; i < comments.len && !(comments.at[i].flags & FZ_NEWLINE); i++)
		to = fz_end_of(&comments.at[i]);
	free(comments.at);
	return (struct fz_span){ from, to - from };
}

const char *
fz_comment_above(const struct fz_syntax *syntax, size_t at)
{
	const char *top = fz_lines_of(syntax, at, at + 1).at;
	fz_tokens comments = comments_before(syntax, at);

	for (size_t i = comments.len; i-- && comments.at[i].flags & FZ_NEWLINE;) {
		if (top - fz_end_of(&comments.at[i]) > 1)
			break;
		top = comments.at[i].text - comments.at[i].indent;
	}
	free(comments.at);
	return top;
}
