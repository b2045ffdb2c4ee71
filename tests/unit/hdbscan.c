/* HDBSCAN against a naive version that follows the definition, and the products under it. */
#include "vector/hdbscan.h"
#include "check.h"

#include <math.h>

enum { DIMENSIONS = 24, MOST = 2 * FZ_STRIP + 40 };

static struct fz_random generator = { 1 };
static float vectors[MOST][DIMENSIONS];
static double reach[MOST][MOST];
static struct fz_hdbscan_options options;
static size_t count, expected[MOST];

struct set {
	size_t len, at[MOST];
};

static float
dot(const float *a, const float *b)
{
	float sum = 0;

	for (size_t i = 0; i < DIMENSIONS; i++)
		sum += a[i] * b[i];
	return sum;
}

/* Multiples of 1/16, so that every cosine is exact in any order of summing. Many are equal. */
static void
make_lattice_vector(float *vector, const float *near)
{
	if (near)
		memcpy(vector, near, sizeof vectors[0]);
	for (size_t i = 0; !near && i < DIMENSIONS; i++) {
		static const int sixteenths[DIMENSIONS] = {
			8, 7, 6, 6, 5, 4, 3, 3, 2, 2, 1, 1, 1, 1
		};

		vector[i] = (float)sixteenths[i] / 16;
	}
	for (size_t swaps = near ? fz_below(&generator, 4) : 40; swaps; swaps--) {
		size_t a = fz_below(&generator, DIMENSIONS), b = fz_below(&generator, DIMENSIONS);
		float kept = vector[a];

		vector[a] = vector[b];
		vector[b] = -kept + 0; /* never minus zero */
	}
	CHECK(dot(vector, vector) == 1);
}

static int
rising(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static void
find_reachability(void)
{
	double cores[MOST], sorted[MOST];

	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < count; j++)
			sorted[j] = reach[i][j] = sqrt(2 - 2.0 * dot(vectors[i], vectors[j]));
		qsort(sorted, count, sizeof *sorted, rising);
		cores[i] = options.min_samples <= count ? sorted[options.min_samples - 1] : 2;
	}
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < count; j++)
			reach[i][j] = FZ_MAX(reach[i][j], FZ_MAX(cores[i], cores[j]));
}

/* The least distance at which the set hangs together, by Prim's method. */
static double
joining_distance(const struct set *set)
{
	double nearest[MOST] = { 0 }, longest = 0;
	bool joined[MOST] = { true };

	for (size_t i = 0; i < set->len; i++)
		nearest[i] = INFINITY;
	for (size_t last = 0, round = 1; round < set->len; round++) {
		size_t next = 0;

		for (size_t i = 1; i < set->len; i++) {
			nearest[i] = FZ_MIN(nearest[i], reach[set->at[last]][set->at[i]]);
			if (!joined[i] && nearest[i] < nearest[next])
				next = i;
		}
		longest = fmax(longest, nearest[next]);
		joined[last = next] = true;
	}
	return longest;
}

/* Takes from `rest` one part that hangs together below the distance. */
static void
take_part(struct set *rest, double distance, struct set *part)
{
	part->len = 1;
	part->at[0] = rest->at[--rest->len];
	for (size_t i = 0; i < part->len; i++)
		for (size_t j = rest->len; j--;)
			if (reach[part->at[i]][rest->at[j]] < distance) {
				part->at[part->len++] = rest->at[j];
				rest->at[j] = rest->at[--rest->len];
			}
}

static void
label(const struct set *set)
{
	size_t earliest = SIZE_MAX;

	for (size_t i = 0; i < set->len; i++)
		earliest = FZ_MIN(earliest, set->at[i]);
	for (size_t i = 0; i < set->len; i++)
		expected[set->at[i]] = earliest;
}

/* Labels the best clusters within one that is born at `birth`, and gives their stability. */
static double
solve(const struct set *whole, double birth, bool root)
{
	FZ_ARRAY(struct set) large = { 0 };
	struct set rest = *whole, part;
	double stability = 0, below = 0, distance;

	do {
		distance = joining_distance(&rest);
		if (root && distance <= options.epsilon) {
			if (rest.len >= options.min_cluster_size)
				label(&rest);
			free(large.at);
			return 0;
		}
		size_t leaving = rest.len;

		for (large.len = 0; rest.len;) {
			take_part(&rest, distance, &part);
			if (part.len >= options.min_cluster_size)
				FZ_PUSH(large, part);
		}
		if (large.len == 1)
			rest = large.at[0];
		stability += (double)(leaving - rest.len) *
		             (distance > 0 ? 1 / distance - birth : INFINITY);
	} while (large.len == 1);
	for (size_t i = 0; i < large.len; i++)
		below += solve(&large.at[i], 1 / distance, false);
	if (!root && (stability >= below || distance <= options.epsilon))
		label(whole);
	free(large.at);
	return fmax(stability, below);
}

static size_t
check_clusters(size_t points)
{
	struct set all = { .len = count = points };
	size_t clustered = 0;

	options = (struct fz_hdbscan_options){
		.min_cluster_size = 2 + fz_below(&generator, 4),
		.min_samples = 1 + fz_below(&generator, points > FZ_STRIP ? 3 : 5),
		.epsilon = fz_below(&generator, 3) ? 0 : fz_uniform(&generator) * 1.3,
	};
	struct fz_hdbscan *scan =
		fz_hdbscan_new(options, fz_matrix_new(DIMENSIONS, fz_below(&generator, 2),
	                                              1 + fz_below(&generator, 3)));

	for (size_t i = 0; i < count; i++) {
		bool fresh = !i || !fz_below(&generator, 8);

		make_lattice_vector(vectors[i], fresh ? NULL : vectors[fz_below(&generator, i)]);
		fz_hdbscan_add(scan, vectors[i], DIMENSIONS);
		all.at[i] = i;
		expected[i] = FZ_NOISE;
	}
	find_reachability();
	solve(&all, 0, true);

	size_t *labels = fz_hdbscan_finish(scan);
	for (size_t i = 0; i < count; i++) {
		CHECK(labels[i] == expected[i]);
		clustered += labels[i] != FZ_NOISE;
	}
	free(labels);
	return clustered;
}

/* Rows come in batches of any size, as they do in fz-dedup. */
static void
check_products(bool sparse)
{
	struct fz_matrix *matrix = fz_matrix_new(DIMENSIONS, sparse, 2);

	for (size_t added = 0, row = 0; row < MOST;) {
		for (size_t more = 1 + fz_below(&generator, 200); more && added < MOST; more--) {
			make_lattice_vector(vectors[added], NULL);
			fz_matrix_add(matrix, vectors[added++]);
		}
		for (; row < added; row++) {
			const float *cosines = fz_cosines(matrix, row);

			for (size_t i = 0; i < row; i++)
				CHECK(cosines[i] == dot(vectors[row], vectors[i]));
		}
	}
	fz_matrix_free(matrix);
}

/* With any argument, only the products are checked: nothing else depends on which BLAS it is. */
int
main(int argc, char **argv)
{
	size_t clustered = 0;

	(void)argv;
	check_products(false);
	check_products(true);
	if (argc > 1)
		return fz_finish();
	for (size_t round = 0; round < 600; round++)
		clustered += check_clusters(1 + round % 80);
	for (size_t round = 0; round < 3; round++)
		clustered += check_clusters(MOST);
	CHECK(clustered > 10000);
	return fz_finish();
}
