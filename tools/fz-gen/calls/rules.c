/* Reading rules, and writing text from them. */
#include "rules.h"

enum { MOST_DEPTH = 16, MOST_STEPS = 400, TRIES = 4, REPEATS_IN_8 = 6 };

struct rule {
	FZ_ARRAY(struct fz_span) choices; /* one of weight 3 is there three times */
	size_t kept;
	bool repeats;
	struct fz_span last;
};

struct writer {
	struct fz_buf *out;
	struct fz_random *random;
	size_t number, steps;
};

static FZ_ARRAY(struct rule *) rules;
static struct fz_map numbers; /* by name, counted from 1 */
static struct fz_regex *denied;

static bool
is(struct fz_span text, const char *word)
{
	return text.len == strlen(word) && !memcmp(text.at, word, text.len);
}

/* Moves what stands before the first `mark` out of `rest`, which has no text after the last. */
static struct fz_span
take_until(struct fz_span *rest, char mark)
{
	const char *found = memchr(rest->at, mark, rest->len);
	struct fz_span part = { rest->at, found ? (size_t)(found - rest->at) : rest->len };

	*rest = found ? (struct fz_span){ found + 1, rest->len - part.len - 1 }
	              : (struct fz_span){ 0 };
	return part;
}

static struct rule *
rule_named(struct fz_span name)
{
	size_t *number = fz_map_at(&numbers, name.at, name.len);

	if (!*number) {
		FZ_PUSH(rules, FZ_NEW(struct rule,
		                      .repeats = name.len > 5 && !memcmp(name.at, "same ", 5)));
		*number = rules.len;
	}
	return rules.at[*number - 1];
}

static bool
is_denied(struct fz_span text)
{
	return denied && fz_search(denied, text.at, text.len, NULL, NULL);
}

void
add_rules(struct fz_span text)
{
	FZ_PATTERN(entry, "^(?:([^\\s#].*):$|\\t(?:([1-9]\\d?)\\* )?(.+(?:\\n\\t\\t.*)*))");
	struct rule *rule = NULL;
	struct fz_match match;

	for (size_t from = 0; fz_search(fz_compiled(&entry), text.at, text.len, &from, &match);) {
		struct fz_span name = match.group[1], weight = match.group[2];

		if (name.at)
			rule = is_denied(name) ? NULL : rule_named(name);
		else if (rule && !is_denied(match.group[3]))
			for (long n = weight.at ? strtol(weight.at, NULL, 10) : 1; n > 0; n--)
				FZ_PUSH(rule->choices, match.group[3]);
	}
}

void
check_rules(const char *text, const char *path)
{
	FZ_PATTERN(good, "\\A(?:#.*|\\S.*:|\\t[^`]*+(?:`[^`]++`[^`]*+)*+|\\s*)\\z");
	struct fz_span rest = fz_span_of(text), line;

	for (size_t number = 1; fz_take_line(&rest, &line); number++)
		if (!fz_matches(&good, line, NULL))
			fz_die("%s:%zu: expected a name and a colon, or a tab and a choice with its "
			       "backquotes in pairs; see fz-profile(5)",
			       path, number);
}

void
deny_by_rule(const char *name)
{
	const struct rule *rule = rule_named(fz_span_of(name));
	struct fz_buf any = { 0 };

	fz_buf_puts(&any, "(*FAIL)");
	for (size_t i = 0; i < rule->choices.len; i++)
		fz_buf_printf(&any, "|(?:%.*s)", (int)rule->choices.at[i].len,
		              rule->choices.at[i].at);
	denied = fz_regex(any.data);
	fz_buf_free(&any);
}

void
keep_rules(void)
{
	for (size_t i = 0; i < rules.len; i++)
		rules.at[i]->kept = rules.at[i]->choices.len;
}

void
forget_rules(void)
{
	for (size_t i = 0; i < rules.len; i++) {
		rules.at[i]->choices.len = rules.at[i]->kept;
		rules.at[i]->last.at = NULL;
	}
}

bool
has_rule(const char *name)
{
	return rule_named(fz_span_of(name))->choices.len;
}

/* Of names with bars between them, one that has choices. */
static struct rule *
any_rule(struct fz_span names, struct fz_random *random)
{
	struct rule *chosen = NULL;

	for (size_t count = 0; names.at;) {
		struct rule *rule = rule_named(take_until(&names, '|'));

		if (rule->choices.len && !fz_below(random, ++count))
			chosen = rule;
	}
	return chosen;
}

static bool write_choice(struct writer *writer, struct fz_span choice, int depth);

/* What stands between backquotes. */
static bool
write_blank(struct writer *writer, struct fz_span blank, int depth)
{
	struct fz_span names = take_until(&blank, '=');
	size_t start = writer->out->len;

	if (is(names, "number") || is(names, "earlier")) {
		fz_buf_printf(writer->out, "%zu",
		              is(names, "number")
		                      ? writer->number
		                      : 1 + fz_below(writer->random, writer->number - 1));
		return true;
	}
	if (blank.at)
		return write_choice(writer, rule_named(names)->last = blank, depth);
	for (int tries = 0; tries < TRIES && depth < MOST_DEPTH && writer->steps++ < MOST_STEPS;
	     tries++) {
		struct rule *rule = any_rule(names, writer->random);

		if (!rule)
			break;
		if (!rule->repeats || !rule->last.at || fz_below(writer->random, 8) >= REPEATS_IN_8)
			rule->last = rule->choices.at[fz_below(writer->random, rule->choices.len)];
		if (write_choice(writer, rule->last, depth + 1))
			return true;
		fz_buf_cut(writer->out, start);
	}
	return false;
}

static bool
write_choice(struct writer *writer, struct fz_span choice, int depth)
{
	while (choice.at) {
		struct fz_span text = take_until(&choice, '`');

		for (size_t i = 0; i < text.len; i++) {
			fz_buf_putc(writer->out, text.at[i]);
			i += text.at[i] == '\n' ? strlen("\t\t") : 0;
		}
		if (choice.at && !write_blank(writer, take_until(&choice, '`'), depth))
			return false;
	}
	return true;
}

bool
write_rule(struct fz_buf *out, const char *name, size_t number, struct fz_random *random)
{
	struct writer writer = { out, random, number, 0 };

	fz_buf_puts(out, "");
	if (!write_blank(&writer, fz_span_of(name), 0))
		return false;
	fz_buf_putc(out, '\n');
	return true;
}
