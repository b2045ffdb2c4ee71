/* The files of profiles. */
#include "profiles/profiles.h"

#include <unistd.h>

FZ_INCLUDE_TEXT(builtin_profiles, FZ_BUILD "/profiles");

const char *
fz_builtin_profiles(void)
{
	return builtin_profiles;
}

const char *
fz_profile_text(const char *profile, const char *file)
{
	const char *wanted = FZ_TEXT("%s/%s", profile, file);
	const char *own = fz_lasting(fz_config_path(FZ_TEXT("profiles/%s", wanted)));

	if (access(own, F_OK) == 0)
		return fz_lasting(fz_load_text(own));
	FZ_EACH_PROFILE_FILE (path, text)
		if (!strcmp(path, wanted))
			return text;
	return NULL;
}
