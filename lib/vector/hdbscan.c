/*
 * The first half of HDBSCAN: from vectors to a spanning tree, in one pass over their products.
 * Closeness stays a cosine here, which spares a square root for each pair.
 */
#include "vector/tree.h"

#include <math.h>

/* A row of the matrix, and the points that share it. */
struct vertex {
	size_t first_point, copies;
};

/* From a row to a later one. */
struct pointer {
	uint32_t to;
	float cosine;
};

struct fz_hdbscan {
	struct fz_hdbscan_options options;
	struct fz_matrix *matrix;
	struct fz_map row_numbers; /* by vector, from 1 */
	FZ_ARRAY(size_t) rows;     /* by point */

	/* By row: */
	FZ_ARRAY(struct vertex) vertices;
	FZ_ARRAY(struct pointer) pointers; /* of those that are linked so far */
	FZ_ARRAY(float) offers;
	float *cores; /* or NULL */
};

/* With two samples the core distance is that to the nearest point, so it lengthens no link. */
static bool
needs_cores(const struct fz_hdbscan *scan)
{
	return scan->options.min_samples > 2;
}

/* Keeps the `len` highest cosines, in falling order. */
static inline void
note_neighbour(float *nearest, size_t len, float cosine, size_t copies)
{
	for (; cosine > nearest[len - 1] && copies; copies--) {
		size_t at = len - 1;

		for (; at && nearest[at - 1] < cosine; at--)
			nearest[at] = nearest[at - 1];
		nearest[at] = cosine;
	}
}

/* Each row's cosine with the last of its min_samples nearest points. */
static float *
core_cosines(const struct fz_hdbscan *scan)
{
	const struct vertex *vertices = scan->vertices.at;
	size_t count = scan->vertices.len, samples = scan->options.min_samples;
	float *nearest = fz_resize(NULL, count, samples * sizeof *nearest);

	for (size_t row = 0; row < count; row++) {
		float *own = nearest + row * samples;

		for (size_t i = 0; i < samples; i++)
			own[i] = i < vertices[row].copies ? 1 : -1;
		const float *cosines = fz_cosines(scan->matrix, row);
		for (size_t i = 0; i < row; i++) {
			note_neighbour(own, samples, cosines[i], vertices[i].copies);
			note_neighbour(nearest + i * samples, samples, cosines[i],
			               vertices[row].copies);
		}
		fz_progress("neighbours of %zu of %zu vectors", row, count);
	}
	for (size_t row = 0; row < count; row++)
		nearest[row] = nearest[row * samples + samples - 1];
	return nearest;
}

/*
 * One step of Sibson's SLINK. Of its own link and the one that the new row offers, each row keeps
 * the closer and hands the other on, which changes the weakest link of no best path.
 */
static void
insert_row(uint32_t row, float *offers, struct pointer *pointers)
{
	for (uint32_t i = 0; i < row; i++) {
		struct pointer old = pointers[i];
		float weaker = FZ_MIN(offers[i], old.cosine);

		if (offers[i] > old.cosine)
			pointers[i] = (struct pointer){ row, offers[i] };
		offers[old.to] = FZ_MAX(offers[old.to], weaker);
	}
}

static void
link_rows(struct fz_hdbscan *scan, size_t end)
{
	const float *cores = scan->cores;
	float *offers = scan->offers.at =
		fz_grow(scan->offers.at, &scan->offers.cap, end, sizeof *offers);

	for (size_t row = scan->pointers.len; row < end; row++) {
		memcpy(offers, fz_cosines(scan->matrix, row), row * sizeof *offers);
		for (size_t i = 0; cores && i < row; i++)
			offers[i] = FZ_MIN(offers[i], FZ_MIN(cores[i], cores[row]));
		FZ_PUSH(scan->pointers, (struct pointer){ row, -INFINITY });
		insert_row(row, offers, scan->pointers.at);
		fz_progress("linked %zu of %zu vectors", row, scan->vertices.len);
	}
}

struct fz_hdbscan *
fz_hdbscan_new(struct fz_hdbscan_options options, struct fz_matrix *matrix)
{
	struct fz_hdbscan *scan = fz_alloc(1, sizeof *scan);

	*scan = (struct fz_hdbscan){ .options = options, .matrix = matrix };
	return scan;
}

void
fz_hdbscan_add(struct fz_hdbscan *scan, const float *vector, size_t dimensions)
{
	size_t *number = fz_map_at(&scan->row_numbers, vector, dimensions * sizeof *vector);

	if (!*number) {
		FZ_PUSH(scan->vertices, (struct vertex){ .first_point = scan->rows.len });
		*number = scan->vertices.len;
		fz_matrix_add(scan->matrix, vector);
		if (*number % FZ_STRIP == 0 && !needs_cores(scan)) {
			link_rows(scan, *number - FZ_STRIP);
			fz_matrix_look_ahead(scan->matrix);
		}
	}
	scan->vertices.at[*number - 1].copies++;
	FZ_PUSH(scan->rows, *number - 1);
}

/* A row's first point takes its pointer, and the copies hang on that point. */
static struct fz_link *
link_points(const struct fz_hdbscan *scan)
{
	struct fz_link *links = fz_alloc(scan->rows.len, sizeof *links), *link = links;

	for (size_t point = 0; point < scan->rows.len; point++) {
		size_t row = scan->rows.at[point], first = scan->vertices.at[row].first_point;
		struct pointer pointer = scan->pointers.at[row];

		if (point != first)
			*link++ = (struct fz_link){ point, first,
				                    scan->cores ? scan->cores[row] : 1 };
		else if (pointer.to != row)
			*link++ =
				(struct fz_link){ point, scan->vertices.at[pointer.to].first_point,
				                  pointer.cosine };
	}
	return links;
}

size_t *
fz_hdbscan_finish(struct fz_hdbscan *scan)
{
	scan->cores = needs_cores(scan) ? core_cosines(scan) : NULL;
	link_rows(scan, scan->vertices.len);
	fz_matrix_free(scan->matrix);

	struct fz_link *links = link_points(scan);
	size_t *labels = fz_label_points(links, scan->rows.len, &scan->options);

	free(links);
	fz_map_free(&scan->row_numbers);
	free(scan->rows.at);
	free(scan->vertices.at);
	free(scan->pointers.at);
	free(scan->offers.at);
	free(scan->cores);
	free(scan);
	return labels;
}
