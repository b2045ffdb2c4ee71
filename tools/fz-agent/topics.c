/* What each agent is given: a topic or a component, and as much about it as fits. */
#include "agent.h"

#include <math.h>
#include <unistd.h>

FZ_PROMPT(agent_task);

enum { TOPIC_BYTES = 200 };

/* A record, or a part of one that is too long for an agent. */
struct page {
	const char *topic, *title, *text, *id;
};

struct topic {
	const char *name;
	double rank;
	size_t next_page, next_site; /* where the next agent on this topic starts */
};

static FZ_ARRAY(struct page) pages;
static FZ_ARRAY(struct topic) topics;
static struct fz_random generator;
static size_t page_tokens;

/* A heavier topic tends to come earlier, and one of no weight comes last. */
static void
add_topic(const char *name, double weight)
{
	double draw = fz_uniform(&generator);

	FZ_PUSH(topics,
	        (struct topic){ name, weight > 0 ? pow(draw, 1 / weight) : draw - 1,
	                        fz_below(&generator, 1 << 30), fz_below(&generator, 1 << 30) });
}

static int
by_rank(const void *one, const void *other)
{
	double difference = ((const struct topic *)other)->rank - ((const struct topic *)one)->rank;

	return (difference > 0) - (difference < 0);
}

static const char *
filled(const struct fz_record *record, const char *key)
{
	const char *text = fz_json_or(record->json, key, "");

	return *(text += strspn(text, " \t\r\n")) ? text : NULL;
}

/* Takes the body. */
static void
add_pages(const struct fz_record *record, const char *topic, char *body)
{
	const char *title = filled(record, "title");
	struct fz_id *id = fz_id_of(record);
	struct page page = { topic, FZ_TEXT("%s", title ? title : ""),
		             .id = FZ_TEXT("%s", fz_id_json(id)) };
	struct fz_buf text = { 0 };

	fz_buf_printable(&text, body, strlen(body));
	fz_buf_replace(&text, "\\x0d\n", "\n");
	for (size_t at = 0; at < text.len; at += FZ_MAX(strlen(page.text), 1)) {
		page.text = fz_excerpt(text.data + at, text.len - at, page_tokens);
		FZ_PUSH(pages, page);
	}
	fz_id_free(id);
	free(body);
	fz_buf_free(&text);
}

/* False if it has nothing for an agent. */
static bool
add_record(const struct fz_record *record)
{
	static struct fz_map seen;
	const char *text = filled(record, "text"), *code = filled(record, "code");
	const char *name =
		filled(record, "topic") ? filled(record, "topic") : filled(record, "title");

	if (!(name = name ? name : text ? text : code))
		return false;
	name = fz_lasting(fz_copy(name, fz_utf8_prefix(name, strcspn(name, "\r\n"), TOPIC_BYTES)));
	if (text)
		evidence_add(text, fz_get(record, "url"));
	if (text || code)
		add_pages(record, name, text ? fz_format("%s", text) : fz_fenced(code, fz_lang));
	if (!plan.topics && !plan.source && fz_is_new(&seen, name))
		add_topic(name, 1);
	return true;
}

static void
read_records(char **files)
{
	size_t known = 0;

	FZ_EACH_IN (record, fz_open(files, FZ_CONSUME)) {
		if (fz_get(record, "state") || (fz_get(record, "verdict") && fz_is_finding(record)))
			known++;
		else if (!add_record(record))
			fz_warn("%s:%zu: the record has no topic, title, text or code",
			        record->file, record->number);
	}
	if (known)
		fz_notice("known bugs kept from the agents: %zu", known);
}

static void
add_components(void)
{
	for (size_t i = 0; i < source_paths.len; i++) {
		size_t sites = source_sites(source_paths.at[i], NULL);

		if (source_is_code(source_paths.at[i], sites))
			add_topic(source_paths.at[i], (double)sites);
	}
	if (!topics.len)
		fz_die("--source %s: found no source code there; name its parts with --topics",
		       plan.source);
}

size_t
topics_open(char **files, size_t task_tokens)
{
	struct fz_prompt primer = { "primer", "{{primer}}", true };
	fz_strings listed = plan.topics ? fz_load_topics(plan.topics) : (fz_strings){ 0 };

	evidence_add(fz_lasting(fz_render(&primer, jv_object())), NULL);
	generator.state = plan.seed;
	page_tokens = plan.source ? task_tokens / 2 : task_tokens;
	for (size_t i = 0; i < listed.len; i++) /* one that is there twice gets twice the agents */
		add_topic(listed.at[i], 1);
	free(listed.at);
	if (!plan.topics && plan.source)
		add_components();
	if (*files || !topics.len || !isatty(STDIN_FILENO))
		read_records(files);
	FZ_SORT(topics, by_rank);
	if (!topics.len)
		fz_notice("nothing to test: give documentation records, --topics or --source");
	return topics.len;
}

static bool
has_words(const char *text, const char *words)
{
	char *copy = fz_format("%s", words), *rest;
	bool all = true;

	for (char *word = strtok_r(copy, " _-", &rest); word && all;
	     word = strtok_r(NULL, " _-", &rest))
		all = strcasestr(text, word);
	free(copy);
	return all;
}

/* How surely the page is about the topic, from 0 to 3. A file goes by its bare name. */
static int
relevance(const struct page *page, const char *topic)
{
	if (!strcmp(page->topic, topic))
		return 3;
	if (!plan.topics && !plan.source)
		return 0;
	const char *name = plan.source ? basename(topic) : topic;
	char *words = fz_copy(name, plan.source ? strcspn(name, ".") : strlen(name));
	int score = !*words ? 0
	            : has_words(page->topic, words) || has_words(page->title, words)
	                    ? 2
	                    : has_words(page->text, words);

	free(words);
	return score;
}

/*
 * Takes the texts, and joins as many as fit, from `*next` on and around; or gives NULL. It leaves
 * `*next` after them. If all fit, they keep their order. The `ids` of those go to `parents`.
 */
static char *
take(fz_strings texts, size_t *next, char **ids, struct fz_buf *parents)
{
	size_t tokens = 0, count = 0, first = texts.len ? *next % texts.len : 0;
	struct fz_buf joined = { 0 };
	struct fz_map seen = { 0 };

	for (; count < texts.len; count++) {
		tokens += fz_estimate_tokens(texts.at[(first + count) % texts.len]) + 1;
		if (count && tokens > page_tokens)
			break;
	}
	*next = first + count;
	for (size_t i = 0; i < count; i++) {
		size_t at = count == texts.len ? i : (first + i) % texts.len;

		fz_buf_printf(&joined, "%s%s", i ? "" : "\n", texts.at[at]);
		if (ids && fz_is_new(&seen, ids[at]))
			fz_buf_printf(parents, "%s%s", parents->len ? "," : "", ids[at]);
	}
	fz_map_free(&seen);
	fz_strings_free(&texts);
	return joined.data;
}

void
assign_topic(struct agent *agent)
{
	struct topic *topic = &topics.at[(agent->number - 1) % topics.len];
	fz_strings texts = { 0 }, ids = { 0 }, sites = { 0 };
	int best = 1;

	for (size_t i = 0; i < pages.len; i++)
		best = FZ_MAX(best, relevance(&pages.at[i], topic->name));
	for (size_t i = 0; i < pages.len; i++) {
		if (relevance(&pages.at[i], topic->name) == best) {
			FZ_PUSH(texts, fz_format("%s\n", pages.at[i].text));
			FZ_PUSH(ids, (char *)pages.at[i].id);
		}
	}
	for (size_t i = 0; i < source_paths.len; i++)
		if (source_below(source_paths.at[i], topic->name))
			source_sites(source_paths.at[i], &sites);
	jv values = fz_pack("{topic: %s, documentation: %t, sites: %t}", topic->name,
	                    take(texts, &topic->next_page, ids.at, &agent->parents),
	                    take(sites, &topic->next_site, NULL, NULL));

	agent->topic = topic->name;
	agent->task = fz_render(&prompt_agent_task, values);
	free(ids.at);
}
