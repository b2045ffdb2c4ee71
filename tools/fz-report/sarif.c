/* The report as SARIF 2.1.0, with all that GitHub's code scanning needs to show a result. */
#include "report.h"

#include <ctype.h>
#include <math.h>

static const struct rule {
	const char *id, *level, *description;
} rules[FZ_NO_VERDICT + 1] = {
	[FZ_CRASH] = { "crash", "error", "The target crashed" },
	[FZ_HANG] = { "hang", "warning", "The target ran past its time limit" },
	[FZ_OOM] = { "oom", "warning", "The target ran past its memory limit" },
	[FZ_MISMATCH] = { "mismatch", "error", "Commands that should agree gave different output" },
	[FZ_VIOLATION] = { "violation", "error", "A stated property did not hold" },
	[FZ_CLAIM] = { "claim", "note", "A model reported a bug that no oracle confirmed" },
	[FZ_NO_VERDICT] = { "report", "note", "A report with no verdict" },
};

static void
add_rules(void)
{
	for (int verdict = FZ_CRASH; verdict <= FZ_NO_VERDICT; verdict++) {
		const struct rule *rule = &rules[verdict];

		put("%s{\"id\":\"%s\",\"shortDescription\":{\"text\":\"%s\"},"
		    "\"fullDescription\":{\"text\":\"%s.\"},"
		    "\"help\":{\"text\":\"Each result holds what was found; see fz-report(1).\"}}",
		    verdict > FZ_CRASH ? ",\n" : "", rule->id, rule->description,
		    rule->description);
	}
}

/* Square brackets make links, braces make placeholders, and some viewers see Markdown in all. */
static const char *const escapes[][2] = {
	{ "\\", "\\\\" }, { "[", "\\[" },    { "]", "\\]" },    { "{", "{{" },
	{ "}", "}}" },    { "<", "\uff1c" }, { "@", "\uff20" },
};

static void
add_message(const struct shown *shown)
{
	struct fz_issue issue = issue_of(shown);
	struct fz_buf text = { 0 }, markdown = { 0 };

	fz_buf_puts(&text, issue.title);
	for (size_t i = 0; i < FZ_COUNT(escapes); i++)
		fz_buf_replace(&text, escapes[i][0], escapes[i][1]);
	fz_buf_issue(&markdown, &issue);
	put(",\"message\":{\"text\":%s,\"markdown\":%s}", quoted(text.data), quoted(markdown.data));
	fz_buf_free(&text);
	fz_buf_free(&markdown);
	fz_issue_free(&issue);
}

/* A result without a location is hidden, so the reproducer stands in for one, written or not. */
static const char *
path_of(const struct shown *shown)
{
	const char *given = fz_get(shown->record, "location.path");
	const char *stem = shown->entry->reproducer ? shown->entry->reproducer : name_of(shown);

	if (given && *given)
		return given;
	if (!fz_has_program(shown->record))
		return temporary(fz_format("%s.md", stem));
	return temporary(fz_format("%s/%s", stem, temporary(fz_program_file(shown->record))));
}

static void
add_location(const struct fz_record *record, const char *path)
{
	int line = (int)fmin(fmax(fz_json_number(record->json, "location.line", 1), 1), INT32_MAX);

	put(",\"locations\":[{\"physicalLocation\":{\"artifactLocation\":{\"uri\":\"%s",
	    *path == '/' ? "file://" : "");
	for (const unsigned char *c = (const unsigned char *)path; *c; c++)
		put(isalnum(*c) || strchr("/-._", *c) ? "%c" : "%%%02X", *c);
	put("\"},\"region\":{\"startLine\":%d,\"startColumn\":1,\"endLine\":%d,\"endColumn\":1}}}]",
	    line, line);
}

static void
add_result(const struct shown *shown)
{
	const struct fz_bug *bug = shown->bug;

	put("{\"ruleId\":\"%s\",\"level\":\"%s\",\"occurrenceCount\":%zu,"
	    "\"partialFingerprints\":{\"primaryLocationLineHash\":\"%s\"}",
	    rules[bug->verdict].id, rules[bug->verdict].level, bug->count,
	    shown->entry->alert.text);
	add_message(shown);
	add_location(shown->record, path_of(shown));
	if (!fz_bug_is_open(bug))
		put(",\"suppressions\":[{\"kind\":\"external\",\"justification\":\"%s\"}]",
		    fz_why_not_open(bug));
	put("}");
}

void
print_sarif(void)
{
	/* GitHub ignores suppressions, so only --all brings those in. */
	size_t wanted = report.all ? report.entries.len : report.funnel.open;

	put("{\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\","
	    "\"version\":\"2.1.0\",\"runs\":[{\"tool\":{\"driver\":{\"name\":\"fz\","
	    "\"version\":\"" FZ_VERSION "\",\"rules\":[\n");
	add_rules();
	put("]}},\"results\":[");
	show_bugs(FZ_MIN(wanted, report.shown), 0, add_result, ",");
	put("]}]}");
	if (wanted > report.shown)
		fz_notice("the SARIF has the first %zu of %zu bugs; --limit sets how many",
		          report.shown, wanted);
}
