/*
 * Exact HDBSCAN (Campello, Moulavi and Sander, 2013) on the Euclidean distance of unit vectors,
 * with scikit-learn's parameters. Links of equal length are cut together, so no tie is ever broken
 * by the order of the points.
 */
#ifndef FZ_HDBSCAN_H
#define FZ_HDBSCAN_H

#include "vector/matrix.h"

#define FZ_NOISE SIZE_MAX

struct fz_hdbscan {
	size_t min_cluster_size; /* 2 or more */
	size_t min_samples;      /* the point itself counts; above 2, every product is done twice */
	double epsilon;          /* no cluster splits at this distance or less */
};

/*
 * Point i has the vector in row rows[i], so that copies of a vector cost nothing. Rows are
 * numbered in order of first use. Gives the earliest member of each point's cluster, or FZ_NOISE;
 * the caller frees that.
 */
size_t *fz_hdbscan(const struct fz_hdbscan *options, struct fz_matrix *matrix, const size_t *rows,
                   size_t count);

#endif
