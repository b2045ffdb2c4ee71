/* fz-embed: turn what each finding says into a unit vector. */
#include "model/once.h"
#include "report/report.h"

enum { MOST_BYTES = 4000, MOST_RECORDS = 1024 };

/* The texts of one call. */
struct batch {
	fz_strings texts;
	FZ_ARRAY(struct fz_question *) questions;
};

static struct fz_once once = { .field = "embedding", .model_field = "embedding_model" };
static struct fz_filter *text_filter;

static void
on_reply(const struct fz_reply *reply, void *data)
{
	struct batch *batch = data;

	for (size_t i = 0; i < batch->texts.len; i++) {
		float *vector = reply->error ? NULL : reply->vectors + i * reply->dimensions;

		if (reply->error)
			fz_once_fail(batch->questions.at[i], reply->error);
		else if (fz_normalize(vector, reply->dimensions))
			fz_once_answer(batch->questions.at[i],
			               fz_embedding_value(vector, reply->dimensions));
		else
			fz_once_fail(batch->questions.at[i], "the model's vector is zero");
	}
	fz_strings_free(&batch->texts);
	free(batch->questions.at);
	free(batch);
}

static void
refuse(struct fz_record *record)
{
	fz_record_fail(record, "nothing to embed: %s",
	               text_filter ? "--text gave no words"
	                           : "no words in its title, text, program or output");
	fz_write(record);
}

/* The caller frees it. Empty unless the filter gives a string. */
static char *
filtered_text(const struct fz_record *record)
{
	jv value = fz_filter_first(text_filter, record->json);
	char *text = fz_format("%s", fz_json_string(value, "") ? jv_string_value(value) : "");

	jv_free(value);
	return text;
}

static void
embed_builtin(struct fz_record *record)
{
	static fz_vector vector;

	if (text_filter) {
		char *text = filtered_text(record);

		fz_builtin_clear(&vector);
		fz_builtin_add(&vector, text, 1);
		free(text);
	}
	if (text_filter ? fz_normalize(vector.at, vector.len) : fz_finding_vector(record, &vector))
		fz_once_write(&once, record, fz_embedding_value(vector.at, vector.len));
	else
		refuse(record);
}

static void
enqueue(struct batch *batch, struct fz_record *record)
{
	size_t context_bytes = 3 * fz_model_context(once.model);
	const char *signature = text_filter ? NULL : fz_specific_signature(record);
	const char *summary = fz_written_summary(record);
	char *text = text_filter ? filtered_text(record)
	             : summary   ? fz_format("%s", summary)
	                         : fz_describe(record, FZ_MIN(context_bytes, MOST_BYTES));
	struct fz_question *question;

	if (!*text) {
		refuse(record);
	} else if ((question = fz_once_join(&once, signature ? signature : text, record))) {
		FZ_PUSH(batch->texts,
		        fz_copy(text, fz_utf8_prefix(text, strlen(text), context_bytes)));
		FZ_PUSH(batch->questions, question);
	}
	free(text);
}

static void
embed_by_model(struct fz_input *in, size_t batch_size)
{
	size_t count = 0;

	for (struct fz_record *record; (record = fz_model_read(once.model, in));) {
		double deadline = fz_now() + FZ_BATCH_SECONDS;
		struct batch *batch = fz_alloc(1, sizeof *batch);

		do
			enqueue(batch, record);
		while (++count % MOST_RECORDS && batch->texts.len < batch_size &&
		       (record = fz_read_before(in, deadline)));
		struct fz_call call = { .inputs = (const char *const *)batch->texts.at,
			                .count = batch->texts.len };
		if (call.count)
			fz_ask(once.model, &call, on_reply, batch);
		else
			free(batch);
		fz_progress("%zu findings", count);
	}
}

int
main(int argc, char **argv)
{
	const char *filter = NULL;
	int64_t batch_size = 32;
	bool all = false;
	const struct fz_option options[] = {
		FZ_STRING(0, "text", "FILTER", &filter,
		          "embed the string that this jq filter gives"),
		FZ_FLAG(0, "all", &all, "embed every record, not only findings"),
		FZ_INT(0, "batch", "N", &batch_size, 1, MOST_RECORDS, "texts in one call (32)"),
		FZ_GROUP(fz_model_options),
		FZ_END,
	};
	const struct fz_usage usage = { "[FILE...]",
		                        "Turn what each finding says into a unit vector.", options,
		                        false };
	struct fz_args args = fz_options(argc, argv, &usage);
	struct fz_input *in = fz_open(args.files, all ? FZ_ANNOTATE : FZ_TRIAGE);

	text_filter = filter ? fz_filter("--text", filter) : NULL;
	if ((once.model = fz_model_open(FZ_EMBED)))
		embed_by_model(in, batch_size);
	else
		for (struct fz_record *record; (record = fz_read(in));)
			embed_builtin(record);
	fz_model_close(once.model);
	fz_filter_free(text_filter);
	fz_close(in);
	return fz_finish();
}
