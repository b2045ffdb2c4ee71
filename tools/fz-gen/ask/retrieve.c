/* Examples near a topic, by maximal marginal relevance over builtin vectors. */
#include "ask.h"
#include "vector/vector.h"

#include <math.h>

enum { CANDIDATES = 30 };

#define RELEVANCE 0.5 /* against being unlike what was chosen already */
#define NOISE 0.1     /* without which a topic would get the same examples every time */
#define LEAST_COSINE 0.02

/* A builtin vector is mostly zeros, so an example keeps only the rest. */
static void
embed(struct example *example)
{
	static fz_vector vector;

	fz_builtin_clear(&vector);
	fz_builtin_add(&vector, example->topic, 1);
	fz_builtin_add(&vector, example->title, 1);
	fz_builtin_add(&vector, example->code ? example->code : example->text, 1);
	fz_normalize(vector.at, vector.len);
	for (uint32_t i = 0; i < vector.len; i++)
		if (vector.at[i] != 0)
			FZ_PUSH(example->terms, (struct term){ i, vector.at[i] });
}

static double
cosine(struct example *example, const float *vector)
{
	double sum = 0;

	if (!example->terms.len)
		embed(example);
	for (size_t i = 0; i < example->terms.len; i++)
		sum += example->terms.at[i].weight * vector[example->terms.at[i].place];
	return sum;
}

static void
find_nearest(struct topic *topic, const float *wanted)
{
	const examples *from = pool.good.len ? &pool.good : &pool.usable;
	examples *nearest = &topic->nearest;
	double cosines[CANDIDATES + 1] = { 0 };

	for (size_t i = 0; i < from->len; i++) {
		struct example *example = from->at[i];
		/* A topic such as "..." has no words to go by. */
		bool has_it = example->topic && !strcmp(example->topic, topic->name);
		double near = fmax(cosine(example, wanted), has_it ? LEAST_COSINE : 0);
		size_t at = nearest->len;

		if (near < LEAST_COSINE)
			continue;
		FZ_PUSH(*nearest, example);
		for (; at && cosines[at - 1] < near; at--) {
			nearest->at[at] = nearest->at[at - 1];
			cosines[at] = cosines[at - 1];
		}
		nearest->at[at] = example;
		cosines[at] = near;
		nearest->len = FZ_MIN(nearest->len, CANDIDATES);
	}
}

examples
retrieve(struct topic *topic, size_t count, struct fz_random *random)
{
	static fz_vector vector;
	const examples *nearest = &topic->nearest;
	double relevance[CANDIDATES], likeness[CANDIDATES] = { 0 };
	examples chosen = { 0 };

	if (!topic->name)
		return chosen;
	fz_builtin_clear(&vector);
	fz_builtin_add(&vector, topic->name, 1);
	if (!nearest->len)
		find_nearest(topic, vector.at);
	for (size_t i = 0; i < nearest->len; i++)
		relevance[i] = cosine(nearest->at[i], vector.at);

	for (count = FZ_MIN(count, nearest->len); count; count--) {
		double best_score = -INFINITY;
		size_t best = 0;

		for (size_t i = 0; i < nearest->len; i++) {
			double gumbel = -log(-log(fmax(fz_uniform(random), 1e-12)));
			double score = RELEVANCE * relevance[i] - (1 - RELEVANCE) * likeness[i] +
			               NOISE * gumbel;

			if (score > best_score) {
				best = i;
				best_score = score;
			}
		}
		struct example *example = nearest->at[best];

		FZ_PUSH(chosen, example);
		fz_builtin_clear(&vector);
		for (size_t i = 0; i < example->terms.len; i++)
			vector.at[example->terms.at[i].place] = example->terms.at[i].weight;
		for (size_t i = 0; i < nearest->len; i++)
			likeness[i] = fmax(likeness[i], cosine(nearest->at[i], vector.at));
		likeness[best] = INFINITY;
	}
	return chosen;
}
