/* --against: each finding with each of some other builds. */
#include "bisect.h"

#include "report/report.h"

#include <unistd.h>

struct version {
	const char *command; /* as it was given */
	char *text;
	struct build build;
};

static FZ_ARRAY(struct version) versions;

/* A path may have spaces, and so may a command such as "rustc +beta". */
static fz_strings
words_of(const char *command)
{
	fz_strings words = { 0 };
	const char *blanks = access(command, F_OK) == 0 ? "" : " ";

	for (char *rest = FZ_TEXT("%s", command), *word; (word = strsep(&rest, blanks));)
		if (*word)
			FZ_PUSH(words, words.len ? fz_format("%s", word) : fz_find_command(word));
	if (!words.len)
		fz_die("--against: expected a command, such as g++-14");
	return words;
}

void
open_versions(const fz_strings *commands)
{
	for (size_t i = 0; i < commands->len; i++) {
		struct build build = open_build(words_of(commands->at[i]));
		char *text = version_of(&build);

		FZ_PUSH(versions, (struct version){ commands->at[i], text, build });
	}
}

void
close_versions(void)
{
	for (size_t i = 0; i < versions.len; i++) {
		close_build(&versions.at[i].build);
		free(versions.at[i].text);
	}
}

static jv
try_version(struct version *version, const struct finding *finding)
{
	struct trial trial = try_build(&version->build, finding);
	jv tried = fz_pack("{command: %s, version: %v, same: %v, verdict: %s, signature: %s}",
	                   version->command,
	                   fz_filled(version->text)
	                           ? fz_json_text(version->text, strlen(version->text))
	                           : jv_null(),
	                   jv_bool(trial.conduct == FZ_HAS_BUG), fz_get(trial.ran, "verdict"),
	                   fz_signature(trial.ran));

	if (trial.fitted)
		fz_json_set(&tried, "fitted", fz_json(version->build.settings, "command"));
	fz_record_free(trial.ran);
	return tried;
}

/* Reduction keeps the crash, but may leave errors that only a build without the crash gets to. */
static jv
retry_unreduced(jv all, const struct finding *finding)
{
	struct finding original = { 0 };

	for (int i = 0; i < (int)versions.len; i++) {
		jv tried = jv_array_get(jv_copy(all), i);
		bool rejected = fz_json_is(tried, "verdict", "rejected");

		jv_free(tried);
		if (!rejected)
			continue;
		if (!original.expected && !unreduce(finding, &original))
			break;
		tried = try_version(&versions.at[i], &original);
		if (fz_json_is(tried, "verdict", "rejected"))
			jv_free(tried);
		else
			all = jv_array_set(all, i,
			                   jv_object_set(tried, jv_string("original"), jv_true()));
	}
	if (original.expected)
		fz_record_free(original.expected);
	return all;
}

void
try_versions(struct finding *finding)
{
	static struct fz_map said;
	jv all = jv_array();

	for (size_t i = 0; i < versions.len; i++)
		all = jv_array_append(all, try_version(&versions.at[i], finding));
	all = retry_unreduced(all, finding);
	fz_set(finding->expected, "versions", jv_copy(all));
	fz_set(finding->record, "versions", all);

	struct fz_version_range range = fz_range_of(finding->expected);
	char *title = fz_title(finding->expected);
	char *line = fz_format("%s: %s", range.words ? range.words : "no range", title);

	if (fz_is_new(&said, line))
		fz_notice("%s", line);
	fz_range_free(&range);
	free(title);
	free(line);
}
