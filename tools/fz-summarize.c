/* fz-summarize: describe each finding in a few words. */
#include "model/once.h"
#include "report/report.h"

enum { MOST_WORDS = 55, MOST_BYTES = 1000, REPLY_TOKENS = 160, MOST_DESCRIBED = 6000 };

FZ_PROMPT(summarize);

static struct fz_once once = { .field = "summary", .model_field = "summary_model" };

static struct fz_buf summary; /* that is being written */
static size_t words;

static void
add_words(const char *text)
{
	static const char spaces[] = " \t\r\n\f\v";

	while (text && *(text += strspn(text, spaces)) && words < MOST_WORDS) {
		size_t len = strcspn(text, spaces);

		if (words++)
			fz_buf_putc(&summary, ' ');
		fz_buf_add(&summary, text, len);
		text += len;
	}
}

static void
add_sentence(const char *text)
{
	size_t before = words;

	add_words(text);
	if (words > before && !strchr(".!?:;", summary.data[summary.len - 1]))
		fz_buf_putc(&summary, '.');
}

static jv
finish(void)
{
	jv string = fz_json_text(fz_buf_text(&summary),
	                         fz_utf8_prefix(summary.data, summary.len, MOST_BYTES));

	summary.len = words = 0;
	return string;
}

static jv
builtin_summary(const struct fz_record *record)
{
	add_sentence(fz_signature(record));
	add_sentence(fz_get(record, "title"));
	add_words(fz_get(record, "text"));
	if (!words) {
		add_sentence(fz_get(record, "verdict"));
		add_words(fz_get(record, "run.stderr"));
	}
	if (!fz_specific_signature(record) && !fz_get(record, "text"))
		add_words(fz_get(record, "code"));
	return finish();
}

static void
on_reply(const struct fz_reply *reply, void *question)
{
	add_words(reply->error ? NULL : reply->text);
	if (words)
		fz_once_answer(question, finish());
	else
		fz_once_fail(question,
		             reply->error ? reply->error : "the model's summary is empty");
}

static void
ask(const char *finding, struct fz_question *question, const char *topic)
{
	char *prompt = fz_render(&prompt_summarize, fz_pack("{finding: %s}", finding));
	struct fz_call call = {
		.prompt = prompt,
		.max_tokens = REPLY_TOKENS,
		.opening = "Summary:",
		.stop = "\n\n",
		.topic = topic,
	};

	fz_ask(once.model, &call, on_reply, question);
	free(prompt);
}

static void
summarize(struct fz_record *record)
{
	/* At three bytes a token, a finding gets half of the context. */
	size_t room = FZ_MIN(fz_model_context(once.model), MOST_DESCRIBED * 2 / 3) * 3 / 2;
	char *finding = fz_describe(record, room);
	const char *signature = fz_specific_signature(record);
	struct fz_question *question;

	if (!*finding) {
		fz_record_fail(record, "nothing to summarize: no title, text, program or output");
		fz_write(record);
	} else if (!once.model) {
		fz_once_write(&once, record, builtin_summary(record));
	} else if ((question = fz_once_join(&once, signature ? signature : finding, record))) {
		ask(finding, question, fz_get(record, "topic"));
	}
	free(finding);
}

int
main(int argc, char **argv)
{
	const struct fz_option options[] = {
		FZ_GROUP(fz_model_options),
		FZ_GROUP(fz_prompt_options),
		FZ_END,
	};
	const struct fz_usage usage = { "[FILE...]", "Describe each finding in at most 55 words.",
		                        options, false };
	struct fz_input *in = fz_open(fz_options(argc, argv, &usage).files, FZ_TRIAGE);
	size_t count = 0;

	once.model = fz_model_open(FZ_CHAT);
	for (struct fz_record *record; (record = fz_model_read(once.model, in));) {
		summarize(record);
		fz_progress("%zu findings", ++count);
	}
	fz_model_close(once.model);
	fz_close(in);
	return fz_finish();
}
