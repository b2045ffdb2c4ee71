/* Arithmetic on single vectors, and their form in records. */
#include "vector/vector.h"

#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "embeddings are stored little-endian");

bool
fz_normalize(float *vector, size_t len)
{
	double squares = 0;

	for (size_t i = 0; i < len; i++)
		squares += (double)vector[i] * vector[i];
	if (squares == 0 || !isfinite(squares))
		return false;
	if (fabs(squares - 1) < 1e-6) /* so that a stored vector reads back bit for bit */
		return true;

	double scale = 1 / sqrt(squares);
	for (size_t i = 0; i < len; i++)
		vector[i] = (float)(vector[i] * scale);
	return true;
}

static bool
unpack(fz_vector *vector, const char *base64)
{
	struct fz_buf bytes = { 0 };
	bool ok = fz_buf_unbase64(&bytes, base64, strlen(base64)) && bytes.len % sizeof(float) == 0;

	if (ok) {
		vector->len = bytes.len / sizeof(float);
		vector->at = fz_grow(vector->at, &vector->cap, vector->len, sizeof(float));
		memcpy(vector->at, bytes.data, bytes.len);
	}
	fz_buf_free(&bytes);
	return ok;
}

bool
fz_embedding_of(struct fz_record *record, fz_vector *vector)
{
	const char *packed = fz_get(record, "embedding");

	vector->len = 0;
	FZ_EACH (number, record->json, "embedding")
		FZ_PUSH(*vector, (float)fz_json_number(number.json, "", NAN));
	if (packed ? !unpack(vector, packed) : !vector->len)
		fz_record_fail(record,
		               "embedding: expected base64 of float32, or an array of numbers");
	else if (!fz_normalize(vector->at, vector->len))
		fz_record_fail(record, "embedding: expected finite numbers that are not all zero");
	else
		return true;
	return false;
}

const char *
fz_embedding_model(const struct fz_record *record)
{
	const char *name = fz_get(record, "embedding_model");

	return name ? name : "an unnamed model";
}

jv
fz_embedding_value(const float *vector, size_t len)
{
	struct fz_buf base64 = { 0 };

	fz_buf_base64(&base64, vector, len * sizeof *vector);
	return fz_pack("%t", base64.data);
}
