/* Findings into bugs. A bug keeps at most two of its records, and those only as text. */
#include "finding/finding.h"

const char *const fz_review_names[] = { "unreviewed", "good", "bad", "false-positive",
	                                "out-of-scope" };

enum fz_review
fz_review_named(const char *name)
{
	for (size_t review = 0; name && review < FZ_COUNT(fz_review_names); review++)
		if (!strcmp(name, fz_review_names[review]))
			return review;
	return FZ_UNREVIEWED;
}

static const char *
text_at(const struct fz_record *record, const char *path)
{
	const char *text = fz_get(record, path);

	return text ? text : "";
}

bool
fz_symptom_is_vague(const struct fz_record *finding)
{
	enum fz_verdict verdict = fz_verdict_of(finding);

	return *text_at(finding, "run.signature") &&
	       (verdict == FZ_HANG || verdict == FZ_OOM || verdict == FZ_MISMATCH);
}

struct fz_hash
fz_symptom(const struct fz_record *finding)
{
	const char *signature = text_at(finding, "run.signature");

	if (*signature)
		return fz_hash128(signature, strlen(signature));

	struct fz_buf all = { 0 };
	struct fz_program program;

	if (!fz_program_of(finding, &program))
		fz_buf_puts(&all, fz_hex(fz_program_hash(&program)).text);
	fz_program_free(&program);
	fz_buf_puts(&all, text_at(finding, "title"));
	fz_buf_putc(&all, '\0');
	fz_buf_puts(&all, text_at(finding, "text"));
	if (all.len == 1)
		fz_get_raw(finding, "id", &all);
	struct fz_hash hash = fz_hash128(all.data, all.len);
	fz_buf_free(&all);
	return hash;
}

/* The slot for the id at this path. A number is taken as written, since libjq may round it. */
static size_t *
id_slot(struct fz_bugs *bugs, const struct fz_record *finding, bool of)
{
	const char *string = fz_get(finding, of ? "dedup.of" : "id");

	if (string)
		return fz_map_at(&bugs->by_id, string, strlen(string));

	struct fz_buf raw = { 0 };
	fz_get_raw(finding, of ? "dedup" : "id", &raw);
	if (of) {
		struct fz_record *dedup = fz_record_parse(raw.data, raw.len, NULL);

		fz_buf_cut(&raw, 0);
		fz_get_raw(dedup, "of", &raw);
		fz_record_free(dedup);
	}
	size_t *slot = fz_map_at(&bugs->by_id, raw.data, raw.len);
	fz_buf_free(&raw);
	return slot;
}

static bool
reproduced(const struct fz_record *finding)
{
	return fz_json_has(finding->json, "run.flaky") && !fz_json_true(finding->json, "run.flaky");
}

static uint64_t
badness(const struct fz_record *finding)
{
	struct fz_program program;
	bool usable = !fz_program_of(finding, &program);
	struct fz_buf extras = { 0 };

	fz_buf_dump(&extras, program.input);
	fz_buf_dump(&extras, program.files);
	uint64_t size = program.code.len + extras.len;
	fz_buf_free(&extras);
	fz_program_free(&program);
	return usable ? (uint64_t)!reproduced(finding) << 32 | size : UINT64_MAX;
}

static uint64_t
signature_hash(const struct fz_record *finding)
{
	const char *signature = text_at(finding, "run.signature");

	return fz_hash64(signature, strlen(signature));
}

/* Bugs that share a symptom, or might, are told apart by their first finding's id. */
static struct fz_hex
fingerprint(struct fz_bugs *bugs, const struct fz_record *finding)
{
	struct fz_hex print = fz_hex(fz_symptom(finding));
	bool shared =
		fz_symptom_is_vague(finding) || !strcmp(text_at(finding, "dedup.by"), "review");

	if (!shared && !(*fz_map_at(&bugs->fingerprints, print.text, sizeof print))++)
		return print;

	struct fz_buf both = { 0 };
	fz_buf_puts(&both, print.text);
	fz_get_raw(finding, "id", &both);
	size_t repeats = (*fz_map_at(&bugs->fingerprints, both.data, both.len))++;
	fz_buf_printf(&both, " %zu", repeats);
	print = fz_hex(fz_hash128(both.data, both.len));
	fz_buf_free(&both);
	return print;
}

/* A bug that began with a duplicate gets a new first finding when the original turns up. */
static void
set_first(struct fz_bugs *bugs, struct fz_bug *bug, const struct fz_record *finding)
{
	uint64_t signature = signature_hash(finding);

	if (!bug->first || signature != bug->signature) {
		bug->fingerprint = fingerprint(bugs, finding);
		bug->badness = UINT64_MAX;
	}
	if (!bug->example) {
		bug->example = bug->first;
		bug->first = NULL;
	}
	if (badness(finding) <= bug->badness) {
		free(bug->example);
		bug->example = NULL;
		bug->badness = badness(finding);
		bug->reproduced = reproduced(finding);
	}
	free(bug->first);
	bug->first = fz_copy(finding->line.data, finding->line.len);
	bug->signature = signature;
	bug->verdict = fz_verdict_of(finding);
}

/* Only a member with the same signature can stand in for the first. */
static void
offer_example(struct fz_bug *bug, const struct fz_record *finding)
{
	if (!fz_get(finding, "run.signature") || signature_hash(finding) != bug->signature ||
	    badness(finding) >= bug->badness)
		return;
	free(bug->example);
	bug->example = fz_copy(finding->line.data, finding->line.len);
	bug->badness = badness(finding);
	bug->reproduced = reproduced(finding);
}

static struct fz_bug *
numbered(const struct fz_bugs *bugs, size_t number)
{
	return number ? bugs->all.at[number - 1] : NULL;
}

static void
claim(size_t *slot, const struct fz_bug *bug)
{
	if (!*slot)
		*slot = bug->index + 1;
}

struct fz_bug *
fz_bugs_add(struct fz_bugs *bugs, struct fz_record *finding)
{
	const char *decision = fz_get(finding, "dedup.duplicate");
	bool duplicate = decision && !strcmp(decision, "yes");
	bool linked = duplicate && fz_json_has(finding->json, "dedup.of");
	struct fz_hash symptom = fz_symptom(finding);
	struct fz_bug *bug;

	fz_remove(finding, "embedding");
	if (linked)
		bug = numbered(bugs, *id_slot(bugs, finding, true));
	else if (duplicate || !decision)
		bug = numbered(bugs, fz_map_get(&bugs->by_symptom, &symptom, sizeof symptom));
	else if ((bug = numbered(bugs, *id_slot(bugs, finding, false))) && !bug->known)
		bug = NULL; /* ids may repeat */

	if (!bug) {
		bug = fz_alloc(1, sizeof *bug);
		bug->index = bugs->all.len;
		FZ_PUSH(bugs->all, bug);
	}
	enum fz_review review = fz_review_named(fz_get(finding, "review"));
	if (!bug->count++ || (bug->known && decision && !duplicate)) {
		set_first(bugs, bug, finding);
		bug->known = duplicate;
	} else {
		offer_example(bug, finding);
	}
	if (!bug->review || review == FZ_GOOD)
		bug->review = review;
	if (linked)
		claim(id_slot(bugs, finding, true), bug);
	claim(id_slot(bugs, finding, false), bug);
	claim(fz_map_at(&bugs->by_symptom, &symptom, sizeof symptom), bug);
	return bug;
}

void
fz_bugs_free(struct fz_bugs *bugs)
{
	for (size_t i = 0; i < bugs->all.len; i++) {
		free(bugs->all.at[i]->first);
		free(bugs->all.at[i]->example);
		free(bugs->all.at[i]);
	}
	free(bugs->all.at);
	fz_map_free(&bugs->by_id);
	fz_map_free(&bugs->by_symptom);
	fz_map_free(&bugs->fingerprints);
	*bugs = (struct fz_bugs){ 0 };
}

struct fz_record *
fz_bug_record(const struct fz_bug *bug)
{
	static const char *const keys[] = {
		"code", "code_b64", "stdin", "files", "run", "original_code", "original_code_b64",
	};
	struct fz_record *record = fz_record_parse(bug->first, strlen(bug->first), NULL);

	if (bug->review)
		fz_set_text(record, "review", fz_review_names[bug->review]);
	if (!bug->example)
		return record;

	struct fz_record *example = fz_record_parse(bug->example, strlen(bug->example), NULL);
	for (size_t i = 0; i < FZ_COUNT(keys); i++) {
		if (fz_json_has(example->json, keys[i]))
			fz_set(record, keys[i], fz_json(example->json, keys[i]));
		else
			fz_remove(record, keys[i]);
	}
	fz_record_free(example);
	return record;
}

bool
fz_bug_is_open(const struct fz_bug *bug)
{
	return !bug->known && bug->review < FZ_BAD;
}
