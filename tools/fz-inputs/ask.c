/* With a model: it reads the test, and its reply is searched for literals. */
#include "inputs.h"

#include <math.h>

enum {
	MOST_A_CALL = 10,
	TOKENS_AN_INPUT = 100,
	MOST_SOURCE_TOKENS = 8000,
	LEAST_SOURCE_TOKENS = 250,
	MOST_TRIED_TOKENS = 600,
	MOST_EMPTY_REPLIES = 3, /* in a row, that hold no new input */
};

FZ_PROMPT(inputs);

/* The calls for one test, which go one at a time so that each knows what came before. */
struct series {
	struct test *test;
	double allowance;
	size_t batch, source_tokens;
	int calls, empty_replies;
	bool constrained, busy, over;
};

/* A schema that allows what is like this value. */
static jv
schema_like(const char *value)
{
	static const char *const type_names[] = { "null",   "boolean", "integer", "number",
		                                  "string", "array",   "object" };
	jv schema = fz_pack("{type: %s}", type_names[type_of(value)]);

	if (*value == '[')
		fz_json_set(&schema, "items", schema_like(first_item(value) ? value + 1 : "\"\""));
	if (*value != '{')
		return schema;

	jv properties = jv_object(), required = jv_array();
	for (const char *at = first_item(value); at; at = next_item(next_item(at))) {
		jv key = jv_parse_sized(at, (int)length_of(at));

		if (jv_is_valid(key)) {
			required = jv_array_append(required, jv_copy(key));
			properties =
				jv_object_set(properties, jv_copy(key), schema_like(next_item(at)));
		}
		jv_free(key);
	}
	return jv_object_merge(
		schema, fz_pack("{properties: %v, required: %v, additionalProperties: false}",
	                        properties, required));
}

/* The latest inputs that fit, which the model need not write again. */
static char *
tried(const struct test *test, size_t tokens)
{
	struct fz_buf lines = { 0 };

	for (size_t i = test->seeds.len; i-- > test->examples;) {
		size_t cost = fz_estimate_tokens(test->seeds.at[i]) + 1;

		if (cost <= tokens / 4) {
			fz_buf_printf(&lines, "\n%s", test->seeds.at[i]);
			tokens -= cost;
		}
	}
	return lines.data;
}

static char *
question(const struct series *series, size_t count)
{
	const struct test *test = series->test;
	const char *about = fz_json_or(test->record->json, "test.description", "");
	const char *seed = test->seeds.len ? test->seeds.at[0] : "{\"KEY\": VALUE}";
	char *source = fz_excerpt(test->source, strlen(test->source), series->source_tokens);
	struct fz_buf keys = { 0 };

	for (size_t i = 0; i < test->keys.len; i++)
		fz_buf_printf(&keys, "%s%s", i ? ", " : "", test->keys.at[i]);
	jv values = fz_pack("{keys: %t, source: %t, description: %t, tried: %t, count: %t}",
	                    keys.data, fz_fenced(source, test->lang),
	                    fz_excerpt(about, strlen(about), LEAST_SOURCE_TOKENS),
	                    tried(test, FZ_MIN(series->source_tokens / 4, MOST_TRIED_TOKENS)),
	                    fz_format("%zu", count));

	if (series->constrained) /* a model that needs a schema would only copy the example */
		fz_json_set(&values, "strict", jv_string_fmt("%zu different", count));
	else
		fz_json_set(&values, "example",
		            fz_pack("%t", fz_excerpt(seed, strlen(seed), LEAST_SOURCE_TOKENS)));
	free(source);
	return fz_render(&prompt_inputs, values);
}

static bool
has_a_key(const struct test *test, const char *object)
{
	for (size_t i = 0; i < test->keys.len; i++)
		if (member(object, test->keys.at[i]))
			return true;
	return false;
}

/* Whether the object is a case, or else a bare input. */
static bool
take_case(struct series *series, const char *object)
{
	struct test *test = series->test;
	const char *inner = member(object, "input"), *reason = member(object, "rationale");
	bool bare = !inner || *inner != '{';

	if (bare && (reason || series->constrained || !has_a_key(test, object)))
		return false;
	reason = reason && *reason == '"' ? reason : "\"A model's input.\"";

	char *input = bare ? fz_format("%s", object) : fz_copy(inner, length_of(inner));
	if ((!test->keys.len || has_a_key(test, input)) && write_case(test, input, reason))
		FZ_PUSH(test->seeds, input);
	else
		free(input);
	return true;
}

static void
take_cases(struct series *series, const char *reply)
{
	static struct fz_buf json;

	for (const char *at = reply, *end = reply + strlen(reply); (at = strchr(at, '{'));) {
		size_t len = read_value(&json, at, end - at);

		at += len && take_case(series, json.data) ? len : 1;
	}
}

static void
on_reply(const struct fz_reply *reply, void *data)
{
	struct series *series = data;
	struct test *test = series->test;
	size_t before = test->made;

	series->busy = false;
	/* A smaller call may still fit the test's budget. */
	if (reply->over_allowance &&
	    (series->batch > 1 || series->source_tokens > LEAST_SOURCE_TOKENS)) {
		series->batch = (series->batch + 1) / 2;
		series->source_tokens = FZ_MAX(series->source_tokens / 2, LEAST_SOURCE_TOKENS);
		return;
	}
	if (reply->error) {
		if (reply->over_allowance)
			fz_notice(
				"%s: its budget_usd has no room for another call, after %zu inputs",
				test->id, test->made);
		else if (!fz_records_muted() && !fz_model_stopped(given.model))
			fz_warn("%s: %s", test->id, reply->error);
		series->over = true;
		return;
	}
	take_cases(series, reply->text);
	series->empty_replies = test->made > before ? 0 : series->empty_replies + 1;
	/* A schema rules out NaN and other types, so it is kept for models that need one. */
	series->constrained |= series->empty_replies && test->seeds.len;
	series->over = series->empty_replies >= MOST_EMPTY_REPLIES;
	if (series->over && !test->made)
		fz_notice("%s: the model wrote no input for it", test->id);
}

static void
ask(struct series *series)
{
	const struct test *test = series->test;
	size_t count = FZ_MIN(series->batch, test->wanted - test->made);
	char *prompt = question(series, count);
	int64_t tokens =
		given.max_tokens ? given.max_tokens : (int64_t)(count + 1) * TOKENS_AN_INPUT;
	char *shape = series->constrained
	                      ? fz_format("{\"cases\":[{\"input\":%s}]}", test->seeds.at[0])
	                      : NULL;
	jv schema = shape ? schema_like(shape) : jv_null();

	series->busy = true;
	fz_ask(given.model,
	       &(struct fz_call){
		       .prompt = prompt,
		       .max_tokens = (int)tokens,
		       .temperature = given.temperature,
		       .schema = shape ? &schema : NULL,
		       .sample = given.seed + series->calls++,
		       .topic = test->id,
		       .strategy = "inputs",
		       .allowance = isfinite(series->allowance) ? &series->allowance : NULL,
	       },
	       on_reply, series);
	jv_free(schema);
	free(shape);
	free(prompt);
}

/* The idle one that has had the fewest calls, so that a shared budget goes round; or NULL. */
static struct series *
next_to_ask(struct series *all, size_t count)
{
	struct series *next = NULL;

	for (struct series *one = all; one < all + count; one++)
		if (!one->busy && !one->over && one->test->made < one->test->wanted &&
		    (!next || one->calls < next->calls))
			next = one;
	return next;
}

void
ask_for_inputs(test_list *tests)
{
	struct series *all = fz_alloc(tests->len, sizeof *all), *next;
	size_t context = fz_model_context(given.model);

	for (size_t i = 0; i < tests->len; i++)
		all[i] = (struct series){
			.test = &tests->at[i],
			.allowance = fz_json_number(tests->at[i].record->json, "test.budget_usd",
			                            INFINITY),
			.batch = FZ_MAX(FZ_MIN(context / 4 / TOKENS_AN_INPUT, MOST_A_CALL), 1),
			.source_tokens = FZ_MIN(context / 3, MOST_SOURCE_TOKENS),
		};
	for (;;) {
		while (fz_model_has_room(given.model) && !fz_model_stopped(given.model) &&
		       fz_now() < given.deadline && (next = next_to_ask(all, tests->len)))
			ask(next);
		if (!fz_model_pending(given.model))
			break;
		fz_model_step(given.model, -1);
	}
	free(all);
}
