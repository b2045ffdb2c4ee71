/* Whatever the bytes, an excerpt is UTF-8 within its size, and a fence holds its code. */
#include "check.h"
#include "model/model.h"

static void
check_parts(const struct fz_buf *text, size_t tokens)
{
	char *excerpt = fz_excerpt(fz_buf_text(text), text->len, tokens);
	char *again = fz_excerpt(excerpt, strlen(excerpt), tokens);
	char *block = fz_fenced(excerpt, "c");
	char *fence = fz_copy(block, strspn(block, "`"));

	CHECK(fz_is_utf8(excerpt, strlen(excerpt)));
	CHECK(fz_estimate_tokens(excerpt) <= tokens);
	CHECK(!strcmp(again, excerpt));
	CHECK(strstr(block + strlen(fence), fence) == block + strlen(block) - strlen(fence));
	free(excerpt);
	free(again);
	free(block);
	free(fence);
}

int
main(void)
{
	static const char *const pieces[] = { "word", " ",  "\n",   "\r\n", "`",   "```",
		                              "é",    "日", "\xff", "1",    "\033" };
	struct fz_random random = { 1 };
	struct fz_buf text = { 0 };

	for (int round = 0; round < 5000; round++) {
		fz_buf_cut(&text, 0);
		for (size_t count = fz_below(&random, 60); count; count--)
			fz_buf_puts(&text, pieces[fz_below(&random, FZ_COUNT(pieces))]);
		check_parts(&text, fz_below(&random, 80));
	}
	fz_buf_free(&text);
	return 0;
}
