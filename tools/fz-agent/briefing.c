/* What agents are told about the target, and how to go about it. */
#include "agent.h"

FZ_PROMPT(agent_target);
FZ_PROMPT(agent_advice);
FZ_PROMPT(agent_source);
FZ_PROMPT(agent_source_advice);

enum { PATTERN_TOKENS = 4000, FEW_TOKENS = 200 };

static void
add_given(const char *name)
{
	const fz_strings *given = fz_option_named(fz_target_options, name)->to.list;
	jv all = fz_setting_list(plan.settings, name);

	for (size_t i = 0; i < given->len; i++)
		all = jv_array_append(all, jv_string(given->at[i]));
	fz_json_set(&plan.settings, name, all);
}

/* Of the command line, only what is allowed: a command given there may hold anything private. */
void
learn_about_target(void)
{
	const char *target = *fz_option_named(fz_target_options, "target")->to.string;

	plan.settings = target ? fz_target_settings(target) : jv_object();
	if (*plan.target)
		plan.settings = jv_object_delete(plan.settings, jv_string("command"));
	add_given("allow-flag");
	add_given("allow-ext");
	plan.takes_flags = fz_json_has(plan.settings, "allow-flag.0");
	if (!fz_lang && fz_json_string(plan.settings, "lang"))
		fz_lang = FZ_TEXT("%s", fz_json_string(plan.settings, "lang"));
}

static char *
advice_if(bool wanted, struct fz_prompt *prompt)
{
	return wanted ? fz_render(prompt, jv_object()) : NULL;
}

jv
briefing(bool capable)
{
	char *target = NULL;

	if (capable || plan.takes_flags)
		target = fz_render(
			&prompt_agent_target,
			fz_target_values(plan.settings, capable ? PATTERN_TOKENS : FEW_TOKENS));
	return fz_pack("{target: %t, advice: %t, source: %t, source_advice: %t}", target,
	               advice_if(capable, &prompt_agent_advice),
	               advice_if(plan.source, &prompt_agent_source),
	               advice_if(capable && plan.source, &prompt_agent_source_advice));
}
