/* The strategies in which a model writes many programs a call: batch, repair and neighbours. */
#pragma once

#include "../gen.h"

#include "core/pattern.h"
#include "model/target.h"

/* What a call lists under a number: a topic, a rejected program or a finding. */
struct subject {
	char *topic, *title; /* each may be NULL */
	struct fz_id *id;    /* NULL for a topic, as are the rest */
	struct fz_program *program;
	char *message; /* the target's */
};

struct order {
	const struct subject *subjects;
	size_t count;    /* of subjects */
	size_t programs; /* that the call asks for */
};

/* reply.c */

struct section {
	size_t number; /* of its subject, from 1 */
	char *words;   /* flags, and perhaps a suffix */
	char *title;   /* or NULL */
	struct fz_buf code;
};

typedef FZ_ARRAY(struct section) sections;

/* The programs of a reply. One that nothing follows counts only if it is the `expected`th. */
sections sections_in(const char *reply, size_t expected);
void sections_free(sections *list);
fz_strings topics_in(const char *reply, bool cut_off);
bool misses_topic(const char *topic, const char *code); /* false if that cannot be told */

/* written.c: what earlier calls wrote, from which later ones are steered away. */

void note_written(const char *topic, const char *title, const char *code, const char *error);
size_t times_written(const char *topic);
char *written_near(const struct order *order, size_t tokens); /* lines, each after a newline */
char *topics_written(size_t tokens);                          /* likewise */

/* subjects.c */

enum job { WRITE, REPAIR, VARY };

extern struct material {
	enum job job;
	const char *lang;    /* or NULL */
	struct fz_buf notes; /* of --notes */
	fz_strings pages;    /* of documentation, from the input */
	struct fz_buf
		samples; /* a few programs from the input, to show a language that has no profile */
	FZ_ARRAY(struct subject) subjects;
} material;

void read_material(size_t code_tokens);
char *notes_within(size_t tokens);
void add_topic(const char *name);
char *shown(const struct subject *subject, size_t number);
