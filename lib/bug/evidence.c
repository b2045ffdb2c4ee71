#include "bug/evidence.h"

#include "core/pattern.h"

#include <ctype.h>

const char *const fz_evidence_names[] = { "program", "signature", "content",
	                                  "cluster", "vector",    "symptom" };
const char fz_other_instruction[] = "both fault in the same functions, at different instructions";

uint64_t
fz_signature_hash(const struct fz_record *finding)
{
	return fz_hash_at(finding, "run.signature");
}

struct fz_site
fz_fault_site(const struct fz_record *finding)
{
	struct fz_site site = fz_site_of(finding);

	if (site.place && !fz_is_memory_fault(finding))
		site.place = 0;
	return site;
}

static struct fz_key
signed_key(const struct fz_record *finding, enum fz_evidence kind, struct fz_hash hash)
{
	hash.low ^= fz_signature_hash(finding);
	return (struct fz_key){ .kind = kind, .hash = hash };
}

struct fz_key
fz_vector_key(const struct fz_record *finding, const fz_vector *vector)
{
	return signed_key(finding, FZ_BY_VECTOR,
	                  fz_hash128(vector->at, vector->len * sizeof *vector->at));
}

struct fz_key
fz_site_key(const struct fz_record *finding)
{
	struct fz_site site = fz_site_of(finding);

	return signed_key(finding, FZ_BY_SIGNATURE, fz_hash128(&site.place, sizeof site.place));
}

struct fz_check
fz_check_of(const struct fz_record *finding)
{
	FZ_PATTERN(place, "\\.\\w+:(\\d{1,9})(?::\\d+)?(?=.* in )");
	bool has_stack = fz_verdict_of(finding) == FZ_CRASH && fz_get(finding, "run.frames.0");
	char *signature = has_stack ? fz_current_signature(finding) : NULL;
	struct fz_check check = { 0 };
	struct fz_match match;

	if (fz_matches(&place, fz_span_of(signature), &match)) {
		const char *after = match.group[0].at + match.group[0].len;

		check.line = strtol(match.group[1].at, NULL, 10);
		check.rest = fz_hash64(signature, match.group[1].at - signature) ^
		             fz_hash64(after, strlen(after));
	}
	free(signature);
	return check;
}

struct fz_key
fz_quote_key(const char *text, size_t len)
{
	return (struct fz_key){ .kind = FZ_BY_SIGNATURE, .hash = fz_hash128(text, len) };
}

struct fz_key
fz_identity(const struct fz_record *finding)
{
	const char *signature = fz_signature(finding);

	if (fz_specific_signature(finding))
		return fz_quote_key(signature, strlen(signature));

	const char *title = fz_get(finding, "title"), *text = fz_get(finding, "text");
	struct fz_program *program = fz_program_of(finding, NULL);
	struct fz_buf all = { 0 };

	fz_buf_printf(&all, "%s%s%s%c%s", signature ? signature : "",
	              program ? fz_hex(fz_program_hash(program)).text : "", title ? title : "",
	              '\0', text ? text : "");
	if (all.len == 1)
		fz_get_raw(finding, "id", &all);
	struct fz_key key = { .kind = FZ_BY_CONTENT, .hash = fz_hash128(all.data, all.len) };
	fz_buf_free(&all);
	fz_program_free(program);
	return key;
}

/* One program can meet two bugs, in two builds or by chance, and a report has no signature. */
static void
add_program(fz_keys *keys, const struct fz_record *finding)
{
	struct fz_program *program = fz_program_of(finding, NULL);

	if (program && fz_code(program)->len) {
		struct fz_hash hash = fz_program_hash(program);

		FZ_PUSH(*keys, signed_key(finding, FZ_BY_PROGRAM, hash));
		FZ_PUSH(*keys, (struct fz_key){ FZ_BY_PROGRAM, hash, .weak = true });
	}
	fz_program_free(program);
}

fz_keys
fz_keys_of(const struct fz_record *finding, struct fz_trust trust)
{
	const char *signature = fz_signature(finding);
	bool specific = trust.symptoms || fz_specific_signature(finding);
	fz_keys keys = { 0 };

	if (trust.programs)
		add_program(&keys, finding);
	if (specific && fz_fault_site(finding).place)
		FZ_PUSH(keys, fz_site_key(finding));
	if (trust.programs && fz_has_former_format(finding))
		fz_add_former_keys(&keys, finding);
	if (signature)
		FZ_PUSH(keys, (struct fz_key){ specific ? FZ_BY_SIGNATURE : FZ_BY_SYMPTOM,
		                               fz_hash128(signature, strlen(signature)),
		                               .weak = !specific });
	if (trust.programs && fz_get(finding, "run.failure"))
		fz_seek_former_keys(&keys, finding);
	if (trust.content && !specific)
		FZ_PUSH(keys, fz_identity(finding));
	if (trust.clusters && fz_json_has(finding->json, "cluster.id")) {
		struct fz_buf json = { 0 };

		fz_get_raw(finding, "cluster", &json);
		FZ_PUSH(keys, signed_key(finding, FZ_BY_CLUSTER, fz_hash128(json.data, json.len)));
		fz_buf_free(&json);
	}
	return keys;
}

static void
add_pieces(fz_keys *keys, const char *text, const char *separators, size_t shortest)
{
	while (text && *(text += strspn(text, " \t\n\v\f\r"))) {
		size_t len = strcspn(text, separators), end = len;

		while (end && isspace((unsigned char)text[end - 1]))
			end--;
		if (end >= shortest)
			FZ_PUSH(*keys, fz_quote_key(text, end));
		text += len + (text[len] != '\0');
	}
}

void
fz_add_quotes(fz_keys *keys, const char *text, size_t shortest)
{
	add_pieces(keys, text, "\n`", shortest);
	if (text && strchr(text, '`')) /* a signature may have backticks of its own */
		add_pieces(keys, text, "\n", shortest);
}

size_t *
fz_key_at(struct fz_map *map, struct fz_key key)
{
	key.hash.high += key.kind;
	return fz_map_at(map, &key.hash, sizeof key.hash);
}

size_t
fz_key_get(const struct fz_map *map, struct fz_key key)
{
	key.hash.high += key.kind;
	return fz_map_get(map, &key.hash, sizeof key.hash);
}

size_t *
fz_number_by_id(struct fz_map *map, const struct fz_record *record, const char *path,
                const char *qualifier)
{
	struct fz_id *id = fz_id_at(record, path);
	uint64_t key[] = { fz_hash64(fz_id_json(id), strlen(fz_id_json(id))),
		           qualifier ? fz_hash64(qualifier, strlen(qualifier)) : 0 };

	fz_id_free(id);
	return fz_map_at(map, key, sizeof key);
}
