/* A value becomes exactly one word of a command, whatever it holds. */
#include "check.h"
#include "compose/compose.h"

int
main(void)
{
	static const char *const expected[] = { "run",         "a b",    "--x=%s", "",
		                                "--env=A=1 2", "--env=", "@@" };
	fz_strings words = { 0 }, none = { 0 }, two = { (char *[]){ "A=1 2", "" }, 2, 2 };

	fz_add_words(&words, "run %s --x=%s --absent=%s %s --env=%l %l @@", "a b", "%s", NULL, "",
	             &two, &none);
	CHECK(words.len == FZ_COUNT(expected));
	for (size_t i = 0; i < words.len; i++)
		CHECK(!strcmp(words.at[i], expected[i]));
	fz_strings_free(&words);
	return fz_finish();
}
