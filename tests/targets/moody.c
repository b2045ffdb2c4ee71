/* A target that does what its program says: one word, in the file that is named or on stdin. */
#include <assert.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN: the bugs are the point */
static int *volatile nowhere;
static void (*volatile nothing)(void);
static volatile long sink;

static void
write_null(void)
{
	*nowhere = 1;
}

static void
read_null(void)
{
	sink = *nowhere;
}

static void
call_null(void)
{
	nothing();
	sink++;
}

static int pong(int depth);

static int
ping(int depth)
{
	return sink < 0 ? 0 : pong(depth + 1) + 1;
}

static int
pong(int depth)
{
	return ping(depth + 1) + 1;
}

static void
spin(void)
{
	signal(SIGTERM, SIG_IGN);
	for (;;)
		sink++;
}

static void *
in_thread(void *unused)
{
	write_null();
	return unused;
}

static void
leave_quietly(int number)
{
	_exit(number != SIGSEGV);
}

static void
use_after_free(void)
{
	char *volatile memory = malloc(8);

	free(memory);
	sink = *memory;
}

static void
obey(const char *text)
{
	pthread_t thread;

	if (strstr(text, "handled"))
		signal(SIGSEGV, leave_quietly);
	if (strstr(text, "write") || (strstr(text, "coin") && arc4random() % 2))
		write_null();
	if (strstr(text, "read"))
		read_null();
	if (strstr(text, "call"))
		call_null();
	if (strstr(text, "recurse"))
		ping(0);
	if (strstr(text, "parallel") && !pthread_create(&thread, NULL, in_thread, NULL))
		pthread_join(thread, NULL);
	assert(!strstr(text, "assert"));
	if (strstr(text, "freed"))
		use_after_free();
	if (strstr(text, "overflow"))
		sink = INT_MAX + (int)strlen(text);
	if (strstr(text, "orphan") && fork() == 0 && setsid() > 0)
		spin();
	if (strstr(text, "spin"))
		spin();
	while (strstr(text, "flood"))
		fputs("flood flood flood flood flood flood flood\n", stdout);
	while (strstr(text, "hog"))
		sink += (long)memset(malloc(1 << 20), 1, 1 << 20);
	if (strstr(text, "reject"))
		exit(3);
}
/* NOLINTEND */

int
main(int argc, char **argv)
{
	static char text[1 << 16];
	FILE *file = argc > 1 ? fopen(argv[1], "r") : stdin;

	if (!file || fread(text, 1, sizeof text - 1, file) == 0)
		return 1;
	obey(text);
	return 0;
}
