/* Counting each program once: a host's totals, and stats.ndjson and rounds.ndjson after a round. */
#include "campaign.h"

#include <math.h>
#include <time.h>

/* shard-results SEED STATS: the host's last totals, and the new corpus from stdin. */
void
shard_results(char **args)
{
	const char *last = NULL;

	FZ_EACH_RECORD (kept, "-")
		printf("corpus:%s\n", kept->line.data);
	FZ_EACH_RECORD (totals, args[1]) {
		fz_set(totals, "seed", jv_number(strtod(args[0], NULL)));
		fz_set_text(totals, "host", fz_getenv_or("PARALLEL_SSHLOGIN", ":"));
		last = FZ_TEXT("stats:%s", totals->line.data);
	}
	if (last)
		puts(last);
}

/* As fz-run --stats would have counted the history, or what the model wrote. */
static void
print_stats_of_written(void)
{
	jv verdicts = jv_object();
	double programs = 0, ms = 0;

	FZ_EACH_RECORD (record, in_folder("round/ran")) {
		if (!fz_get(record, "verdict") || fz_verdict_of(record) == FZ_SKIPPED)
			continue;
		count_key(&verdicts, fz_get(record, "verdict"));
		ms += fz_json_number(record->json, "run.ms", 0);
		programs++;
	}
	if (programs > 0)
		printf("{\"process\":\"round %s\",\"time\":%jd,\"seconds\":%.15g,\"programs\":%.0f,"
		       "\"verdicts\":%s,\"round\":%s}\n",
		       variable("n"), (intmax_t)time(NULL), ms / 1000, programs,
		       fz_dumped(verdicts)->data, variable("n"));
	jv_free(verdicts);
}

/* stats: adds lines for what was written, each host's totals on stdin, and the merged map. */
void
next_stats(char **args)
{
	const char *last = NULL;

	(void)args;
	print_lines(in_folder("stats.ndjson"), 0);
	print_stats_of_written();
	FZ_EACH_RECORD (totals, "-") {
		fz_set_raw(totals, "round", variable("n"));
		puts(totals->line.data);
	}
	FZ_EACH_RECORD (totals, in_folder("round/merged")) { /* its programs have been counted */
		fz_set_raw(totals, "programs", "0");
		fz_set_raw(totals, "verdicts", "{}");
		fz_remove(totals, "signatures");
		fz_set_raw(totals, "round", variable("n"));
		last = FZ_TEXT("%s", totals->line.data);
	}
	if (last)
		puts(last);
}

/* rounds: adds the round's line, given fz-report's JSON on stdin. */
void
next_rounds(char **args)
{
	jv report = fz_load_json("/dev/stdin");
	double programs = 0, edges = NAN, usd = 0;

	(void)args;
	print_lines(in_folder("rounds.ndjson"), 0);
	FZ_EACH_RECORD (totals, in_folder("round/next/stats.ndjson")) {
		programs += fz_json_number(totals->json, "programs", 0);
		edges = fmax(edges, fz_json_number(totals->json, "edges", NAN));
	}
	FZ_EACH_RECORD (call, variable("FZ_LEDGER"))
		usd += fz_json_number(call->json, "usd", 0);
	printf("{\"round\":%s,\"elapsed\":%.0f,\"programs\":%.0f,\"edges\":%s,\"bugs\":%.0f,\"usd\":%.15g}\n",
	       variable("n"), elapsed(), programs, isnan(edges) ? "null" : FZ_TEXT("%.0f", edges),
	       fz_json_number(report, "unique", 0), usd);
	jv_free(report);
}
