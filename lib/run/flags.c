/* A program's own flags and suffix, as far as the target lets them through. */
#include "run/target.h"

#define FLAGS "@flags"

static fz_regexes
whole_words(const fz_strings *patterns)
{
	fz_regexes regexes = { 0 };

	for (size_t i = 0; i < patterns->len; i++) {
		char *whole = fz_format("\\A(?:%s)\\z", patterns->at[i]);

		fz_regex_free(fz_regex(patterns->at[i])); /* a)|(b would get out of the group */
		FZ_PUSH(regexes, fz_regex(whole));
		free(whole);
	}
	return regexes;
}

static bool
matches_one(const fz_regexes *regexes, const char *word)
{
	for (size_t i = 0; i < regexes->len; i++)
		if (fz_search(regexes->at[i], word, strlen(word), NULL, NULL))
			return true;
	return false;
}

/* With no --allow-flag, @flags may be what it was in 0.1.0: a response file, or an array in Perl.
 */
void
fz_prepare_flags(struct fz_target *target)
{
	target->allowed_flags = whole_words(&target->allow_flag);
	target->allowed_exts = whole_words(&target->allow_ext);
	for (size_t i = 0; i < target->words.len; i++)
		target->takes_flags |= !strcmp(target->words.at[i], FLAGS);
	for (size_t i = 0; i < target->copies.len; i++)
		target->takes_flags &= strcmp(target->copies.at[i].path, &FLAGS[1]) != 0;
	target->takes_flags |= target->allow_flag.len > 0;
}

bool
fz_allows_flag(const struct fz_target *target, const char *flag)
{
	return !strstr(flag, "@@") && matches_one(&target->allowed_flags, flag);
}

char *
fz_file_name(const struct fz_target *target, const struct fz_program *program)
{
	char *own = program && fz_ext(program) ? fz_format("prog.%s", fz_ext(program)) : NULL;

	if (own && (target->allow_ext.len ? matches_one(&target->allowed_exts, strchr(own, '.'))
	                                  : target->takes_flags))
		return own;
	free(own);
	return fz_format("prog%s%s", *target->ext && *target->ext != '.' ? "." : "", target->ext);
}

static void
remove_starting(fz_strings *words, size_t from, size_t to, const char *prefix, size_t len)
{
	for (size_t i = from; i < to; i++) {
		if (words->at[i] && !strncmp(words->at[i], prefix, len)) {
			free(words->at[i]);
			words->at[i] = NULL;
		}
	}
}

/* The first `own` words are the command's. Those that give way become NULL. */
static void
add_flag(const struct fz_target *target, fz_strings *words, size_t own, const char *flag)
{
	for (size_t i = 0; i < target->override.len; i++) {
		const char *prefix = target->override.at[i];
		size_t len = strcspn(prefix, " ");

		if (strncmp(flag, prefix, len) != 0)
			continue;
		for (size_t k = 0; k < words->len; k++)
			if (words->at[k] && !strcmp(words->at[k], flag))
				return;
		remove_starting(words, own, words->len, prefix, len);
		for (; len;
		     prefix += len, prefix += strspn(prefix, " "), len = strcspn(prefix, " "))
			remove_starting(words, 0, own, prefix, len);
	}
	FZ_PUSH(*words, fz_format("%s", flag));
}

static void
add_flags(const struct fz_target *target, fz_strings *words, const struct fz_program *program)
{
	size_t own = words->len, kept = 0;

	FZ_EACH (flag, program ? fz_flags(program) : jv_null(), "")
		if (fz_allows_flag(target, flag.text))
			add_flag(target, words, own, flag.text);
	for (size_t i = 0; i < words->len; i++)
		if (words->at[i])
			words->at[kept++] = words->at[i];
	words->len = kept;
}

char *
fz_script_for(const struct fz_target *target, const char *script, const struct fz_program *program)
{
	struct fz_buf filled = { 0 }, quoted = { 0 };
	fz_strings flags = { 0 };

	fz_buf_puts(&filled, script);
	if (!target->allow_flag.len || !strstr(script, FLAGS))
		return filled.data;
	add_flags(target, &flags, program);
	for (size_t i = 0; i < flags.len; i++) {
		fz_buf_puts(&quoted, i ? " " : "");
		fz_buf_shell(&quoted, flags.at[i]);
	}
	fz_buf_replace(&filled, FLAGS, fz_buf_text(&quoted));
	fz_strings_free(&flags);
	fz_buf_free(&quoted);
	return filled.data;
}

fz_strings
fz_words_for(const struct fz_target *target, const struct fz_program *program)
{
	bool takes_flags = target->takes_flags;
	fz_strings words = { 0 };

	if (program && !target->allow_flag.len)
		for (const struct fz_file *file = fz_files(program); file->path; file++)
			takes_flags &= strcmp(file->path, &FLAGS[1]) != 0;
	for (size_t i = 0; i < target->words.len; i++) {
		if (takes_flags && !strcmp(target->words.at[i], FLAGS))
			add_flags(target, &words, program);
		else
			FZ_PUSH(words, fz_script_for(target, target->words.at[i], program));
	}
	return words;
}
