/* fz-cluster: group related findings. */
#include "bug/finding.h"
#include "record/spool.h"
#include "vector/hdbscan.h"

enum outcome { CLUSTERED, WORDLESS, FAILED };

static struct fz_spool records;
static FZ_ARRAY(enum outcome) outcomes;
static FZ_ARRAY(struct fz_id *) ids; /* of those that are clustered */
static struct fz_hdbscan_options settings;
static int64_t threads;
static struct fz_hdbscan *scan;

/* The first vector starts the scan, and decides what the others must be. */
static enum outcome
add_point(struct fz_record *record, const fz_vector *vector, const char *model)
{
	static char *first_model;
	static size_t dimensions;

	if (!first_model) {
		first_model = fz_format("%s", model);
		dimensions = vector->len;
		scan = fz_hdbscan_new(
			settings, fz_matrix_new(dimensions, !strcmp(model, "builtin"), threads));
	}
	if (strcmp(model, first_model) != 0 || vector->len != dimensions) {
		fz_record_fail(record,
		               "cannot compare a vector of length %zu from %s with those of length "
		               "%zu from %s; pass all findings through one fz-embed",
		               vector->len, model, dimensions, first_model);
		return FAILED;
	}
	fz_hdbscan_add(scan, vector->at, vector->len);
	FZ_PUSH(ids, fz_id_of(record));
	return CLUSTERED;
}

static enum outcome
add_finding(struct fz_record *record)
{
	static fz_vector vector;

	if (fz_json_has(record->json, "embedding"))
		return fz_embedding_of(record, &vector)
		               ? add_point(record, &vector, fz_embedding_model(record))
		               : FAILED;
	if (fz_field_is(record, "error.tool", "fz-embed")) { /* its error says more than ours */
		fz_warn_once(NULL, "findings that fz-embed failed on are not clustered");
		return FAILED;
	}
	return fz_finding_vector(record, &vector) ? add_point(record, &vector, "builtin")
	                                          : WORDLESS;
}

static void
read_findings(struct fz_input *in)
{
	for (struct fz_record *record; (record = fz_read(in)); fz_record_free(record)) {
		enum outcome outcome = add_finding(record);

		fz_check_spelling(record);
		if (outcome != FAILED)
			fz_record_succeed(record);
		fz_remove(record, "cluster");
		fz_spool_add(&records, record);
		FZ_PUSH(outcomes, outcome);
		fz_progress("%zu findings", outcomes.len);
	}
	fz_flush();
}

/* Each line has an id and no `cluster`, so the field can be appended without parsing it again. */
static void
write_findings(void)
{
	size_t *labels = scan ? fz_hdbscan_finish(scan) : fz_alloc(0, sizeof *labels);
	size_t *sizes = fz_alloc(ids.len, sizeof *sizes);
	struct fz_buf out = { 0 };

	for (size_t i = 0; i < ids.len; i++)
		if (labels[i] != FZ_NOISE)
			sizes[labels[i]]++;
	for (size_t i = 0, point = 0; i < outcomes.len; i++) {
		size_t label = outcomes.at[i] == CLUSTERED ? labels[point++] : FZ_NOISE;

		fz_spool_line(&records, i, &out);
		fz_buf_cut(&out, out.len - 1);
		if (label != FZ_NOISE)
			fz_buf_printf(&out, ",\"cluster\":{\"id\":%s,\"size\":%zu}",
			              fz_id_json(ids.at[label]), sizes[label]);
		else if (outcomes.at[i] != FAILED)
			fz_buf_puts(&out, ",\"cluster\":{\"id\":null,\"size\":1}");
		fz_buf_putc(&out, '}');
		fz_print(out.data, out.len);
	}
	fz_buf_free(&out);
	free(sizes);
	free(labels);
}

int
main(int argc, char **argv)
{
	int64_t min_size = 2, samples = 0;
	const struct fz_option options[] = {
		FZ_INT(0, "min-cluster-size", "N", &min_size, 2, 1000,
		       "the fewest findings in a cluster (2)"),
		FZ_INT(0, "min-samples", "N", &samples, 1, 1000,
		       "findings that make a place dense (as --min-cluster-size)"),
		FZ_REAL(0, "epsilon", "DISTANCE", &settings.epsilon, 0, 2,
		        "split no cluster at this distance or less (0)"),
		FZ_INT('j', "jobs", "N", &threads, 1, 4096, "threads (one for each core)"),
		FZ_END,
	};
	const struct fz_usage usage = { "[FILE...]", "Group related findings, by HDBSCAN.", options,
		                        false };
	struct fz_input *in = fz_open(fz_options(argc, argv, &usage).files, FZ_TRIAGE);

	settings.min_cluster_size = min_size;
	settings.min_samples = samples ? samples : min_size;
	read_findings(in);
	write_findings();
	fz_close(in);
	return fz_finish();
}
