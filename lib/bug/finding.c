#include "bug/finding.h"

#include "core/pattern.h"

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
fz_filled(const char *text)
{
	return text && text[strspn(text, " \t\n\v\f\r")] ? text : NULL;
}

bool
fz_field_is(const struct fz_record *record, const char *path, const char *text)
{
	const char *found = fz_get(record, path);

	return found && !strcmp(found, text);
}

const char *
fz_signature(const struct fz_record *record)
{
	return fz_filled(fz_get(record, "run.signature"));
}

static bool
is_bare_signal(const struct fz_record *record)
{
	FZ_PATTERN(bare,
	           "\\A(?:internal compiler error: )?(?:SIG[A-Z\\d]+|crash|Segmentation fault|"
	           "Bus error|Aborted|Illegal instruction|Floating point exception|"
	           "failed check|stack.overflow)\\z");

	return fz_matches(&bare, fz_span_of(fz_signature(record)), NULL);
}

const char *
fz_specific_signature(const struct fz_record *record)
{
	enum fz_verdict verdict = fz_verdict_of(record);
	bool symptom = verdict == FZ_HANG || verdict == FZ_OOM || verdict == FZ_MISMATCH ||
	               (verdict == FZ_VIOLATION && fz_json_has(record->json, "run.expect")) ||
	               (verdict == FZ_CRASH && is_bare_signal(record));

	return symptom ? NULL : fz_signature(record);
}

const char *
fz_written_summary(const struct fz_record *record)
{
	bool builtin = fz_field_is(record, "summary_model", "builtin");

	return builtin ? NULL : fz_filled(fz_get(record, "summary"));
}

uint64_t
fz_hash_at(const struct fz_record *record, const char *path)
{
	const char *text = fz_filled(fz_get(record, path));

	return text ? fz_hash64(text, strlen(text)) : 0;
}

struct fz_site
fz_site_of(const struct fz_record *record)
{
	return (struct fz_site){ fz_hash_at(record, "run.target.hash"),
		                 fz_hash_at(record, "run.site") };
}

bool
fz_sites_differ(struct fz_site one, struct fz_site other)
{
	return one.build == other.build && one.place && other.place && one.place != other.place;
}

/* As a signal, a sanitizer or an allocator reports one. Clang says only that it crashed. */
bool
fz_is_memory_fault(const struct fz_record *record)
{
	FZ_PATTERN(fault, "SEGV|SIGBUS|Segmentation fault|Bus error|\\Acrash\\z|use-after-|"
	                  "buffer-(?:over|under)flow|-free\\b|free\\(\\)|alloc\\w*\\(\\)|corrupt");

	return fz_matches(&fault, fz_span_of(fz_get(record, "run.failure")), NULL);
}

bool
fz_names_a_line(const char *failure)
{
	FZ_PATTERN(line, "\\.\\w+:\\d");

	return fz_matches(&line, fz_span_of(failure), NULL);
}

bool
fz_ruling_is(const struct fz_record *record, enum fz_ruling ruling)
{
	return fz_field_is(record, "dedup.duplicate", fz_ruling_names[ruling]);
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

	fz_buf_printf(&message, "%s: expected %s", path, words[0]);
	for (size_t i = 1; i < count; i++)
		fz_buf_printf(&message, "%s%s", i + 1 < count ? ", " : " or ", words[i]);
	fz_get_raw(record, path, &given);
	fz_buf_printf(&message, ", not %.*s", (int)fz_utf8_prefix(given.data, given.len, 40),
	              given.data);
	fz_warn_about(record, message.data);
	fz_buf_free(&message);
	fz_buf_free(&given);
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
