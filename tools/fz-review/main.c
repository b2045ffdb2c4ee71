/* fz-review: let a person label findings at the terminal. */
#include "review.h"

#include "run/run.h"

#include <unistd.h>

struct review review = { .path = "fz-review.labels" };

int
main(int argc, char **argv)
{
	bool apply = false;
	const struct fz_option options[] = {
		FZ_STRING(0, "labels", "FILE", &review.path,
		          "keep the labels here (fz-review.labels)"),
		FZ_FLAG(0, "apply", &apply,
		        "show nothing; only add the saved labels to the records"),
		FZ_GROUP(fz_target_options),
		FZ_END,
	};
	const struct fz_usage usage = {
		"[FILE...] [-- COMMAND...]",
		"Label findings at the terminal. COMMAND is for replaying them.", options, true
	};
	struct fz_args args = fz_options(argc, argv, &usage);

	if (!apply) {
		if (*args.command || fz_option_given("target"))
			prepare_replays(args.command);
		open_terminal();
		review.journal = fz_open_append(review.path);
	}
	read_review(args.files);
	if (!apply && review.items.len)
		run_session();
	else if (!apply)
		fz_notice("no findings to review");

	if (apply || !isatty(STDOUT_FILENO))
		write_records();
	else if (review.items.len)
		fz_notice("the labels are in %s; --apply adds them to the records", review.path);
	return fz_finish();
}
