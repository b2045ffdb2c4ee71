/* The inputs strategy: tests and their saved cases in, new cases out. */
#include "inputs.h"

static bool
is_new(struct test *test, const char *input)
{
	return !(*fz_map_at(&test->seen, input, strlen(input)))++;
}

bool
emit_case(const struct plan *plan, struct test *test, const char *input, const char *rationale)
{
	if (test->made >= test->wanted || strlen(input) > (size_t)plan->max_size ||
	    !is_new(test, input))
		return false;

	struct fz_id *parent = fz_id_of(test->record);
	char *line = fz_format("{\"target_id\":%s,\"input\":%s,\"rationale\":%s}",
	                       fz_id_json(parent), input, rationale);
	struct fz_program *program = fz_with_code(NULL, line, strlen(line));
	bool written = emit(plan, &(struct child){ .program = program,
	                                           .lang = "json",
	                                           .topic = test->id,
	                                           .parents = fz_id_json(parent) });
	test->made += written;
	fz_program_free(program);
	free(line);
	fz_id_free(parent);
	return written;
}

static fz_strings
strings_at(const struct fz_record *record, const char *path)
{
	jv array = fz_json_array(record->json, path);
	fz_strings strings = { 0 };

	jv_array_foreach (array, i, item) {
		if (fz_json_string(item, ""))
			FZ_PUSH(strings, fz_format("%s", jv_string_value(item)));
		jv_free(item);
	}
	jv_free(array);
	return strings;
}

/* Takes the record. */
static struct test
test_of(struct fz_record *record)
{
	const char *source = fz_get(record, "text"), *lang = fz_get(record, "lang");

	return (struct test){ .record = record,
		              .id = fz_get(record, "id"),
		              .source = source ? source : "",
		              .python = lang && !strcmp(lang, "python"),
		              .keys = strings_at(record, "test.params") };
}

static void
add_case(struct test *test, const struct fz_record *record)
{
	const char *line = fz_get(record, "code");
	struct value value = { 0 };
	size_t input = read_value(&value, line, strlen(line)) ? member(&value, 0, "input") : 0;

	if (input && value.nodes.at[input].kind == OBJECT) {
		FZ_PUSH(test->seeds, text_of(&value, input));
		is_new(test, test->seeds.at[test->seeds.len - 1]);
	} else {
		fz_notice("%s:%zu: this case cannot be varied", record->file, record->number);
	}
	value_free(&value);
}

/* After the saved cases are in, since they show the types that an example leaves open. */
static void
add_examples(const struct plan *plan, struct test *test)
{
	fz_strings given = strings_at(test->record, "test.examples"), seeds = { 0 };

	for (size_t i = 0; i < FZ_MAX(given.len, 1); i++) {
		char *example = complete_example(test, given.len ? given.at[i] : "{}");

		if (strcmp(example, "{}") != 0)
			FZ_PUSH(seeds, example);
		else
			free(example);
	}
	if (plan->model && seeds.len) /* the prompt shows it, and a copy is not worth keeping */
		is_new(test, seeds.at[0]);
	test->examples = seeds.len;
	for (size_t i = 0; i < test->seeds.len; i++)
		FZ_PUSH(seeds, test->seeds.at[i]);
	free(test->seeds.at);
	test->seeds = seeds;
	fz_strings_free(&given);
}

/* A case names its test as its topic, and comes after it. */
static test_list
read_tests(const struct plan *plan)
{
	struct fz_map numbers = { 0 };
	test_list tests = { 0 };

	for (struct fz_record *record; (record = read_history(plan));) {
		const char *id = fz_get(record, "id"), *topic = fz_get(record, "topic");
		size_t number = topic ? fz_map_get(&numbers, topic, strlen(topic)) : 0;

		if (id && fz_json_has(record->json, "test") &&
		    !fz_map_get(&numbers, id, strlen(id))) {
			FZ_PUSH(tests, test_of(record));
			*fz_map_at(&numbers, id, strlen(id)) = tests.len;
			continue;
		}
		if (number && number <= tests.len && fz_get(record, "code"))
			add_case(&tests.at[number - 1], record);
		fz_record_free(record);
	}
	fz_map_free(&numbers);
	return tests;
}

void
make_inputs(const struct plan *plan)
{
	test_list tests = read_tests(plan);
	size_t total = (size_t)plan->total;

	if (!tests.len)
		fz_die("inputs needs the records of tests, which pytest-fz --list and "
		       "vitest-fz --list print; see fz-ci(1)");
	for (size_t i = 0; i < tests.len; i++) {
		add_examples(plan, &tests.at[i]);
		tests.at[i].wanted = total / tests.len + (i < total % tests.len);
	}
	(plan->model ? ask_for_inputs : vary_inputs)(plan, &tests);
	for (struct test *test = tests.at; test < tests.at + tests.len; test++) {
		fz_strings_free(&test->keys);
		fz_strings_free(&test->seeds);
		fz_map_free(&test->seen);
		fz_record_free(test->record);
	}
	free(tests.at);
}
