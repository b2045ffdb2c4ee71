/* Whatever a target prints, its signature is one line that is safe to show. */
#include "crash/crash.h"
#include "fuzz.h"

static struct fz_forms *forms;

static void
check_signature(struct fz_failure *failure)
{
	struct fz_buf signature = { 0 }, shown = { 0 };

	fz_sign(forms, failure, 0, &signature);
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

	forms = forms ? forms : fz_forms(NULL, NULL);
	fz_read_failure(forms, &log, &failure);
	check_signature(&failure);
	fz_read_violation(forms, &log, &failure);
	check_signature(&failure);
	free(text);
	return 0;
}
