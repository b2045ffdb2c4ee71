/* The cheap evidence: keys that two findings of one bug have in common. */
#include "dedup.h"

enum { SHORTEST_MENTION = 12 };

/* In the order in which they are tried. A symptom alone settles nothing. */
enum kind { PROGRAM, SIGNATURE, CLUSTER, VECTOR, SYMPTOM, KINDS };

static const char *const kind_names[] = { "program", "signature", "cluster", "vector" };

/* A hash of each kind, or zero. */
struct keys {
	struct fz_hash of[KINDS];
};

bug_list bugs;
static struct fz_map numbers[KINDS]; /* of bugs, from 1 */
static struct fz_map loaded_ids;     /* likewise */

static bool
is_key(struct fz_hash key)
{
	return key.high || key.low;
}

static struct bug *
look_up(enum kind kind, struct fz_hash key)
{
	size_t number = is_key(key) ? fz_map_get(&numbers[kind], &key, sizeof key) : 0;

	return number ? bugs.at[number - 1] : NULL;
}

static void
file_under(enum kind kind, struct fz_hash key, const struct bug *bug)
{
	const struct bug *holder = look_up(kind, key);

	if (is_key(key) && (!holder || holder->standing < bug->standing))
		*fz_map_at(&numbers[kind], &key, sizeof key) = bug->row + 1;
}

static void
file_under_all(const struct keys *keys, const struct bug *bug)
{
	for (enum kind kind = 0; kind < KINDS; kind++)
		file_under(kind, keys->of[kind], bug);
}

static uint64_t
signature_hash(const struct fz_record *record)
{
	const char *signature = fz_signature(record);

	return signature ? fz_hash64(signature, strlen(signature)) : 0;
}

/* Clusters and vectors must not join different signatures, so those go into their keys. */
static struct fz_hash
signed_key(const struct fz_record *record, const void *bytes, size_t len)
{
	struct fz_hash key = fz_hash128(bytes, len);

	key.low ^= signature_hash(record);
	return key;
}

static struct keys
keys_of(const struct fz_record *record)
{
	const char *signature = fz_signature(record);
	bool telling = settings.trust_symptoms || fz_telling_signature(record);
	struct fz_program *program = fz_program_of(record, NULL);
	struct keys keys = { 0 };

	if (program && fz_code(program)->len)
		keys.of[PROGRAM] = fz_program_hash(program);
	fz_program_free(program);
	if (signature)
		keys.of[telling ? SIGNATURE : SYMPTOM] = fz_hash128(signature, strlen(signature));
	return keys;
}

/* Read from the line, because libjq would round an id that is a large number. */
static struct fz_hash
cluster_key(const struct fz_record *record)
{
	struct fz_hash key = { 0 };
	struct fz_buf cluster = { 0 };

	if (!fz_json_has(record->json, "cluster"))
		fz_warn_once(NULL,
		             "--trust-clusters: a finding has no cluster; run fz-cluster first");
	fz_get_raw(record, "cluster", &cluster);
	if (fz_json_has(record->json, "cluster.id"))
		key = signed_key(record, cluster.data, cluster.len);
	fz_buf_free(&cluster);
	return key;
}

static struct fz_hash
vector_key(struct fz_record *record)
{
	const fz_vector *vector = read_vector(record);

	if (!vector || space_threshold() > 1)
		return (struct fz_hash){ 0 };
	return signed_key(record, vector->at, vector->len * sizeof *vector->at);
}

static struct bug *
add_bug(const struct fz_record *record)
{
	struct bug *bug = fz_alloc(1, sizeof *bug);
	struct fz_buf id = { 0 };

	fz_get_raw(record, "id", &id);
	*bug = (struct bug){
		.id = id.data,
		.brief = settings.judge ? brief_of(record) : NULL,
		.signature = signature_hash(record),
		.row = bugs.len,
		.known = jv_null(),
	};
	FZ_PUSH(bugs, bug);
	place_vector();
	return bug;
}

static bool
match(struct finding *finding, const struct keys *keys)
{
	for (enum kind kind = 0; kind < SYMPTOM && !finding->reviewed; kind++) {
		struct bug *bug = look_up(kind, keys->of[kind]);

		if (bug && (!finding->match || finding->match->standing < bug->standing)) {
			finding->answer = FZ_YES;
			finding->match = bug;
			finding->by = kind_names[kind];
			finding->cosine = kind == VECTOR ? 1 : 0;
		}
	}
	return finding->match;
}

void
admit(struct finding *finding)
{
	struct keys keys = keys_of(finding->record);

	if (settings.trust_clusters)
		keys.of[CLUSTER] = cluster_key(finding->record);
	if (!match(finding, &keys)) {
		keys.of[VECTOR] = vector_key(finding->record);
		if (!match(finding, &keys))
			finding->own = add_bug(finding->record);
	}
	file_under_all(&keys, finding->own ? finding->own : finding->match);
}

struct bug *
first_with_symptom(const struct finding *finding)
{
	struct bug *first = look_up(SYMPTOM, keys_of(finding->record).of[SYMPTOM]);

	return first == finding->own ? NULL : first;
}

struct bug *
original(struct bug *bug)
{
	while (bug->same)
		bug = bug->same;
	return bug;
}

void
lend_signature(struct bug *bug, const struct fz_record *duplicate)
{
	if (!bug->signature)
		bug->signature = signature_hash(duplicate);
}

/* An issue has no signature, but may quote one as a whole line or between backticks. */
static void
file_under_mentions(const char *text, const struct bug *bug)
{
	while (text && *(text += strspn(text, "`\n\r\t "))) {
		size_t len = strcspn(text, "`\n"), end = len;

		while (strchr("\r\t ", text[end - 1]))
			end--;
		if (end >= SHORTEST_MENTION)
			file_under(SIGNATURE, fz_hash128(text, end), bug);
		text += len;
	}
}

static enum standing
standing_of(const struct fz_record *record)
{
	const char *state = fz_get(record, "state");

	if (state)
		return strcasecmp(state, "closed") == 0 ? CLOSED : OPEN;
	return fz_json_true(record->json, "dedup.regression") ? OPEN : SEEN;
}

static jv
describe_known(const struct fz_record *record)
{
	static const char *const shown[] = { "url", "title", "state" };
	jv known = jv_object();

	for (size_t i = 0; i < FZ_COUNT(shown); i++)
		if (fz_get(record, shown[i]))
			fz_json_set(&known, shown[i], fz_json(record->json, shown[i]));
	return known;
}

/* Ties a loaded bug to the one that an earlier run found it to repeat, if that is loaded too. */
static void
restore_ruling(struct bug *bug, const struct fz_record *record)
{
	const char *by = fz_get(record, "dedup.by");
	struct fz_buf id = { 0 };

	if (!fz_ruling_is(record, FZ_YES))
		return;
	fz_original_id(record, &id);
	size_t number = fz_map_get(&loaded_ids, id.data, id.len);
	fz_buf_free(&id);
	if (!number)
		return;
	bug->same = bugs.at[number - 1];
	bug->by_vector = by && !strcmp(by, kind_names[VECTOR]);
	lend_signature(bug->same, record);
}

static void
load_bug(struct fz_record *record, bool known)
{
	struct keys keys = keys_of(record);
	struct bug *bug = look_up(SIGNATURE, keys.of[SIGNATURE]);

	if (!bug || bug->standing < standing_of(record)) {
		fz_ensure_id(record);
		read_vector(record);
		bug = add_bug(record);
		restore_ruling(bug, record);
		bug->standing = standing_of(record);
		bug->known = known ? describe_known(record) : jv_null();

		size_t *number = fz_map_at(&loaded_ids, bug->id, strlen(bug->id));
		*number = *number ? *number : bug->row + 1;
	}
	fz_check_spelling(record);
	file_under_all(&keys, bug);
	if (!fz_signature(record)) {
		file_under_mentions(fz_get(record, "title"), bug);
		file_under_mentions(fz_get(record, "text"), bug);
	}
}

void
load_bugs(const char *path, bool known)
{
	struct fz_input *in = fz_open_path(path, FZ_SIDE);

	for (struct fz_record *record; (record = fz_read(in)); fz_record_free(record))
		if (fz_is_finding(record))
			load_bug(record, known);
	fz_close(in);
}

void
bugs_free(void)
{
	for (size_t i = 0; i < bugs.len; i++) {
		free(bugs.at[i]->id);
		free(bugs.at[i]->brief);
		jv_free(bugs.at[i]->known);
		free(bugs.at[i]);
	}
	free(bugs.at);
	fz_map_free(&loaded_ids);
	for (enum kind kind = 0; kind < KINDS; kind++)
		fz_map_free(&numbers[kind]);
}
