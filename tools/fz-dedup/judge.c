/*
 * The costly evidence: a model's opinion.
 *
 * Calls overlap, so a finding is also shown the near ones that are still undecided, and two copies
 * of a bug always meet. Answers are applied in the order of asking, and only when room is needed,
 * so the questions do not depend on the server's timing and --cache can replay them.
 */
#include "judge.h"

#include "report/report.h"

enum { REPLY_TOKENS = 40, MOST_DESCRIBED = 1500, MOST_UNDECIDED_SHOWN = 5 };

FZ_PROMPT(dedup);

static const char schema_text[] =
	"{\"type\":\"object\",\"additionalProperties\":false,\"required\":[\"duplicate\",\"of\"],"
	"\"properties\":{\"duplicate\":{\"type\":\"string\",\"enum\":[\"no\",\"unsure\",\"yes\"]},"
	"\"of\":{\"type\":\"integer\"}}}";

/* A finding that was asked about. It may be written before its answer is applied. */
struct question {
	struct fz_seen *seen;
	struct finding *finding; /* until the answer comes */
};

struct fz_model *judge_model;
static FZ_ARRAY(struct question *) questions;
static size_t applied; /* how many of them */
static void (*after_answer)(void);

char *
describe(const struct fz_record *record)
{
	/* At three bytes a token, the findings of one question get two thirds of the context. */
	size_t room = 2 * fz_model_context(judge_model) / (FZ_NEAREST + MOST_UNDECIDED_SHOWN + 1);
	const char *summary = fz_written_summary(record);
	size_t most = FZ_MIN(room, MOST_DESCRIBED);
	int len = summary ? (int)fz_utf8_prefix(summary, strlen(summary), most / 2) : 0;
	char *rest = fz_describe(record, most - len);

	if (!summary)
		return rest;
	char *description = fz_format("Summary: %.*s\n%s", len, summary, rest);
	free(rest);
	return description;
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
read_reply(struct fz_decision *decision, const char *text)
{
	jv reply = object_in(text);
	const char *word = fz_json_string(reply, "duplicate"),
		   *quoted = fz_json_string(reply, "of");
	double number = fz_json_number(reply, "of", 0);
	char *end;

	if (quoted && (number = strtod(quoted, &end), *end))
		number = 0;
	for (size_t i = 0; i < decision->nearest.len; i++)
		if (number == (double)(i + 1))
			decision->match = decision->nearest.at[i].seen;
	if (word && !strcasecmp(word, fz_ruling_names[FZ_NO])) {
		decision->answer = FZ_NO;
		decision->match = NULL;
	} else if (word && !strcasecmp(word, fz_ruling_names[FZ_YES]) && decision->match) {
		fz_merge(decision, decision->match, decision->by);
	}
	jv_free(reply);
}

static void
on_reply(const struct fz_reply *reply, void *data)
{
	struct question *question = data;
	struct fz_decision *decision = &question->finding->decision;

	decision->answer = FZ_UNSURE;
	decision->by = fz_model_name(judge_model);
	if (reply->error)
		fz_record_fail(decision->record, "%s", reply->error);
	else
		read_reply(decision, reply->text);
	question->finding->settled = true;
	question->finding = NULL;
	after_answer();
}

static void
ask(struct finding *finding)
{
	const struct fz_decision *decision = &finding->decision;
	struct question *question = FZ_NEW(struct question, decision->own, finding);
	struct fz_buf earlier = { 0 };
	jv schema = jv_parse(schema_text);

	for (size_t i = 0; i < decision->nearest.len; i++)
		fz_buf_printf(&earlier, "%s<earlier number=\"%zu\">\n%s\n</earlier>",
		              i ? "\n\n" : "", i + 1, decision->nearest.at[i].seen->description);

	char *prompt = fz_render(&prompt_dedup, fz_pack("{earlier: %t, finding: %s}", earlier.data,
	                                                decision->own->description));
	struct fz_call call = {
		.prompt = prompt,
		.schema = &schema,
		.max_tokens = REPLY_TOKENS,
		.topic = fz_get(decision->record, "topic"),
	};

	question->seen->undecided = true;
	FZ_PUSH(questions, question);
	fz_ask(judge_model, &call, on_reply, question);
	free(prompt);
	jv_free(schema);
}

static void
apply_oldest_answer(void)
{
	const struct question *oldest = questions.at[applied++];

	while (oldest->finding)
		fz_model_step(judge_model, -1);
	oldest->seen->undecided = false;
}

void
judge(struct fz_dedup *dedup, struct finding *finding, void (*answered)(void))
{
	size_t jobs = *fz_option_named(fz_model_options, "jobs")->to.integer;
	struct fz_decision *decision = &finding->decision;

	after_answer = answered;
	if (questions.len - applied == jobs)
		apply_oldest_answer();
	fz_find_nearest(dedup, decision);
	while (decision->nearest.len > FZ_NEAREST + MOST_UNDECIDED_SHOWN) {
		apply_oldest_answer();
		fz_find_nearest(dedup, decision);
	}
	if (decision->nearest.len && *decision->own->description)
		ask(finding);
	else
		finding->settled = true;
}
