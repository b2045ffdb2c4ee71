/* Reads the tables that are compiled in. */
#include "rules.h"
#include "mine.h"

static const char *const verbs[] = {
	"if",      "suffix", "note",  "parts", "revisions", "only",  "flags",
	"rewrite", "edit",   "blank", "noise", "trim",      "whole", "skip",
	"fails",   "lang",   "ext",   "stdin", "text",      "file",  "prelude",
};

void
read_rules(rule_list *rules, const char *table)
{
	FZ_PATTERN(continuation, "\\n\\t+");
	FZ_PATTERN(line, "^([a-z]+) +(.*?)(?: +=> (.*))?$");
	struct fz_buf text = { 0 };

	if (rules->len)
		return;
	fz_buf_puts(&text, table);
	fz_substitute(&text, &continuation, "");
	struct fz_span rest = fz_buf_span(&text);
	for (struct fz_match part; fz_matches(&line, rest, &part);
	     rest = fz_span_after(rest, part.group[0])) {
		char *name = fz_copy(part.group[1].at, part.group[1].len);
		struct fz_buf with = { 0 };
		enum verb verb = 0;

		while (strcmp(verbs[verb], name) != 0)
			if (++verb == FZ_COUNT(verbs))
				fz_die("a built-in table has the unknown verb '%s'", name);
		expand(&with, "$3", &part);
		fz_buf_replace(&with, "\\n", "\n");
		fz_buf_replace(&with, "\\s", " ");
		FZ_PUSH(*rules,
		        (struct rule){ verb,
		                       { fz_copy(part.group[2].at, part.group[2].len), NULL },
		                       fz_buf_text(&with) });
		free(name);
	}
	fz_buf_free(&text);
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
