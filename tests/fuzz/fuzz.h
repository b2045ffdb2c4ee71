/* Each other file here is a libFuzzer target for one of our parsers. `make fuzz` runs them. */
#ifndef FZ_FUZZ_H
#define FZ_FUZZ_H

#include "text/text.h"

#undef NDEBUG
#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Chosen by the size, so that seeds can be plain text. */
static inline const struct fz_language *
some_language(size_t size)
{
	static const char *const names[] = { "c", "python", "javascript", "sql", "ruby", NULL };

	return fz_language(names[size % FZ_COUNT(names)]);
}

#endif
