/* Whatever a target prints, its signature is one line that is safe to show. */
#include "crash/crash.h"
#include "fuzz.h"

static void
check_signature(struct fz_failure *failure)
{
	struct fz_buf signature = { 0 }, shown = { 0 };

	fz_sign(failure, &signature);
	fz_buf_printable(&shown, fz_buf_text(&signature), signature.len);
	assert(shown.len == signature.len && !strchr(fz_buf_text(&signature), '\n'));
	fz_buf_free(&signature);
	fz_buf_free(&shown);
	fz_failure_free(failure);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fz_copy(data, size);
	struct fz_log log = { .err = { text, size }, .code = { "", 0 }, .exit = 1 };
	struct fz_failure failure = { 0 };

	fz_read_failure(&log, &(fz_regexes){ 0 }, &failure);
	check_signature(&failure);
	fz_read_violation(&log, &failure);
	check_signature(&failure);
	free(text);
	return 0;
}
