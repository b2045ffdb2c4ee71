/* A small set of records with all the edges and signatures. The rarest are covered first. */
#include "corpus.h"

struct entry {
	struct fz_record *record; /* NULL once it is the smallest for nothing */
	size_t number, size, bests;
	FZ_ARRAY(uint32_t) features;
	bool chosen;
};

/* An edge with a class of hit count, or a signature. */
struct feature {
	struct entry *best;
	size_t number, records;
};

static FZ_ARRAY(struct entry *) entries;
static FZ_ARRAY(struct feature) features;
static struct fz_map numbers;

static void
release(struct entry *entry)
{
	if (--entry->bests || entry->chosen)
		return;
	fz_record_free(entry->record);
	free(entry->features.at);
	*entry = (struct entry){ 0 };
}

static void
add_feature(struct entry *entry, const void *key, size_t len)
{
	size_t *number = fz_map_at(&numbers, key, len);

	if (!*number) {
		FZ_PUSH(features, (struct feature){ .number = features.len });
		*number = features.len;
	}
	struct feature *feature = &features.at[*number - 1];
	struct entry *rival = feature->best;

	FZ_PUSH(entry->features, *number - 1);
	feature->records++;
	if (rival && (rival->size != entry->size ? rival->size < entry->size
	                                         : rival->number < entry->number))
		return;
	if (rival)
		release(rival);
	feature->best = entry;
	entry->bests++;
}

static void
judged(const struct fz_result *result, void *data)
{
	struct entry *entry = data;

	fz_apply_result(entry->record, result);
	entry->chosen = result->error != NULL; /* so that it is not lost */
	if (result->verdict >= FZ_CRASH)
		add_feature(entry, result->signature, strlen(result->signature) + 1);
	for (size_t i = 0; result->verdict <= FZ_REJECTED && i < result->edge_count; i++)
		add_feature(entry, &result->edges[i], sizeof *result->edges);
	release(entry);
}

static int
by_rarity(const void *one, const void *other)
{
	const struct feature *first = one, *second = other;

	if (first->records != second->records)
		return first->records < second->records ? -1 : 1;
	return (first->best->number > second->best->number) -
	       (first->best->number < second->best->number);
}

static void
choose(void)
{
	bool *covered = fz_alloc(features.len, sizeof *covered);

	FZ_SORT(features, by_rarity);
	for (size_t i = 0; i < features.len; i++) {
		struct entry *best = features.at[i].best;

		if (covered[features.at[i].number])
			continue;
		best->chosen = true;
		for (size_t j = 0; j < best->features.len; j++)
			covered[best->features.at[j]] = true;
	}
	free(covered);
}

void
minimize(struct fz_runner *runner, struct fz_input *in)
{
	for (struct fz_record *record; (record = fz_read(in));) {
		struct fz_program *program = fz_program_of(record, NULL);
		size_t size = program ? fz_code(program)->len : 0;
		struct entry *entry = FZ_NEW(struct entry, record, entries.len, size, .bests = 1);

		fz_program_free(program);
		FZ_PUSH(entries, entry);
		fz_run(runner, record, judged, entry);
	}
	fz_runner_close(runner);
	if (entries.len && !features.len)
		fz_die("no program reached any edge; check the command, and build it with afl-clang-fast");
	choose();
	for (size_t i = 0; i < entries.len; i++)
		if (entries.at[i]->chosen)
			keep(entries.at[i]->record);
}
