/* What ask_options set. */
#ifndef ASK_OPTIONS_H
#define ASK_OPTIONS_H

#include "../gen.h"

struct ask_settings {
	fz_strings topics;
	const char *topics_path;
	int64_t max_tokens; /* or 0 */
	double temperature;
};

extern struct ask_settings given;

#endif
