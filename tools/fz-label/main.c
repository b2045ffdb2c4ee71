/* fz-label: name the API, flag or construct that a snippet exercises. */
#include "label.h"

static const char *
nonempty(const struct fz_record *record, const char *key)
{
	const char *text = fz_get(record, key);

	return text && text[strspn(text, " \t\r\n")] ? text : NULL;
}

const char *
snippet_of(const struct fz_record *record, struct snippet *snippet)
{
	*snippet = (struct snippet){
		.lang = nonempty(record, "lang") ? fz_get(record, "lang") : fz_lang,
		.title = nonempty(record, "title"),
		.text = nonempty(record, "text"),
	};
	if (!fz_has_program(record))
		return snippet->title || snippet->text ? NULL : "no code, title or text to label";

	const char *flaw;
	struct fz_program *program = fz_program_of(record, &flaw);

	if (program)
		fz_buf_add(&snippet->code, fz_code(program)->data, fz_code(program)->len);
	fz_program_free(program);
	return flaw;
}

void
write_labelled(struct fz_record *record, char *topic, const struct fz_model *model,
               const char *cause)
{
	static size_t count;

	if (topic) {
		fz_set_text(record, "topic", topic);
		fz_set_text(record, "topic_model", fz_model_name(model));
		fz_record_succeed(record);
		fz_progress("%zu labelled", ++count);
	} else {
		fz_record_fail(record, "%s", cause);
	}
	fz_write(record);
	free(topic);
}

static void
label(struct fz_record *record, struct fz_model *model, const fz_strings *topics)
{
	struct snippet snippet;
	const char *cause = snippet_of(record, &snippet);

	if (cause)
		write_labelled(record, NULL, model, cause);
	else if (model)
		ask_for_topic(record, &snippet);
	else if (topics->len)
		write_labelled(record, nearest_topic(&snippet, topics), NULL, NULL);
	else
		write_labelled(record, distinctive_construct(&snippet), NULL, NULL);
	fz_buf_free(&snippet.code);
}

int
main(int argc, char **argv)
{
	const char *examples = NULL, *topics_path = NULL;
	const struct fz_option options[] = {
		FZ_STRING(0, "examples", "FILE", &examples, "labelled records to show the model"),
		FZ_STRING(0, "topics", "FILE", &topics_path,
		          "choose among these, one on each line"),
		FZ_GROUP(fz_model_options),
		FZ_GROUP(fz_prompt_options),
		FZ_END,
	};
	const struct fz_usage usage = {
		"[FILE...]", "Name the API, flag or construct that each snippet exercises.",
		options, false
	};
	struct fz_input *in = fz_open(fz_options(argc, argv, &usage).files, FZ_ANNOTATE);
	fz_strings topics = topics_path ? fz_load_topics(topics_path) : (fz_strings){ 0 };
	struct fz_model *model = fz_model_open(FZ_CHAT);

	if (model)
		start_asking(model, examples, &topics);
	else if (examples)
		fz_die("--examples are shown to a model: give -m PROVIDER:NAME, or use --topics");
	for (struct fz_record *record; (record = fz_model_read(model, in));)
		label(record, model, &topics);
	fz_model_close(model);
	fz_strings_free(&topics);
	fz_close(in);
	return fz_finish();
}
