/* The records that a strategy builds on. */
#include "gen.h"

#include "syntax/syntax.h"

enum { NAME_TOKENS = 48 };

static struct fz_input *history, *followed;

bool
is_known_finding(const struct fz_record *record)
{
	return fz_is_finding(record) && fz_verdict_of(record) != FZ_NO_VERDICT;
}

static bool
remember_program(const struct fz_record *record)
{
	struct fz_program *program = fz_program_of(record, NULL);
	bool is_new = program && remember(fz_program_hash(program));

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
