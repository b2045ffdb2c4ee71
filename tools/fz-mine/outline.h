/* A source file as a list of statements and definitions, and what each needs of the others. */
#pragma once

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
	size_t users, last_user;
	bool reached, covered, chosen; /* by the test at hand; by any test; as a test */
};

/* Of the one file that is being split. The units are in its order. */
extern struct fz_syntax syntax;
typedef FZ_ARRAY(struct unit) unit_list;
extern unit_list units;

void outline(struct fz_span text, const struct fz_language *language); /* replaces both */
