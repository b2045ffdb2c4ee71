/* One command on one program: the verdict, and the replays that make it worth trusting. */
#include "run/private.h"

#include <signal.h>

enum {
	REPLAYS = 3,      /* of a finding */
	CLOSE_LOOKS = 3,  /* a signature seen this often gets one replay only */
	LONE_REPLAYS = 4, /* after these, a command is believed to start no other process */
};

static enum fz_verdict
classify(const struct fz_worker *worker, const struct fz_exam *exam,
         const struct fz_outcome *outcome, struct fz_report *report)
{
	fz_read_report(worker->target, outcome, exam->program, report);
	if (outcome->limit == FZ_PATIENCE_LIMIT)
		return FZ_SKIPPED;
	if (outcome->limit == FZ_TIME_LIMIT)
		return FZ_HANG;
	if (outcome->limit || outcome->signal == SIGXFSZ)
		return FZ_OOM;
	if (report->verdict)
		return report->verdict;
	return outcome->signal ? FZ_CRASH : outcome->exit ? FZ_REJECTED : FZ_OK;
}

/* Whether the program gives the exam's verdict again. */
static bool
replay(struct fz_worker *worker, struct fz_exam *exam, enum fz_manner manner)
{
	struct fz_outcome outcome = { 0 };
	struct fz_report report = { 0 };
	struct fz_stack stack = { 0 };

	fz_execute(worker, exam->command, exam->program, manner, &outcome, &stack);
	enum fz_verdict verdict = classify(worker, exam, &outcome, &report);
	/* Where only a child crashed, an untraced replay can show no more than the same exit. */
	bool by_child =
		verdict == FZ_REJECTED &&
		(manner == FZ_TRACED ? stack.fatal
	                             : exam->stack.fatal && outcome.exit == exam->outcome.exit);
	bool again = by_child ? exam->verdict == FZ_CRASH : verdict == exam->verdict;

	if (manner == FZ_TRACED)
		exam->command->lone_replays =
			stack.forked ? INT32_MIN : exam->command->lone_replays + 1;
	if (manner == FZ_TRACED && again) {
		exam->stack = stack;
		stack = (struct fz_stack){ 0 };
	}
	fz_stack_free(&stack);
	fz_report_free(&report);
	fz_outcome_free(&outcome);
	return again;
}

/* A driver or a shell fails in the ordinary way when its child crashes. */
static void
look_for_child_crash(struct fz_worker *worker, struct fz_exam *exam)
{
	bool silent = !exam->outcome.err.total && exam->command->lone_replays < LONE_REPLAYS;

	if (!silent && !fz_hints_at_crash(&exam->outcome))
		return;
	exam->verdict = FZ_CRASH;
	if (!replay(worker, exam, FZ_TRACED) || !exam->stack.fatal)
		exam->verdict = FZ_REJECTED;
}

static void
sign_crash(struct fz_worker *worker, struct fz_exam *exam, struct fz_report *report)
{
	int replays = exam->stack.fatal;
	bool traced = replays > 0;

	if (report->stack.frames.len) {
		exam->stack = report->stack;
		report->stack = (struct fz_stack){ 0 };
	} else {
		for (; !traced && !report->named && replays < REPLAYS; replays++)
			exam->flaky |= !(traced = replay(worker, exam, FZ_TRACED));
		/* A runtime may handle faults of its own and then fail for another reason. */
		if (!exam->stack.fatal && !fz_hints_at_crash(&exam->outcome))
			fz_stack_free(&exam->stack);
	}
	int signal = exam->stack.signal ? exam->stack.signal : exam->outcome.signal;
	if (!report->headline.len && signal)
		fz_add_signal_name(&report->headline, signal);
	fz_sign(&exam->signature, report->headline.len ? report->headline.data : "crash",
	        &exam->stack);
	if (report->named) {
		fz_buf_cut(&exam->signature, 0);
		fz_buf_puts(&exam->signature, report->headline.data);
	}

	size_t seen = (*fz_map_at(&worker->sightings, exam->signature.data, exam->signature.len))++;
	for (; !exam->flaky && replays < (seen < CLOSE_LOOKS ? REPLAYS : 1); replays++)
		exam->flaky = !replay(worker, exam, FZ_FRESH);
}

static const char *
exhausted(const struct fz_outcome *outcome)
{
	return outcome->limit == FZ_PROCESS_LIMIT ? "too many processes"
	       : outcome->signal == SIGXFSZ       ? "file too large"
	                                          : "out of memory";
}

static bool
is_wanted(const struct fz_worker *worker, enum fz_verdict verdict)
{
	return !(worker->settings->unwanted & 1u << verdict);
}

bool
fz_examine(struct fz_worker *worker, struct fz_exam *exam)
{
	struct fz_report report = { 0 };

	if (!fz_execute(worker, exam->command, exam->program, FZ_FIRST, &exam->outcome, NULL))
		return false;
	if (exam->edges)
		fz_collect_edges(worker, exam->edges);
	exam->verdict = classify(worker, exam, &exam->outcome, &report);
	if (exam->verdict == FZ_HANG && (is_wanted(worker, FZ_HANG) || is_wanted(worker, FZ_OK) ||
	                                 is_wanted(worker, FZ_REJECTED))) {
		fz_execute(worker, exam->command, exam->program, FZ_LONG, &exam->outcome,
		           &exam->stack);
		exam->verdict = classify(worker, exam, &exam->outcome, &report);
		exam->outcome.slow = true;
		worker->slow_ms += exam->outcome.ms;
	}
	if (exam->verdict == FZ_REJECTED)
		look_for_child_crash(worker, exam);

	if (exam->verdict == FZ_HANG) {
		fz_sign(&exam->signature, "hang", &exam->stack);
	} else if (exam->verdict == FZ_OOM) {
		fz_buf_puts(&exam->signature, exhausted(&exam->outcome));
		exam->flaky = is_wanted(worker, FZ_OOM) && !replay(worker, exam, FZ_FRESH);
	} else if (exam->verdict == FZ_CRASH && is_wanted(worker, FZ_CRASH)) {
		sign_crash(worker, exam, &report);
	}
	fz_report_free(&report);
	return true;
}

void
fz_exam_free(struct fz_exam *exam)
{
	fz_outcome_free(&exam->outcome);
	fz_buf_free(&exam->signature);
	fz_stack_free(&exam->stack);
}
