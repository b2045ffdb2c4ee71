/* One command on one program: the verdict, and the replays that make it worth trusting. */
#include "run/worker.h"

#include <signal.h>

enum {
	REPLAYS = 3,       /* of a crash, */
	FLAKY_REPLAYS = 8, /* of one that did not repeat, to say how often it does, */
	MOST_REPLAYS = 32, /* and of one whose stack has yet to be caught */
	CLOSE_LOOKS = 3,   /* a signature seen this often gets one replay only */
	LONE_REPLAYS = 4,  /* after these, a command is believed to start no other process */
};

struct fz_log
fz_log_of(const struct fz_exam *exam)
{
	const struct fz_outcome *outcome = &exam->outcome;

	return (struct fz_log){ fz_buf_span(&outcome->out.bytes), fz_buf_span(&outcome->err.bytes),
		                fz_buf_span(fz_code(exam->program)), .exit = outcome->exit,
		                .signal = outcome->signal };
}

static enum fz_verdict
verdict_of(const struct fz_outcome *outcome, const struct fz_failure *failure)
{
	if (outcome->limit == FZ_CPU_LIMIT)
		return FZ_SKIPPED;
	if (outcome->limit == FZ_TIME_LIMIT)
		return FZ_HANG;
	if (outcome->limit || outcome->signal == SIGXFSZ || failure->kind == FZ_OUT_OF_MEMORY)
		return FZ_OOM;
	return failure->kind || outcome->signal ? FZ_CRASH : outcome->exit ? FZ_REJECTED : FZ_OK;
}

/* Takes the trace's frames. */
static void
take_stack(struct fz_failure *failure, struct fz_trace *trace)
{
	fz_strings_free(&failure->frames);
	failure->frames = trace->frames;
	failure->places = trace->places;
	failure->overflow = trace->overflow;
	trace->frames = trace->places = (fz_strings){ 0 };
}

/* A driver or a shell fails in the ordinary way when its child crashes. */
static void
add_trace(const struct fz_forms *forms, struct fz_exam *exam, struct fz_trace *trace)
{
	struct fz_failure stack = { .frames = trace->frames,
		                    .places = trace->places,
		                    .deliberate = !trace->by_hardware };
	struct fz_log log = fz_log_of(exam);
	bool gave_up = fz_trim_frames(forms, &stack);

	trace->frames = stack.frames;
	trace->places = stack.places;
	if (log.exit && (trace->fatal || gave_up)) {
		log.signal = trace->signal ? trace->signal : SIGABRT;
		log.function = trace->frames.len ? trace->frames.at[0] : NULL;
		fz_read_failure(forms, &log, &exam->failure);
		exam->verdict = exam->failure.kind == FZ_OUT_OF_MEMORY ? FZ_OOM : FZ_CRASH;
	}
	/* A runtime may handle faults of its own and then fail for another reason. */
	if (!log.signal && !(trace->signal && fz_mentions_crash(forms, &log)))
		return;
	exam->signal = trace->signal ? trace->signal : exam->signal;
	bool better = exam->failure.gaps || (exam->failure.vague && trace->by_hardware);

	if (!exam->failure.frames.len || (better && trace->frames.len))
		take_stack(&exam->failure, trace);
}

/* Runs it, and replaces all that the exam knew. */
static bool
observe(struct fz_worker *worker, struct fz_exam *exam, enum fz_manner manner)
{
	const struct fz_forms *forms = worker->target->forms;
	struct fz_failure *failure = &exam->failure;
	struct fz_trace trace = { 0 };

	if (!fz_execute(worker, exam->command, exam->program, manner, &exam->outcome, &trace))
		return false;
	struct fz_log log = fz_log_of(exam);

	fz_read_failure(forms, &log, failure);
	exam->verdict = verdict_of(&exam->outcome, failure);
	exam->signal = log.signal;
	exam->symptom = fz_hash64(fz_buf_text(&failure->headline), failure->headline.len) +
	                (uint64_t)log.signal * FZ_NO_VERDICT + exam->verdict;
	if (manner == FZ_TRACED) {
		int *lone = &exam->command->lone_replays;

		*lone = trace.forked ? INT32_MIN : *lone + 1;
		if (exam->verdict == FZ_REJECTED || exam->verdict == FZ_CRASH)
			add_trace(forms, exam, &trace);
	}
	if (exam->verdict == FZ_HANG || exam->verdict == FZ_OOM)
		fz_failure_free(failure);
	if (exam->verdict == FZ_HANG) {
		fz_buf_puts(&failure->headline, "hang");
		take_stack(failure, &trace);
		fz_trim_frames(forms, failure);
		fz_strings_free(&failure->places); /* where a loop is caught is chance */
	}
	fz_buf_cut(&exam->signature, 0);
	if (exam->verdict == FZ_HANG || exam->verdict == FZ_CRASH)
		fz_sign(forms, failure, exam->signal, &exam->signature);
	fz_trace_free(&trace);
	return true;
}

static bool
may_hide_a_crash(const struct fz_worker *worker, const struct fz_exam *exam)
{
	struct fz_log log = fz_log_of(exam);

	return (!log.err.len && exam->command->lone_replays < LONE_REPLAYS) ||
	       fz_mentions_crash(worker->target->forms, &log);
}

static void
adopt_diagnosis(struct fz_exam *exam, struct fz_exam *replay)
{
	struct fz_exam before = *exam;

	exam->verdict = replay->verdict;
	exam->failure = replay->failure;
	fz_buf_cut(&exam->signature, 0);
	fz_buf_puts(&exam->signature, fz_buf_text(&replay->signature));
	replay->failure = before.failure;
}

static bool
is_familiar(struct fz_worker *worker, const struct fz_buf *signature)
{
	if (worker->settings->thorough)
		return worker->glancing;
	return (*fz_map_at(&worker->sightings, fz_buf_text(signature), signature->len))++ >=
	       CLOSE_LOOKS;
}

/*
 * The first run is never traced, so a stack that was not printed comes from the first replay that
 * ends as that run did. The same replay tells a rejection from a child's crash.
 */
static void
replay_crash(struct fz_worker *worker, struct fz_exam *exam)
{
	struct fz_exam replay = { .command = exam->command, .program = exam->program };
	const struct fz_failure *told = &exam->failure;
	bool diagnosed = (told->frames.len && !told->vague && !told->gaps) || told->named;
	enum fz_manner manner = diagnosed ? FZ_FRESH : FZ_TRACED;
	double deadline = fz_now() + worker->target->timeout;
	bool familiar = diagnosed && is_familiar(worker, &exam->signature);
	/* One that needs what earlier programs left in a fork server never repeats. */
	size_t *in_vain = fz_map_at(&worker->misses, &exam->symptom, sizeof exam->symptom);

	for (int wanted = !(diagnosed && worker->glancing);
	     exam->replays < wanted && (exam->replays < REPLAYS || fz_now() < deadline);) {
		observe(worker, &replay, manner);
		exam->replays++;
		if (!diagnosed && replay.symptom == exam->symptom) {
			adopt_diagnosis(exam, &replay);
			diagnosed = true;
			familiar =
				exam->verdict != FZ_CRASH || is_familiar(worker, &exam->signature);
		}
		exam->repeats +=
			replay.symptom == exam->symptom &&
			!strcmp(fz_buf_text(&replay.signature), fz_buf_text(&exam->signature));
		if (!diagnosed)
			wanted = *in_vain < CLOSE_LOOKS ? MOST_REPLAYS : REPLAYS;
		else
			wanted = familiar                         ? 1
			         : exam->repeats == exam->replays ? REPLAYS
			                                          : FLAKY_REPLAYS;
	}
	*in_vain = diagnosed ? 0 : *in_vain + 1;
	exam->flaky = exam->verdict == FZ_CRASH && exam->repeats < exam->replays;
	fz_exam_free(&replay);
}

static void
replay_exhaustion(struct fz_worker *worker, struct fz_exam *exam)
{
	struct fz_exam replay = { .command = exam->command, .program = exam->program };

	observe(worker, &replay, FZ_FRESH);
	exam->flaky = replay.verdict != FZ_OOM;
	fz_exam_free(&replay);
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

static uint64_t
hash_of_output(const struct fz_outcome *outcome)
{
	return fz_hash64(fz_buf_text(&outcome->out.bytes), outcome->out.bytes.len) * 31 +
	       fz_hash64(fz_buf_text(&outcome->err.bytes), outcome->err.bytes.len);
}

/*
 * A stock binary was not made to be forked. So only a cold run can be a finding, and other runs
 * are repeated cold too until one has ended alike.
 */
static void
confirm_cold(struct fz_worker *worker, struct fz_exam *exam)
{
	struct fz_stock *stock = &worker->stock;
	enum fz_verdict warm = exam->verdict;

	if (warm == FZ_SKIPPED || warm == FZ_HANG) /* a hang gets a longer run, which is cold */
		return;
	if (!stock->trusted || warm == FZ_CRASH ||
	    (warm == FZ_OOM && !worker->target->skip_endless)) {
		uint64_t output = hash_of_output(&exam->outcome);
		int tries = warm == FZ_CRASH ? REPLAYS : 1; /* it may be a flaky one */

		do
			observe(worker, exam, FZ_FRESH);
		while (exam->verdict < FZ_CRASH && --tries);
		stock->trusted |= exam->verdict == warm &&
		                  (warm == FZ_OK || hash_of_output(&exam->outcome) == output);
	}
	stock->failures = exam->verdict == warm ? 0 : stock->failures + 1;
}

/* Printing a stack can take many times as long as a whole run, and must not pass for slowness. */
static bool
was_cut_while_crashing(const struct fz_worker *worker, struct fz_exam *exam)
{
	struct fz_log log = fz_log_of(exam);

	if (exam->outcome.limit != FZ_CPU_LIMIT)
		return false;
	log.signal = SIGKILL;
	fz_read_failure(worker->target->forms, &log, &exam->failure);
	return exam->failure.kind;
}

bool
fz_examine(struct fz_worker *worker, struct fz_exam *exam)
{
	if (!observe(worker, exam, FZ_FIRST))
		return false;
	if (was_cut_while_crashing(worker, exam))
		observe(worker, exam, FZ_FRESH);
	if (worker->stock.served)
		confirm_cold(worker, exam);
	if (exam->edges)
		fz_collect_edges(worker, exam->edges);
	fz_check_command(worker, exam->command, exam->program, &exam->outcome);
	if (worker->target->skip_endless && (exam->verdict == FZ_HANG || exam->verdict == FZ_OOM))
		exam->verdict = FZ_SKIPPED;
	if (worker->glancing && exam->verdict > FZ_CRASH)
		return true;
	if (exam->verdict == FZ_HANG && (is_wanted(worker, FZ_HANG) || is_wanted(worker, FZ_OK) ||
	                                 is_wanted(worker, FZ_REJECTED))) {
		observe(worker, exam, FZ_LONG);
		worker->slow_ms += exam->outcome.ms;
	}
	if (exam->verdict == FZ_REJECTED ? may_hide_a_crash(worker, exam)
	                                 : exam->verdict == FZ_CRASH && is_wanted(worker, FZ_CRASH))
		replay_crash(worker, exam);
	if (exam->verdict == FZ_OOM) {
		fz_buf_puts(&exam->signature, exhausted(&exam->outcome));
		if (is_wanted(worker, FZ_OOM))
			replay_exhaustion(worker, exam);
	}
	return true;
}

void
fz_exam_free(struct fz_exam *exam)
{
	fz_outcome_free(&exam->outcome);
	fz_buf_free(&exam->signature);
	fz_failure_free(&exam->failure);
}
