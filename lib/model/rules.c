/* What models.json says about a model: its price, and the parameters that it accepts. */
#include "model/private.h"

#include <fnmatch.h>
#include <math.h>

FZ_INCLUDE_TEXT(fz_builtin_rules, "lib/model/models.json");

jv
fz_rules_for(const char *name, const char *path)
{
	jv all = path ? fz_load_json(path) : jv_parse(fz_builtin_rules), rules = jv_object();

	if (jv_get_kind(all) != JV_KIND_ARRAY)
		fz_die("%s: expected an array of rules; see fz-models(7)", path);
	jv_array_foreach (all, i, rule) {
		const char *pattern = fz_json_string(rule, "match");

		if (!pattern)
			fz_die("%s: rule %d has no \"match\"; see fz-models(7)", path, i + 1);
		if (fnmatch(pattern, name, FNM_EXTMATCH) == 0)
			rules = jv_object_merge_recursive(rules, rule);
		else
			jv_free(rule);
	}
	jv_free(all);
	return rules;
}

/* Sets the members of one of the rules' objects in the body; null removes one. */
static jv
overlay(jv rules, const char *name, jv body)
{
	jv changes = fz_json(rules, name);

	if (jv_get_kind(changes) == JV_KIND_OBJECT) {
		jv_object_foreach (changes, key, value) {
			if (jv_get_kind(value) == JV_KIND_NULL)
				body = jv_object_delete(body, key);
			else
				body = jv_object_set(body, key, value);
		}
	}
	jv_free(changes);
	return body;
}

jv
fz_apply_rules(jv rules, jv body)
{
	const char *limit_name = fz_json_string(rules, "max_tokens_name");
	double limit = fz_json_number(body, "max_tokens", 0);

	body = overlay(rules, "set", body);
	if (fz_json_has(body, "tools"))
		body = overlay(rules, "set_with_tools", body);
	body = jv_object_delete(body, jv_string("max_tokens"));
	fz_json_set(&body, limit_name && fz_json_has(body, "messages") ? limit_name : "max_tokens",
	            jv_number(limit + fz_json_number(rules, "reasoning_tokens", 0)));
	return body;
}

struct fz_price
fz_price_of(jv rules, const char *option)
{
	double in = fz_json_number(rules, "price.input", -1);
	double out = fz_json_number(rules, "price.output", 0);
	double read = fz_json_number(rules, "price.cache_read", in);
	double write = fz_json_number(rules, "cache_write_factor", 1);

	if (option) {
		size_t len = strcspn(option, ",");
		char *first = fz_copy(option, len);

		if (!option[len])
			fz_die("--price: expected IN,OUT in dollars per million tokens, as in 0.25,2");
		read = in = fz_number("--price", first, 0, 1e12);
		out = fz_number("--price", option + len + 1, 0, 1e12);
		free(first);
	}
	if (in < 0)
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

double
fz_worst_cost(const struct fz_price *price, jv body, size_t bytes)
{
	/* No token is shorter than a byte. Providers add text of their own, most of all for tools.
	 */
	double input = (double)bytes + (fz_json_has(body, "tools") ? 1024 : 32);
	double output = fz_json_number(body, "max_completion_tokens",
	                               fz_json_number(body, "max_tokens", 0));

	return input * fmax(price->input, price->cache_write) + output * price->output;
}
