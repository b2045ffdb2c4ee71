/* Tests and their saved cases in, new cases out. */
#include "inputs.h"

#include <inttypes.h>

static struct fz_map lines_seen, numbers; /* a test's index, plus 1, by its id */
size_t cases_written;

bool
write_case(struct test *test, const char *input, const char *rationale)
{
	static struct fz_buf id, line, record;
	const char *model = fz_model_name(given.model);

	if (test->made >= test->wanted || strlen(input) > (size_t)given.max_size ||
	    !fz_is_new(&test->seen, input))
		return false;
	id.len = line.len = record.len = 0;
	fz_get_raw(test->record, "id", &id); /* as spelled, so that a case keeps its line */
	fz_buf_printf(&line, "{\"target_id\":%s,\"input\":%s,\"rationale\":%.*s}", id.data, input,
	              (int)length_of(rationale), rationale);
	if (!fz_is_new(&lines_seen, line.data))
		return false;

	struct fz_program *program = fz_with_code(NULL, line.data, line.len);
	fz_buf_printf(&record, "{\"id\":\"%s\",\"lang\":\"json\",\"topic\":",
	              fz_hex(fz_program_hash(program)).text);
	fz_buf_json(&record, test->id, strlen(test->id));
	fz_buf_program(&record, program);
	fz_buf_puts(&record, ",\"gen\":{\"strategy\":\"inputs\",\"model\":");
	fz_buf_json(&record, model, strlen(model));
	fz_buf_printf(&record, ",\"seed\":%" PRId64 ",\"parents\":[%s]}}", given.seed, id.data);
	fz_print(record.data, record.len);
	fz_program_free(program);
	test->made++;
	fz_progress("%zu inputs", ++cases_written);
	return true;
}

static fz_strings
strings_at(const struct fz_record *record, const char *path)
{
	fz_strings strings = { 0 };

	FZ_EACH (item, record->json, path)
		if (item.text)
			FZ_PUSH(strings, fz_format("%s", item.text));
	return strings;
}

static void
add_case(struct test *test, const struct fz_record *record)
{
	char *input = member_text(fz_get(record, "code"), "input");

	if (input && *input == '{') {
		FZ_PUSH(test->seeds, input);
		fz_is_new(&test->seen, input);
	} else {
		fz_notice("%s:%zu: this case cannot be varied", record->file, record->number);
		free(input);
	}
}

/* After the saved cases are in, since they show the types that an example leaves open. */
static void
add_examples(struct test *test)
{
	fz_strings partial = strings_at(test->record, "test.examples"), seeds = { 0 };

	for (size_t i = 0; i < FZ_MAX(partial.len, 1); i++) {
		char *example = complete_example(test, partial.len ? partial.at[i] : "{}");

		if (example)
			FZ_PUSH(seeds, example);
	}
	if (given.model && seeds.len) /* the prompt shows it, and a copy is not worth keeping */
		fz_is_new(&test->seen, seeds.at[0]);
	test->examples = seeds.len;
	for (size_t i = 0; i < test->seeds.len; i++)
		FZ_PUSH(seeds, test->seeds.at[i]);
	free(test->seeds.at);
	test->seeds = seeds;
	fz_strings_free(&partial);
}

/* A case names its test as its topic, and comes after it. */
void
read_tests(test_list *tests, char **files)
{
	struct fz_input *in = fz_open(files, FZ_CONSUME);

	for (struct fz_record *record; (record = fz_read(in));) {
		const char *line = fz_get(record, "code");
		const char *id = fz_get(record, "id"), *topic = fz_get(record, "topic");
		size_t number = topic ? fz_map_get(&numbers, topic, strlen(topic)) : 0;
		bool finding = fz_is_finding(record) && fz_verdict_of(record) != FZ_NO_VERDICT;

		if (line && fz_is_new(&lines_seen, line) && given.echo && !fz_records_muted())
			fz_print(record->line.data, record->line.len);
		if (!finding && id && fz_json_has(record->json, "test") &&
		    !fz_map_get(&numbers, id, strlen(id))) {
			FZ_PUSH(*tests,
			        (struct test){ record, id, fz_json_or(record->json, "text", ""),
			                       fz_get(record, "lang"),
			                       .keys = strings_at(record, "test.params") });
			*fz_map_at(&numbers, id, strlen(id)) = tests->len;
			continue;
		}
		if (!finding && number && line)
			add_case(&tests->at[number - 1], record);
		fz_record_free(record);
	}
	fz_close(in);
	if (!tests->len)
		fz_die("inputs needs the records of tests, which pytest-fz --list and "
		       "vitest-fz --list print; see fz-ci(1)");
	for (size_t i = 0, total = given.total; i < tests->len; i++) {
		add_examples(&tests->at[i]);
		tests->at[i].wanted = total / tests->len + (i < total % tests->len);
	}
}
