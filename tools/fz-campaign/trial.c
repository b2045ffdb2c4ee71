/* What became of the starting programs, for a user whose target or tests may be the wrong ones. */
#include "campaign.h"

#include "core/pattern.h"

enum { LEAST_ACCEPTED_PERCENT = 5, ERROR_BYTES = 300 };

struct complaints {
	struct fz_map counts;
	struct fz_buf commonest;
	size_t most;
};

/* Errors that differ only in their place, numbers or quoted names are one. */
static void
count_error(struct complaints *complaints, const struct fz_record *record)
{
	FZ_PATTERN(error, "(?i)^.*error.*");
	FZ_PATTERN(first_line, "\\S.*");
	FZ_PATTERN(particulars, "\\d+|'[^']*'|`[^`]*`|\"[^\"]*\"|‘.*?’");
	char *said = fz_format("%s\n%s\nexit status %.0f, and no message",
	                       fz_json_or(record->json, "run.stderr", ""),
	                       fz_json_or(record->json, "run.stdout", ""),
	                       fz_json_number(record->json, "run.exit", 0));
	struct fz_buf kind = { 0 };
	struct fz_match line;

	if (!fz_matches(&error, fz_span_of(said), &line))
		fz_matches(&first_line, fz_span_of(said), &line);
	size_t len = fz_utf8_prefix(line.group[0].at, line.group[0].len, ERROR_BYTES);

	fz_buf_add(&kind, line.group[0].at, len);
	fz_substitute(&kind, &particulars, "");
	size_t count = ++*fz_map_at(&complaints->counts, fz_buf_text(&kind), kind.len);

	if (count > complaints->most) {
		complaints->most = count;
		fz_buf_cut(&complaints->commonest, 0);
		fz_buf_add(&complaints->commonest, line.group[0].at, len);
	}
	fz_buf_free(&kind);
	free(said);
}

static const char *
counted(size_t count, const char *what)
{
	return count ? FZ_TEXT(", %zu %s", count, what) : "";
}

/* trial RAN: passes on all but the programs that there was no time for, and sums them up. */
void
sum_up_trial(char **args)
{
	static struct complaints complaints;
	size_t verdicts[FZ_NO_VERDICT + 1] = { 0 }, tried = 0, untried = 0, failing = 0;

	FZ_EACH_RECORD (record, args[0]) {
		enum fz_verdict verdict = fz_verdict_of(record);
		bool ran = fz_has_program(record) && !fz_json_has(record->json, "error");

		if (ran && verdict == FZ_NO_VERDICT) {
			untried++;
			continue;
		}
		/* A profile's programs are valid, so this compiler is too old for the feature. */
		if (verdict != FZ_REJECTED || !*variable("profile"))
			puts(record->line.data);
		if (verdict == FZ_REJECTED && fz_json_true(record->json, "should_fail")) {
			failing++;
			continue;
		}
		tried += ran;
		verdicts[FZ_MIN(verdict, FZ_CRASH)] += ran;
		if (ran && verdict == FZ_REJECTED)
			count_error(&complaints, record);
	}
	if (!tried)
		return;
	fz_notice("%zu of %zu starting programs are accepted%s%s", verdicts[FZ_OK], tried,
	          counted(verdicts[FZ_REJECTED], "rejected"),
	          counted(verdicts[FZ_SKIPPED], "too slow"));
	if (verdicts[FZ_REJECTED] && *variable("profile"))
		fz_notice("those rejected are left out: they use features that this version lacks");
	if (failing)
		fz_notice("%zu more are tests of errors, and are rejected as they should be",
		          failing);
	if (untried)
		fz_notice("%zu more are left out, for lack of time; see --trial-time", untried);
	if (verdicts[FZ_CRASH])
		fz_notice(
			"%zu already show%s a bug; each bug is reported once, and no program is made from them",
			verdicts[FZ_CRASH], verdicts[FZ_CRASH] == 1 ? "s" : "");
	if (100 * (tried - verdicts[FZ_REJECTED]) >= LEAST_ACCEPTED_PERCENT * tried)
		return;
	const char *why = FZ_TEXT(
		"nearly all starting programs are rejected. The commonest error, in %zu, is:\n  %s",
		complaints.most, complaints.commonest.data);

	if (*variable("strict") && !*variable("profile") && !*variable("strategies") &&
	    !verdicts[FZ_CRASH])
		fz_die("%s\nAre these tests for this compiler? --keep-going uses them all the same.",
		       why);
	fz_notice("%s", why);
}
