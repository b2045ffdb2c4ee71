/* Reads the files in languages/, which are compiled in, and the user's own. */
#include "syntax/language.h"

#include <ctype.h>
#include <dirent.h>
#include <fnmatch.h>
#include <stddef.h>

/* A name and then a text for each file, each ended by a NUL. */
FZ_INCLUDE_TEXT(builtin_files, FZ_BUILD "/languages");

#define SUFFIX_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+"
#define FIELD(field) .offset = offsetof(struct fz_language, field)

static const struct key {
	const char *name;
	enum {
		ROLE,
		PATTERN,
		DELIMITERS,
		CHOICE,
		SUFFIXES,
		ALIASES,
		DIALECT,
		TYPE,
		INCLUDE,
		TEXTS,
		SWAPS
	} takes;
	uint32_t role;
	struct fz_delimiters form;
	const char *choice;
	size_t offset;
} keys[] = {
	{ "suffixes", .takes = SUFFIXES },
	{ "aliases", .takes = ALIASES },
	{ "dialect-of", .takes = DIALECT },
	{ "plain-type", .takes = TYPE },
	{ "include", .takes = INCLUDE },
	{ "comment", DELIMITERS, .form = { .kind = FZ_COMMENT, .multiline = true } },
	{ "nested-comment", DELIMITERS, .form = { .kind = FZ_COMMENT, true, .nests = true } },
	{ "string", DELIMITERS, .form = { .kind = FZ_QUOTED, .escapes = true } },
	{ "long-string", DELIMITERS, .form = { .kind = FZ_QUOTED, true, .escapes = true } },
	{ "raw-string", DELIMITERS, .form = { .kind = FZ_QUOTED, .multiline = true } },
	{ "comment-pattern", PATTERN, .form.kind = FZ_COMMENT },
	{ "string-pattern", PATTERN, .form.kind = FZ_QUOTED },
	{ "number-pattern", PATTERN, .form.kind = FZ_NUMBER },
	{ "word-pattern", PATTERN, .form.kind = FZ_WORD },
	{ "symbol-pattern", PATTERN, .form.kind = FZ_SYMBOL },
	{ "blocks", CHOICE, .choice = "braces", FIELD(braces) },
	{ "blocks", CHOICE, .choice = "indentation", FIELD(indentation) },
	{ "blocks", CHOICE, .choice = "end", FIELD(end) },
	{ "features", CHOICE, .choice = "line-based", FIELD(line_based) },
	{ "features", CHOICE, .choice = "ignore-case", FIELD(ignore_case) },
	{ "features", CHOICE, .choice = "declarators", FIELD(declarators) },
	{ "features", CHOICE, .choice = "preprocessor", FIELD(preprocessor) },
	{ "features", CHOICE, .choice = "generics", FIELD(generics) },
	{ "features", CHOICE, .choice = "interpreted", FIELD(interpreted) },
	{ "value-contexts", TEXTS, FIELD(value_contexts) },
	{ "statement-contexts", TEXTS, FIELD(statement_contexts) },
	{ "declaration-contexts", TEXTS, FIELD(declaration_contexts) },
	{ "name-contexts", TEXTS, FIELD(name_contexts) },
	{ "swaps", .takes = SWAPS },
	{ "keywords", .role = FZ_KEYWORD },
	{ "builtins", .role = FZ_BUILTIN },
	{ "block-starts", .role = FZ_BLOCK_START | FZ_KEYWORD },
	{ "block-ends", .role = FZ_BLOCK_END | FZ_KEYWORD },
	{ "clauses", .role = FZ_CLAUSE | FZ_KEYWORD },
	{ "terminators", .role = FZ_TERMINATOR },
	{ "continuations", .role = FZ_CONTINUATION },
	{ "directives", .role = FZ_DIRECTIVE },
	{ "decorators", .role = FZ_DECORATOR },
	{ "labels", .role = FZ_LABEL | FZ_KEYWORD },
	{ "members", .role = FZ_MEMBER },
	{ "unary", .role = FZ_UNARY },
	{ "before-values", .role = FZ_BEFORE_VALUE | FZ_KEYWORD },
	{ "definitions", .role = FZ_DEFINITION | FZ_KEYWORD },
	{ "variables", .role = FZ_VARIABLE | FZ_KEYWORD },
	{ "setup", .role = FZ_SETUP },
	{ "containers", .role = FZ_CONTAINER },
	{ "extended", .role = FZ_EXTENDED },
	{ "receivers", .role = FZ_RECEIVER },
};

static FZ_ARRAY(struct fz_language *) languages; /* the unknown one, the user's, the built-in */
static fz_strings texts;                         /* which the languages point into */

static void read_text(struct fz_language *language, const char *path, char *text);

static const char *
past_nul(const char *text)
{
	return text + strlen(text) + 1;
}

static char *
next_word(char **rest)
{
	return strtok_r(NULL, " \t", rest);
}

static void
add_role(struct fz_language *language, char *word, uint32_t role)
{
	*fz_map_at(&language->roles, word, strlen(word)) |= role;
	for (char *c = word; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	*fz_map_at(&language->folded_roles, word, strlen(word)) |= role;
}

/* The functions that read give the cause of a failure, or NULL. */

static const char *
include(struct fz_language *language, const char *name)
{
	struct fz_language own = *language;

	for (const char *file = builtin_files; *file; file = past_nul(past_nul(file))) {
		if (strcmp(file, name) != 0)
			continue;
		read_text(language, NULL, fz_format("%s", past_nul(file)));
		if (!own.name || strcmp(own.name, name) != 0) { /* else it adds to that language */
			language->suffixes.len = own.suffixes.len;
			language->aliases.len = own.aliases.len;
		}
		return NULL;
	}
	return fz_format("there is no built-in file '%s' to include", name);
}

static const char *
choose(struct fz_language *language, const struct key *key, const char *word)
{
	struct fz_buf choices = { 0 };

	for (const struct key *other = key; other->choice && !strcmp(other->name, key->name);
	     other++) {
		if (!strcmp(other->choice, word)) {
			*((bool *)language + other->offset) = true;
			fz_buf_free(&choices);
			return NULL;
		}
		fz_buf_printf(&choices, " %s", other->choice);
	}
	return fz_format("'%s' is not one of:%s", word, choices.data);
}

static const char *
read_word(struct fz_language *language, const struct key *key, char *word)
{
	if (key->takes == INCLUDE)
		return include(language, word);
	if (key->takes == CHOICE)
		return choose(language, key, word);
	if (key->takes == SUFFIXES && word[strspn(word, SUFFIX_BYTES)])
		return fz_format("'%s' is no suffix: write letters and digits, with no dot", word);

	if (key->takes == SUFFIXES)
		FZ_PUSH(language->suffixes, word);
	else if (key->takes == ALIASES)
		FZ_PUSH(language->aliases, word);
	else if (key->takes == DIALECT)
		language->dialect_of = word;
	else if (key->takes == TYPE)
		language->plain_type = word;
	else
		add_role(language, word, key->role);
	return NULL;
}

static const char *
read_delimiters(struct fz_language *language, struct fz_delimiters form, char *words)
{
	form.open = next_word(&words);
	form.close = next_word(&words);
	if (next_word(&words))
		return "expected what opens and what closes; use a line for each pair";
	if (form.nests && !form.close)
		return "expected what closes it too";
	if (form.kind == FZ_QUOTED && !form.close)
		form.close = form.open;
	FZ_PUSH(language->delimiters, form);
	return NULL;
}

/* They follow the flag that they need, if any, have " | " between them, and \n for a line break. */
static const char *
read_texts(fz_rewrites *list, char *line)
{
	line += strspn(line, " \t");
	const char *flag =
		line[0] == '-' && isalpha((unsigned char)line[1]) ? next_word(&line) : NULL;

	if (fz_is_blank(fz_span_of(line)))
		return "expected texts after the flag";
	for (char *at = line; (at = strstr(at, "\\n"));)
		*at++ = ' ', *at = '\n';
	for (char *bar; (bar = strstr(line, " | ")); line = bar + 3) {
		*bar = '\0';
		FZ_PUSH(*list, (struct fz_rewrite){ line, flag });
	}
	FZ_PUSH(*list, (struct fz_rewrite){ line, flag });
	return NULL;
}

static const char *
read_swaps(struct fz_language *language, char *line)
{
	const char *word = next_word(&line);
	size_t at = 0;

	if (fz_is_blank(fz_span_of(line)))
		return "expected a word, and then what may take its place";
	while (at < language->swaps.len && strcmp(language->swaps.at[at].word, word) != 0)
		at++;
	if (at == language->swaps.len)
		FZ_PUSH(language->swaps, (struct fz_swap){ .word = word });
	return read_texts(&language->swaps.at[at].texts, line);
}

static const char *
read_line(struct fz_language *language, char *line, bool trusted)
{
	const char *name = next_word(&line), *cause = NULL;
	const struct key *key = keys;

	if (!name || *name == '#')
		return NULL;
	const char *ending = strstr(name, "-pattern");
	size_t stem = ending && !ending[8] ? (size_t)(ending - name) : 0;

	while (strcmp(key->name, name) != 0 &&
	       !(key->role && strlen(key->name) == stem && !strncmp(key->name, name, stem)))
		if (++key == keys + FZ_COUNT(keys))
			return fz_format("unknown key '%s'; see fz-language(5)", name);
	line += strspn(line, " \t");
	if (!*line)
		return fz_format("'%s' needs a value", name);
	if (key->takes == DELIMITERS)
		return read_delimiters(language, key->form, line);
	if (key->takes == TEXTS)
		return read_texts((fz_rewrites *)((char *)language + key->offset), line);
	if (key->takes == SWAPS)
		return read_swaps(language, line);
	if (stem) {
		struct fz_rule rule = { { line, NULL }, key->form.kind, key->role };

		for (char *end = strchr(line, '\0'); isblank((unsigned char)end[-1]);)
			*--end = '\0';
		/* The built-in ones wait until they are used. */
		if (!trusted && !(rule.pattern.regex = fz_try_regex(line, &cause)))
			return fz_format("bad regular expression: %s", cause);
		FZ_PUSH(language->rules, rule);
		return NULL;
	}
	for (char *word; !cause && (word = next_word(&line));)
		cause = read_word(language, key, word);
	return cause;
}

/* `path` is NULL for a built-in file. */
static void
read_text(struct fz_language *language, const char *path, char *text)
{
	FZ_PUSH(texts, text);
	for (size_t number = 1; text; number++) {
		const char *cause = read_line(language, strsep(&text, "\n"), !path);

		if (cause)
			fz_die("%s:%zu: %s", path ? path : "a built-in language", number, cause);
	}
}

static struct fz_language *
new_language(const char *name)
{
	struct fz_language *language = fz_alloc(1, sizeof *language);

	language->name = language->dialect_of = name;
	FZ_PUSH(languages, language);
	include(language, "base");
	return language;
}

static void
read_own_file(const char *path)
{
	const char *file = basename(path);
	struct fz_language *language = new_language(fz_copy(file, strlen(file) - strlen(".lang")));

	read_text(language, path, fz_load_text(path));
	if (!language->suffixes.len)
		fz_die("%s: a line must give its 'suffixes'", path);
}

static void
read_own_files(void)
{
	char *folder = fz_config_path("languages");
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, NULL, alphasort);

	for (int i = 0; i < count; free(entries[i++])) {
		char *path = fz_format("%s/%s", folder, entries[i]->d_name);

		if (!fnmatch("*.lang", entries[i]->d_name, FNM_PERIOD))
			read_own_file(path);
		else if (fnmatch(".*", entries[i]->d_name, 0) && fnmatch("*~", path, 0))
			fz_notice("%s: passed over, since its name does not end in .lang", path);
		free(path);
	}
	free(entries);
	free(folder);
}

static bool
has(const fz_strings *names, const char *name)
{
	for (size_t i = 0; i < names->len; i++)
		if (!strcasecmp(names->at[i], name))
			return true;
	return false;
}

static bool
is_taken(const char *name)
{
	for (size_t i = 1; i < languages.len; i++)
		if (!strcasecmp(languages.at[i]->name, name))
			return true;
	return false;
}

const struct fz_language *
fz_language(const char *name)
{
	if (!languages.len) {
		include(new_language(NULL), "unknown");
		read_own_files();
		for (const char *file = builtin_files; *file; file = past_nul(past_nul(file)))
			if (strstr(past_nul(file), "\nsuffixes ") && !is_taken(file))
				include(new_language(file), file);
	}
	for (size_t i = 1; name && i < languages.len; i++)
		if (!strcasecmp(languages.at[i]->name, name) ||
		    has(&languages.at[i]->suffixes, name) || has(&languages.at[i]->aliases, name))
			return languages.at[i];
	return languages.at[0];
}

const struct fz_language *
fz_language_of_path(const char *path)
{
	const char *dot = strrchr(basename(path), '.');

	return fz_language(dot ? dot + 1 : NULL);
}
