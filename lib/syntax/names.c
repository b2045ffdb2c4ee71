/* Guesses at which words are a program's own, and which statements bring them in. */
#include "syntax/syntax.h"

static bool
is_name(const struct fz_token *token)
{
	return token->kind == FZ_WORD && !(token->flags & FZ_KEYWORD);
}

/* As in `x.word`, `word.x`, `= word` and a line that starts `word(`. */
static bool
is_plainly_used(const struct fz_syntax *syntax, size_t at)
{
	const struct fz_token *before = fz_at(syntax, at - 1), *next = fz_at(syntax, at + 1);

	if (next->key == '.')
		return true;
	if (fz_at(syntax, at)->flags & FZ_NEWLINE)
		return next->kind != FZ_SYMBOL;
	return before->kind == FZ_SYMBOL && before->len == 1 && !fz_is(before, "* , ; | & @ : #");
}

/* A word that comes only once, or is used before it could be defined, is the language's own. */
void
fz_mark_names(struct fz_syntax *syntax)
{
	struct fz_token *tokens = syntax->tokens.at;
	struct fz_map first = { 0 };

	for (size_t i = 0; i < syntax->tokens.len; i++) {
		if (tokens[i].kind != FZ_WORD || tokens[i].flags & FZ_FIXED)
			continue;
		size_t *earlier = fz_map_at(&first, &tokens[i].key, sizeof tokens[i].key);

		if (!*earlier) {
			*earlier = is_plainly_used(syntax, i) ? SIZE_MAX : i + 1;
		} else if (*earlier != SIZE_MAX) {
			tokens[*earlier - 1].flags |= FZ_NAME | FZ_FIRST;
			tokens[i].flags |= FZ_NAME;
		}
	}
	fz_map_free(&first);
}

bool
fz_is_declared(const struct fz_syntax *syntax, size_t at)
{
	const struct fz_token *token = fz_at(syntax, at);
	size_t type = at - 1;

	if (token->kind != FZ_WORD || token->flags & FZ_BUILTIN ||
	    fz_at(syntax, type)->flags & FZ_MEMBER)
		return false;
	if (fz_is(fz_at(syntax, at + 1), "= :="))
		return true;
	while (at - type < 4 && fz_is(fz_at(syntax, type), "* **"))
		type--;
	return !(token->flags & FZ_NEWLINE) && fz_at(syntax, type)->kind == FZ_WORD &&
	       !(fz_at(syntax, type)->flags & (FZ_BEFORE_VALUE | FZ_CLAUSE)) &&
	       !fz_is(fz_at(syntax, type), "import as do then p print puts");
}

/* Tags and enumerators are seen from outside the struct that holds them. */
static void
add_tags(const struct fz_syntax *syntax, size_t at, size_t end, fz_indexes *names)
{
	for (; at < end; at++) {
		size_t brace = at + 1 + is_name(fz_at(syntax, at + 1));

		if (fz_at(syntax, brace)->key != '{' ||
		    !fz_is(fz_at(syntax, at), "struct union enum"))
			continue;
		if (brace > at + 1)
			FZ_PUSH(*names, at + 1);
		for (size_t i = brace + 1;
		     fz_is(fz_at(syntax, at), "enum") && i < fz_past(syntax, brace);
		     i = fz_past(syntax, i))
			if (is_name(fz_at(syntax, i)) && fz_is(fz_at(syntax, i + 1), ", = }"))
				FZ_PUSH(*names, i);
	}
}

/* Declarations as in C, where the name is what comes before a bracket or a separator. */
static void
add_declarators(const struct fz_syntax *syntax, size_t start, size_t end, fz_indexes *names)
{
	bool initializer = false;

	for (size_t at = start; at < end; at++) {
		const struct fz_token *token = fz_at(syntax, at), *next = fz_at(syntax, at + 1);

		if (fz_is(token, "= , ;"))
			initializer = token->key == '=';
		if (!initializer && token->key == '(' && next->key == '*')
			continue;
		if (!initializer && at > start && is_name(token) && !fz_is(token - 1, ". ->") &&
		    fz_is(next, "( [ = , ; { ) __attribute__ __asm__ asm") &&
		    !(next->key == '(' && fz_at(syntax, at + 2)->key == '*'))
			FZ_PUSH(*names, at);
		if (token->kind == FZ_OPEN && fz_at(syntax, at - 1)->key != ')')
			add_tags(syntax, at - FZ_MIN(2, at - start), token->partner, names);
		at = fz_past(syntax, at) - 1;
	}
}

/* As in `a, b int`. */
static void
add_list(const struct fz_syntax *syntax, size_t at, fz_indexes *names)
{
	for (; is_name(fz_at(syntax, at)); at += 2) {
		FZ_PUSH(*names, at);
		if (fz_at(syntax, at + 1)->key != ',')
			break;
	}
}

/* Go's forms: a group with a declaration on each line, a method, and a list of variables. */
static bool
add_grouped(const struct fz_syntax *syntax, size_t word, fz_indexes *names)
{
	size_t before = names->len, at = word + 1;

	if (fz_at(syntax, at)->key != '(' || !syntax->language->line_based) {
		if (fz_at(syntax, word)->flags & FZ_VARIABLE)
			add_list(syntax, at, names);
	} else if (fz_at(syntax, at + 1)->flags & FZ_NEWLINE) {
		for (at++; !fz_ends_list(syntax, at); at = fz_past(syntax, at))
			if (fz_at(syntax, at)->flags & FZ_NEWLINE &&
			    !(fz_at(syntax, at - 1)->flags & FZ_CONTINUATION))
				add_list(syntax, at, names);
	} else if (fz_is(fz_at(syntax, fz_past(syntax, at) + 1), "(")) {
		add_list(syntax, fz_past(syntax, at), names);
	}
	return names->len > before;
}

/* The name after a word such as `def`. */
static void
add_introduced(const struct fz_syntax *syntax, size_t at, size_t end, fz_indexes *names)
{
	for (at += fz_at(syntax, at)->key == '('; at < end; at = fz_past(syntax, at)) {
		if (fz_is(fz_at(syntax, at), "do ="))
			return;
		if (!(fz_at(syntax, at)->flags & FZ_DEFINITION) ||
		    fz_at(syntax, at + 1)->flags & FZ_DEFINITION)
			continue;
		if (add_grouped(syntax, at, names))
			return;
		at += 1 + fz_is(fz_at(syntax, at + 1), "( ! self");
		at += fz_is(fz_at(syntax, at), ". ::");
		if (at < end && fz_at(syntax, at)->kind == FZ_WORD)
			FZ_PUSH(*names, at);
		return;
	}
}

void
fz_defined_names(const struct fz_syntax *syntax, size_t statement, fz_indexes *names)
{
	const struct fz_statement *own = &syntax->statements.at[statement];
	const struct fz_token *first = fz_at(syntax, own->start);
	size_t before = names->len, header = own->body ? own->body : own->end;

	if (first->flags & FZ_DIRECTIVE) {
		if (own->start + 2 < own->end && fz_is(first + 1, "define undef"))
			FZ_PUSH(*names, own->start + 2);
		return;
	}
	add_introduced(syntax, own->start, header, names);
	if (syntax->language->declarators && names->len == before &&
	    !(first->flags & FZ_BEFORE_VALUE))
		add_declarators(syntax, own->start, own->end, names);
}

/* As in `x = 1`, `a, b := f()` and `let y;`. */
void
fz_assigned_names(const struct fz_syntax *syntax, size_t statement, fz_indexes *names)
{
	size_t at = syntax->statements.at[statement].start;

	while (fz_at(syntax, at)->flags & FZ_VARIABLE || fz_at(syntax, at)->key == '@')
		at++;
	for (; is_name(fz_at(syntax, at)) && fz_is(fz_at(syntax, at + 1), "= , := ;"); at += 2) {
		FZ_PUSH(*names, at);
		if (fz_at(syntax, at + 1)->key != ',')
			break;
	}
}
