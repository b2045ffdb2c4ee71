/* Whatever a target prints, its signature is one line that is safe to show. */
#include "fuzz.h"
#include "run/private.h"

static void
check_signature(struct fz_report *report)
{
	struct fz_buf signature = { 0 }, shown = { 0 };

	fz_sign(&signature, fz_buf_text(&report->headline), &report->stack);
	fz_buf_printable(&shown, fz_buf_text(&signature), signature.len);
	assert(shown.len == signature.len && !strchr(fz_buf_text(&signature), '\n'));
	fz_buf_free(&signature);
	fz_buf_free(&shown);
	fz_report_free(report);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct fz_target target;
	struct fz_program *program = fz_with_code(NULL, "", 0);
	struct fz_outcome outcome = { .exit = 1 };
	struct fz_report report = { 0 };

	fz_buf_add(&outcome.err.bytes, data, size);
	fz_read_report(&target, &outcome, program, &report);
	check_signature(&report);
	fz_read_violation(&outcome, &report);
	check_signature(&report);
	fz_outcome_free(&outcome);
	fz_program_free(program);
	return 0;
}
