/* Any file gives only records whose line and JSON agree, before and after a change. */
#include "record/record.h"
#include "fuzz.h"
#include "record/lines.h"

#include <sys/mman.h>
#include <unistd.h>

/* As text, since NaN equals nothing. */
static void
check_line(const struct fz_record *record)
{
	jv held = jv_dump_string(jv_copy(record->json), JV_PRINT_SORTED);
	jv written = jv_dump_string(jv_parse(record->line.data), JV_PRINT_SORTED);

	assert(jv_equal(held, written));
}

static void
check_record(struct fz_record *record)
{
	struct fz_program *program = fz_program_of(record, NULL);

	check_line(record);
	fz_ensure_id(record);
	if (program) {
		fz_set_program(record, program);

		struct fz_program *again = fz_program_of(record, NULL);
		assert(again && fz_code(again)->len == fz_code(program)->len);
		assert(!memcmp(fz_code(again)->data, fz_code(program)->data, fz_code(again)->len));
		fz_program_free(again);
	}
	fz_program_free(program);
	fz_remove(record, "run");
	fz_set_text(record, "verdict", "ok");
	check_line(record);
}

static void
check_parsing(const char *line, size_t len)
{
	bool valid = is_json(line, len);
	char *cause = NULL;

	if (!valid)
		__lsan_disable();
	struct fz_record *record = fz_record_parse(line, len, &cause);
	if (!valid)
		__lsan_enable();
	assert(record ? valid && !cause : cause != NULL);
	if (record)
		check_record(record);
	fz_record_free(record);
	free(cause);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fz_lines lines = { .fd = memfd_create("input", 0) };
	const char *line;
	size_t len;

	assert(pwrite(lines.fd, data, size, 0) == (ssize_t)size);
	for (enum fz_line got; (got = fz_next_line(&lines, &line, &len)) != FZ_LINE_END;)
		if (got == FZ_LINE)
			check_parsing(line, len);
	close(lines.fd);
	fz_lines_free(&lines);
	return 0;
}
