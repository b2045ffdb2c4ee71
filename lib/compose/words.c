#include "compose/compose.h"

void
fz_vadd_words(fz_strings *words, const char *command, va_list args)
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
fz_add_words(fz_strings *words, const char *command, ...)
{
	va_list args;

	va_start(args, command);
	fz_vadd_words(words, command, args);
	va_end(args);
}
