/* What a tracker's form can say of a finding, besides the parts of its view. */
#include "report/tracker.h"

#include "bug/builds.h"
#include "core/pattern.h"

#include <ctype.h>

enum { HEADLINE_BYTES = 150, SITE_BYTES = 100, SUBJECT_BYTES = 200, LONGEST_LINK = 8000 };

static const char *
first_function(const struct fz_record *finding, int *depth)
{
	FZ_EACH (frame, finding->json, "run.frames") {
		*depth = frame.index;
		if (frame.text && !strstr(frame.text, "+0x"))
			return frame.text;
	}
	return NULL;
}

/* What failed and where, in a line; then the target's own words, for a form's rules to read. */
static char *
failure_and_log(const struct fz_record *finding)
{
	FZ_PATTERN(offset, " at \\S+\\+0x[0-9a-f]+");
	FZ_PATTERN(placed, "\\bin \\S+, at ");
	const char *failure = fz_get(finding, "run.failure");
	char *start = failure ? fz_one_line(failure, HEADLINE_BYTES) : fz_title(finding);
	struct fz_buf text = { 0 };
	int depth = 0;
	const char *function = first_function(finding, &depth);

	fz_buf_puts(&text, start);
	fz_substitute(&text, &offset, "");
	if (failure && function && !fz_matches(&placed, fz_buf_span(&text), NULL))
		fz_buf_printf(&text, " %s %s", depth ? "under" : "in", function);
	fz_buf_printf(&text, "\n%s", fz_json_or(finding->json, "run.stderr", ""));
	free(start);
	return text.data;
}

char *
fz_form_title(const struct fz_record *finding, jv form)
{
	char *text = failure_and_log(finding), *own = fz_by_rules(form, "headlines", text);
	struct fz_version_range range = fz_range_of(finding);
	struct fz_buf title = { 0 };

	text[strcspn(text, "\n")] = '\0';
	jv facts =
		fz_pack("{headline: %t, regression: %s, after_error: %s}",
	                fz_one_line(own ? own : text, HEADLINE_BYTES), range.failing,
	                fz_json_true(finding->json, "run.after_error") ? "after an error" : NULL);

	fz_buf_filled(&title, form, "title", " ", facts, NULL);
	if (!title.len)
		fz_buf_puts(&title, fz_json_or(facts, "headline", ""));
	fz_range_free(&range);
	jv_free(facts);
	free(text);
	free(own);
	return title.data;
}

char *
fz_search_link(const struct fz_record *finding)
{
	jv form = fz_form_of(finding);
	char *text = failure_and_log(finding), *own = fz_by_rules(form, "sites", text);
	const char *site = own ? own : first_function(finding, &(int){ 0 });
	struct fz_buf link = { 0 }, escaped = { 0 };

	for (size_t i = 0; site && site[i] && i < SITE_BYTES; i++)
		fz_buf_printf(&escaped,
		              isalnum((unsigned char)site[i]) || site[i] == '_' ? "%c" : "%%%02X",
		              (unsigned char)site[i]);
	if (escaped.len && fz_json_string(form, "search")) {
		fz_buf_puts(&link, fz_json_string(form, "search"));
		fz_buf_replace(&link, "{site}", escaped.data);
	}
	fz_buf_free(&escaped);
	free(text);
	free(own);
	return link.data;
}

/* Compiler Explorer names the files and chooses the kind of output. */
static char *
explorer_options(const struct fz_record *finding)
{
	FZ_PATTERN(its_own,
	           "(?<!\\S)(?:-o \\S+|-[Sc]|--emit=\\S+|'?-B\\S*|\\S*@@\\S*)(?: |\\z)| +\\z");
	struct fz_buf options = { 0 };

	FZ_EACH (word, finding->json, "run.command") {
		if (word.index && word.text) {
			fz_buf_shell(&options, word.text);
			fz_buf_putc(&options, ' ');
		}
	}
	fz_buf_puts(&options, "");
	for (int pass = 0; pass < 2; pass++) /* the second takes the last space */
		fz_substitute(&options, &its_own, "");
	return options.data;
}

/* The whole session is in the address, so nothing is sent until it is opened. */
char *
fz_explorer_link(const struct fz_record *finding)
{
	jv explorer = fz_peek(fz_form_of(finding), "explorer");
	struct fz_buf link = { 0 };

	if (!fz_json_string(explorer, "compiler") || !fz_get(finding, "code") ||
	    fz_json_has(finding->json, "files") || fz_json_has(finding->json, "stdin"))
		return NULL;

	jv state =
		fz_pack("{sessions: [{id: %f, language: %s, source: %v, "
	                "compilers: [{id: %s, options: %t}]}]}",
	                1.0, fz_json_string(explorer, "language"), fz_json(finding->json, "code"),
	                fz_json_string(explorer, "compiler"), explorer_options(finding));
	const struct fz_buf *json = fz_dumped(state);

	fz_buf_puts(&link, "https://godbolt.org/clientstate/");
	size_t start = link.len;

	fz_buf_base64(&link, json->data, json->len);
	fz_buf_cut(&link, strcspn(link.data, "="));
	for (char *c = link.data + start; (c = strpbrk(c, "+/"));)
		*c = *c == '+' ? '-' : '_';
	if (link.len > LONGEST_LINK)
		fz_buf_free(&link);
	jv_free(state);
	return link.data;
}

/* A tracker makes a link of a hash that is not in a code span. */
static char *
commit_of(const struct fz_record *finding)
{
	FZ_PATTERN(hash, "\\A[0-9a-f]{7,64}\\z");
	const char *commit = fz_get(finding, "bisect.commit");
	struct fz_buf text = { 0 };

	if (!fz_matches(&hash, fz_span_of(commit), NULL))
		return fz_format("%s", ""); /* lest the part that says why stand in */
	char *subject = fz_one_line(fz_json_or(finding->json, "bisect.subject", ""), SUBJECT_BYTES);

	fz_buf_printf(&text, "%s ", commit);
	fz_buf_code_span(&text, subject);
	free(subject);
	return text.data;
}

static char *
header_of(const struct fz_record *finding)
{
	FZ_PATTERN(include, "^[ \\t]*#[ \\t]*include[ \\t]*[<\"]([\\w./+-]{1,80})");
	struct fz_match match;

	if (!fz_matches(&include, fz_span_of(fz_get(finding, "code")), &match))
		return NULL;
	return fz_format("`%.*s`", (int)match.group[1].len, match.group[1].at);
}

jv
fz_facts_of(const struct fz_record *finding, jv form)
{
	static const char *const expected[FZ_NO_VERDICT + 1] = {
		[FZ_CRASH] = "No crash.",
		[FZ_HANG] = "That it ends.",
		[FZ_OOM] = "That it needs little memory.",
		[FZ_MISMATCH] = "The same output from each command.",
		[FZ_VIOLATION] = "That the stated property holds.",
	};
	struct fz_version_range range = fz_range_of(finding);
	jv facts =
		fz_pack("{range: %s, validity: %t, commit: %t, header: %t, expected: %s, "
	                "search: %t, explorer: %t, security: %s}",
	                range.words, fz_validity(finding), commit_of(finding), header_of(finding),
	                expected[fz_verdict_of(finding)], fz_search_link(finding),
	                fz_explorer_link(finding), fz_json_string(form, "security"));

	fz_range_free(&range);
	return facts;
}
