/* One run of one command, from an empty folder to no process left. */
#include "run/worker.h"

#include <math.h>

#define LONG_FACTOR 2 /* times the timeout, to confirm a hang */
#define LEAST_SLOW_MS 10

struct fz_limits
fz_limits_of(struct fz_worker *worker, double seconds)
{
	const struct fz_target *target = worker->target;

	return (struct fz_limits){
		.seconds = seconds,
		.cpu_ms = INFINITY,
		.memory = (size_t)target->sandbox.memory << 20,
		.output = target->vs.len || target->transform ? FZ_COMPARED_HEAD : FZ_OUTPUT_HEAD,
		.counted = { .server = worker->server.child.pid,
		             .has_spares = target->server_kind & FZ_STOCK },
		.lifeline = worker->socket,
		.meanwhile = fz_send_replies, /* earlier results need not wait for this one */
		.data = worker,
	};
}

/* By CPU time, so that a busy machine does not make programs look slow. */
static double
slow_cpu_ms(const struct fz_worker *worker)
{
	bool impatient = worker->settings->impatient && worker->target->patience < 100;

	return impatient && worker->typical_ms > 0
	               ? FZ_MAX(FZ_SLOW_FACTOR * worker->typical_ms, LEAST_SLOW_MS)
	               : INFINITY;
}

static struct fz_watch
begin(struct fz_worker *worker, struct fz_child *child, enum fz_manner manner,
      struct fz_outcome *outcome)
{
	const struct fz_target *target = worker->target;
	struct fz_limits limits =
		fz_limits_of(worker, target->timeout * (manner >= FZ_TRACED ? LONG_FACTOR : 1));

	if (manner == FZ_FIRST &&
	    worker->slow_ms + target->timeout * 1000 > worker->total_ms * target->patience / 100)
		limits.cpu_ms = slow_cpu_ms(worker);
	if (worker->settings->cover || worker->settings->list_edges)
		memset(worker->counters, 0, worker->counter_count);
	return fz_watch(child, limits, outcome);
}

static bool
run_warm(struct fz_worker *worker, const struct fz_program *program, enum fz_manner manner,
         struct fz_outcome *outcome)
{
	struct fz_watch watch = begin(worker, &worker->server.child, manner, outcome);
	int status = 0;
	bool served = worker->stock.served ? fz_serve_stock(worker, &watch, &status)
	                                   : fz_serve(worker, &watch, program, &status);

	fz_end_watch(&watch, status);
	if (!served || worker->server.broken || fz_has_children(worker->server.child.pid))
		fz_kill_everything(worker);
	/* Only the driver knows what it would make of a stranger status. */
	return served &&
	       !(worker->stock.served && worker->target->skip_driver && outcome->exit > 1);
}

void
fz_run_fresh(struct fz_worker *worker, const struct fz_command *command, enum fz_manner manner,
             struct fz_outcome *outcome, struct fz_trace *trace)
{
	struct fz_child child;
	struct fz_watch watch = begin(worker, &child, manner, outcome);

	child = fz_start_command(worker, command,
	                         (struct fz_launch){ .traced = manner == FZ_TRACED });
	fz_end_watch(&watch,
	             manner == FZ_TRACED ? fz_trace(&watch, trace) : fz_wait_for_exit(&watch));
	if (manner == FZ_LONG && outcome->limit == FZ_TIME_LIMIT)
		fz_sample_hang(fz_take_census(watch.limits.counted, SIZE_MAX).busiest, trace);
	if (outcome->limit || fz_has_children(worker->server.child.pid))
		fz_kill_everything(worker);
	fz_close_child(&child);
}

bool
fz_is_slow(const struct fz_worker *worker, const struct fz_outcome *outcome)
{
	return outcome->cpu_ms >= slow_cpu_ms(worker) ||
	       outcome->ms >= worker->target->timeout * 1000 ||
	       outcome->ms > FZ_MAX(FZ_SLOW_FACTOR * worker->typical_ms, 50);
}

static void
account(struct fz_worker *worker, const struct fz_outcome *outcome)
{
	worker->total_ms += outcome->ms;
	if (outcome->cpu_ms >= slow_cpu_ms(worker) && outcome->limit != FZ_CPU_LIMIT)
		worker->slow_ms += outcome->ms;
	/* A geometric mean, which the odd slow program hardly moves. */
	if (!outcome->limit)
		worker->typical_ms =
			worker->typical_ms > 0
				? worker->typical_ms * pow(outcome->ms / worker->typical_ms, 0.02)
				: outcome->ms;
}

bool
fz_execute(struct fz_worker *worker, struct fz_command *command, const struct fz_program *program,
           enum fz_manner manner, struct fz_outcome *outcome, struct fz_trace *trace)
{
	fz_set_arguments(worker, command, program);
	bool may_fork = manner <= FZ_AGAIN && !command->shell;
	bool warm = may_fork && command->plain && fz_start_server(worker, command);

	if (trace)
		fz_trace_free(trace);
	if (!fz_lay_out(worker, command, program))
		return false;
	worker->stock.served = may_fork && fz_ready_stock(worker, program);
	if (!warm && !worker->stock.served)
		fz_run_fresh(worker, command, manner, outcome, trace);
	else if (!run_warm(worker, program, manner, outcome))
		return fz_execute(worker, command, program, FZ_FRESH, outcome, trace);
	fz_hide_scratch(worker, &outcome->out.bytes);
	fz_hide_scratch(worker, &outcome->err.bytes);
	if (manner == FZ_FIRST)
		account(worker, outcome);
	return true;
}
