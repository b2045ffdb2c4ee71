/* From a file of tests to records, each with the flags and files of its test. */
#include "suite.h"

#define FEW_SNIPPETS 2

static size_t snippets; /* cut from the test at hand so far */

static const struct fz_language *
language_of_test(const struct test *test)
{
	return test->lang.len ? fz_language(test->lang.data)
	                      : language_of(test->part ? test->part->name : test->origin->path);
}

static jv
flags_of(const struct test *test)
{
	FZ_PATTERN(word, "\\S+");
	struct fz_span rest = fz_buf_span(&test->options);
	jv flags = jv_array();

	for (struct fz_match match; fz_matches(&word, rest, &match);
	     rest = fz_span_after(rest, match.group[0]))
		flags = jv_array_append(flags, fz_json_text(match.group[0].at, match.group[0].len));
	return flags;
}

static void
describe(struct fz_record *record, const struct test *test, struct fz_span code)
{
	jv files = side_files(test, code), flags = flags_of(test);

	if (test->text.len && !fz_get(record, "text"))
		fz_set_text(record, "text", test->text.data);
	fz_set_bytes(record, "code", code.at, code.len);
	if (test->input.len &&
	    can_carry(test->origin->path, "stdin", &test->input, test->origin->named))
		fz_set_text(record, "stdin", test->input.data);
	if (jv_object_length(jv_copy(files)))
		fz_set(record, "files", jv_copy(files));
	if (jv_array_length(jv_copy(flags)))
		fz_set(record, "flags", jv_copy(flags));
	if (test->ext.len)
		fz_set_text(record, "ext", test->ext.data);
	if (test->fails)
		fz_set(record, "should_fail", jv_true());
	if (test->revision) { /* the usual id leaves out the flags, in which revisions differ */
		struct fz_program *program = fz_program_of(record, NULL);

		fz_set_text(record, "id", fz_hex(fz_program_hash(program)).text);
		fz_program_free(program);
	}
	jv_free(files);
	jv_free(flags);
}

static void
take_snippet(struct fz_span snippet, const char *name, size_t line, const void *data)
{
	const struct test *test = data;
	struct fz_buf code = { 0 }, label = { 0 };
	const char *names[] = { test->part ? test->part->name : NULL, test->revision, name };

	if (test->few && !settings.all && ++snippets > FEW_SNIPPETS) {
		leave_out(REPETITIVE);
		return;
	}
	for (size_t i = 0; i < FZ_COUNT(names); i++)
		if (names[i])
			fz_buf_printf(&label, ": %s", names[i]);
	fz_buf_puts(&code, fz_buf_text(&test->prelude));
	fz_buf_add(&code, snippet.at, snippet.len);
	fz_buf_replace(&code, GAP, "");
	for (size_t i = 0; name && i < test->trim_rules.len; i++)
		fz_substitute(&code, &test->trim_rules.at[i]->pattern,
		              test->trim_rules.at[i]->with);
	char *key = fz_format("%s%s", code.data, test->revision ? test->options.data : "");

	if (!fz_is_blank(snippet) &&
	    ((!name && !test->origin->no_repeats) || is_new(fz_span_of(key)))) {
		struct fz_record *record = test->origin->start(test->origin, language_of_test(test),
		                                               fz_buf_text(&label),
		                                               test->part ? test->part->line + line
		                                               : name     ? line
		                                                          : 0);

		describe(record, test, fz_buf_span(&code));
		emit(record);
	}
	free(key);
	fz_buf_free(&code);
	fz_buf_free(&label);
}

static void
take_test(const struct test *test, void *old)
{
	struct fz_span code = fz_buf_span(&test->code);
	const struct fz_span *before = old;

	snippets = 0;
	if ((test->origin->on_trial && !test->part && !test->lang.len) ||
	    (settings.lang && language_of_test(test) != fz_language(settings.lang)))
		leave_out(NOT_PROGRAM);
	else if (!test->whole || fz_option_given("split-over") ||
	         code.len > (size_t)settings.max_bytes)
		split_tests(code, before, language_of_test(test), take_snippet, test);
	else if (!before || !memmem(before->at, before->len, code.at, code.len))
		take_snippet(code, NULL, 1, test);
}

static void
collect_code(const struct test *test, void *all)
{
	fz_buf_add(all, test->code.data, test->code.len);
}

void
mine_tests(const struct origin *origin, struct fz_span text, const struct fz_span *old)
{
	struct fz_buf old_code = { 0 };

	if (old)
		read_tests(origin, *old, collect_code, &old_code);
	struct fz_span before = fz_buf_span(&old_code);

	read_tests(origin, text, take_test, old ? &before : NULL);
	fz_buf_free(&old_code);
}
