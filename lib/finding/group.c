/* Findings into bugs. A bug keeps at most two of its records, and those only as text. */
#include "finding/finding.h"

static const char *
text_at(const struct fz_record *record, const char *path)
{
	const char *text = fz_get(record, path);

	return text ? text : "";
}

static const char *
signature_of(const struct fz_record *finding)
{
	const char *signature = fz_signature(finding);

	return signature ? signature : "";
}

static bool
is_vague(const struct fz_record *finding)
{
	return fz_signature(finding) && !fz_telling_signature(finding);
}

bool
fz_shares_signature(const struct fz_record *finding)
{
	return is_vague(finding) || !strcmp(text_at(finding, "dedup.by"), "review");
}

/* Equal for findings that are surely one bug: the signature, or else all that they hold. */
static struct fz_hash
identity(const struct fz_record *finding)
{
	struct fz_buf all = { 0 };

	fz_buf_puts(&all, signature_of(finding));
	if (!all.len || is_vague(finding)) {
		struct fz_program *program = fz_program_of(finding, NULL);

		if (program)
			fz_buf_puts(&all, fz_hex(fz_program_hash(program)).text);
		fz_program_free(program);
		fz_buf_puts(&all, text_at(finding, "title"));
		fz_buf_putc(&all, '\0');
		fz_buf_puts(&all, text_at(finding, "text"));
		if (all.len == 1)
			fz_get_raw(finding, "id", &all);
	}
	struct fz_hash hash = fz_hash128(all.data, all.len);
	fz_buf_free(&all);
	return hash;
}

/* The finding's id, or its original's. A number is taken as written, since libjq may round it. */
static struct fz_buf
id_key(const struct fz_record *finding, bool original)
{
	const char *string = fz_get(finding, original ? "dedup.of" : "id");
	struct fz_buf key = { 0 };

	if (string)
		fz_buf_json(&key, string, strlen(string));
	else if (original)
		fz_original_id(finding, &key);
	else
		fz_get_raw(finding, "id", &key);
	return key;
}

static bool
reproduced(const struct fz_record *finding)
{
	return fz_json_has(finding->json, "run.flaky") && !fz_json_true(finding->json, "run.flaky");
}

static uint64_t
badness(const struct fz_record *finding)
{
	struct fz_program *program = fz_program_of(finding, NULL);
	uint64_t cost = program ? (uint64_t)!reproduced(finding) << 32 | fz_program_size(program)
	                        : UINT64_MAX;

	fz_program_free(program);
	return cost;
}

static uint64_t
signature_hash(const struct fz_record *finding)
{
	const char *signature = signature_of(finding);

	return fz_hash64(signature, strlen(signature));
}

/* Where the signature does not tell bugs apart, the id does, which reduction leaves alone. */
static struct fz_hex
fingerprint(struct fz_bugs *bugs, const struct fz_record *finding)
{
	struct fz_hex print = fz_hex(identity(finding));
	if (!fz_shares_signature(finding) &&
	    !(*fz_map_at(&bugs->fingerprints, print.text, sizeof print))++)
		return print;

	struct fz_buf key = id_key(finding, false);
	fz_buf_puts(&key, signature_of(finding));
	size_t repeats = (*fz_map_at(&bugs->fingerprints, key.data, key.len))++;
	fz_buf_printf(&key, " %zu", repeats);
	print = fz_hex(fz_hash128(key.data, key.len));
	fz_buf_free(&key);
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
	if (!fz_signature(finding) || signature_hash(finding) != bug->signature ||
	    badness(finding) >= bug->badness)
		return;
	free(bug->example);
	bug->example = fz_copy(finding->line.data, finding->line.len);
	bug->badness = badness(finding);
	bug->reproduced = reproduced(finding);
}

static struct fz_bug *
look_up(const struct fz_bugs *bugs, const struct fz_map *map, const void *key, size_t len)
{
	size_t number = fz_map_get(map, key, len);

	return number ? bugs->all.at[number - 1] : NULL;
}

static void
claim(struct fz_map *map, const void *key, size_t len, const struct fz_bug *bug)
{
	size_t *number = fz_map_at(map, key, len);

	if (!*number)
		*number = bug->index + 1;
}

static struct fz_bug *
new_bug(struct fz_bugs *bugs)
{
	struct fz_bug *bug = fz_alloc(1, sizeof *bug);

	bug->index = bugs->all.len;
	FZ_PUSH(bugs->all, bug);
	return bug;
}

/* Ids may repeat, so each is also filed with a signature after it, and that match is preferred. */
static struct fz_bug *
linked_bug(struct fz_bugs *bugs, const struct fz_record *finding)
{
	bool elsewhere = fz_json_has(finding->json, "dedup.known");
	struct fz_buf key = id_key(finding, true);

	fz_buf_puts(&key, elsewhere ? " known" : "");
	size_t bare = key.len;
	fz_buf_printf(&key, "\n%s", signature_of(finding));
	struct fz_bug *bug = look_up(bugs, &bugs->by_id, key.data, key.len);
	if (!bug && !(bug = look_up(bugs, &bugs->by_id, key.data, bare))) {
		bug = new_bug(bugs);
		bug->headless = !elsewhere;
		claim(&bugs->by_id, key.data, bare, bug);
	}
	fz_buf_free(&key);
	return bug;
}

static void
claim_keys(struct fz_bugs *bugs, struct fz_bug *bug, const struct fz_record *finding)
{
	const char *signature = signature_of(finding);
	struct fz_buf key = id_key(finding, false);
	struct fz_hash same = identity(finding);

	claim(&bugs->by_id, key.data, key.len, bug);
	fz_buf_printf(&key, "\n%s", signature);
	claim(&bugs->by_id, key.data, key.len, bug);
	claim(&bugs->by_identity, &same, sizeof same, bug);
	if (is_vague(finding))
		claim(&bugs->by_signature, signature, strlen(signature), bug);
	fz_buf_free(&key);
}

/* The bug whose duplicates came before this, their original. */
static struct fz_bug *
awaiting_bug(const struct fz_bugs *bugs, const struct fz_record *finding)
{
	struct fz_buf key = id_key(finding, false);
	struct fz_bug *bug = look_up(bugs, &bugs->by_id, key.data, key.len);

	fz_buf_free(&key);
	return bug && bug->headless ? bug : NULL;
}

static struct fz_bug *
bug_of(struct fz_bugs *bugs, const struct fz_record *finding)
{
	const char *signature = signature_of(finding);
	bool duplicate = fz_ruling_is(finding, FZ_YES), distinct = fz_ruling_is(finding, FZ_NO);
	struct fz_bug *bug = NULL;

	if (duplicate && fz_json_has(finding->json, "dedup.of"))
		return linked_bug(bugs, finding);
	if (!distinct && !fz_ruling_is(finding, FZ_UNSURE)) {
		struct fz_hash same = identity(finding);

		bug = look_up(bugs, &bugs->by_identity, &same, sizeof same);
	}
	if (bug)
		return bug;
	bug = new_bug(bugs);
	if (is_vague(finding) && !duplicate && !distinct)
		bug->like = look_up(bugs, &bugs->by_signature, signature, strlen(signature));
	return bug;
}

struct fz_bug *
fz_bugs_add(struct fz_bugs *bugs, struct fz_record *finding)
{
	fz_remove(finding, "embedding");

	bool duplicate = fz_ruling_is(finding, FZ_YES);
	enum fz_review review = fz_review_named(fz_get(finding, "review"));
	struct fz_bug *awaiting = duplicate ? NULL : awaiting_bug(bugs, finding);
	struct fz_bug *bug = awaiting ? awaiting : bug_of(bugs, finding);
	bool is_head = awaiting;

	bug->misspelt |= !fz_check_spelling(finding);
	bug->filed |= fz_json_has(finding->json, "filed");
	if (!bug->count++ || is_head) {
		set_first(bugs, bug, finding);
		bug->known = duplicate;
		bug->headless &= !is_head;
	} else {
		offer_example(bug, finding);
	}
	if (review && (!bug->review || is_head))
		bug->review = review;
	if (bug->review) /* a person has judged it on its own */
		bug->like = NULL;
	claim_keys(bugs, bug, finding);
	return bug;
}

const struct fz_bug *
fz_bug_with_id(const struct fz_bugs *bugs, jv id)
{
	struct fz_buf key = { 0 };

	fz_buf_dump(&key, id);
	const struct fz_bug *bug = look_up(bugs, &bugs->by_id, key.data, key.len);
	fz_buf_free(&key);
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
	fz_map_free(&bugs->by_identity);
	fz_map_free(&bugs->by_signature);
	fz_map_free(&bugs->fingerprints);
	*bugs = (struct fz_bugs){ 0 };
}

struct fz_record *
fz_bug_record(const struct fz_bug *bug)
{
	static const char *const keys[] = {
		"code",          "code_b64",          "stdin",          "files",          "run",
		"original_code", "original_code_b64", "original_stdin", "original_files",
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
