/*
 * The loop that keeps calls in flight.
 *
 * Each program wanted is a slot, and topics take slots in turn. A request depends only on the
 * seed, its slot and its attempt, and replies are taken in the order of asking. So a run that is
 * started again makes the same requests, whatever their timing, and finds them in the cache.
 */
#include "ask.h"

enum {
	ATTEMPTS = 3,          /* at one slot */
	SLOTS_PER_PROMPT = 10, /* that share their examples, and so a provider's cache */
	MOST_FAILURES = 24,    /* calls in a row */
	QUESTION_TOKENS = 160, /* the last message, apart from its example */
	MOST_PAGE_TOKENS = 3000,
	DRY_RUN_REQUESTS = 100, /* when only --time limits the run */
};

FZ_PROMPT(gen_system);

enum outcome { WAITING, MADE, DUPLICATE, NO_CODE, FAILED, STOPPED, OUTCOMES };

struct turn {
	uint64_t slot, attempt;
};

struct call {
	struct turn turn;
	struct request request;
	enum outcome outcome;
	struct call *next;
};

static struct {
	const struct method *method;
	char *system;
	size_t room;
	int max_tokens;
	uint64_t slots;
	struct call *first, *last;
	FZ_ARRAY(struct turn) again;
	size_t queued, failures, outcomes[OUTCOMES];
	struct fz_map repaired; /* by id: a repair that failed is not paid for again */
	struct fz_map errors;
} run;

static struct fz_random
random_for(uint64_t first, uint64_t second)
{
	uint64_t key[] = { plan.seed, first, second };

	return (struct fz_random){ fz_hash64(key, sizeof key) };
}

static void
divide_context(void)
{
	size_t context = fz_model_context(plan.model);
	size_t usual = FZ_MIN(fz_model_is_base(plan.model) ? 256 : 768, context / 4);

	run.system = fz_render(&prompt_gen_system, fz_pack("{lang: %s}", pool.lang));
	run.max_tokens = (int)(plan.max_tokens ? (size_t)plan.max_tokens : usual);
	run.room = room_left(run.system, run.max_tokens, QUESTION_TOKENS, 64);
	/* The model could not write a longer program than this either. */
	pool.code_tokens = FZ_MIN(run.room / 2, (size_t)run.max_tokens);
	if (run.method->material == PAGES)
		pool.text_tokens = FZ_MIN(run.room - 48, MOST_PAGE_TOKENS);
}

static void
catch_up(void)
{
	for (struct fz_record *record; (record = read_followed()); fz_record_free(record)) {
		const char *id = fz_get(record, "id");
		bool was_repaired = id && fz_verdict_of(record) == FZ_REJECTED &&
		                    fz_map_get(&run.repaired, id, strlen(id));

		if (!is_known_finding(record) && !was_repaired)
			add_example(record);
	}
}

static void
fill_pool(void)
{
	fz_strings topics = given_topics();
	FZ_ARRAY(struct fz_record *) history = { 0 };
	struct fz_random random = { plan.seed };

	if (run.method->material != NOTHING || !topics.len || *plan.files || plan.echo)
		for (struct fz_record *record; (record = read_history());)
			FZ_PUSH(history, record);
	pool.lang = fz_lang ? fz_lang : main_language(history.at, history.len);
	divide_context();
	for (size_t i = 0; i < history.len; i++) {
		add_example(history.at[i]);
		fz_record_free(history.at[i]);
	}
	catch_up();
	choose_topics(&topics, &random);
	fz_strings_free(&topics);
	free(history.at);
}

static void
on_reply(const struct fz_reply *reply, void *data)
{
	struct call *call = data;

	if (!reply->error)
		call->outcome = read_reply(&call->request, reply) ? MADE : NO_CODE;
	else if (fz_model_stopped(plan.model) || fz_records_muted())
		call->outcome = STOPPED;
	else
		call->outcome = FAILED;
	if (call->outcome == FAILED &&
	    !(*fz_map_at(&run.errors, reply->error, strlen(reply->error)))++)
		fz_notice("%s", reply->error);
}

static void
start_call(void)
{
	struct call *call = fz_alloc(1, sizeof *call);
	struct turn turn =
		run.again.len ? run.again.at[--run.again.len] : (struct turn){ run.slots++, 0 };
	struct topic *topic = &pool.topics.at[pool.turns.at[turn.slot % pool.turns.len]];
	struct request *request = &call->request;

	call->turn = turn;
	*request = (struct request){
		.topic = topic,
		.topic_name = topic->name,
		.random = random_for(turn.slot, turn.attempt),
		.shared = random_for(turn.slot / SLOTS_PER_PROMPT, ATTEMPTS),
		.room = run.room,
		.retrieves = run.method->retrieves,
		.messages = jv_array(),
	};
	run.method->compose(request);
	fz_ask(plan.model,
	       &(struct fz_call){
		       .system = run.system,
		       .messages = &request->messages,
		       .opening = request->opening,
		       .stop = request->stop,
		       .max_tokens = run.max_tokens,
		       .temperature = plan.temperature,
		       .top_p = 0.95,
		       .sample = fz_random(&request->random),
		       .topic = request->topic_name,
		       .strategy = run.method->name,
	       },
	       on_reply, call);
	*(run.first ? &run.last->next : &run.first) = call;
	run.last = call;
	run.queued++;
}

static bool
write_program(const struct request *request)
{
	struct child child = { request->program, pool.lang, request->topic_name, request->title,
		               .parents = request->parents.data };
	struct fz_hex id = fz_hex(fz_program_hash(child.program));

	if (request->repairs)
		*fz_map_at(&run.repaired, id.text, strlen(id.text)) = true;
	return !is_copy(fz_code(child.program)->data) && emit(&child);
}

static void
finish_first_call(void)
{
	struct call *call = run.first;

	if (call->outcome == MADE && !write_program(&call->request))
		call->outcome = DUPLICATE;
	run.outcomes[call->outcome]++;
	if (call->outcome == MADE) {
		run.failures = 0;
	} else if (call->outcome != STOPPED) {
		run.failures++;
		if (++call->turn.attempt < ATTEMPTS)
			FZ_PUSH(run.again, call->turn);
	}
	run.first = call->next;
	run.queued--;
	jv_free(call->request.messages);
	free(call->request.opening);
	free(call->request.prefix);
	fz_buf_free(&call->request.parents);
	fz_program_free(call->request.program);
	free(call->request.title);
	free(call);
}

static bool
should_ask(void)
{
	if (fz_records_muted())
		return run.slots <
		       (uint64_t)(plan.total == INT64_MAX ? DRY_RUN_REQUESTS : plan.total);
	return !fz_model_stopped(plan.model) && run.failures < MOST_FAILURES &&
	       wants_more(run.queued);
}

static void
keep_asking(void)
{
	while (run.first || should_ask()) {
		catch_up();
		while (fz_model_has_room(plan.model) && should_ask())
			start_call();
		if (fz_model_pending(plan.model))
			fz_model_step(plan.model, -1);
		while (run.first && run.first->outcome != WAITING)
			finish_first_call();
	}

	const size_t *count = run.outcomes;
	size_t wasted = count[DUPLICATE] + count[NO_CODE] + count[FAILED];

	if (wasted)
		fz_notice("%zu of %zu calls gave nothing: %zu duplicate, %zu without code, "
		          "%zu refused or failed",
		          wasted, wasted + count[MADE], count[DUPLICATE], count[NO_CODE],
		          count[FAILED]);
	if (run.failures >= MOST_FAILURES && !fz_model_stopped(plan.model))
		fz_warn("giving up, since the last %zu calls gave no new program", run.failures);
	else if (wasted && !count[MADE])
		fz_raise_status(FZ_SOME_FAILED);
}

void
make_by_asking(void)
{
	run.method = method_named(plan.strategy);
	fill_pool();
	if (pool.usable.len || run.method->material >= ANYTHING)
		keep_asking();
	else if (run.method->material == PAGES)
		fz_notice(
			"no record in the input has a \"text\"; fz-mine --docs makes such records");
	else
		fz_notice(
			"there are no programs%s%s to show the model; --strategy instruct needs none",
			fz_lang ? " in " : "", fz_lang ? fz_lang : "");
}
