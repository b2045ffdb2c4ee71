/* A long reply gets the time to be written, unless the user set a limit. */
#include "check.h"
#include "model/private.h"

static double
seconds(double given, const char *request)
{
	jv body = jv_parse(request);
	double timeout = fz_timeout_for(&(struct fz_model){ .timeout = given }, body);

	jv_free(body);
	return timeout;
}

int
main(void)
{
	CHECK(seconds(0, "{\"input\": []}") == 600);
	CHECK(seconds(0, "{\"max_tokens\": 4128}") == 600);
	CHECK(seconds(0, "{\"max_tokens\": 16000}") == 1600);
	CHECK(seconds(0, "{\"max_completion_tokens\": 48000}") == 4800);
	CHECK(seconds(5, "{\"max_tokens\": 48000}") == 5);
	return 0;
}
