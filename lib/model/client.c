/* The life of a call: cache, budget, sending, retrying, and the answer. */
#include "model/private.h"

#include <math.h>

#define LONGEST_WAIT 120.0 /* seconds that a server may ask us to wait */
#define LEDGER_POLL 0.05
#define MOST_FAILED_IN_A_ROW 10
#define LONGEST_UNSTREAMED 21333   /* tokens; Anthropic's own clients insist on a stream for more */
#define SHORTEST_USEFUL_REPLY 1024 /* tokens */

struct job {
	struct fz_model *model;
	const struct fz_dialect *dialect; /* NULL for a command */
	enum fz_route route;
	jv body; /* in OpenAI's form */
	struct fz_buf wire;
	size_t inputs;
	double least_tokens; /* to which the limit on the reply may be lowered */
	char *cache_path;
	struct fz_entry entry;
	struct fz_command_call command;
	int failures;
	double not_before, *allowance;
	bool launched, in_flight, answered, over_allowance, refused;
	fz_answered *done;
	void *data;
};

/* Takes the body. */
static void
write_wire(struct fz_buf *wire, const struct fz_dialect *dialect, jv body)
{
	if (dialect && dialect->request)
		body = dialect->request(body);
	fz_buf_free(wire);
	fz_buf_dump(wire, body);
	jv_free(body);
}

static void
encode(struct job *job)
{
	if (job->dialect && job->dialect->join && fz_reply_limit(job->body) > LONGEST_UNSTREAMED)
		fz_json_set(&job->body, "stream", jv_true());
	write_wire(&job->wire, job->dialect, jv_copy(job->body));
}

void
fz_ask(struct fz_model *model, const struct fz_call *call, fz_answered *done, void *data)
{
	struct job *job = fz_alloc(1, sizeof *job);

	*job = (struct job){ .model = model,
		             .dialect = model->provider->dialect,
		             .inputs = call->count,
		             .least_tokens = FZ_MIN(call->max_tokens, SHORTEST_USEFUL_REPLY),
		             .allowance = call->allowance,
		             .done = done,
		             .data = data };
	job->route = call->inputs  ? FZ_ROUTE_EMBED
	             : model->base ? FZ_ROUTE_COMPLETE
	                           : FZ_ROUTE_CHAT;
	job->body = fz_request_body(model, call, job->route);
	if (model->cache) {
		write_wire(&job->wire, job->dialect,
		           fz_apply_rules(model->naming_rules, jv_copy(job->body)));
		job->cache_path = fz_cache_path(model, job->wire.data, call->sample);
	}
	job->body = fz_apply_rules(model->rules, job->body);
	if (call->tools && job->dialect == &fz_openai &&
	    fz_json_true(model->rules, "tools_by_responses"))
		job->dialect = &fz_responses;
	encode(job);
	job->entry.labels = fz_pack("{tool: %s, model: %s, topic: %s, strategy: %s}", fz_tool(),
	                            model->name, call->topic, call->strategy);
	if (call->topics)
		fz_json_set(&job->entry.labels, "topics", jv_copy(*call->topics));
	FZ_PUSH(model->calls, job);
}

static void
fail(struct job *job, const char *error)
{
	struct fz_reply reply = { error, "", .over_allowance = job->over_allowance, jv_null(),
		                  .refused = job->refused };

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

static void
note_refusal(struct job *job, const char *message)
{
	job->refused = true;
	fz_json_set(&job->entry.labels, "reason", jv_string("refusal"));
	FZ_PUSH(job->model->refusals, message);
	*fz_map_at(&job->model->refused, job->wire.data, job->wire.len) = job->model->refusals.len;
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

	if (reply.refused)
		note_refusal(job, reply.error);
	else if (reply.error && reply.cut_off)
		fz_json_set(&job->entry.labels, "reason", jv_string("reasoning"));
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

	if (failure->refused) {
		fail(job, model->refusals.at[model->refusals.len - 1]);
		return;
	}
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

static bool
lower_limit(struct job *job, double tokens)
{
	if (tokens < fmax(job->least_tokens, 1) || tokens >= fz_reply_limit(job->body))
		return false;
	if (!job->model->short_of_credit)
		fz_notice("the account's credit is low, so replies are limited to what it covers");
	job->model->short_of_credit = true;
	fz_set_reply_limit(&job->body, tokens);
	return true;
}

static void
retry_or_fail(struct job *job, struct fz_response *response, jv body)
{
	struct fz_model *model = job->model;
	struct fz_usage_counts usage = fz_usage_of(body);
	struct fz_failure failure = fz_failure_of(model, response, body, job->failures);
	int64_t retries = model->retries;

	if (failure.refused)
		note_refusal(job, fz_refusal(failure.cause));
	if (failure.lost || usage.known)
		charge(job, usage.known ? "empty" : "lost", &usage);
	if (failure.busy) /* long enough to outlast a limit per minute */
		retries *= 3;
	else if (!response->sent && !model->ever_answered) /* most likely a wrong address */
		retries = FZ_MIN(retries, 2);

	if ((failure.too_long && fz_shorten_inputs(&job->body)) ||
	    lower_limit(job, failure.affordable))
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
join_stream(const struct fz_dialect *dialect, struct fz_buf *text)
{
	jv events = fz_events_in(text), whole = dialect->join(events);

	fz_buf_cut(text, 0);
	fz_buf_dump(text, whole);
	jv_free(whole);
	jv_free(events);
}

static void
on_response(struct fz_response *response, void *data)
{
	struct job *job = data;
	const struct fz_dialect *dialect = job->dialect;
	const char *type = fz_json_or(response->headers, "content-type", "");

	if (response->status == 200 && strstr(type, "text/event-stream") && dialect->join)
		join_stream(dialect, &response->body);
	hide_key(response, job->model->key);
	jv body = fz_buf_parse(&response->body);

	job->in_flight = false;
	bool whole = response->status == 200 && jv_is_valid(body);

	if (whole && dialect && dialect->reply)
		body = dialect->reply(body);
	if (whole && !fz_json_has(body, "error"))
		answer(job, body, true);
	else
		retry_or_fail(job, response, body);
	jv_free(body);
	fz_response_free(response);
}

static void
transmit(struct job *job)
{
	const struct fz_model *model = job->model;
	const struct fz_dialect *dialect = job->dialect;
	double timeout = fz_timeout_for(model, job->body);

	job->in_flight = true;
	if (!dialect) {
		fz_command_start(&job->command, model, job->body, timeout);
		return;
	}
	char *url = fz_format("%s%s", model->url, dialect->paths[job->route]);
	char *key = model->key ? fz_format("%s%s", dialect->key_header, model->key) : NULL;
	const char *headers[] = { key, dialect->extra_header, NULL };

	fz_http_start(&(struct fz_request){ url, headers + !key, job->wire.data, timeout },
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

	if (model->retired) {
		stop(model, FZ_TEXT("%s cannot be called", model->name), model->retired);
		return;
	}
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
		                         "which could cost $%.2g; a larger --budget goes on",
		                         model->budget, worst);
		fz_notice("%s", model->stopped);
	} else if (room == FZ_NO_MORE_CALLS) {
		model->stopped =
			FZ_TEXT("the limit of --max-calls %.0f is reached", model->max_calls);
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
	size_t refusal = fz_map_get(&model->refused, job->wire.data, job->wire.len);

	if ((job->refused = refusal)) {
		fail(job, model->refusals.at[refusal - 1]);
		return;
	}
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

		if (job->command.pid && fz_command_done(&job->command, model, job->body, &response))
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
