/*
 * Bisecting for many findings at once. Each commit that is built is tried on every finding that is
 * still open, so no commit is built twice, and one finding's builds narrow the search for the next.
 */
#include "bisect.h"

#include "report/report.h"

enum { MOST_SKIPPED = 30, MOST_LISTED = 50 };

struct search {
	const struct finding *finding;
	const char *bad;   /* the oldest commit that is known to have the bug */
	fz_strings before; /* commits from before the bug; the strings are lasting */
	int earlier;       /* what the last of those does with the program */
	bool done;
};

static FZ_ARRAY(struct search) searches;

static void
try_commit(const char *commit)
{
	struct build build;

	if (!build_commit(commit, &build)) {
		remember(commit, NULL, UNBUILT);
		return;
	}
	for (const struct search *search = searches.at; search < searches.at + searches.len;
	     search++) {
		if (search->done || recall(commit, search->finding) != UNTRIED)
			continue;
		struct trial trial = try_build(&build, search->finding);

		remember(commit, search->finding, (int)trial.conduct);
		fz_record_free(trial.ran);
	}
	close_build(&build);
}

static int
conduct_at(const char *commit, const struct search *search)
{
	if (recall(commit, search->finding) == UNTRIED)
		try_commit(commit);
	return recall(commit, search->finding);
}

/*
 * A commit that rejects the program, or fails in another way, may hide the bug, so it is skipped.
 * But where the good commit does the same, that is simply how things were before the bug.
 */
static bool
narrow(struct search *search, const char *commit)
{
	int conduct = recall(commit, search->finding);
	bool as_before = search->earlier == conduct && conduct != UNBUILT;

	if (conduct == FZ_HAS_BUG) {
		search->bad = FZ_TEXT("%s", commit);
	} else if (conduct == FZ_ACCEPTS || as_before) {
		FZ_PUSH(search->before, FZ_TEXT("%s", commit));
		search->earlier = conduct;
	}
	return conduct == FZ_HAS_BUG || conduct == FZ_ACCEPTS || as_before;
}

/* Commits that must be skipped come in stretches, so the more there were, the further it jumps. */
static const char *
choose(const fz_strings *untried, size_t skipped)
{
	return untried->at[untried->len * skipped * skipped / (skipped * skipped + 16)];
}

/* False when no more is worth trying. `skipped` then has the other commits that may be first. */
static bool
step(struct search *search, fz_strings *skipped)
{
	char *list = suspects_between(&search->before, search->bad);
	fz_strings untried = { 0 };
	bool narrowed = false;

	fz_strings_free(skipped);
	for (char *rest = list, *line; !narrowed && (line = strsep(&rest, "\n"));) {
		char *commit = strsep(&line, " ");

		if (!*commit || !strcmp(commit, search->bad))
			continue;
		if (recall(commit, search->finding) == UNTRIED)
			FZ_PUSH(untried, commit);
		else if (!(narrowed = narrow(search, commit)))
			FZ_PUSH(*skipped, fz_format("%s", commit));
	}
	bool goes_on = narrowed || (untried.len && skipped->len < MOST_SKIPPED);

	if (goes_on && !narrowed)
		try_commit(choose(&untried, skipped->len));
	for (size_t i = 0; i < untried.len && !goes_on; i++)
		FZ_PUSH(*skipped, fz_format("%s", untried.at[i]));
	free(untried.at);
	free(list);
	return goes_on;
}

static jv
one_of(const struct search *search, const fz_strings *skipped)
{
	jv commits = JV_ARRAY(jv_string(search->bad));

	for (size_t i = 0; i < FZ_MIN(skipped->len, MOST_LISTED); i++)
		commits = jv_array_append(commits, jv_string(skipped->at[i]));
	return fz_pack(
		"{why: %t, candidates: %v}",
		fz_format("it is one of %zu commits, up to %.12s, and the others were skipped",
	                  skipped->len + 1, search->bad),
		commits);
}

static jv
bisect(struct search *search)
{
	static const char *const earlier[] = { "ok", "rejected", "other" };
	int last = conduct_at(history.bad, search);
	fz_strings skipped = { 0 };
	jv result;

	if (last != FZ_HAS_BUG && last != UNBUILT)
		return fz_pack("{why: %t}", fz_format("the last commit, %.12s, %s", history.bad,
		                                      last == FZ_REJECTS ? "rejects the program"
		                                                         : "does not have it"));
	search->earlier = conduct_at(history.good, search);
	if (search->earlier == FZ_HAS_BUG)
		return fz_pack("{why: %t}",
		               fz_format("the good commit, %.12s, already has it", history.good));
	if (search->earlier == UNBUILT && last == UNBUILT)
		blame_build_command();
	FZ_PUSH(search->before, FZ_TEXT("%s", history.good));
	while (step(search, &skipped))
		;
	if (recall(search->bad, search->finding) == UNBUILT)
		result = fz_pack("{why: %s}", "no commit that builds has it");
	else if (search->earlier == UNBUILT)
		result =
			fz_pack("{why: %t}",
		                fz_format("%.12s has it, and no earlier commit that builds is good",
		                          search->bad));
	else if (skipped.len)
		result = one_of(search, &skipped);
	else
		result = fz_pack("{commit: %s, subject: %t, before: %s}", search->bad,
		                 subject_of(search->bad), earlier[search->earlier]);
	fz_strings_free(&skipped);
	return result;
}

static void
tell(const struct finding *finding, jv result)
{
	static struct fz_map said;
	const char *why = fz_json_string(result, "why");
	char *title = fz_title(finding->expected);
	char *line = why ? fz_format("no first bad commit, since %s: %s", why, title)
	                 : fz_format("since %.12s (%s): %s", fz_json_string(result, "commit"),
	                             fz_json_string(result, "subject"), title);

	if (fz_is_new(&said, line))
		fz_notice("%s", line);
	free(title);
	free(line);
}

void
find_first_bad(const finding_list *findings)
{
	for (size_t i = 0; i < findings->len; i++)
		if (findings->at[i].expected)
			FZ_PUSH(searches, (struct search){ &findings->at[i], .bad = history.bad });
	for (struct search *search = searches.at; search < searches.at + searches.len; search++) {
		jv result = bisect(search);

		tell(search->finding, result);
		fz_set(search->finding->record, "bisect", result);
		search->done = true;
		free(search->before.at);
	}
	fz_notice("%zu build%s", history.builds, history.builds == 1 ? "" : "s");
}
