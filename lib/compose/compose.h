/* For the programs that run the other tools, one at a time, and decide what to do in between. */
#pragma once

#include "core/core.h"

#include <signal.h>

/*
 * In a command, words end at spaces. One that ends in %s takes a string, and is left out if that is
 * NULL. One that ends in %l is repeated for each string of an fz_strings *.
 */
void fz_add_words(fz_strings *words, const char *command, ...);
void fz_vadd_words(fz_strings *words, const char *command, va_list args);

/*
 * Gives the exit status. `input` is the text of its stdin and `to` the path of its stdout; NULL is
 * ours. If it fails, or the caller is killed, all that it started is ended. SIGINT, SIGTERM and
 * SIGHUP do the same, and then make the caller exit.
 */
int fz_run_tool(const char *input, const char *to, const char *command, ...);
sigset_t fz_defer_signals(void); /* those three, until the next command; gives what it blocked */
