/* What a crash's stack and reduced program say about its cause. */
#include "bug/cause.h"

#include "syntax/syntax.h"

/* In tokens. A tiny program may have had nothing to lose, and a long one was not done losing it. */
enum { TINY_PROGRAM = 40, LONG_PROGRAM = 400, LONGEST_OWN_NAME = 2 };

/* Takes the word. */
static void
add_to_set(fz_strings *set, char *word)
{
	size_t at = 0;

	while (at < set->len && strcmp(set->at[at], word) < 0)
		at++;
	if (at < set->len && !strcmp(set->at[at], word)) {
		free(word);
		return;
	}
	FZ_PUSH(*set, NULL);
	memmove(set->at + at + 1, set->at + at, (set->len - 1 - at) * sizeof *set->at);
	set->at[at] = word;
}

/* fz-reduce shortens every name that it can, so one that stays long is the language's. */
static bool
is_own_name(const struct fz_syntax *syntax, size_t at)
{
	const struct fz_token *token = fz_at(syntax, at), *before = fz_at(syntax, at - 1);

	return token->kind == FZ_WORD && !(token->flags & FZ_FIXED) &&
	       (token->len <= LONGEST_OWN_NAME || *token->text == '$' || before->key == '$' ||
	        before->flags & FZ_DEFINITION);
}

static struct fz_span
plain_form(const struct fz_syntax *syntax, size_t at)
{
	const struct fz_token *token = fz_at(syntax, at);

	if (is_own_name(syntax, at))
		return fz_span_of("a");
	if (token->kind == FZ_NUMBER || token->kind == FZ_QUOTED)
		return fz_span_of(token->kind == FZ_NUMBER ? "0" : "''");
	return (struct fz_span){ token->text, token->len };
}

static bool
is_called(const struct fz_syntax *syntax, size_t at)
{
	const struct fz_token *before = fz_at(syntax, at - 1);

	return !(before->flags & FZ_DEFINITION) &&
	       (fz_at(syntax, at + 1)->key == '(' || fz_is(before, "new"));
}

/* Every library has its own ways to free an object or build it anew, and names them alike. */
static bool
is_teardown(const struct fz_syntax *syntax, size_t at)
{
	FZ_PATTERN(words, "(?i)(?:construct|destruct|destroy|^__init|free|close|final(?:ize)?|"
	                  "dispose|release|clear|detach)(?-i)(?![a-z])");
	const struct fz_token *object = fz_at(syntax, at - 2);
	/* As in parent::__construct() and super().__init__(), which build it for the first time. */
	bool inherited = fz_at(syntax, at - 1)->flags & FZ_MEMBER &&
	                 (object->flags & FZ_KEYWORD || object->kind == FZ_CLOSE);

	return syntax->language->interpreted && !inherited &&
	       fz_matches(&words, plain_form(syntax, at), NULL);
}

static void
read_tokens(struct fz_clues *clues, const struct fz_syntax *syntax)
{
	fz_strings calls = { 0 };

	for (size_t at = 0; at < syntax->tokens.len; at++) {
		const struct fz_token *token = fz_at(syntax, at);
		struct fz_span one = plain_form(syntax, at), next = plain_form(syntax, at + 1);

		add_to_set(&clues->pairs,
		           fz_format("%.*s %.*s", (int)one.len, one.at, (int)next.len, next.at));
		if (token->kind != FZ_WORD || token->flags & FZ_KEYWORD || is_own_name(syntax, at))
			continue;
		add_to_set(&clues->names, fz_copy(one.at, one.len));
		if (!is_called(syntax, at))
			continue;
		add_to_set(&calls, fz_copy(one.at, one.len));
		if (!is_teardown(syntax, at))
			continue;
		free(clues->teardown);
		clues->teardown = fz_copy(one.at, one.len);
		for (size_t i = 0; i < calls.len; i++)
			add_to_set(&clues->setup, fz_format("%s", calls.at[i]));
	}
	fz_strings_free(&calls);
}

/* Not the words that reduction brought in, such as the language's plainest type. */
static void
read_needs(struct fz_clues *clues, const struct fz_syntax *syntax, const struct fz_record *finding)
{
	const char *original = fz_get(finding, "original_code");

	for (size_t at = 0; original && at < syntax->tokens.len; at++) {
		const struct fz_token *token = fz_at(syntax, at);

		if (token->kind == FZ_WORD && !is_own_name(syntax, at) &&
		    memmem(original, strlen(original), token->text, token->len))
			add_to_set(&clues->words, fz_copy(token->text, token->len));
	}
	FZ_EACH (flag, finding->json, "flags")
		if (original && flag.text)
			add_to_set(&clues->flags, fz_format("%s", flag.text));
}

static void
read_program(struct fz_clues *clues, const struct fz_record *finding)
{
	const char *lang = fz_get(finding, "lang"), *file = fz_get(finding, "run.file");
	struct fz_program *program = fz_program_of(finding, NULL);
	bool reduced = fz_json_has(finding->json, "original_code");
	struct fz_syntax syntax = { 0 };

	/* With an input or other files, the code may be the same scaffolding for many bugs. */
	if (program && fz_program_size(program) == fz_code(program)->len) {
		fz_parse(&syntax, fz_code(program)->data, fz_code(program)->len,
		         lang || !file ? fz_language(lang) : fz_language_of_path(file));
		if (syntax.tokens.len <= (reduced ? LONG_PROGRAM : TINY_PROGRAM)) {
			read_tokens(clues, &syntax);
			read_needs(clues, &syntax, finding);
		}
	}
	fz_syntax_free(&syntax);
	fz_program_free(program);
}

static void
read_stack(struct fz_clues *clues, const struct fz_record *finding)
{
	FZ_EACH (frame, finding->json, "run.frames") {
		size_t distinct = clues->frames.len;

		if (!frame.text)
			continue;
		add_to_set(&clues->frames, fz_format("%s", frame.text));
		if (distinct < FZ_COUNT(clues->top) && clues->frames.len > distinct)
			clues->top[distinct] = fz_hash64(frame.text, strlen(frame.text));
	}
}

struct fz_clues *
fz_clues_of(const struct fz_record *finding)
{
	const char *failure = fz_get(finding, "run.failure"), *signature = fz_signature(finding);

	if (fz_verdict_of(finding) != FZ_CRASH || !failure || !signature ||
	    !fz_get(finding, "run.frames.0"))
		return NULL;

	struct fz_clues *clues = fz_alloc(1, sizeof *clues);
	const char *stack =
		signature + (strstr(signature, failure) == signature ? strlen(failure) : 0);

	clues->kind = !strcmp(failure, "stack overflow") ? FZ_STACK_OVERFLOW
	              : fz_is_memory_fault(finding)      ? FZ_MEMORY_FAULT
	                                                 : FZ_FAILED_CHECK;
	clues->after_error = fz_json_true(finding->json, "run.after_error");
	clues->has_line = fz_names_a_line(failure);
	clues->site = fz_site_of(finding);
	clues->failure = fz_hash_at(finding, "run.failure");
	clues->stack = fz_hash64(stack, strlen(stack));
	read_stack(clues, finding);
	read_program(clues, finding);
	return clues;
}
