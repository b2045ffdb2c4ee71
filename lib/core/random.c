/* SplitMix64: any seed is a good one, and libc's generators differ between systems. */
#include "core/core.h"

#include <sys/random.h>

int64_t
fz_random_seed(void)
{
	uint64_t seed;

	if (getentropy(&seed, sizeof seed) < 0)
		fz_die("no random seed: %m; give --seed");
	return (int64_t)(seed & FZ_MAX_SEED);
}

uint64_t
fz_random(struct fz_random *random)
{
	uint64_t mixed = random->state += UINT64_C(0x9e3779b97f4a7c15);

	mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
	return mixed ^ mixed >> 31;
}

double
fz_uniform(struct fz_random *random)
{
	return (double)(fz_random(random) >> 11) * 0x1p-53;
}

size_t
fz_below(struct fz_random *random, size_t limit)
{
	return limit ? fz_random(random) % limit : 0;
}
