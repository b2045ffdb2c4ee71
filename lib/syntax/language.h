/* What fz knows about a language. It comes from a file, as described in fz-language(5). */
#pragma once

#include "core/pattern.h"

enum fz_token_kind { FZ_WORD, FZ_NUMBER, FZ_QUOTED, FZ_SYMBOL, FZ_OPEN, FZ_CLOSE, FZ_COMMENT };

enum fz_token_flag {
	/* Where it stands */
	FZ_SPACE = 1 << 0,     /* after white space or a comment */
	FZ_NEWLINE = 1 << 1,   /* first on its line */
	FZ_PARAGRAPH = 1 << 2, /* and after a blank one */
	FZ_STATEMENT = 1 << 3, /* first in a statement, or in a clause of one */
	FZ_NAME = 1 << 4,      /* a word that the program seems to define and use */
	FZ_FIRST = 1 << 5,     /* that name's first mention */

	/* Its roles, which are the flags from here on. Each is a key of the file */
	FZ_KEYWORD = 1 << 6,
	FZ_BUILTIN = 1 << 7,
	FZ_BLOCK_START = 1 << 8,
	FZ_BLOCK_END = 1 << 9,
	FZ_CLAUSE = 1 << 10,
	FZ_TERMINATOR = 1 << 11,
	FZ_CONTINUATION = 1 << 12,
	FZ_DIRECTIVE = 1 << 13,
	FZ_DECORATOR = 1 << 14,
	FZ_LABEL = 1 << 15,
	FZ_MEMBER = 1 << 16,
	FZ_UNARY = 1 << 17,
	FZ_BEFORE_VALUE = 1 << 18,
	FZ_DEFINITION = 1 << 19,
	FZ_VARIABLE = 1 << 20,
	FZ_SETUP = 1 << 21,
	FZ_CONTAINER = 1 << 22,
	FZ_RECEIVER = 1 << 23,
	FZ_EXTENDED = 1 << 24,

	FZ_SPACING = FZ_SPACE | FZ_NEWLINE | FZ_PARAGRAPH,
	FZ_FIXED = FZ_KEYWORD | FZ_BUILTIN, /* not the program's to name */
};

/* A comment or a string. */
struct fz_delimiters {
	const char *open, *close; /* no `close` if the line's end is that */
	enum fz_token_kind kind;
	bool multiline, escapes, nests;
};

/* Where it matches there is a token of this kind, or else the token there has this role. */
struct fz_rule {
	struct fz_pattern pattern;
	enum fz_token_kind kind;
	uint32_t role;
};

/* A context or a swap, for splicing. */
struct fz_rewrite {
	const char *text;
	const char *flag; /* that it needs, or NULL */
};

typedef FZ_ARRAY(struct fz_rewrite) fz_rewrites;

struct fz_swap {
	const char *word;
	fz_rewrites texts;
};

struct fz_language {
	const char *name;       /* as in a record's `lang` */
	const char *dialect_of; /* or else its own name */
	const char *plain_type; /* such as int, or NULL */
	fz_strings suffixes;    /* the usual one first */
	fz_strings aliases;
	bool braces, indentation, end; /* the kinds of block */
	bool line_based;               /* a newline can end a statement */
	bool ignore_case, declarators, preprocessor, generics, interpreted;
	FZ_ARRAY(struct fz_delimiters) delimiters;
	FZ_ARRAY(struct fz_rule) rules;
	struct fz_map roles, folded_roles; /* by word, as written and in lower case */
	/* For splicing: texts in which @ stands for the part that they replace */
	fz_rewrites value_contexts, statement_contexts, declaration_contexts, name_contexts;
	FZ_ARRAY(struct fz_swap) swaps;
};

/*
 * By name, suffix or alias, in any case. An unknown or NULL name gives one whose `name` is NULL.
 * The first call reads the user's files, and dies if one is bad.
 */
const struct fz_language *fz_language(const char *name);
const struct fz_language *fz_language_of_path(const char *path);

/* As in Python: a block has no mark at its end, so it cannot be empty or change its margin. */
static inline bool
fz_is_offside(const struct fz_language *language)
{
	return language->indentation && !language->braces;
}
