/* Properties of records: edits agree with libjq's, other members keep their text, bytes are exact.
 */
#include "record/record.h"
#include "check.h"

static struct fz_random random_source = { 1 };

#define ANY_OF(list) (list)[fz_below(&random_source, FZ_COUNT(list))]

static const char *const keys[] = { "a", "b", "code", "embedding" };
static const char *const spellings[] = { "\"a\"",    "\"b\"",         "\"\\u0061\"",
	                                 "\"code\"", "\"embedding\"", "\"k,\\\"}\"" };
static const char *const values[] = {
	"1",
	"null",
	"\"\"",
	"\"AAAA\"",
	"\"\\\\\"",
	"\"}\\\",\"",
	"[]",
	"[1,{\"a\":\"]\"}]",
	"{\"embedding\":\"BBBB\"}",
};
static const char *const gaps[] = { "", "", " ", "\t " };
static const char witness[] = "\"big\":[18446744073709551615,1.0]";

static struct fz_record *
any_record(void)
{
	struct fz_buf line = { 0 };
	size_t count = 1 + fz_below(&random_source, 5), place = fz_below(&random_source, count);

	for (size_t i = 0; i < count; i++) {
		fz_buf_printf(&line, "%c%s", i ? ',' : '{', ANY_OF(gaps));
		if (i == place)
			fz_buf_puts(&line, witness);
		else
			fz_buf_printf(&line, "%s%s:%s%s%s", ANY_OF(spellings), ANY_OF(gaps),
			              ANY_OF(gaps), ANY_OF(values), ANY_OF(gaps));
	}
	fz_buf_putc(&line, '}');
	struct fz_record *record = fz_record_parse(line.data, line.len, NULL);
	fz_buf_free(&line);
	return record;
}

static void
edits_agree(void)
{
	struct fz_record *record = any_record();

	CHECK(record);
	for (int edit = 0; edit < 5; edit++) {
		CHECK(jv_equal(jv_parse(record->line.data), jv_copy(record->json)));
		CHECK(strstr(record->line.data, witness));
		if (fz_below(&random_source, 2))
			fz_remove(record, ANY_OF(keys));
		else
			fz_set_raw(record, ANY_OF(keys), ANY_OF(values));
	}
	fz_record_free(record);
}

static void
bytes_are_exact(void)
{
	static const char *const parts[] = {
		"a",
		"\"",
		"\\",
		"\n",
		"\x1b",
		"\x7f",
		"\xc3\xa9",
		"\xe2\x80\xae",
		"\xf0\x9f\x98\x80",
		"\xef\xbb\xbf",
		"",
		"\xe2",
		"\xff",
		"\xed\xa0\x80",
		"\xc0\x80",
		"\xf4\x90\x80\x80",
	};
	struct fz_buf code = { 0 };
	struct fz_record *record = fz_record_new();

	for (size_t count = fz_below(&random_source, 8); count; count--) {
		const char *part = ANY_OF(parts);

		fz_buf_add(&code, part, FZ_MAX(strlen(part), 1));
	}
	struct fz_program *given = fz_with_code(NULL, code.data, code.len);
	fz_set_program(record, given);

	struct fz_record *again = fz_record_parse(record->line.data, record->line.len, NULL);
	struct fz_program *got = again ? fz_program_of(again, NULL) : NULL;
	CHECK(got && fz_code(got)->len == code.len &&
	      !memcmp(fz_code(got)->data, fz_buf_text(&code), code.len));
	fz_buf_free(&code);
	fz_program_free(given);
	fz_program_free(got);
	fz_record_free(record);
	fz_record_free(again);
}

int
main(void)
{
	for (int i = 0; i < 5000; i++) {
		edits_agree();
		bytes_are_exact();
	}
	return 0;
}
