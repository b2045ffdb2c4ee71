/* For unit and property tests: each file here is a program that tests/unit.bats runs. */
#ifndef FZ_CHECK_H
#define FZ_CHECK_H

#include "core/core.h"

#define CHECK(condition)                                                                    \
	do {                                                                                \
		if (!(condition))                                                           \
			fz_die("%s:%d: does not hold: %s", __FILE__, __LINE__, #condition); \
	} while (0)

#endif
