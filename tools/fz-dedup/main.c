/* fz-dedup: decide which findings are the same bug. */
#include "dedup.h"
#include "vector/matrix.h"

#define PATIENCE 0.1 /* seconds to wait for a batch to fill */

enum { MOST_RELATED = 3 };

struct settings settings = { .threshold = -1 };

static struct finding *first, *last; /* of those not yet written */
static size_t written, kept;

static void
add_related(struct fz_buf *json, const struct finding *finding)
{
	size_t count = 0;

	fz_buf_puts(json, ",\"related\":[");
	for (size_t i = 0; i < finding->nearest.len && count < MOST_RELATED; i++) {
		const struct neighbour *other = &finding->nearest.at[i];

		if (!other->bug->same && other->cosine > 0)
			fz_buf_printf(json, "%s{\"id\":%s,\"similarity\":%.3g}", count++ ? "," : "",
			              other->bug->id, other->cosine);
	}
	fz_buf_putc(json, ']');
}

static void
add_rule(struct fz_buf *json)
{
	const char *judge = fz_model_name(settings.judge);

	fz_buf_puts(json, ",\"rule\":{\"embedding_model\":");
	fz_buf_json(json, space_model(), strlen(space_model()));
	fz_buf_printf(json, ",\"threshold\":%g,\"judge\":", space_threshold());
	fz_buf_json(json, judge, strlen(judge));
	fz_buf_printf(json, ",\"trust_clusters\":%s,\"trust_symptoms\":%s}",
	              settings.trust_clusters ? "true" : "false",
	              settings.trust_symptoms ? "true" : "false");
}

/* Written by hand, because ids are copied as they stand. */
static void
annotate(const struct finding *finding, const struct bug *of, bool regression)
{
	struct fz_buf json = { 0 };

	fz_buf_printf(&json,
	              "{\"duplicate\":\"%s\",\"of\":%s,\"by\":", fz_ruling_names[finding->answer],
	              of ? of->id : "null");
	fz_buf_json(&json, finding->by, strlen(finding->by));
	if (finding->cosine != 0)
		fz_buf_printf(&json, ",\"similarity\":%.3g", finding->cosine);
	if (of && jv_get_kind(of->known) == JV_KIND_OBJECT) {
		fz_buf_puts(&json, ",\"known\":");
		fz_buf_dump(&json, of->known);
	}
	if (regression)
		fz_buf_puts(&json, ",\"regression\":true");
	if (finding->answer != FZ_YES)
		add_related(&json, finding);
	add_rule(&json);
	fz_buf_putc(&json, '}');
	fz_set_raw(finding->record, "dedup", json.data);
	fz_buf_free(&json);
}

/* The regression takes the closed issue's place, so that later copies are duplicates of it. */
static void
reopen(struct bug *bug, const struct fz_record *record)
{
	struct fz_buf id = { 0 };

	fz_get_raw(record, "id", &id);
	free(bug->id);
	bug->id = id.data;
	bug->standing = OPEN;
	jv_free(bug->known);
	bug->known = jv_null();
}

/* Every earlier finding is settled by now, so its match leads to the bug's first finding. */
static void
write_finding(struct finding *finding)
{
	struct bug *of = finding->match ? original(finding->match) : NULL;
	bool regression = finding->answer == FZ_YES && of && of->standing == CLOSED;

	if (regression)
		finding->answer = FZ_NO;
	annotate(finding, of, regression);
	if (regression)
		reopen(of, finding->record);
	kept += finding->answer != FZ_YES;
	fz_progress("%zu findings, %zu unique", ++written, kept);
	if (settings.unique && finding->answer == FZ_YES)
		fz_drop(finding->record);
	else
		fz_write(finding->record);
	free(finding->nearest.at);
	free(finding);
}

static void
write_settled(void)
{
	while (first && first->examined && !(first->own && first->own->awaited)) {
		struct finding *finding = first;

		first = finding->next;
		write_finding(finding);
	}
}

static struct finding *
enqueue(struct fz_record *record)
{
	struct finding *finding = fz_alloc(1, sizeof *finding);
	const char *by = fz_get(record, "dedup.by");

	finding->record = record;
	finding->reviewed = by && !strcmp(by, "review");
	finding->by = finding->reviewed ? "review" : "builtin";
	*(first ? &last->next : &first) = finding;
	last = finding;
	fz_check_spelling(record);
	fz_reserve(record);
	fz_record_succeed(record);
	admit(finding);
	return finding;
}

static void
merge_by_vector(struct finding *finding, struct neighbour copy)
{
	finding->answer = FZ_YES;
	finding->by = "vector";
	finding->cosine = copy.cosine;
	finding->match = finding->own->same = copy.bug;
	finding->own->by_vector = true;
	lend_signature(copy.bug, finding->record);
}

static void
decide_alone(struct finding *finding)
{
	find_nearest(finding->own, &finding->nearest);
	if (!finding->reviewed && (finding->match = first_with_symptom(finding))) {
		finding->answer = FZ_UNSURE;
		finding->by = "symptom";
	}
}

static void
decide(struct finding *finding)
{
	bool open = finding->own && !finding->reviewed;
	struct neighbour copy = open ? near_copy(finding->own) : (struct neighbour){ 0 };

	if (copy.bug)
		merge_by_vector(finding, copy);
	else if (open && settings.judge)
		judge(finding, write_settled);
	else if (finding->own)
		decide_alone(finding);
	else
		lend_signature(finding->match, finding->record);
	finding->examined = true;
}

/* Findings are taken in batches, because the products are far quicker that way. */
static void
deduplicate(struct fz_input *in)
{
	for (struct fz_record *record; (record = fz_model_read(settings.judge, in));) {
		double deadline = fz_now() + PATIENCE;
		struct finding *batch[FZ_STRIP];
		size_t len = 0;

		do
			batch[len++] = enqueue(record);
		while (len < FZ_STRIP && (record = fz_read_before(in, deadline)));
		for (size_t i = 0; i < len; i++)
			decide(batch[i]);
		write_settled();
	}
	while (fz_model_pending(settings.judge))
		fz_model_step(settings.judge, -1);
}

int
main(int argc, char **argv)
{
	fz_strings known = { 0 }, earlier = { 0 };
	const struct fz_option options[] = {
		FZ_FLAG(0, "unique", &settings.unique, "drop the duplicates"),
		FZ_LIST(0, "known", "FILE", &known,
		        "an earlier run, or a mined tracker; repeatable"),
		FZ_LIST(0, "earlier", "FILE", &earlier,
		        "output that this input continues; repeatable"),
		FZ_REAL(0, "threshold", "COSINE", &settings.threshold, 0, 2,
		        "merge vectors this near (by embedding model)"),
		FZ_FLAG(0, "trust-clusters", &settings.trust_clusters,
		        "take each cluster for one bug"),
		FZ_FLAG(0, "trust-symptoms", &settings.trust_symptoms,
		        "merge hangs, mismatches and the like by signature too"),
		FZ_GROUP(fz_model_options),
		FZ_GROUP(fz_prompt_options),
		FZ_END,
	};
	const struct fz_usage usage = { "[FILE...]", "Decide which findings are the same bug.",
		                        options, false };
	struct fz_input *in = fz_open(fz_options(argc, argv, &usage).files, FZ_TRIAGE);

	settings.judge = fz_model_open(FZ_CHAT);
	for (size_t i = 0; i < known.len; i++)
		load_bugs(known.at[i], true);
	for (size_t i = 0; i < earlier.len; i++)
		load_bugs(earlier.at[i], false);
	deduplicate(in);
	fz_model_close(settings.judge);
	fz_close(in);
	bugs_free();
	space_free();
	free(known.at);
	free(earlier.at);
	return fz_finish();
}
