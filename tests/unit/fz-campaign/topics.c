#include "folder.h"

static void
topics_come_from_the_history_with_the_commonest_first(void)
{
	set_variable("n", "0");
	put("round/next/history.ndjson",
	    "{'topic':'rare'}\n{'topic':'usual'}\n{'topic':'usual'}\n"
	    "{'topic':' '}\n{'topic':'two\\nlines'}\n{'topic':7}\n{}\n");
	PRINTS(next_topics,
	       "{'topic':'usual','shares':0,'calls':0,'edges':0,'bugs':0,'score':0,'turn':0}\n"
	       "{'topic':'rare','shares':0,'calls':0,'edges':0,'bugs':0,'score':0,'turn':0}\n",
	       NULL);
}

static void
each_gets_one_share_and_then_the_score_decides(void)
{
	put("topics.ndjson", "{'topic':'a','score':0}\n{'topic':'b','score':3}\n{'topic':'c'}\n");
	set_variable("batch", "9");
	PRINTS(plan_shares, "a\nb\nc\nb\nb\nb\na\nb\nc\n", "agent");
	set_variable("source", "--source=src");
	PRINTS(plan_shares, "", "agent");
	PRINTS(plan_shares, "a\nb\nc\nb\nb\nb\na\nb\nc\n", "docs");
	PRINTS(plan_shares, "", "batch");
	put("topics.ndjson", "");
	PRINTS(plan_shares, "", "docs");
}

static void
yields_raise_the_score_and_unused_shares_stay_owed(void)
{
	set_variable("n", "2");
	put("round/ran", "");
	put("topics.ndjson",
	    "{'topic':'a','shares':1,'calls':1,'edges':2,'bugs':0,'score':3,'turn':1,'note':1.0}\n"
	    "{'topic':'b','shares':0,'calls':0,'edges':0,'bugs':0,'score':0,'turn':0}\n");
	put("round/plan", "a\na\na\nb\n");
	put("ledger", "{'tool':'fz-gen','topic':'a'}\n{'tool':'fz-gen','topic':'a'}\n"
	              "{'tool':'fz-agent','topic':'a'}\n{'tool':'fz-summarize','topic':'b'}\n");
	put("round/kept", "{'topic':'a','run':{'new_edges':7}}\n{'run':{'new_edges':9}}\n");
	put("round/judged", "{'topic':'b','dedup':{'duplicate':'no'}}\n"
	                    "{'topic':'b','dedup':{'duplicate':'unsure'}}\n");
	PRINTS(next_topics,
	       "{'topic':'a','shares':3,'calls':3,'edges':9,'bugs':0,'score':4.5,'turn':1.5,'note':1.0}\n"
	       "{'topic':'b','shares':0,'calls':0,'edges':0,'bugs':1,'score':10,'turn':0}\n",
	       NULL);
}

/* So many that comparing each with each would not end. */
static void
every_one_of_very_many_topics_is_scored(void)
{
	enum { MANY = 50000 };
	struct fz_buf lines = { 0 };
	size_t count = 0;

	for (int i = 0; i < MANY; i++)
		fz_buf_printf(&lines, "{'topic':'%d','run':{'new_edges':%d}}\n", i, i);
	put("round/next/history.ndjson", lines.data);
	put("round/kept", lines.data);
	fz_buf_free(&lines);
	set_variable("n", "0");
	put("topics.ndjson", output_of(next_topics, NULL));
	set_variable("n", "1");
	output_of(next_topics, NULL);
	FZ_EACH_RECORD (topic, "stdout") {
		CHECK(fz_json_number(topic->json, "edges", -1) ==
		      strtod(fz_get(topic, "topic"), NULL));
		count++;
	}
	CHECK(count == MANY);
}

int
main(void)
{
	enter_folder();
	topics_come_from_the_history_with_the_commonest_first();
	each_gets_one_share_and_then_the_score_decides();
	yields_raise_the_score_and_unused_shares_stay_owed();
	every_one_of_very_many_topics_is_scored();
}
