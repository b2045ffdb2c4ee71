/* fz-target: from a compiler to its target file, by way of a profile. See fz-profile(5). */
#pragma once

#include "run/run.h"

/* profiles.c */

jv load_profiles(void); /* by name, the user's before ours */
/* With all that it inherits. Dies if there is no such profile. */
jv profile_named(jv profiles, const char *name);
const char *profile_for(jv profiles, const char *path); /* its name, or NULL */
void print_seeds(const char *name); /* those in that profile's folder, if it has any */

/* probe.c */

/* Adds the user's words and the profile's choices to the command, and prunes try-flag. */
jv fit_to_build(jv profile, jv words);
