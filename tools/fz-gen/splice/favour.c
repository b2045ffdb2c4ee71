/* Which operators still reach new code in this target. Without coverage, all are alike. */
#include "splice.h"

#include <math.h>

enum {
	MEMORY = 400,   /* gains, after which the past counts half: what paid at first runs dry */
	PRIOR = 4,      /* gains that every operator is taken to have had at the common rate */
	MOST_FAVOUR = 8 /* and its inverse the least, so that none is forgotten */
};

static struct tally {
	double uses, gains;
} tallies[MOST_OPERATORS], total;

void
count_use(const struct mutator *one)
{
	tallies[one - operators].uses++;
	total.uses++;
}

static void
halve(struct tally *tally)
{
	*tally = (struct tally){ tally->uses / 2, tally->gains / 2 };
}

void
count_gain(const struct fz_record *record)
{
	FZ_EACH (name, record->json, "gen.operators")
		for (size_t i = 0; name.text && i < operator_count; i++)
			if (!strcmp(name.text, operators[i].name)) {
				tallies[i].gains++;
				total.gains++;
			}
	if (total.gains < MEMORY)
		return;
	halve(&total);
	for (size_t i = 0; i < operator_count; i++)
		halve(&tallies[i]);
}

double
favour(const struct mutator *one)
{
	struct tally own = tallies[one - operators];
	double ratio = total.uses
	                       ? (own.gains + PRIOR) / (total.gains * own.uses / total.uses + PRIOR)
	                       : 1;

	return fmin(fmax(ratio, 1.0 / MOST_FAVOUR), MOST_FAVOUR);
}
