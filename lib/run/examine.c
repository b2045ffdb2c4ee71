/* One command on one program: the verdict, and the replays that make it worth trusting. */
#include "run/worker.h"

#include <signal.h>

enum {
	REPLAYS = 3,      /* of a finding */
	CLOSE_LOOKS = 3,  /* a signature seen this often gets one replay only */
	LONE_REPLAYS = 4, /* after these, a command is believed to start no other process */
};

struct fz_log
fz_log_of(const struct fz_exam *exam, const struct fz_outcome *outcome)
{
	return (struct fz_log){ fz_buf_span(&outcome->out.bytes), fz_buf_span(&outcome->err.bytes),
		                fz_buf_span(fz_code(exam->program)), outcome->exit,
		                outcome->signal };
}

static bool
mentions_crash(const struct fz_exam *exam)
{
	struct fz_log log = fz_log_of(exam, &exam->outcome);

	return fz_mentions_crash(&log);
}

static enum fz_verdict
classify(const struct fz_worker *worker, const struct fz_exam *exam,
         const struct fz_outcome *outcome, struct fz_failure *failure)
{
	struct fz_log log = fz_log_of(exam, outcome);

	fz_read_failure(&log, &worker->target->crash_on, failure);
	if (outcome->limit == FZ_CPU_LIMIT)
		return FZ_SKIPPED;
	if (outcome->limit == FZ_TIME_LIMIT)
		return FZ_HANG;
	if (outcome->limit || outcome->signal == SIGXFSZ)
		return FZ_OOM;
	if (failure->kind)
		return failure->kind == FZ_CRASHED ? FZ_CRASH : FZ_OOM;
	return outcome->signal ? FZ_CRASH : outcome->exit ? FZ_REJECTED : FZ_OK;
}

/* Whether the program gives the exam's verdict again. */
static bool
replay(struct fz_worker *worker, struct fz_exam *exam, enum fz_manner manner)
{
	struct fz_outcome outcome = { 0 };
	struct fz_failure failure = { 0 };
	struct fz_trace trace = { 0 };

	fz_execute(worker, exam->command, exam->program, manner, &outcome, &trace);
	enum fz_verdict verdict = classify(worker, exam, &outcome, &failure);
	/* Where only a child crashed, an untraced replay can show no more than the same exit. */
	bool by_child =
		verdict == FZ_REJECTED &&
		(manner == FZ_TRACED ? trace.fatal
	                             : exam->trace.fatal && outcome.exit == exam->outcome.exit);
	bool again = by_child ? exam->verdict == FZ_CRASH : verdict == exam->verdict;

	if (manner == FZ_TRACED)
		exam->command->lone_replays =
			trace.forked ? INT32_MIN : exam->command->lone_replays + 1;
	if (manner == FZ_TRACED && again) {
		exam->trace = trace;
		trace = (struct fz_trace){ 0 };
	}
	fz_trace_free(&trace);
	fz_failure_free(&failure);
	fz_outcome_free(&outcome);
	return again;
}

/* A driver or a shell fails in the ordinary way when its child crashes. */
static void
look_for_child_crash(struct fz_worker *worker, struct fz_exam *exam)
{
	bool silent = !exam->outcome.err.bytes.len && exam->command->lone_replays < LONE_REPLAYS;

	if (!silent && !mentions_crash(exam))
		return;
	exam->verdict = FZ_CRASH;
	if (!replay(worker, exam, FZ_TRACED) || !exam->trace.fatal)
		exam->verdict = FZ_REJECTED;
}

static void
sign(struct fz_exam *exam)
{
	struct fz_failure *failure = &exam->failure;

	if (!failure->frames.len) {
		fz_strings_free(&failure->frames);
		failure->frames = exam->trace.frames;
		failure->overflow = exam->trace.overflow;
		exam->trace.frames = (fz_strings){ 0 };
	}
	fz_sign(failure, &exam->signature);
}

static void
sign_crash(struct fz_worker *worker, struct fz_exam *exam)
{
	struct fz_failure *failure = &exam->failure;
	int replays = exam->trace.fatal;
	bool traced = replays > 0;

	for (; !traced && !failure->frames.len && !failure->named && replays < REPLAYS; replays++)
		exam->flaky |= !(traced = replay(worker, exam, FZ_TRACED));
	/* A runtime may handle faults of its own and then fail for another reason. */
	if (failure->frames.len || (!exam->trace.fatal && !mentions_crash(exam)))
		fz_trace_free(&exam->trace);

	int signal = exam->trace.signal ? exam->trace.signal : exam->outcome.signal;
	if (!failure->headline.len && signal)
		fz_add_signal_name(&failure->headline, signal);
	sign(exam);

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
	if (!fz_execute(worker, exam->command, exam->program, FZ_FIRST, &exam->outcome, NULL))
		return false;
	if (exam->edges)
		fz_collect_edges(worker, exam->edges);
	fz_check_command(worker, exam->command, exam->program, &exam->outcome);
	exam->verdict = classify(worker, exam, &exam->outcome, &exam->failure);
	if (exam->verdict == FZ_HANG && (is_wanted(worker, FZ_HANG) || is_wanted(worker, FZ_OK) ||
	                                 is_wanted(worker, FZ_REJECTED))) {
		fz_execute(worker, exam->command, exam->program, FZ_LONG, &exam->outcome,
		           &exam->trace);
		exam->verdict = classify(worker, exam, &exam->outcome, &exam->failure);
		worker->slow_ms += exam->outcome.ms;
	}
	if (exam->verdict == FZ_REJECTED)
		look_for_child_crash(worker, exam);

	if (exam->verdict == FZ_HANG) {
		fz_failure_free(&exam->failure);
		fz_buf_puts(&exam->failure.headline, "hang");
		sign(exam);
	} else if (exam->verdict == FZ_OOM) {
		fz_failure_free(&exam->failure);
		fz_buf_puts(&exam->signature, exhausted(&exam->outcome));
		exam->flaky = is_wanted(worker, FZ_OOM) && !replay(worker, exam, FZ_FRESH);
	} else if (exam->verdict == FZ_CRASH && is_wanted(worker, FZ_CRASH)) {
		sign_crash(worker, exam);
	}
	return true;
}

void
fz_exam_free(struct fz_exam *exam)
{
	fz_outcome_free(&exam->outcome);
	fz_buf_free(&exam->signature);
	fz_trace_free(&exam->trace);
	fz_failure_free(&exam->failure);
}
