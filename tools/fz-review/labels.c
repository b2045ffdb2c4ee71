/* The findings to review, and the file of labels, in which a finding's last line counts. */
#include "review.h"

#include <errno.h>
#include <unistd.h>

static FZ_ARRAY(struct label) saved;
static struct fz_map by_key; /* numbers from 1 */

/* Ids may repeat, so the key also covers what was found. Reduction does not change it. */
static struct fz_hex
key_of(const struct fz_record *finding)
{
	struct fz_id *id = fz_id_of(finding);
	const char *parts[] = { fz_id_text(id), fz_get(finding, "run.signature"),
		                fz_get(finding, "title"), fz_get(finding, "text") };
	struct fz_buf all = { 0 };

	for (size_t i = 0; i < FZ_COUNT(parts); i++)
		fz_buf_printf(&all, "%s%c", parts[i] ? parts[i] : "", '\0');
	struct fz_hex key = fz_hex(fz_hash128(all.data, all.len - 1));
	fz_buf_free(&all);
	fz_id_free(id);
	return key;
}

static void
load_labels(void)
{
	FZ_EACH_RECORD (line, review.path) {
		const char *key = fz_get(line, "key");

		if (!key) /* or labels would be added to, say, the findings */
			fz_die("%s:%zu: no key; is this a file of labels?", review.path,
			       line->number);
		fz_check_spelling(line);
		FZ_PUSH(saved, (struct label){ fz_review_named(fz_get(line, "review")),
		                               fz_json_true(line->json, "separate") });
		*fz_map_at(&by_key, key, strlen(key)) = saved.len;
	}
}

static void
add_item(size_t index)
{
	struct fz_record *finding = fz_spool_record(&review.input.records, index);
	struct item item = { .record = index,
		             .bug = review.input.bug_of.at[index],
		             .key = key_of(finding),
		             .label.review = fz_review_named(fz_get(finding, "review")),
		             .duplicate = fz_ruling_is(finding, FZ_YES) };
	size_t number = fz_map_get(&by_key, item.key.text, strlen(item.key.text));

	if (number)
		item.label = saved.at[number - 1];
	FZ_PUSH(review.items, item);
	fz_record_free(finding);
}

static int
order_of(const struct fz_bug *bug)
{
	return bug->known ? 3 : bug->like ? 2 : bug->after_error;
}

static int
compare_items(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	if (order_of(a->bug) != order_of(b->bug))
		return order_of(a->bug) - order_of(b->bug);
	if (a->bug != b->bug)
		return a->bug->index < b->bug->index ? -1 : 1;
	if (a->duplicate != b->duplicate)
		return a->duplicate - b->duplicate;
	return a->record < b->record ? -1 : 1;
}

void
read_review(char *const *files)
{
	fz_read_grouped(&review.input, files);
	load_labels();
	for (size_t i = 0; i < review.input.bug_of.len; i++)
		if (review.input.bug_of.at[i])
			add_item(i);
	FZ_SORT(review.items, compare_items);
	for (size_t i = 1; i < review.items.len; i++) {
		struct item *item = &review.items.at[i];

		item->first = item->bug == item[-1].bug ? item[-1].first : i;
		/* A second copy of a record has its key, but stays its duplicate. */
		if (item->first != i &&
		    !strcmp(item->key.text, review.items.at[item->first].key.text))
			item->label = (struct label){ 0 };
	}
}

bool
save_label(struct item *item, struct label label)
{
	struct fz_record *finding = fz_spool_record(&review.input.records, item->record);
	struct fz_record *line = fz_record_new();
	struct fz_id *id = fz_id_of(finding);

	fz_set_raw(line, "id", fz_id_json(id));
	fz_set_text(line, "key", item->key.text);
	fz_set(line, "review", label.review ? jv_string(fz_review_names[label.review]) : jv_null());
	fz_set(line, "separate", jv_bool(label.separate));
	bool ok = fz_append_line(review.journal, line->line.data, line->line.len) &&
	          (fsync(review.journal) == 0 || errno == EINVAL);
	if (ok)
		item->label = label;
	fz_id_free(id);
	fz_record_free(line);
	fz_record_free(finding);
	return ok;
}

void
apply_label(struct fz_record *record, struct label label)
{
	if (label.review)
		fz_set_text(record, "review", fz_review_names[label.review]);
	else if (fz_review_named(fz_get(record, "review")))
		fz_remove(record, "review");
	if (label.separate)
		fz_set_raw(record, "dedup", "{\"duplicate\":\"no\",\"of\":null,\"by\":\"review\"}");
}

void
write_records(void)
{
	struct label *labels = fz_alloc(review.input.bug_of.len, sizeof *labels);

	for (size_t i = 0; i < review.items.len; i++)
		labels[review.items.at[i].record] = review.items.at[i].label;
	for (size_t i = 0; i < review.input.bug_of.len; i++) {
		struct fz_record *record = fz_spool_record(&review.input.records, i);

		if (review.input.bug_of.at[i])
			apply_label(record, labels[i]);
		fz_pass(record);
	}
	free(labels);
}
