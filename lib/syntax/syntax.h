/*
 * Programs in any language, seen without a grammar: as tokens, balanced brackets, a tree of
 * statements, and guesses at expressions and names. Any bytes give some answer, since most
 * programs here are broken.
 */
#pragma once

#include "syntax/language.h"

/* Tokens. White space is what lies between them. A bracket with no partner is a symbol. */

struct fz_token {
	const char *text; /* not its own */
	uint32_t len;
	uint32_t key;       /* equal for equal tokens: a hash, or the only character */
	uint32_t partner;   /* of a bracket; any other token's own index */
	uint32_t statement; /* the innermost one around it */
	uint32_t flags;
	uint16_t indent; /* of its line, in bytes */
	uint8_t kind;
};

typedef FZ_ARRAY(struct fz_token) fz_tokens;

/* Replaces the contents of `tokens`. They have their spacing and partners, but no roles. */
void fz_tokenize(fz_tokens *tokens, const char *text, size_t len,
                 const struct fz_language *language);
struct fz_token fz_token(const char *text, size_t len, enum fz_token_kind kind);
void fz_pair_brackets(fz_tokens *tokens); /* anew, which also clears FZ_STATEMENT */
/* A stray byte does not make a program in a known language binary. */
bool fz_is_binary(const char *text, size_t len, const struct fz_language *language);
bool fz_is_word_byte(char c);
bool fz_is(const struct fz_token *token, const char *words); /* one of them: "if ifdef (" */

static inline const char *
fz_end_of(const struct fz_token *token)
{
	return token->text + token->len;
}

/*
 * Statements. One with a block has a header before `body`, and from `foot` on has the closing
 * bracket or word, or further clauses. The statements in all of its blocks are its children, and
 * it is the scope of what they define.
 */

struct fz_statement {
	uint32_t start, body, foot, end; /* tokens; `body` and `foot` are 0 without a block */
	uint32_t parent;
};

/* Zero is empty. */
struct fz_syntax {
	const struct fz_language *language;
	struct fz_span text;
	fz_tokens tokens;                         /* without comments */
	FZ_ARRAY(struct fz_statement) statements; /* by start; the first is the whole program */
};

/* Replaces the contents of `syntax`, which then points into the text. */
void fz_parse(struct fz_syntax *syntax, const char *text, size_t len,
              const struct fz_language *language);
void fz_find_statements(struct fz_syntax *syntax); /* anew, after the tokens were changed */
/* After fz_parse, makes brackets of < and > where they may hold a list of types. */
void fz_pair_angles(struct fz_syntax *syntax);
void fz_syntax_free(struct fz_syntax *syntax);
/* The lines of these tokens in the text, with comments beside them and without the last newline. */
struct fz_span fz_lines_of(const struct fz_syntax *syntax, size_t start, size_t end);
/* Where the comments right above a token's line begin, or else that line. */
const char *fz_comment_above(const struct fz_syntax *syntax, size_t at);

/* The token at any index: one that is out of range is an empty symbol. */
static inline const struct fz_token *
fz_at(const struct fz_syntax *syntax, size_t at)
{
	static const struct fz_token none = { .text = "", .kind = FZ_SYMBOL };

	return at < syntax->tokens.len ? &syntax->tokens.at[at] : &none;
}

/* Past the token, or the whole group that it opens. */
static inline size_t
fz_past(const struct fz_syntax *syntax, size_t at)
{
	return FZ_MAX(at, syntax->tokens.at[at].partner) + 1;
}

/* At a closing bracket, or the end. */
static inline bool
fz_ends_list(const struct fz_syntax *syntax, size_t at)
{
	return at == syntax->tokens.len || syntax->tokens.at[at].kind == FZ_CLOSE;
}

/* Parts of a program. A finder looks around a token, and gives an empty range if there is none. */

struct fz_range {
	size_t start, end; /* tokens */
};

/* The bytes of a string between its marks, which are one byte each if a pattern found it. */
struct fz_range fz_inside_string(const struct fz_token *string, const struct fz_language *language);

typedef struct fz_range fz_finder(const struct fz_syntax *syntax, size_t at);

fz_finder fz_statement_around, fz_top_statement_around;
fz_finder fz_item_around;   /* of a list with commas */
fz_finder fz_inside_of;     /* the brackets that open there */
fz_finder fz_operand_at;    /* with its calls and members */
fz_finder fz_expression_at; /* with what is added to it */
fz_finder fz_suffix_at;     /* one call, index or member */
struct fz_range fz_run_at(const struct fz_syntax *syntax, size_t at, size_t groups);

/* Names */

typedef FZ_ARRAY(size_t) fz_indexes;

/* These append the tokens of the names that a statement gives to its parent's scope. */
void fz_defined_names(const struct fz_syntax *syntax, size_t statement, fz_indexes *names);
void fz_assigned_names(const struct fz_syntax *syntax, size_t statement, fz_indexes *names);
bool fz_is_declared(const struct fz_syntax *syntax, size_t at); /* `int *x`, `def x` or `x = 1` */
void fz_mark_names(struct fz_syntax *syntax);                   /* sets FZ_NAME and FZ_FIRST */
