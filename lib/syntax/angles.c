/* The angle brackets of templates and generics, which look like comparisons. */
#include "syntax/syntax.h"

enum { LONGEST_LIST = 64 }; /* tokens and groups */

static void
split_shifts(struct fz_syntax *syntax)
{
	fz_tokens split = { 0 };

	for (size_t at = 0; at < syntax->tokens.len; at++) {
		struct fz_token token = syntax->tokens.at[at];

		for (; fz_is(&token, ">> >>>"); token.text++, token.len--, token.flags = 0) {
			FZ_PUSH(split, token);
			split.at[split.len - 1].len = 1;
			split.at[split.len - 1].key = token.key = '>';
		}
		FZ_PUSH(split, token);
	}
	free(syntax->tokens.at);
	syntax->tokens = split;
	fz_find_statements(syntax);
}

/* From the right, so that inner lists are groups already. */
void
fz_pair_angles(struct fz_syntax *syntax)
{
	if (!syntax->language->generics)
		return;
	split_shifts(syntax);
	struct fz_token *tokens = syntax->tokens.at;

	for (size_t at = syntax->tokens.len; at-- > 1;) {
		size_t end = at + 1, left = LONGEST_LIST;

		if (tokens[at].key != '<' || tokens[at - 1].kind == FZ_NUMBER ||
		    tokens[at - 1].key == ')')
			continue;
		while (left-- && !fz_ends_list(syntax, end) && !fz_is(&tokens[end], "> ; ||") &&
		       !(tokens[end].flags & FZ_STATEMENT))
			end = fz_past(syntax, end);
		if (fz_ends_list(syntax, end) || tokens[end].key != '>')
			continue;
		tokens[at].kind = FZ_OPEN;
		tokens[at].partner = end;
		tokens[end].kind = FZ_CLOSE;
		tokens[end].partner = at;
	}
}
