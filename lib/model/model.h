/*
 * The one model client, as in fz-models(7): every provider, with retries, a budget, a ledger and
 * a cache. Calls run side by side in one thread, and answer through callbacks.
 *
 * An annotating tool goes:
 *
 *	while ((record = fz_model_read(model, in))) {
 *		fz_reserve(record);
 *		fz_ask(model, &call, write_with_answer, record);
 *	}
 *	fz_model_close(model);
 */
#pragma once

#include "record/record.h"

/* -m, -j, --base-url, --budget, --price, --ledger, --cache, --dry-run and the like. */
extern const struct fz_option fz_model_options[];
/* --about, --lang, --primer and --prompts, for the tools that write prompts. */
extern const struct fz_option fz_prompt_options[];
extern const char *fz_about, *fz_lang;

double fz_max_calls(const char *text); /* what --max-calls means: infinity if NULL or none */

enum fz_model_use { FZ_CHAT, FZ_EMBED };

/* The one model that the options name. NULL is `builtin`, which all but fz_ask accept. */
struct fz_model *fz_model_open(enum fz_model_use use);
const char *fz_model_name(const struct fz_model *model); /* PROVIDER:NAME, or "builtin" */
size_t fz_model_context(const struct fz_model *model);   /* in tokens, prompt and reply together */
bool fz_model_is_base(const struct fz_model *model);     /* it continues text, and cannot chat */
bool fz_model_takes_tools(const struct fz_model *model); /* as `tools`, not only in its prompt */
/* The part of the budget that a reply may cost, if its answer may have this many tokens. */
double fz_model_share_of_budget(const struct fz_model *model, size_t max_tokens);
/* A random seed. With a cache it is that of an earlier run, whose requests can then be repeated. */
int64_t fz_model_seed(struct fz_model *model);
void fz_model_close(struct fz_model *model); /* waits until every call has been answered */

/* Give one of prompt, messages and inputs. Everything is copied. */
struct fz_call {
	const char *system;
	const char *prompt;        /* the user's one message */
	const jv *messages;        /* a conversation, in OpenAI's form whatever the provider */
	const char *const *inputs; /* texts to embed */
	size_t count;              /* of inputs */

	int max_tokens;            /* of the answer; room for reasoning is added */
	double temperature, top_p; /* a top_p of 0 is not sent */
	const jv *tools;           /* in OpenAI's form */
	const jv *schema;          /* of a JSON reply */

	/* A base model gets the messages as one text, then `opening`, and goes on until `stop`. */
	const char *opening, *stop;

	uint64_t sample; /* tells equal requests of different runs apart in the cache */
	const char *topic, *strategy; /* for the ledger */
	const jv *topics;             /* likewise, where a call has several; or NULL */

	/* Dollars left for a series of calls, made one at a time; or NULL. Each try is deducted. */
	double *allowance;
};

/* Valid during the callback only. */
struct fz_reply {
	const char *error;   /* NULL on success. A refusal is an error */
	const char *text;    /* without any thinking; never NULL */
	bool cut_off;        /* by max_tokens */
	bool over_allowance; /* the error is that the call's worst case exceeds its allowance */
	jv message;          /* in OpenAI's form, with any tool_calls; send it back unchanged */
	float *vectors;      /* one row for each input */
	size_t dimensions;
	double usd, input_tokens, output_tokens;
	bool refused; /* the error is a refusal; the same request will not be sent again */
};

/* Queues a call. `done` runs exactly once, later, and may ask again. */
typedef void fz_answered(const struct fz_reply *reply, void *data);
void fz_ask(struct fz_model *model, const struct fz_call *call, fz_answered *done, void *data);

bool fz_model_has_room(const struct fz_model *model); /* fewer than -j calls are unanswered */
size_t fz_model_pending(const struct fz_model *model);
/* Moves calls along. Returns when one is answered, `fd` (or -1) is readable, or a moment passed. */
void fz_model_step(struct fz_model *model, int fd);
/* As fz_read, while calls move along; gives a record only when there is room for a call. */
struct fz_record *fz_model_read(struct fz_model *model, struct fz_input *in);
/*
 * Why calls have stopped (a spent budget, a bad key), or NULL. The user has been told, and later
 * calls fail at once with that error. Only --budget and --max-calls leave the exit status to the
 * tool.
 */
const char *fz_model_stopped(const struct fz_model *model);

/* Prompts: the files in lib/model/prompts, compiled in, and replaced by those in --prompts. */

struct fz_prompt {
	const char *name, *text;
	bool loaded;
};

/* At file level, FZ_PROMPT(label) defines prompt_label from label.txt. */
#define FZ_PROMPT(name)                                                            \
	FZ_INCLUDE_TEXT(fz_prompt_text_##name, "lib/model/prompts/" #name ".txt"); \
	static struct fz_prompt prompt_##name = { #name, fz_prompt_text_##name, false }

/*
 * Fills each {{name}} from an object of strings, which it takes. {{about}}, {{lang}} and
 * {{primer}} default to the options. A line whose value is missing or empty is left out, and
 * values are never scanned for more names. The caller frees the text.
 */
char *fz_render(struct fz_prompt *prompt, jv values);

/* Parts of prompts. The caller frees the texts, which are UTF-8. */

size_t fz_estimate_tokens(const char *text); /* a little more than common tokenizers count */
char *fz_excerpt(const char *bytes, size_t len, size_t tokens); /* the start, in whole lines */
char *fz_fenced(const char *code, const char *lang); /* as in Markdown; `lang` may be NULL */
void fz_add_message(jv *messages, const char *role, const char *content);
fz_strings fz_load_topics(const char *path); /* one a line; dies if there is none */
