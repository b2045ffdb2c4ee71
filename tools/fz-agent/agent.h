/*
 * An agent is given a topic, and takes turns: a model (or an outside command) makes calls, and fz
 * answers them. Callbacks only note what came back; main's loop moves the agents along.
 */
#pragma once

#include "model/target.h"
#include "process/process.h"
#include "run/run.h"

extern struct plan {
	const char *topics, *source, *command, *transcripts, *calling;
	const char *strategy; /* for `gen` and the ledger */
	int64_t count, turns, seed, reply_tokens;
	double deadline, command_seconds;
	struct fz_model *model; /* NULL with `command` */
	char **target;          /* the command after -- */
	jv settings;            /* the target's, as far as a model is told of them */
	bool takes_flags;
	struct fz_runner *runner;
} plan;

struct call {
	struct agent *agent;
	jv id, arguments; /* as they came, so of any kind */
	struct fz_buf answer;
	struct fz_record *record; /* of a program that is being run */
	int replays;
};

struct agent {
	size_t number; /* from 1 */
	const char *topic;
	char *task;            /* the first message */
	struct fz_buf parents; /* the ids of the records in it, joined by commas */
	int transcript;        /* or -1 */

	FZ_ARRAY(struct call *) calls; /* of this turn */
	size_t waiting;                /* for the model or the runner */
	struct fz_map tried, looked;   /* the calls so far */
	size_t programs, refuted;
	bool progressed;                   /* in this turn */
	const char *ending;                /* why this turn is its last, or NULL */
	bool over;                         /* that turn is done too */
	FZ_ARRAY(struct fz_record *) made; /* and not yet written */

	/* talk.c */
	jv history; /* an array of messages for each turn that is remembered */
	jv reply;   /* the model's message in this turn, or null */
	int turns, idle_turns;
	bool native, cut_off;

	/* outside.c */
	struct fz_supervisor supervisor; /* its pid is 0 unless the command runs */
	int output;
};

/* talk.c and outside.c: the two ways to drive an agent */

size_t open_model(void), open_command(void); /* give the tokens that a task may take */
/* For when it waits for nothing. False once it is over. */
bool advance_model(struct agent *agent), advance_command(struct agent *agent);

/* agent.c */

struct agent *agent_new(size_t number);
void agent_note(struct agent *agent, jv message); /* in its transcript */
void agent_say(struct agent *agent, const char *role, const char *content);
void agent_end_turn(struct agent *agent); /* its calls go, and their records are `made` */
void agent_free(struct agent *agent);

/* briefing.c */

void learn_about_target(void);
/* Values for the instructions. Only a capable model has room for more than the flags. */
jv briefing(bool capable);

/* topics.c */

size_t topics_open(char **files, size_t task_tokens); /* gives how many there are */
void assign_topic(struct agent *agent);

/* source.c: the files under --source. Paths are relative to it. */

extern fz_strings source_paths;
void source_open(void);
char *source_read(const char *path); /* valid until the next call; NULL if it is not text */
/* What follows `place` in the path, or NULL if the path is not there or below. */
const char *source_below(const char *path, const char *place);
bool source_is_code(const char *path, size_t sites);
size_t source_sites(const char *path, fz_strings *lines); /* `lines` may be NULL */
void source_list(struct call *call), source_search(struct call *call),
	source_show(struct call *call);

/* tools.c */

extern struct toolbox {
	jv native;          /* in OpenAI's form */
	jv schema;          /* of a reply that is one call */
	struct fz_buf text; /* in words. An outside command is told only of reports */
} toolbox;

void tools_open(void);
jv next_object(const char **text); /* the next JSON object amid prose; invalid if there is none */
void make_call(struct agent *agent, jv id, const char *name, jv arguments); /* takes the values */
#define argument(call, name) fz_json_or((call)->arguments, name, "")

/* trial.c: programs through the runner */

extern struct tally {
	size_t programs, findings, confirmed, reproduced, refuted;
} tally;

char *flags_in(const struct call *call); /* words, with spaces between them */
void try_program(struct call *call), try_report(struct call *call);

/* evidence.c: whether a report is true */

void evidence_add(const char *text, const char *url); /* documentation; `url` may be NULL */
/* Whether the passage is in the documentation or the source. If so, sets `*url`. */
bool evidence_has(const char *passage, const char **url);
const char *why_untrue(const struct call *report); /* going by its record's run; or NULL */
