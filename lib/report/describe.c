#include "report/report.h"

static const struct {
	const char *label;
	enum fz_text text;
} sections[] = {
	{ "Title", FZ_TITLE },     { "Signature", FZ_SIGNATURE },
	{ "Report", FZ_REPORT },   { "Stack", FZ_STACK },
	{ "Output", FZ_OUTPUT },   { "Output of the other commands", FZ_OTHER_OUTPUTS },
	{ "Program", FZ_PROGRAM }, { "Verdict", FZ_VERDICT },
};

enum { SECTIONS = FZ_COUNT(sections) };

/* The length to cut the longest sections to, so that all fit and the short ones stay whole. */
static size_t
fair_share(const struct fz_buf *texts, size_t most)
{
	size_t share = 0;

	for (size_t round = 0; round < SECTIONS; round++) {
		size_t whole = 0, longer = 0;

		for (size_t i = 0; i < SECTIONS; i++) {
			whole += texts[i].len <= share ? texts[i].len : 0;
			longer += texts[i].len > share;
		}
		if (longer)
			share = (most - whole) / longer;
	}
	return share;
}

/* Keeps both ends, because output and programs often come to the point last. */
static void
add_cut(struct fz_buf *out, const char *label, const char *text, size_t len, size_t most)
{
	size_t head = len <= most ? len : fz_utf8_prefix(text, len, most - most / 4);

	fz_buf_printf(out, "%s%s:%c", out->len ? "\n" : "", label,
	              memchr(text, '\n', len) ? '\n' : ' ');
	fz_buf_add(out, text, head);
	if (head < len) {
		size_t tail = fz_utf8_prefix(text, len, len - most / 4);

		fz_buf_puts(out, " [...] ");
		fz_buf_add(out, text + tail, len - tail);
	}
}

char *
fz_describe(const struct fz_record *record, size_t most)
{
	struct fz_buf out = { 0 }, texts[SECTIONS];

	for (size_t i = 0; i < SECTIONS; i++) {
		texts[i] = fz_finding_text(record, sections[i].text);
		while (texts[i].len && strchr(" \t\r\n", texts[i].data[texts[i].len - 1]))
			texts[i].len--;
	}
	size_t share = fair_share(texts, most);

	fz_buf_puts(&out, "");
	for (size_t i = 0; i < SECTIONS; i++) {
		/* A verdict alone says nothing. */
		if (texts[i].len && (out.len || sections[i].text != FZ_VERDICT))
			add_cut(&out, sections[i].label, texts[i].data, texts[i].len, share);
		fz_buf_free(&texts[i]);
	}
	return out.data;
}
