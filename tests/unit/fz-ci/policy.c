/* Which cases fz-ci runs, saves and remembers. Records are written here with ' for ". */
#include "../../../tools/fz-ci/ci.h"
#include "../check.h"

static struct project projects[8], *project = projects;
static record_list everything;

static struct fz_record *
record(const char *members)
{
	FZ_PATTERN(quote, "'");

	FZ_PUSH(everything, record_of(jv_parse(FZ_TEXT("{%s}", replaced(members, &quote, "\"")))));
	CHECK(everything.at[everything.len - 1]);
	return everything.at[everything.len - 1];
}

/* A new project with the tests t and u, and the saved case "old" of t. */
static void
start(const char *const *known)
{
	struct fz_record *listing[] = { record("'id':'t','test':{'path':'t.py','line':3}"),
		                        record("'topic':'t','code':'old'"),
		                        record("'id':'u','test':{'path':'u.py','line':9}") };

	(++project)->prefix = "shop/";
	for (; known && *known; known++)
		FZ_PUSH(project->known, record(*known));
	add_listing(project, (record_list){ listing, FZ_COUNT(listing), 0 });
}

static struct fz_record *
ran(const char *topic, const char *code, const char *verdict, const char *more)
{
	struct fz_record *result =
		record(FZ_TEXT("'id':'%s','topic':'%s','code':'%s','verdict':'%s'%s", code, topic,
	                       code, verdict, more));

	add_result(project, result);
	return result;
}

static void
failed(const char *code, const char *verdict, const char *bug, const char *more)
{
	ran("t", code, verdict,
	    FZ_TEXT(",'run':{'signature':'%s','stderr':'fz-signature: x'}%s", bug, more));
}

static bool
has_fields(record_list records, const char *path, const char *expected)
{
	const char *all = "";

	for (size_t i = 0; i < records.len; i++)
		all = FZ_TEXT("%s%s%s", all, i ? " " : "", field(records.at[i], path));
	if (strcmp(all, expected) != 0)
		fz_notice("got: %s", all);
	return !strcmp(all, expected);
}

static bool
saves(size_t keep, const char *expected)
{
	static record_list due;

	due.len = 0;
	cases_to_save(&project->tests.at[0], keep, &due);
	return has_fields(due, "code", expected);
}

static void
known_bugs_are_retried_once(void)
{
	start((const char *[]){ "'topic':'t','case':'old'", "'topic':'u','case':'hangs'",
	                        "'topic':'gone','case':'other'", "'topic':'t'", "'case':'x'",
	                        NULL });
	CHECK(project->listed == 2);
	CHECK(has_fields(project->cases, "code", "old hangs"));
	CHECK(has_fields(project->cases, "topic", "t u"));
	CHECK(fz_json_true(project->cases.at[0]->json, "saved"));
	CHECK(fz_json_true(project->cases.at[1]->json, "once_failed"));
}

static void
only_the_adapter_names_a_bug(void)
{
	static const char named[] = ",'run':{'signature':'E in f','expect':'x','env':{},"
				    "'stderr':'a fz-signature: b\\nfz-signature: E in f\\nc\\n'}";

	start(NULL);
	struct fz_record *result = ran("u", "a", "violation", named);
	CHECK(!strcmp(field(result, "run.signature"), "E in f"));
	CHECK(!strcmp(field(result, "run.stderr"), "a fz-signature: b\nc\n"));
	CHECK(!strcmp(field(result, "location.path"), "shop/u.py"));
	CHECK(fz_json_number(result->json, "location.line", 0) == 9);
	CHECK(!fz_json_has(result->json, "run.expect") && !fz_json_has(result->json, "run.env"));
	CHECK(!strcmp(field(ran("u", "b", "hang", named), "run.signature"), "E in u"));
	result = ran("t", "c", "crash", ",'run':{'signature':'SIGSEGV'}");
	CHECK(!strcmp(field(result, "run.signature"), "SIGSEGV in t"));
	CHECK(!fz_json_has(ran("t", "d", "ok", "")->json, "location"));
}

static void
each_bug_is_saved_once_and_only_if_it_replays(void)
{
	start(NULL);
	failed("long", "violation", "A", "");
	failed("a", "violation", "A", "");
	failed("z", "violation", "A", "");
	failed("b", "violation", "B", "");
	failed("old", "violation", "B", ",'saved':true");
	failed("hang", "hang", "C", "");
	failed("crash", "crash", "D", "");
	failed("oom", "oom", "E", "");
	ran("t", "flaky", "violation", ",'run':{'signature':'F','flaky':true}");
	CHECK(saves(0, "a"));
	CHECK(saves(99, "a"));
}

static void
keep_limits_only_the_free_inputs(void)
{
	start(NULL);
	ran("t", "old", "ok", ",'saved':true");
	ran("t", "free", "ok", ",'gen':{'model':'builtin'}");
	ran("t", "invalid", "rejected", ",'gen':{'model':'local:m'},'run':{'exit':3}");
	ran("t", "paid", "ok", ",'gen':{'model':'local:m'}");
	ran("t", "fixed", "ok", ",'once_failed':true");
	ran("t", "more", "ok", "");
	ran("u", "other", "ok", "");
	failed("bad", "violation", "A", "");
	CHECK(saves(0, "bad paid fixed"));
	CHECK(saves(4, "bad paid fixed"));
	CHECK(saves(5, "bad paid fixed free"));
	CHECK(saves(99, "bad paid fixed free more"));
}

static void
a_bug_is_known_until_its_test_runs_without_it(void)
{
	static record_list known;

	start((const char *[]){ "'id':'z','topic':'unlisted','case':'kept'",
	                        "'id':'y','topic':'u','case':'fixed'", NULL });
	failed("b", "violation", "B", "");
	failed("again", "violation", "B", ",'once_failed':true");
	failed("long", "hang", "A", "");
	failed("c", "hang", "A", "");
	ran("u", "fixed", "ok", ",'once_failed':true");
	still_known(project, &known);
	CHECK(has_fields(known, "case", "again c kept"));
	CHECK(!strcmp(known.at[1]->line.data,
	              record("'id':'c','topic':'t','verdict':'hang','run':{'signature':'A in t'},"
	                     "'case':'c'")
	                      ->line.data));
}

static void
every_case_is_counted_once(void)
{
	static struct tally counts;

	start(NULL);
	ran("t", "a", "ok", "");
	failed("b", "crash", "A", "");
	ran("t", "c", "rejected", ",'run':{'exit':3}");
	ran("t", "d", "rejected", ",'run':{'exit':2}");
	add_result(project, record("'topic':'t','error':{'message':'no verdict'}"));
	ran("u", "e", "rejected", ",'run':{'exit':4}");
	ran("unlisted", "f", "ok", "");
	tally(project, &counts);
	CHECK(!strcmp(counts.text.data,
	              "\nt: 1 passed, 1 failed, 1 invalid, 2 not run\nu: 0 passed, 1 skipped"));
	CHECK(strstr(counts.table.data,
	             "\n| `t` | 1 | 1 | 1 | 0 | 2 | 0 | 0 |\n| `u` | 0 | 0 | 0 | 1 | 0 | 0 | 0 |"));
	CHECK(!strcmp(counts.records.at[0]->line.data,
	              record("'test':'t','cases':5,'passed':1,'failed':1,'invalid':1,'skipped':0,"
	                     "'not_run':2,'doubtful':0,'searched':0,'problem':null")
	                      ->line.data));
}

static void
a_doubt_shows_once_and_only_while_it_is_open(void)
{
	static record_list doubts, dismissed, known;
	static const char form[] = ",'doubt':'odd','run':{'exit':1,'signature':'%s',"
				   "'stderr':'fz-signature: x'}";

	start(NULL);
	ran("t", "long", "violation", FZ_TEXT(form, "A"));
	ran("t", "a", "violation", FZ_TEXT(form, "A"));
	ran("t", "b", "violation", FZ_TEXT(form, "B"));
	failed("sound", "violation", "B", "");
	ran("t", "crash", "crash", FZ_TEXT(form, "C"));
	CHECK(project->tests.at[0].counts[DOUBTFUL] == 3);
	CHECK(saves(99, "sound"));
	still_known(project, &known);
	CHECK(has_fields(known, "case", "crash sound"));
	open_doubts(project, dismissed, &doubts);
	CHECK(has_fields(doubts, "code", "a"));
	choose_doubts(&doubts, (fz_strings){ (char *[]){ "all" }, 1, 1 }, &dismissed);
	open_doubts(project, dismissed, &doubts);
	CHECK(dismissed.len == 1 && !doubts.len);
}

int
main(void)
{
	known_bugs_are_retried_once();
	only_the_adapter_names_a_bug();
	each_bug_is_saved_once_and_only_if_it_replays();
	keep_limits_only_the_free_inputs();
	a_bug_is_known_until_its_test_runs_without_it();
	every_case_is_counted_once();
	a_doubt_shows_once_and_only_while_it_is_open();
	return fz_finish();
}
