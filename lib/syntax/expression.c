/* Guesses at the parts of a statement. */
#include "syntax/syntax.h"

static const struct fz_range none;

static bool
ends_statement(const struct fz_syntax *syntax, size_t at)
{
	return fz_ends_list(syntax, at) || syntax->tokens.at[at].flags & FZ_STATEMENT;
}

static bool
separates(const struct fz_token *token)
{
	return token->key == ',' || token->key == ';';
}

static bool
ends_item(const struct fz_syntax *syntax, size_t at)
{
	return ends_statement(syntax, at) || separates(&syntax->tokens.at[at]);
}

struct fz_range
fz_item_around(const struct fz_syntax *syntax, size_t at)
{
	const struct fz_token *tokens = syntax->tokens.at;
	size_t start = FZ_MIN(at, tokens[at].partner), end;

	if (separates(&tokens[start]))
		return none;
	while (!(tokens[start].flags & FZ_STATEMENT) && tokens[start - 1].kind != FZ_OPEN &&
	       !separates(&tokens[start - 1]))
		start = tokens[start - 1].partner;
	for (end = fz_past(syntax, start); !ends_item(syntax, end);)
		end = fz_past(syntax, end);
	return tokens[start].flags & FZ_STATEMENT ? none : (struct fz_range){ start, end };
}

struct fz_range
fz_inside_of(const struct fz_syntax *syntax, size_t at)
{
	const struct fz_token *token = &syntax->tokens.at[at];

	return token->kind == FZ_OPEN ? (struct fz_range){ at + 1, token->partner } : none;
}

static bool
ends_value(const struct fz_token *token)
{
	return token->kind == FZ_CLOSE || (token->kind <= FZ_QUOTED && !(token->flags & FZ_FIXED));
}

static bool
opens_suffix(const struct fz_token *token)
{
	/* Braces on one line after a value are a literal's or a closure's. */
	return token->kind == FZ_OPEN && !(token->flags & FZ_STATEMENT) &&
	       (token->key == '{' ? !(token[1].flags & FZ_STATEMENT) : !(token->flags & FZ_SPACE));
}

struct fz_range
fz_suffix_at(const struct fz_syntax *syntax, size_t at)
{
	const struct fz_token *before = fz_at(syntax, at - 1);
	size_t end = at;

	if (before->kind == FZ_OPEN)
		return none;
	if (fz_at(syntax, at)->flags & FZ_MEMBER && fz_at(syntax, at + 1)->kind == FZ_WORD) {
		const struct fz_token *mark = fz_at(syntax, end += 2);

		end += (mark->key == '?' || mark->key == '!') && !(mark->flags & FZ_SPACING);
	} else if (before->kind == FZ_SYMBOL) {
		return none;
	}
	while (opens_suffix(fz_at(syntax, end)))
		end = fz_past(syntax, end);
	return (struct fz_range){ at, end };
}

static bool
may_precede_value(const struct fz_token *token)
{
	if (token->flags & FZ_FIXED)
		return token->flags & FZ_BEFORE_VALUE;
	return !ends_value(token) && !(token->flags & FZ_MEMBER);
}

/* Without asking whether a value belongs here. */
static size_t
past_operand(const struct fz_syntax *syntax, size_t at)
{
	size_t end = at;

	while (fz_at(syntax, end)->flags & FZ_UNARY)
		end++;
	const struct fz_token *core = fz_at(syntax, end);

	if (core->kind == FZ_CLOSE || core->kind == FZ_SYMBOL)
		return at;
	end = fz_past(syntax, end);
	if (core->key == '(' && !ends_statement(syntax, end) && ends_value(fz_at(syntax, end)))
		end++; /* that was a cast */
	for (struct fz_range suffix; (suffix = fz_suffix_at(syntax, end)).end > end;)
		end = suffix.end;
	return end;
}

struct fz_range
fz_operand_at(const struct fz_syntax *syntax, size_t at)
{
	const struct fz_token *token = fz_at(syntax, at), *before = fz_at(syntax, at - 1);
	bool line_based = syntax->language->line_based;
	/* A word and a space before it make a call in shells and Ruby, and a declaration in C. */
	bool argument = line_based && before->flags & FZ_STATEMENT && !(before->flags & FZ_FIXED) &&
	                before->kind == FZ_WORD && token->flags & FZ_SPACE &&
	                token->kind != FZ_SYMBOL;

	if (!argument && !(token->flags & FZ_STATEMENT) && !may_precede_value(before))
		return none;
	if ((token->key == '{' && !line_based) ||
	    (token->key == '(' && before->flags & FZ_FIXED && !fz_is(before, "return")))
		return none;

	size_t end = past_operand(syntax, at);
	bool declares = !ends_statement(syntax, end) && fz_at(syntax, end)->kind == FZ_WORD &&
	                !(fz_at(syntax, end)->flags & FZ_FIXED);
	bool bare_keyword = token->flags & FZ_FIXED &&
	                    (token->flags & FZ_STATEMENT || (end == at + 1 && !line_based));

	return declares || bare_keyword ? none : (struct fz_range){ at, end };
}

struct fz_range
fz_expression_at(const struct fz_syntax *syntax, size_t at)
{
	struct fz_range whole = fz_operand_at(syntax, at);

	while (whole.end > at && !ends_item(syntax, whole.end) &&
	       fz_at(syntax, whole.end)->kind == FZ_SYMBOL) {
		size_t end = past_operand(syntax, whole.end + 1);

		if (fz_is(fz_at(syntax, whole.end), "++ --"))
			whole.end++;
		else if (end > whole.end + 1)
			whole.end = end;
		else
			break;
	}
	return whole;
}

struct fz_range
fz_run_at(const struct fz_syntax *syntax, size_t at, size_t groups)
{
	size_t end = at;

	for (; groups && !fz_ends_list(syntax, end); groups--)
		end = fz_past(syntax, end);
	return (struct fz_range){ at, end };
}
