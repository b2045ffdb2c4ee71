/* An agent as a conversation with a model, in native tool calls or in JSON. */
#include "agent.h"

FZ_PROMPT(agent);
FZ_PROMPT(agent_json);

enum {
	MOST_REPLY_TOKENS = 4096,
	MOST_TASK_TOKENS = 8000,
	MOST_ANSWER_TOKENS = 5000,
	LEAST_ROOM = 300,
	MESSAGE_TOKENS = 8, /* what a chat template puts around a message */
	MOST_IDLE_TURNS = 3,
};

#define tokens_in(value) fz_estimate_tokens(fz_dumped(value)->data)

static enum { UNTESTED, NATIVE, JSON } calling;
static char *instructions[2]; /* by `native` */
static bool capable;
static size_t room; /* tokens for the task and the turns */

static void
choose_calling(void)
{
	bool text_only = !fz_model_takes_tools(plan.model);

	if (!strcmp(plan.calling, "auto"))
		calling = text_only ? JSON : UNTESTED;
	else if (!strcmp(plan.calling, "json"))
		calling = JSON;
	else if (!strcmp(plan.calling, "native"))
		calling = NATIVE;
	else
		fz_die("--tools %s: expected native, json or auto", plan.calling);
	if (calling == NATIVE && text_only)
		fz_die("%s has no native tool calls; use --tools json", fz_model_name(plan.model));
}

static void
write_instructions(void)
{
	jv values = briefing(capable);
	char *json = fz_render(&prompt_agent_json,
	                       fz_pack("{tools: %s, several: %s}", toolbox.text.data,
	                               capable ? "and their results come in that order" : NULL));

	instructions[true] = fz_render(&prompt_agent, jv_copy(values));
	instructions[false] =
		fz_render(&prompt_agent, jv_object_merge(values, fz_pack("{calling: %t}", json)));
}

size_t
open_model(void)
{
	if (!(plan.model = fz_model_open(FZ_CHAT)))
		fz_die("agents need a model: give -m or $FZ_MODEL, or --source with --agent-command");
	choose_calling();
	tools_open();

	size_t context = fz_model_context(plan.model);

	capable = fz_is_capable(fz_model_name(plan.model), context);
	write_instructions();
	if (!plan.reply_tokens)
		plan.reply_tokens = (int64_t)FZ_MIN(context / 8, MOST_REPLY_TOKENS);
	size_t fixed = fz_estimate_tokens(instructions[false]);

	if (calling != JSON)
		fixed = FZ_MAX(fixed,
		               fz_estimate_tokens(instructions[true]) + tokens_in(toolbox.native));
	fixed += plan.reply_tokens + 2 * (size_t)MESSAGE_TOKENS;
	if (fixed + LEAST_ROOM > context)
		fz_die("the instructions, primer and reply need about %zu tokens, and the context has "
		       "%zu; give the model's real --context, or a shorter --primer",
		       fixed + LEAST_ROOM, context);
	room = context - fixed;
	return FZ_MIN(room / 3, MOST_TASK_TOKENS);
}

/* Gives the tool call as it can be sent back: servers refuse their own broken arguments. */
static jv
take_native_call(struct agent *agent, jv given, int index)
{
	const char *quoted = fz_json_string(given, "function.arguments");
	const char *name = fz_json_string(given, "function.name");
	jv arguments = quoted ? jv_parse(quoted) : fz_json(given, "function.arguments");
	jv call = jv_get_kind(given) == JV_KIND_OBJECT ? jv_copy(given) : jv_object();
	jv text = jv_get_kind(arguments) == JV_KIND_OBJECT ? jv_dump_string(jv_copy(arguments), 0)
	                                                   : jv_string("{}");

	if (!*fz_json_or(given, "id", ""))
		fz_json_set(&call, "id", jv_string_fmt("call_%d_%d", agent->turns, index));
	fz_json_set(&call, "type", jv_string("function"));
	name = name && *name ? name : "unnamed";
	fz_json_set(&call, "function", fz_pack("{name: %s, arguments: %v}", name, text));
	make_call(agent, fz_json(call, "id"), name, arguments);
	return call;
}

/* A small model that goes on after its call only imagines the result, so one call is taken. */
static void
take_text(struct agent *agent, const struct fz_reply *reply)
{
	const char *rest = agent->native ? "" : reply->text;
	bool stops = agent->native && !reply->cut_off;

	agent->reply = fz_pack("{role: assistant, content: %s}", reply->text);
	for (jv whole; jv_is_valid(whole = next_object(&rest)); jv_free(whole)) {
		jv call = fz_peek(whole, fz_json_has(whole, "call") ? "call" : "");
		const char *tool = fz_json_string(call, "tool");

		if (tool && !strcmp(tool, "stop"))
			stops = !agent->calls.len;
		else if (tool)
			make_call(agent, jv_null(), tool, jv_copy(call));
		rest = capable ? rest : "";
	}
	if (stops && agent->programs)
		agent->ending = "it had nothing more to try";
}

/* Some servers refuse tools that their model lacks, and others quietly leave them out. */
static bool
falls_back(struct agent *agent, const struct fz_reply *reply)
{
	bool lacks_tools = reply->error ? strcasestr(reply->error, "tool") != NULL
	                                : !fz_json_has(reply->message, "tool_calls.0");

	if (calling == UNTESTED && !reply->error && !lacks_tools)
		calling = NATIVE;
	if (!agent->native || agent->turns > 1 || calling == NATIVE || !lacks_tools)
		return false;
	if (calling == UNTESTED)
		fz_notice("%s made no native tool call, so agents will write JSON",
		          fz_model_name(plan.model));
	calling = JSON;
	agent->turns = 0;
	return true;
}

static void
on_reply(const struct fz_reply *reply, void *data)
{
	struct agent *agent = data;

	agent->waiting--;
	if (!reply->refused && falls_back(agent, reply))
		return;
	if (reply->error) {
		if (!fz_model_stopped(plan.model) && !fz_records_muted())
			fz_warn_once(NULL, reply->error);
		agent_say(agent, "error", reply->error);
		agent->ending = "the model gave no answer";
		return;
	}
	if (agent->native && fz_json_has(reply->message, "tool_calls.0")) {
		jv calls = jv_array();

		FZ_EACH (call, reply->message, "tool_calls")
			calls = jv_array_append(calls,
			                        take_native_call(agent, call.json, call.index));
		agent->reply = jv_object_merge(jv_copy(reply->message),
		                               fz_pack("{tool_calls: %v, role: assistant}", calls));
	} else {
		take_text(agent, reply);
	}
	agent->cut_off = reply->cut_off;
}

static jv
answer_to(const struct call *call, size_t number, size_t tokens)
{
	char *start = fz_excerpt(fz_buf_text(&call->answer), call->answer.len, tokens);
	bool cut = strlen(start) < call->answer.len;
	bool numbered = !call->agent->native && call->agent->calls.len > 1;
	jv content = numbered ? jv_string_fmt("Result %zu: %s", number, start) : jv_string(start);

	content = jv_string_append_str(content, cut ? "\n[the rest is left out]" : "");
	free(start);
	if (!call->agent->native)
		return fz_pack("{role: user, content: %v}", content);
	return fz_pack("{role: tool, tool_call_id: %v, content: %v}", jv_copy(call->id), content);
}

static void
remember_turn(struct agent *agent)
{
	jv turn = JV_ARRAY(agent->reply);

	agent->reply = jv_null();
	for (size_t i = 0; i < agent->calls.len; i++)
		turn = jv_array_append(
			turn, answer_to(agent->calls.at[i], i + 1,
		                        FZ_MIN(room / 4 / agent->calls.len, MOST_ANSWER_TOKENS)));
	if (!agent->ending && agent->cut_off && !agent->progressed)
		fz_add_message(&turn, "user",
		               "That reply was too long, and was cut off. Be brief.");
	else if (!agent->ending && !agent->calls.len)
		fz_add_message(&turn, "user", "Call a tool: run a program that tests the topic.");
	FZ_EACH (message, turn, "")
		agent_note(agent, message.json);
	agent->history = jv_array_append(agent->history, turn);
	agent->idle_turns = agent->progressed ? 0 : agent->idle_turns + 1;
	agent_end_turn(agent);
}

/* Forgets the oldest turns. Half go at once, since each change spoils a provider's cache. */
static bool
fit_context(struct agent *agent)
{
	size_t task = fz_estimate_tokens(agent->task);

	while (task + tokens_in(agent->history) > room) {
		int turns = jv_array_length(jv_copy(agent->history));

		if (turns <= 1)
			return false;
		agent->history = jv_array_slice(agent->history, turns / 2, turns);
		fz_map_free(&agent->looked);
	}
	return true;
}

static void
ask(struct agent *agent)
{
	jv messages = fz_pack("[{role: user, content: %s}]", agent->task);

	if (!agent->turns++) {
		agent->native = calling != JSON;
		agent_say(agent, "system", instructions[agent->native]);
		agent_say(agent, "user", agent->task);
	}
	jv_array_foreach (agent->history, i, turn)
		messages = jv_array_concat(messages, turn);
	agent->waiting++;
	fz_ask(plan.model,
	       &(struct fz_call){
		       .system = instructions[agent->native],
		       .messages = &messages,
		       .max_tokens = (int)plan.reply_tokens,
		       .temperature = 0.8,
		       .tools = agent->native ? &toolbox.native : NULL,
		       .schema = agent->native ? NULL : &toolbox.schema,
		       .sample = fz_hash64((int64_t[]){ plan.seed, (int64_t)agent->number },
	                                   2 * sizeof(int64_t)),
		       .topic = agent->topic,
		       .strategy = plan.strategy,
	       },
	       on_reply, agent);
	jv_free(messages);
}

static const char *
reached_limit(struct agent *agent)
{
	if (agent->idle_turns >= MOST_IDLE_TURNS)
		return "it did nothing new";
	if (agent->turns >= plan.turns)
		return "its turns were used up";
	if (fz_now() >= plan.deadline)
		return "the time was up";
	return fit_context(agent) ? NULL : "one turn filled the context";
}

bool
advance_model(struct agent *agent)
{
	if (jv_get_kind(agent->reply) != JV_KIND_NULL)
		remember_turn(agent);
	if (!agent->ending)
		agent->ending = reached_limit(agent);
	if (!agent->ending)
		ask(agent);
	return !agent->ending;
}
