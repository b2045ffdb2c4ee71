/* The parents, and which of them to build on next. */
#include "splice.h"

#include <math.h>

enum { MOST_BYTES = 40 << 20, TOURNAMENT = 6, HISTORY_PERCENT = 10 };

typedef FZ_ARRAY(struct parent *) parents;

struct topic {
	char *name; /* or NULL */
	parents history, followed;
};

static FZ_ARRAY(struct topic) topics;
static parents all, history;
static struct fz_map topic_numbers, numbers; /* by name and by id, counted from 1 */
static size_t bytes_used, history_read;

static size_t
topic_of(const struct fz_record *record)
{
	const char *name = fz_get(record, "topic");
	size_t *number = fz_map_at(&topic_numbers, name ? name : "", name ? strlen(name) : 0);

	if (!*number) {
		FZ_PUSH(topics, (struct topic){ .name = name ? fz_format("%s", name) : NULL });
		*number = topics.len;
	}
	return *number - 1;
}

static size_t
bytes_of(const struct parent *parent)
{
	return 512 + fz_code(parent->program)->cap +
	       parent->text.tokens.cap * sizeof(struct fz_token) +
	       parent->text.statements.cap * sizeof(struct fz_statement);
}

static void
empty(struct parent *parent)
{
	bytes_used -= bytes_of(parent);
	fz_program_free(parent->program);
	fz_syntax_free(&parent->text);
	fz_id_free(parent->id);
	free(parent->lang);
}

/* Small, quick, valid programs that reached new edges have the most children worth running. */
static double
score_of(const struct fz_record *record, const struct parent *parent)
{
	double new_edges = fz_json_number(record->json, "run.new_edges", 0);
	double score = new_edges > 0 ? 3 + log2(new_edges) : 0.3;

	if (fz_verdict_of(record) == FZ_REJECTED)
		score *= 0.12;
	return score / (1 + (double)fz_code(parent->program)->len / 1000);
}

/* Once memory is used up, a new parent takes the place of one of its own topic and origin. */
static struct parent *
place_for(size_t topic, bool followed, struct fz_random *random)
{
	struct topic *own = &topics.at[topic];
	parents *list = followed ? &own->followed : &own->history;
	bool full = bytes_used > (followed ? MOST_BYTES : MOST_BYTES / 2); /* history leaves room */
	struct parent *parent = full && list->len ? list->at[fz_below(random, list->len)] : NULL;

	history_read += !followed;
	if (parent && !followed &&
	    fz_below(random, history_read) >= history.len) /* a fair sample */
		return NULL;
	if (bytes_used > MOST_BYTES + MOST_BYTES / 4)
		return NULL;
	if (parent) {
		empty(parent);
		return parent;
	}
	parent = fz_alloc(1, sizeof *parent);
	FZ_PUSH(*list, parent);
	FZ_PUSH(all, parent);
	if (!followed)
		FZ_PUSH(history, parent);
	parent->number = all.len;
	return parent;
}

static void
fill(struct parent *parent, const struct fz_record *record)
{
	const char *lang = fz_lang ? fz_lang : fz_get(record, "lang");
	const struct fz_buf *code = fz_code(parent->program);
	struct fz_syntax parsed = { 0 };

	parent->id = fz_id_of(record);
	parent->lang = lang ? fz_format("%s", lang) : NULL;
	parent->score = score_of(record, parent);
	if (!fz_is_binary(code->data, code->len, fz_language(lang)))
		fz_parse(&parsed, code->data, code->len, fz_language(lang));
	copy_syntax(&parent->text, &parsed);
	parent->tabs = strstr(code->data, "\n\t");
	fz_syntax_free(&parsed);
	if (fz_verdict_of(record) != FZ_REJECTED)
		learn_ngrams(&parent->text);
	bytes_used += bytes_of(parent);
}

void
add_parent(const struct fz_record *record, bool followed, struct fz_random *random)
{
	const char *flaw;
	struct fz_program *program = fz_program_of(record, &flaw);

	if (flaw && fz_has_program(record))
		fz_warn("%s:%zu: %s", record->file, record->number, flaw);

	size_t topic = flaw ? 0 : topic_of(record);
	struct parent *parent = flaw ? NULL : place_for(topic, followed, random);
	if (!parent) {
		fz_program_free(program);
		return;
	}
	*parent = (struct parent){ program, .topic = topics.at[topic].name,
		                   .number = parent->number };
	fill(parent, record);
	*fz_map_at(&numbers, fz_id_json(parent->id), strlen(fz_id_json(parent->id))) =
		parent->number;
}

void
learn_from(const struct fz_record *record)
{
	static struct fz_map signatures;
	const char *signature = fz_get(record, "run.signature");
	bool repeat = signature && (*fz_map_at(&signatures, signature, strlen(signature)))++;
	struct fz_id *first = fz_id_at(record, "gen.parents.0");
	size_t number = fz_map_get(&numbers, fz_id_json(first), strlen(fz_id_json(first)));
	struct parent *host = number ? all.at[number - 1] : NULL;

	if (host && repeat)
		host->repeats++;
	else if (host && !fz_json_true(record->json, "run.after_error"))
		host->kept += signature || fz_json_number(record->json, "run.new_edges", 0) > 0
		                      ? 1
		                      : 0.25f;
	fz_id_free(first);
}

size_t
topic_count(void)
{
	return topics.len;
}

size_t
parent_count(void)
{
	return all.len;
}

static double
priority(const struct parent *parent)
{
	return parent->score * (1 + parent->kept) / (64 + parent->children) /
	       (1 + 2 * parent->repeats);
}

struct parent *
choose_host(size_t topic, struct fz_random *random)
{
	const struct topic *own = &topics.at[topic];
	bool from_history =
		own->history.len && (!own->followed.len || fz_below(random, 100) < HISTORY_PERCENT);
	parents list = from_history ? own->history : own->followed;
	struct parent *best = NULL;

	for (int i = 0; list.len && i < (from_history ? 2 : TOURNAMENT); i++) {
		struct parent *other = list.at[fz_below(random, list.len)];

		if (!best || priority(other) > priority(best))
			best = other;
	}
	return best;
}

const struct parent *
choose_donor(const struct parent *host, struct fz_random *random)
{
	for (int tries = 0; tries < 4; tries++) {
		const struct parent *donor = history.len && fz_below(random, 2)
		                                     ? history.at[fz_below(random, history.len)]
		                                     : all.at[fz_below(random, all.len)];

		if (donor->text.language == host->text.language)
			return donor;
	}
	return host;
}

void
free_pool(void)
{
	for (; all.len; all.len--) {
		empty(all.at[all.len - 1]);
		free(all.at[all.len - 1]);
	}
	for (; topics.len; topics.len--) {
		free(topics.at[topics.len - 1].name);
		free(topics.at[topics.len - 1].history.at);
		free(topics.at[topics.len - 1].followed.at);
	}
	history.len = 0;
	fz_map_free(&topic_numbers);
	fz_map_free(&numbers);
}
