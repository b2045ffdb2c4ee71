/* Untrusted text inside HTML and XML. */
#include "report.h"

void
add_markup(struct fz_buf *out, const char *text)
{
	static const char special[] = "&<>\"";
	static const char *const entities[] = { "&amp;", "&lt;", "&gt;", "&quot;" };

	for (;;) {
		size_t plain = strcspn(text, special);

		fz_buf_printable(out, text, plain);
		if (!text[plain])
			return;
		fz_buf_puts(out, entities[strchr(special, text[plain]) - special]);
		text += plain + 1;
	}
}

void
add_element(struct fz_buf *out, const char *tag, const char *text)
{
	fz_buf_printf(out, "<%s>", tag);
	add_markup(out, text);
	fz_buf_printf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}
