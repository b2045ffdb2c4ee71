/* fz-cluster: group related findings. */
#include "finding/describe.h"
#include "finding/spool.h"
#include "vector/hdbscan.h"

/* What became of a finding. */
enum part { CLUSTERED, WORDLESS, FAILED };

struct findings {
	struct fz_spool lines;
	FZ_ARRAY(enum part) parts;
	fz_strings ids; /* of those that are clustered */

	struct fz_hdbscan_options options;
	size_t threads;
	/* The first vector starts the scan, and decides what the others must be. */
	struct fz_hdbscan *scan;
	char *model;
	size_t dimensions;
};

static enum part
read_vector(struct fz_record *record, fz_vector *vector, const char **model)
{
	const char *failed_in = fz_get(record, "error.tool"), *cause;

	*model = "builtin";
	if (fz_json_has(record->json, "embedding")) {
		*model = fz_embedding_model(record);
		if ((cause = fz_embedding_of(record, vector)))
			fz_record_fail(record, "%s", cause);
		return cause ? FAILED : CLUSTERED;
	}
	if (failed_in && !strcmp(failed_in, "fz-embed")) { /* its error says more than ours would */
		fz_warn_once(NULL, "findings that fz-embed failed on are not clustered");
		return FAILED;
	}
	return fz_finding_vector(record, vector) ? CLUSTERED : WORDLESS;
}

static enum part
add_point(struct findings *all, struct fz_record *record, const fz_vector *vector,
          const char *model)
{
	if (!all->scan) {
		bool sparse = !strcmp(model, "builtin");

		all->model = fz_format("%s", model);
		all->dimensions = vector->len;
		all->scan = fz_hdbscan_new(all->options,
		                           fz_matrix_new(vector->len, sparse, all->threads));
	}
	if (strcmp(model, all->model) != 0 || vector->len != all->dimensions) {
		fz_record_fail(record,
		               "cannot compare a vector of length %zu from %s with those of length "
		               "%zu from %s; pass all findings through one fz-embed",
		               vector->len, model, all->dimensions, all->model);
		return FAILED;
	}
	struct fz_buf id = { 0 };

	fz_hdbscan_add(all->scan, vector->at, vector->len);
	fz_get_raw(record, "id", &id);
	FZ_PUSH(all->ids, id.data);
	return CLUSTERED;
}

static void
read_findings(struct findings *all, struct fz_input *in)
{
	fz_vector vector = { 0 };

	for (struct fz_record *record; (record = fz_read(in)); fz_record_free(record)) {
		const char *model;
		enum part part = read_vector(record, &vector, &model);

		fz_check_spelling(record);
		if (part == CLUSTERED)
			part = add_point(all, record, &vector, model);
		if (part != FAILED)
			fz_record_succeed(record);
		fz_remove(record, "cluster");
		fz_spool_add(&all->lines, record->line.data, record->line.len);
		FZ_PUSH(all->parts, part);
		fz_progress("%zu findings", all->parts.len);
	}
	free(vector.at);
	fz_flush();
}

/* Each line has an id and no `cluster`, so the field can be appended without parsing it again. */
static void
write_findings(struct findings *all, const size_t *labels)
{
	size_t *sizes = fz_alloc(all->ids.len, sizeof *sizes);
	struct fz_buf out = { 0 };

	for (size_t i = 0; i < all->ids.len; i++)
		if (labels[i] != FZ_NOISE)
			sizes[labels[i]]++;
	for (size_t i = 0; i < all->parts.len; i++) {
		size_t label = all->parts.at[i] == CLUSTERED ? *labels++ : FZ_NOISE;

		fz_spool_get(&all->lines, i, &out);
		fz_buf_cut(&out, out.len - 1);
		if (label != FZ_NOISE)
			fz_buf_printf(&out, ",\"cluster\":{\"id\":%s,\"size\":%zu}",
			              all->ids.at[label], sizes[label]);
		else if (all->parts.at[i] != FAILED)
			fz_buf_puts(&out, ",\"cluster\":{\"id\":null,\"size\":1}");
		fz_buf_putc(&out, '}');
		fz_print(out.data, out.len);
	}
	fz_buf_free(&out);
	free(sizes);
}

static void
findings_free(struct findings *all)
{
	fz_spool_free(&all->lines);
	fz_strings_free(&all->ids);
	free(all->parts.at);
	free(all->model);
}

int
main(int argc, char **argv)
{
	int64_t min_size = 2, samples = 0, threads = 0;
	double epsilon = 0;
	const struct fz_option options[] = {
		FZ_INT(0, "min-cluster-size", "N", &min_size, 2, 1000,
		       "the fewest findings in a cluster (2)"),
		FZ_INT(0, "min-samples", "N", &samples, 1, 1000,
		       "findings that make a place dense (as --min-cluster-size)"),
		FZ_REAL(0, "epsilon", "DISTANCE", &epsilon, 0, 2,
		        "split no cluster at this distance or less (0)"),
		FZ_INT('j', "jobs", "N", &threads, 1, 4096, "threads (one for each core)"),
		FZ_END,
	};
	const struct fz_usage usage = { "[FILE...]", "Group related findings, by HDBSCAN.", options,
		                        false };
	struct fz_input *in = fz_open(fz_options(argc, argv, &usage).files, FZ_TRIAGE);
	struct findings all = {
		.options = { min_size, samples ? samples : min_size, epsilon },
		.threads = threads,
	};

	read_findings(&all, in);
	size_t *labels = all.scan ? fz_hdbscan_finish(all.scan) : fz_alloc(0, sizeof *labels);
	write_findings(&all, labels);
	free(labels);
	findings_free(&all);
	fz_close(in);
	return fz_finish();
}
