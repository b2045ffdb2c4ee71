/* For LD_PRELOAD: measures work without a clock, as looks at JSON values and strings compared. */
#include <dlfcn.h>
#include <errno.h>
#include <jv.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned long calls;

jv
jv_copy(jv value)
{
	static jv (*real)(jv);

	if (!real)
		real = (jv(*)(jv))dlsym(RTLD_NEXT, "jv_copy");
	calls++;
	return real(value);
}

int
strcmp(const char *a, const char *b)
{
	calls++;
	for (; *a && *a == *b; a++)
		b++;
	return (unsigned char)*a - (unsigned char)*b;
}

/* Appends "PROGRAM CALLS" to the file $CALLS. */
__attribute__((destructor)) static void
report(void)
{
	const char *path = getenv("CALLS");
	FILE *file = path ? fopen(path, "a") : NULL;

	if (file) {
		fprintf(file, "%s %lu\n", program_invocation_short_name, calls);
		fclose(file);
	}
}
