/*
 * A campaign's policy: what to schedule, merge and keep. The scripts fz-campaign-round and
 * fz-campaign-shard compose the tools, and come back for each decision to fz-campaign-step, which
 * is this program under another name. Settings reach all three as variables; see fz-campaign(1).
 */
#pragma once

#include "compose/compose.h"
#include "record/record.h"

#define variable(name) fz_getenv_or(name, "")
#define number_in(name) strtod(variable(name), NULL)

/* settings.c */

enum { SOURCES, RECORDS, DOCS, KNOWN, HOSTS, MODEL, LANG, SOURCE, WORD_LISTS };

struct settings {
	int64_t rounds;
	bool fail;
	const char *tracker;
	const char *target_file;      /* the text that fz-target gave for a compiler, or NULL */
	fz_strings words[WORD_LISTS]; /* for the tools' command lines */
};

extern struct settings settings; /* the rest are variables */

void read_options(int argc, char **argv);
char *absolute(const char *path);
void set_variable(const char *name, const char *value); /* NULL is "" */

/* folder.c */

struct progress {
	int64_t rounds;
	double elapsed;
	bool idle; /* the last round ran no programs */
};

const char *in_folder(const char *name);
bool exists(const char *path);
const char *stored_seed(void); /* NULL if the folder is new; dies if it is no campaign */
void prepare_folder(void);
struct progress read_progress(void); /* also sets $n, $bugs and $so_far */
void write_status(const char *stage, double seconds);

/* lines.c */

size_t print_lines(const char *path, size_t skip); /* gives count_lines */
size_t count_lines(const char *path);              /* that are not blank */
/* The bytes of a bad line that are a record cut short, or 0. A whole one may follow them. */
size_t torn_length(const char *line, size_t len);
void mend(const char *path); /* creates it, sets torn lines aside, and dies on other bad ones */

/* keep.c */

double count_key(jv *counts, const char *key); /* adds one, and gives the count */

/* schedule.c */

double elapsed(void);
bool wants_round(int64_t round);
const char *choose_strategies(void);
void explain_budget(void);

/* The steps of fz-campaign-step, which main.c lists. Each prints its answer. */

typedef void step(char **args);
step sum_up_trial;                                                  /* trial.c */
step show_status, watch_shard;                                      /* watch.c */
step print_schedule;                                                /* schedule.c */
step print_subjects;                                                /* subjects.c */
step plan_shares, next_topics;                                      /* topics.c */
step only, former, all_of, signatures, limit_findings, next_corpus; /* keep.c */
step shard_results, next_stats, next_rounds;                        /* totals.c */
