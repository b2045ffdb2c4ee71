/* What becomes of a report, whichever source it is from. */
#include "mine.h"
#include "syntax/extract.h"

time_t
parse_time(const char *text)
{
	FZ_PATTERN(
		form,
		"\\A(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d)(:\\d\\d)?(?:\\.\\d+)? ?(Z|[+-]\\d\\d:?\\d\\d)?)?\\z");
	struct fz_match part;
	struct tm when = { 0 };

	if (!fz_matches(&form, fz_span_of(text), &part))
		return -1;
	char *full =
		fz_format("%.10s %.5s%.3s %s", text, part.group[2].at ? part.group[2].at : "00:00",
	                  part.group[3].at ? part.group[3].at : ":00",
	                  part.group[4].at ? part.group[4].at : "Z");
	bool valid = strptime(full, "%F %T %z", &when);
	long offset = when.tm_gmtoff;

	free(full);
	return valid ? timegm(&when) - offset : -1;
}

const char *
since_text(void)
{
	static char text[32];

	strftime(text, sizeof text, "%FT%TZ", gmtime(&settings.since));
	return text;
}

static size_t
count_labels(jv labels, const fz_strings *names)
{
	size_t count = 0;

	for (size_t i = 0; i < names->len; i++) {
		bool has = false;

		FZ_EACH (label, labels, "")
			has |= !strcasecmp(label.text, names->at[i]);
		count += has;
	}
	return count;
}

bool
is_wanted(const struct report *report, const char *updated)
{
	time_t when = parse_time(updated);

	return (when < 0 || when >= settings.since) &&
	       count_labels(report->labels, &settings.labels) == settings.labels.len &&
	       !count_labels(report->labels, &settings.unwanted_labels);
}

struct fz_record *
report_record(const struct report *report, const struct fz_language *language)
{
	struct fz_buf text = { 0 };

	fz_buf_puts(&text, report->text ? report->text : "");
	fz_buf_replace(&text, "\r\n", "\n");
	struct fz_record *record = new_record(language, report->title, text.data, report->url);
	if (report->kind)
		fz_set_text(record, "kind", report->kind);
	if (report->state) {
		fz_set_text(record, "state", report->state);
		fz_set(record, "labels", jv_copy(report->labels));
	}
	fz_buf_free(&text);
	return record;
}

/* Two reports may well show the same code, but a reply that quotes it adds nothing. */
bool
is_new_in(const struct report *report, struct fz_span code)
{
	char *key = fz_format("%s %s %s", report->url ? report->url : "",
	                      report->title ? report->title : "",
	                      fz_hex(fz_hash128(code.at, code.len)).text);
	bool fresh = is_new(fz_span_of(key));

	free(key);
	return fresh;
}

static const struct fz_language *
find_code(struct fz_buf *code, const char *text)
{
	return fz_report_code(code, text, fz_span_of(text).len, fz_language(settings.lang));
}

void
emit_report(const struct report *report)
{
	struct fz_buf code = { 0 };
	const struct fz_language *language = find_code(&code, report->text);
	bool has_code = language && fits(code.len);

	if (has_code || settings.all || !report->kind) {
		struct fz_record *record = report_record(report, language);

		is_new_in(report, fz_buf_span(&code));
		if (has_code)
			fz_set_bytes(record, "code", code.data, code.len);
		emit(record);
	} else if (!language) {
		leave_out(NO_CODE);
	}
	fz_buf_free(&code);
}

void
emit_comment(struct report comment, const char *url)
{
	struct fz_buf code = { 0 };
	const struct fz_language *language = find_code(&code, comment.text);

	if (!settings.no_comments && language && is_new_in(&comment, fz_buf_span(&code)) &&
	    fits(code.len)) {
		comment.kind = "comment";
		comment.url = url;
		emit_code(report_record(&comment, language), fz_buf_span(&code));
	}
	fz_buf_free(&code);
}
