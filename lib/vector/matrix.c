#include "vector/matrix.h"

#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

enum {
	PITCH = FZ_STRIP + 16, /* a power of two would map a whole column to one cache set */
	PANEL = 32,            /* sums that fit in registers */
	BURST = 16,            /* floats in a cache line */
};

struct element {
	uint32_t place;
	float value;
};

/* FZ_STRIP vectors, in one form or the other. */
struct tile {
	float *columns; /* a vector in each, which is the form that reference BLAS is fastest on */
	FZ_ARRAY(struct element) elements;
	size_t starts[FZ_STRIP + 1];
};

struct fz_matrix {
	size_t dimensions, rows, threads;
	bool sparse;
	FZ_ARRAY(struct tile) tiles; /* the last is never full */

	/* The strip holds rows `first` to `end`, all of one tile, each with `pitch` cosines. */
	size_t first, end, pitch;
	FZ_ARRAY(float) strip;
	atomic_size_t next_job;
	FZ_ARRAY(pthread_t) workers;
};

struct fz_matrix *
fz_matrix_new(size_t dimensions, bool sparse, size_t threads)
{
	struct fz_matrix *matrix = FZ_NEW(struct fz_matrix, dimensions, .sparse = sparse);
	void (*set_threads)(int) = dlsym(RTLD_DEFAULT, "openblas_set_num_threads");
	cpu_set_t allowed;

	if (set_threads) /* its threads would compete with ours */
		set_threads(1);
	if (!threads && sched_getaffinity(0, sizeof allowed, &allowed) == 0)
		threads = CPU_COUNT(&allowed);
	matrix->threads = FZ_MAX(threads, 1);
	FZ_PUSH(matrix->tiles, (struct tile){ 0 });
	return matrix;
}

/* The strip against one tile. */
static void
multiply_dense(struct fz_matrix *matrix, size_t job)
{
	size_t own = matrix->first / FZ_STRIP, skip = matrix->first % FZ_STRIP;
	int height = (int)(matrix->end - matrix->first), depth = (int)matrix->dimensions;
	const float *rows = matrix->tiles.at[own].columns + skip;
	float *out = matrix->strip.at + job * FZ_STRIP;
	int width = job < own ? FZ_STRIP : (int)skip, pitch = (int)matrix->pitch;

	if (width)
		cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, height, width, depth, 1, rows,
		            PITCH, matrix->tiles.at[job].columns, PITCH, 0, out, pitch);
	if (job == own)
		cblas_ssyrk(CblasRowMajor, CblasLower, CblasTrans, height, depth, 1, rows, PITCH, 0,
		            out + skip, pitch);
}

static const struct element *
elements_of(const struct fz_matrix *matrix, size_t row, size_t *count)
{
	const struct tile *tile = &matrix->tiles.at[row / FZ_STRIP];
	const size_t *start = &tile->starts[row % FZ_STRIP];

	*count = start[1] - start[0];
	return *count ? tile->elements.at + *start : NULL;
}

#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
static void
sum_products(const float *panel, const struct element *elements, size_t count, float *out)
{
	float sums[PANEL] = { 0 };

	for (size_t i = 0; i < count; i++) {
		const float *values = panel + (size_t)elements[i].place * PANEL;

#pragma GCC unroll 32
		for (int k = 0; k < PANEL; k++)
			sums[k] += elements[i].value * values[k];
	}
	memcpy(out, sums, sizeof sums);
}

/* A few rows of the strip, spread out as the columns of a panel, against every earlier row. */
static void
multiply_sparse(struct fz_matrix *matrix, size_t job)
{
	size_t first = matrix->first + job * PANEL, height = FZ_MIN(PANEL, matrix->end - first);
	float *out = matrix->strip.at + job * PANEL * matrix->pitch, sums[BURST][PANEL] = { 0 };
	float *room = fz_alloc(matrix->dimensions + 1, PANEL * sizeof(float));
	float *panel = room + -((uintptr_t)room / sizeof(float)) % BURST; /* on whole cache lines */
	size_t count, width = first + height;

	for (size_t row = 0; row < height; row++) {
		const struct element *elements = elements_of(matrix, first + row, &count);

		for (size_t i = 0; i < count; i++)
			panel[elements[i].place * PANEL + row] = elements[i].value;
	}
	for (size_t column = 0; column < width; column += BURST) {
		for (size_t i = 0; i < FZ_MIN(BURST, width - column); i++) {
			const struct element *elements = elements_of(matrix, column + i, &count);

			sum_products(panel, elements, count, sums[i]);
		}
		for (size_t row = 0; row < height; row++)
			for (size_t i = 0; i < BURST; i++)
				out[row * matrix->pitch + column + i] = sums[i][row];
	}
	free(room);
}

static size_t
count_jobs(const struct fz_matrix *matrix)
{
	return matrix->sparse ? (matrix->end - matrix->first + PANEL - 1) / PANEL
	                      : matrix->first / FZ_STRIP + 1;
}

static void *
work(void *data)
{
	struct fz_matrix *matrix = data;

	for (size_t job; (job = matrix->next_job++) < count_jobs(matrix);)
		(matrix->sparse ? multiply_sparse : multiply_dense)(matrix, job);
	return NULL;
}

static void
start_strip(struct fz_matrix *matrix, size_t row, size_t workers)
{
	size_t tile_end = (row / FZ_STRIP + 1) * FZ_STRIP;
	sigset_t all, old;
	pthread_t thread;

	matrix->first = row;
	matrix->end = FZ_MIN(tile_end, matrix->rows);
	matrix->pitch = tile_end + BURST;
	matrix->strip.at = fz_grow(matrix->strip.at, &matrix->strip.cap,
	                           (matrix->end - row) * matrix->pitch, sizeof(float));
	matrix->next_job = 0;
	workers = FZ_MIN(workers, count_jobs(matrix));
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old); /* signals are for the thread that writes */
	while (matrix->workers.len < workers && pthread_create(&thread, NULL, work, matrix) == 0)
		FZ_PUSH(matrix->workers, thread);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static void
finish_strip(struct fz_matrix *matrix)
{
	if (matrix->end)
		work(matrix);
	while (matrix->workers.len)
		pthread_join(matrix->workers.at[--matrix->workers.len], NULL);
}

void
fz_matrix_add(struct fz_matrix *matrix, const float *vector)
{
	struct tile *tile = &matrix->tiles.at[matrix->tiles.len - 1];
	size_t column = matrix->rows++ % FZ_STRIP, dimensions = matrix->dimensions;

	if (matrix->sparse) {
		for (uint32_t i = 0; i < dimensions; i++)
			if (vector[i] != 0)
				FZ_PUSH(tile->elements, (struct element){ i, vector[i] });
		tile->starts[column + 1] = tile->elements.len;
	} else {
		if (!column)
			tile->columns = fz_alloc(dimensions, PITCH * sizeof(float));
		for (size_t i = 0; i < dimensions; i++)
			tile->columns[i * PITCH + column] = vector[i];
	}
	if (column == FZ_STRIP - 1) {
		finish_strip(matrix); /* before the tiles move */
		FZ_PUSH(matrix->tiles, (struct tile){ 0 });
	}
}

void
fz_matrix_look_ahead(struct fz_matrix *matrix)
{
	start_strip(matrix, matrix->rows - FZ_STRIP, matrix->threads - 1);
}

const float *
fz_cosines(struct fz_matrix *matrix, size_t row)
{
	finish_strip(matrix);
	if (row < matrix->first || row >= matrix->end) {
		start_strip(matrix, row, matrix->threads - 1);
		finish_strip(matrix);
	}
	return matrix->strip.at + (row - matrix->first) * matrix->pitch;
}

void
fz_matrix_free(struct fz_matrix *matrix)
{
	if (!matrix)
		return;
	finish_strip(matrix);
	free(matrix->workers.at);
	for (size_t i = 0; i < matrix->tiles.len; i++) {
		free(matrix->tiles.at[i].columns);
		free(matrix->tiles.at[i].elements.at);
	}
	free(matrix->tiles.at);
	free(matrix->strip.at);
	free(matrix);
}
