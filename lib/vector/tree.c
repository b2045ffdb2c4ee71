#include "vector/tree.h"

#include <math.h>

#define NONE SIZE_MAX

/* The points come first, and each join after both its parts. */
struct node {
	size_t parent, size;
	double distance; /* at which it falls apart */
	size_t set;      /* for union-find */
	size_t large_parts;
	bool merged; /* into a parent that falls apart at the same distance */

	size_t cluster; /* the node where its cluster is born */
	size_t chosen;  /* the node that its label comes from */
	/* Where a cluster is born: */
	double stability, stability_below, splits_at;
};

static int
closest_first(const void *a, const void *b)
{
	float left = ((const struct fz_link *)a)->cosine,
	      right = ((const struct fz_link *)b)->cosine;

	return (left < right) - (left > right);
}

static size_t
top_of(struct node *nodes, size_t at)
{
	while (nodes[at].set != at)
		at = nodes[at].set = nodes[nodes[at].set].set;
	return at;
}

static struct node *
build_tree(struct fz_link *links, size_t count)
{
	size_t root = 2 * count - 2;
	struct node *nodes = fz_alloc(root + 1, sizeof *nodes);

	qsort(links, count - 1, sizeof *links, closest_first);
	for (size_t i = 0; i <= root; i++)
		nodes[i] = (struct node){ .size = 1, .set = i, .splits_at = INFINITY };
	for (size_t join = count; join <= root; join++) {
		const struct fz_link *link = &links[join - count];
		struct node *a = &nodes[top_of(nodes, link->from)];
		struct node *b = &nodes[top_of(nodes, link->to)];

		a->parent = a->set = b->parent = b->set = join;
		nodes[join].size = a->size + b->size;
		nodes[join].distance = sqrt(fmax(2 - 2.0 * link->cosine, 0));
	}
	for (size_t i = root; i--;) {
		struct node *node = &nodes[i];

		node->merged = i >= count && node->distance == nodes[node->parent].distance;
		if (nodes[node->parent].merged)
			node->parent = nodes[node->parent].parent;
	}
	return nodes;
}

/* A cluster lives on while it only sheds small parts, and ends when it has two large ones. */
static void
condense(struct node *nodes, size_t root, size_t min_size)
{
	for (size_t i = 0; i < root; i++)
		nodes[nodes[i].parent].large_parts += !nodes[i].merged && nodes[i].size >= min_size;
	nodes[root].cluster = root;
	for (size_t i = root; i--;) {
		struct node *node = &nodes[i], *parent = &nodes[node->parent];
		struct node *cluster = &nodes[parent->cluster];
		bool large = node->size >= min_size, splits = parent->large_parts > 1;

		node->cluster = large && splits && !node->merged ? i : parent->cluster;
		if (node->merged || parent->size < min_size || (large && !splits))
			continue;
		double birth = parent->cluster == root ? 0 : 1 / nodes[cluster->parent].distance;
		double death = parent->distance > 0 ? 1 / parent->distance : INFINITY;

		cluster->stability += (double)node->size * (death - birth);
		if (splits)
			cluster->splits_at = parent->distance;
	}
}

/* By excess of mass: a cluster stands unless those within it are together more stable. */
static void
choose(struct node *nodes, size_t root, const struct fz_hdbscan_options *options)
{
	for (size_t i = 0; i < root; i++)
		if (nodes[i].cluster == i)
			nodes[nodes[nodes[i].parent].cluster].stability_below +=
				fmax(nodes[i].stability, nodes[i].stability_below);
	for (size_t i = root + 1; i--;) {
		struct node *node = &nodes[i];
		bool stands = node->cluster == i && (node->stability >= node->stability_below ||
		                                     node->splits_at <= options->epsilon);

		/* The whole is no cluster, but points within epsilon are, even if alone in it. */
		if (node->cluster == root)
			stands = !node->merged && node->size >= options->min_cluster_size &&
			         node->distance <= options->epsilon;
		node->chosen = i == root ? NONE : nodes[node->parent].chosen;
		if (node->chosen == NONE && stands)
			node->chosen = i;
	}
}

size_t *
fz_label_points(struct fz_link *links, size_t count, const struct fz_hdbscan_options *options)
{
	size_t *labels = fz_alloc(count, sizeof *labels);
	struct node *nodes = build_tree(links, count);
	size_t root = 2 * count - 2, *earliest = fz_alloc(root + 1, sizeof *earliest);

	condense(nodes, root, options->min_cluster_size);
	choose(nodes, root, options);
	for (size_t i = count; i--;)
		if (nodes[i].chosen != NONE)
			earliest[nodes[i].chosen] = i;
	for (size_t i = 0; i < count; i++)
		labels[i] = nodes[i].chosen == NONE ? FZ_NOISE : earliest[nodes[i].chosen];
	free(earliest);
	free(nodes);
	return labels;
}
