/* An AFL++ persistent-mode target. It prints how many programs its process has seen. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __AFL_FUZZ_TESTCASE_LEN
__AFL_FUZZ_INIT();

int
main(void)
{
	__AFL_INIT();
	const unsigned char *text = __AFL_FUZZ_TESTCASE_BUF;

	for (int seen = 1; __AFL_LOOP(1000); seen++) {
		int len = __AFL_FUZZ_TESTCASE_LEN;

		if (len == 5 && !memcmp(text, "abort", 5))
			abort();
		while (len == 4 && !memcmp(text, "wait", 4))
			pause();
		printf("%d %.*s", seen, len, text);
		fflush(stdout);
	}
	return 0;
}
#endif
