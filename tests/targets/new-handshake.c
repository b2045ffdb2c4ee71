/* The fork server's handshake from AFL++ 4.20 on, with every option, for systems with an older
 * AFL++. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

static void
say(uint32_t word)
{
	if (write(199, &word, sizeof word) != sizeof word)
		exit(1);
}

static void *
attach(const char *variable)
{
	const char *id = getenv(variable);

	if (!id)
		exit(1);
	return shmat((int)strtol(id, NULL, 10), NULL, 0);
}

int
main(void)
{
	const uint32_t hello = 0x41464c01;
	uint8_t *counters = attach("__AFL_SHM_ID");
	uint32_t *input = attach("__AFL_SHM_FUZZ_ID"), word;

	say(hello);
	if (read(198, &word, sizeof word) != sizeof word || word != ~hello)
		return 1;
	say(0x803);  /* map size, shared input, dictionary */
	say(100000); /* more than the default map */
	say(4);
	say(0x63626103);
	say(hello);
	while (read(198, &word, sizeof word) == sizeof word) {
		int status = 0;
		pid_t pid = fork();

		if (pid == 0) {
			counters[99000 + *(uint8_t *)(input + 1)]++;
			return printf("served %.*s", (int)*input, (char *)(input + 1)) < 0;
		}
		say(pid);
		waitpid(pid, &status, 0);
		say(status);
	}
	return 0;
}
