/* A model's topic, after six examples. */
#include "core/pattern.h"
#include "label.h"

#include <ctype.h>

enum {
	EXAMPLES = 6,
	EXAMPLE_TOKENS = 320, /* at most, of each */
	SNIPPET_TOKENS = 1024,
	REPLY_TOKENS = 32,
	TURN_TOKENS = 32, /* what templates add to a question and its answer */
	MOST_WORDS = 8,   /* more are a sentence, not a name */
};

FZ_PROMPT(label);
FZ_PROMPT(label_snippet);
FZ_INCLUDE_TEXT(builtin_examples, "tools/fz-label/examples.ndjson");

static struct {
	struct fz_model *model;
	const fz_strings *topics;
	char *system;
	jv examples; /* as a conversation */
	size_t room; /* in tokens, for the snippet */
} asking;

static char *
question(const struct snippet *snippet, size_t tokens)
{
	struct fz_span title = fz_span_of(snippet->title);
	struct fz_span body =
		snippet->code.len ? fz_buf_span(&snippet->code) : fz_span_of(snippet->text);
	char *heading = fz_excerpt(title.at, title.len, tokens / 4);
	char *text = fz_excerpt(body.at, body.len, tokens - fz_estimate_tokens(heading));
	char *block = snippet->code.len ? fz_fenced(text, snippet->lang) : NULL;
	jv values = fz_pack("{title: %t, code: %t, text: %s}", heading, block, block ? NULL : text);

	free(text);
	return fz_render(&prompt_label_snippet, values);
}

/* Takes the record. Examples get half of the room that there was at first, and no more. */
static void
add_example(struct fz_record *record, size_t least_room)
{
	const char *topic = fz_get(record, "topic");
	struct snippet snippet;
	const char *cause = snippet_of(record, &snippet);

	if (cause || !topic || !*topic)
		fz_die("%s:%zu: %s", record->file, record->number,
		       cause ? cause : "an example needs a \"topic\"");

	char *text = question(&snippet, FZ_MIN(least_room / 2, EXAMPLE_TOKENS));
	size_t tokens = fz_estimate_tokens(text) + fz_estimate_tokens(topic) + TURN_TOKENS;

	if (asking.room >= least_room + tokens) {
		fz_add_message(&asking.examples, "user", text);
		fz_add_message(&asking.examples, "assistant", topic);
		asking.room -= tokens;
	}
	free(text);
	fz_buf_free(&snippet.code);
	fz_record_free(record);
}

static void
add_examples(const char *path)
{
	size_t least_room = asking.room / 2, count = 0;

	if (path) {
		struct fz_input *in = fz_open_path(path, FZ_SIDE);

		for (struct fz_record *record; count < EXAMPLES && (record = fz_read(in)); count++)
			add_example(record, least_room);
		if (!count)
			fz_die("%s: no examples; expected records with \"code\" and \"topic\"",
			       path);
		fz_close(in);
	} else if (!asking.topics->len) { /* their topics would not be on the user's list */
		for (const char *line = builtin_examples; *line; line = strchr(line, '\n') + 1)
			add_example(fz_record_parse(line, strcspn(line, "\n"), NULL), least_room);
	}
}

void
start_asking(struct fz_model *model, const char *examples, const fz_strings *topics)
{
	struct fz_buf list = { 0 };

	for (size_t i = 0; i < topics->len; i++)
		fz_buf_printf(&list, "\n%s", topics->at[i]);
	asking.model = model;
	asking.topics = topics;
	asking.system = fz_render(&prompt_label, fz_pack("{topics: %t}", list.data));
	asking.examples = jv_array();

	size_t taken = fz_estimate_tokens(asking.system) + REPLY_TOKENS + TURN_TOKENS;
	if (taken + 64 > fz_model_context(model))
		fz_die("the instructions, with any primer and topics, fill the context of %zu tokens; "
		       "shorten them, or raise --context",
		       fz_model_context(model));
	asking.room = fz_model_context(model) - taken;
	add_examples(examples);
}

/* The listed topic that the name is, or else the longest one that it holds as whole words. */
static const char *
listed(const char *name)
{
	const char *best = NULL;

	for (size_t i = 0; i < asking.topics->len; i++) {
		const char *topic = asking.topics->at[i], *at = strcasestr(name, topic);

		if (!strcmp(name, topic))
			return topic;
		if (at && (at == name || !isalnum((unsigned char)at[-1])) &&
		    !isalnum((unsigned char)at[strlen(topic)]) &&
		    (!best || strlen(topic) > strlen(best)))
			best = topic;
	}
	return best ? best : strcasecmp(name, OTHER) ? NULL : OTHER;
}

/* NULL if the reply names no topic. */
static char *
topic_in(const char *reply)
{
	/* What follows "Topic:" or "the topic is", or else the first line that is no preamble. */
	FZ_PATTERN(answer,
	           "(?i)\\A(?s:.*?\\btopic\\b(?:\\**:\\**| is\\b:?)|)"
	           "(?:\\s*(?:```\\w*|.*:|(?:sure|certainly|of course).*)\\s*\\n)*\\s*+"
	           "(?|(\\*\\*`|\\*\\*|[`\"'])(.+?)(?:`\\*\\*|\\1)|()(.+?)(?:(?<!\\.)\\.)?\\s*$)");
	FZ_PATTERN(refusal, "(?i)\\A\\s*(I(\\W{1,3}(m|d) | (can|won|am|do|apol))|sorry|as an ai)");
	struct fz_match match;
	size_t words = 1;

	if (fz_matches(&refusal, fz_span_of(reply), NULL) ||
	    !fz_matches(&answer, fz_span_of(reply), &match))
		return NULL;

	char *name = fz_copy(match.group[2].at, match.group[2].len);
	for (const char *space = name; (space = strchr(space, ' ')); space++)
		words++;
	const char *topic = asking.topics->len ? listed(name) : words <= MOST_WORDS ? name : NULL;
	char *copy = topic ? fz_format("%s", topic) : NULL;
	free(name);
	return copy;
}

static void
on_reply(const struct fz_reply *reply, void *record)
{
	const char *none = asking.topics->len ? "the model named no topic on the list"
	                                      : "the model named no topic";

	write_labelled(record, reply->error ? NULL : topic_in(reply->text), asking.model,
	               reply->error ? reply->error : none);
}

void
ask_for_topic(struct fz_record *record, const struct snippet *snippet)
{
	char *text = question(snippet, FZ_MIN(asking.room, SNIPPET_TOKENS));
	jv messages = jv_copy(asking.examples);

	fz_add_message(&messages, "user", text);
	fz_reserve(record);
	fz_ask(asking.model,
	       &(struct fz_call){ .system = asking.system,
	                          .messages = &messages,
	                          .max_tokens = REPLY_TOKENS,
	                          .stop = "\n" },
	       on_reply, record);
	jv_free(messages);
	free(text);
}
