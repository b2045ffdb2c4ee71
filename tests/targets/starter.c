/*
 * A target that tells how it was started: cold, or forked at main or at open. Its last argument is
 * the program's file, the others are things to do before that is opened, and $EARLY is one to do
 * before main. The program is a shell command, which gets the answer in $HOW.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN: the leaks are the point */
static pid_t loaded;
static char program[4096], *first_argument;

static void *
idle(void *unused)
{
	sleep(1000);
	return unused;
}

static void
act(const char *deed, const char *path)
{
	pthread_t thread;

	if (!strcmp(deed, "thread"))
		pthread_create(&thread, NULL, idle, NULL);
	if (!strcmp(deed, "child") && fork() == 0)
		_exit(0);
	if (!strcmp(deed, "timer"))
		alarm(1000);
	if (!strcmp(deed, "print"))
		fputs("starting\n", stderr);
	if (!strcmp(deed, "hold"))
		open("/dev/null", O_RDONLY);
	if (!strcmp(deed, "folder"))
		mkdir("made", 0700);
	if (!strcmp(deed, "share"))
		mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (!strcmp(deed, "peek")) {
		int fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY);

		read(fd, program, sizeof program - 1);
		close(fd);
	}
}

__attribute__((constructor)) static void
load(int argc, char **argv)
{
	loaded = getpid();
	first_argument = strdup(argv[argc > 1]);
	act(getenv("EARLY") ? getenv("EARLY") : "", NULL);
}

int
main(int argc, char **argv)
{
	const char *path = argv[argc - 1];
	pid_t at_main = getpid();
	/* Enough for the heap to be moved to huge pages. */
	char *heap[32];

	if (getenv("NOTES_ARGUMENTS") && strcmp(first_argument, argv[1]))
		return 9;
	for (int i = 0; i < 32; i++)
		heap[i] = memset(malloc(100000), i, 100000);
	for (int i = 1; i < argc - 1; i++)
		act(argv[i], path);
	FILE *file = fopen(path, "r");

	if (!*program)
		fread(program, 1, sizeof program - 1, file);
	fclose(file);
	for (int i = 0; i < 32; free(heap[i++]))
		if (heap[i][99999] != i)
			abort();
	setenv("HOW", getpid() != at_main ? "open" : at_main != loaded ? "main" : "cold", 1);
	execl("/bin/sh", "sh", "-c", program, argv[1], NULL);
	return 127;
}
/* NOLINTEND */
