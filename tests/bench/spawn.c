/* spawn FOLDER COUNT COMMAND...: the bare posix_spawn loop that fz-run is compared with. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int
main(int argc, char **argv)
{
	posix_spawn_file_actions_t quiet;
	char path[4096];

	if (argc < 4)
		return 2;
	for (int i = 3; i < argc; i++)
		if (!strcmp(argv[i], "@@"))
			argv[i] = path;
	posix_spawn_file_actions_init(&quiet);
	posix_spawn_file_actions_adddup2(&quiet, open("/dev/null", O_WRONLY), STDERR_FILENO);
	for (long i = 0, count = strtol(argv[2], NULL, 10); i < count; i++) {
		pid_t pid;

		snprintf(path, sizeof path, "%s/%ld.c", argv[1], i);
		if (posix_spawn(&pid, argv[3], &quiet, NULL, argv + 3, (char *[]){ NULL }) ||
		    wait(NULL) < 0)
			return 1;
	}
	return 0;
}
