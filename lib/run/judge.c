/* All the oracles on one record. */
#include "run/worker.h"

#include <errno.h>

enum { STABILITY_ROUNDS = 6, VIOLATION_REPLAYS = 2 };

static struct fz_exam *
examine(struct fz_worker *worker, struct fz_case *found, struct fz_command *command,
        const struct fz_program *program, fz_edges *edges)
{
	struct fz_exam *exam = &found->exams[found->count++];

	*exam = (struct fz_exam){ .command = command, .program = program, .edges = edges };
	if (!fz_examine(worker, exam)) {
		found->error = fz_format("cannot lay out the program's files: %s", strerror(errno));
		exam->verdict = FZ_SKIPPED;
	}
	/* The gravest verdict is the case's, and a crash is graver than a hang. */
	if (!found->culprit || (found->culprit->verdict < FZ_CRASH && exam->verdict) ||
	    (exam->verdict == FZ_CRASH && found->culprit->verdict != FZ_CRASH))
		found->culprit = exam;
	return exam;
}

static void
measure_coverage(struct fz_worker *worker, struct fz_case *found)
{
	static fz_edges second;
	struct fz_exam *exam = found->exams;
	struct fz_outcome again = { 0 };

	if (exam->verdict == FZ_OK && !exam->edges->len && !worker->ever_covered)
		fz_die("%s reports no coverage; build it with afl-cc or afl-clang-fast",
		       worker->target->sandbox.executable);
	worker->ever_covered |= exam->edges->len > 0;
	if (!worker->cover || exam->verdict > FZ_REJECTED ||
	    exam->outcome.cpu_ms >= FZ_MAX(FZ_SLOW_FACTOR * worker->typical_ms, 10) ||
	    !fz_cover_wants(worker->cover, exam->edges))
		return;
	fz_execute(worker, exam->command, exam->program, FZ_AGAIN, &again, NULL);
	fz_collect_edges(worker, &second);
	if (!fz_is_slow(worker, &again) || !fz_is_slow(worker, &exam->outcome)) {
		found->news = fz_cover_add(worker->cover, exam->edges, &second);
		/* That a rejected program loops a little more is not worth keeping. */
		if (again.exit != exam->outcome.exit || again.signal ||
		    (exam->verdict && !found->news.edges))
			found->news = (struct fz_news){ 0 };
	}
	fz_outcome_free(&again);
}

static bool
succeeds(struct fz_worker *worker, struct fz_command *command, const struct fz_program *program,
         struct fz_outcome *outcome)
{
	if (!fz_execute(worker, command, program, FZ_FRESH, outcome, NULL))
		return false;
	fz_check_command(worker, command, program, outcome);
	return !outcome->exit && !outcome->signal;
}

/* Gives the output to compare, in `out`. False if --normalize failed on it. */
static bool
normalize(struct fz_worker *worker, const struct fz_capture *raw, struct fz_outcome *out)
{
	if (worker->target->normalize) {
		struct fz_program *text = fz_with_code(NULL, raw->bytes.data, raw->bytes.len);
		bool ok = succeeds(worker, &worker->normalize, text, out);

		fz_program_free(text);
		/* grep exits 1 when it leaves nothing */
		return ok || (out->exit == 1 && !out->err.bytes.len);
	}
	fz_outcome_free(out);
	fz_buf_add(&out->out.bytes, raw->bytes.data, raw->bytes.len);
	out->out.dropped = raw->dropped;
	out->out.checksum = raw->checksum;
	return true;
}

static bool
is_stable(struct fz_worker *worker, const struct fz_exam *exam, const struct fz_capture *first)
{
	struct fz_outcome raw = { 0 }, again = { 0 };
	bool stable = succeeds(worker, exam->command, exam->program, &raw) &&
	              normalize(worker, &raw.out, &again) &&
	              fz_outputs_agree(worker->target, first, &again.out, NULL);

	fz_outcome_free(&raw);
	fz_outcome_free(&again);
	return stable;
}

static void
compare(struct fz_worker *worker, struct fz_case *found)
{
	struct fz_exam *own = found->exams;
	struct fz_outcome first = { 0 }, other = { 0 };
	struct fz_buf how = { 0 };
	bool readable = normalize(worker, &own->outcome.out, &first);

	for (size_t i = 1; readable && i < found->count && !own->verdict; i++) {
		const struct fz_exam *exam = &found->exams[i];
		bool stable = true;

		fz_buf_cut(&how, 0);
		if (!fz_can_compare(worker->target, &own->outcome.out, &exam->outcome.out)) {
			found->error = fz_format(
				"outputs of over 32 MiB differ, and are too long for --normalize, --rtol or --atol");
			break;
		}
		if (!(readable = normalize(worker, &exam->outcome.out, &other)) ||
		    fz_outputs_agree(worker->target, &first.out, &other.out, &how))
			continue;
		for (int round = 0; stable && round < STABILITY_ROUNDS; round++)
			stable = is_stable(worker, own, &first.out) &&
			         is_stable(worker, exam, &other.out);
		found->unstable |= !stable;
		if (!stable)
			continue;
		own->verdict = FZ_MISMATCH;
		if (exam->command->shell)
			fz_buf_printf(&own->signature, "mismatch with command %zu: %s", i + 1,
			              how.data);
		else
			fz_buf_printf(&own->signature, "mismatch after transform: %s", how.data);
	}
	if (!readable)
		found->error = fz_format("--normalize failed on the output");
	fz_outcome_free(&first);
	fz_outcome_free(&other);
	fz_buf_free(&how);
}

static void
run_others(struct fz_worker *worker, struct fz_case *found, const struct fz_program *program)
{
	struct fz_outcome printed = { 0 };

	for (size_t i = 0; i < worker->target->vs.len; i++)
		examine(worker, found, &worker->vs[i], program, NULL);
	/* A transform that fails has nothing to say about this program. */
	if (worker->target->transform && succeeds(worker, &worker->transform, program, &printed) &&
	    !printed.out.dropped) {
		found->transformed =
			fz_with_code(program, printed.out.bytes.data, printed.out.bytes.len);
		examine(worker, found, &worker->own, found->transformed, NULL);
	}
	fz_outcome_free(&printed);
	if (found->count > 1 && found->culprit->verdict == FZ_OK)
		compare(worker, found);
}

static bool
meets_expectation(const struct fz_worker *worker, const struct fz_case *found,
                  struct fz_record *record)
{
	struct fz_buf run = { 0 };

	fz_describe_run(worker->target, found, FZ_OUTPUT_HEAD, &run);
	fz_json_set(&record->json, "verdict", jv_string(fz_verdict_names[found->culprit->verdict]));
	fz_json_set(&record->json, "run", jv_parse(run.data));
	fz_buf_free(&run);
	return fz_filter_true(worker->target->expect, record->json);
}

static void
free_case(struct fz_case *found)
{
	for (size_t i = 0; i < found->count; i++)
		fz_exam_free(&found->exams[i]);
	free(found->exams);
	free(found->error);
	fz_program_free(found->transformed);
}

static struct fz_case
new_case(const struct fz_worker *worker)
{
	return (struct fz_case){ .exams = fz_alloc(worker->target->vs.len + 2,
		                                   sizeof(struct fz_exam)) };
}

static void
run_all(struct fz_worker *worker, struct fz_case *found, const struct fz_program *program,
        fz_edges *edges)
{
	const struct fz_exam *own = examine(worker, found, &worker->own, program, edges);

	if (edges && !found->error)
		measure_coverage(worker, found);
	if (own->verdict == FZ_OK)
		run_others(worker, found, program);
}

static void
check_expectation(struct fz_worker *worker, struct fz_case *found, struct fz_record *record)
{
	struct fz_exam *culprit = found->culprit;

	if (!worker->target->expect || culprit->verdict > FZ_REJECTED ||
	    meets_expectation(worker, found, record))
		return;
	for (int i = 0; i < VIOLATION_REPLAYS && !culprit->flaky; i++) {
		struct fz_case again = new_case(worker);

		run_all(worker, &again, found->exams->program, NULL);
		culprit->flaky = meets_expectation(worker, &again, record);
		free_case(&again);
	}
	culprit->verdict = FZ_VIOLATION;
	struct fz_log log = fz_log_of(culprit);

	fz_read_violation(worker->target->forms, &log, &culprit->failure);
	fz_sign(worker->target->forms, &culprit->failure, 0, &culprit->signature);
}

static void
consult_guard(struct fz_worker *worker, struct fz_case *found, const struct fz_program *program)
{
	struct fz_outcome outcome = { 0 };

	if (!worker->target->guard || (found->culprit->verdict < FZ_CRASH && !found->claimed))
		return;
	found->vetoed = !succeeds(worker, &worker->guard, program, &outcome);
	if (found->vetoed)
		found->culprit->verdict = FZ_REJECTED;
	fz_outcome_free(&outcome);
}

void
fz_judge(struct fz_worker *worker, struct fz_record *record)
{
	static fz_edges edges;
	struct fz_case found = new_case(worker);
	const char *flaw;
	struct fz_program *program = fz_program_of(record, &flaw);

	edges.len = 0;
	found.claimed = fz_verdict_of(record) == FZ_CLAIM;
	found.wanted = fz_awaits_feedback(record);
	if (!flaw) {
		run_all(worker, &found, program,
		        worker->cover || worker->settings->list_edges ? &edges : NULL);
		check_expectation(worker, &found, record);
		consult_guard(worker, &found, program);
	} else if (fz_has_program(record)) {
		found.error = fz_format("%s", flaw);
	}
	fz_require_same_build(worker->target);
	fz_add_reply(worker, &found, &edges);
	free_case(&found);
	fz_program_free(program);
}
