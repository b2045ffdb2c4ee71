/* Findings into bugs. A bug keeps two of its records, and those only as text. */
#include "bug/bug.h"

bool
fz_shares_signature(const struct fz_record *finding)
{
	return (fz_signature(finding) && !fz_specific_signature(finding)) ||
	       fz_field_is(finding, "dedup.by", "review") ||
	       (fz_ruling_is(finding, FZ_UNSURE) && fz_field_is(finding, "dedup.by", "signature"));
}

/* Where the signature does not tell bugs apart, the id does, which reduction leaves alone. */
static struct fz_hex
fingerprint(struct fz_bugs *bugs, const struct fz_record *finding)
{
	const char *signature = fz_signature(finding);
	/* Release 0.1.0 took even a bare signal for a place. */
	bool former = fz_has_former_format(finding) && !fz_field_is(finding, "dedup.by", "review");
	struct fz_key identity =
		former ? fz_quote_key(signature, strlen(signature)) : fz_identity(finding);

	if ((former || !fz_shares_signature(finding)) &&
	    !(*fz_key_at(&bugs->fingerprints, identity))++)
		return fz_hex(identity.hash);
	if (fz_fault_site(finding).place && !fz_field_is(finding, "dedup.by", "review") &&
	    !(*fz_key_at(&bugs->fingerprints, fz_site_key(finding)))++)
		return fz_hex(fz_site_key(finding).hash);

	struct fz_id *id = fz_id_of(finding);
	struct fz_buf key = { 0 };

	fz_buf_printf(&key, "%s%s", fz_id_json(id), signature ? signature : "");
	size_t repeats = (*fz_map_at(&bugs->fingerprints, key.data, key.len))++;
	fz_buf_printf(&key, " %zu", repeats);
	struct fz_hex print = fz_hex(fz_hash128(key.data, key.len));
	fz_buf_free(&key);
	fz_id_free(id);
	return print;
}

static void
keep_line(char **line, const struct fz_record *finding)
{
	free(*line);
	*line = fz_copy(finding->line.data, finding->line.len);
}

/* The best example reproduces, follows no error and is small. Of equals, the first is. */
static void
offer_example(struct fz_bug *bug, const struct fz_record *finding, bool is_first)
{
	bool reproduced = fz_json_has(finding->json, "run.flaky") &&
	                  !fz_json_true(finding->json, "run.flaky");
	struct fz_program *program = fz_program_of(finding, NULL);
	uint64_t flaws = 2 * !reproduced + fz_json_true(finding->json, "run.after_error");
	uint64_t cost = program ? flaws << 32 | fz_program_size(program) : UINT64_MAX;

	fz_program_free(program);
	if (is_first ? cost > bug->example_cost : cost >= bug->example_cost)
		return;
	keep_line(&bug->example, finding);
	bug->example_cost = cost;
	bug->reproduced = reproduced;
}

/* A bug that began with a duplicate gets a new first finding when the original turns up. */
static void
set_first(struct fz_bugs *bugs, struct fz_bug *bug, const struct fz_record *finding)
{
	if (!bug->first || fz_signature_hash(finding) != bug->signature) {
		bug->fingerprint = fingerprint(bugs, finding);
		bug->example_cost = UINT64_MAX;
	}
	keep_line(&bug->first, finding);
	bug->signature = fz_signature_hash(finding);
	bug->site = fz_fault_site(finding);
	bug->verdict = fz_verdict_of(finding);
}

/* The maps hold a bug's index plus one. */
static struct fz_bug *
numbered(const struct fz_bugs *bugs, size_t number)
{
	return number ? bugs->all.at[number - 1] : NULL;
}

static void
claim(size_t *number, const struct fz_bug *bug)
{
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

/*
 * The bug of a duplicate's original. Ids may repeat, so one with its signature is preferred.
 *
 * fz-dedup marks the originals that are known, and gives every other a ruling, which fz-run takes
 * away when the result changes. So an original of fz-dedup's that is absent may have been fixed,
 * and one with no ruling and another signature is another bug now, which gives NULL.
 */
static struct fz_bug *
bug_of_original(struct fz_bugs *bugs, const struct fz_record *finding)
{
	bool known = fz_json_has(finding->json, "dedup.known");
	bool by_dedup = fz_json_has(finding->json, "dedup.rule");
	bool unruled = *fz_number_by_id(&bugs->unruled, finding, "dedup.of", NULL);
	size_t exact = *fz_number_by_id(&bugs->by_id_and_signature, finding, "dedup.of",
	                                fz_signature(finding));

	/* It follows the finding that was merged by cause, which a person may have separated. */
	if (fz_json_has(finding->json, "dedup.via")) {
		size_t via = *fz_number_by_id(&bugs->by_id_and_signature, finding, "dedup.via",
		                              fz_signature(finding));

		if (via)
			return numbered(bugs, via);
	}
	if (!known && (exact || (by_dedup && unruled)))
		return numbered(bugs, exact);

	size_t *number = fz_number_by_id(&bugs->by_id, finding, "dedup.of", known ? "known" : NULL);
	if (!*number) {
		struct fz_bug *bug = new_bug(bugs);

		bug->known = known || !(by_dedup || unruled);
		bug->awaits_original = !known;
		bug->by_dedup = by_dedup;
		claim(number, bug);
	}
	return numbered(bugs, *number);
}

/* The same from the other side: the bug whose duplicates came before this, their original. */
static struct fz_bug *
bug_of_duplicates(struct fz_bugs *bugs, const struct fz_record *record, bool unruled)
{
	struct fz_bug *bug = fz_bug_at(bugs, record, "id");

	if (unruled)
		*fz_number_by_id(&bugs->unruled, record, "id", NULL) = true;
	if (!bug || !bug->awaits_original)
		return NULL;
	bug->known = false;
	return bug->by_dedup && unruled && fz_signature_hash(record) != bug->signature ? NULL : bug;
}

static void
relate(struct fz_bug *one, struct fz_bug *other, const char *why)
{
	if (!other || other == one || !why)
		return;
	for (size_t i = 0; i < one->kin.len; i++)
		if (one->kin.at[i].bug == other)
			return;
	FZ_PUSH(one->kin, (struct fz_kin){ other, NULL, fz_format("%s", why) });
	FZ_PUSH(other->kin, (struct fz_kin){ one, NULL, fz_format("%s", why) });
}

static void
note_kin(struct fz_bugs *bugs, struct fz_bug *bug, const struct fz_record *finding)
{
	const char *why = fz_get(finding, "dedup.why");

	if (why && fz_signature(finding) && fz_field_is(finding, "dedup.by", "cause"))
		FZ_PUSH(bug->kin, (struct fz_kin){ bug, fz_format("%s", fz_signature(finding)),
		                                   fz_format("%s", why) });
	FZ_EACH (near, finding->json, "dedup.related") {
		char *path = fz_format("dedup.related.%d.id", near.index);

		relate(bug, fz_bug_at(bugs, finding, path), fz_json_string(near.json, "why"));
		free(path);
	}
}

/* To the first few bugs that fz-bisect traced to the same commit. */
static void
relate_by_commit(struct fz_bugs *bugs, struct fz_bug *bug, const char *commit)
{
	for (int nth = 0; commit && nth < 8; nth++) {
		char *key = fz_format("%d %s", nth, commit);
		size_t *number = fz_map_at(&bugs->by_commit, key, strlen(key));

		free(key);
		claim(number, bug);
		if (numbered(bugs, *number) == bug)
			break;
		relate(bug, numbered(bugs, *number), "both have the same first bad commit");
	}
}

static struct fz_bug *
bug_by_keys(struct fz_bugs *bugs, const struct fz_record *finding, fz_keys keys)
{
	bool distinct = fz_ruling_is(finding, FZ_NO);
	struct fz_bug *like = NULL, *elsewhere = NULL;

	for (size_t i = 0; i < keys.len && !distinct; i++) {
		struct fz_bug *bug = numbered(bugs, fz_key_get(&bugs->by_key, keys.at[i]));

		if (keys.at[i].weak)
			like = bug;
		else if (i && bug && fz_sites_differ(bug->site, fz_fault_site(finding)))
			elsewhere = bug; /* the first key has the site */
		else if (bug && !fz_ruling_is(finding, FZ_UNSURE))
			return bug;
	}
	struct fz_bug *bug = new_bug(bugs);
	relate(bug, elsewhere, fz_other_instruction);
	bug->known = fz_ruling_is(finding, FZ_YES) && !fz_json_has(finding->json, "dedup.of");
	bug->like = bug->known ? NULL : like;
	return bug;
}

/* Another signature may be another bug after all, so it is shown only to be rid of an error. */
static bool
can_stand_in(const struct fz_bug *bug, const struct fz_record *member)
{
	if (fz_field_is(member, "dedup.by", "cause") || fz_json_has(member->json, "dedup.via"))
		return bug->after_error && !fz_json_true(member->json, "run.after_error");
	return bug->signature && bug->signature == fz_signature_hash(member);
}

struct fz_bug *
fz_bugs_add(struct fz_bugs *bugs, struct fz_record *record)
{
	if (!fz_is_finding(record)) {
		bug_of_duplicates(bugs, record, true);
		return NULL;
	}
	fz_remove(record, "embedding");

	bool duplicate = fz_ruling_is(record, FZ_YES),
	     unruled = !fz_json_has(record->json, "dedup");
	struct fz_bug *bug = duplicate ? NULL : bug_of_duplicates(bugs, record, unruled);
	enum fz_review review = fz_review_named(fz_get(record, "review"));
	fz_keys keys = fz_keys_of(record, (struct fz_trust){ .content = true });
	bool is_original = bug;

	if (duplicate && fz_json_has(record->json, "dedup.of"))
		bug = bug_of_original(bugs, record);
	if (!bug)
		bug = bug_by_keys(bugs, record, keys);

	bool is_first = !bug->count++ || is_original;
	if (is_first)
		set_first(bugs, bug, record);
	if (is_first || can_stand_in(bug, record))
		offer_example(bug, record, is_first);
	bug->after_error = (bug->count == 1 || bug->after_error) &&
	                   fz_json_true(record->json, "run.after_error");
	bug->awaits_original &= !is_original;
	bug->misspelt |= !fz_check_spelling(record);
	bug->filed |= fz_json_has(record->json, "filed");
	if (review && (!bug->review || is_original))
		bug->review = review;
	if (bug->review) /* a person has judged it on its own */
		bug->like = NULL;
	note_kin(bugs, bug, record);
	relate_by_commit(bugs, bug, fz_get(record, "bisect.commit"));
	if (fz_is_former_duplicate(record)) /* what repeats it, and not its original, was hidden */
		*fz_number_by_id(&bugs->unruled, record, "id", NULL) = true;

	claim(fz_number_by_id(&bugs->by_id, record, "id", NULL), bug);
	claim(fz_number_by_id(&bugs->by_id_and_signature, record, "id", fz_signature(record)), bug);
	for (size_t i = 0; i < keys.len; i++)
		claim(fz_key_at(&bugs->by_key, keys.at[i]), bug);
	free(keys.at);
	return bug;
}

struct fz_bug *
fz_bug_at(struct fz_bugs *bugs, const struct fz_record *record, const char *path)
{
	return numbered(bugs, *fz_number_by_id(&bugs->by_id, record, path, NULL));
}

struct fz_record *
fz_bug_record(const struct fz_bug *bug)
{
	static const char *const keys[] = {
		"run",
		"original_code",
		"original_code_b64",
		"original_stdin",
		"original_files",
		"original_flags",
	};
	static const char *const if_any[] = { "versions", "bisect" };
	struct fz_record *record = fz_record_parse(bug->first, strlen(bug->first), NULL);

	if (bug->review)
		fz_set_text(record, "review", fz_review_names[bug->review]);
	if (!strcmp(bug->example, bug->first))
		return record;

	struct fz_record *example = fz_record_parse(bug->example, strlen(bug->example), NULL);
	struct fz_program *program = fz_program_of(example, NULL);

	if (program)
		fz_set_program(record, program);
	for (size_t i = 0; i < FZ_COUNT(keys); i++) {
		if (fz_json_has(example->json, keys[i]))
			fz_set(record, keys[i], fz_json(example->json, keys[i]));
		else
			fz_remove(record, keys[i]);
	}
	for (size_t i = 0; i < FZ_COUNT(if_any); i++)
		if (fz_json_has(example->json, if_any[i]))
			fz_set(record, if_any[i], fz_json(example->json, if_any[i]));
	fz_program_free(program);
	fz_record_free(example);
	return record;
}

void
fz_bugs_free(struct fz_bugs *bugs)
{
	for (size_t i = 0; i < bugs->all.len; i++) {
		struct fz_bug *bug = bugs->all.at[i];

		for (size_t k = 0; k < bug->kin.len; k++) {
			free(bug->kin.at[k].signature);
			free(bug->kin.at[k].why);
		}
		free(bug->kin.at);
		free(bug->first);
		free(bug->example);
		free(bug);
	}
	free(bugs->all.at);
	fz_map_free(&bugs->by_id);
	fz_map_free(&bugs->by_id_and_signature);
	fz_map_free(&bugs->by_key);
	fz_map_free(&bugs->by_commit);
	fz_map_free(&bugs->fingerprints);
	fz_map_free(&bugs->unruled);
	*bugs = (struct fz_bugs){ 0 };
}

void
fz_read_grouped(struct fz_grouped *all, char *const *files)
{
	struct fz_input *in = fz_open(files, FZ_SIDE);
	struct fz_filter *where = fz_where ? fz_filter("--where", fz_where) : NULL;

	for (struct fz_record *record; (record = fz_read(in)); fz_record_free(record)) {
		bool wanted = !where || fz_filter_true(where, record->json);

		if (wanted && fz_is_finding(record))
			fz_ensure_id(record);
		fz_spool_add(&all->records, record);
		FZ_PUSH(all->bug_of, wanted ? fz_bugs_add(&all->bugs, record) : NULL);
	}
	fz_filter_free(where);
	fz_close(in);
}
