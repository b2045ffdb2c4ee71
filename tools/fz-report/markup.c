/* Untrusted text inside HTML and XML. */
#include "report.h"

void
add_markup(const char *text)
{
	static const char special[] = "&<>\"";
	static const char *const entities[] = { "&amp;", "&lt;", "&gt;", "&quot;" };

	for (;;) {
		size_t plain = strcspn(text, special);

		fz_buf_printable(&out, text, plain);
		if (!text[plain])
			return;
		put("%s", entities[strchr(special, text[plain]) - special]);
		text += plain + 1;
	}
}

void
add_element(const char *tag, const char *text)
{
	put("<%s>", tag);
	add_markup(text);
	put("</%.*s>", (int)strcspn(tag, " "), tag);
}
