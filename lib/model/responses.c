/* OpenAI's Responses API, to and from the form of its chat API. */
#include "model/private.h"

static jv
items_of(jv message)
{
	static const char call[] = "{type: function_call, call_id: %v, name: %v, arguments: %v}";
	const char *content = fz_json_or(message, "content", "");
	jv items = jv_array();

	/* Reasoning has to return exactly as it came, with the calls that followed it. */
	if (fz_json_has(message, "openai_output.0"))
		return jv_array_concat(items, fz_json_array(message, "openai_output"));
	if (fz_json_is(message, "role", "tool"))
		return jv_array_append(
			items, fz_pack("{type: function_call_output, call_id: %v, output: %s}",
		                       fz_json(message, "tool_call_id"), content));
	if (*content)
		fz_add_message(&items, fz_json_or(message, "role", "user"), content);
	FZ_EACH (made, message, "tool_calls")
		items = jv_array_append(items, fz_pack(call, fz_json(made.json, "id"),
		                                       fz_json(made.json, "function.name"),
		                                       fz_json(made.json, "function.arguments")));
	return items;
}

static jv
convert_request(jv body)
{
	static const char *const replaced[] = { "messages", "max_tokens", "max_completion_tokens",
		                                "reasoning_effort", "response_format" };
	jv input = jv_array(), tools = jv_array();

	FZ_EACH (message, body, "messages")
		input = jv_array_concat(input, items_of(message.json));
	FZ_EACH (tool, body, "tools")
		tools = jv_array_append(tools,
		                        jv_object_merge(fz_pack("{type: function, strict: false}"),
		                                        fz_json(tool.json, "function")));
	/* Nothing stays on the server, so the reasoning comes back to us, encrypted. */
	body = jv_object_merge(body, fz_pack("{input: %v, tools: %v, store: false, include: [%s]}",
	                                     input, tools, "reasoning.encrypted_content"));
	if (fz_reply_limit(body) > 0)
		fz_json_set(&body, "max_output_tokens", jv_number(fz_reply_limit(body)));
	if (fz_json_has(body, "reasoning_effort"))
		fz_json_set(&body, "reasoning",
		            fz_pack("{effort: %v}", fz_json(body, "reasoning_effort")));
	if (fz_json_has(body, "response_format"))
		fz_json_set(&body, "text",
		            fz_pack("{format: {type: json_schema, name: reply, strict: true, "
		                    "schema: %v}}",
		                    fz_json(body, "response_format.json_schema.schema")));
	for (size_t i = 0; i < FZ_COUNT(replaced); i++)
		body = jv_object_delete(body, jv_string(replaced[i]));
	return body;
}

static jv
message_of(jv body)
{
	static const char call[] = "{type: function, id: %v, function: {name: %v, arguments: %v}}";
	jv content = jv_string(""), calls = jv_array();
	const char *refusal = NULL;

	FZ_EACH (item, body, "output") {
		if (fz_json_is(item.json, "type", "function_call"))
			calls = jv_array_append(calls, fz_pack(call, fz_json(item.json, "call_id"),
			                                       fz_json(item.json, "name"),
			                                       fz_json(item.json, "arguments")));
		FZ_EACH (part, item.json, "content") {
			if (fz_json_is(part.json, "type", "output_text"))
				content = jv_string_append_str(content,
				                               fz_json_or(part.json, "text", ""));
			refusal = fz_json_or(part.json, "refusal", refusal);
		}
	}
	return fz_pack(
		"{role: assistant, content: %v, refusal: %s, tool_calls: %v, openai_output: %v}",
		content, refusal, calls, fz_json_array(body, "output"));
}

static jv
convert_reply(jv body)
{
	if (!fz_json_has(body, "output"))
		return body;

	const char *finish = fz_json_is(body, "incomplete_details.reason", "content_filter")
	                             ? "content_filter"
	                     : fz_json_is(body, "status", "incomplete") ? "length"
	                                                                : "stop";
	jv reply =
		fz_pack("{choices: [{message: %v, finish_reason: %s}], error: %v, usage: "
	                "{prompt_tokens: %v, completion_tokens: %v, prompt_tokens_details: %v}}",
	                message_of(body), finish, fz_json(body, "error"),
	                fz_json(body, "usage.input_tokens"), fz_json(body, "usage.output_tokens"),
	                fz_json(body, "usage.input_tokens_details"));

	jv_free(body);
	return reply;
}

const struct fz_dialect fz_responses = {
	.paths = { "/responses" },
	.key_header = "Authorization: Bearer ",
	.request = convert_request,
	.reply = convert_reply,
};
