/* Which records are kept, on a host and in the round. */
#include "campaign.h"

#include "bug/evidence.h"

enum { CORPUS_SAMPLE = 5000 };

/* only findings, or only clean */
void
only(char **args)
{
	bool clean = !strcmp(args[0], "clean");

	FZ_EACH_RECORD (record, "-") {
		enum fz_verdict verdict = fz_verdict_of(record);

		if (clean ? verdict <= FZ_REJECTED : verdict >= FZ_CRASH && verdict < FZ_NO_VERDICT)
			puts(record->line.data);
	}
}

/* former FINDINGS: the first of each crash that release 0.1.0 signed. */
void
former(char **args)
{
	FZ_EACH_RECORD (finding, args[0])
		if (fz_has_former_format(finding) && !fz_ruling_is(finding, FZ_YES))
			puts(finding->line.data);
}

/* all-of FILE...: pass on what a tool made of these files, and fail if it lost any record. */
void
all_of(char **args)
{
	size_t given = 0, got = 0;

	FZ_EACH_RECORD (record, "-") {
		puts(record->line.data);
		got++;
	}
	for (char **path = args; *path; path++)
		given += count_lines(*path);
	if (got < given)
		fz_die("only %zu of %zu records came back from %s", got, given, args[0]);
}

double
count_key(jv *counts, const char *key)
{
	jv before = jv_object_get(jv_copy(*counts), jv_string(key));
	double count = 1 + (jv_get_kind(before) == JV_KIND_NUMBER ? jv_number_value(before) : 0);

	jv_free(before);
	fz_json_set(counts, key, jv_number(count));
	return count;
}

/* signatures FINDINGS: an object with the count of each. */
void
signatures(char **args)
{
	jv seen = jv_object();

	FZ_EACH_RECORD (finding, args[0])
		if (fz_get(finding, "run.signature"))
			count_key(&seen, fz_get(finding, "run.signature"));
	puts(fz_dumped(seen)->data);
	jv_free(seen);
}

/* limit-findings SIGNATURES MOST: one easy crash can come thousands of times. */
void
limit_findings(char **args)
{
	jv seen = fz_load_json(args[0]);
	double most = strtod(args[1], NULL);

	FZ_EACH_RECORD (finding, "-") {
		const char *signature = fz_get(finding, "run.signature");

		if (!signature || count_key(&seen, signature) <= most)
			printf("findings:%s\n", finding->line.data);
	}
	jv_free(seen);
}

/* corpus OLD NEW: without coverage nothing says which records matter, so the latest stay. */
void
next_corpus(char **args)
{
	size_t old = count_lines(args[0]), all = old + count_lines(args[1]);
	size_t dropped = *variable("cover") ? 0 : all - FZ_MIN(all, CORPUS_SAMPLE);

	print_lines(args[0], dropped);
	print_lines(args[1], dropped - FZ_MIN(dropped, old));
}
