/* Closeness stays a cosine until the tree is built, which spares a square root for each pair. */
#include "vector/hdbscan.h"

#include <math.h>

#define NONE SIZE_MAX

/* A row of the matrix, and the points that share it. */
struct vertex {
	size_t first_point, copies;
};

struct link {
	size_t from, to;
	float cosine;
};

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

/* Each row's cosine with the last of its `samples` nearest points. */
static float *
core_cosines(struct fz_matrix *matrix, const struct vertex *vertices, size_t count, size_t samples)
{
	float *nearest = fz_resize(NULL, count, samples * sizeof *nearest);

	for (size_t row = 0; row < count; row++) {
		float *own = nearest + row * samples;

		for (size_t i = 0; i < samples; i++)
			own[i] = i < vertices[row].copies ? 1 : -1;
		const float *cosines = fz_cosines(matrix, row);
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
 * One step of Sibson's SLINK. Each row has one link, to a later row. Of that and its link to the
 * new row it keeps the closer, and hands the other on, which changes no path's weakest link.
 */
static void
insert_row(uint32_t row, float *offers, uint32_t *to, float *cosines)
{
	to[row] = row;
	cosines[row] = -INFINITY;
	for (uint32_t i = 0; i < row; i++) {
		uint32_t next = to[i];
		float weaker = offers[i];

		if (weaker > cosines[i]) {
			weaker = cosines[i];
			cosines[i] = offers[i];
			to[i] = row;
		}
		offers[next] = FZ_MAX(offers[next], weaker);
	}
}

/* Links that join the rows as their minimum spanning tree does, from one pass of products. */
static void
link_rows(struct fz_matrix *matrix, const struct vertex *vertices, const float *cores, size_t count,
          struct link *links)
{
	float *cosines = fz_alloc(count, sizeof *cosines),
	      *offers = fz_alloc(count, sizeof *offers);
	uint32_t *to = fz_alloc(count, sizeof *to);

	for (size_t row = 0; row < count; row++) {
		memcpy(offers, fz_cosines(matrix, row), row * sizeof *offers);
		for (size_t i = 0; cores && i < row; i++)
			offers[i] = FZ_MIN(offers[i], FZ_MIN(cores[i], cores[row]));
		insert_row(row, offers, to, cosines);
		fz_progress("linked %zu of %zu vectors", row, count);
	}
	for (size_t i = 0; i + 1 < count; i++)
		links[i] = (struct link){ vertices[i].first_point, vertices[to[i]].first_point,
			                  cosines[i] };
	free(cosines);
	free(offers);
	free(to);
}

static struct link *
link_points(struct fz_matrix *matrix, const size_t *rows, size_t count, size_t samples)
{
	struct vertex *vertices = fz_alloc(count, sizeof *vertices);
	struct link *links = fz_alloc(count, sizeof *links);
	size_t distinct = 0;

	for (size_t i = 0; i < count; i++)
		if (!vertices[rows[i]].copies++)
			vertices[distinct++].first_point = i;

	/* With two samples the core distance is to the nearest point, so it lengthens no link. */
	float *cores = samples > 2 ? core_cosines(matrix, vertices, distinct, samples) : NULL;
	link_rows(matrix, vertices, cores, distinct, links);
	for (size_t i = 0, len = distinct - 1; i < count; i++)
		if (vertices[rows[i]].first_point != i)
			links[len++] = (struct link){ i, vertices[rows[i]].first_point,
				                      cores ? cores[rows[i]] : 1 };
	free(cores);
	free(vertices);
	return links;
}

static int
closest_first(const void *a, const void *b)
{
	float left = ((const struct link *)a)->cosine, right = ((const struct link *)b)->cosine;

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
build_tree(struct link *links, size_t count)
{
	size_t root = 2 * count - 2;
	struct node *nodes = fz_alloc(root + 1, sizeof *nodes);

	qsort(links, count - 1, sizeof *links, closest_first);
	for (size_t i = 0; i <= root; i++)
		nodes[i] = (struct node){ .size = 1, .set = i, .splits_at = INFINITY };
	for (size_t join = count; join <= root; join++) {
		const struct link *link = &links[join - count];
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
choose(struct node *nodes, size_t root, const struct fz_hdbscan *options)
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
fz_hdbscan(const struct fz_hdbscan *options, struct fz_matrix *matrix, const size_t *rows,
           size_t count)
{
	size_t *labels = fz_alloc(count, sizeof *labels);

	if (!count)
		return labels;
	struct link *links = link_points(matrix, rows, count, options->min_samples);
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
	free(links);
	return labels;
}
