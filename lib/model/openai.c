/* OpenAI's wire format, which most servers speak and the other dialects are turned into. */
#include "core/pattern.h"
#include "model/private.h"

#include <math.h>

const struct fz_dialect fz_openai = {
	.paths = { "/chat/completions", "/completions", "/embeddings" },
	.key_header = "Authorization: Bearer ",
};

void
fz_add_message(jv *messages, const char *role, const char *content)
{
	*messages = jv_array_append(*messages, fz_pack("{role: %s, content: %s}", role, content));
}

static jv
conversation(const struct fz_call *call)
{
	jv messages = jv_array();

	if (call->system && *call->system)
		fz_add_message(&messages, "system", call->system);
	if (call->messages)
		return jv_array_concat(messages, jv_copy(*call->messages));
	fz_add_message(&messages, "user", call->prompt);
	return messages;
}

/* The conversation as one document. An answer is on the next line, or on that of a "Label:". */
static jv
document(const struct fz_call *call)
{
	struct fz_buf all = { 0 };
	jv messages = conversation(call);

	FZ_EACH (message, messages, "") {
		bool asks = fz_json_is(message.json, "role", "user");

		if (all.len && all.data[all.len - 1] == ':')
			fz_buf_putc(&all, ' ');
		fz_buf_puts(&all, fz_json_or(message.json, "content", ""));
		if (!asks || !all.len || all.data[all.len - 1] != ':')
			fz_buf_puts(&all, asks ? "\n" : "\n\n");
	}
	fz_buf_puts(&all, call->opening ? call->opening : "");
	jv_free(messages);
	return fz_pack("%t", all.data);
}

jv
fz_request_body(const struct fz_model *model, const struct fz_call *call, enum fz_route route)
{
	bool chats = route == FZ_ROUTE_CHAT;

	if (route == FZ_ROUTE_EMBED) {
		jv inputs = jv_array();

		for (size_t i = 0; i < call->count; i++) /* servers refuse an empty one */
			inputs = jv_array_append(
				inputs, fz_pack("%s", *call->inputs[i] ? call->inputs[i] : "."));
		return fz_pack("{model: %s, input: %v, encoding_format: base64}", model->short_name,
		               inputs);
	}
	jv body =
		fz_pack("{model: %s, %s: %v, max_tokens: %f, temperature: %f}", model->short_name,
	                chats ? "messages" : "prompt", chats ? conversation(call) : document(call),
	                (double)call->max_tokens, call->temperature);

	if (call->top_p > 0)
		fz_json_set(&body, "top_p", jv_number(call->top_p));
	if (call->stop && !chats)
		fz_json_set(&body, "stop", fz_pack("[%s]", call->stop));
	if (call->tools)
		fz_json_set(&body, "tools", jv_copy(*call->tools));
	if (call->schema)
		fz_json_set(&body, "response_format",
		            fz_pack("{type: json_schema, "
		                    "json_schema: {name: reply, strict: true, schema: %v}}",
		                    jv_copy(*call->schema)));
	return body;
}

bool
fz_shorten_inputs(jv *body)
{
	size_t longest = 0;

	FZ_EACH (input, *body, "input")
		longest = FZ_MAX(longest, strlen(input.text));
	if (longest < 64)
		return false;

	jv shorter = jv_array();
	FZ_EACH (input, *body, "input") {
		size_t len = fz_utf8_prefix(input.text, strlen(input.text), longest * 2 / 3);

		shorter = jv_array_append(shorter, jv_string_sized(input.text, (int)len));
	}
	fz_json_set(body, "input", shorter);
	return true;
}

jv
fz_events_in(const struct fz_buf *text)
{
	jv events = jv_array();

	for (struct fz_span rest = fz_buf_span(text), line; fz_take_line(&rest, &line);) {
		size_t skipped = strncmp(line.at, "data:", 5) ? 0 : 5;
		jv event = jv_parse_sized(line.at + skipped, (int)(line.len - skipped));

		if (jv_get_kind(event) == JV_KIND_OBJECT)
			events = jv_array_append(events, event);
		else
			jv_free(event);
	}
	return events;
}

static double
count(jv body, const char *path)
{
	return fmin(fmax(fz_json_number(body, path, 0), 0), 1e9);
}

struct fz_usage_counts
fz_usage_of(jv body)
{
	double prompt = count(body, "usage.prompt_tokens");
	struct fz_usage_counts usage = {
		.known = prompt > 0 &&
		         (fz_json_has(body, "usage.completion_tokens") ||
		          fz_json_has(body, "usage.total_tokens") || fz_json_has(body, "data")),
		.cache_read = count(body, "usage.prompt_tokens_details.cached_tokens"),
		.cache_write = count(body, "usage.prompt_tokens_details.cache_write_tokens"),
		/* Gemini leaves its thinking out of the first figure. */
		.output = fmax(count(body, "usage.completion_tokens"),
		               count(body, "usage.total_tokens") - prompt),
		.usd = -1,
	};

	usage.input = fmax(prompt - usage.cache_read - usage.cache_write, 0);
	if (fz_json_number(body, "usage.cost", -1) >= 0) {
		usage.usd = count(body, "usage.cost");
		if (fz_json_true(body, "usage.is_byok") || !fz_json_has(body, "usage.is_byok"))
			usage.usd += count(body, "usage.cost_details.upstream_inference_cost");
	}
	return usage;
}

/* Two vectors with one index leave another row empty, and so of the wrong length. */
static bool
read_vectors(jv body, size_t inputs, struct fz_reply *reply)
{
	jv *rows = fz_alloc(inputs, sizeof *rows);
	bool ok = (size_t)jv_array_length(fz_json_array(body, "data")) == inputs;
	struct fz_buf floats = { 0 };

	FZ_EACH (item, body, "data") {
		double index = fz_json_number(item.json, "index", item.index);

		if (index >= 0 && index < (double)inputs)
			rows[(size_t)index] = item.json;
	}
	for (size_t i = 0; ok && i < inputs; i++) {
		const char *packed = fz_json_or(rows[i], "embedding", "");

		ok = fz_buf_unbase64(&floats, packed, strlen(packed));
		FZ_EACH (number, rows[i], "embedding")
			fz_buf_add(&floats, &(float){ (float)fz_json_number(number.json, "", NAN) },
			           sizeof(float));
		reply->dimensions = i ? reply->dimensions : floats.len / sizeof(float);
		ok &= reply->dimensions &&
		      floats.len == (i + 1) * reply->dimensions * sizeof(float);
	}
	reply->vectors = (float *)floats.data;
	for (size_t i = 0; ok && i < inputs * reply->dimensions; i++)
		ok = isfinite(reply->vectors[i]);
	free(rows);
	reply->error = ok ? NULL : "the reply does not hold one vector for each text";
	return ok;
}

/* Some servers leave a reasoning model's thoughts in its reply. */
static const char *
after_thinking(const char *content)
{
	if (strncmp(content + strspn(content, " \n"), "<think>", 7) != 0)
		return content;
	const char *end = strstr(content, "</think>");
	return end ? end + 8 + strspn(end + 8, "\n") : "";
}

bool
fz_read_reply(jv body, size_t inputs, struct fz_reply *reply)
{
	if (inputs)
		return read_vectors(body, inputs, reply);

	jv choice = fz_peek(body, "choices.0");
	const char *content = fz_json_or(choice, "message.content", fz_json_string(choice, "text"));
	bool calls = fz_json_has(choice, "message.tool_calls.0"), sound = true;

	reply->text = content ? after_thinking(content) : "";
	reply->cut_off = fz_json_is(choice, "finish_reason", "length");
	reply->message = fz_json(choice, "message");
	if (*fz_json_or(choice, "message.refusal", "") ||
	    fz_json_is(choice, "finish_reason", "content_filter")) {
		reply->error = fz_refusal(fz_json_or(choice, "message.refusal", ""));
		reply->refused = true;
	} else if (reply->cut_off && !*reply->text && !calls) {
		reply->error = "the model used all its tokens on reasoning, before it answered; "
			       "raise reasoning_tokens, as in fz-models(7)";
	} else if (fz_json_is(choice, "finish_reason", "error")) {
		reply->error = "the provider failed in the middle of the reply";
		sound = false;
	} else if (!content && jv_get_kind(reply->message) != JV_KIND_OBJECT) {
		reply->error = "the reply holds no message";
		sound = false;
	} else if (!content && !calls) { /* or it could not be sent back */
		fz_json_set(&reply->message, "content", jv_string(""));
	}
	return sound;
}
