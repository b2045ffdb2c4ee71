/* fz_pack gives the JSON that its form shows, whatever the strings hold. */
#include "check.h"

static bool
reads(jv value, const char *expected)
{
	jv text = jv_dump_string(value, 0);
	bool same = !strcmp(jv_string_value(text), expected);

	jv_free(text);
	return same;
}

int
main(void)
{
	CHECK(reads(fz_pack("{a: [b, true, false, truth], c: {d: {}}, e: []}"),
	            "{\"a\":[\"b\",true,false,\"truth\"],\"c\":{\"d\":{}},\"e\":[]}"));
	CHECK(reads(fz_pack("{%s: %f, b: [%v, %s]}", "a", 1.5, jv_null(), "%s}, \xff"),
	            "{\"a\":1.5,\"b\":[null,\"%s}, \\\\xff\"]}"));
	CHECK(reads(fz_pack("{a: %s, b: %s}", (char *)NULL, ""), "{\"b\":\"\"}"));
	return 0;
}
