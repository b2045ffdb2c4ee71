/* What models.json says about a model: its price, and the parameters that it accepts. */
#include "model/private.h"

#include <fnmatch.h>
#include <math.h>

FZ_INCLUDE_TEXT(fz_builtin_rules, "lib/model/models.json");
/*
 * A call is named in the cache by its request as release 0.1.0 worded it. So these rules must never
 * change, and those above can change without making anyone pay for a call again.
 */
FZ_INCLUDE_TEXT(fz_naming_rules, "lib/model/cache-names.json");

static const struct member {
	const char *name, *expected;
	jv_kind kind;
	double least;
} rule_members[] = {
	{ "match", "a string", JV_KIND_STRING, 0 },
	{ "price", "an object", JV_KIND_OBJECT, 0 },
	{ "cache_write_factor", "a number from 1 up", JV_KIND_NUMBER, 1 },
	{ "context", "a number from 256 up", JV_KIND_NUMBER, 256 },
	{ "reasoning_tokens", "a number", JV_KIND_NUMBER, 0 },
	{ "reasoning_factor", "a number", JV_KIND_NUMBER, 0 },
	{ "longest_reply", "a number from 16 up", JV_KIND_NUMBER, 16 },
	{ "sampling", "an array of names", JV_KIND_ARRAY, 0 },
	{ "successor", "a string", JV_KIND_STRING, 0 },
	{ "tools_by_responses", "true or false", JV_KIND_TRUE, 0 },
	{ "max_completion_tokens", "true or false", JV_KIND_TRUE, 0 },
	{ "base", "true or false", JV_KIND_TRUE, 0 },
	{ "set", "an object", JV_KIND_OBJECT, 0 },
	{ "set_with_tools", "an object", JV_KIND_OBJECT, 0 },
	{ 0 },
}, price_members[] = {
	{ "input", "a number", JV_KIND_NUMBER, 0 },
	{ "cache_read", "a number", JV_KIND_NUMBER, 0 },
	{ "output", "a number", JV_KIND_NUMBER, 0 },
	{ 0 },
};

/* A price that was misspelt or quoted, and so taken as zero, would break the budget. */
static void
check_members(jv object, const struct member *members, const char *path, int number)
{
	if (jv_get_kind(object) != JV_KIND_OBJECT)
		return;
	jv_object_foreach (object, key, value) {
		const struct member *member = members;
		jv_kind kind =
			jv_get_kind(value) == JV_KIND_FALSE ? JV_KIND_TRUE : jv_get_kind(value);
		double amount = fz_json_number(value, "", 0);

		while (member->name && strcmp(member->name, jv_string_value(key)) != 0)
			member++;
		if (!member->name)
			fz_die("%s: rule %d: \"%s\" is unknown; see fz-models(7)", path, number,
			       jv_string_value(key));
		if (kind != member->kind || !(amount >= member->least && amount <= 1e9))
			fz_die("%s: rule %d: \"%s\" must be %s", path, number, member->name,
			       member->expected);
		jv_free(key);
		jv_free(value);
	}
}

static jv
rules_for(const char *name, const char *builtin, jv own)
{
	jv all = jv_array_concat(jv_parse(builtin), jv_copy(own)), rules = jv_object();

	FZ_EACH (rule, all, "")
		if (!fnmatch(fz_json_string(rule.json, "match"), name, FNM_EXTMATCH | FNM_CASEFOLD))
			rules = jv_object_merge(rules, jv_copy(rule.json));
	jv_free(all);
	return rules;
}

void
fz_load_rules(struct fz_model *model, const char *path)
{
	jv own = path ? fz_load_json(path) : jv_array();

	if (jv_get_kind(own) != JV_KIND_ARRAY)
		fz_die("%s: expected an array of rules; see fz-models(7)", path);
	FZ_EACH (rule, own, "") {
		if (!fz_json_has(rule.json, "match"))
			fz_die("%s: rule %d has no \"match\"; see fz-models(7)", path,
			       rule.index + 1);
		check_members(rule.json, rule_members, path, rule.index + 1);
		check_members(fz_peek(rule.json, "price"), price_members, path, rule.index + 1);
	}
	model->rules = rules_for(model->name, fz_builtin_rules, own);
	model->naming_rules = rules_for(model->name, fz_naming_rules, own);
	jv_free(own);
}

const char *
fz_name_advice(const struct fz_model *model)
{
	const char *successor = fz_json_or(model->rules, "successor", "");
	size_t prefix = (size_t)(model->short_name - model->name);
	struct fz_buf names = { 0 };

	if (*successor)
		return FZ_TEXT("it has been retired, so use %s or another", successor);
	jv all = jv_parse(fz_builtin_rules);

	FZ_EACH (rule, all, "") {
		const char *match = fz_json_string(rule.json, "match");

		if (!strncmp(match, model->name, prefix) && fz_json_has(rule.json, "price") &&
		    !fz_json_has(rule.json, "successor"))
			fz_buf_printf(&names, "%s%.*s", names.len ? ", " : " (fz knows ",
			              (int)strcspn(match + prefix, "?"), match + prefix);
	}
	const char *advice =
		FZ_TEXT("check the model's name%s%s", fz_buf_text(&names), names.len ? ")" : "");

	fz_buf_free(&names);
	jv_free(all);
	return advice;
}

/* Sets the members of one of the rules' objects in the body; null removes one. */
static jv
overlay(jv rules, const char *name, jv body)
{
	jv changes = fz_peek(rules, name);

	if (jv_get_kind(changes) != JV_KIND_OBJECT)
		return body;
	jv_object_foreach (changes, key, value)
		body = jv_get_kind(value) == JV_KIND_NULL ? jv_object_delete(body, key)
		                                          : jv_object_set(body, key, value);
	return body;
}

static jv
keep_if_accepted(jv rules, const char *setting, jv body)
{
	FZ_EACH (accepted, rules, "sampling")
		if (accepted.text && !strcmp(accepted.text, setting))
			return body;
	return fz_json_has(rules, "sampling") ? jv_object_delete(body, jv_string(setting)) : body;
}

double
fz_reply_limit(jv body)
{
	return fmax(fz_json_number(body, "max_completion_tokens", 0),
	            fz_json_number(body, "max_tokens", 0));
}

double
fz_timeout_for(const struct fz_model *model, jv body)
{
	const double least = 600, slowest_tokens_a_second = 10;

	return model->timeout > 0 ? model->timeout
	                          : fmax(least, fz_reply_limit(body) / slowest_tokens_a_second);
}

void
fz_set_reply_limit(jv *body, double tokens)
{
	bool renamed = fz_json_has(*body, "max_completion_tokens");

	fz_json_set(body, renamed ? "max_completion_tokens" : "max_tokens", jv_number(tokens));
}

jv
fz_apply_rules(jv rules, jv body)
{
	bool renamed =
		fz_json_true(rules, "max_completion_tokens") && fz_json_has(body, "messages");
	double answer = fz_json_number(body, "max_tokens", 0);
	double reasoning = fmax(fz_json_number(rules, "reasoning_tokens", 0),
	                        floor(fz_json_number(rules, "reasoning_factor", 0) * answer));
	double limit = fmin(answer + reasoning, fz_json_number(rules, "longest_reply", INFINITY));

	if (!fz_json_has(body, "max_tokens")) /* as for embeddings */
		return body;
	body = keep_if_accepted(rules, "top_p", keep_if_accepted(rules, "temperature", body));
	body = jv_object_delete(body, jv_string("max_tokens"));
	fz_json_set(&body, renamed ? "max_completion_tokens" : "max_tokens", jv_number(limit));
	body = overlay(rules, "set", body);
	return fz_json_has(body, "tools") ? overlay(rules, "set_with_tools", body) : body;
}

struct fz_price
fz_price_of(jv rules, const char *option, enum fz_model_use use)
{
	double in = fz_json_number(rules, "price.input", -1);
	double out = fz_json_number(rules, "price.output", use == FZ_EMBED ? 0 : -1);
	double read = fz_json_number(rules, "price.cache_read", in);
	double write = fz_json_number(rules, "cache_write_factor", 1);

	if (option) {
		size_t len = strcspn(option, ",");

		if (!option[len])
			fz_die("--price: expected IN,OUT in dollars per million tokens, as in 0.25,2");
		read = in = fz_number("--price", fz_lasting(fz_copy(option, len)), 0, 1e12);
		out = fz_number("--price", option + len + 1, 0, 1e12);
	}
	if (in < 0 || out < 0)
		return (struct fz_price){ 0 };
	return (struct fz_price){ true, in / 1e6, read / 1e6, in * write / 1e6, out / 1e6 };
}

double
fz_cost(const struct fz_price *price, const struct fz_usage_counts *usage)
{
	if (usage->usd >= 0)
		return usage->usd;
	return usage->input * price->input + usage->cache_read * price->cache_read +
	       usage->cache_write * price->cache_write + usage->output * price->output;
}

/* With a budget of 0 only the cache answers, and an agent's worst case is its whole context. */
double
fz_model_share_of_budget(const struct fz_model *model, size_t max_tokens)
{
	jv body = fz_apply_rules(model->rules, fz_pack("{max_tokens: %f}", (double)max_tokens));
	double usd = fz_reply_limit(body) * model->price.output;

	jv_free(body);
	return model->budget > 0 && !model->provider->read_agent ? usd / model->budget : 0;
}

double
fz_worst_cost(const struct fz_model *model, jv body, size_t bytes)
{
	const struct fz_price *price = &model->price;
	/* No token is shorter than a byte, but providers add text of their own. */
	bool instructed = fz_json_has(body, "tools") || fz_json_has(body, "response_format");
	double input = (double)bytes + (instructed ? 1024 : 32);
	double output = fz_reply_limit(body);

	/* An agent adds to the prompt, and may go on past the limit. */
	if (model->provider->read_agent)
		input = output = (double)model->context;
	/* A rule may have removed the limit, or asked for several replies. */
	if (output <= 0 && !fz_json_has(body, "input"))
		output = (double)model->context;
	output *= fmax(fz_json_number(body, "n", 1), 1);
	return input * fmax(price->cache_read, price->cache_write) + output * price->output;
}
