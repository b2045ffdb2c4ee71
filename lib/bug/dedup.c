#include "bug/dedup.h"

#include <math.h>

enum { SHORTEST_QUOTE = 12 };

static struct fz_seen *
look_up(const struct fz_dedup *dedup, struct fz_key key)
{
	size_t number = fz_key_get(&dedup->by_key, key);

	return number ? dedup->seen.at[number - 1] : NULL;
}

static bool
outranks(const struct fz_seen *seen, const struct fz_seen *other)
{
	return seen && (!other || seen->state > other->state);
}

/* Takes the keys. */
static void
file_under(struct fz_dedup *dedup, fz_keys keys, const struct fz_seen *seen)
{
	for (size_t i = 0; i < keys.len; i++)
		if (keys.at[i].use != FZ_SOUGHT && outranks(seen, look_up(dedup, keys.at[i])))
			*fz_key_at(&dedup->by_key, keys.at[i]) = seen->row + 1;
	free(keys.at);
}

static bool
is_elsewhere(const struct fz_seen *seen, const struct fz_record *finding)
{
	return seen && seen->site.place && fz_sites_differ(seen->site, fz_fault_site(finding));
}

/* What is known is not doubted, or every run would report it anew. */
static bool
is_unlike(const struct fz_seen *seen, const struct fz_record *finding)
{
	char *why =
		seen && seen->clues && !seen->known ? fz_other_cause(seen->clues, finding) : NULL;
	bool unlike = why;

	free(why);
	return unlike;
}

/* A person's word on one finding is not extended to others by a guess. */
static bool
was_set_aside(const struct fz_record *finding)
{
	return fz_field_is(finding, "dedup.by", "review") ||
	       fz_review_named(fz_get(finding, "review")) >= FZ_BAD;
}

/* Its vector must be the one last read. */
static struct fz_seen *
add_seen(struct fz_dedup *dedup, const struct fz_record *finding)
{
	struct fz_seen *seen = fz_alloc(1, sizeof *seen);

	seen->id = fz_id_of(finding);
	seen->description = dedup->describe ? dedup->describe(finding) : NULL;
	seen->signature = fz_signature_hash(finding);
	seen->site = fz_fault_site(finding);
	seen->clues = was_set_aside(finding) ? NULL : fz_clues_of(finding);
	seen->row = dedup->seen.len;
	FZ_PUSH(dedup->seen, seen);
	fz_space_add(&dedup->space);
	return seen;
}

/* A report has no signature, so it shares that of its first duplicate, or it could join two. */
static uint64_t *
signature_of(struct fz_seen *seen)
{
	while (!seen->signature && seen->same && !seen->undecided)
		seen = seen->same;
	return &seen->signature;
}

static void
lend_signature(struct fz_seen *seen, const struct fz_record *duplicate)
{
	if (!*signature_of(seen))
		*signature_of(seen) = fz_signature_hash(duplicate);
}

static bool
signatures_agree(struct fz_seen *seen, const struct fz_record *finding)
{
	uint64_t signature = fz_signature_hash(finding);

	return !signature || !*signature_of(seen) || *signature_of(seen) == signature;
}

static enum fz_state
state_of(const struct fz_record *finding)
{
	const char *state = fz_get(finding, "state");

	if (state)
		return strcasecmp(state, "closed") == 0 ? FZ_CLOSED : FZ_OPEN;
	return fz_json_true(finding->json, "dedup.regression") ? FZ_OPEN : FZ_SEEN;
}

static char *
describe_known(const struct fz_record *finding)
{
	static const char *const shown[] = { "url", "title", "state" };
	struct fz_buf json = { 0 };
	jv known = jv_object();

	for (size_t i = 0; i < FZ_COUNT(shown); i++)
		if (fz_get(finding, shown[i]))
			fz_json_set(&known, shown[i], fz_json(finding->json, shown[i]));
	fz_buf_dump(&json, known);
	jv_free(known);
	return json.data;
}

/* It stays tied to what an earlier run found it to repeat, if that is loaded too. */
static struct fz_seen *
add_loaded(struct fz_dedup *dedup, struct fz_record *finding, bool known)
{
	size_t of = *fz_number_by_id(&dedup->loaded_ids, finding, "dedup.of", NULL);

	fz_ensure_id(finding);
	fz_space_read(&dedup->space, finding);

	struct fz_seen *seen = add_seen(dedup, finding);
	size_t *number = fz_number_by_id(&dedup->loaded_ids, finding, "id", NULL);

	*number = *number ? *number : seen->row + 1;
	seen->state = state_of(finding);
	seen->check = fz_check_of(finding);
	seen->known = known ? describe_known(finding) : NULL;
	if (of && fz_ruling_is(finding, FZ_YES) && !fz_is_former_duplicate(finding)) {
		seen->same = dedup->seen.at[of - 1];
		seen->by_vector = fz_field_is(finding, "dedup.by", fz_evidence_names[FZ_BY_VECTOR]);
		seen->by_cause = fz_field_is(finding, "dedup.by", "cause");
		lend_signature(seen->same, finding);
	}
	return seen;
}

void
fz_load_seen(struct fz_dedup *dedup, struct fz_record *finding, bool known)
{
	struct fz_trust trust = dedup->trust;
	struct fz_seen *seen = NULL;

	trust.clusters = false; /* they mean nothing outside their own run */
	fz_keys keys = fz_keys_of(finding, trust);
	for (size_t i = 0; i < keys.len; i++) {
		if (keys.at[i].kind == FZ_BY_SIGNATURE && keys.at[i].use != FZ_SOUGHT) {
			seen = look_up(dedup, keys.at[i]); /* the first is the finest */
			break;
		}
	}
	if (!seen || seen->state < state_of(finding))
		seen = add_loaded(dedup, finding, known);
	else if (!seen->other && !fz_ruling_is(finding, FZ_YES) && is_unlike(seen, finding))
		seen = seen->other = add_loaded(dedup, finding, known);
	if (!fz_signature(finding)) {
		fz_add_quotes(&keys, fz_get(finding, "title"), SHORTEST_QUOTE);
		fz_add_quotes(&keys, fz_get(finding, "text"), SHORTEST_QUOTE);
	}
	file_under(dedup, keys, seen);
}

void
fz_merge(struct fz_decision *decision, struct fz_seen *with, const char *by)
{
	decision->answer = FZ_YES;
	decision->match = with;
	decision->by = by;
	if (decision->own)
		decision->own->same = with;
}

static void
try_key(const struct fz_dedup *dedup, struct fz_decision *decision, struct fz_key key)
{
	struct fz_seen *seen = key.use == FZ_OFFERED ? NULL : look_up(dedup, key);
	bool by_signature = key.kind == FZ_BY_SIGNATURE;
	bool weak = key.weak || (by_signature && is_elsewhere(seen, decision->record));

	if (by_signature && !weak && is_unlike(seen, decision->record)) {
		decision->unlike = seen;
		seen = seen->other;
	}
	if (!seen || decision->reviewed || (key.kind == FZ_BY_VECTOR && seen == decision->unlike))
		return;
	if (weak) {
		decision->hints[key.kind] = seen;
	} else if (outranks(seen, decision->match)) {
		seen->check.rest = 0;
		fz_merge(decision, seen, fz_evidence_names[key.kind]);
		decision->cosine = key.kind == FZ_BY_VECTOR;
	}
}

void
fz_admit(struct fz_dedup *dedup, struct fz_decision *decision)
{
	struct fz_record *finding = decision->record;
	fz_keys keys = fz_keys_of(finding, dedup->trust);

	decision->reviewed = fz_field_is(finding, "dedup.by", "review");
	decision->by = decision->reviewed ? "review" : "builtin";
	for (size_t i = 0; i < keys.len; i++)
		try_key(dedup, decision, keys.at[i]);

	const fz_vector *vector = decision->match ? NULL : fz_space_read(&dedup->space, finding);
	if (vector && fz_space_threshold(&dedup->space, dedup->threshold) <= 1) {
		FZ_PUSH(keys, fz_vector_key(finding, vector));
		try_key(dedup, decision, keys.at[keys.len - 1]);
	}
	if (!decision->match)
		decision->own = add_seen(dedup, finding);
	else if (fz_has_former_format(finding))
		keys.len = 0; /* its finer keys may be another bug's */
	if (decision->own && decision->unlike && !decision->unlike->other)
		decision->unlike->other = decision->own;
	file_under(dedup, keys, decision->own ? decision->own : decision->match);
}

/* What was itself merged by vector is passed over, or a chain of small steps could go anywhere. */
static void
try_vectors(struct fz_dedup *dedup, struct fz_decision *decision)
{
	size_t rows = decision->own->row;
	const float *cosines = fz_space_cosines(&dedup->space, rows);
	float threshold = (float)fz_space_threshold(&dedup->space, dedup->threshold);

	for (size_t row = 0; row < rows; row++) {
		if (cosines[row] < threshold)
			continue;
		struct fz_seen *seen = dedup->seen.at[row], *best = decision->match;
		bool better = outranks(seen, best) ||
		              (seen->state == best->state && cosines[row] > decision->cosine);

		if (better && !seen->by_vector && signatures_agree(seen, decision->record) &&
		    !is_elsewhere(seen, decision->record) && seen != decision->unlike) {
			fz_merge(decision, seen, fz_evidence_names[FZ_BY_VECTOR]);
			decision->cosine = cosines[row];
			decision->own->by_vector = true;
		}
	}
}

/* Each old check is one new check at most, or a second in its function would be hidden. */
static void
try_moved_checks(struct fz_dedup *dedup, struct fz_decision *decision)
{
	struct fz_check check = fz_check_of(decision->record);
	uint64_t build = decision->own->site.build;
	struct fz_seen *best = NULL;

	for (size_t row = 0; check.rest && row < decision->own->row; row++) {
		struct fz_seen *seen = dedup->seen.at[row];

		if (seen->check.rest == check.rest && seen->site.build != build &&
		    (!best ||
		     labs(seen->check.line - check.line) < labs(best->check.line - check.line)))
			best = seen;
	}
	if (!best)
		return;
	best->check.rest = 0;
	fz_merge(decision, best, fz_evidence_names[FZ_BY_SIGNATURE]);
	decision->why = fz_format("the same check, which was at line %ld in another build",
	                          best->check.line);
}

/* Only with the first of each bug, or a chain of small steps could go anywhere. */
static void
try_causes(struct fz_dedup *dedup, struct fz_decision *decision)
{
	const struct fz_clues *clues = decision->own->clues;
	const float *cosines = fz_space_cosines(&dedup->space, decision->own->row);

	for (size_t row = 0; row < decision->own->row; row++) {
		struct fz_seen *seen = dedup->seen.at[row];
		char *why;

		if (!seen->clues || (seen->same && !seen->undecided))
			continue;
		if (dedup->by_cause && outranks(seen, decision->match) &&
		    (why = fz_same_cause(seen->clues, clues))) {
			fz_merge(decision, seen, "cause");
			decision->own->by_cause = true;
			free(decision->why);
			decision->why = why;
		} else if (decision->related.len < FZ_MOST_RELATED &&
		           (why = seen == decision->unlike
		                          ? fz_other_cause(seen->clues, decision->record)
		                          : fz_near_cause(seen->clues, clues))) {
			FZ_PUSH(decision->related,
			        (struct fz_neighbour){ seen, cosines[row], why });
		}
	}
}

/* What has its signature as release 0.1.0 had it, and cannot be compared more closely. */
static struct fz_seen *
former_match(const struct fz_dedup *dedup, const struct fz_record *finding)
{
	char *former = fz_former_signature(finding);
	struct fz_seen *seen = former ? look_up(dedup, fz_quote_key(former, strlen(former))) : NULL;

	free(former);
	return seen && seen->site.build != fz_site_of(finding).build ? seen : NULL;
}

static void
note_doubt(const struct fz_dedup *dedup, struct fz_decision *decision)
{
	enum fz_evidence by = FZ_BY_SIGNATURE;

	if (decision->reviewed)
		return;
	if ((decision->match = decision->unlike))
		decision->why = fz_other_cause(decision->unlike->clues, decision->record);
	else if ((decision->match = decision->hints[by]))
		decision->why = fz_format("%s", fz_other_instruction);
	else if ((decision->match = former_match(dedup, decision->record)))
		decision->why =
			fz_format("the same signature in the coarser form of release 0.1.0");
	else if (!(decision->match = decision->hints[by = FZ_BY_SYMPTOM]))
		return;
	decision->answer = FZ_UNSURE;
	decision->by = fz_evidence_names[by];
}

bool
fz_decide(struct fz_dedup *dedup, struct fz_decision *decision)
{
	struct fz_seen *by_program = decision->hints[FZ_BY_PROGRAM];

	/* Only now is it clear whether a report with this program has got a signature. */
	if (outranks(by_program, decision->match) &&
	    signatures_agree(by_program, decision->record)) {
		fz_merge(decision, by_program, fz_evidence_names[FZ_BY_PROGRAM]);
		decision->cosine = 0;
	}
	if (!decision->match && !decision->reviewed && !decision->unlike)
		try_moved_checks(dedup, decision);
	if (!decision->match && decision->own->clues)
		try_causes(dedup, decision);
	if (!decision->match && !decision->reviewed)
		try_vectors(dedup, decision);
	if (decision->match) {
		lend_signature(decision->match, decision->record);
		return true;
	}
	if (dedup->describe && !decision->reviewed)
		return false;
	fz_find_nearest(dedup, decision);
	note_doubt(dedup, decision);
	return true;
}

/* Gives the cosine that the next one must beat. */
static float
insert_neighbour(struct fz_decision *decision, struct fz_neighbour added)
{
	size_t at = decision->nearest.len, decided = 0;

	FZ_PUSH(decision->nearest, added);
	struct fz_neighbour *nearest = decision->nearest.at;
	for (; at && nearest[at - 1].cosine < added.cosine; at--)
		nearest[at] = nearest[at - 1];
	nearest[at] = added;
	for (at = 0; at < decision->nearest.len; at++) {
		decided += !nearest[at].seen->undecided;
		if (decided == FZ_NEAREST) {
			decision->nearest.len = at + 1;
			return nearest[at].cosine;
		}
	}
	return -INFINITY;
}

void
fz_find_nearest(struct fz_dedup *dedup, struct fz_decision *decision)
{
	size_t rows = decision->own->row;
	const float *cosines = fz_space_cosines(&dedup->space, rows);
	struct fz_seen **seen = dedup->seen.at;
	float bar = -INFINITY;

	decision->nearest.len = 0;
	for (size_t row = 0; row < rows; row++)
		if (cosines[row] > bar && (seen[row]->undecided || !seen[row]->same))
			bar = insert_neighbour(
				decision, (struct fz_neighbour){ seen[row], cosines[row], NULL });
}
