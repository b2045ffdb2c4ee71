/* A source file as a list of statements and definitions, and what each needs of the others. */
#ifndef OUTLINE_H
#define OUTLINE_H

#include "mine.h"

enum role {
	STATEMENT, /* or definition: it may be a test */
	DIRECTIVE, /* of the preprocessor */
	SETUP,     /* and imports, which all in the same class or file need */
	FRAME,     /* the head or foot of a class, or a line of an #if, which all inside it need */
};

struct unit {
	size_t start, end;   /* tokens */
	struct fz_span text; /* whole lines */
	enum role role;
	struct fz_span name; /* the first that it defines, if any */
	size_t head;         /* of the class that it is a member of, or 0 */
	fz_indexes needs;
	size_t users;
};

struct outline {
	struct fz_syntax syntax;
	FZ_ARRAY(struct unit) units; /* in the file's order */
};

struct outline outline_of(struct fz_span text, const struct fz_language *language);
void outline_free(struct outline *outline);

#endif
