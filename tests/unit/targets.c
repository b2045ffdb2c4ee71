/* A target is a value: one process runs two at once, and each keeps its own command. */
#include "check.h"
#include "run/run.h"

static void
note_verdict(const struct fz_result *result, void *data)
{
	*(enum fz_verdict *)data = result->verdict;
}

static struct fz_runner *
runner_of(char *command)
{
	return fz_runner_open(&(struct fz_runner_settings){
		.target = fz_target_open((char *[]){ command, NULL }), .jobs = 1 });
}

int
main(void)
{
	struct fz_runner *accepting = runner_of("true"), *rejecting = runner_of("false");
	struct fz_record *record = fz_record_new();
	enum fz_verdict first = FZ_NO_VERDICT, second = FZ_NO_VERDICT;

	fz_set_text(record, "code", "");
	fz_run(accepting, record, note_verdict, &first);
	fz_runner_close(accepting);
	fz_run(rejecting, record, note_verdict, &second);
	fz_runner_close(rejecting);
	CHECK(first == FZ_OK && second == FZ_REJECTED);
	fz_record_free(record);
	return 0;
}
