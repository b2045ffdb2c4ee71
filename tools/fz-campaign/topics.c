/*
 * Sharing the model's work among topics, by stride scheduling: the lowest `turn` is served next,
 * and each share moves it on by less, the more the topic has yielded of late.
 */
#include "campaign.h"

#include <fnmatch.h>
#include <math.h>

enum { SCORE_PER_BUG = 10 };

struct topic {
	const char *name;
	double turn, score;
};

static bool
fits_on_a_line(const char *name)
{
	return name && name[strspn(name, " \t\f\v")] && !strpbrk(name, "\r\n");
}

/* plan STRATEGY: a topic's name for each share. Some strategies choose their own. */
void
plan_shares(char **args)
{
	FZ_ARRAY(struct topic) topics = { 0 };

	if ((!strcmp(args[0], "agent") && *variable("source")) ||
	    !fnmatch("@(batch|repair|neighbours)", args[0], FNM_EXTMATCH))
		return;
	FZ_EACH_RECORD (line, in_folder("topics.ndjson"))
		if (fits_on_a_line(fz_get(line, "topic")))
			FZ_PUSH(topics, (struct topic){ FZ_TEXT("%s", fz_get(line, "topic")),
			                                fz_json_number(line->json, "turn", 0),
			                                fz_json_number(line->json, "score", 0) });
	for (size_t shares = (size_t)number_in("batch"); shares && topics.len; shares--) {
		struct topic *next = topics.at;

		for (size_t i = 1; i < topics.len; i++)
			if (topics.at[i].turn < next->turn)
				next = &topics.at[i];
		next->turn += 1 / (1 + next->score);
		puts(next->name);
	}
	free(topics.at);
}

static size_t *
count_for(struct fz_map *counts, const struct fz_record *record)
{
	const char *topic = fz_json_or(record->json, "topic", "");

	return fz_map_at(counts, topic, strlen(topic));
}

static int
commonest_first(const void *left, const void *right, void *programs)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;
	size_t of_a = fz_map_get(programs, a, strlen(a)), of_b = fz_map_get(programs, b, strlen(b));

	return of_a == of_b ? strcmp(a, b) : of_a > of_b ? -1 : 1;
}

static struct fz_record *
new_topic(const char *name)
{
	static const char *const counts[] = { "shares", "calls", "edges", "bugs", "score", "turn" };
	struct fz_record *topic = fz_record_new();

	fz_set_text(topic, "topic", name);
	for (size_t i = 0; i < FZ_COUNT(counts); i++)
		fz_set(topic, counts[i], jv_number(0));
	return topic;
}

static void
list_topics(void)
{
	struct fz_map programs = { 0 };
	fz_strings names = { 0 };

	FZ_EACH_RECORD (record, in_folder("round/next/history.ndjson"))
		if (fits_on_a_line(fz_get(record, "topic")) && ++*count_for(&programs, record) == 1)
			FZ_PUSH(names, FZ_TEXT("%s", fz_get(record, "topic")));
	if (names.len)
		qsort_r(names.at, names.len, sizeof *names.at, commonest_first, &programs);
	for (size_t i = 0; i < names.len; i++) {
		struct fz_record *topic = new_topic(names.at[i]);

		puts(topic->line.data);
		fz_record_free(topic);
	}
	free(names.at);
	fz_map_free(&programs);
}

static void
add(struct fz_record *topic, const char *key, double amount)
{
	fz_set(topic, key, jv_number(fz_json_number(topic->json, key, 0) + amount));
}

/* A share that time or money did not reach is still owed, so only calls advance the turn. */
static void
rescore(struct fz_record *topic, size_t shares, size_t all_calls, size_t edges, size_t bugs)
{
	double calls = (double)all_calls - fz_json_number(topic->json, "calls", 0);
	double used = fmax(0, fmin((double)shares, calls)),
	       score = fz_json_number(topic->json, "score", 0);

	add(topic, "shares", used);
	add(topic, "calls", calls);
	add(topic, "edges", (double)edges);
	add(topic, "bugs", (double)bugs);
	add(topic, "turn", used / (1 + score));
	fz_set(topic, "score",
	       jv_number(score / 2 + SCORE_PER_BUG * (double)bugs + log2(1 + (double)edges)));
}

static void
count_calls(struct fz_map *calls)
{
	FZ_EACH_RECORD (call, variable("FZ_LEDGER")) {
		struct fz_map seen = { 0 };

		*count_for(calls, call) += fz_json_is(call->json, "tool", "fz-gen") ||
		                           fz_json_is(call->json, "tool", "fz-agent");
		FZ_EACH (topic, call->json, "topics")
			if (topic.text && fz_is_new(&seen, topic.text))
				++*fz_map_at(calls, topic.text, strlen(topic.text));
		fz_map_free(&seen);
	}
}

/* Those of topics.ndjson, and then those that the model listed for this round's batch. */
static void
score_topics(void)
{
	struct fz_map shares = { 0 }, calls = { 0 }, edges = { 0 }, bugs = { 0 }, listed = { 0 };
	char *plan = fz_lasting(fz_load_text(in_folder("round/plan")));
	struct fz_input *old = fz_open_path(in_folder("topics.ndjson"), FZ_SIDE);
	FZ_ARRAY(struct fz_record *) topics = { 0 };

	for (char *name = strtok(plan, "\n"); name; name = strtok(NULL, "\n"))
		++*fz_map_at(&shares, name, strlen(name));
	count_calls(&calls);
	FZ_EACH_RECORD (kept, in_folder("round/kept"))
		*count_for(&edges, kept) +=
			(size_t)fmax(0, fz_json_number(kept->json, "run.new_edges", 0));
	FZ_EACH_RECORD (finding, in_folder("round/judged"))
		*count_for(&bugs, finding) += fz_json_is(finding->json, "dedup.duplicate", "no");
	for (struct fz_record *topic; (topic = fz_read(old)); ++*count_for(&listed, topic))
		FZ_PUSH(topics, topic);
	FZ_EACH_RECORD (program, in_folder("round/ran"))
		if (fz_json_is(program->json, "gen.strategy", "batch") &&
		    fits_on_a_line(fz_get(program, "topic")) && !(*count_for(&listed, program))++)
			FZ_PUSH(topics, new_topic(fz_get(program, "topic")));
	for (size_t i = 0; i < topics.len; i++) {
		struct fz_record *topic = topics.at[i];

		rescore(topic, *count_for(&shares, topic), *count_for(&calls, topic),
		        *count_for(&edges, topic), *count_for(&bugs, topic));
		puts(topic->line.data);
		fz_record_free(topic);
	}
	fz_close(old);
	free(topics.at);
	fz_map_free(&shares);
	fz_map_free(&calls);
	fz_map_free(&edges);
	fz_map_free(&bugs);
	fz_map_free(&listed);
}

/* topics: topics.ndjson after this round. */
void
next_topics(char **args)
{
	(void)args;
	if (number_in("n") == 0)
		list_topics();
	else
		score_topics();
}
