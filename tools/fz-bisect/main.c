/* fz-bisect: find the version or the commit that brought each bug. */
#include "bisect.h"

#include "bug/bug.h"

static void
check_options(bool against)
{
	if (!against && !history.repository)
		fz_die("give other builds with --against COMMAND, or a repository with --git REPO");
	if (history.repository && !(history.good && history.build && history.binary))
		fz_die("--git needs --good REV, --build COMMAND and --binary PATH");
	if (!history.repository && (history.good || history.build || history.binary ||
	                            history.folder || fz_option_given("bad")))
		fz_die("--good, --bad, --build, --binary and --work need --git REPO");
	if (history.binary && (*history.binary == '/' || !*history.binary))
		fz_die("--binary %s: expected a path from the top of the tree", history.binary);
}

/* In `--against a b`, b is a build and no file of records. */
static void
take_builds(char **files, fz_strings *against)
{
	char **kept = files;

	for (; *files; files++) {
		if (against->len && strcmp(*files, "-") != 0 && fz_is_compiler(*files) &&
		    !strstr(*files, "json"))
			FZ_PUSH(*against, *files);
		else
			*kept++ = *files;
	}
	*kept = NULL;
}

static finding_list
read_findings(const struct fz_grouped *input, bool against)
{
	finding_list findings = { 0 };

	for (size_t i = 0; i < input->bug_of.len; i++) {
		if (!input->bug_of.at[i])
			continue;
		struct finding finding = { fz_spool_record(&input->records, i), NULL };

		/* No oracle stands behind a claim, so nothing would tell good from bad. */
		if (fz_has_program(finding.record) && fz_verdict_of(finding.record) != FZ_CLAIM &&
		    reproduce(&finding) && against)
			try_versions(&finding);
		FZ_PUSH(findings, finding);
	}
	return findings;
}

static void
write_records(const struct fz_grouped *input, const struct finding *next)
{
	for (size_t i = 0; i < input->bug_of.len; i++) {
		if (!input->bug_of.at[i]) {
			fz_pass(fz_spool_record(&input->records, i));
			continue;
		}
		if (next->expected)
			fz_record_free(next->expected);
		fz_write(next++->record);
	}
	fz_flush();
}

int
main(int argc, char **argv)
{
	static fz_strings against;
	static struct fz_grouped input;
	const struct fz_option options[] = {
		FZ_LIST(0, "against", "COMMAND", &against, "try each finding with this build too"),
		FZ_STRING(0, "git", "REPO", &history.repository, "find each first bad commit here"),
		FZ_STRING(0, "good", "REV", &history.good, "a commit from before the bugs"),
		FZ_STRING(0, "bad", "REV", &history.bad, "a commit that has them (HEAD)"),
		FZ_STRING(0, "build", "COMMAND", &history.build, "builds a copy of the tree"),
		FZ_STRING(0, "binary", "PATH", &history.binary,
		          "what that builds, within the tree"),
		FZ_STRING(0, "work", "DIR", &history.folder, "build here, and keep the results"),
		FZ_GROUP(fz_target_options),
		FZ_END,
	};
	const struct fz_usage usage = { "[FILE...] -- COMMAND...",
		                        "Find the version or the commit that brought each bug.",
		                        options, true };
	struct fz_args args = fz_options(argc, argv, &usage);

	check_options(against.len);
	take_builds(args.files, &against);
	open_target(args.command);
	open_versions(&against);
	fz_read_grouped(&input, args.files);
	if (history.repository)
		open_history();
	finding_list findings = read_findings(&input, against.len);

	close_versions();
	if (history.repository)
		find_first_bad(&findings);
	write_records(&input, findings.at);
	if (history.repository)
		close_history();
	close_target();
	free(findings.at);
	return fz_finish();
}
