/* What a model is told about a target, and which of the flags that it writes are kept. */
#include "model/target.h"

#include "core/pattern.h"
#include "model/private.h"

/* A small model's server is seldom given this much, and every hosted model has more. */
enum { CAPABLE_CONTEXT = 64000 };

bool
fz_is_capable(const char *name, size_t context)
{
	struct fz_model model = { .name = name };

	fz_load_rules(&model, fz_getenv("FZ_MODELS"));
	double tokens = context ? (double)context : fz_json_number(model.rules, "context", 0);
	bool capable = tokens >= CAPABLE_CONTEXT && !fz_json_true(model.rules, "base");

	jv_free(model.rules);
	jv_free(model.naming_rules);
	return capable;
}

/* A target file may write the key's dash as an underscore. */
jv
fz_setting_list(jv settings, const char *key)
{
	struct fz_buf other = { 0 };

	fz_buf_puts(&other, key);
	fz_buf_replace(&other, "-", "_");
	jv value = fz_peek(settings, fz_json_has(settings, key) ? key : other.data);

	fz_buf_free(&other);
	return fz_json_string(value, "") ? JV_ARRAY(jv_copy(value)) : fz_json_array(value, "");
}

/* NULL if there are none. */
static char *
joined(jv settings, const char *key, const char *between)
{
	jv list = fz_setting_list(settings, key);
	struct fz_buf text = { 0 };

	FZ_EACH (item, list, "")
		if (item.text)
			fz_buf_printf(&text, "%s%s", text.len ? between : "", item.text);
	jv_free(list);
	return text.data;
}

/* Without this machine's folders. Variables may hold secrets, so only switches are shown. */
static char *
command_line(jv settings)
{
	jv env = fz_peek(settings, "env");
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
	FZ_EACH (word, settings, "command")
		if (word.text)
			fz_buf_printf(&line, "%s%s", word.index ? " " : "",
			              *word.text == '/' ? basename(word.text) : word.text);
	return line.data;
}

jv
fz_target_values(jv settings, size_t tokens)
{
	char *flags = joined(settings, "try-flag", " "),
	     *allowed = joined(settings, "allow-flag", "\n");
	char *suffixes = joined(settings, "allow-ext", "|");
	bool shows_patterns = allowed && fz_estimate_tokens(allowed) <= tokens;
	jv values = fz_pack("{version: %s, command: %t, flags: %s, allowed: %t, suffixes: %s}",
	                    fz_json_string(settings, "version"), command_line(settings),
	                    flags || !shows_patterns ? flags : "see below",
	                    shows_patterns ? fz_format("\n%s", allowed) : NULL,
	                    suffixes && strpbrk(suffixes, "[(|?") ? suffixes : NULL);

	free(flags);
	free(allowed);
	free(suffixes);
	return values;
}

static bool
matches_one(jv patterns, const char *word)
{
	bool found = false;

	FZ_EACH (pattern, patterns, "") {
		char *whole = fz_format("\\A(?:%s)\\z", pattern.text ? pattern.text : "");
		struct fz_regex *regex = fz_regex(whole);

		found |= fz_search(regex, word, strlen(word), NULL, NULL);
		fz_regex_free(regex);
		free(whole);
	}
	return found;
}

static bool
is_one_of(jv words, const char *word)
{
	FZ_EACH (item, words, "")
		if (item.text && !strcmp(item.text, word))
			return true;
	return false;
}

struct fz_program *
fz_with_words(const struct fz_program *program, const char *words, jv settings,
              struct fz_buf *dropped)
{
	FZ_PATTERN(next_word, "[^\\s,`=]\\S*?(?=[,`]*(?:\\s|\\z))");
	jv allowed = fz_setting_list(settings, "allow-flag"),
	   tried = fz_setting_list(settings, "try-flag");
	jv suffixes = fz_setting_list(settings, "allow-ext"), flags = jv_null();
	bool names_flags = fz_json_has(allowed, "0") || fz_json_has(tried, "0");
	char *suffix = NULL;
	struct fz_match match;

	for (size_t at = 0;
	     fz_search(fz_compiled(&next_word), words, strlen(words), &at, &match);) {
		char *word = fz_copy(match.group[0].at, match.group[0].len);

		if (*word == '.' && !suffix && matches_one(suffixes, word))
			suffix = fz_format("%s", word);
		else if (is_one_of(names_flags ? tried : fz_flags(program), word) ||
		         matches_one(allowed, word))
			flags = jv_array_append(fz_json_has(flags, "") ? flags : jv_array(),
			                        jv_string(word));
		else if (*word != '.')
			fz_buf_printf(dropped, " %s", word);
		free(word);
	}
	struct fz_program *flagged = fz_with_flags(program, flags);
	struct fz_program *result =
		suffix ? fz_with_ext(flagged, suffix) : fz_program_copy(flagged);

	fz_program_free(flagged);
	free(suffix);
	jv_free(allowed);
	jv_free(tried);
	jv_free(suffixes);
	return result;
}
