/* Pays a model once for a field that many findings share, such as all that have one signature. */
#pragma once

#include "model/model.h"

struct fz_once {
	struct fz_model *model;
	const char *field, *model_field;
	/* The rest is private, starts as zero, and lasts until the program ends. */
	struct fz_map by_key;
	FZ_ARRAY(struct fz_question *) questions;
	size_t waiting, kept_bytes;
};

/*
 * Takes the record, and writes it in its place once the key has an answer. If the key is new,
 * gives a question that the caller must see answered.
 */
struct fz_question *fz_once_join(struct fz_once *once, const char *key, struct fz_record *record);
void fz_once_answer(struct fz_question *question, jv string); /* takes the string */
void fz_once_fail(struct fz_question *question, const char *error);
/* Writes a record with a value of its own. Takes both. */
void fz_once_write(const struct fz_once *once, struct fz_record *record, jv string);
