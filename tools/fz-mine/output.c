/* Making and writing records, and accounting for what gave none. */
#include "mine.h"

static size_t left_out[LEFT_OUT_KINDS];
static int64_t written;
static struct fz_filter *where;

void
leave_out(enum left_out why)
{
	left_out[why]++;
}

bool
fits(size_t bytes)
{
	if (bytes > (size_t)settings.max_bytes)
		leave_out(TOO_LARGE);
	return bytes <= (size_t)settings.max_bytes;
}

bool
is_new(struct fz_span key)
{
	static struct fz_map seen;

	return !(*fz_map_at(&seen, key.at, key.len))++;
}

static void
set_if_any(struct fz_record *record, const char *key, const char *text)
{
	if (text && *text)
		fz_set_text(record, key, text);
}

struct fz_record *
new_record(const struct fz_language *language, const char *title, const char *text, const char *url)
{
	struct fz_record *record = fz_record_new();

	fz_set(record, "id", jv_null()); /* keeps the first place for it */
	set_if_any(record, "lang", language && language->name ? language->name : settings.lang);
	set_if_any(record, "title", title);
	set_if_any(record, "text", text);
	set_if_any(record, "url", url);
	return record;
}

void
emit(struct fz_record *record)
{
	if (fz_where && !where)
		where = fz_filter("--where", fz_where);
	fz_ensure_id(record);
	if (!wants_more() || (where && !fz_filter_true(where, record->json))) {
		fz_record_free(record);
	} else if (record->line.len >= FZ_MAX_LINE) {
		fz_warn("%s: too large for a record", fz_get(record, "url"));
		fz_record_free(record);
	} else {
		fz_write(record);
		fz_progress("%lld records", (long long)++written);
	}
}

void
emit_code(struct fz_record *record, struct fz_span code)
{
	fz_set_bytes(record, "code", code.at, code.len);
	emit(record);
}

bool
wants_more(void)
{
	return !settings.limit || written < settings.limit;
}

void
note_failed_source(void)
{
	if (!written)
		fz_raise_status(FZ_CANNOT_START);
}

void
summarize(void)
{
	if (left_out[TOO_LARGE])
		fz_notice("left out %zu over %lld bytes (see --max-bytes)", left_out[TOO_LARGE],
		          (long long)settings.max_bytes);
	if (left_out[NOT_PROGRAM])
		fz_notice(
			"left out %zu of another kind of file (see --lang, --include and --whole)",
			left_out[NOT_PROGRAM]);
	if (left_out[NO_CODE])
		fz_notice("left out %zu without code (see --all)", left_out[NO_CODE]);
	if (left_out[REPETITIVE])
		fz_notice("left out %zu that are much like others in their file (see --all)",
		          left_out[REPETITIVE]);
	if (!written)
		fz_notice("no records were made");
	fz_filter_free(where);
}
