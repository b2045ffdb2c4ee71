/* The life of a call: cache, budget, sending, retrying, and the answer. */
#include "model/private.h"

#include <math.h>

#define LONGEST_WAIT 120.0 /* seconds that a server may ask us to wait */
#define LEDGER_POLL 0.05
#define MOST_FAILED_IN_A_ROW 10

struct job {
	struct fz_model *model;
	enum fz_route route;
	jv body; /* in OpenAI's form */
	struct fz_buf wire;
	size_t inputs;
	char *cache_path;
	struct fz_entry entry;
	struct fz_command_call command;
	int failures;
	double not_before, *allowance;
	bool launched, in_flight, answered, over_allowance;
	fz_answered *done;
	void *data;
};

static void
encode(struct job *job)
{
	const struct fz_dialect *dialect = job->model->provider->dialect;
	jv wire = jv_copy(job->body);

	if (dialect && dialect->request)
		wire = dialect->request(wire);
	fz_buf_free(&job->wire);
	fz_buf_dump(&job->wire, wire);
	jv_free(wire);
}

void
fz_ask(struct fz_model *model, const struct fz_call *call, fz_answered *done, void *data)
{
	struct job *job = fz_alloc(1, sizeof *job);

	*job = (struct job){ .model = model,
		             .inputs = call->count,
		             .allowance = call->allowance,
		             .done = done,
		             .data = data };
	job->route = call->inputs  ? FZ_ROUTE_EMBED
	             : model->base ? FZ_ROUTE_COMPLETE
	                           : FZ_ROUTE_CHAT;
	job->body = fz_request_body(model, call, job->route);
	encode(job);
	job->cache_path = fz_cache_path(model, job->wire.data, call->sample);
	job->entry.labels = fz_pack("{tool: %s, model: %s, topic: %s, strategy: %s}", fz_tool(),
	                            model->name, call->topic, call->strategy);
	FZ_PUSH(model->calls, job);
}

static void
fail(struct job *job, const char *error)
{
	struct fz_reply reply = { error, "", .over_allowance = job->over_allowance, jv_null() };

	fz_ledger_settle(&job->entry, "failed", 0, NULL);
	job->answered = true;
	job->done(&reply, job->data);
}

static void
stop(struct fz_model *model, const char *cause, const char *remedy)
{
	if (model->stopped)
		return;
	model->stopped = FZ_TEXT("%s; %s", cause, remedy);
	fz_warn_once(NULL, model->stopped);
	if (!model->ever_answered)
		fz_raise_status(FZ_CANNOT_START);
}

/* Settles the call's line in the ledger, and returns its cost. */
static double
charge(struct job *job, const char *state, const struct fz_usage_counts *usage)
{
	struct fz_model *model = job->model;
	double worst = job->entry.reserved;
	double usd = usage->known ? fz_cost(&model->price, usage) : worst;

	fz_ledger_settle(&job->entry, state, usd, usage);
	if (job->allowance)
		*job->allowance -= usd;
	if (usd > worst && isfinite(model->budget))
		stop(model,
		     FZ_TEXT("a call to %s cost $%g, though at most $%g was expected", model->name,
		             usd, worst),
		     "the budget cannot hold until --price is right");
	return usd;
}

static void
answer(struct job *job, jv body, bool paid)
{
	struct fz_model *model = job->model;
	struct fz_usage_counts usage = fz_usage_of(body);
	struct fz_reply reply = {
		.text = "",
		.message = jv_null(),
		.input_tokens = usage.input + usage.cache_read + usage.cache_write,
		.output_tokens = usage.output,
	};
	bool sound = fz_read_reply(body, job->inputs, &reply);

	if (paid) {
		if (sound)
			fz_cache_put(model, job->cache_path, body);
		model->ever_answered = true;
		model->failed_in_a_row = 0;
		reply.usd = charge(job, reply.error ? "empty" : "done", &usage);
	}
	job->answered = true;
	job->done(&reply, job->data);
	jv_free(reply.message);
	free(reply.vectors);
}

static void
give_up(struct job *job, const struct fz_failure *failure, bool sent)
{
	struct fz_model *model = job->model;

	if (failure->remedy)
		stop(model, failure->cause, failure->remedy);
	else if (!sent)
		stop(model, failure->cause, "is the server running at that address?");
	else if (failure->delay > LONGEST_WAIT)
		stop(model, failure->cause, "the server asks for a long pause, so try again later");
	else if (failure->delay >= 0 && ++model->failed_in_a_row >= MOST_FAILED_IN_A_ROW)
		stop(model, failure->cause, "every call is failing, so try again later");
	fail(job, model->stopped ? model->stopped : failure->cause);
}

static void
retry_or_fail(struct job *job, struct fz_response *response, jv body)
{
	struct fz_model *model = job->model;
	struct fz_usage_counts usage = fz_usage_of(body);
	struct fz_failure failure = fz_failure_of(model, response, body, job->failures);
	int64_t retries = model->retries;

	if (failure.lost || usage.known)
		charge(job, usage.known ? "empty" : "lost", &usage);
	if (failure.busy) /* long enough to outlast a limit per minute */
		retries *= 3;
	else if (!response->sent && !model->ever_answered) /* most likely a wrong address */
		retries = FZ_MIN(retries, 2);

	if (failure.too_long && fz_shorten_inputs(&job->body))
		encode(job);
	else if (failure.delay >= 0 && failure.delay <= LONGEST_WAIT && job->failures++ < retries)
		job->not_before = fz_now() + failure.delay;
	else
		give_up(job, &failure, response->sent);
	free(failure.cause);
}

/* Servers quote a bad key. A placeholder such as "x" is no secret, and may be real text. */
static void
hide_key(struct fz_response *response, const char *key)
{
	if (!key || strlen(key) < (response->status == 200 ? 8 : 4))
		return;
	jv body = fz_buf_parse(&response->body);

	if (jv_is_valid(body)) { /* the server may have escaped a / or + in it */
		fz_buf_cut(&response->body, 0);
		fz_buf_dump(&response->body, body);
	}
	fz_buf_replace(&response->body, key, "[key]");
	jv_free(body);
}

static void
on_response(struct fz_response *response, void *data)
{
	struct job *job = data;
	const struct fz_model *model = job->model;
	const struct fz_dialect *dialect = model->provider->dialect;

	hide_key(response, model->key);
	jv body = fz_buf_parse(&response->body);

	job->in_flight = false;
	if (response->status == 200 && jv_is_valid(body) && !fz_json_has(body, "error")) {
		if (dialect && dialect->reply)
			body = dialect->reply(body);
		answer(job, body, true);
	} else {
		retry_or_fail(job, response, body);
	}
	jv_free(body);
	fz_response_free(response);
}

static void
transmit(struct job *job)
{
	const struct fz_model *model = job->model;
	const struct fz_dialect *dialect = model->provider->dialect;

	job->in_flight = true;
	if (!dialect) {
		fz_command_start(&job->command, model, job->body);
		return;
	}
	char *url = fz_format("%s%s", model->url, dialect->paths[job->route]);
	char *key = model->key ? fz_format("%s%s", dialect->key_header, model->key) : NULL;
	const char *headers[] = { key, dialect->extra_header, NULL };

	fz_http_start(&(struct fz_request){ url, headers + !key, job->wire.data, model->timeout },
	              on_response, job);
	free(url);
	free(key);
}

/* Puts the call's worst case in the ledger, unless that has to wait or calls have to stop. */
static void
reserve(struct job *job)
{
	struct fz_model *model = job->model;
	double worst = fz_worst_cost(model, job->body, job->wire.len);

	if (job->allowance && !model->price.known && model->provider->hosted) {
		stop(model, "a limit in dollars needs the model's price", "give --price IN,OUT");
		return;
	}
	job->over_allowance = job->allowance && worst > *job->allowance;
	if (job->over_allowance || fz_now() < model->next_reservation)
		return;
	enum fz_room room = fz_ledger_reserve(&job->entry, worst);

	if (room == FZ_ROOM_LATER) {
		model->next_reservation = fz_now() + LEDGER_POLL;
	} else if (room == FZ_UNWRITTEN) {
		stop(model, "the ledger cannot be written", "no more calls are made");
	} else if (room == FZ_NO_ROOM) {
		model->stopped = FZ_TEXT("the budget of $%g has no room for another call, "
		                         "which could cost $%.2g",
		                         model->budget, worst);
		fz_notice("%s", model->stopped);
	}
}

static void
launch(struct job *job)
{
	struct fz_model *model = job->model;

	if (model->dry_run) {
		fz_print(job->wire.data, job->wire.len);
		fail(job, "dry run");
		return;
	}
	jv cached = job->launched ? jv_invalid() : fz_cache_get(job->cache_path);

	if (jv_is_valid(cached))
		answer(job, cached, false);
	jv_free(cached);
	if (job->answered)
		return;
	job->launched = true;
	if (!model->stopped && !job->entry.open)
		reserve(job);
	if (model->stopped)
		fail(job, model->stopped);
	else if (job->over_allowance)
		fail(job, "the call could cost more than is left for it");
	else if (job->entry.open)
		transmit(job);
	else
		job->not_before = model->next_reservation;
}

/* Frees the answered jobs, and says whether there were any. */
static bool
sweep(struct fz_model *model)
{
	size_t count = model->calls.len;

	model->calls.len = 0;
	for (size_t i = 0; i < count; i++) {
		struct job *job = model->calls.at[i];

		if (!job->answered) {
			model->calls.at[model->calls.len++] = job;
			continue;
		}
		jv_free(job->body);
		jv_free(job->entry.labels);
		fz_buf_free(&job->wire);
		free(job->cache_path);
		free(job);
	}
	return model->calls.len < count;
}

void
fz_model_step(struct fz_model *model, int fd)
{
	FZ_ARRAY(int) fds = { 0 };
	double now = fz_now(), wait = 0.25;

	FZ_PUSH(fds, fd);
	for (size_t i = 0; model && i < FZ_MIN(model->calls.len, (size_t)model->jobs); i++) {
		struct job *job = model->calls.at[i];
		struct fz_response response;

		if (job->command.pid && fz_command_done(&job->command, job->body, &response))
			on_response(&response, job);
		if (!job->in_flight && !job->answered && (job->not_before <= now || model->stopped))
			launch(job);
		if (job->command.pid)
			FZ_PUSH(fds, job->command.pidfd);
		else if (!job->in_flight)
			wait = fmin(wait, job->not_before - now);
	}
	if (!model || !sweep(model))
		fz_http_step(wait, fds.at, fds.len);
	if (model)
		sweep(model);
	free(fds.at);
}

size_t
fz_model_pending(const struct fz_model *model)
{
	return model ? model->calls.len : 0;
}

bool
fz_model_has_room(const struct fz_model *model)
{
	return !model || model->calls.len < (size_t)model->jobs;
}

struct fz_record *
fz_model_read(struct fz_model *model, struct fz_input *in)
{
	while (fz_model_pending(model)) {
		bool room = fz_model_has_room(model);
		struct fz_record *record = room ? fz_read_now(in) : NULL;

		if (record || fz_at_end(in))
			return record;
		fz_model_step(model, room ? fz_input_fd(in) : -1);
	}
	return fz_read(in);
}

const char *
fz_model_stopped(const struct fz_model *model)
{
	return model ? model->stopped : NULL;
}
