#include "folder.h"

static void
verdicts_choose_what_is_merged(void)
{
	const char *all = "{'verdict':'ok','id':18446744073709551615}\n{'verdict':'rejected'}\n"
			  "{'verdict':'skipped'}\n{'verdict':'crash'}\n{'verdict':'claim'}\n{}\n";

	put("stdin", all);
	PRINTS(only, "{'verdict':'ok','id':18446744073709551615}\n{'verdict':'rejected'}\n",
	       "clean");
	put("stdin", all);
	PRINTS(only, "{'verdict':'crash'}\n{'verdict':'claim'}\n", "findings");
}

static void
a_host_keeps_few_findings_of_one_signature(void)
{
	put("findings",
	    "{'run':{'signature':'a'}}\n{'run':{'signature':'b'}}\n{'run':{'signature':'a'}}\n{}\n");
	PRINTS(signatures, "{'a':2,'b':1}\n", "findings");
	put("seen", "{'a':2,'b':1}");
	put("stdin", "{'run':{'signature':'a'}}\n{'run':{'signature':'b'},'id':1}\n"
	             "{'run':{'signature':'b'},'id':2}\n{'run':{'signature':'c'}}\n");
	PRINTS(limit_findings,
	       "findings:{'run':{'signature':'b'},'id':1}\nfindings:{'run':{'signature':'c'}}\n",
	       "seen", "2");
}

static const char *
numbers(int from, int to)
{
	struct fz_buf lines = { 0 };

	while (from < to)
		fz_buf_printf(&lines, "{'n':%d}\n", from++);
	return fz_lasting(lines.data);
}

static void
only_coverage_lets_the_corpus_grow(void)
{
	put("old", "{'n':0}\n\n{'n':1}");
	put("new", numbers(2, 5001));
	PRINTS(next_corpus, numbers(1, 5001), "old", "new");
	put("new", numbers(2, 6000));
	PRINTS(next_corpus, numbers(1000, 6000), "old", "new");
	set_variable("cover", "yes");
	PRINTS(next_corpus, numbers(0, 6000), "old", "new");
}

static void
each_program_counts_once(void)
{
	set_variable("n", "1");
	set_variable("PARALLEL_SSHLOGIN", "far");
	put("stdin", "{'id':1}\n");
	put("totals", "{'programs':1}\n{'programs':40}\n");
	PRINTS(shard_results,
	       "corpus:{'id':1}\nstats:{'programs':40,'seed':42949672951,'host':'far'}\n",
	       "42949672951", "totals");

	put("stats.ndjson", "{'programs':3,'round':0}");
	put("round/ran",
	    "{'verdict':'ok','run':{'ms':250}}\n{'verdict':'skipped'}\n{'text':'x'}\n");
	put("stdin", "{'programs':40,'edges':8}\n");
	put("round/merged", "{'programs':1,'edges':5}\n{'programs':2,'edges':9}\n");
	put("round/next/stats.ndjson", output_of(next_stats, NULL));
	CHECK(strstr(text_of("stdout"),
	             "'seconds':0.25,'programs':1,'verdicts':{'ok':1},'round':1}\n"));

	put("rounds.ndjson", "{'round':0,'programs':3}\n");
	put("ledger", "{'usd':0.5}\n{'usd':0.0126}\n");
	put("stdin", "{'unique':2}");
	put("rounds.ndjson", output_of(next_rounds, NULL));
	struct progress progress = read_progress();
	CHECK(progress.rounds == 2 && !progress.idle);
	CHECK(!strcmp(variable("so_far"), "programs 44, edges 9, new bugs 2, $0.513"));
}

int
main(void)
{
	enter_folder();
	verdicts_choose_what_is_merged();
	a_host_keeps_few_findings_of_one_signature();
	only_coverage_lets_the_corpus_grow();
	each_program_counts_once();
}
