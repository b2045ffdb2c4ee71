/* A decision as the `dedup` field, which is written as text because libjq would round an id. */
#include "bug/dedup.h"

enum { MOST_RELATED = 3 };

static void
add_related(struct fz_buf *json, const struct fz_decision *decision)
{
	size_t count = 0;

	fz_buf_puts(json, ",\"related\":[");
	for (size_t i = 0; i < decision->nearest.len && count < MOST_RELATED; i++) {
		struct fz_neighbour other = decision->nearest.at[i];

		if (!other.seen->same && other.cosine > 0)
			fz_buf_printf(json, "%s{\"id\":%s,\"similarity\":%.3g}", count++ ? "," : "",
			              fz_id_json(other.seen->id), other.cosine);
	}
	fz_buf_putc(json, ']');
}

static void
add_rule(struct fz_buf *json, const struct fz_dedup *dedup)
{
	const char *model = fz_space_model(&dedup->space);

	fz_buf_puts(json, ",\"rule\":{\"embedding_model\":");
	fz_buf_json(json, model, strlen(model));
	fz_buf_printf(json, ",\"threshold\":%g,\"judge\":",
	              fz_space_threshold(&dedup->space, dedup->threshold));
	fz_buf_json(json, dedup->judge, strlen(dedup->judge));
	fz_buf_printf(json, ",\"trust_clusters\":%s,\"trust_symptoms\":%s}",
	              dedup->trust.clusters ? "true" : "false",
	              dedup->trust.symptoms ? "true" : "false");
}

/* The regression takes the closed issue's place, so that later copies are duplicates of it. */
static void
reopen(struct fz_seen *issue, const struct fz_record *regression)
{
	fz_id_free(issue->id);
	free(issue->known);
	issue->id = fz_id_of(regression);
	issue->known = NULL;
	issue->state = FZ_OPEN;
}

void
fz_write_ruling(const struct fz_dedup *dedup, struct fz_decision *decision)
{
	struct fz_seen *of = decision->match;
	struct fz_buf json = { 0 };

	while (of && of->same)
		of = of->same;
	bool regression = of && of->state == FZ_CLOSED && decision->answer == FZ_YES;
	if (regression)
		decision->answer = FZ_NO;
	fz_buf_printf(&json,
	              "{\"duplicate\":\"%s\",\"of\":%s,\"by\":", fz_ruling_names[decision->answer],
	              of ? fz_id_json(of->id) : "null");
	fz_buf_json(&json, decision->by, strlen(decision->by));
	if (decision->cosine != 0)
		fz_buf_printf(&json, ",\"similarity\":%.3g", decision->cosine);
	if (of && of->known)
		fz_buf_printf(&json, ",\"known\":%s", of->known);
	if (regression) {
		fz_buf_puts(&json, ",\"regression\":true");
		reopen(of, decision->record);
	}
	if (decision->answer != FZ_YES)
		add_related(&json, decision);
	add_rule(&json, dedup);
	fz_buf_putc(&json, '}');
	fz_set_raw(decision->record, "dedup", json.data);
	fz_buf_free(&json);
	free(decision->nearest.at);
}
