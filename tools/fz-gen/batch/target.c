/* What the model is told about the target, and which of its flags and suffixes are kept. */
#include "batch.h"

FZ_PROMPT(gen_batch_system);

/* A setting that may be one string or several. The caller frees the array. */
static jv
listed(const char *key)
{
	const char *one = fz_json_string(plan.target, key);

	return one ? fz_pack("[%s]", one) : fz_json_array(plan.target, key);
}

static char *
patterns_at(const char *key, const char *before)
{
	jv patterns = listed(key);
	struct fz_buf text = { 0 };

	FZ_EACH (pattern, patterns, "")
		if (pattern.text)
			fz_buf_printf(&text, "%s%s", before, pattern.text);
	jv_free(patterns);
	return text.data;
}

static bool
allows(const char *key, const char *word)
{
	jv patterns = listed(key);
	bool found = false;

	FZ_EACH (pattern, patterns, "") {
		char *whole = fz_format("\\A(?:%s)\\z", pattern.text ? pattern.text : "");
		struct fz_regex *regex = fz_regex(whole);

		found |= fz_search(regex, word, strlen(word), NULL, NULL);
		fz_regex_free(regex);
		free(whole);
	}
	jv_free(patterns);
	return found;
}

bool
allows_flag(const char *flag)
{
	for (size_t i = 0; i < plan.try_flags.len; i++)
		if (!strcmp(plan.try_flags.at[i], flag))
			return true;
	return allows("allow-flag", flag);
}

bool
allows_suffix(const char *suffix)
{
	return allows("allow-ext", suffix);
}

/* Without this machine's folders. Variables may hold secrets, so only switches are shown. */
static char *
command_line(void)
{
	jv env = fz_peek(plan.target, "env");
	struct fz_buf line = { 0 };

	if (jv_get_kind(env) == JV_KIND_OBJECT) {
		jv_object_foreach (env, name, value) {
			if (fz_json_is(value, "", "0") || fz_json_is(value, "", "1"))
				fz_buf_printf(&line, "%s=%s ", jv_string_value(name),
				              jv_string_value(value));
			jv_free(name);
			jv_free(value);
		}
	}
	FZ_EACH (word, plan.target, "command")
		if (word.text)
			fz_buf_printf(&line, "%s%s", word.index ? " " : "",
			              *word.text == '/' ? basename(word.text) : word.text);
	return line.data;
}

/* The patterns are long, so they are left out if `tokens` would not hold them. */
char *
describe_target(const char *lang, const char *notes, size_t tokens)
{
	char *allowed = patterns_at("allow-flag", "\n"), *suffixes = patterns_at("allow-ext", " ");
	bool has_choice = suffixes && strpbrk(suffixes, "[(|?");
	struct fz_buf flags = { 0 };

	for (size_t i = 0; i < plan.try_flags.len; i++)
		fz_buf_printf(&flags, "%s%s", i ? " " : "", plan.try_flags.at[i]);
	char *text = fz_render(
		&prompt_gen_batch_system,
		fz_pack("{lang: %s, version: %s, command: %t, flags: %s, allowed: %s, suffixes: %s, "
		        "notes: %s}",
		        lang, fz_json_string(plan.target, "version"), command_line(),
		        flags.len || !allowed ? flags.data : "see below",
		        allowed && fz_estimate_tokens(allowed) <= tokens ? allowed : NULL,
		        has_choice ? suffixes + 1 : NULL, notes));

	fz_buf_free(&flags);
	free(allowed);
	free(suffixes);
	return text;
}
