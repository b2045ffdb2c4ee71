/*
 * The calls, in waves of as many as may be in flight.
 *
 * A wave depends only on the seed and on the replies to earlier waves. So a run that is started
 * again makes the same requests, whatever their timing, and finds them in the cache.
 */
#include "batch.h"

enum {
	PER_CALL = 40,
	LEAST_PER_CALL = 5,
	PER_TOPIC = 4,
	PER_FINDING = 5,
	PROGRAM_TOKENS = 400, /* of a reply: twice the usual, so that few are cut off */
	LEAST_TOPICS = 10,
	MOST_TOPICS = 100,
	TOPIC_TOKENS = 48,
	QUESTION_TOKENS = 400, /* apart from what it lists */
	MOST_CODE_TOKENS = 1500,
	MOST_NOTES_TOKENS = 16000,
	MOST_WRITTEN_TOKENS = 2500,
	MOST_FAILURES = 4, /* calls in a row */
};

FZ_PROMPT(gen_batch_system);
FZ_PROMPT(gen_batch);
FZ_PROMPT(gen_batch_topics);
FZ_PROMPT(gen_batch_repair);
FZ_PROMPT(gen_batch_neighbours);

struct call {
	struct order order;
	bool answered, cut_off;
	char *text; /* NULL if it failed */
};

static struct {
	char *system;
	size_t per_call, reply_tokens;
	size_t room; /* in tokens, for what a question lists */
	size_t next; /* subject */
	size_t asked, calls, fruitless, failures, cut_off, off_topic;
	struct fz_buf dropped; /* flags */
	struct fz_map errors;
} run;

static size_t
tokens_for(size_t programs)
{
	return FZ_MIN(FZ_MAX(programs * PROGRAM_TOKENS, 2048), fz_model_context(plan.model) / 3);
}

/* A call is made only if its worst case fits, so large calls would leave a small budget unspent. */
static size_t
affordable_programs(void)
{
	size_t programs = PER_CALL;

	while (!plan.max_tokens && programs > LEAST_PER_CALL &&
	       fz_model_share_of_budget(plan.model, tokens_for(programs)) > 0.25)
		programs /= 2;
	return programs;
}

static void
size_replies(void)
{
	size_t wanted = plan.per_call ? (size_t)plan.per_call : affordable_programs();

	run.reply_tokens = plan.max_tokens ? (size_t)plan.max_tokens : tokens_for(wanted);
	run.per_call = plan.per_call
	                       ? wanted
	                       : FZ_MIN(wanted, FZ_MAX(2 * run.reply_tokens / PROGRAM_TOKENS, 1));
	if (run.per_call < wanted && !plan.max_tokens)
		fz_notice(
			"a context of %zu tokens holds only %zu programs a call; give --context if "
			"the model's is larger",
			fz_model_context(plan.model), run.per_call);
}

static void
write_instructions(void)
{
	size_t context = fz_model_context(plan.model);
	jv values =
		fz_pack("{lang: %s, samples: %s, notes: %t}", material.lang, material.samples.data,
	                notes_within(FZ_MIN(context / 8, MOST_NOTES_TOKENS)));

	run.system = fz_render(&prompt_gen_batch_system,
	                       jv_object_merge(values, fz_target_values(plan.target, context / 8)));
	run.room = room_left(run.system, run.reply_tokens, QUESTION_TOKENS, 256);
}

static void
on_reply(const struct fz_reply *reply, void *data)
{
	struct call *call = data;

	call->answered = true;
	call->cut_off = reply->cut_off;
	if (!reply->error)
		call->text = fz_format("%s", reply->text);
	else if (!fz_model_stopped(plan.model) && !fz_records_muted() &&
	         fz_is_new(&run.errors, reply->error))
		fz_notice("%s", reply->error);
}

static void
ask(struct call *call, struct fz_prompt *prompt, jv values, size_t count, size_t tokens)
{
	uint64_t key[] = { plan.seed, run.calls++ };

	fz_json_set(&values, "count", jv_string_fmt("%zu", count));
	char *question = fz_render(prompt, values);
	jv topics = jv_array();

	for (size_t i = 0; i < call->order.count; i++)
		if (call->order.subjects[i].topic)
			topics = jv_array_append(topics, jv_string(call->order.subjects[i].topic));
	fz_ask(plan.model,
	       &(struct fz_call){
		       .system = run.system,
		       .prompt = question,
		       .max_tokens = (int)tokens,
		       .temperature = plan.temperature,
		       .top_p = 0.95,
		       .sample = fz_hash64(key, sizeof key),
		       .topics = fz_json_has(topics, "0") ? &topics : NULL,
		       .strategy = plan.strategy,
	       },
	       on_reply, call);
	free(question);
	jv_free(topics);
}

static void
await(const struct call *call)
{
	while (!call->answered)
		fz_model_step(plan.model, -1);
}

static fz_strings
topics_from_model(void)
{
	size_t count = FZ_MIN(FZ_MAX(plan.total / PER_TOPIC, LEAST_TOPICS), MOST_TOPICS);
	char *covered = topics_written(FZ_MIN(run.room, 2 * MOST_WRITTEN_TOKENS));
	struct call call = { 0 };

	ask(&call, &prompt_gen_batch_topics, fz_pack("{covered: %t}", covered), count,
	    FZ_MIN(run.reply_tokens, 1024 + count * TOPIC_TOKENS));
	await(&call);
	fz_strings topics = topics_in(call.text, call.cut_off);

	if (!topics.len && !fz_model_stopped(plan.model) && !fz_records_muted())
		fz_notice("the model listed no topics, so the programs will have none");
	free(call.text);
	return topics;
}

/* Those with the fewest programs so far come first, so that a later run goes on from there. */
static void
list_topics(void)
{
	fz_strings topics = given_topics();

	if (!topics.len)
		topics = topics_from_model();
	for (size_t times = 0; material.subjects.len < topics.len; times++)
		for (size_t i = 0; i < topics.len; i++)
			if (times_written(topics.at[i]) == times)
				add_topic(topics.at[i]);
	fz_strings_free(&topics);
}

/* Takes the next subjects, as many as `programs` call for and the context holds, and lists them. */
static char *
take_subjects(struct order *order, size_t programs)
{
	size_t each = material.job == WRITE ? PER_TOPIC : material.job == VARY ? PER_FINDING : 1;
	size_t total = material.subjects.len, tokens = 0;
	struct fz_buf list = { 0 };

	if (material.job == WRITE && (size_t)plan.total / each < total) /* so that all get a turn */
		each = FZ_MAX((size_t)plan.total / total, 1);
	if (material.job == WRITE && run.next == total)
		run.next = 0;
	*order = (struct order){ total ? &material.subjects.at[run.next] : NULL, 0, programs };
	for (; run.next < total && order->count * each < programs; run.next++, order->count++) {
		char *text = shown(&material.subjects.at[run.next], order->count + 1);

		tokens += fz_estimate_tokens(text);
		bool fits =
			!order->count || tokens <= FZ_MIN(run.room * 3 / 4, 2 * run.reply_tokens);

		fz_buf_puts(&list, fits ? text : "");
		free(text);
		if (!fits)
			break;
	}
	if (material.job != WRITE ||
	    order->count < total) /* the last few get no more than others */
		order->programs = total ? FZ_MIN(programs, order->count * each) : programs;
	return list.data;
}

static void
start_call(struct call *call, size_t programs)
{
	const struct order *order = &call->order;
	char *list = take_subjects(&call->order, programs);

	if (material.job == WRITE)
		ask(call, &prompt_gen_batch,
		    fz_pack("{topics: %t, written: %t}", list,
		            written_near(order, FZ_MIN(run.room / 4, MOST_WRITTEN_TOKENS))),
		    order->programs, run.reply_tokens);
	else
		ask(call,
		    material.job == REPAIR ? &prompt_gen_batch_repair
		                           : &prompt_gen_batch_neighbours,
		    fz_pack("{programs: %t}", list), order->programs, run.reply_tokens);
	run.asked += order->programs;
}

static void
write_section(const struct order *order, const struct section *section)
{
	static const struct subject none;
	bool is_listed = section->number <= order->count;
	const struct subject *subject = is_listed ? &order->subjects[section->number - 1] : &none;

	if (!is_listed && material.job != WRITE)
		return;
	struct fz_program *plain =
		fz_with_code(subject->program, section->code.data, section->code.len);
	struct fz_program *program =
		fz_with_words(plain, section->words, plan.target, &run.dropped);
	struct child child = {
		program,
		material.lang,
		subject->topic,
		material.job == REPAIR ? subject->title : section->title,
		.parents = subject->id ? fz_id_json(subject->id) : NULL,
		.off_topic =
			material.job != VARY && misses_topic(subject->topic, section->code.data),
	};

	if (emit(&child)) {
		note_written(child.topic, child.title, section->code.data, NULL);
		run.off_topic += child.off_topic;
	}
	fz_program_free(plain);
	fz_program_free(program);
}

static void
finish_call(struct call *call)
{
	sections list = sections_in(call->text, call->cut_off ? 0 : call->order.programs);
	size_t before = emitted;

	for (size_t i = 0; i < list.len && emitted < (size_t)plan.total; i++)
		write_section(&call->order, &list.at[i]);
	fz_flush();
	run.cut_off += call->cut_off;
	if (emitted > before) {
		run.failures = 0;
	} else if (before < (size_t)plan.total && (call->text || !fz_model_stopped(plan.model))) {
		run.failures++;
		run.fruitless++;
	}
	sections_free(&list);
	free(call->text);
	free(call);
}

static bool
should_ask(size_t in_flight)
{
	return (material.job == WRITE || run.next < material.subjects.len) &&
	       !fz_model_stopped(plan.model) && run.failures < MOST_FAILURES &&
	       wants_more(in_flight);
}

static void
make_wave(void)
{
	FZ_ARRAY(struct call *) wave = { 0 };

	for (run.asked = 0; fz_model_has_room(plan.model) && should_ask(run.asked);) {
		size_t left = (size_t)plan.total - emitted - run.asked;
		size_t calls = (left - 1) / run.per_call + 1; /* which share what is left evenly */

		FZ_PUSH(wave, fz_alloc(1, sizeof(struct call)));
		start_call(wave.at[wave.len - 1], (left - 1) / calls + 1);
	}
	for (size_t i = 0; i < wave.len; i++) {
		await(wave.at[i]);
		finish_call(wave.at[i]);
	}
	free(wave.at);
}

static void
sum_up(void)
{
	if (run.cut_off)
		fz_notice(
			"%zu replies were cut off, and their whole programs kept; lower --per-call "
			"or raise --max-tokens",
			run.cut_off);
	if (run.dropped.len)
		fz_notice("dropped flags that the target does not allow:%.200s", run.dropped.data);
	if (run.off_topic)
		fz_notice("%zu of %zu programs never use their topic, and have gen.off_topic",
		          run.off_topic, emitted);
	if (material.job != WRITE && run.next < material.subjects.len)
		fz_notice("%zu of %zu programs were not shown to the model",
		          material.subjects.len - run.next, material.subjects.len);
	if (run.failures >= MOST_FAILURES)
		fz_warn("giving up, since the last %zu calls gave no new program", run.failures);
	else if (run.fruitless)
		(emitted ? fz_notice : fz_warn)("%zu of %zu calls gave no new program",
		                                run.fruitless, run.calls);
}

void
make_in_batches(void)
{
	material.job = !strcmp(plan.strategy, "batch")    ? WRITE
	               : !strcmp(plan.strategy, "repair") ? REPAIR
	                                                  : VARY;
	if (fz_model_is_base(plan.model))
		fz_die("%s needs a model that follows instructions; --strategy complete suits a base "
		       "model",
		       plan.strategy);
	size_replies();
	read_material(FZ_MIN(run.reply_tokens / 2, MOST_CODE_TOKENS));
	if (material.job != WRITE && !material.subjects.len) {
		fz_notice("going by the verdicts of fz-run, there is no %s",
		          material.job == REPAIR ? "rejected program left to repair"
		                                 : "finding left to build on");
		return;
	}
	if (!material.lang && !fz_about && !fz_json_has(plan.target, "command"))
		fz_die("%s needs to know what to write for: give --target, --lang or --about",
		       plan.strategy);
	write_instructions();
	if (material.job == WRITE && plan.total)
		list_topics();
	do
		make_wave();
	while (!fz_records_muted() && should_ask(0));
	if (!fz_records_muted())
		sum_up();
}
