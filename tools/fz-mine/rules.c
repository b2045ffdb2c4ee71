/* Reads tables of rules, and does what several verbs have in common. */
#include "rules.h"
#include "mine.h"

static const char *const verbs[] = {
	[IF] = "if",         [SUFFIX] = "suffix",   [NOTE] = "note",
	[PARTS] = "parts",   [ONLY] = "only",       [REVISIONS] = "revisions",
	[FLAGS] = "flags",   [REWRITE] = "rewrite", [EDIT] = "edit",
	[BLANK] = "blank",   [NOISE] = "noise",     [TRIM] = "trim",
	[WHOLE] = "whole",   [FEW] = "few",         [SKIP] = "skip",
	[FAILS] = "fails",   [LANG] = "lang",       [EXT] = "ext",
	[STDIN] = "stdin",   [TEXT] = "text",       [SIDE_FILE] = "file",
	[PREFIX] = "prefix", [PRELUDE] = "prelude",
};

/* Gives what is wrong with the line, or NULL. */
static const char *
read_rule(struct rule *rule, struct fz_span line)
{
	FZ_PATTERN(form, "\\A(\\w+)[ \\t]+(\\S.*?)(?:[ \\t]+=>[ \\t]*(.*?))?[ \\t]*\\z");
	FZ_PATTERN(stray_dollar, "\\$(?![0-7])");
	struct fz_buf source = { 0 }, with = { 0 };
	struct fz_match part;

	if (!fz_matches(&form, line, &part))
		return "expected a verb and an expression, or a tab to continue the line above";
	for (rule->verb = 0; strlen(verbs[rule->verb]) != part.group[1].len ||
	                     memcmp(verbs[rule->verb], line.at, part.group[1].len) != 0;)
		if (++rule->verb == FZ_COUNT(verbs))
			return "unknown verb; fz-suites(5) lists them";
	if (fz_matches(&stray_dollar, part.group[3], NULL))
		return "after =>, a $ must be one of $0 to $7";
	expand(&source, "$2", &part);
	fz_buf_replace(&source, "...", "(?s:.*?)");
	expand(&with, "$3", &part);
	fz_buf_replace(&with, "\\n", "\n");
	fz_buf_replace(&with, "\\s", " ");
	rule->pattern = (struct fz_pattern){ source.data, NULL };
	rule->with = with.data;
	return NULL;
}

void
read_rules(rule_list *rules, const char *table, const char *path)
{
	FZ_PATTERN(entry, "^(?![ \\t]*+(?:#|$)).++(?:\\n\\t.*+)*+");
	FZ_PATTERN(continuation, "[ \\t]*\\n\\t+");
	struct fz_span rest = fz_span_of(table);

	for (struct fz_match match; fz_matches(&entry, rest, &match);
	     rest = fz_span_after(rest, match.group[0])) {
		struct fz_buf line = { 0 };
		struct rule rule;

		expand(&line, "$0", &match);
		fz_substitute(&line, &continuation, "");
		const char *flaw = read_rule(&rule, fz_buf_span(&line));

		if (!flaw && path) /* ours are compiled only if they are needed */
			rule.pattern.regex = fz_try_regex(rule.pattern.source, &flaw);
		if (flaw)
			fz_die("%s:%zu: %s", path ? path : "built-in rules",
			       1 + count_lines(table, match.group[0].at), flaw);
		FZ_PUSH(*rules, rule);
		fz_buf_free(&line);
	}
}

void
expand(struct fz_buf *text, const char *with, const struct fz_match *match)
{
	for (const char *c = with; *c; c++) {
		struct fz_span part =
			*c == '$' ? match->group[*++c - '0'] : (struct fz_span){ c, 1 };

		fz_buf_add(text, part.len ? part.at : "", part.len);
	}
}

static bool
lists(struct fz_span names, const char *name)
{
	char *list = fz_format(",%.*s,", (int)names.len, names.at), *item = fz_format(",%s,", name);
	bool found = strstr(list, item);

	free(list);
	free(item);
	return found;
}

void
take_out(struct fz_buf *text, struct rule *rule, const char *revision)
{
	struct fz_span all = fz_buf_span(text), rest = all;
	struct fz_buf kept = { 0 };

	EACH_MATCH(match, rule, all)
	{
		if (revision && lists(match.group[1], revision))
			continue;
		fz_buf_add(&kept, rest.at, match.group[0].at - rest.at);
		rest = fz_span_after(all, match.group[0]);
		for (size_t n = count_lines(match.group[0].at, rest.at); n; n--)
			fz_buf_puts(&kept, GAP);
	}
	fz_buf_add(&kept, rest.at, rest.len);
	fz_buf_free(text);
	*text = kept;
}
