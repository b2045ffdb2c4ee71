/*
 * The dear evidence: a model's opinion.
 *
 * Calls overlap, so a finding is also shown the near ones that are still undecided, and two copies
 * of a bug always meet. Answers are heeded in the order of asking, and only when room is needed,
 * so the questions do not depend on the server's timing and --cache can replay them.
 */
#include "dedup.h"

enum { REPLY_TOKENS = 40, MOST_BRIEF = 1500, MOST_UNDECIDED_SHOWN = 5 };

FZ_PROMPT(dedup);

static const char schema_text[] =
	"{\"type\":\"object\",\"additionalProperties\":false,\"required\":[\"duplicate\",\"of\"],"
	"\"properties\":{\"duplicate\":{\"type\":\"string\",\"enum\":[\"no\",\"unsure\",\"yes\"]},"
	"\"of\":{\"type\":\"integer\"}}}";

static size_t oldest_row, undecided; /* no bug before that row is undecided */
static void (*after_answer)(void);

char *
brief_of(const struct fz_record *record)
{
	/* At three bytes a token, the findings of one question get two thirds of the context. */
	size_t room = 2 * fz_model_context(settings.judge) / (NEAREST + MOST_UNDECIDED_SHOWN + 1);
	const char *summary = fz_written_summary(record);
	size_t most = FZ_MIN(room, MOST_BRIEF);
	int len = summary ? (int)fz_utf8_prefix(summary, strlen(summary), most / 2) : 0;
	char *rest = fz_describe(record, most - len);

	if (!summary)
		return rest;
	char *brief = fz_format("Summary: %.*s\n%s", len, summary, rest);
	free(rest);
	return brief;
}

/* Models wrap their JSON in fences and remarks. */
static jv
object_in(const char *text)
{
	const char *open = strchr(text, '{');
	const char *close = open ? strrchr(open, '}') : NULL;

	return close ? jv_parse_sized(open, (int)(close + 1 - open)) : jv_null();
}

static void
read_reply(struct finding *finding, const char *text)
{
	jv reply = object_in(text);
	const char *word = fz_json_string(reply, "duplicate"),
		   *quoted = fz_json_string(reply, "of");
	double number = fz_json_number(reply, "of", 0);
	char *end;

	if (quoted && (number = strtod(quoted, &end), *end))
		number = 0;
	for (size_t i = 0; i < finding->nearest.len; i++)
		if (number == (double)(i + 1))
			finding->match = finding->nearest.at[i].bug;
	if (word && !strcasecmp(word, fz_ruling_names[FZ_NO])) {
		finding->answer = FZ_NO;
		finding->match = NULL;
	} else if (word && !strcasecmp(word, fz_ruling_names[FZ_YES]) && finding->match) {
		finding->answer = FZ_YES;
		finding->own->same = finding->match;
	}
	jv_free(reply);
}

static void
on_reply(const struct fz_reply *reply, void *data)
{
	struct finding *finding = data;

	finding->answer = FZ_UNSURE;
	finding->by = fz_model_name(settings.judge);
	if (reply->error)
		fz_record_fail(finding->record, "%s", reply->error);
	else
		read_reply(finding, reply->text);
	finding->own->awaited = false;
	after_answer();
}

static void
ask(struct finding *finding)
{
	struct fz_buf earlier = { 0 };
	jv schema = jv_parse(schema_text);

	for (size_t i = 0; i < finding->nearest.len; i++)
		fz_buf_printf(&earlier, "%s<earlier number=\"%zu\">\n%s\n</earlier>",
		              i ? "\n\n" : "", i + 1, finding->nearest.at[i].bug->brief);

	char *prompt = fz_render(&prompt_dedup,
	                         JV_OBJECT(jv_string("earlier"), jv_string(fz_buf_text(&earlier)),
	                                   jv_string("finding"), jv_string(finding->own->brief)));
	struct fz_call call = {
		.prompt = prompt,
		.schema = &schema,
		.max_tokens = REPLY_TOKENS,
		.topic = fz_get(finding->record, "topic"),
	};

	finding->own->awaited = finding->own->undecided = true;
	undecided++;
	fz_ask(settings.judge, &call, on_reply, finding);
	free(prompt);
	jv_free(schema);
	fz_buf_free(&earlier);
}

static void
heed_oldest(void)
{
	while (!bugs.at[oldest_row]->undecided)
		oldest_row++;
	while (bugs.at[oldest_row]->awaited)
		fz_model_step(settings.judge, -1);
	bugs.at[oldest_row]->undecided = false;
	undecided--;
}

void
judge(struct finding *finding, void (*answered)(void))
{
	size_t jobs = *fz_option_named(fz_model_options, "jobs")->to.integer;

	after_answer = answered;
	if (undecided == jobs)
		heed_oldest();
	find_nearest(finding->own, &finding->nearest);
	while (finding->nearest.len > NEAREST + MOST_UNDECIDED_SHOWN) {
		heed_oldest();
		find_nearest(finding->own, &finding->nearest);
	}
	if (finding->nearest.len && *finding->own->brief)
		ask(finding);
}
