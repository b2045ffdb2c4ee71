/* Any body from a model's server is a usable reply or an error, and never a negative bill. */
#include "fuzz.h"
#include "model/private.h"

#include <math.h>

static void
check_body(jv body)
{
	struct fz_usage_counts usage = fz_usage_of(body);
	const struct fz_price price = { true, 1, 1, 1, 1 };

	assert(fz_cost(&price, &usage) >= 0);
	for (size_t inputs = 0; inputs < 3; inputs++) {
		struct fz_reply reply = { .text = "", .message = jv_null() };
		bool sound = fz_read_reply(body, inputs, &reply);

		assert(sound || reply.error);
		assert(reply.error || !inputs || reply.dimensions);
		for (size_t i = 0; !reply.error && i < inputs * reply.dimensions; i++)
			assert(isfinite(reply.vectors[i]));
		free(reply.vectors);
		jv_free(reply.message);
	}
	jv_free(body);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!is_json((const char *)data, size))
		return 0;
	jv body = jv_parse_sized((const char *)data, (int)size);

	check_body(fz_anthropic.reply(jv_copy(body)));
	check_body(body);
	return 0;
}
