/* The second half of HDBSCAN, private to this folder: from a spanning tree to clusters. */
#ifndef FZ_TREE_H
#define FZ_TREE_H

#include "vector/hdbscan.h"

struct fz_link {
	size_t from, to;
	float cosine;
};

/* As fz_hdbscan_finish, given the links, one fewer than the points. It sorts them. */
size_t *fz_label_points(struct fz_link *links, size_t count,
                        const struct fz_hdbscan_options *options);

#endif
