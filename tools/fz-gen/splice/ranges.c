/* Guesses at a program's parts. A wrong guess only makes a program that is rejected. */
#include "splice.h"

static bool
ends_list(const struct text *text, size_t at)
{
	return at == text->len || text->at[at].kind == FZ_CLOSE;
}

static bool
ends_statement(const struct text *text, size_t at)
{
	return ends_list(text, at) || text->at[at].flags & STATEMENT;
}

static bool
ends_item(const struct text *text, size_t at)
{
	return ends_statement(text, at) || is_one_of(&text->at[at], ",;");
}

/* The start of the group or piece before this one, or the bracket around it. */
static size_t
previous(const struct text *text, size_t at)
{
	return FZ_MIN(at - 1, text->at[at - 1].partner);
}

static bool
continues_statement(const struct piece *piece)
{
	return piece->flags & KEYWORD &&
	       (is(piece, "else") || is(piece, "elif") || is(piece, "elsif") ||
	        is(piece, "elseif") || is(piece, "end") || is(piece, "except") ||
	        is(piece, "rescue") || is(piece, "finally") || is(piece, "ensure") ||
	        is(piece, "catch") || is(piece, "when"));
}

static bool
heads_statement(const struct piece *piece)
{
	return piece->flags & STATEMENT && !continues_statement(piece);
}

/* Lines that are indented further belong to it. */
static struct range
statement_from(const struct text *text, size_t start)
{
	size_t end = past(text, start);
	unsigned indent = text->language->line_based ? text->at[start].indent : UINT16_MAX;

	for (; !ends_list(text, end); end = past(text, end)) {
		const struct piece *piece = &text->at[end];

		if (piece->flags & STATEMENT && piece->indent <= indent &&
		    (!continues_statement(piece) || piece->indent < text->at[start].indent))
			break;
	}
	return (struct range){ start, end };
}

struct range
statement_around(const struct text *text, size_t at)
{
	for (at = FZ_MIN(at, text->at[at].partner); at && !heads_statement(&text->at[at]);)
		at = previous(text, at);
	return statement_from(text, at);
}

struct range
top_statement_around(const struct text *text, size_t at)
{
	struct range top = statement_from(text, 0);

	while (top.end <= at)
		top = statement_from(text, top.end);
	return top;
}

struct range
item_around(const struct text *text, size_t at)
{
	size_t start = FZ_MIN(at, text->at[at].partner), end;

	if (is_one_of(&text->at[start], ",;"))
		return (struct range){ 0 };
	while (start && !(text->at[start].flags & STATEMENT) &&
	       text->at[start - 1].kind != FZ_OPEN && !is_one_of(&text->at[start - 1], ",;"))
		start = previous(text, start);
	for (end = past(text, start); !ends_item(text, end);)
		end = past(text, end);
	return text->at[start].flags & STATEMENT ? (struct range){ 0 }
	                                         : (struct range){ start, end };
}

struct range
inside_of(const struct text *text, size_t at)
{
	const struct piece *piece = &text->at[at];

	return piece->kind == FZ_OPEN ? (struct range){ at + 1, piece->partner }
	                              : (struct range){ 0 };
}

static bool
is_member_access(const struct piece *piece)
{
	return piece->kind == FZ_SYMBOL && (is(piece, ".") || is(piece, "->") || is(piece, "::") ||
	                                    is(piece, "&.") || is(piece, "?."));
}

static bool
ends_value(const struct piece *piece)
{
	return piece->kind == FZ_CLOSE || (piece->kind <= FZ_QUOTED && !(piece->flags & KEYWORD));
}

static bool
opens_suffix(const struct text *text, size_t at)
{
	const struct piece *piece = &text->at[at];

	/* Braces on one line after a value are a literal's or a closure's. */
	return !ends_statement(text, at) && piece->kind == FZ_OPEN &&
	       (*piece->text == '{' ? !(piece[1].flags & STATEMENT) : !(piece->flags & SPACE));
}

struct range
suffix_at(const struct text *text, size_t at)
{
	size_t end = at;

	if (!at || at == text->len || text->at[at - 1].kind == FZ_OPEN)
		return (struct range){ 0 };
	if (at + 1 < text->len && is_member_access(&text->at[at]) &&
	    text->at[at + 1].kind == FZ_WORD) {
		end += 2;
		if (end < text->len && is_one_of(&text->at[end], "?!") &&
		    !(text->at[end].flags & (SPACE | NEWLINE)))
			end++;
	} else if (text->at[at - 1].kind == FZ_SYMBOL) {
		return (struct range){ 0 };
	}
	while (end < text->len && opens_suffix(text, end))
		end = past(text, end);
	return (struct range){ at, end };
}

static bool
may_precede_value(const struct piece *piece)
{
	if (piece->flags & KEYWORD)
		return is(piece, "return") || is(piece, "case") || is(piece, "sizeof") ||
		       is(piece, "yield") || is(piece, "in") || is(piece, "when") ||
		       is(piece, "if") || is(piece, "while");
	return !ends_value(piece) && !is_member_access(piece);
}

/* Without asking whether a value belongs here. */
static size_t
past_operand(const struct text *text, size_t at)
{
	size_t end = at;

	while (!ends_list(text, end) && (is_one_of(&text->at[end], "-!~*&@:") ||
	                                 is(&text->at[end], "&&") || is(&text->at[end], "->")))
		end++;
	if (ends_list(text, end) || text->at[end].kind == FZ_SYMBOL)
		return at;
	bool maybe_cast = *text->at[end].text == '(' || is(&text->at[end], "sizeof");

	end = past(text, end);
	if (maybe_cast && !ends_statement(text, end) && ends_value(&text->at[end]) &&
	    text->at[end].kind != FZ_CLOSE)
		end++;
	for (struct range suffix; (suffix = suffix_at(text, end)).end > end;)
		end = suffix.end;
	return end;
}

struct range
operand_at(const struct text *text, size_t at)
{
	const struct piece *piece = &text->at[at];
	/* A word and a space before it make a call in shells and Ruby, and a declaration in C. */
	bool argument = at && text->language->line_based && piece[-1].flags & STATEMENT &&
	                !(piece[-1].flags & KEYWORD) && piece[-1].kind == FZ_WORD &&
	                piece->flags & SPACE && piece->kind != FZ_SYMBOL;

	if (at && !argument && !(piece->flags & STATEMENT) && !may_precede_value(piece - 1))
		return (struct range){ 0 };
	if (*piece->text == '{' && !text->language->line_based)
		return (struct range){ 0 };
	if (at && *piece->text == '(' && piece[-1].flags & KEYWORD && !is(piece - 1, "return"))
		return (struct range){ 0 };

	size_t end = past_operand(text, at);
	bool declares = !ends_statement(text, end) && text->at[end].kind == FZ_WORD &&
	                !(text->at[end].flags & KEYWORD);
	bool bare_keyword =
		piece->flags & KEYWORD &&
		(piece->flags & STATEMENT || (end == at + 1 && !text->language->line_based));

	return declares || bare_keyword ? (struct range){ 0 } : (struct range){ at, end };
}

struct range
expression_at(const struct text *text, size_t at)
{
	struct range whole = operand_at(text, at);

	while (whole.end > at && !ends_item(text, whole.end) &&
	       text->at[whole.end].kind == FZ_SYMBOL) {
		size_t end = past_operand(text, whole.end + 1);

		if (is(&text->at[whole.end], "++") || is(&text->at[whole.end], "--"))
			whole.end++;
		else if (end > whole.end + 1)
			whole.end = end;
		else
			break;
	}
	return whole;
}

struct range
run_at(const struct text *text, size_t at, size_t groups)
{
	size_t end = at;

	for (; groups && !ends_list(text, end); groups--)
		end = past(text, end);
	return (struct range){ at, end };
}
