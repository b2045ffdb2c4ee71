/* A driver and its compiler, which fail in the ways of production ones. Stdin says how. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

static char text[256];
static char *volatile nowhere;

static int
says(const char *word)
{
	return strstr(text, word) != NULL;
}

static void
print_and_exit(const char *what)
{
	if (says("wrong") || says("verify"))
		fputs("prog.c:3: confused by earlier errors, bailing out\n", stderr);
	else
		fprintf(stderr, "prog.c:3:1: internal compiler error: %s\n", what);
	exit(4);
}

void
fancy_abort(void)
{
	print_and_exit("in fold, at fold.cc:12");
}

static void
on_fault(int number)
{
	if (says("rethrow"))
		abort();
	print_and_exit(strsignal(number));
}

static void
project_fatal(void)
{
	abort();
}

void
verify_ssa(void)
{
	fprintf(stderr, "prog.c:1:1: error: bad operand in '%s'\n", says("call") ? "call" : "phi");
	fancy_abort();
}

void
fold(void)
{
	unsigned char coin = 0;

	if (says("check"))
		fancy_abort();
	if (says("verify"))
		verify_ssa();
	if (says("quit"))
		project_fatal();
	if (says("compare") && !strcmp(nowhere, text))
		exit(0);
	if (says("rare") && getrandom(&coin, 1, 0) == 1 && coin >= 85)
		exit(0);
	*nowhere = 1;
}

void
walk(long depth)
{
	if (depth)
		walk(depth - 1);
	else
		fold();
}

int
main(void)
{
	int status = 0;

	if (!fgets(text, sizeof text, stdin))
		return 0;
	if (says("wrong"))
		fputs("prog.c:1:1: error: unknown type\n", stderr);
	if (!fork()) {
		if (!says("rare"))
			signal(SIGSEGV, on_fault);
		walk(strtol(text, NULL, 10));
	}
	wait(&status);
	if (WIFSIGNALED(status)) {
		fprintf(stderr, "cc: internal compiler error: %s signal terminated program cc1\n",
		        strsignal(WTERMSIG(status)));
		*nowhere = 2; /* as GCC's driver may, when it prints its own stack */
	}
	return WEXITSTATUS(status) != 0;
}
