/*
 * converse FILE SERVER...: play the file's messages to a server that talks on its stdin and
 * stdout, as under inetd, and print what it answers. A line "--" parts two messages, and
 * newlines are sent as CRLF. A socket pair needs no network, so this runs in the sandbox.
 */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAUSE_MS = 2 }; /* of silence, before the next message */

static void
relay(int peer, int wait_ms)
{
	char answer[4096];
	ssize_t got;

	while (poll(&(struct pollfd){ .fd = peer, .events = POLLIN }, 1, wait_ms) > 0 &&
	       (got = read(peer, answer, sizeof answer)) > 0)
		fwrite(answer, 1, got, stdout);
}

static void
play(FILE *script, int peer)
{
	char *line = NULL;
	size_t cap = 0;

	for (ssize_t len; (len = getline(&line, &cap, script)) > 0;) {
		int has_newline = line[len - 1] == '\n';

		if (!strcmp(line, "--\n")) {
			relay(peer, PAUSE_MS);
			continue;
		}
		send(peer, line, len - has_newline, MSG_NOSIGNAL);
		send(peer, "\r\n", 2 * has_newline, MSG_NOSIGNAL);
	}
	free(line);
	shutdown(peer, SHUT_WR);
	relay(peer, -1);
}

int
main(int argc, char **argv)
{
	FILE *script = argc > 2 ? fopen(argv[1], "re") : NULL;
	int pair[2], status = 0;

	if (!script || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0) {
		fputs("fz-cannot-start: usage: converse FILE SERVER...\n", stderr);
		exit(2);
	}
	if (fork() == 0) {
		dup2(pair[1], STDIN_FILENO);
		dup2(pair[1], STDOUT_FILENO);
		execvp(argv[2], argv + 2);
		fprintf(stderr, "fz-cannot-start: no %s\n", argv[2]);
		_exit(2);
	}
	close(pair[1]);
	play(script, pair[0]);
	fclose(script);
	wait(&status);
	/* As a shell would: fz-run then looks for the child's crash. */
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
