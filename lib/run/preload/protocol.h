/*
 * What fz and the library that it preloads say to each other, on AFL's two descriptors.
 *
 * The library says hello with one reply. A request is its length in 32 bits and then strings: the
 * name of the program's file, or "" for no late server, and the arguments. The process that takes
 * it answers FZ_FORKED. If that becomes a late server, so does its child. FZ_ENDED comes last.
 */
#pragma once

#include <stdint.h>

enum { FZ_CONTROL_FD = 198, FZ_STATUS_FD = 199, FZ_LIBRARY_FD = 197 };

/* A server starts with so many spare arguments, to be overwritten by each program's own. */
enum { FZ_SPARE_WORDS = 256, FZ_SPARE_BYTES = 8192 };

struct fz_fork_reply {
	enum { FZ_HELLO = 0x667a, FZ_FORKED, FZ_ENDED } kind;
	int32_t value; /* a pid, or a wait status */
	int64_t peak_kb;
};
