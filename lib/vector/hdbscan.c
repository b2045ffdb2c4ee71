/*
 * First from vectors to a spanning tree, in one pass over their products, and then from that tree
 * to clusters. In the first half closeness stays a cosine, which spares a square root for each
 * pair.
 */
#include "vector/hdbscan.h"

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
	return FZ_NEW(struct fz_hdbscan, .options = options, .matrix = matrix);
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
	size_t earliest; /* of the points that chose it */
};

static int
closest_first(const void *a, const void *b)
{
	const struct link *left = a, *right = b;

	return (left->cosine < right->cosine) - (left->cosine > right->cosine);
}

/* A row's first point takes its pointer, and the copies hang on that point. */
static struct link
link_of(const struct fz_hdbscan *scan, size_t point)
{
	size_t row = scan->rows.at[point], first = scan->vertices.at[row].first_point;
	struct pointer pointer = scan->pointers.at[row];

	if (point != first)
		return (struct link){ point, first, scan->cores ? scan->cores[row] : 1 };
	return (struct link){ point, scan->vertices.at[pointer.to].first_point, pointer.cosine };
}

static size_t
top_of(struct node *nodes, size_t at)
{
	while (nodes[at].set != at)
		at = nodes[at].set = nodes[nodes[at].set].set;
	return at;
}

static struct node *
build_tree(const struct fz_hdbscan *scan, size_t count, size_t root)
{
	struct link *links = fz_alloc(count, sizeof *links);
	struct node *nodes = fz_alloc(root + 1, sizeof *nodes);

	for (size_t point = 0; point < count; point++)
		links[point] = link_of(scan, point);
	/* The last row's link, to itself, is the weakest, and so stays unused. */
	qsort(links, count, sizeof *links, closest_first);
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
	free(links);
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
		node->chosen = i == root ? FZ_NOISE : nodes[node->parent].chosen;
		if (node->chosen == FZ_NOISE && stands)
			node->chosen = i;
	}
}

size_t *
fz_hdbscan_finish(struct fz_hdbscan *scan)
{
	size_t count = scan->rows.len, root = 2 * count - 2;

	scan->cores = needs_cores(scan) ? core_cosines(scan) : NULL;
	link_rows(scan, scan->vertices.len);
	fz_matrix_free(scan->matrix);

	struct node *nodes = build_tree(scan, count, root);
	size_t *labels = scan->rows.at; /* the tree was their last use */

	condense(nodes, root, scan->options.min_cluster_size);
	choose(nodes, root, &scan->options);
	for (size_t i = count; i--;)
		if (nodes[i].chosen != FZ_NOISE)
			nodes[nodes[i].chosen].earliest = i;
	for (size_t i = 0; i < count; i++)
		labels[i] =
			nodes[i].chosen == FZ_NOISE ? FZ_NOISE : nodes[nodes[i].chosen].earliest;
	free(nodes);
	fz_map_free(&scan->row_numbers);
	free(scan->vertices.at);
	free(scan->pointers.at);
	free(scan->offers.at);
	free(scan->cores);
	free(scan);
	return labels;
}
