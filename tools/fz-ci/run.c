/* Running the other programs of fz, one at a time. */
#include "ci.h"

#include "process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static volatile pid_t child;

static void
expand(fz_strings *words, const char *command, va_list args)
{
	for (int len; *command; command += len + (command[len] == ' ')) {
		len = (int)strcspn(command, " ");
		if (len < 2 || command[len - 2] != '%') {
			FZ_PUSH(*words, fz_copy(command, len));
			continue;
		}
		char *one = command[len - 1] == 's' ? va_arg(args, char *) : NULL;
		fz_strings values = command[len - 1] == 'l' ? *va_arg(args, fz_strings *)
		                                            : (fz_strings){ &one, one != NULL, 1 };

		for (size_t i = 0; i < values.len; i++)
			FZ_PUSH(*words, fz_format("%.*s%s", len - 2, command, values.at[i]));
	}
}

void
add_words(fz_strings *words, const char *command, ...)
{
	va_list args;

	va_start(args, command);
	expand(words, command, args);
	va_end(args);
}

void
stop_child(void)
{
	if (child > 0 && kill(child, SIGTERM) == 0)
		fz_wait(child);
}

void
run(const char *input, const char *to, const char *command, ...)
{
	struct fz_launch launch = { .in = fz_memory_file(input, strlen(input)) };
	fz_strings words = { 0 };
	va_list args;

	va_start(args, command);
	expand(&words, command, args);
	va_end(args);
	FZ_PUSH(words, NULL);
	launch.argv = (const char *const *)words.at;
	if (to && (launch.out = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) < 0)
		fz_die("%s: %s", to, strerror(errno));
	if ((child = fz_launch(&launch)) < 0)
		fz_die("%s: %s", *words.at, strerror(errno));

	int status = fz_wait(child);
	child = 0;
	close(launch.in);
	if (to)
		close(launch.out);
	fz_strings_free(&words);
	if (status == FZ_CANNOT_START || status > FZ_FOUND)
		exit(status);
	fz_raise_status(status);
}
