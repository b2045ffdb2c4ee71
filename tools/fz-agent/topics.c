/* What each agent is given: a topic or a component, and as much about it as fits. */
#include "agent.h"

#include <math.h>
#include <unistd.h>

FZ_PROMPT(agent_task);

enum { TOPIC_BYTES = 200 };

/* A record, or a part of one that is too long for an agent. */
struct page {
	char *topic, *title, *text, *id;
};

struct topic {
	char *name;
	double rank;
	size_t next_page, next_site; /* where the next agent on this topic starts */
};

static FZ_ARRAY(struct page) pages;
static FZ_ARRAY(struct topic) topics;
static struct fz_random generator;
static size_t page_tokens;

/* Takes the name. A heavier topic tends to come earlier, and one of no weight comes last. */
static void
add_topic(char *name, double weight)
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
	const char *text = fz_get(record, key);

	return text && *(text += strspn(text, " \t\r\n")) ? text : NULL;
}

static void
add_pages(const struct fz_record *record, const char *topic, const char *body)
{
	const char *title = filled(record, "title");
	struct fz_id *id = fz_id_of(record);
	struct fz_buf text = { 0 };

	fz_buf_printable(&text, body, strlen(body));
	fz_buf_replace(&text, "\\x0d\n", "\n");
	for (size_t at = 0; at < text.len;) {
		char *part = fz_excerpt(text.data + at, text.len - at, page_tokens);

		at += FZ_MAX(strlen(part), 1);
		FZ_PUSH(pages,
		        (struct page){ fz_format("%s", topic), fz_format("%s", title ? title : ""),
		                       part, fz_format("%s", fz_id_json(id)) });
	}
	fz_id_free(id);
	fz_buf_free(&text);
}

/* Gives the record's topic, or NULL if it has nothing for an agent. */
static char *
add_record(const struct fz_record *record)
{
	const char *text = filled(record, "text"), *code = filled(record, "code");
	const char *names[] = { filled(record, "topic"), filled(record, "title"), text, code };
	char *topic = NULL;

	for (size_t i = 0; !topic && i < FZ_COUNT(names); i++)
		if (names[i])
			topic = fz_copy(
				names[i],
				fz_utf8_prefix(names[i], strcspn(names[i], "\r\n"), TOPIC_BYTES));
	if (text) {
		evidence_add(text, fz_get(record, "url"));
		add_pages(record, topic, text);
	} else if (code) {
		char *example = fz_fenced(code, fz_lang);

		add_pages(record, topic, example);
		free(example);
	}
	return topic;
}

static bool
is_known_bug(const struct fz_record *record)
{
	return fz_get(record, "state") || (fz_get(record, "verdict") && fz_is_finding(record));
}

static void
read_records(char **files)
{
	struct fz_input *in = fz_open(files, FZ_CONSUME);
	struct fz_map seen = { 0 };
	size_t known = 0;

	for (struct fz_record *record; (record = fz_read(in)); fz_record_free(record)) {
		if (is_known_bug(record)) {
			known++;
			continue;
		}
		char *topic = add_record(record);

		if (!topic)
			fz_warn("%s:%zu: the record has no topic, title, text or code",
			        record->file, record->number);
		else if (plan.topics || plan.source || (*fz_map_at(&seen, topic, strlen(topic)))++)
			free(topic);
		else
			add_topic(topic, 1);
	}
	if (known)
		fz_notice("known bugs kept from the agents: %zu", known);
	fz_map_free(&seen);
	fz_close(in);
}

/* A topic that is listed twice gets twice the agents. */
static void
add_listed_topics(void)
{
	fz_strings names = fz_load_topics(plan.topics);

	for (size_t i = 0; i < names.len; i++)
		add_topic(names.at[i], 1);
	free(names.at);
}

static void
add_components(void)
{
	for (size_t i = 0; i < source_paths.len; i++) {
		size_t sites = source_sites(source_paths.at[i], NULL);

		if (source_is_code(source_paths.at[i], sites))
			add_topic(fz_format("%s", source_paths.at[i]), (double)sites);
	}
	if (!topics.len)
		fz_die("--source %s: found no source code there; name its parts with --topics",
		       plan.source);
}

size_t
topics_open(char **files, size_t task_tokens)
{
	char *primer = fz_render(&(struct fz_prompt){ "primer", "{{primer}}", true }, jv_object());

	evidence_add(primer, NULL);
	free(primer);
	generator.state = plan.seed;
	page_tokens = plan.source ? task_tokens / 2 : task_tokens;
	if (plan.topics)
		add_listed_topics();
	else if (plan.source)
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
 * Joins as many texts as fit, from `*next` on and around, and leaves `*next` after them. If all
 * fit, they keep their order. Gives the index of the first, and their count in `*count`.
 */
static size_t
take(const fz_strings *texts, size_t *next, size_t *count, struct fz_buf *out)
{
	size_t tokens = 0, first = texts->len ? *next % texts->len : 0;

	for (*count = 0; *count < texts->len; ++*count) {
		tokens += fz_estimate_tokens(texts->at[(first + *count) % texts->len]) + 1;
		if (*count && tokens > page_tokens)
			break;
	}
	*next = first + *count;
	first = *count == texts->len ? 0 : first;
	for (size_t i = 0; i < *count; i++)
		fz_buf_puts(out, texts->at[(first + i) % texts->len]);
	return first;
}

static void
take_pages(struct agent *agent, struct topic *topic, struct fz_buf *out)
{
	fz_strings texts = { 0 }, ids = { 0 };
	struct fz_map seen = { 0 };
	int best = 1;
	size_t count;

	for (size_t i = 0; i < pages.len; i++)
		best = FZ_MAX(best, relevance(&pages.at[i], topic->name));
	for (size_t i = 0; i < pages.len; i++) {
		if (relevance(&pages.at[i], topic->name) == best) {
			FZ_PUSH(texts, fz_format("%s\n", pages.at[i].text));
			FZ_PUSH(ids, pages.at[i].id);
		}
	}
	size_t first = take(&texts, &topic->next_page, &count, out);

	for (size_t i = 0; i < FZ_MIN(count, ids.len); i++) {
		const char *id = ids.at[(first + i) % ids.len];

		if (!(*fz_map_at(&seen, id, strlen(id)))++)
			fz_buf_printf(&agent->parents, "%s%s", agent->parents.len ? "," : "", id);
	}
	fz_map_free(&seen);
	fz_strings_free(&texts);
	free(ids.at);
}

static void
take_sites(struct topic *topic, struct fz_buf *out)
{
	fz_strings lines = { 0 };
	size_t count;

	for (size_t i = 0; i < source_paths.len; i++)
		if (source_below(source_paths.at[i], topic->name))
			source_sites(source_paths.at[i], &lines);
	take(&lines, &topic->next_site, &count, out);
	fz_strings_free(&lines);
}

static jv
section(const struct fz_buf *text)
{
	return text->len ? jv_string_concat(jv_string("\n"), fz_json_text(text->data, text->len))
	                 : jv_string("");
}

void
assign_topic(struct agent *agent)
{
	struct topic *topic = &topics.at[(agent->number - 1) % topics.len];
	struct fz_buf documentation = { 0 }, sites = { 0 };

	take_pages(agent, topic, &documentation);
	take_sites(topic, &sites);
	agent->topic = topic->name;
	agent->task = fz_render(&prompt_agent_task,
	                        fz_pack("{topic: %s, documentation: %v, sites: %v}", topic->name,
	                                section(&documentation), section(&sites)));
	fz_buf_free(&documentation);
	fz_buf_free(&sites);
}
