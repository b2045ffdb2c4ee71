/* The fields of a finding that several tools must read alike. */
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

const char *
fz_filled(const char *text)
{
	return text && text[strspn(text, " \t\n\v\f\r")] ? text : NULL;
}

const char *
fz_signature(const struct fz_record *record)
{
	return fz_filled(fz_get(record, "run.signature"));
}

const char *
fz_telling_signature(const struct fz_record *record)
{
	enum fz_verdict verdict = fz_verdict_of(record);
	bool symptom = verdict == FZ_HANG || verdict == FZ_OOM || verdict == FZ_MISMATCH ||
	               (verdict == FZ_VIOLATION && fz_json_has(record->json, "run.expect"));

	return symptom ? NULL : fz_signature(record);
}

const char *
fz_written_summary(const struct fz_record *record)
{
	const char *model = fz_get(record, "summary_model");

	return model && !strcmp(model, "builtin") ? NULL : fz_filled(fz_get(record, "summary"));
}

bool
fz_ruling_is(const struct fz_record *record, const char *answer)
{
	const char *ruling = fz_get(record, "dedup.duplicate");

	return ruling && !strcmp(ruling, answer);
}

void
fz_original_id(const struct fz_record *record, struct fz_buf *out)
{
	struct fz_buf json = { 0 };

	fz_get_raw(record, "dedup", &json);
	struct fz_record *dedup = fz_record_parse(json.data, json.len, NULL);
	if (dedup)
		fz_get_raw(dedup, "of", out);
	else
		fz_buf_puts(out, "null");
	fz_record_free(dedup);
	fz_buf_free(&json);
}
