/* Each other file here is a libFuzzer target for one of our parsers. `make fuzz` runs them. */
#ifndef FZ_FUZZ_H
#define FZ_FUZZ_H

#include "syntax/syntax.h"

#undef NDEBUG
#include <assert.h>
#include <sanitizer/lsan_interface.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Chosen by the size, so that seeds can be plain text. */
static inline const struct fz_language *
some_language(size_t size)
{
	static const char *const names[] = { "c", "python", "javascript", "sql", "ruby", NULL };

	return fz_language(names[size % FZ_COUNT(names)]);
}

/* libjq 1.6 leaks a token of some texts that it refuses, so no leak counts while it reads those. */
static inline bool
is_json(const char *text, size_t len)
{
	__lsan_disable();
	jv value = jv_parse_sized(text, (int)len);
	bool valid = jv_is_valid(value);

	jv_free(value);
	__lsan_enable();
	return valid;
}

#endif
