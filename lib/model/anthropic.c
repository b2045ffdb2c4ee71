/* Anthropic's Messages API, to and from OpenAI's form. */
#include "model/private.h"

#include <math.h>

static bool
is(jv value, const char *path, const char *wanted)
{
	const char *string = fz_json_string(value, path);

	return string && !strcmp(string, wanted);
}

static jv
typed(const char *type, const char *key, jv value)
{
	return JV_OBJECT(jv_string("type"), jv_string(type), jv_string(key), value);
}

static jv
blocks_of(jv message)
{
	/* Thinking has to return exactly as it came. */
	if (fz_json_has(message, "anthropic_content.0"))
		return fz_json_array(message, "anthropic_content");
	if (!is(message, "role", "tool")) {
		const char *content = fz_json_string(message, "content");

		/* An empty text is refused. */
		return JV_ARRAY(
			typed("text", "text", jv_string(content && *content ? content : ".")));
	}

	jv result = typed("tool_result", "tool_use_id", fz_json(message, "tool_call_id"));
	fz_json_set(&result, "content", fz_json(message, "content"));
	return JV_ARRAY(result);
}

/* Asks the provider to cache the request up to the last of these blocks. */
static jv
mark_for_cache(jv blocks)
{
	int last = jv_array_length(jv_copy(blocks)) - 1;
	jv block = jv_array_get(jv_copy(blocks), last);

	fz_json_set(&block, "cache_control", JV_OBJECT(jv_string("type"), jv_string("ephemeral")));
	return jv_array_set(blocks, last, block);
}

/* Neighbours of one role become one message, as the results of parallel tool calls must. */
static jv
add_message(jv messages, jv message, bool cached)
{
	const char *role = is(message, "role", "assistant") ? "assistant" : "user";
	int at = jv_array_length(jv_copy(messages));
	jv blocks = blocks_of(message), last = jv_array_get(jv_copy(messages), at - 1);

	if (cached)
		blocks = mark_for_cache(blocks);
	if (at && is(last, "role", role)) {
		blocks = jv_array_concat(fz_json_array(last, "content"), blocks);
		at--;
	}
	jv_free(last);
	return jv_array_set(
		messages, at,
		JV_OBJECT(jv_string("role"), jv_string(role), jv_string("content"), blocks));
}

static jv
tools_of(jv body)
{
	jv given = fz_json_array(body, "tools"), tools = jv_array();

	jv_array_foreach (given, i, tool) {
		const char *description = fz_json_string(tool, "function.description");

		tools = jv_array_append(tools,
		                        JV_OBJECT(jv_string("name"), fz_json(tool, "function.name"),
		                                  jv_string("description"),
		                                  jv_string(description ? description : ""),
		                                  jv_string("input_schema"),
		                                  fz_json(tool, "function.parameters")));
		jv_free(tool);
	}
	jv_free(given);
	return tools;
}

static jv
convert_request(jv body)
{
	jv given = fz_json_array(body, "messages"), messages = jv_array();
	/* The next request repeats all of an agent's messages, and all but the last of others. */
	int shared_end = jv_array_length(jv_copy(given)) - 1 - !fz_json_has(body, "tools");

	jv_array_foreach (given, i, message) {
		if (is(message, "role", "system"))
			fz_json_set(&body, "system", mark_for_cache(blocks_of(message)));
		else
			messages = add_message(messages, message, i == shared_end);
		jv_free(message);
	}
	jv_free(given);
	fz_json_set(&body, "messages", messages);
	if (fz_json_has(body, "temperature"))
		fz_json_set(&body, "temperature",
		            jv_number(fmin(fz_json_number(body, "temperature", 1), 1)));
	if (fz_json_has(body, "tools"))
		fz_json_set(&body, "tools", tools_of(body));
	if (fz_json_has(body, "response_format")) {
		jv schema = fz_json(body, "response_format.json_schema.schema");

		fz_json_set(&body, "output_config",
		            JV_OBJECT(jv_string("format"), typed("json_schema", "schema", schema)));
	}
	return jv_object_delete(body, jv_string("response_format"));
}

static jv
message_of(jv body)
{
	jv given = fz_json_array(body, "content");
	jv blocks = jv_array(), content = jv_string(""), calls = jv_array();

	jv_array_foreach (given, i, block) {
		if (jv_get_kind(block) == JV_KIND_OBJECT)
			blocks = jv_array_append(blocks, jv_copy(block));
		if (is(block, "type", "text") && fz_json_string(block, "text")) {
			content = jv_string_concat(content, fz_json(block, "text"));
		} else if (is(block, "type", "tool_use")) {
			jv call = typed("function", "id", fz_json(block, "id"));

			fz_json_set(&call, "function",
			            JV_OBJECT(jv_string("name"), fz_json(block, "name"),
			                      jv_string("arguments"),
			                      jv_dump_string(fz_json(block, "input"), 0)));
			calls = jv_array_append(calls, call);
		}
		jv_free(block);
	}
	jv_free(given);
	return JV_OBJECT(jv_string("role"), jv_string("assistant"), jv_string("content"), content,
	                 jv_string("tool_calls"), calls, jv_string("anthropic_content"), blocks);
}

static jv
usage_of(jv body)
{
	double read = fz_json_number(body, "usage.cache_read_input_tokens", 0);
	double written = fz_json_number(body, "usage.cache_creation_input_tokens", 0);
	jv details = JV_OBJECT(jv_string("cached_tokens"), jv_number(read),
	                       jv_string("cache_write_tokens"), jv_number(written));

	return JV_OBJECT(jv_string("prompt_tokens"),
	                 jv_number(fz_json_number(body, "usage.input_tokens", 0) + read + written),
	                 jv_string("completion_tokens"), fz_json(body, "usage.output_tokens"),
	                 jv_string("prompt_tokens_details"), details);
}

static jv
convert_reply(jv body)
{
	if (!fz_json_has(body, "content"))
		return body;

	bool cut_off = is(body, "stop_reason", "max_tokens") ||
	               is(body, "stop_reason", "model_context_window_exceeded");
	const char *finish = is(body, "stop_reason", "refusal") ? "content_filter"
	                     : cut_off                          ? "length"
	                                                        : "stop";
	jv choice = JV_OBJECT(jv_string("message"), message_of(body), jv_string("finish_reason"),
	                      jv_string(finish));
	jv reply = JV_OBJECT(jv_string("choices"), JV_ARRAY(choice), jv_string("usage"),
	                     usage_of(body));

	jv_free(body);
	return reply;
}

const struct fz_dialect fz_anthropic = {
	.paths = { "/messages" },
	.key_header = "x-api-key: ",
	.extra_header = "anthropic-version: 2023-06-01",
	.request = convert_request,
	.reply = convert_reply,
};
