/* The tree of statements. The splicer rebuilds it after each change, so it must be quick. */
#include "syntax/syntax.h"

enum { MOST_DEPTH = 100 }; /* deeper blocks are not looked into */

enum { STRUCTURAL = FZ_NEWLINE | FZ_TERMINATOR | FZ_BLOCK_START | FZ_BLOCK_END };

enum block { BRACES, INDENTED, UNTIL_END };

struct parser {
	struct fz_syntax *syntax;
	const struct fz_language *language;
	struct fz_token *tokens;
	int depth;
};

/* A statement as far as it has been read. */
struct reading {
	uint32_t index;
	const struct fz_token *first, *last; /* directives within it do not count */
	const struct fz_token *line;         /* the first on the last one's line */
	int blocks, conditions;              /* block words and #ifs that are still open */
	size_t body;                         /* of an old-style function: it goes on to there */
};

static size_t read_block(struct parser *parser, size_t at, size_t end, uint32_t owner,
                         enum block kind);

/* Braces that hold statements, not the elements of a value. */
static bool
opens_block(const struct parser *parser, size_t at)
{
	const struct fz_token *open = &parser->tokens[at], *close = &parser->tokens[open->partner];
	uint32_t before = at ? open[-1].key : 0;

	if (!parser->language->braces || before == '=' || before == ',')
		return false;
	return close[-1].key == ';' || close->flags & FZ_NEWLINE ||
	       (close[-1].key == '}' && before == ')');
}

/* Gives a token, or the group that it opens, to a statement. Returns what follows. */
static inline size_t
read_group(struct parser *parser, size_t at, uint32_t owner)
{
	struct fz_token *tokens = parser->tokens, *last = tokens + tokens[at].partner;

	for (struct fz_token *token = tokens + at; token <= last; token++) {
		token->statement = owner;
		if (token->key == '{' && token->kind == FZ_OPEN &&
		    opens_block(parser, token - tokens))
			token = tokens +
			        read_block(parser, token - tokens + 1, token->partner, owner,
			                   BRACES) -
			        1;
	}
	return last - tokens + 1;
}

static bool
is_directive(const struct fz_token *token)
{
	return token->flags & FZ_DIRECTIVE && token->flags & FZ_NEWLINE;
}

static size_t
read_directive(struct parser *parser, size_t at, size_t end, uint32_t owner)
{
	do
		at = read_group(parser, at, owner);
	while (at < end &&
	       (!(parser->tokens[at].flags & FZ_NEWLINE) || parser->tokens[at - 1].key == '\\'));
	return at;
}

/* In an old-style function, declarations come between the ) and the {. Gives that, or 0. */
static size_t
old_style_body(const struct parser *parser, size_t at, size_t end)
{
	const struct fz_token *tokens = parser->tokens;

	if (tokens[at - 1].key != ')' || tokens[at].kind != FZ_WORD)
		return 0;
	while (at < end && !fz_is(&tokens[at], "{ ( ="))
		at++;
	return at < end && tokens[at].key == '{' && tokens[at - 1].key == ';' ? at : 0;
}

/* Whether the statement, or the header of its block, ends before this token. */
static inline bool
is_complete(const struct parser *parser, const struct reading *read, size_t at)
{
	const struct fz_token *last = read->last, *next = &parser->tokens[at];

	if (!(last->flags & FZ_TERMINATOR || next->flags & FZ_NEWLINE) || read->conditions ||
	    at <= read->body)
		return false;
	if (last->flags & FZ_TERMINATOR)
		return true;
	if (last->flags & FZ_CONTINUATION || next->flags & (FZ_MEMBER | FZ_TERMINATOR) ||
	    read->line->flags & FZ_DECORATOR ||
	    (next->key == '{' && last->key != '}' && parser->language->braces))
		return false;
	if (last->key == ':' && (read->first->flags & FZ_LABEL || last == read->first + 1))
		return true;
	/* A form in Lisp has no terminator, and nor has many a call of a macro. */
	return parser->language->line_based || last->key == '}' ||
	       (last->key == ')' &&
	        (next->flags & FZ_PARAGRAPH || parser->tokens + last->partner == read->first));
}

/* When a block lacks its end, the margin tells that the next one is its parent's. */
static bool
closes_parent(const struct parser *parser, const struct reading *read, const struct fz_token *word)
{
	const struct fz_statement *all = parser->syntax->statements.at;
	uint32_t parent = all[read->index].parent;

	return parent && word->flags & FZ_NEWLINE && word->indent < read->first->indent &&
	       word->indent == parser->tokens[all[parent].start].indent;
}

/* Reads any block that follows a complete line. True if a clause or a closing word comes next. */
static bool
read_body(struct parser *parser, const struct reading *read, size_t *at, size_t end)
{
	const struct fz_language *language = parser->language;
	const struct fz_token *next = &parser->tokens[*at];

	if (read->blocks)
		*at = read_block(parser, *at, end, read->index, UNTIL_END);
	else if (language->indentation && !(read->last->flags & FZ_TERMINATOR) &&
	         next->indent > read->first->indent)
		*at = read_block(parser, *at, end, read->index, INDENTED);
	next = &parser->tokens[*at];
	if (*at == end)
		return false;
	if (read->blocks)
		return !closes_parent(parser, read, next);
	return next->flags & FZ_CLAUSE && !language->end &&
	       (!language->indentation || next->indent >= read->first->indent);
}

static size_t
read_parts(struct parser *parser, struct reading read, size_t at, size_t end)
{
	while (at < end) {
		struct fz_token *token = &parser->tokens[at];

		/* Most tokens can neither end a statement nor open anything. */
		while (at + 1 < end && token->kind != FZ_OPEN && !(token->flags & STRUCTURAL) &&
		       !(token[1].flags & FZ_NEWLINE)) {
			token++->statement = read.index;
			at++;
		}
		if (is_directive(token)) { /* an #if is wholly inside, or wholly outside */
			const struct fz_token *word = fz_at(parser->syntax, at + 1);

			if (!read.conditions && fz_is(word, "elif else endif"))
				break;
			read.conditions += fz_is(word, "if ifdef ifndef") - fz_is(word, "endif");
			at = read_directive(parser, at, end, read.index);
		} else {
			if (token->flags & FZ_BLOCK_END && !read.blocks && token != read.first)
				break;
			if (token->flags & (FZ_BLOCK_START | FZ_BLOCK_END))
				read.blocks += token->flags & FZ_BLOCK_START ? 1 : -!!read.blocks;
			read.line = token->flags & FZ_NEWLINE ? token : read.line;
			at = read_group(parser, at, read.index);
			read.last = &parser->tokens[at - 1];
		}
		if (at < end && !parser->depth && parser->language->declarators && at > read.body)
			read.body = old_style_body(parser, at, end);
		if (at == end || !is_complete(parser, &read, at))
			continue;
		if (!read_body(parser, &read, &at, end))
			break;
		parser->tokens[at].flags |= FZ_STATEMENT;
	}
	return at;
}

static size_t
read_statement(struct parser *parser, size_t at, size_t end, uint32_t parent)
{
	struct fz_token *first = &parser->tokens[at];
	struct reading read = { parser->syntax->statements.len, first, first, first, 0, 0, 0 };

	FZ_PUSH(parser->syntax->statements, (struct fz_statement){ .start = at, .parent = parent });
	first->flags |= FZ_STATEMENT;
	at = is_directive(first) ? read_directive(parser, at, end, read.index)
	                         : read_parts(parser, read, at, end);
	return parser->syntax->statements.at[read.index].end = at;
}

static size_t
read_block(struct parser *parser, size_t at, size_t end, uint32_t owner, enum block kind)
{
	unsigned margin = parser->tokens[parser->syntax->statements.at[owner].start].indent;
	size_t body = at;

	if (parser->depth == MOST_DEPTH)
		return at;
	for (parser->depth++; at < end; at = read_statement(parser, at, end, owner)) {
		const struct fz_token *next = &parser->tokens[at];

		if (kind == UNTIL_END ? next->flags & (FZ_BLOCK_END | FZ_CLAUSE)
		                      : kind == INDENTED && next->indent <= margin)
			break;
	}
	parser->depth--;

	struct fz_statement *statement = &parser->syntax->statements.at[owner];
	if (!statement->body) {
		statement->body = body;
		statement->foot = at;
	}
	return at;
}

void
fz_find_statements(struct fz_syntax *syntax)
{
	struct parser parser = { syntax, syntax->language, syntax->tokens.at, 0 };
	size_t len = syntax->tokens.len;

	fz_pair_brackets(&syntax->tokens);
	syntax->statements.len = 0;
	FZ_PUSH(syntax->statements, (struct fz_statement){ .foot = len, .end = len });
	for (size_t at = 0; at < len;)
		at = read_statement(&parser, at, len, 0);
}

struct fz_range
fz_statement_around(const struct fz_syntax *syntax, size_t at)
{
	const struct fz_statement *own = &syntax->statements.at[syntax->tokens.at[at].statement];

	return (struct fz_range){ own->start, own->end };
}

struct fz_range
fz_top_statement_around(const struct fz_syntax *syntax, size_t at)
{
	const struct fz_statement *top = &syntax->statements.at[syntax->tokens.at[at].statement];

	while (top->parent)
		top = &syntax->statements.at[top->parent];
	return (struct fz_range){ top->start, top->end };
}
