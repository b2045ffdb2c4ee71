/*
 * What makes two findings one bug: they have a key in common. This is the only such rule. bug.h
 * applies it to findings that have no ruling, and dedup.h goes on from it to make rulings.
 *
 * Keys include the signature, so that no key, nor any chain of them, joins two of today's. A
 * finding may have several keys of one kind, as an issue has one for each signature it quotes.
 */
#pragma once

#include "bug/finding.h"

enum fz_evidence {
	FZ_BY_PROGRAM,   /* with its input and files */
	FZ_BY_SIGNATURE, /* one that names more than a symptom */
	FZ_BY_CONTENT,   /* without such a signature: the program, title and text together */
	FZ_BY_CLUSTER,
	FZ_BY_VECTOR,
	FZ_BY_SYMPTOM,
};

extern const char *const fz_evidence_names[FZ_BY_SYMPTOM + 1];

/* Findings are filed under the keys that they offer, and look up those that they seek. */
enum fz_key_use { FZ_BOTH_WAYS, FZ_OFFERED, FZ_SOUGHT };

struct fz_key {
	enum fz_evidence kind;
	struct fz_hash hash;
	bool weak; /* it settles nothing alone: a symptom, or a program under another signature */
	enum fz_key_use use;
};

typedef FZ_ARRAY(struct fz_key) fz_keys;

/* What counts besides a signature. */
struct fz_trust {
	bool programs, content, clusters, symptoms;
};

/* In the order in which they are to be tried. The caller frees them. */
fz_keys fz_keys_of(const struct fz_record *finding, struct fz_trust trust);
struct fz_key fz_vector_key(const struct fz_record *finding, const fz_vector *vector);
/* Its key by signature or else by content. Fingerprints come from this, so it cannot change. */
struct fz_key fz_identity(const struct fz_record *finding);
uint64_t fz_signature_hash(const struct fz_record *finding); /* 0 for none */

/*
 * Its site, if a signature is not enough. Faults at two instructions of a function may be two bugs,
 * so a key by signature does not join findings whose sites differ.
 */
struct fz_site fz_fault_site(const struct fz_record *finding);
extern const char fz_other_instruction[];                   /* says so */
struct fz_key fz_site_key(const struct fz_record *finding); /* by its signature and that site */

/* A failed check with a stack, whose line moves from build to build. Zero for any other finding. */
struct fz_check {
	uint64_t rest; /* of the signature */
	long line;
};

struct fz_check fz_check_of(const struct fz_record *finding);

/* An issue quotes a signature or fingerprint as a whole line, or between backticks. */
struct fz_key fz_quote_key(const char *text, size_t len);
void fz_add_quotes(fz_keys *keys, const char *text, size_t shortest); /* the text may be NULL */

/* Numbers by key, as with fz_map_at and fz_map_get. */
size_t *fz_key_at(struct fz_map *map, struct fz_key key);
size_t fz_key_get(const struct fz_map *map, struct fz_key key);
/* Likewise by the id that the record has at `path`, with a qualifier that may be NULL. */
size_t *fz_number_by_id(struct fz_map *map, const struct fz_record *record, const char *path,
                        const char *qualifier);

/* former.c: crashes that release 0.1.0 signed. The strings are the caller's to free, or NULL. */

bool fz_has_former_format(const struct fz_record *finding);
bool fz_is_former_duplicate(const struct fz_record *finding); /* by a signature, perhaps wrongly */
char *fz_current_signature(const struct fz_record *finding);  /* if it names a place */
char *fz_former_signature(const struct fz_record *finding); /* of one of today's; may be a guess */
void fz_add_former_keys(fz_keys *keys, const struct fz_record *old);
void fz_seek_former_keys(fz_keys *keys, const struct fz_record *crash); /* one of today's */
