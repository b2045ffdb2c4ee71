/* The records that a model may be shown, and the topics that it is asked about. */
#include "ask.h"

enum { NAME_TOKENS = 48, MESSAGE_TOKENS = 256 };

struct pool pool;

/* NULL for a field that is missing or blank. */
static char *
excerpt_of(const struct fz_record *record, const char *path, size_t tokens)
{
	const char *text = fz_get(record, path);

	return text && text[strspn(text, " \t\r\n")] ? fz_excerpt(text, strlen(text), tokens)
	                                             : NULL;
}

static size_t
trimmed_length(const char *code)
{
	size_t len = strlen(code);

	while (len && strchr(" \t\n", code[len - 1]))
		len--;
	return len;
}

static void
add_program(struct example *example, const struct fz_record *record)
{
	struct fz_program *program = fz_program_of(record, NULL);
	struct fz_buf code = { 0 };

	if (!program)
		return;
	fz_buf_add(&code, fz_code(program)->data, fz_code(program)->len);
	if (trimmed_length(code.data) && strlen(code.data) == code.len &&
	    is_in_language(record, pool.lang)) {
		fz_buf_replace(&code, "\xef\xbb\xbf", "");
		fz_buf_replace(&code, "\r\n", "\n");
		example->code = fz_excerpt(code.data, code.len, pool.code_tokens);
		example->whole = !strcmp(example->code, code.data);
		example->program = fz_with_code(program, "", 0);
		*fz_map_at(&pool.codes, example->code, trimmed_length(example->code)) = true;
	}
	fz_buf_free(&code);
	fz_program_free(program);
}

static void
sort_program(struct example *example, const struct fz_record *record)
{
	if (example->rejected) {
		size_t tokens = FZ_MIN(MESSAGE_TOKENS, pool.code_tokens / 2);

		example->text = excerpt_of(record, "run.stderr", tokens);
		if (!example->text)
			example->text = excerpt_of(record, "run.stdout", tokens);
		/* Most of what splicing breaks is not worth a call. */
		if (example->whole && example->text &&
		    !fz_json_is(record->json, "gen.strategy", "splice"))
			FZ_PUSH(pool.broken, example);
	} else if (example->whole) {
		FZ_PUSH(pool.good, example);
		if (fz_verdict_of(record) == FZ_OK)
			FZ_PUSH(pool.valid, example);
		if (fz_json_number(record->json, "run.new_edges", 0) > 0)
			FZ_PUSH(pool.covering, example);
	}
}

void
add_example(const struct fz_record *record)
{
	struct example *example = fz_alloc(1, sizeof *example);
	const char *topic = fz_get(record, "topic");

	*example = (struct example){
		.id = fz_id_of(record),
		.title = excerpt_of(record, "title", NAME_TOKENS),
		.rejected = fz_verdict_of(record) == FZ_REJECTED,
	};
	FZ_PUSH(pool.all, example);
	if (pool.text_tokens) {
		example->text = excerpt_of(record, "text", pool.text_tokens);
		topic = topic && *topic ? topic : example->title;
	} else {
		add_program(example, record);
	}
	if (topic && *topic)
		example->topic = fz_format("%s", topic);
	if (example->code || example->text)
		FZ_PUSH(pool.usable, example);
	if (example->code)
		sort_program(example, record);
}

static void
add_turn(struct fz_map *places, const char *name)
{
	size_t *place = fz_map_at(places, name, strlen(name));

	if (!*place) {
		FZ_PUSH(pool.topics,
		        (struct topic){ .name = *name ? fz_format("%s", name) : NULL });
		*place = pool.topics.len;
	}
	FZ_PUSH(pool.turns, *place - 1);
}

void
choose_topics(const fz_strings *given, struct fz_random *random)
{
	const examples *from = pool.usable.len ? &pool.usable : &pool.all;
	struct fz_map places = { 0 };

	for (size_t i = 0; i < given->len; i++)
		add_turn(&places, given->at[i]);
	for (size_t i = 0; i < from->len; i++) {
		const char *name = from->at[i]->topic;

		if (name && !given->len && !fz_map_get(&places, name, strlen(name)))
			add_turn(&places, name);

		size_t place = name ? fz_map_get(&places, name, strlen(name)) : 0;
		if (place)
			FZ_PUSH(pool.topics.at[place - 1].members, from->at[i]);
	}
	if (!pool.turns.len)
		add_turn(&places, "");
	/* So that short runs with different seeds reach different topics. */
	for (size_t i = pool.turns.len; !given->len && i > 1; i--) {
		size_t *other = &pool.turns.at[fz_below(random, i)], last = pool.turns.at[i - 1];

		pool.turns.at[i - 1] = *other;
		*other = last;
	}
	fz_map_free(&places);
}

struct example *
any_example(struct fz_random *random)
{
	const examples *from = pool.good.len ? &pool.good : &pool.usable;

	return from->len ? from->at[fz_below(random, from->len)] : NULL;
}

bool
is_copy(const char *code)
{
	return fz_map_get(&pool.codes, code, trimmed_length(code));
}
