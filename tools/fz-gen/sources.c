/* The records that a strategy builds on. */
#include "gen.h"

#include "syntax/syntax.h"

enum { NAME_TOKENS = 48 };

static struct fz_input *history, *followed;
static fz_strings origins;
static struct fz_map origin_numbers; /* by id, counted from 1 */

bool
is_known_finding(const struct fz_record *record)
{
	return fz_is_finding(record) && fz_verdict_of(record) != FZ_NO_VERDICT;
}

static void
remember_origin(const struct fz_record *record)
{
	static struct fz_map numbers; /* by the origin's text */
	jv gen = fz_peek(record->json,
	                 fz_json_has(record->json, "gen.origin") ? "gen.origin" : "gen");

	if (plan.model || !fz_json_string(gen, "model") || fz_json_is(gen, "model", "builtin"))
		return;
	jv origin = fz_pack("{strategy: %s, model: %s}", fz_json_string(gen, "strategy"),
	                    fz_json_string(gen, "model"));
	const struct fz_buf *text = fz_dumped(origin);
	size_t *number = fz_map_at(&numbers, text->data, text->len);

	if (!*number) {
		FZ_PUSH(origins, fz_copy(text->data, text->len));
		*number = origins.len;
	}
	struct fz_id *id = fz_id_of(record);

	*fz_map_at(&origin_numbers, fz_id_json(id), strlen(fz_id_json(id))) = *number;
	fz_id_free(id);
	jv_free(origin);
}

/* An id may hold commas itself, but only the whole of the first is a key. */
const char *
origin_of(const char *parents)
{
	for (const char *end = parents; origins.len && end && *end;) {
		end = strchrnul(end + 1, ',');
		size_t number = fz_map_get(&origin_numbers, parents, end - parents);

		if (number)
			return origins.at[number - 1];
	}
	return NULL;
}

static bool
remember_program(const struct fz_record *record)
{
	struct fz_program *program = fz_program_of(record, NULL);
	bool is_new = program && remember(fz_program_hash(program));

	if (program)
		remember_origin(record);
	fz_program_free(program);
	return is_new;
}

struct fz_record *
read_input(void)
{
	if (!history)
		history = fz_open(plan.files, FZ_CONSUME);

	struct fz_record *record = fz_read(history);
	if (record && remember_program(record) && plan.echo && !fz_records_muted())
		fz_print(record->line.data, record->line.len);
	return record;
}

struct fz_record *
read_history(void)
{
	struct fz_record *record;

	while ((record = read_input()) && is_known_finding(record))
		fz_record_free(record);
	return record;
}

struct fz_record *
read_followed(void)
{
	if (plan.follow && !followed)
		followed = fz_open_path(plan.follow, FZ_FOLLOW);

	struct fz_record *record = followed ? fz_read_now(followed) : NULL;
	if (record) {
		fz_ensure_id(record);
		remember_program(record);
	}
	return record;
}

static const char *
canonical(const char *lang)
{
	return fz_language(lang)->name ? fz_language(lang)->name : lang;
}

char *
main_language(struct fz_record *const *records, size_t count)
{
	struct fz_map counts = { 0 };
	const char *best = NULL;
	size_t most = 0;

	for (size_t i = 0; i < count; i++) {
		const char *lang = canonical(fz_get(records[i], "lang"));
		size_t seen = lang && *lang ? ++*fz_map_at(&counts, lang, strlen(lang)) : 0;

		if (seen > most) {
			best = lang;
			most = seen;
		}
	}
	fz_map_free(&counts);
	return best ? fz_excerpt(best, strlen(best), NAME_TOKENS) : NULL;
}

bool
is_in_language(const struct fz_record *record, const char *lang)
{
	const char *own = fz_get(record, "lang");

	return !own || !*own || !lang || !strcasecmp(canonical(own), canonical(lang));
}

fz_strings
given_topics(void)
{
	fz_strings topics = plan.topics_path ? fz_load_topics(plan.topics_path) : (fz_strings){ 0 };

	for (size_t i = 0; i < plan.topics.len; i++)
		FZ_PUSH(topics, fz_format("%s", plan.topics.at[i]));
	return topics;
}

size_t
room_left(const char *system, size_t reply, size_t question, size_t least)
{
	size_t context = fz_model_context(plan.model);
	size_t taken = fz_estimate_tokens(system) + reply + question;

	if (taken + least > context)
		fz_die("the instructions, any primer and a reply of %zu tokens fill the context of "
		       "%zu; shorten them, or raise --context",
		       reply, context);
	return context - taken;
}
