/* Applies the rules in suites.txt to a file. Directives are only ever text to them. */
#include "suite.h"

#include <unistd.h>

#define MOST_OPTION_BYTES 4096
#define MOST_REWRITES 64
#define MOST_REVISIONS 8

FZ_INCLUDE_TEXT(table, "tools/fz-mine/suites.txt");

static rule_list rules;

static struct reader {
	struct fz_span text, head; /* of the file, and of an archive before its first part */
	test_visitor *visit;
	void *data;
} reader;

static void read_test(struct test test);

void
read_suite_rules(void)
{
	char *path = fz_config_path("suites.txt");

	if (access(path, F_OK) == 0) {
		char *own = fz_load_text(path);

		read_rules(&rules, own, path);
		free(own);
	}
	read_rules(&rules, table, NULL);
	free(path);
}

bool
may_hold_tests(const char *path)
{
	for (size_t i = 0; i < rules.len && !settings.split && !settings.include.len; i++)
		if (rules.at[i].verb == SUFFIX &&
		    fz_matches(&rules.at[i].pattern, fz_span_of(suffix_of(path)), NULL))
			return true;
	return false;
}

static bool
read_parts(const struct test *archive, struct rule *rule)
{
	part_list parts = { 0 };
	struct fz_span *last = &reader.head;
	const char *counted = reader.text.at;
	size_t line = 1;

	reader.head = reader.text;
	EACH_MATCH(marker, rule, reader.text)
	{
		last->len = marker.group[0].at - last->at;
		line += count_lines(counted, marker.group[0].at);
		counted = marker.group[0].at;
		FZ_PUSH(parts, (struct part){ fz_copy(marker.group[1].at, marker.group[1].len),
		                              fz_span_after(reader.text, marker.group[0]), line });
		last = &parts.at[parts.len - 1].text;
	}
	for (size_t i = 0; i < parts.len && wants_more(); i++)
		if (has_program_suffix(parts.at[i].name))
			read_test((struct test){ .origin = archive->origin, &parts, &parts.at[i] });
		else
			leave_out(NOT_PROGRAM);
	for (size_t i = 0; i < parts.len; i++)
		free(parts.at[i].name);
	free(parts.at);
	return parts.len;
}

static bool
read_revisions(const struct test *test, struct rule *rule)
{
	struct fz_match match;
	size_t count = 0;

	if (!fz_matches(&rule->pattern, fz_buf_span(&test->notes), &match))
		return false;
	char *names = fz_copy(match.group[1].at, match.group[1].len), *rest = names;
	for (char *name; count < MOST_REVISIONS && (name = strtok_r(NULL, " \t", &rest)); count++)
		read_test((struct test){ .origin = test->origin, test->parts, test->part, name });
	free(names);
	return count;
}

static void
add_options(struct test *test, const char *with, const struct fz_match *match)
{
	struct fz_buf words = { 0 };

	expand(&words, with, match);
	if (test->options.len + words.len < MOST_OPTION_BYTES)
		fz_buf_printf(&test->options, "%s ", fz_buf_text(&words));
	fz_buf_free(&words);
}

static void
set_field(struct fz_buf *field, struct rule *rule, struct fz_span notes)
{
	struct fz_match match;

	if (fz_matches(&rule->pattern, notes, &match)) {
		fz_buf_free(field);
		expand(field, rule->with, &match);
	}
}

/* False if there is no more to do: the test is none, or was read as several. */
static bool
apply(struct test *test, struct rule *rule)
{
	struct fz_span notes = fz_buf_span(&test->notes);
	struct fz_pattern *pattern = &rule->pattern;

	switch (rule->verb) {
	case IF:
	case SUFFIX:
		break;
	case NOTE:
		fz_substitute(&test->notes, pattern, rule->with);
		break;
	case PARTS:
		return test->part || !read_parts(test, rule);
	case REVISIONS:
		if (!test->revision)
			return !read_revisions(test, rule);
		add_options(test, rule->with,
		            &(struct fz_match){ .group[1] = fz_span_of(test->revision) });
		break;
	case ONLY:
		take_out(&test->notes, rule, test->revision);
		break;
	case FLAGS:
		EACH_MATCH(match, rule, notes)
		add_options(test, rule->with, &match);
		break;
	case REWRITE:
		for (int n = 0;
		     n < MOST_REWRITES && fz_matches(pattern, fz_buf_span(&test->options), NULL);
		     n++)
			fz_substitute(&test->options, pattern, rule->with);
		break;
	case EDIT:
		fz_substitute(&test->code, pattern, rule->with);
		break;
	case BLANK:
	case NOISE:
		if (rule->verb == BLANK || test->code.len > (size_t)settings.split_over)
			take_out(&test->code, rule, NULL);
		break;
	case TRIM:
		FZ_PUSH(test->trim_rules, rule);
		break;
	case WHOLE:
		test->whole |= fz_matches(pattern, notes, NULL);
		break;
	case FEW:
		test->few |= fz_matches(pattern, notes, NULL);
		break;
	case SKIP:
		if (!fz_matches(pattern, notes, NULL))
			break;
		leave_out(NOT_PROGRAM);
		return false;
	case FAILS:
		test->fails |= fz_matches(pattern, notes, NULL);
		break;
	case LANG:
		set_field(&test->lang, rule, notes);
		break;
	case EXT:
		set_field(&test->ext, rule, notes);
		break;
	case STDIN:
		set_field(&test->input, rule, notes);
		break;
	case TEXT:
		set_field(&test->text, rule, notes);
		break;
	case SIDE_FILE:
		FZ_PUSH(test->file_rules, rule);
		break;
	case PREFIX:
		EACH_MATCH(match, rule, notes)
		expand(&test->prelude, rule->with, &match);
		break;
	case PRELUDE:
		EACH_MATCH(match, rule, notes)
		{
			struct fz_buf name = { 0 };

			expand(&name, rule->with, &match);
			add_prelude(test, name.data);
			fz_buf_free(&name);
		}
		break;
	}
	return true;
}

/* Whoever gives --split has said what the tests are. */
static bool
is_overruled(enum verb verb)
{
	return settings.split && verb != IF && verb != NOTE && verb != FLAGS && verb != REWRITE &&
	       verb != EXT && verb != SIDE_FILE;
}

static void
write_notes(struct test *test, struct fz_span text)
{
	FZ_PATTERN(gzip_or_newline, "\\.gz\\z|\\n");

	fz_buf_printf(&test->notes, "%s%s%s", test->origin->full_path, test->part ? "/" : "",
	              test->part ? test->part->name : "");
	fz_substitute(&test->notes, &gzip_or_newline, "");
	fz_buf_putc(&test->notes, '\n');
	if (test->part) {
		struct fz_buf head = { 0 };

		fz_buf_add(&head, reader.head.at, reader.head.len);
		fz_buf_replace(&head, test->part->name, "%part");
		fz_buf_puts(&test->notes, fz_buf_text(&head));
		fz_buf_free(&head);
	}
	fz_buf_add(&test->notes, text.at, text.len);
}

static void
read_test(struct test test)
{
	struct fz_span text = test.part ? test.part->text : reader.text;
	bool applies = true, goes_on = true;

	write_notes(&test, text);
	fz_buf_add(&test.code, text.at, text.len);
	fz_buf_putc(&test.options, ' ');
	for (struct rule *rule = rules.at; goes_on && rule < rules.at + rules.len; rule++) {
		if (rule->verb == IF)
			applies = fz_matches(&rule->pattern, fz_buf_span(&test.notes), NULL);
		else if (applies && !is_overruled(rule->verb))
			goes_on = apply(&test, rule);
	}
	if (goes_on)
		reader.visit(&test, reader.data);

	struct fz_buf *own[] = { &test.notes, &test.code, &test.options, &test.prelude,
		                 &test.lang,  &test.ext,  &test.input,   &test.text };
	for (size_t i = 0; i < FZ_COUNT(own); i++)
		fz_buf_free(own[i]);
	free(test.file_rules.at);
	free(test.trim_rules.at);
}

void
read_tests(const struct origin *origin, struct fz_span text, test_visitor *visit, void *data)
{
	reader = (struct reader){ .text = text, .visit = visit, data };
	read_test((struct test){ .origin = origin });
}
