/* fz-dedup: decide which findings are the same bug. */
#include "judge.h"

static struct fz_dedup dedup = { .trust.programs = true, .threshold = -1 };
static bool unique;
static struct finding *first, *last; /* of those not yet written */

static void
write_settled(void)
{
	static size_t written, kept;

	while (first && first->settled) {
		struct finding *finding = first;

		first = finding->next;
		fz_write_ruling(&dedup, &finding->decision);
		bool duplicate = fz_ruling_is(finding->decision.record, FZ_YES);

		kept += !duplicate;
		fz_progress("%zu findings, %zu unique", ++written, kept);
		if (unique && duplicate)
			fz_drop(finding->decision.record);
		else
			fz_write(finding->decision.record);
		free(finding);
	}
}

static struct finding *
enqueue(struct fz_record *record)
{
	struct finding *finding = FZ_NEW(struct finding, .decision.record = record);

	*(first ? &last->next : &first) = finding;
	last = finding;
	fz_check_spelling(record);
	if (dedup.trust.clusters && !fz_json_has(record->json, "cluster"))
		fz_warn_once(NULL,
		             "--trust-clusters: a finding has no cluster; run fz-cluster first");
	fz_reserve(record);
	fz_record_succeed(record);
	fz_admit(&dedup, &finding->decision);
	return finding;
}

static void
deduplicate(struct fz_input *in)
{
	for (struct fz_record *record; (record = fz_model_read(judge_model, in));) {
		double deadline = fz_now() + FZ_BATCH_SECONDS;
		struct finding *batch[FZ_STRIP];
		size_t len = 0;

		do
			batch[len++] = enqueue(record);
		while (len < FZ_STRIP && (record = fz_read_before(in, deadline)));
		for (size_t i = 0; i < len; i++)
			if (!(batch[i]->settled = fz_decide(&dedup, &batch[i]->decision)))
				judge(&dedup, batch[i], write_settled);
		write_settled();
	}
}

static void
load(fz_strings *paths, bool known)
{
	for (size_t i = 0; i < paths->len; i++) {
		FZ_EACH_RECORD (record, paths->at[i]) {
			if (fz_is_finding(record)) {
				fz_check_spelling(record);
				fz_load_seen(&dedup, record, known);
			}
		}
	}
	free(paths->at);
}

int
main(int argc, char **argv)
{
	fz_strings known = { 0 }, earlier = { 0 };
	bool no_causes = false;
	const struct fz_option options[] = {
		FZ_FLAG(0, "unique", &unique, "drop the duplicates"),
		FZ_LIST(0, "known", "FILE", &known,
		        "an earlier run, or a mined tracker; repeatable"),
		FZ_LIST(0, "earlier", "FILE", &earlier,
		        "output that this input continues; repeatable"),
		FZ_REAL(0, "threshold", "COSINE", &dedup.threshold, 0, 2,
		        "merge vectors this near (by embedding model)"),
		FZ_FLAG(0, "trust-clusters", &dedup.trust.clusters,
		        "take each cluster for one bug"),
		FZ_FLAG(0, "trust-symptoms", &dedup.trust.symptoms,
		        "merge hangs, mismatches and the like by signature too"),
		FZ_FLAG(0, "no-merge-by-cause", &no_causes,
		        "keep crashes with different signatures apart"),
		FZ_FLAG(0, "keep-rulings", &dedup.keep_rulings,
		        "after fz-reduce: only merge and split by cause; ask no model"),
		FZ_GROUP(fz_model_options),
		FZ_GROUP(fz_prompt_options),
		FZ_END,
	};
	const struct fz_usage usage = { "[FILE...]", "Decide which findings are the same bug.",
		                        options, false };
	struct fz_input *in = fz_open(fz_options(argc, argv, &usage).files, FZ_TRIAGE);

	dedup.by_cause = !no_causes;
	judge_model = dedup.keep_rulings ? NULL : fz_model_open(FZ_CHAT);
	dedup.judge = fz_model_name(judge_model);
	dedup.describe = judge_model ? describe : NULL;
	load(&known, true);
	load(&earlier, false);
	deduplicate(in);
	fz_model_close(judge_model);
	fz_close(in);
	return fz_finish();
}
