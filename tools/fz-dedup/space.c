/*
 * The bugs as vectors. Each has a builtin one, so that all can still be compared when one turns up
 * without a vector from the same model as the rest.
 */
#include "dedup.h"
#include "vector/matrix.h"

#include <fnmatch.h>
#include <math.h>

/* Cosines at which two findings are one bug. fz-dedup(1) shows how to calibrate them. */
static const struct {
	const char *model;
	double cosine;
} thresholds[] = {
	{ "builtin", 0.78 },
	{ "*all-MiniLM-L6-v2*", 0.9 },
	{ "*", 0.99 },
};

struct space {
	struct fz_matrix *matrix;
	fz_vector last_read;
};

static struct space builtin, given;
static char *given_model;
static size_t given_dimensions;
static bool mixed;

const char *
space_model(void)
{
	return given.matrix ? given_model : "builtin";
}

double
space_threshold(void)
{
	size_t i = 0;

	while (fnmatch(thresholds[i].model, space_model(), FNM_CASEFOLD) != 0)
		i++;
	if (mixed) /* the option may have been meant for another model */
		return fmax(settings.threshold, thresholds[i].cosine);
	return settings.threshold >= 0 ? settings.threshold : thresholds[i].cosine;
}

static void
check_model(const char *model, size_t dimensions)
{
	if (!given_model) {
		given_model = fz_format("%s", model);
		given_dimensions = dimensions;
		if (strcmp(model, "builtin") != 0)
			given.matrix = fz_matrix_new(dimensions, false, 0);
	}
	if (mixed || (!strcmp(model, given_model) && dimensions == given_dimensions))
		return;
	fz_notice("vectors of length %zu from %s follow those of length %zu from %s, so builtin "
	          "ones are compared; pass all findings and known records through one fz-embed",
	          dimensions, model, given_dimensions, given_model);
	fz_matrix_free(given.matrix);
	given.matrix = NULL;
	mixed = true;
}

const fz_vector *
read_vector(struct fz_record *record)
{
	bool stored = fz_json_has(record->json, "embedding"), any_words = true;
	const char *cause = stored ? fz_embedding_of(record, &given.last_read) : NULL;
	const char *model = stored && !cause ? fz_embedding_model(record) : "builtin";

	if (cause)
		fz_record_fail(record, "%s", cause);
	if (!strcmp(model, "builtin") && stored && !cause &&
	    given.last_read.len == FZ_BUILTIN_DIMENSIONS) {
		fz_vector spare = builtin.last_read;

		builtin.last_read = given.last_read;
		given.last_read = spare;
	} else {
		any_words = fz_finding_vector(record, &builtin.last_read);
	}
	check_model(model, strcmp(model, "builtin") ? given.last_read.len : builtin.last_read.len);
	return given.matrix ? &given.last_read : any_words ? &builtin.last_read : NULL;
}

void
place_vector(void)
{
	if (!builtin.matrix)
		builtin.matrix = fz_matrix_new(FZ_BUILTIN_DIMENSIONS, true, 0);
	fz_matrix_add(builtin.matrix, builtin.last_read.at);
	if (given.matrix)
		fz_matrix_add(given.matrix, given.last_read.at);
}

static const float *
cosines_of(const struct bug *bug)
{
	return fz_cosines(given.matrix ? given.matrix : builtin.matrix, bug->row);
}

static bool
is_better(struct neighbour a, struct neighbour b)
{
	if (b.bug && a.bug->standing == b.bug->standing)
		return a.cosine > b.cosine;
	return !b.bug || a.bug->standing > b.bug->standing;
}

/* What was itself merged by vector is passed over, or a chain of small steps could go anywhere. */
struct neighbour
near_copy(const struct bug *bug)
{
	const float *cosines = cosines_of(bug);
	float threshold = (float)space_threshold();
	struct neighbour best = { 0 };

	for (size_t row = 0; row < bug->row; row++) {
		if (cosines[row] < threshold)
			continue;
		struct neighbour other = { bugs.at[row], cosines[row] };
		uint64_t signature = other.bug->signature;
		bool conflict = bug->signature && signature && bug->signature != signature;

		if (!conflict && !other.bug->by_vector && is_better(other, best))
			best = other;
	}
	return best;
}

/* Gives the cosine that the next one must beat. */
static float
insert(neighbours *nearest, struct neighbour added)
{
	size_t at = nearest->len, decided = 0;

	FZ_PUSH(*nearest, added);
	for (; at && nearest->at[at - 1].cosine < added.cosine; at--)
		nearest->at[at] = nearest->at[at - 1];
	nearest->at[at] = added;
	for (at = 0; at < nearest->len; at++) {
		decided += !nearest->at[at].bug->undecided;
		if (decided == NEAREST) {
			nearest->len = at + 1;
			return nearest->at[at].cosine;
		}
	}
	return -INFINITY;
}

void
find_nearest(const struct bug *bug, neighbours *nearest)
{
	const float *cosines = cosines_of(bug);
	float bar = -INFINITY;

	nearest->len = 0;
	for (size_t row = 0; row < bug->row; row++)
		if (cosines[row] > bar && (bugs.at[row]->undecided || !bugs.at[row]->same))
			bar = insert(nearest, (struct neighbour){ bugs.at[row], cosines[row] });
}

void
space_free(void)
{
	fz_matrix_free(builtin.matrix);
	fz_matrix_free(given.matrix);
	free(builtin.last_read.at);
	free(given.last_read.at);
	free(given_model);
}
