/*
 * Exact HDBSCAN (Campello, Moulavi and Sander, 2013) on the Euclidean distance of unit vectors,
 * with scikit-learn's parameters. Links of equal length are cut together, so no tie is ever broken
 * by the order of the points.
 */
#pragma once

#include "vector/matrix.h"

#define FZ_NOISE SIZE_MAX

struct fz_hdbscan_options {
	size_t min_cluster_size; /* 2 or more */
	size_t min_samples;      /* the point itself counts; above 2, every product is done twice */
	double epsilon;          /* no cluster splits at this distance or less */
};

/* Takes an empty matrix. */
struct fz_hdbscan *fz_hdbscan_new(struct fz_hdbscan_options options, struct fz_matrix *matrix);
/* Adds a point. A copy of an earlier vector costs no products. */
void fz_hdbscan_add(struct fz_hdbscan *scan, const float *vector, size_t dimensions);
/*
 * Takes the scan, which needs a point. Gives the earliest member of each point's cluster, or
 * FZ_NOISE; the caller frees that.
 */
size_t *fz_hdbscan_finish(struct fz_hdbscan *scan);
