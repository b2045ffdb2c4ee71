/* The fields of a finding that several tools must read alike. */
#include "finding/finding.h"

const char *const fz_review_names[] = { "unreviewed", "good", "bad", "false-positive",
	                                "out-of-scope" };

const char *const fz_ruling_names[] = { "no", "unsure", "yes" };

enum fz_review
fz_review_named(const char *name)
{
	for (size_t review = 0; name && review < FZ_COUNT(fz_review_names); review++)
		if (!strcmp(name, fz_review_names[review]))
			return review;
	return FZ_UNREVIEWED;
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
fz_ruling_is(const struct fz_record *record, enum fz_ruling ruling)
{
	const char *name = fz_get(record, "dedup.duplicate");

	return name && !strcmp(name, fz_ruling_names[ruling]);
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

void
fz_warn_about(const struct fz_record *record, const char *message)
{
	char *place = record->file ? fz_format("%s:%zu", record->file, record->number) : NULL;

	fz_warn_once(place, message);
	free(place);
}

static bool
check_word(const struct fz_record *record, const char *path, const char *const *words, size_t count)
{
	const char *word = fz_get(record, path);

	if (!fz_json_has(record->json, path))
		return true;
	for (size_t i = 0; word && i < count; i++)
		if (!strcmp(word, words[i]))
			return true;

	struct fz_buf message = { 0 }, given = { 0 };
	jv value = fz_json(record->json, path);

	fz_buf_printf(&message, "%s: expected %s", path, words[0]);
	for (size_t i = 1; i < count; i++)
		fz_buf_printf(&message, "%s%s", i + 1 < count ? ", " : " or ", words[i]);
	fz_buf_dump(&given, value);
	fz_buf_printf(&message, ", not %.*s", (int)fz_utf8_prefix(given.data, given.len, 40),
	              given.data);
	fz_warn_about(record, message.data);
	fz_buf_free(&message);
	fz_buf_free(&given);
	jv_free(value);
	return false;
}

bool
fz_check_spelling(const struct fz_record *record)
{
	bool ok = check_word(record, "verdict", fz_verdict_names, FZ_COUNT(fz_verdict_names));

	ok &= check_word(record, "review", fz_review_names, FZ_COUNT(fz_review_names));
	ok &= check_word(record, "dedup.duplicate", fz_ruling_names, FZ_COUNT(fz_ruling_names));
	return ok;
}
