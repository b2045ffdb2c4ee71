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

struct toolbox toolbox;
static size_t tool_count; /* those that read the source come last, and need one */

/* Takes the properties. Strict servers want every one of them required. */
static jv
object_schema(jv properties, bool closed)
{
	jv names = jv_keys_unsorted(jv_copy(properties));
	jv schema = fz_pack("{type: object, properties: %v, required: %v}", properties, names);

	return closed ? jv_object_merge(schema, fz_pack("{additionalProperties: false}")) : schema;
}

static jv
call_schema(const char *name, jv arguments)
{
	jv tool = fz_pack("{tool: {type: string, enum: [%s]}}", name);

	return object_schema(jv_object_merge(tool, arguments), true);
}

/* The definition has a `description`, and `arguments` as JSON schemas. */
static void
add_tool(const char *name, jv definition)
{
	const char *description = fz_json_string(definition, "description");
	jv arguments = fz_peek(definition, "arguments");

	if (!description || jv_get_kind(arguments) != JV_KIND_OBJECT)
		fz_die("agent_tools.txt: expected JSON with a description and arguments for %s",
		       name);
	jv function = fz_pack("{name: %s, description: %s, parameters: %v}", name, description,
	                      object_schema(jv_copy(arguments), false));

	toolbox.native = jv_array_append(toolbox.native,
	                                 fz_pack("{type: function, function: %v}", function));
	fz_buf_printf(&toolbox.text, "%s%s: %s", toolbox.text.len ? "\n" : "", name, description);
	jv_object_foreach (arguments, key, schema) {
		fz_buf_printf(&toolbox.text, "\n  %s: %s", jv_string_value(key),
		              fz_json_or(schema, "description", ""));
		jv_free(key);
		jv_free(schema);
	}
}

void
tools_open(void)
{
	jv definitions = jv_parse(fz_lasting(fz_render(&prompt_agent_tools, jv_object())));
	jv choices = jv_array();

	toolbox.native = jv_array();
	while (tool_count < FZ_COUNT(tools) && (plan.source || !tools[tool_count].reads_source)) {
		const char *name = tools[tool_count++].name;

		if (plan.command && strcmp(name, "report") != 0)
			continue;
		jv definition = fz_json(definitions, name);

		if (!plan.takes_flags && fz_json_has(definition, "arguments.flags"))
			definition = jv_delpaths(definition, fz_pack("[[arguments, flags]]"));
		add_tool(name, definition);
		choices = jv_array_append(choices,
		                          call_schema(name, fz_json(definition, "arguments")));
		jv_free(definition);
	}
	choices = jv_array_append(choices, call_schema("stop", jv_object()));
	/* The choice is one level down, because a strict schema must be an object at the top. */
	toolbox.schema = object_schema(fz_pack("{call: {anyOf: %v}}", choices), true);
	jv_free(definitions);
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

/* A program is the same whatever is said about it, but a report may be corrected. */
static bool
is_repeat(const struct call *call, const struct tool *tool)
{
	struct fz_map *seen = tool->reads_source ? &call->agent->looked : &call->agent->tried;
	jv what = fz_peek(call->arguments, tool->use == try_program ? "code" : "");
	char *flags = flags_in(call);
	char *key = fz_format("%s%s%s", tool->name, fz_dumped(what)->data, flags);
	bool repeat = !fz_is_new(seen, key);

	free(flags);
	free(key);
	return repeat;
}

void
make_call(struct agent *agent, jv id, const char *name, jv arguments)
{
	struct call *call = FZ_NEW(struct call, .agent = agent, .id = id, .arguments = arguments);
	const struct tool *tool = NULL;

	FZ_PUSH(agent->calls, call);
	for (size_t i = 0; i < tool_count; i++)
		if (!strcmp(tools[i].name, name))
			tool = &tools[i];

	if (!tool) {
		fz_buf_puts(&call->answer, "Error: no such tool. There are:");
		for (size_t i = 0; i < tool_count; i++)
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
