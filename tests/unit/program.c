/* A program made from another keeps its parts, and an id is the same wherever it is written. */
#include "check.h"
#include "record/record.h"

static struct fz_record *
parse(const char *line)
{
	return fz_record_parse(line, strlen(line), NULL);
}

static void
check_parts(void)
{
	struct fz_record *record =
		parse("{\"code\":\"a\",\"stdin\":\"in\",\"files\":{\"h\":\"x\"}}");
	struct fz_program *whole = fz_program_of(record, NULL),
			  *other = fz_with_code(whole, "b", 1);
	struct fz_program *silent = fz_without_part(other, 0), *alone = fz_without_part(other, 1);

	CHECK(!strcmp(fz_stdin(other).at, "in") && !strcmp(fz_files(other)->text.at, "x"));
	CHECK(!fz_stdin(silent).at && fz_files(silent)->path);
	CHECK(fz_stdin(alone).at && !fz_files(alone)->path && !fz_without_part(other, 2));
	fz_replace_program(record, whole, silent);
	CHECK(!strcmp(record->line.data, "{\"code\":\"b\",\"files\":{\"h\":\"x\"},"
	                                 "\"original_code\":\"a\",\"original_stdin\":\"in\"}"));
	fz_program_free(whole);
	fz_program_free(other);
	fz_program_free(silent);
	fz_program_free(alone);
	fz_record_free(record);
}

static void
check_id(const char *path, const char *json, const char *text)
{
	struct fz_record *record =
		parse("{\"id\":\"\\u0061\", \"dedup\": { \"of\" : 18446744073709551615 },"
	              "\"gen\":{\"parents\":[ [1,\"]\"] , 9007199254740993 ]}}");
	struct fz_id *id = fz_id_at(record, path);

	CHECK(!strcmp(fz_id_json(id), json) && !strcmp(fz_id_text(id), text));
	fz_id_free(id);
	fz_record_free(record);
}

int
main(void)
{
	check_parts();
	check_id("id", "\"a\"", "a");
	check_id("dedup.of", "18446744073709551615", "18446744073709551615");
	check_id("gen.parents.1", "9007199254740993", "9007199254740993");
	check_id("gen.parents.2", "null", "null");
	return 0;
}
