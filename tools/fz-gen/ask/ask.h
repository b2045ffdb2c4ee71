/* The strategies in which a model writes each program. */
#pragma once

#include "../gen.h"

enum { SHOTS = 6 };

/* pool.c: what can be shown to the model, already cut to size. */

struct term {
	uint32_t place;
	float weight;
};

struct example {
	struct fz_id *id;
	char *topic, *title; /* each may be NULL, as may the next two */
	char *text;          /* a page of documentation, or why the target rejected the program */
	char *code;
	bool whole, rejected;        /* `code` is all of the program; the target refused it */
	struct fz_program *program;  /* or NULL. Its code is left out, to save memory */
	FZ_ARRAY(struct term) terms; /* retrieve.c's vector */
};

typedef FZ_ARRAY(struct example *) examples;

struct topic {
	char *name;       /* NULL when there are no topics */
	examples members; /* the records that have it */
	examples nearest; /* retrieve.c's */
};

extern struct pool {
	const char *lang; /* or NULL */
	size_t code_tokens, text_tokens;
	FZ_ARRAY(struct topic) topics;
	FZ_ARRAY(size_t) turns;   /* the order in which topics come up; at least one */
	examples all;             /* the other lists choose among these */
	examples usable;          /* pages if `text_tokens` is set, and else programs */
	examples good;            /* usable, whole and not rejected */
	examples valid, covering; /* good, and run; those that reached new edges */
	examples broken;          /* whole and rejected, with the target's message */
	struct fz_map codes;
} pool;

void add_example(const struct fz_record *record);
void choose_topics(const fz_strings *given, struct fz_random *random);
struct example *any_example(struct fz_random *random); /* or NULL */
bool is_copy(const char *code);                        /* of an example */

/* retrieve.c */

/* Up to `count` examples that are near the topic and unlike each other, the nearest first. */
examples retrieve(struct topic *topic, size_t count, struct fz_random *random);

/* compose.c: the prompts. */

struct request {
	/* Given */
	struct topic *topic;
	struct fz_random random; /* this request's own */
	struct fz_random shared; /* the same for several requests in a row */
	size_t room;             /* in tokens */
	bool retrieves;          /* it wants examples near the topic, rather than any */

	/* Made */
	jv messages;
	char *opening, *prefix; /* how a base model's reply starts; how the program does */
	const char *stop;
	const char *topic_name;
	const struct example *host; /* whose stdin and files the program inherits, or NULL */
	bool repairs;
	struct fz_buf parents;

	/* Answered */
	struct fz_program *program;
	char *title; /* the bug that the model had in mind, or NULL */
};

enum material { PROGRAMS, PAGES, ANYTHING, NOTHING }; /* that a method needs in its input */

struct method {
	const char *name;
	void (*compose)(struct request *request);
	enum material material;
	bool retrieves;
};

/* reply.c */

bool read_reply(struct request *request, const struct fz_reply *reply); /* false without code */
