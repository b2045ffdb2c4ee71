/* A bug as an issue: in its tracker's form or a plain one, for anyone to read. */
#include "report/tracker.h"

#include "syntax/syntax.h"

/* GitHub refuses a body or a comment of over 65,536 characters, and a title of over 256. */
enum { MOST_BYTES = 65000, TITLE_BYTES = 240, FIRST_LINES = 240, FEWEST_LINES = 15 };
enum { LONGEST_COMMAND = 60000, SIGNATURE_BYTES = 2000 };

/* Issues are matched by the fingerprints and signatures that they quote. */
static void
add_origin(struct fz_buf *body, const struct fz_record *finding, const char *fingerprint,
           bool with_signature)
{
	fz_buf_printf(body, "Found by fuzzing with fz; fingerprint `%s`.", fingerprint);
	if (!with_signature || !fz_signature(finding))
		return;
	char *line = fz_one_line(fz_signature(finding), SIGNATURE_BYTES);

	fz_buf_puts(body, " Its signature:\n\n");
	fz_buf_code_block(body, &(struct fz_part){ FZ_CODE, .text = line });
	free(line);
}

static void
add_body(struct fz_buf *body, const struct fz_record *finding, const struct fz_view *view, jv facts,
         const char *fingerprint)
{
	jv form = fz_form_of(finding);
	struct fz_buf origin = { 0 };

	add_origin(&origin, finding, fingerprint, fz_json_has(form, "body"));
	if (fz_json_has(form, "body")) {
		fz_buf_filled(body, form, "body", "\n\n", facts, view);
		fz_buf_printf(body, "\n\n%s\n", origin.data);
	} else {
		fz_buf_view_markdown(body, view, origin.data);
	}
	fz_buf_free(&origin);
}

/* The command holds the whole program, so the other parts shrink first. Then the last ones go. */
static char *
body_that_fits(const struct fz_record *finding, jv facts, struct fz_issue_settings settings)
{
	struct fz_view_settings sizes = { settings.count, FIRST_LINES, LONGEST_COMMAND,
		                          .public = true };
	struct fz_view view = fz_view(finding, sizes);
	struct fz_buf body = { 0 };

	for (;; fz_buf_cut(&body, 0)) {
		add_body(&body, finding, &view, facts, settings.fingerprint);
		if (body.len <= MOST_BYTES || !view.parts.len)
			break;
		if (sizes.lines == FEWEST_LINES && !sizes.longest_command) {
			fz_part_free(&view.parts.at[--view.parts.len]);
			continue;
		}
		if ((sizes.lines /= 2) < FEWEST_LINES)
			sizes.lines = FIRST_LINES, sizes.longest_command = 0;
		fz_view_free(&view);
		view = fz_view(finding, sizes);
	}
	fz_view_free(&view);
	return body.data;
}

struct fz_issue
fz_issue(const struct fz_record *finding, struct fz_issue_settings settings)
{
	struct fz_record *public = fz_public_record(finding);
	jv form = fz_form_of(public), facts = fz_facts_of(public, form);
	char *whole = fz_json_has(form, "") ? fz_form_title(public, form) : fz_title(public);
	struct fz_buf title = { 0 };

	/* A title has no code spans, and a mention there would notify someone. */
	fz_buf_add(&title, whole, fz_utf8_prefix(whole, strlen(whole), TITLE_BYTES));
	fz_buf_replace(&title, "@", "\uff20");
	struct fz_issue issue = { title.data, body_that_fits(public, facts, settings),
		                  fz_search_link(public), fz_explorer_link(public),
		                  fz_json_has(form, "body") };

	jv_free(facts);
	free(whole);
	fz_record_free(public);
	return issue;
}

void
fz_issue_free(struct fz_issue *issue)
{
	free(issue->title);
	free(issue->body);
	free(issue->search);
	free(issue->explorer);
}

void
fz_buf_issue(struct fz_buf *buf, const struct fz_issue *issue)
{
	/* The plain body starts with its title. */
	if (issue->in_form) {
		fz_buf_code_span(buf, issue->title);
		fz_buf_puts(buf, "\n\n");
	}
	fz_buf_puts(buf, issue->body);
}

/* A compiler's input is trusted. So it takes a program to compile, and no script that may run it.
 */
static bool
is_compiler(const struct fz_record *finding)
{
	FZ_PATTERN(shell, "(?:\\A|/)(?:ba|da|z)?sh\\z");
	char *file = fz_program_file(finding);
	const struct fz_language *language = fz_language_of_path(file);

	free(file);
	if (!language->name)
		language = fz_language(fz_get(finding, "lang"));
	return language->name && !language->interpreted &&
	       !fz_matches(&shell, fz_span_of(fz_get(finding, "run.command.0")), NULL);
}

bool
fz_may_be_vulnerability(const struct fz_record *finding)
{
	/* Release 0.1.0 kept only the signature. */
	const char *failure = fz_json_or(finding->json, "run.failure", fz_signature(finding));
	struct fz_record bare = { .json = fz_pack("{run: {failure: %s}}", failure) };
	bool fault = fz_verdict_of(finding) == FZ_CRASH && fz_is_memory_fault(&bare);

	jv_free(bare.json);
	return fault && !strstr(failure, "internal compiler error") && !is_compiler(finding);
}

const char *
fz_security_policy(const struct fz_record *finding)
{
	return fz_json_string(fz_form_of(finding), "security");
}
