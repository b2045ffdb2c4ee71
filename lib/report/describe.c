#include "report/report.h"

struct section {
	const char *label;
	struct fz_buf text;
};

typedef FZ_ARRAY(struct section) sections;

/* Takes the text. */
static void
add_section(sections *all, const char *label, struct fz_buf text)
{
	if (!fz_filled(text.data)) {
		fz_buf_free(&text);
		return;
	}
	while (strchr(" \t\r\n", text.data[text.len - 1]))
		text.len--;
	FZ_PUSH(*all, (struct section){ label, text });
}

/* The length to cut the longest sections to, so that all fit and the short ones stay whole. */
static size_t
fair_share(const sections *all, size_t most)
{
	size_t share = 0;

	for (size_t round = 0; round < all->len; round++) {
		size_t whole = 0, longer = 0;

		for (size_t i = 0; i < all->len; i++) {
			whole += all->at[i].text.len <= share ? all->at[i].text.len : 0;
			longer += all->at[i].text.len > share;
		}
		if (longer)
			share = (most - whole) / longer;
	}
	return share;
}

/* Keeps both ends, because output and programs often come to the point last. */
static void
add_cut(struct fz_buf *out, const struct section *section, size_t most)
{
	const char *text = section->text.data;
	size_t len = section->text.len;
	size_t head = len <= most ? len : fz_utf8_prefix(text, len, most - most / 4);

	fz_buf_printf(out, "%s%s:%c", out->len ? "\n" : "", section->label,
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
	struct fz_buf out = { 0 };
	sections all = { 0 };

	add_section(&all, "Title", fz_finding_text(record, FZ_TITLE));
	add_section(&all, "Signature", fz_finding_text(record, FZ_SIGNATURE));
	add_section(&all, "Report", fz_finding_text(record, FZ_REPORT));
	add_section(&all, "Stack", fz_finding_text(record, FZ_STACK));
	add_section(&all, "Output", fz_finding_text(record, FZ_OUTPUT));
	add_section(&all, "Output of the other commands",
	            fz_finding_text(record, FZ_OTHER_OUTPUTS));
	add_section(&all, "Program", fz_finding_text(record, FZ_PROGRAM));
	if (all.len)
		add_section(&all, "Verdict", fz_finding_text(record, FZ_VERDICT));

	size_t share = fair_share(&all, most);
	fz_buf_puts(&out, "");
	for (size_t i = 0; i < all.len; i++) {
		add_cut(&out, &all.at[i], share);
		fz_buf_free(&all.at[i].text);
	}
	free(all.at);
	return out.data;
}
