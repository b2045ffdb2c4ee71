/* Anthropic's Messages API, to and from OpenAI's form. */
#include "model/private.h"

#include <math.h>

static jv
blocks_of(jv message)
{
	const char *content = fz_json_string(message, "content");

	/* Thinking has to return exactly as it came. */
	if (fz_json_has(message, "anthropic_content.0"))
		return fz_json_array(message, "anthropic_content");
	if (fz_json_is(message, "role", "tool"))
		return fz_pack("[{type: tool_result, tool_use_id: %v, content: %v}]",
		               fz_json(message, "tool_call_id"), fz_json(message, "content"));
	/* An empty text is refused. */
	return fz_pack("[{type: text, text: %s}]", content && *content ? content : ".");
}

/* Asks the provider to cache the request up to the last of these blocks. */
static jv
mark_for_cache(jv blocks)
{
	int last = jv_array_length(jv_copy(blocks)) - 1;
	jv block = jv_array_get(jv_copy(blocks), last);

	fz_json_set(&block, "cache_control", fz_pack("{type: ephemeral}"));
	return jv_array_set(blocks, last, block);
}

/* Neighbours of one role become one message, as the results of parallel tool calls must. */
static jv
add_message(jv messages, jv message, bool cached)
{
	const char *role = fz_json_is(message, "role", "assistant") ? "assistant" : "user";
	int at = jv_array_length(jv_copy(messages));
	jv blocks = blocks_of(message), last = jv_array_get(jv_copy(messages), at - 1);

	if (cached)
		blocks = mark_for_cache(blocks);
	if (at && fz_json_is(last, "role", role)) {
		blocks = jv_array_concat(fz_json_array(last, "content"), blocks);
		at--;
	}
	jv_free(last);
	return jv_array_set(messages, at, fz_pack("{role: %s, content: %v}", role, blocks));
}

static jv
tools_of(jv body)
{
	jv tools = jv_array();

	FZ_EACH (tool, body, "tools")
		tools = jv_array_append(tools,
		                        fz_pack("{name: %v, description: %s, input_schema: %v}",
		                                fz_json(tool.json, "function.name"),
		                                fz_json_or(tool.json, "function.description", ""),
		                                fz_json(tool.json, "function.parameters")));
	return tools;
}

static jv
convert_request(jv body)
{
	jv messages = jv_array();
	/* The next request repeats all of an agent's messages, and all but the last of others. */
	int shared_end =
		jv_array_length(fz_json_array(body, "messages")) - 1 - !fz_json_has(body, "tools");

	FZ_EACH (message, body, "messages") {
		if (fz_json_is(message.json, "role", "system"))
			fz_json_set(&body, "system", mark_for_cache(blocks_of(message.json)));
		else
			messages = add_message(messages, message.json, message.index == shared_end);
	}
	fz_json_set(&body, "messages", messages);
	if (fz_json_has(body, "temperature"))
		fz_json_set(&body, "temperature",
		            jv_number(fmin(fz_json_number(body, "temperature", 1), 1)));
	if (fz_json_has(body, "tools"))
		fz_json_set(&body, "tools", tools_of(body));
	if (fz_json_has(body, "response_format"))
		fz_json_set(&body, "output_config",
		            fz_pack("{format: {type: json_schema, schema: %v}}",
		                    fz_json(body, "response_format.json_schema.schema")));
	return jv_object_delete(body, jv_string("response_format"));
}

static char *
refusal_in(jv body)
{
	if (!fz_json_is(body, "stop_reason", "refusal"))
		return NULL;
	return fz_format("[%s] %s", fz_json_or(body, "stop_details.category", "no category"),
	                 fz_json_or(body, "stop_details.explanation", ""));
}

static jv
message_of(jv body)
{
	static const char call[] = "{type: function, id: %v, function: {name: %v, arguments: %v}}";
	jv blocks = jv_array(), content = jv_string(""), calls = jv_array();

	FZ_EACH (item, body, "content") {
		jv block = item.json;

		if (jv_get_kind(block) == JV_KIND_OBJECT)
			blocks = jv_array_append(blocks, jv_copy(block));
		if (fz_json_is(block, "type", "text") && fz_json_string(block, "text"))
			content = jv_string_concat(content, fz_json(block, "text"));
		else if (fz_json_is(block, "type", "tool_use"))
			calls = jv_array_append(
				calls, fz_pack(call, fz_json(block, "id"), fz_json(block, "name"),
			                       jv_dump_string(fz_json(block, "input"), 0)));
	}
	return fz_pack(
		"{role: assistant, content: %v, tool_calls: %v, anthropic_content: %v, refusal: %t}",
		content, calls, blocks, refusal_in(body));
}

static jv
usage_of(jv body)
{
	double read = fz_json_number(body, "usage.cache_read_input_tokens", 0);
	double written = fz_json_number(body, "usage.cache_creation_input_tokens", 0);

	return fz_pack("{prompt_tokens: %f, completion_tokens: %v, "
	               "prompt_tokens_details: {cached_tokens: %f, cache_write_tokens: %f}}",
	               fz_json_number(body, "usage.input_tokens", 0) + read + written,
	               fz_json(body, "usage.output_tokens"), read, written);
}

static jv
convert_reply(jv body)
{
	if (!fz_json_has(body, "content"))
		return body;

	bool cut_off = fz_json_is(body, "stop_reason", "max_tokens") ||
	               fz_json_is(body, "stop_reason", "model_context_window_exceeded");
	const char *finish = fz_json_is(body, "stop_reason", "refusal") ? "content_filter"
	                     : cut_off                                  ? "length"
	                     : fz_json_is(body, "stop_reason", "schema_enforcement_failed")
	                             ? "error"
	                             : "stop";
	jv reply = fz_pack("{choices: [{message: %v, finish_reason: %s}], usage: %v}",
	                   message_of(body), finish, usage_of(body));

	jv_free(body);
	return reply;
}

/* Sets the members of `changes` that are not null. */
static jv
update(jv object, jv changes)
{
	if (jv_get_kind(changes) != JV_KIND_OBJECT)
		return object;
	jv_object_foreach (changes, key, value) {
		if (jv_get_kind(value) == JV_KIND_NULL)
			jv_free(key);
		else
			object = jv_object_set(object, key, value);
	}
	return object;
}

/* The block that the event at `start` opens, with the pieces that follow it. */
static jv
join_block(jv events, struct fz_item start)
{
	static const char *const members[] = { "text", "thinking", "signature", "partial_json" };
	jv block = update(jv_object(), fz_peek(start.json, "content_block"));

	for (size_t i = 0; i < FZ_COUNT(members); i++) {
		struct fz_buf text = { 0 };

		FZ_EACH (event, events, "")
			if (fz_json_number(event.json, "index", -1) ==
			    fz_json_number(start.json, "index", 0))
				fz_buf_puts(&text, fz_json_or(fz_peek(event.json, "delta"),
				                              members[i], ""));
		bool is_input = !strcmp(members[i], "partial_json");
		jv value =
			is_input ? fz_buf_parse(&text) : fz_json_text(fz_buf_text(&text), text.len);

		if (text.len && jv_is_valid(value))
			fz_json_set(&block, is_input ? "input" : members[i], jv_copy(value));
		jv_free(value);
		fz_buf_free(&text);
	}
	return block;
}

static jv
join_stream(jv events)
{
	jv message = jv_object(), usage = jv_object(), blocks = jv_array();
	const char *error = "the reply broke off";

	FZ_EACH (event, events, "") {
		usage = update(usage, fz_peek(event.json, "message.usage"));
		usage = update(usage, fz_peek(event.json, "usage"));
		if (fz_json_is(event.json, "type", "content_block_start"))
			blocks = jv_array_append(blocks, join_block(events, event));
		else if (fz_json_is(event.json, "type", "message_delta"))
			message = update(message, fz_peek(event.json, "delta"));
		else if (fz_json_is(event.json, "type", "message_stop"))
			error = NULL;
		error = fz_json_or(event.json, "error.message", error);
	}
	message = jv_object_merge(message, fz_pack("{content: %v, usage: %v}", blocks, usage));
	if (!error)
		return message;
	jv_free(message);
	return fz_pack("{error: {message: %s, midway: true}}", error);
}

const struct fz_dialect fz_anthropic = {
	.paths = { "/messages" },
	.key_header = "x-api-key: ",
	.extra_header = "anthropic-version: 2023-06-01",
	.request = convert_request,
	.reply = convert_reply,
	.join = join_stream,
};
