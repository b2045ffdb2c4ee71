/* One pass over the records, and the counts and order that come from it. */
#include "report.h"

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

size_t
tally_of(const struct tally *tally, const char *line)
{
	return fz_map_get(&tally->counts, line, strlen(line));
}

static void
note_target(struct report *report, jv run)
{
	const char *path = fz_json_string(run, "target.path");
	const char *hash = fz_json_string(run, "target.hash");
	jv words = fz_json_array(run, "command");
	struct fz_buf line = { 0 };

	jv_array_foreach (words, i, word) {
		if (jv_get_kind(word) == JV_KIND_STRING) {
			fz_buf_shell(&line, !i && path ? path : jv_string_value(word));
			fz_buf_putc(&line, ' ');
		}
		jv_free(word);
	}
	if (hash)
		fz_buf_printf(&line, "(build %s)", hash);
	if (line.len)
		count_line(&report->targets, line.data);
	jv_free(words);
}

static void
note_oracles(struct report *report, jv run)
{
	static const char *const tolerances[] = { "rtol", "atol" };
	jv others = fz_json_array(run, "others");

	jv_array_foreach (others, i, other) {
		if (fz_json_string(other, "transform"))
			count_line(&report->oracles,
			           fz_format("--transform %s", fz_json_string(other, "transform")));
		else if (fz_json_string(other, "command"))
			count_line(&report->oracles,
			           fz_format("--vs %s", fz_json_string(other, "command")));
		jv_free(other);
	}
	jv_free(others);
	if (fz_json_string(run, "expect"))
		count_line(&report->oracles,
		           fz_format("--expect %s", fz_json_string(run, "expect")));
	for (size_t i = 0; i < FZ_COUNT(tolerances); i++)
		if (fz_json_has(run, tolerances[i]))
			count_line(&report->oracles,
			           fz_format("--%s %g", tolerances[i],
			                     fz_json_number(run, tolerances[i], 0)));
}

static void
note_models(struct report *report, const struct fz_record *finding)
{
	static const char *const roles[][2] = {
		{ "gen.model", "programs" },
		{ "summary_model", "summaries" },
		{ "embedding_model", "vectors" },
	};

	for (size_t i = 0; i < FZ_COUNT(roles); i++)
		if (fz_get(finding, roles[i][0]))
			count_line(&report->models, fz_format("%s by %s", roles[i][1],
			                                      fz_get(finding, roles[i][0])));
}

static void
note_rule(struct report *report, jv finding)
{
	jv rule = fz_json(finding, "dedup.rule");
	const char *vectors = fz_json_string(rule, "embedding_model");
	const char *judge = fz_json_string(rule, "judge");
	bool judged = judge && strcmp(judge, "builtin") != 0;

	if (vectors)
		count_line(
			&report->rules,
			fz_format(
				"The same program or signature%s%s, or %s vectors at a cosine of at least %g "
				"unless signatures differ%s%s",
				fz_json_true(rule, "trust_symptoms") ? " or symptom" : "",
				fz_json_true(rule, "trust_clusters") ? " or cluster" : "", vectors,
				fz_json_number(rule, "threshold", 1),
				judged ? ", or so judged by " : "", judged ? judge : ""));
	else if (!fz_json_has(finding, "dedup"))
		count_line(&report->rules,
		           fz_format("The same signature or content (without fz-dedup)"));
	jv_free(rule);
}

static void
note_duplicate(struct report *report, struct entry *entry, const struct fz_record *finding)
{
	const char *by = fz_get(finding, "dedup.by");

	if (!by)
		by = fz_get(finding, "run.signature") ? "signature" : "content";
	count_line(&report->evidence, fz_format("%s", by));
	if (entry->duplicates.len == SAMPLES)
		return;

	char *id = fz_shown_id(finding), *title = fz_title(finding);
	char *line = fz_format("%s by %s: %s", id, by, title);
	FZ_PUSH(entry->duplicates, fz_one_line(line, LINE_BYTES));
	free(id);
	free(title);
	free(line);
}

/* A bug belongs to the first cluster that one of its findings is in. */
static void
join_cluster(struct report *report, struct fz_map *clusters, size_t index, jv finding)
{
	struct entry *entry = &report->entries.at[index];

	if (entry->cluster || !fz_json_has(finding, "cluster.id"))
		return;

	jv id = fz_json(finding, "cluster.id");
	struct fz_buf key = { 0 };
	fz_buf_dump(&key, id);
	size_t *founder = fz_map_at(clusters, key.data, key.len);
	if (!*founder)
		*founder = index + 1;
	entry->cluster = *founder;
	entry->next_related = report->entries.at[*founder - 1].next_related;
	report->entries.at[*founder - 1].next_related = index;
	fz_buf_free(&key);
	jv_free(id);
}

static void
add_finding(struct report *report, struct fz_map *clusters, struct fz_record *finding)
{
	const struct fz_bug *bug = fz_bugs_add(&report->bugs, finding);
	jv run = fz_json(finding->json, "run");

	report->findings_read++;
	if (bug->index == report->entries.len)
		FZ_PUSH(report->entries, (struct entry){ .bug = bug,
		                                         .record = report->records_read,
		                                         .finding = report->findings_read,
		                                         .next_related = bug->index });
	else
		note_duplicate(report, &report->entries.at[bug->index], finding);
	join_cluster(report, clusters, bug->index, finding->json);
	note_target(report, run);
	note_oracles(report, run);
	note_models(report, finding);
	note_rule(report, finding->json);
	jv_free(run);
}

void
read_findings(struct report *report, char *const *files)
{
	struct fz_input *in = fz_open(files, FZ_CONSUME);
	struct fz_map clusters = { 0 };

	for (struct fz_record *record; (record = fz_read(in)); fz_record_free(record)) {
		report->records_read++;
		report->funnel.verdicts[fz_verdict_of(record)]++;
		if (fz_is_finding(record))
			add_finding(report, &clusters, record);
	}
	fz_map_free(&clusters);
	fz_close(in);
}

const char *
status_of(const struct fz_bug *bug)
{
	return bug->known ? "known" : fz_bug_is_open(bug) ? "open" : "dismissed";
}

/* Lower is more worth a maintainer's time. */
static unsigned
rank(const struct fz_bug *bug)
{
	static const unsigned by_verdict[FZ_NO_VERDICT + 1] = {
		[FZ_CRASH] = 0, [FZ_MISMATCH] = 1, [FZ_VIOLATION] = 2,  [FZ_HANG] = 3,
		[FZ_OOM] = 4,   [FZ_CLAIM] = 5,    [FZ_NO_VERDICT] = 6,
	};
	unsigned standing = bug->known              ? 4
	                    : bug->review >= FZ_BAD ? 3
	                    : bug->like             ? 2
	                                            : bug->review != FZ_GOOD;

	return standing << 4 | !bug->reproduced << 3 | by_verdict[bug->verdict];
}

static int
compare_entries(const void *left, const void *right)
{
	const struct fz_bug *a = (*(struct entry *const *)left)->bug;
	const struct fz_bug *b = (*(struct entry *const *)right)->bug;

	if (rank(a) != rank(b))
		return rank(a) < rank(b) ? -1 : 1;
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}

void
sum_up(struct report *report)
{
	struct funnel *funnel = &report->funnel;

	/* The statistics also count what --only and --unique left out of the input. */
	for (int verdict = 0; verdict <= FZ_NO_VERDICT; verdict++) {
		size_t *count = &funnel->verdicts[verdict];

		if (verdict < FZ_NO_VERDICT && (size_t)report->stats.verdicts[verdict] > *count)
			funnel->absent[verdict] = (size_t)report->stats.verdicts[verdict] - *count;
		*count += funnel->absent[verdict];
		funnel->records += *count;
		funnel->findings += verdict >= FZ_CRASH ? *count : 0;
	}
	funnel->valid = funnel->verdicts[FZ_OK];

	report->ranked = fz_alloc(report->entries.len + 1, sizeof(struct entry *));
	for (size_t i = 0; i < report->entries.len; i++) {
		const struct fz_bug *bug = report->entries.at[i].bug;

		report->ranked[i] = &report->entries.at[i];
		funnel->known += bug->known;
		if (bug->known)
			continue;
		funnel->unique++;
		funnel->reproduced += bug->reproduced;
		funnel->good += bug->review == FZ_GOOD;
		funnel->dismissed += bug->review >= FZ_BAD;
		if (bug->like) {
			funnel->look_alikes++;
			report->entries.at[bug->like->index].look_alikes++;
		}
	}
	qsort(report->ranked, report->entries.len, sizeof(struct entry *), compare_entries);
	for (size_t i = 0; i < report->entries.len; i++)
		report->ranked[i]->number = i + 1;
}

static void
tally_free(struct tally *tally)
{
	fz_strings_free(&tally->lines);
	fz_map_free(&tally->counts);
}

void
report_free(struct report *report)
{
	for (size_t i = 0; i < report->entries.len; i++) {
		fz_strings_free(&report->entries.at[i].duplicates);
		free(report->entries.at[i].reproducer);
	}
	free(report->entries.at);
	free(report->ranked);
	free(report->stats.timeline.at);
	free(report->growth.found.at);
	fz_bugs_free(&report->bugs);
	costs_free(report->costs);
	tally_free(&report->targets);
	tally_free(&report->oracles);
	tally_free(&report->rules);
	tally_free(&report->evidence);
	tally_free(&report->models);
}
