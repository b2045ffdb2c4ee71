/* Which versions have a bug, in a maintainer's words. */
#include "bug/builds.h"

#include "core/pattern.h"

enum { MOST_BUILDS = 64, MOST_PARTS = 4 };

struct build {
	char number[40]; /* as in "15.2.0"; later cut to what tells it from the others */
	enum fz_conduct conduct;
	bool own;      /* the finding's */
	bool original; /* it was tried on the program before reduction */
};

struct builds {
	struct build at[MOST_BUILDS + 1]; /* the oldest first */
	size_t len, own;
};

static bool
read_number(struct build *build, const char *text)
{
	FZ_PATTERN(dotted, "(?<![\\d.])\\d{1,8}(?:\\.\\d{1,8}){1,3}");
	FZ_PATTERN(last, "\\d{1,8}(?=\\D*\\z)");
	struct fz_match match;

	if (!fz_matches(&dotted, fz_span_of(text), &match) &&
	    !fz_matches(&last, fz_span_of(text), &match))
		return false;
	memcpy(build->number, match.group[0].at, match.group[0].len);
	return true;
}

static void
insert(struct builds *all, struct build build)
{
	size_t at = all->len++;

	for (; at && strverscmp(all->at[at - 1].number, build.number) > 0; at--)
		all->at[at] = all->at[at - 1];
	all->at[at] = build;
}

static enum fz_conduct
conduct_in(jv version)
{
	return fz_json_true(version, "same")                ? FZ_HAS_BUG
	       : fz_json_is(version, "verdict", "ok")       ? FZ_ACCEPTS
	       : fz_json_is(version, "verdict", "rejected") ? FZ_REJECTS
	                                                    : FZ_FAILS_OTHERWISE;
}

static size_t
length_of_parts(const char *number, int parts)
{
	size_t len = strcspn(number, ".");

	return parts > 1 && number[len] ? len + 1 + length_of_parts(number + len + 1, parts - 1)
	                                : len;
}

/* People say GCC 15, but PHP 8.4 and Rust 1.90. */
static void
shorten_numbers(struct builds *all)
{
	int parts = 1;

	for (size_t i = 0; i < all->len; i++) {
		const char *own = all->at[i].number, *before = i ? all->at[i - 1].number : "";

		if (strtol(all->at[all->len - 1].number, NULL, 10) < 10)
			parts = FZ_MAX(parts, 2);
		while (parts < MOST_PARTS && strcmp(own, before) != 0 &&
		       length_of_parts(own, parts) == length_of_parts(before, parts) &&
		       !strncmp(own, before, length_of_parts(own, parts)))
			parts++;
	}
	for (size_t i = 0; i < all->len; i++)
		all->at[i].number[length_of_parts(all->at[i].number, parts)] = '\0';
}

/* A target of unknown version is taken for the newest, and its number is empty. */
static void
read_builds(struct builds *all, const struct fz_record *finding)
{
	struct build own = { .conduct = FZ_HAS_BUG, .own = true };

	FZ_EACH (version, finding->json, "versions") {
		struct build build = { .conduct = conduct_in(version.json),
			               .original = fz_json_true(version.json, "original") };

		if (all->len < MOST_BUILDS && fz_json_has(version.json, "same") &&
		    (read_number(&build, fz_json_string(version.json, "version")) ||
		     read_number(&build, basename(fz_json_or(version.json, "command", "")))))
			insert(all, build);
	}
	bool numbered = read_number(&own, fz_get(finding, "run.target.version"));

	if (numbered)
		insert(all, own);
	shorten_numbers(all);
	if (!numbered)
		all->at[all->len++] = own;
	while (!all->at[all->own].own)
		all->own++;
}

/* Those of one conduct, as in "also in 12, 14 to 16". */
static void
add_list(struct fz_buf *words, const char *phrase, const struct builds *all,
         enum fz_conduct conduct)
{
	const char *separator = NULL;

	for (size_t first = 0, last; first < all->len; first = last + 1) {
		last = first;
		if (all->at[first].conduct != conduct || !*all->at[first].number)
			continue;
		while (last + 1 < all->len && all->at[last + 1].conduct == conduct &&
		       *all->at[last + 1].number)
			last++;
		if (!separator)
			fz_buf_printf(words, "%s%s", words->len ? "; " : "", phrase);
		fz_buf_printf(words, "%s%s", separator ? separator : " ", all->at[first].number);
		if (strcmp(all->at[first].number, all->at[last].number) != 0)
			fz_buf_printf(words, " to %s", all->at[last].number);
		separator = ", ";
	}
}

static size_t
count(const struct builds *all, size_t from, size_t to, enum fz_conduct conduct)
{
	size_t found = 0;

	for (size_t i = from; i < to; i++)
		found += all->at[i].conduct == conduct;
	return found;
}

static void
add_clause(struct fz_buf *words, const char *phrase, const struct build *build)
{
	fz_buf_printf(words, "%s%s %s", words->len ? "; " : "", phrase,
	              *build->number ? build->number : "this build");
}

/* `good` is the last build before the finding's own that accepts the program. */
static void
describe_regression(struct fz_version_range *range, struct fz_buf *words, const struct builds *all,
                    const struct build *good)
{
	struct fz_buf failing = { 0 };
	bool exact = good[1].conduct == FZ_HAS_BUG && *good[1].number;

	add_clause(words, exact ? "regression since" : "regression after", good + exact);
	for (const struct build *build = good + 1; build < all->at + all->len; build++) {
		if (build->conduct != FZ_HAS_BUG ||
		    (build[-1].conduct == FZ_HAS_BUG && !strcmp(build->number, build[-1].number)))
			continue;
		range->age++;
		if (*build->number)
			fz_buf_printf(&failing, "%s%s", failing.len ? "/" : "", build->number);
	}
	range->failing = failing.data;
}

static void
describe_old_bug(struct fz_buf *words, const struct builds *all, bool after_error)
{
	size_t first = 0, others = 0;

	while (all->at[first].conduct != FZ_HAS_BUG)
		first++;
	for (size_t i = first; i < all->len; i++)
		others += all->at[i].conduct == FZ_HAS_BUG &&
		          strcmp(all->at[i].number, all->at[all->own].number) != 0;
	if (others)
		add_list(words, "also in", all, FZ_HAS_BUG);
	if (first && count(all, 0, first, FZ_REJECTS) == first)
		add_clause(words, after_error ? "only an error before" : "not supported before",
		           &all->at[first]);
	else
		add_list(words, "rejected by", all, FZ_REJECTS);
}

struct fz_version_range
fz_range_of(const struct fz_record *finding)
{
	struct builds all = { 0 };
	struct fz_version_range range = { 0 };
	struct fz_buf words = { 0 };
	const struct build *good = NULL, *fixed = NULL;

	read_builds(&all, finding);
	for (size_t i = 0; i < all.len; i++) {
		if (all.at[i].conduct == FZ_HAS_BUG)
			fixed = NULL;
		else if (all.at[i].conduct == FZ_ACCEPTS && i < all.own)
			good = &all.at[i];
		else if (all.at[i].conduct == FZ_ACCEPTS && !fixed)
			fixed = &all.at[i];
	}
	if (good)
		describe_regression(&range, &words, &all, good);
	else
		describe_old_bug(&words, &all, fz_json_true(finding->json, "run.after_error"));
	add_list(&words, "fails in another way in", &all, FZ_FAILS_OTHERWISE);
	if (fixed)
		add_clause(&words, "fixed in", fixed);
	if (fixed || good) {
		range.working = fz_format("%s", (fixed ? fixed : good)->number);
		range.original = (fixed ? fixed : good)->original;
	}
	range.words = words.data;
	return range;
}

void
fz_range_free(struct fz_version_range *range)
{
	free(range->words);
	free(range->failing);
	free(range->working);
}
