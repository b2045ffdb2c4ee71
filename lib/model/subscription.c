/*
 * The claude and codex providers: a coding agent's program, used as a plain model.
 *
 * Prompts quote strangers' text, so the commands in subscriptions.json leave the agent no way to
 * act. That takes more than its switches for tools. Claude would attach any file named after an @.
 * Codex takes tools from its catalog of models, and starts the user's MCP servers unless each is
 * turned off by name.
 */
#include "core/pattern.h"
#include "model/private.h"
#include "process/process.h"

#include <unistd.h>

FZ_INCLUDE_TEXT(fz_subscriptions, "lib/model/subscriptions.json");

static jv settings;
static struct fz_buf servers; /* as members of a TOML table */
static int catalog;

static fz_strings
words_at(const char *name)
{
	fz_strings words = { 0 };

	FZ_EACH (word, settings, name)
		FZ_PUSH(words, fz_format("%s", word.text));
	FZ_PUSH(words, NULL);
	return words;
}

static void
find_servers(const char *program)
{
	fz_strings words = words_at("list_servers");
	int output = fz_memory_file("", 0), errors = fz_memory_file("", 0);
	struct fz_buf text = { 0 };
	pid_t pid = fz_launch(&(struct fz_launch){
		.argv = (const char **)words.at, .folder = "/", .out = output, .err = errors });
	bool failed = pid < 0 || fz_wait(pid);

	lseek(failed ? errors : output, 0, SEEK_SET);
	fz_read_fd(&text, failed ? errors : output);
	jv list = fz_buf_parse(&text);

	if (failed || jv_get_kind(list) != JV_KIND_ARRAY)
		fz_die("check that %s is installed and up to date: %s", program,
		       fz_buf_text(&text));
	FZ_EACH (server, list, "") {
		fz_buf_puts(&servers, server.index ? "," : "");
		fz_buf_dump(&servers, fz_peek(server.json, "name"));
		fz_buf_puts(&servers, "={enabled=false}");
	}
	jv_free(list);
	fz_buf_free(&text);
	fz_strings_free(&words);
	close(output);
	close(errors);
}

void
fz_subscription_open(const struct fz_model *model)
{
	jv all = jv_parse(fz_subscriptions);

	settings = fz_json(all, model->provider->name);
	jv_free(all);
	if (fz_json_has(settings, "list_servers"))
		find_servers(model->provider->name);
	if (fz_json_has(settings, "catalog_entry")) {
		jv models = fz_pack("{models: [%v]}",
		                    jv_object_merge(fz_json(settings, "catalog_entry"),
		                                    fz_pack("{slug: %s}", model->short_name)));
		const struct fz_buf *text = fz_dumped(models);

		catalog = fz_memory_file(text->data, text->len);
		jv_free(models);
	}
}

/* Not /dev/fd: the launchers that npm installs pass no descriptors on. */
static void
replace_with_path(struct fz_buf *word, const char *name, int fd)
{
	char path[64];

	snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), fd);
	fz_buf_replace(word, name, path);
}

fz_strings
fz_subscription_command(const struct fz_model *model, jv body, int system)
{
	fz_strings words = words_at("command");
	char *tokens = fz_format("%.0f", fz_reply_limit(body));

	for (char **at = words.at; *at; at++) {
		struct fz_buf word = { 0 };

		fz_buf_puts(&word, *at);
		replace_with_path(&word, "{system}", system);
		replace_with_path(&word, "{catalog}", catalog);
		fz_buf_replace(&word, "{tokens}", tokens);
		fz_buf_replace(&word, "{servers}", fz_buf_text(&servers));
		fz_buf_replace(&word, "{model}", model->short_name);
		free(*at);
		*at = fz_format("%s", fz_buf_text(&word));
		fz_buf_free(&word);
	}
	free(tokens);
	return words;
}

/* An agent takes one message. The tags also keep a leading / from being read as its command. */
const char *
fz_subscription_prompt(struct fz_buf *prompt, jv body)
{
	const char *system = "Do as the user asks.";

	FZ_EACH (message, body, "messages") {
		const char *role = fz_json_or(message.json, "role", "user");
		const char *content = fz_json_or(message.json, "content", "");

		if (!strcmp(role, "system"))
			system = content;
		else
			fz_buf_printf(prompt, "<%s>\n%s\n</%s>\n", role, content, role);
	}
	fz_buf_puts(prompt, "Write the assistant's next message, and no tags around it.\n");
	return system;
}

static jv
failure(double status, const char *message)
{
	return fz_pack("{error: {code: %f, message: %s}}", status, message);
}

/* Claude goes on by itself after a cut-off, so the text may be in several messages. */
jv
fz_read_claude(jv events)
{
	jv blocks = jv_array(), result = jv_null(), notice = jv_null();
	bool by_key = false;

	FZ_EACH (event, events, "") {
		if (fz_json_is(event.json, "type", "result"))
			result = event.json;
		else if (fz_json_is(event.json, "subtype", "init"))
			by_key =
				strcmp(fz_json_or(event.json, "apiKeySource", "none"), "none") != 0;
		else if (fz_json_is(event.json, "message.model", "<synthetic>"))
			notice = event.json;
		else if (fz_json_is(event.json, "type", "assistant"))
			blocks = jv_array_concat(blocks,
			                         fz_json_array(event.json, "message.content"));
	}
	bool cut_off = fz_json_is(notice, "error", "max_output_tokens");
	bool refused = fz_json_is(result, "stop_reason", "refusal");

	if (!fz_json_has(result, "type")) {
		jv_free(blocks);
		return jv_invalid();
	}
	jv reply = fz_anthropic.reply(
		fz_pack("{content: %v, stop_reason: %s, stop_details: %v, usage: %v}", blocks,
	                cut_off ? "max_tokens" : fz_json_string(result, "stop_reason"),
	                fz_json(notice, "message.stop_details"), fz_json(result, "usage")));

	if (by_key)
		reply = jv_object_merge_recursive(
			reply, fz_pack("{usage: {cost: %v}}", fz_json(result, "total_cost_usd")));
	if (!fz_json_true(result, "is_error") || cut_off || refused)
		return reply;
	double status = fz_json_is(notice, "error", "authentication_failed") ? 401
	                : fz_json_has(notice, "error")                       ? 500
	                                                                     : 400;

	return jv_object_merge(
		reply, failure(fz_json_number(result, "api_error_status", status),
	                       fz_json_or(result, "result", fz_json_or(result, "subtype", ""))));
}

jv
fz_read_codex(jv events)
{
	FZ_PATTERN(status, "status:? (\\d{3})");
	const char *text = NULL;
	jv end = jv_null();
	struct fz_match match;

	FZ_EACH (event, events, "") {
		if (fz_json_is(event.json, "item.type", "agent_message"))
			text = fz_json_string(event.json, "item.text");
		else if (fz_json_is(event.json, "type", "turn.completed") ||
		         fz_json_is(event.json, "type", "turn.failed"))
			end = event.json;
	}
	const char *error = fz_json_string(end, "error.message");

	if (!fz_json_has(end, "type"))
		return jv_invalid();
	if (error && !strstr(error, "max_output_tokens"))
		return failure(fz_matches(&status, fz_span_of(error), &match)
		                       ? strtod(match.group[1].at, NULL)
		                       : 400,
		               error);
	/* Of a refusal, Codex shows nothing. */
	return fz_pack("{choices: [{message: {role: assistant, content: %s}, finish_reason: %s}], "
	               "usage: {prompt_tokens: %v, completion_tokens: %v, "
	               "prompt_tokens_details: {cached_tokens: %v, cache_write_tokens: %v}}}",
	               text,
	               error  ? "length"
	               : text ? "stop"
	                      : "content_filter",
	               fz_json(end, "usage.input_tokens"), fz_json(end, "usage.output_tokens"),
	               fz_json(end, "usage.cached_input_tokens"),
	               fz_json(end, "usage.cache_write_input_tokens"));
}
