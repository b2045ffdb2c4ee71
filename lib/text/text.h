/* Program text in any language, seen without a grammar: as tokens and balanced brackets. */
#ifndef FZ_TEXT_H
#define FZ_TEXT_H

#include "core/core.h"

/* The little that must be known to find a language's tokens. */
struct fz_language {
	const char *name;     /* as in a record's `lang` */
	const char *suffixes; /* and other names, each between spaces; the usual suffix first */
	const char *comment;  /* to the end of the line, or NULL */
	const char *quotes;
	bool block_comments; /* as in C */
	bool indented;       /* blocks are told by indentation */
	bool line_based;     /* a newline can end a statement */
};

/* By name or suffix, in any case. An unknown or NULL name gives one whose `name` is NULL. */
const struct fz_language *fz_language(const char *name);
const struct fz_language *fz_language_of_path(const char *path);

enum fz_token_kind { FZ_WORD, FZ_NUMBER, FZ_QUOTED, FZ_SYMBOL, FZ_OPEN, FZ_CLOSE, FZ_COMMENT };

/* White space is what lies between tokens. A bracket with no partner is a symbol. */
struct fz_token {
	uint32_t start, end; /* bytes */
	uint32_t partner;    /* of a bracket; any other token's own index */
	uint8_t kind;
	bool starts_line;
};

typedef FZ_ARRAY(struct fz_token) fz_tokens;

/* Replaces the contents of `tokens`. Takes any bytes, in linear time. */
void fz_tokenize(fz_tokens *tokens, const char *text, size_t len,
                 const struct fz_language *language);
bool fz_is_word_byte(char c);

#endif
