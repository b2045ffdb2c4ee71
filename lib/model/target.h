/* What a model is told about a target, whose settings are those of fz-target(5), or null. */
#pragma once

#include "model/model.h"

/* Whether long prompts and batches suit this model. `context` is 0 unless the user gave it. */
bool fz_is_capable(const char *name, size_t context);

/* A setting that may be one string or several. The caller frees the array. */
jv fz_setting_list(jv settings, const char *key);
/*
 * Values for fz_render: version, command, flags (to try), allowed (their patterns) and suffixes.
 * The patterns are long, so they are left out if `tokens` would not hold them.
 */
jv fz_target_values(jv settings, size_t tokens);

/*
 * The program with the flags and suffix among a model's `words`, in place of its own flags. Words
 * that the target does not allow go to `dropped`, each after a space. If the settings name no
 * flags at all, the program may keep those that it has.
 */
struct fz_program *fz_with_words(const struct fz_program *program, const char *words, jv settings,
                                 struct fz_buf *dropped);
