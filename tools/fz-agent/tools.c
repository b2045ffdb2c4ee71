/* The tools: telling a model about them, and carrying out its calls. */
#include "agent.h"

FZ_PROMPT(agent_tools);

enum { MOST_CALLS = 16, MOST_OBJECT_BYTES = 1 << 20 };

static const struct tool {
	const char *name;
	void (*use)(struct call *call);
	const char *needs; /* the argument that it cannot do without */
	bool reads_source;
} tools[] = {
	{ "run", try_program, "code", false }, { "report", try_report, "code", false },
	{ "list", source_list, NULL, true },   { "search", source_search, "text", true },
	{ "read", source_show, "path", true },
};

static size_t
tool_count(void)
{
	size_t count = 0;

	while (count < FZ_COUNT(tools) && (plan.source || !tools[count].reads_source))
		count++;
	return count;
}

/* Lends the `description` and `arguments` (as JSON schemas) that the prompt file gives a tool. */
static jv
definition(const char *name)
{
	static jv all;

	if (!jv_is_valid(all)) {
		char *text = fz_render(&prompt_agent_tools, jv_object());

		all = jv_parse(text);
		free(text);
	}
	jv one = fz_peek(all, name);

	if (!fz_json_string(one, "description") ||
	    jv_get_kind(fz_peek(one, "arguments")) != JV_KIND_OBJECT)
		fz_die("agent_tools.txt: expected JSON with a description and arguments for %s",
		       name);
	return one;
}

/* Takes the properties. Strict servers want every one of them required. */
static jv
object_schema(jv properties)
{
	jv names = jv_keys_unsorted(jv_copy(properties));

	return fz_pack("{type: object, properties: %v, required: %v}", properties, names);
}

static jv
closed_schema(jv properties)
{
	return jv_object_set(object_schema(properties), jv_string("additionalProperties"),
	                     jv_false());
}

jv
tools_native(void)
{
	jv all = jv_array();

	for (size_t i = 0; i < tool_count(); i++) {
		jv tool = definition(tools[i].name);
		jv native = fz_pack(
			"{type: function, function: {name: %s, description: %v, parameters: %v}}",
			tools[i].name, fz_json(tool, "description"),
			object_schema(fz_json(tool, "arguments")));

		all = jv_array_append(all, native);
	}
	return all;
}

static jv
call_schema(const char *name, jv arguments)
{
	jv tool = fz_pack("{tool: {type: string, enum: [%s]}}", name);

	return closed_schema(jv_object_merge(tool, arguments));
}

/* The choice is one level down, because the top of a strict schema must be a plain object. */
jv
tools_schema(void)
{
	jv choices = jv_array();

	for (size_t i = 0; i < tool_count(); i++) {
		jv arguments = fz_json(definition(tools[i].name), "arguments");

		choices = jv_array_append(choices, call_schema(tools[i].name, arguments));
	}
	choices = jv_array_append(choices, call_schema("stop", jv_object()));
	return closed_schema(fz_pack("{call: {anyOf: %v}}", choices));
}

static void
describe(struct fz_buf *text, const char *name)
{
	jv tool = definition(name), arguments = fz_peek(tool, "arguments");

	fz_buf_printf(text, "%s%s: %s", text->len ? "\n" : "", name,
	              fz_json_string(tool, "description"));
	jv_object_foreach (arguments, key, schema) {
		const char *meaning = fz_json_string(schema, "description");

		fz_buf_printf(text, "\n  %s: %s", jv_string_value(key), meaning ? meaning : "");
		jv_free(key);
		jv_free(schema);
	}
}

char *
tools_described(const char *only)
{
	struct fz_buf text = { 0 };

	for (size_t i = 0; i < tool_count(); i++)
		if (!only || !strcmp(only, tools[i].name))
			describe(&text, tools[i].name);
	return text.data;
}

/* Up to the brace that closes the first, or 0. */
static size_t
object_length(const char *text)
{
	size_t depth = 0;
	bool quoted = false;

	for (size_t at = 0; text[at] && at < MOST_OBJECT_BYTES; at++) {
		if (quoted && text[at] == '\\' && text[at + 1])
			at++;
		else if (text[at] == '"')
			quoted = !quoted;
		else if (!quoted && text[at] == '{')
			depth++;
		else if (!quoted && text[at] == '}' && !--depth)
			return at + 1;
		if (depth > 64)
			break;
	}
	return 0;
}

jv
next_object(const char **text)
{
	for (const char *at = *text; (at = strchr(at, '{')); at++) {
		size_t len = at[1 + strspn(at + 1, " \t\r\n")] == '"' ? object_length(at) : 0;
		jv object = len ? jv_parse_sized(at, (int)len) : jv_invalid();

		if (jv_is_valid(object)) {
			*text = at + len;
			return object;
		}
		jv_free(object);
	}
	return jv_invalid();
}

const char *
argument(const struct call *call, const char *name)
{
	const char *value = fz_json_string(call->arguments, name);

	return value ? value : "";
}

/* A program is the same whatever is said about it, but a report may be corrected. */
static bool
is_repeat(const struct call *call, const struct tool *tool)
{
	struct fz_map *seen = tool->reads_source ? &call->agent->looked : &call->agent->tried;
	struct fz_buf key = { 0 };

	fz_buf_puts(&key, tool->name);
	fz_buf_dump(&key, fz_peek(call->arguments, tool->use == try_program ? "code" : ""));
	bool repeat = (*fz_map_at(seen, key.data, key.len))++;
	fz_buf_free(&key);
	return repeat;
}

void
make_call(struct agent *agent, jv id, const char *name, jv arguments)
{
	struct call *call = fz_alloc(1, sizeof *call);
	const struct tool *tool = NULL;

	*call = (struct call){ .agent = agent, .id = id, .arguments = arguments };
	FZ_PUSH(agent->calls, call);
	for (size_t i = 0; i < tool_count(); i++)
		if (!strcmp(tools[i].name, name))
			tool = &tools[i];

	if (!tool) {
		fz_buf_puts(&call->answer, "Error: no such tool. There are:");
		for (size_t i = 0; i < tool_count(); i++)
			fz_buf_printf(&call->answer, " %s", tools[i].name);
	} else if (plan.model && agent->calls.len > MOST_CALLS) {
		fz_buf_printf(&call->answer, "Error: at most %d calls at once.", MOST_CALLS);
	} else if (jv_get_kind(arguments) != JV_KIND_OBJECT) {
		fz_buf_puts(&call->answer, "Error: the arguments are not a JSON object.");
	} else if (tool->needs && !*argument(call, tool->needs)) {
		fz_buf_printf(&call->answer, "Error: \"%s\" must be a string, and not empty.",
		              tool->needs);
	} else if (is_repeat(call, tool)) {
		fz_buf_puts(&call->answer, "Error: you did this before. Try something else.");
	} else {
		agent->progressed = true;
		tool->use(call);
	}
}
