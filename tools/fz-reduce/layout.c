/* The same tokens as a person would lay them out: a statement a line, indented by its depth. */
#include "reduce.h"

enum { DEEPEST = 16, WIDE_LINE = 60 };

struct layout {
	const struct fz_syntax *syntax;
	struct fz_buf text;
	size_t line;           /* where the last one starts */
	FZ_ARRAY(bool) open;   /* for each bracket around here, whether it is a block */
	size_t depth;          /* how many of them are */
	size_t next_statement; /* a token that shows one, at or after here */
	bool directive;        /* this line is one */
};

/* Braces with statements in them, which may all be on one line. */
static bool
opens_block(struct layout *layout, size_t at)
{
	const struct fz_token *open = fz_at(layout->syntax, at);
	size_t *next = &layout->next_statement;

	if (open->key != '{' || !layout->syntax->language->braces || layout->directive)
		return false;
	*next = FZ_MAX(*next, at + 1);
	while (*next < open->partner && !(fz_at(layout->syntax, *next)->flags &
	                                  (FZ_STATEMENT | FZ_TERMINATOR | FZ_DEFINITION)))
		++*next;
	return *next < open->partner;
}

/* After a brace, unlike `else`, `while` and the x of `struct {} x;`. */
static bool
begins_statement(const struct fz_syntax *syntax, size_t at)
{
	const struct fz_token *token = fz_at(syntax, at);

	if (token->flags & FZ_KEYWORD)
		return !(token->flags & FZ_CLAUSE) && !fz_is(token, "while as");
	return token->kind == FZ_WORD &&
	       !(syntax->language->declarators && fz_is(fz_at(syntax, at + 1), "; , = ["));
}

static bool
begins_line(const struct layout *layout, size_t at)
{
	const struct fz_syntax *syntax = layout->syntax;
	const struct fz_token *token = fz_at(syntax, at), *before = token - 1;
	bool in_block = !layout->open.len || layout->open.at[layout->open.len - 1];
	bool did = token->flags & FZ_NEWLINE;

	if (layout->directive || token->flags & FZ_DIRECTIVE)
		return did;
	if (token->kind == FZ_CLOSE || before->kind == FZ_OPEN)
		return in_block || (did && layout->text.len - layout->line > WIDE_LINE);
	if (syntax->language->line_based)
		return did;
	if (in_block &&
	    (before->flags & FZ_TERMINATOR || (before->key == '}' && begins_statement(syntax, at))))
		return true;
	return did && !(token->flags & FZ_CLAUSE) &&
	       (token->flags & FZ_STATEMENT || layout->text.len - layout->line > WIDE_LINE);
}

static bool
has_space(const struct layout *layout, size_t at, bool block)
{
	const struct fz_token *token = fz_at(layout->syntax, at), *before = token - 1;
	const struct fz_language *language = layout->syntax->language;
	bool did = token->flags & FZ_SPACE;

	/* In a shell, as in a macro, a blank has a meaning. */
	if (layout->directive || (language->braces && language->end))
		return did;
	if (fz_is(token, ", ; ) ]") || (before->kind == FZ_OPEN && before->key != '{') ||
	    (token->kind == FZ_CLOSE && token->key == '>') ||
	    (before->key == '{' && token->key == '}'))
		return false;
	if (token->kind == FZ_CLOSE && token->key == '}') /* { a } or {a}, but not { a} */
		return fz_at(layout->syntax, token->partner + 1)->flags & FZ_SPACE;
	if (fz_is(before, ", ;") || block || (before->key == '}' && token->flags & FZ_CLAUSE) ||
	    (before->key == ')' && token->key == '{' && token->partner == at + 1))
		return true;
	return did ||
	       (!language->line_based && before->kind != FZ_OPEN && token->kind != FZ_CLOSE &&
	        (token->key == '=' || before->key == '=') && !(before->flags & FZ_KEYWORD));
}

/* Blocks without braces count too, where the language has them. */
static size_t
depth_at(const struct layout *layout, size_t at)
{
	const struct fz_syntax *syntax = layout->syntax;
	const struct fz_token *token = fz_at(syntax, at);
	const struct fz_statement *all = syntax->statements.at;
	size_t depth = !(token->flags & FZ_STATEMENT) && token->kind != FZ_CLOSE &&
	               !(all[token->statement].body > at &&
	                 fz_at(syntax, all[token->statement].start)->flags & FZ_DECORATOR);

	if (syntax->language->braces && !syntax->language->end)
		return layout->depth -
		       (token->kind == FZ_CLOSE && layout->open.at[layout->open.len - 1]);
	for (size_t i = all[token->statement].parent; i; i = all[i].parent)
		depth++;
	return depth;
}

static void
add_token(struct layout *layout, size_t at)
{
	const struct fz_token *token = fz_at(layout->syntax, at);
	int step = fz_is_offside(layout->syntax->language) ? 4 : 2;
	bool newline = at && begins_line(layout, at);

	if (newline || !at)
		layout->directive =
			token->flags & FZ_DIRECTIVE || (layout->directive && token[-1].key == '\\');
	bool block = token->kind == FZ_OPEN && opens_block(layout, at);

	if (newline) {
		layout->line = layout->text.len;
		fz_buf_printf(&layout->text, "\n%*s",
		              layout->directive ? 0
		                                : step * (int)FZ_MIN(depth_at(layout, at), DEEPEST),
		              "");
	} else if (at && has_space(layout, at, block)) {
		fz_buf_putc(&layout->text, ' ');
	}
	fz_buf_add(&layout->text, token->text, token->len);
	if (token->kind == FZ_OPEN) {
		FZ_PUSH(layout->open, block);
		layout->depth += block;
	} else if (token->kind == FZ_CLOSE) {
		layout->depth -= layout->open.at[--layout->open.len];
	}
}

struct fz_program *
propose_layout(void *data, size_t nth, const struct fz_program *present)
{
	struct layout layout = { .syntax = data };
	const struct fz_language *language = layout.syntax->language;

	if (nth || !language->name || !(language->braces || language->indentation || language->end))
		return NULL;
	for (size_t at = 0; at < layout.syntax->tokens.len; at++)
		add_token(&layout, at);
	fz_buf_puts(&layout.text, layout.text.len ? "\n" : "");

	struct fz_program *program = fz_with_code(present, layout.text.data, layout.text.len);
	fz_buf_free(&layout.text);
	free(layout.open.at);
	return program;
}
