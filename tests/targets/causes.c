/* A compiler that fails as a stock GCC does, with no stack. Words of the program say where. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char program[4096];
static volatile int *nowhere;

static int
has(const char *word)
{
	return strstr(program, word) != NULL;
}

void
fancy_abort(int line)
{
	if (has("wrong"))
		fputs("prog.c:1:1: error: wrong\nprog.c:1: confused by earlier errors, bailing out\n",
		      stderr);
	else
		fprintf(stderr, "prog.c:1:1: internal compiler error: in subst, at pt.cc:%d\n",
		        line);
	_exit(1);
}

void
crash_signal(int signal)
{
	fprintf(stderr, "prog.c:1:1: internal compiler error: %s\n", strsignal(signal));
	fputs("0x7f00 __libc_start_call_main\n\t../sysdeps/nptl/libc_start_call_main.h:58\n",
	      stderr);
	_exit(1);
}

void
subst(void)
{
	if (has("pack"))
		fancy_abort(10);
	if (has("lambda"))
		fancy_abort(20);
}

/* Two bugs with one stack. */
void
lookup(void)
{
	if (has("load"))
		(void)*nowhere;
	if (has("store"))
		*nowhere = 0;
}

/* Two that not even the instruction tells apart. */
void
verify(void)
{
	if ((has("complex") && has("matmul")) || (has("form") && has("team")))
		fancy_abort(30);
}

/* One bug with two stacks. */
void
field(void)
{
	if (has("splice(member);"))
		(void)*nowhere;
}

void
in_union(void)
{
	field();
}

int
main(int argc, char **argv)
{
	FILE *file = fopen(argv[argc - 1], "r");

	fread(program, 1, sizeof program - 1, file);
	signal(SIGSEGV, crash_signal);
	subst();
	lookup();
	verify();
	if (has("union"))
		in_union();
	field();
}
