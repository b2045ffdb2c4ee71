/* The life of a call: cache, budget, sending, retrying, and the answer. */
#include "model/private.h"

#include <errno.h>
#include <math.h>

#define LONGEST_WAIT 120.0 /* seconds that a server may ask us to wait */
#define LEDGER_POLL 0.05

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
	double not_before;
	bool in_flight, answered;
	fz_answered *done;
	void *data;
};

/* The nth equal request of a run has a file of its own, so that samples stay distinct. */
static char *
cache_path(struct fz_model *model, const struct job *job, uint64_t sample)
{
	char *request = fz_format("%s %ju %s", model->name, (uintmax_t)sample, job->wire.data);
	struct fz_hex hash = fz_hex(fz_hash128(request, strlen(request)));
	size_t nth = (*fz_map_at(&model->asked, hash.text, sizeof hash.text))++;

	free(request);
	return fz_format("%s/%s-%zu.json", model->cache, hash.text, nth);
}

static void
add_label(jv *labels, const char *key, const char *text)
{
	if (text)
		fz_json_set(labels, key, fz_json_text(text, strlen(text)));
}

void
fz_ask(struct fz_model *model, const struct fz_call *call, fz_answered *done, void *data)
{
	const struct fz_dialect *dialect = model->provider->dialect;
	struct job *job = fz_alloc(1, sizeof *job);

	*job = (struct job){ .model = model, .inputs = call->count, .done = done, .data = data };
	job->route = call->inputs   ? FZ_ROUTE_EMBED
	             : call->prefix ? FZ_ROUTE_COMPLETE
	                            : FZ_ROUTE_CHAT;
	if (dialect && !dialect->paths[job->route])
		fz_die("%s serves only chat models", model->provider->name);
	job->body = fz_request_body(model, call, job->route);

	jv wire = dialect && dialect->request ? dialect->request(jv_copy(job->body))
	                                      : jv_copy(job->body);
	fz_buf_dump(&job->wire, wire);
	jv_free(wire);
	if (model->cache)
		job->cache_path = cache_path(model, job, call->sample);
	job->entry.labels = jv_object();
	add_label(&job->entry.labels, "tool", fz_tool());
	add_label(&job->entry.labels, "model", model->name);
	add_label(&job->entry.labels, "topic", call->topic);
	add_label(&job->entry.labels, "strategy", call->strategy);
	FZ_PUSH(model->calls, job);
}

static void
fail(struct job *job, const char *error)
{
	fz_ledger_settle(job->model->ledger, &job->entry, "failed", 0, NULL);
	job->answered = true;
	job->done(&(struct fz_reply){ .error = error, .text = "", .message = jv_null() },
	          job->data);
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
	char *error = fz_read_reply(body, job->inputs, &reply);

	if (paid) {
		struct fz_buf text = { 0 };

		/* A refusal was paid for too. What has no usage may be a passing glitch. */
		if (job->cache_path && (!error || usage.known)) {
			fz_buf_dump(&text, body);
			if (!fz_write_file(job->cache_path, text.data, text.len))
				fz_warn("%s: %s", job->cache_path, strerror(errno));
		}
		fz_buf_free(&text);
		reply.usd = usage.known ? fz_cost(&model->price, &usage) : job->entry.reserved;
		fz_ledger_settle(model->ledger, &job->entry, error ? "empty" : "done", reply.usd,
		                 &usage);
		model->ever_answered = true;
	}
	reply.error = error;
	job->answered = true;
	job->done(&reply, job->data);
	jv_free(reply.message);
	free(reply.vectors);
	free(error);
}

static char *
describe_failure(const struct fz_model *model, const struct fz_response *response, jv body)
{
	static const char *const places[] = { "error.message", "0.error.message", "error",
		                              "message" };
	const char *said = NULL;

	if (!response->status)
		return fz_format("%s: %s", model->url ? model->url : model->name, response->error);
	for (size_t i = 0; !said && i < FZ_COUNT(places); i++)
		said = fz_json_string(body, places[i]);
	said = said ? said : fz_buf_text(&response->body);
	int len = (int)fz_utf8_prefix(said, strcspn(said, "\r\n"), 300);

	if (!model->url)
		return fz_format("%s: %.*s", model->name, len, said);
	return fz_format("%s: HTTP %ld: %.*s", model->name, response->status, len,
	                 response->status == 200 && !jv_is_valid(body) ? "the reply is not JSON"
	                                                               : said);
}

static bool
says(const struct fz_response *response, const char *words)
{
	return strcasestr(fz_buf_text(&response->body), words);
}

/* What the user must do, if every later call would fail in the same way. */
static char *
remedy(const struct fz_model *model, const struct fz_response *response)
{
	long status = response->status;

	if (status == 402 || says(response, "insufficient_quota") ||
	    says(response, "credit balance"))
		return fz_format("the account has no credit: add some, or choose another model");
	if (status == 401 || (status == 403 && !says(response, "moderation")) ||
	    (status == 400 && says(response, "API key")))
		return fz_format("check the key in $%s", model->provider->key_variable);
	if (status == 404 || status == 405 || (status >= 300 && status < 400) ||
	    says(response, "model_not_found") || says(response, "not a valid model"))
		return fz_format("check the model's name%s",
		                 model->url ? ", and that the base URL ends in /v1" : "");
	if (status == 501 || (status == 400 && says(response, "pooling")))
		return fz_format("start llama-server with --embeddings --pooling mean");
	if (status == 400 &&
	    (says(response, "unsupported_parameter") || says(response, "unsupported_value")))
		return fz_format("give the model a rule with --models; see fz-models(7)");
	return NULL;
}

static void
stop(struct fz_model *model, const char *cause, const char *advice)
{
	if (model->stopped)
		return;
	model->stopped = fz_format("%s; %s", cause, advice);
	fz_warn_once(NULL, model->stopped);
	if (!model->ever_answered)
		fz_raise_status(FZ_CANNOT_START);
}

static void
retry_or_fail(struct job *job, struct fz_response *response, jv body)
{
	struct fz_model *model = job->model;
	char *cause = describe_failure(model, response, body);
	double inner = fz_json_number(body, "error.code", 500);

	/* With no reply to go by, the worst case stands. */
	if (response->sent &&
	    (!response->status || (response->status == 200 && !jv_is_valid(body))))
		fz_ledger_settle(model->ledger, &job->entry, "lost", job->entry.reserved, NULL);
	if (response->status == 200) /* OpenRouter puts errors there, with the real status inside */
		response->status = inner >= 400 && inner < 600 ? (long)inner : 500;

	char *advice = remedy(model, response);
	double delay = fz_retry_delay(response, job->failures);
	bool too_large = response->status == 500 && says(response, "too large to process");
	bool unreachable = !response->sent && !model->ever_answered && job->failures >= 2;

	if (!advice && !too_large && !unreachable && delay >= 0 && delay <= LONGEST_WAIT &&
	    job->failures++ < model->retries) {
		job->not_before = fz_now() + delay;
	} else {
		if (advice || !response->sent)
			stop(model, cause,
			     advice ? advice : "is the server running at that address?");
		else if (delay > LONGEST_WAIT)
			stop(model, cause, "the server asks for a long pause, so try again later");
		fail(job, model->stopped ? model->stopped : cause);
	}
	free(advice);
	free(cause);
}

static void
on_response(struct fz_response *response, void *data)
{
	struct job *job = data;
	const struct fz_model *model = job->model;
	const struct fz_dialect *dialect = model->provider->dialect;

	/* Servers quote a bad key. A placeholder such as "none" is no secret, and may be real text.
	 */
	if (model->key && (strlen(model->key) >= 8 || response->status != 200))
		fz_buf_replace(&response->body, model->key, "[key]");
	jv body = jv_parse_sized(fz_buf_text(&response->body), (int)response->body.len);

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

static bool
replay(struct job *job)
{
	struct fz_buf text = { 0 };
	bool found = job->cache_path && !job->failures && fz_read_file(&text, job->cache_path);
	jv body = found ? jv_parse_sized(text.data, (int)text.len) : jv_invalid();

	if ((found = jv_is_valid(body)))
		answer(job, body, false);
	jv_free(body);
	fz_buf_free(&text);
	return found;
}

static void
launch(struct job *job)
{
	struct fz_model *model = job->model;
	enum fz_room room = FZ_ROOM;

	if (model->dry_run) {
		fz_print(job->wire.data, job->wire.len);
		fail(job, "dry run");
		return;
	}
	if (replay(job))
		return;
	if (!model->stopped && !job->entry.open)
		room = fz_ledger_reserve(model->ledger, &job->entry,
		                         fz_worst_cost(&model->price, job->body, job->wire.len));
	if (room == FZ_NO_ROOM) {
		model->stopped = fz_format("the budget of $%g has no room for another call",
		                           fz_ledger_budget(model->ledger));
		fz_notice("%s", model->stopped);
	}
	if (model->stopped)
		fail(job, model->stopped);
	else if (room == FZ_ROOM_LATER)
		job->not_before = fz_now() + LEDGER_POLL;
	else
		transmit(job);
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
	for (size_t i = 0; model && i < FZ_MIN(model->calls.len, model->jobs); i++) {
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
	return !model || model->calls.len < model->jobs;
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

void
fz_model_close(struct fz_model *model)
{
	while (fz_model_pending(model))
		fz_model_step(model, -1);
	if (model)
		fz_model_free(model);
}
