/* A decision as the `dedup` field, which is written as text because libjq would round an id. */
#include "bug/dedup.h"

static void
add_why(struct fz_buf *json, const char *why)
{
	if (!why)
		return;
	fz_buf_puts(json, ",\"why\":");
	fz_buf_json(json, why, strlen(why));
}

/* Those that are near by cause come first, and then the nearest by vector. */
static void
add_related(struct fz_buf *json, struct fz_decision *decision)
{
	const struct fz_seen *shown[FZ_MOST_RELATED];
	size_t count = 0;

	for (size_t i = 0; i < decision->nearest.len; i++)
		if (decision->nearest.at[i].cosine > 0)
			FZ_PUSH(decision->related, decision->nearest.at[i]);
	fz_buf_puts(json, ",\"related\":[");
	for (size_t i = 0; i < decision->related.len && count < FZ_MOST_RELATED; i++) {
		struct fz_neighbour other = decision->related.at[i];
		bool skip = other.seen->same;

		for (size_t k = 0; k < count; k++)
			skip |= shown[k] == other.seen;
		if (skip)
			continue;
		fz_buf_printf(json, "%s{\"id\":%s,\"similarity\":%.3g", count ? "," : "",
		              fz_id_json(other.seen->id), other.cosine);
		add_why(json, other.why);
		fz_buf_putc(json, '}');
		shown[count++] = other.seen;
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

static void
set_ruling(const struct fz_dedup *dedup, struct fz_decision *decision)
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
	add_why(&json, decision->why);
	if (of != decision->match && decision->match->by_cause)
		fz_buf_printf(&json, ",\"via\":%s", fz_id_json(decision->match->id));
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
}

/* For --keep-rulings. `builtin` says that nothing matched, so it can be said again with more. */
static bool
adds_to_ruling(const struct fz_decision *decision)
{
	const struct fz_record *finding = decision->record;

	if (fz_ruling_is(finding, FZ_YES))
		return decision->unlike && fz_field_is(finding, "dedup.by", "signature");
	return !fz_json_has(finding->json, "dedup") || !strcmp(decision->by, "cause") ||
	       (decision->related.len && fz_field_is(finding, "dedup.by", "builtin"));
}

void
fz_write_ruling(const struct fz_dedup *dedup, struct fz_decision *decision)
{
	if (!dedup->keep_rulings || adds_to_ruling(decision))
		set_ruling(dedup, decision);
	for (size_t i = 0; i < decision->related.len; i++)
		free(decision->related.at[i].why);
	free(decision->related.at);
	free(decision->nearest.at);
	free(decision->why);
}
