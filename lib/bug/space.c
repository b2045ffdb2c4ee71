#include "bug/space.h"

#include <fnmatch.h>
#include <math.h>

/* fz-dedup(1) shows how to calibrate these. */
static const struct {
	const char *model;
	double cosine;
} thresholds[] = {
	{ "builtin", 0.78 },
	{ "*all-MiniLM-L6-v2*", 0.9 },
	{ "*", 0.99 },
};

const char *
fz_space_model(const struct fz_space *space)
{
	return space->given.matrix ? space->model : "builtin";
}

double
fz_space_threshold(const struct fz_space *space, double wanted)
{
	size_t i = 0;

	while (fnmatch(thresholds[i].model, fz_space_model(space), FNM_CASEFOLD) != 0)
		i++;
	if (space->mixed) /* the option may have been meant for another model */
		return fmax(wanted, thresholds[i].cosine);
	return wanted >= 0 ? wanted : thresholds[i].cosine;
}

static void
check_model(struct fz_space *space, const char *model, size_t dimensions)
{
	if (!space->model) {
		space->model = fz_format("%s", model);
		space->dimensions = dimensions;
		space->builtin.matrix = fz_matrix_new(FZ_BUILTIN_DIMENSIONS, true, 0);
		if (strcmp(model, "builtin") != 0)
			space->given.matrix = fz_matrix_new(dimensions, false, 0);
	}
	if (space->mixed || (!strcmp(model, space->model) && dimensions == space->dimensions))
		return;
	fz_notice("vectors of length %zu from %s follow those of length %zu from %s, so builtin "
	          "ones are compared; pass all findings and known records through one fz-embed",
	          dimensions, model, space->dimensions, space->model);
	fz_matrix_free(space->given.matrix);
	space->given.matrix = NULL;
	space->mixed = true;
}

const fz_vector *
fz_space_read(struct fz_space *space, struct fz_record *finding)
{
	fz_vector *builtin = &space->builtin.last_read, *given = &space->given.last_read;
	bool stored = fz_json_has(finding->json, "embedding") && fz_embedding_of(finding, given);
	const char *model = stored ? fz_embedding_model(finding) : "builtin";
	bool is_builtin = !strcmp(model, "builtin"), any_words = true;

	if (stored && is_builtin && given->len == FZ_BUILTIN_DIMENSIONS) {
		fz_vector spare = *builtin;

		*builtin = *given;
		*given = spare;
	} else {
		any_words = fz_finding_vector(finding, builtin);
	}
	check_model(space, model, is_builtin ? builtin->len : given->len);
	return space->given.matrix ? given : any_words ? builtin : NULL;
}

void
fz_space_add(struct fz_space *space)
{
	fz_matrix_add(space->builtin.matrix, space->builtin.last_read.at);
	if (space->given.matrix)
		fz_matrix_add(space->given.matrix, space->given.last_read.at);
}

const float *
fz_space_cosines(struct fz_space *space, size_t row)
{
	return fz_cosines(space->given.matrix ? space->given.matrix : space->builtin.matrix, row);
}
