/* A source file as a list of statements and definitions, and what each needs of the others. */
#ifndef OUTLINE_H
#define OUTLINE_H

#include "mine.h"

enum role {
	STATEMENT, /* or definition: it may be a test */
	DIRECTIVE, /* of the preprocessor */
	PREAMBLE,  /* imports and set-up, which all in the same class or file need */
	FRAME,     /* the head or foot of a class, or a line of an #if, which all inside it need */
};

typedef FZ_ARRAY(size_t) indexes;

struct unit {
	size_t first, last;  /* tokens */
	struct fz_span text; /* whole lines */
	const char *comment; /* where the comment right above begins, or else the text */
	enum role role;
	struct fz_span name; /* the first that it defines, if any */
	size_t head;         /* of the class that it is a member of, or 0 */
	indexes needs;
	size_t users;
};

struct outline {
	struct fz_span text;
	const struct fz_language *language;
	fz_tokens tokens;
	FZ_ARRAY(struct unit) units; /* in the file's order */
};

struct outline outline_of(struct fz_span text, const struct fz_language *language); /* outline.c */
void outline_free(struct outline *outline);
void link_names(struct outline *outline); /* names.c */

struct fz_span token_text(const struct outline *outline, size_t token); /* empty past the end */
bool token_is(const struct outline *outline, size_t token, const char *words); /* " a b " */
bool has_preprocessor(const struct outline *outline);

#endif
