/* What fz-gen's strategies share: the plan, the records to build on, and the way out. */
#pragma once

#include "model/model.h"

extern struct plan {
	const char *strategy;
	struct fz_model *model; /* NULL for builtin. The strategy need not close it */
	int64_t seed, total, max_size;
	double seconds;
	bool echo;
	char **files;
	const char *follow;
	fz_strings try_flags;
	jv target; /* its settings, with all of try_flags */

	/* For a model. A number that was not given is 0. */
	fz_strings topics, notes;
	const char *topics_path;
	int64_t max_tokens, per_call;
	double temperature;
} plan;

/* sources.c. The caller frees the records. Their programs are among those never made again. */

struct fz_record *read_input(void);   /* the next one, or NULL at the end. Does --echo */
struct fz_record *read_history(void); /* likewise, but none that is a finding by its verdict */
/* The next record of --follow, findings included, or NULL if there is none for now. */
struct fz_record *read_followed(void);
bool is_known_finding(const struct fz_record *record); /* has a verdict, and it is a finding's */
/* The `gen.origin` for a child with these `parents`, as JSON; NULL if no model wrote the first. */
const char *origin_of(const char *parents);
char *main_language(struct fz_record *const *records, size_t count);   /* or NULL */
bool is_in_language(const struct fz_record *record, const char *lang); /* or either has none */
fz_strings given_topics(void);
/* The tokens of the model's context that remain for its input. Dies if fewer than `least`. */
size_t room_left(const char *system, size_t reply, size_t question, size_t least);

/* emit.c */

struct child {
	const struct fz_program *program;
	const char *lang, *topic, *title; /* each may be NULL */
	const char *parents;   /* ids as fz_id_json gives them, joined by commas; or NULL */
	const char *operators; /* their names as JSON, joined by commas; or NULL */
	bool off_topic;
};

bool remember(struct fz_hash program); /* false if it was seen before */
bool emit(const struct child *child);  /* false for a duplicate */
extern size_t emitted;
/* Whether to start another program, with this many already on their way. */
bool wants_more(size_t in_flight);

/* The strategies. Each returns when it has made enough, or can make no more. */

void make_by_splicing(void);
void make_calls(const char *target); /* as --target names it */
void make_by_asking(void);           /* all those in which a model writes each program */
const struct method *method_named(const char *name); /* one of those, or NULL */
void make_in_batches(void);                          /* batch, repair and neighbours */
