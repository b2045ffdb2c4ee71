/* What each strategy says to the model. The topic comes last, so that providers cache the rest. */
#include "ask.h"

enum {
	TURN_TOKENS = 12, /* that a chat template adds to a question and its answer */
	TOPIC_TOKENS = 48,
	RECENT = 32,
};

FZ_PROMPT(gen_few_shot);
FZ_PROMPT(gen_example);
FZ_PROMPT(gen_complete);
FZ_PROMPT(gen_complete_base);
FZ_PROMPT(gen_edit);
FZ_PROMPT(gen_instruct);
FZ_PROMPT(gen_docs);
FZ_PROMPT(gen_another);
FZ_PROMPT(gen_mutate);
FZ_PROMPT(gen_equivalent);
FZ_PROMPT(gen_repair);

static const struct example no_example;

/* What prompts can say of a topic, which may be NULL, and an example. */
static jv
values_of(const char *topic, const struct example *example)
{
	char *name = topic ? fz_excerpt(topic, strlen(topic), TOPIC_TOKENS) : NULL;
	char *block = example->code ? fz_fenced(example->code, pool.lang) : NULL;
	bool titled = example->title && strchr(example->title, ' '); /* and so is no file's name */
	jv values = fz_pack("{lang: %s, topic: %s, code: %s, text: %s, title: %s}", pool.lang, name,
	                    block, example->text, titled ? example->title : NULL);

	free(name);
	free(block);
	return values;
}

static void
add_parent(struct request *request, const struct example *example)
{
	fz_buf_printf(&request->parents, "%s%s", request->parents.len ? "," : "",
	              fz_id_json(example->id));
}

/* Ends the conversation. A base model gets its code block opened, and stops where that closes. */
static void
ask(struct request *request, struct fz_prompt *prompt, const struct example *example)
{
	char *text = fz_render(prompt, values_of(request->topic_name, example));

	fz_add_message(&request->messages, "user", text);
	request->opening = fz_format("```%s\n%s", pool.lang ? pool.lang : "",
	                             request->prefix ? request->prefix : "");
	request->stop = "\n```";
	free(text);
}

static void
ask_about(struct request *request, struct fz_prompt *prompt, const struct example *example)
{
	request->host = example;
	add_parent(request, example);
	ask(request, prompt, example);
}

static bool
is_among(const examples *list, const struct example *example)
{
	for (size_t i = 0; i < list->len; i++)
		if (list->at[i] == example)
			return true;
	return false;
}

/* Shows the examples that fit, after topping up any near ones at random. */
static void
few_shot(struct request *request)
{
	struct fz_random *random = request->retrieves ? &request->random : &request->shared;
	examples shots =
		request->retrieves ? retrieve(request->topic, SHOTS, random) : (examples){ 0 };
	bool described = false;

	for (int tries = 0; shots.len < SHOTS && tries < 16 * SHOTS; tries++) {
		struct example *example = any_example(random);

		if (!is_among(&shots, example))
			FZ_PUSH(shots, example);
	}
	for (size_t i = 0; i < shots.len; i++) {
		jv values = values_of(shots.at[i]->topic, shots.at[i]);
		bool has_title = fz_json_has(values, "title");
		char *question = fz_render(&prompt_gen_few_shot, jv_copy(values));
		char *answer = fz_render(&prompt_gen_example, values);
		size_t tokens =
			fz_estimate_tokens(question) + fz_estimate_tokens(answer) + TURN_TOKENS;

		if (tokens <= request->room) {
			fz_add_message(&request->messages, "user", question);
			fz_add_message(&request->messages, "assistant", answer);
			add_parent(request, shots.at[i]);
			request->room -= tokens;
			described |= has_title;
		}
		free(question);
		free(answer);
	}
	free(shots.at);
	ask(request, &prompt_gen_few_shot, &no_example);
	if (described) { /* so a base model, too, says what the bug is before it writes the code */
		*request->opening = '\0';
		request->stop = "```\n\n";
	}
}

static const struct example *
one_example(struct request *request)
{
	examples near = request->retrieves ? retrieve(request->topic, 1, &request->random)
	                                   : (examples){ 0 };
	struct example *example = near.len ? near.at[0] : any_example(&request->random);

	free(near.at);
	return example;
}

/* Cuts a program before a random line, or within its only one. */
static void
complete(struct request *request)
{
	const struct example *example = one_example(request);
	const char *code = example->code;
	size_t len = strlen(code), cut = 0, ends = 0;

	for (size_t at = strspn(code, " \t\n") + 1; at < len; at++)
		if (code[at - 1] == '\n' && !fz_below(&request->random, ++ends))
			cut = at;
	for (size_t at = 1; !ends && at <= len / 2 + 1 && at < len; at++)
		if (!cut || strchr(" (", code[at]))
			cut = fz_utf8_prefix(code, len, at);
	request->prefix = fz_copy(code, cut);
	request->host = example;
	add_parent(request, example);
	if (fz_model_is_base(plan.model))
		ask(request, &prompt_gen_complete_base, &no_example);
	else
		ask(request, &prompt_gen_complete, &(struct example){ .code = request->prefix });
}

static void
edit(struct request *request)
{
	ask_about(request, &prompt_gen_edit, one_example(request));
}

static void
instruct(struct request *request)
{
	ask(request, &prompt_gen_instruct, &no_example);
}

static void
docs(struct request *request)
{
	const examples *pages = &request->topic->members;

	ask_about(request, &prompt_gen_docs,
	          pages->len ? pages->at[fz_below(&request->random, pages->len)]
	                     : one_example(request));
}

/* Half of the calls repair, while there is something to. The rest favour what reached new code. */
static void
evolve(struct request *request)
{
	struct fz_prompt *const changes[] = { &prompt_gen_another, &prompt_gen_mutate,
		                              &prompt_gen_equivalent };
	struct fz_random *random = &request->random;
	size_t lot = fz_below(random, 4);
	const examples *from = lot < 2 && pool.covering.len ? &pool.covering : &pool.valid;

	if (pool.broken.len && (fz_below(random, 2) || !pool.good.len)) {
		const struct example *example = pool.broken.at[--pool.broken.len];

		request->topic_name = example->topic;
		request->repairs = true;
		ask_about(request, &prompt_gen_repair, example);
	} else if (pool.usable.len) {
		ask_about(request, changes[fz_below(random, FZ_COUNT(changes))],
		          lot < 3 && from->len
		                  ? from->at[from->len - 1 -
		                             fz_below(random, FZ_MIN(from->len, RECENT))]
		                  : any_example(random));
	} else {
		instruct(request);
	}
}

const struct method *
method_named(const char *name)
{
	static const struct method methods[] = {
		{ "few-shot", few_shot, PROGRAMS, false },
		{ "complete", complete, PROGRAMS, false },
		{ "edit", edit, PROGRAMS, false },
		{ "retrieve", few_shot, PROGRAMS, true },
		{ "retrieve-complete", complete, PROGRAMS, true },
		{ "instruct", instruct, NOTHING, false },
		{ "docs", docs, PAGES, true },
		{ "evolve", evolve, ANYTHING, false },
	};

	for (size_t i = 0; i < FZ_COUNT(methods); i++)
		if (!strcmp(methods[i].name, name))
			return &methods[i];
	return NULL;
}
