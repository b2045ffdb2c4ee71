/* What the files of the model client share. */
#pragma once

#include "model/model.h"
#include "net/http.h"

#include <sys/types.h>

enum fz_route { FZ_ROUTE_CHAT, FZ_ROUTE_COMPLETE, FZ_ROUTE_EMBED };

struct fz_usage_counts {
	bool known;
	double input, cache_read, cache_write, output; /* tokens, none counted twice */
	double usd;                                    /* the provider's own figure, or -1 */
};

/* A wire format. Requests start out, and replies end up, in OpenAI's form. */
struct fz_dialect {
	const char *paths[3];   /* by route; NULL where there is none */
	const char *key_header; /* the key follows it */
	const char *extra_header;
	jv (*request)(jv body); /* both take their argument, and NULL changes nothing */
	jv (*reply)(jv body);
	jv (*join)(jv events); /* makes one reply of a stream; NULL if there are no streams */
};

extern const struct fz_dialect fz_openai, fz_responses, fz_anthropic;

struct fz_provider {
	const char *name, *url, *key_variable;
	const struct fz_dialect *dialect; /* NULL for a command */
	bool hosted;
	jv (*read_agent)(
		jv events); /* for a subscription: the reply, or invalid if there is none */
};

/* Dollars per token. */
struct fz_price {
	bool known;
	double input, cache_read, cache_write, output;
};

struct fz_model {
	const struct fz_provider *provider;
	const char *name, *short_name; /* with and without the provider */
	const char *url, *key, *cache;
	jv rules, naming_rules; /* from models.json and cache-names.json */
	const char *retired;    /* why only the cache can answer, or NULL */
	struct fz_price price;
	double budget;    /* or infinity */
	double max_calls; /* likewise */
	int64_t jobs, context, retries;
	double timeout; /* or 0, to go by the length of the reply */
	bool dry_run, base;

	FZ_ARRAY(struct job *) calls;
	const char *stopped;
	bool ever_answered, short_of_credit;
	int failed_in_a_row;
	FZ_ARRAY(const char *) refusals;
	struct fz_map refused;   /* by request, a place in `refusals`, from 1 */
	double next_reservation; /* the ledger is not asked again before this time */
};

/* cache.c. Without a cache, a call's path is NULL. */

char *fz_cache_path(const struct fz_model *model, const char *request, uint64_t sample);
jv fz_cache_get(const char *path); /* invalid if there is nothing */
void fz_cache_put(const struct fz_model *model, const char *path, jv body);

/* failure.c */

struct fz_failure {
	char *cause;
	const char
		*remedy; /* what the user must do, if every later call would fail in the same way */
	double delay;    /* seconds before another try, or -1 if that is of no use */
	bool busy;       /* the server is only turning calls away for now */
	bool too_long;   /* for the model's context */
	bool refused;    /* for what the request says */
	double affordable; /* a lower limit on the reply that the account's credit covers, or 0 */
	bool lost;         /* the call may have been charged, with no reply to say how much */
};

struct fz_failure fz_failure_of(const struct fz_model *model, struct fz_response *response, jv body,
                                int failures);
const char *fz_refusal(const char *explanation); /* as a message that lasts */

/* openai.c */

/* Before any rule is applied. */
jv fz_request_body(const struct fz_model *model, const struct fz_call *call, enum fz_route route);
bool fz_shorten_inputs(jv *body);           /* false if there are no long ones */
jv fz_events_in(const struct fz_buf *text); /* an array: the lines of JSON, after any "data:" */
struct fz_usage_counts fz_usage_of(jv body);
/* Fills in what the body says. False if the error is the server's, and not the model's choice. */
bool fz_read_reply(jv body, size_t inputs, struct fz_reply *reply);

/* prompt.c */

/* Reads --primer and checks --prompts, so that a slip does not show only at a late first call. */
void fz_prepare_prompts(void);

/* rules.c */

void fz_load_rules(struct fz_model *model, const char *path); /* built in, then any at `path` */
const char *fz_name_advice(const struct fz_model *model);     /* when the name may be wrong */
jv fz_apply_rules(jv rules, jv body);                         /* takes the body */
double fz_reply_limit(jv body); /* in tokens, reasoning included; or 0 */
double fz_timeout_for(const struct fz_model *model, jv body); /* in seconds */
void fz_set_reply_limit(jv *body, double tokens);
struct fz_price fz_price_of(jv rules, const char *option, enum fz_model_use use);
double fz_cost(const struct fz_price *price, const struct fz_usage_counts *usage);
double fz_worst_cost(const struct fz_model *model, jv body, size_t bytes);

/* ledger.c */

struct fz_entry {
	double reserved; /* dollars */
	off_t offset;    /* of its line */
	size_t width;
	jv labels; /* what the line says besides the cost */
	bool open;
};

enum fz_room { FZ_ROOM, FZ_ROOM_LATER, FZ_NO_ROOM, FZ_NO_MORE_CALLS, FZ_UNWRITTEN };

void fz_ledger_open(const char *path, double budget, double max_calls); /* the path may be NULL */
enum fz_room fz_ledger_reserve(struct fz_entry *entry, double usd);
void fz_ledger_settle(struct fz_entry *entry, const char *state, double usd,
                      const struct fz_usage_counts *usage);

/* command.c: the providers that are programs */

struct fz_command_call {
	pid_t pid; /* 0 when none runs */
	int pidfd, output;
	int errors, system; /* of an agent, or else 0 */
	double deadline;
};

void fz_command_start(struct fz_command_call *command, const struct fz_model *model, jv body,
                      double timeout);
/* Once the command has ended, gives what an OpenAI server would have answered. */
bool fz_command_done(struct fz_command_call *command, const struct fz_model *model, jv body,
                     struct fz_response *response);

/* subscription.c */

void fz_subscription_open(const struct fz_model *model);
const char *fz_subscription_prompt(struct fz_buf *prompt, jv body); /* gives the system's part */
fz_strings fz_subscription_command(const struct fz_model *model, jv body, int system);
jv fz_read_claude(jv events), fz_read_codex(jv events);
