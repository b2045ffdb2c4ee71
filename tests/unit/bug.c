/* lib/bug: examples of its rules, and what must hold of any findings. */
#include "bug/bug.h"
#include "bug/dedup.h"
#include "check.h"

enum { ROUNDS = 200, FINDINGS = 24, SIGNATURES = 5 };

/* Single quotes stand for double ones. Takes the text. */
static struct fz_record *
parse(char *text)
{
	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';
	struct fz_record *record = fz_record_parse(text, strlen(text), NULL);
	CHECK(record);
	free(text);
	return record;
}

static const struct fz_bug *
add(struct fz_bugs *bugs, const char *text)
{
	struct fz_record *record = parse(fz_format("%s", text));
	const struct fz_bug *bug = fz_bugs_add(bugs, record);

	fz_record_free(record);
	return bug;
}

/* Issues, reproducers and SARIF alerts carry these, as release 0.1.0 gave them. */
static void
fingerprints_never_change(void)
{
	static const char *const cases[][2] = {
		{ "{'id':1,'verdict':'crash','run':{'signature':'SIGSEGV in f'}}",
		  "b8ecec656cf16e0283c232d9e5e6fe69" },
		{ "{'id':'b','run':{'signature':'SIGSEGV in f'},'dedup':{'duplicate':'no'}}",
		  "0845d0cde735fe122f259f80005a6b85" },
		{ "{'id':9007199254740993,'verdict':'hang','run':{'signature':'hang'}}",
		  "ed8901311ab9353f843b5077b6de6a59" },
		{ "{'id':4,'code':'x','stdin':'y','files':{'a':'z'},'title':'t','text':'u'}",
		  "553857f92071f51ef1d7007125e71b9e" },
		{ "{'id':5}", "dcb26345bc090f4a342633ef62921895" },
	};
	struct fz_bugs bugs = { 0 };

	for (size_t i = 0; i < FZ_COUNT(cases); i++)
		CHECK(!strcmp(add(&bugs, cases[i][0])->fingerprint.text, cases[i][1]));
	fz_bugs_free(&bugs);
}

static void
a_symptom_only_relates_bugs(void)
{
	struct fz_bugs bugs = { 0 };
	const char *hang = "{'id':1,'code':'p','verdict':'hang','run':{'signature':'hang'}}";
	const struct fz_bug *first = add(&bugs, hang);
	const struct fz_bug *other =
		add(&bugs, "{'id':2,'code':'q','verdict':'hang','run':{'signature':'hang'}}");

	CHECK(other != first && other->like == first && !first->like);
	CHECK(add(&bugs, hang) == first && first->count == 2);
	CHECK(!add(&bugs, "{'id':3,'verdict':'ok'}"));
	fz_bugs_free(&bugs);
}

static void
bugs_are_ranked(void)
{
	static const char *const best_first[] = {
		"{'id':1,'verdict':'hang','review':'good'}",
		"{'id':2,'verdict':'hang','run':{'flaky':false}}",
		"{'id':3,'verdict':'crash'}",
		"{'id':4,'verdict':'hang'}",
		"{'id':5,'verdict':'crash','review':'bad'}",
		"{'id':6,'verdict':'crash','dedup':{'duplicate':'yes','of':1,'known':{}}}",
	};
	struct fz_bugs bugs = { 0 };
	const struct fz_bug *worse = NULL;

	for (size_t i = FZ_COUNT(best_first); i--;) {
		const struct fz_bug *bug = add(&bugs, best_first[i]);

		CHECK(!worse ||
		      (fz_compare_bugs(bug, worse) < 0 && fz_compare_bugs(worse, bug) > 0));
		CHECK(fz_bug_is_open(bug) == (i < 4));
		worse = bug;
	}
	fz_bugs_free(&bugs);
}

/* Few programs, vectors and signatures, so that every kind of evidence meets every other. */
static struct fz_record *
random_finding(struct fz_random *random, size_t id)
{
	size_t signature = fz_below(random, SIGNATURES + 2), program = fz_below(random, 8);
	size_t slope = fz_below(random, 12);

	return parse(fz_format("{'id':%zu,'verdict':'crash','code':'p%zu','embedding':[6,%zu],"
	                       "'run':{'signature':'%.*s'}}",
	                       id, program, slope, signature > SIGNATURES ? 0 : (int)signature,
	                       "fffff"));
}

static void
rule_on(struct fz_record **findings, size_t batch)
{
	static struct fz_dedup all[2 * ROUNDS]; /* they last until the program ends */
	static size_t used;
	struct fz_dedup *dedup = &all[used++];
	struct fz_decision decisions[FINDINGS];

	*dedup = (struct fz_dedup){ .trust.programs = true, .threshold = 0.99, .judge = "builtin" };
	for (size_t start = 0; start < FINDINGS; start += batch) {
		for (size_t i = start; i < start + batch; i++) {
			decisions[i] = (struct fz_decision){ .record = findings[i] };
			fz_admit(dedup, &decisions[i]);
		}
		for (size_t i = start; i < start + batch; i++) {
			CHECK(fz_decide(dedup, &decisions[i]));
			fz_write_ruling(dedup, &decisions[i]);
		}
	}
}

/* With or without rulings, and in either order, two crashes are one bug if they have one signature.
 */
static void
check_groups(struct fz_record **findings, bool backwards)
{
	const struct fz_bug *bug_of[FINDINGS];
	struct fz_bugs bugs = { 0 };

	for (size_t step = 0; step < FINDINGS; step++) {
		size_t i = backwards ? FINDINGS - 1 - step : step;

		bug_of[i] = fz_bugs_add(&bugs, findings[i]);
	}
	for (size_t i = 0; i < FINDINGS; i++) {
		const char *signature = fz_signature(findings[i]);

		CHECK(fz_bug_is_open(bug_of[i]));
		for (size_t j = 0; signature && j < i; j++)
			if (fz_signature(findings[j]))
				CHECK((bug_of[i] == bug_of[j]) ==
				      !strcmp(signature, fz_signature(findings[j])));
	}
	fz_bugs_free(&bugs);
}

static void
no_bug_is_lost_or_split(uint64_t seed)
{
	struct fz_record *plain[FINDINGS], *singly[FINDINGS], *together[FINDINGS];
	struct fz_random random = { seed };

	for (size_t i = 0; i < FINDINGS; i++) {
		plain[i] = random_finding(&random, i);
		singly[i] = parse(fz_format("%s", plain[i]->line.data));
		together[i] = parse(fz_format("%s", plain[i]->line.data));
	}
	rule_on(singly, 1);
	rule_on(together, FINDINGS);
	for (size_t i = 0; i < FINDINGS; i++)
		CHECK(!strcmp(singly[i]->line.data, together[i]->line.data));
	check_groups(plain, false);
	check_groups(singly, false);
	check_groups(together, true);
	for (size_t i = 0; i < FINDINGS; i++) {
		fz_record_free(plain[i]);
		fz_record_free(singly[i]);
		fz_record_free(together[i]);
	}
}

int
main(void)
{
	fingerprints_never_change();
	a_symptom_only_relates_bugs();
	bugs_are_ranked();
	for (uint64_t seed = 0; seed < ROUNDS; seed++)
		no_bug_is_lost_or_split(seed);
	return fz_finish();
}
