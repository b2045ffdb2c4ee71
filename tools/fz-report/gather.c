/* One pass over the records, and the counts and order that come from it. */
#include "report.h"

#include <ctype.h>

enum { LINE_BYTES = 300 };

/* Takes the line. */
static void
count_line(struct tally *tally, char *raw)
{
	char *line = fz_one_line(raw, LINE_BYTES);

	free(raw);
	if ((*fz_map_at(&tally->counts, line, strlen(line)))++)
		free(line);
	else
		FZ_PUSH(tally->lines, line);
}

/* The heading goes where the issues go, so it is as free of private names. */
static void
note_build(const struct fz_record *finding, const char *name)
{
	static struct fz_map seen;
	char *key = fz_format("%s %s", name, fz_json_or(finding->json, "run.target.version", ""));

	if (fz_is_new(&seen, key)) {
		struct fz_record *public = fz_public_record(finding);
		const char *version = fz_json_or(public->json, "run.target.version", "");
		bool nameless = !fz_filled(version) || isdigit((unsigned char)*version);

		count_line(&report.builds, fz_format("%s %s", nameless ? name : "", version));
		fz_record_free(public);
	}
	free(key);
}

const char *
build_names(void)
{
	const fz_strings *names = &report.builds.lines;

	if (names->len < 2)
		return names->len ? names->at[0] : NULL;
	return temporary(
		fz_format("%s and %s", names->at[0], counted(names->len - 1, "other target")));
}

static void
note_target(const struct fz_record *finding)
{
	const char *path = fz_get(finding, "run.target.path");
	const char *hash = fz_get(finding, "run.target.hash");
	struct fz_buf line = { 0 };

	FZ_EACH (word, finding->json, "run.command") {
		if (word.text) {
			fz_buf_shell(&line, !word.index && path ? path : word.text);
			fz_buf_putc(&line, ' ');
		}
	}
	if (path)
		note_build(finding, basename(path));
	if (hash)
		fz_buf_printf(&line, "(build %s)", hash);
	if (line.len)
		count_line(&report.targets, line.data);
}

/* Counts the label with the string or number at the path. False if there is neither. */
static bool
count_field(struct tally *tally, const char *label, jv json, const char *path)
{
	jv value = fz_peek(json, path);
	jv_kind kind = jv_get_kind(value);

	if (kind == JV_KIND_STRING)
		count_line(tally, fz_format("%s %s", label, jv_string_value(value)));
	else if (kind == JV_KIND_NUMBER)
		count_line(tally, fz_format("%s %g", label, jv_number_value(value)));
	return kind == JV_KIND_STRING || kind == JV_KIND_NUMBER;
}

static void
note_settings(jv finding)
{
	FZ_EACH (other, finding, "run.others")
		if (!count_field(&report.oracles, "--transform", other.json, "transform"))
			count_field(&report.oracles, "--vs", other.json, "command");
	count_field(&report.oracles, "--expect", finding, "run.expect");
	count_field(&report.oracles, "--rtol", finding, "run.rtol");
	count_field(&report.oracles, "--atol", finding, "run.atol");
	count_field(&report.models, "programs by", finding, "gen.model");
	count_field(&report.models, "summaries by", finding, "summary_model");
	count_field(&report.models, "vectors by", finding, "embedding_model");
}

static void
note_rule(jv finding)
{
	const char *vectors = fz_json_string(finding, "dedup.rule.embedding_model");
	const char *judge = fz_json_string(finding, "dedup.rule.judge");
	bool judged = judge && strcmp(judge, "builtin") != 0;
	bool symptoms = fz_json_true(finding, "dedup.rule.trust_symptoms");
	bool clusters = fz_json_true(finding, "dedup.rule.trust_clusters");

	if (!fz_json_has(finding, "dedup"))
		count_line(&report.rules,
		           fz_format("The same signature or content (without fz-dedup)"));
	else if (vectors)
		count_line(&report.rules,
		           fz_format("The same program or signature%s%s, or %s vectors at a cosine "
		                     "of at least %g unless signatures differ%s%s",
		                     symptoms ? " or symptom" : "", clusters ? " or cluster" : "",
		                     vectors, fz_json_number(finding, "dedup.rule.threshold", 1),
		                     judged ? ", or so judged by " : "", judged ? judge : ""));
}

static void
note_duplicate(struct entry *entry, const struct fz_record *finding)
{
	const char *by = fz_get(finding, "dedup.by");

	if (!by)
		by = fz_get(finding, "run.signature") ? "signature" : "content";
	count_line(&report.evidence, fz_format("%s", by));
	if (entry->duplicates.len == SAMPLES)
		return;

	struct fz_id *id = fz_id_of(finding);
	char *title = fz_title(finding);
	char *line = fz_format("%s by %s: %s", fz_id_text(id), by, title);
	FZ_PUSH(entry->duplicates, fz_one_line(line, LINE_BYTES));
	fz_id_free(id);
	free(title);
	free(line);
}

/* A bug belongs to the first cluster that one of its findings is in. */
static void
join_cluster(size_t index, const struct fz_record *finding)
{
	static struct fz_map first_members;
	struct entry *entry = &report.entries.at[index];

	if (entry->cluster || !fz_json_has(finding->json, "cluster.id"))
		return;

	size_t *first = fz_number_by_id(&first_members, finding, "cluster.id", NULL);
	if (!*first)
		*first = index + 1;
	entry->cluster = *first;
	entry->next_related = report.entries.at[*first - 1].next_related;
	report.entries.at[*first - 1].next_related = index;
}

static void
note_urgency(struct entry *entry, const struct fz_record *finding)
{
	struct fz_version_range range = fz_range_of(finding);
	size_t age = fz_json_true(finding->json, "dedup.regression") ? 1
	             : range.age                                     ? range.age
	             : fz_field_is(finding, "bisect.before", "ok")   ? SIZE_MAX - 1
	                                                             : SIZE_MAX;

	entry->age = FZ_MIN(entry->age, age);
	entry->unsafe |= entry->bug->count == 1 && fz_may_be_vulnerability(finding);
	entry->reduced |= fz_json_has(finding->json, "original_code") ||
	                  fz_json_has(finding->json, "original_code_b64");
	fz_range_free(&range);
}

static void
add_finding(const struct fz_record *finding, const struct fz_bug *bug)
{
	report.funnel.findings++;
	if (bug->index == report.entries.len)
		FZ_PUSH(report.entries, (struct entry){ .bug = bug,
		                                        .record = report.records_read,
		                                        .finding = report.funnel.findings,
		                                        .next_related = bug->index,
		                                        .age = SIZE_MAX });
	else
		note_duplicate(&report.entries.at[bug->index], finding);
	note_urgency(&report.entries.at[bug->index], finding);
	join_cluster(bug->index, finding);
	note_target(finding);
	note_settings(finding->json);
	note_rule(finding->json);
}

void
read_findings(char *const *files)
{
	struct fz_input *in = fz_open(files, FZ_CONSUME);

	for (struct fz_record *record; (record = fz_read(in)); fz_record_free(record)) {
		const struct fz_bug *bug = fz_bugs_add(&report.bugs, record);

		report.records_read++;
		report.funnel.verdicts[fz_verdict_of(record)]++;
		if (bug)
			add_finding(record, bug);
	}
	fz_close(in);
}

const char *
status_of(const struct fz_bug *bug)
{
	return bug->known ? "known" : fz_bug_is_open(bug) ? "open" : "dismissed";
}

/* The worst first, and of those what broke last. */
static int
compare_entries(const void *left, const void *right)
{
	const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;

	if (fz_rank(a->bug) == fz_rank(b->bug)) {
		if (a->unsafe != b->unsafe)
			return a->unsafe ? -1 : 1;
		if (a->age != b->age)
			return a->age < b->age ? -1 : 1;
		if (a->reduced != b->reduced)
			return a->reduced ? -1 : 1;
	}
	return fz_compare_bugs(a->bug, b->bug);
}

void
sum_up(void)
{
	struct funnel *funnel = &report.funnel;

	/* The statistics also count what --only and --unique left out of the input. */
	for (int verdict = 0; verdict <= FZ_NO_VERDICT; verdict++) {
		size_t *count = &funnel->verdicts[verdict];

		if (verdict < FZ_NO_VERDICT && (size_t)report.stats.verdicts[verdict] > *count)
			funnel->absent[verdict] = (size_t)report.stats.verdicts[verdict] - *count;
		*count += funnel->absent[verdict];
		funnel->runs += *count;
		funnel->hits += verdict >= FZ_CRASH ? *count : 0;
	}

	report.ranked = fz_alloc(report.entries.len + 1, sizeof(struct entry *));
	for (size_t i = 0; i < report.entries.len; i++) {
		const struct fz_bug *bug = report.entries.at[i].bug;

		report.ranked[i] = &report.entries.at[i];
		funnel->known += bug->known;
		if (bug->known)
			continue;
		funnel->unique++;
		funnel->bugs += !bug->like;
		funnel->open += fz_bug_is_open(bug);
		funnel->reproduced += bug->reproduced;
		funnel->good += bug->review == FZ_GOOD;
		funnel->dismissed += bug->review >= FZ_BAD;
		if (bug->like) {
			funnel->same_symptom++;
			report.entries.at[bug->like->index].same_symptom++;
		}
	}
	qsort(report.ranked, report.entries.len, sizeof(struct entry *), compare_entries);
	for (size_t i = 0; i < report.entries.len; i++)
		report.ranked[i]->number = i + 1;
}
