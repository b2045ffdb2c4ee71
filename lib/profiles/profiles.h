/* The files of profiles: those that are built in, and the user's. See fz-profile(5). */
#pragma once

#include "core/core.h"

/* Each file's path and then its text, both ending with a NUL. */
const char *fz_builtin_profiles(void);

#define FZ_EACH_PROFILE_FILE(path, text)                      \
	for (const char *path = fz_builtin_profiles(), *text; \
	     *path && (text = strchr(path, '\0') + 1); path = strchr(text, '\0') + 1)

/* The user's file of this name, or else ours, or else NULL. It lasts. */
const char *fz_profile_text(const char *profile, const char *file);
