/* Code taken from a report or a reply is whole lines. */
#include "syntax/extract.h"
#include "fuzz.h"

static void
check_code(bool found, struct fz_buf *code)
{
	assert(!found || (code->len && code->data[code->len - 1] == '\n'));
	fz_buf_free(code);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *)data;
	struct fz_buf code = { 0 };

	check_code(fz_report_code(&code, text, size, some_language(size)), &code);
	check_code(fz_reply_code(&code, text, size, some_language(size), false), &code);
	check_code(fz_reply_code(&code, text, size, some_language(size), true), &code);
	return 0;
}
