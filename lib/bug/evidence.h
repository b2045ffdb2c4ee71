/*
 * What makes two findings one bug: they have a key in common. This is the only such rule. bug.h
 * applies it to findings that have no ruling, and dedup.h goes on from it to make rulings.
 *
 * Keys include the signature, so that no key, nor any chain of them, joins two signatures. A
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

struct fz_key {
	enum fz_evidence kind;
	struct fz_hash hash;
	bool weak; /* it settles nothing alone: a symptom, or a program under another signature */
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

/* An issue quotes a signature or fingerprint as a whole line, or between backticks. */
struct fz_key fz_quote_key(const char *text, size_t len);
void fz_add_quotes(fz_keys *keys, const char *text, size_t shortest); /* the text may be NULL */

/* Numbers by key, as with fz_map_at and fz_map_get. */
size_t *fz_key_at(struct fz_map *map, struct fz_key key);
size_t fz_key_get(const struct fz_map *map, struct fz_key key);
/* Likewise by the id that the record has at `path`, with a qualifier that may be NULL. */
size_t *fz_number_by_id(struct fz_map *map, const struct fz_record *record, const char *path,
                        const char *qualifier);
