/* What the ledger says was spent, set against the bugs that came of it. */
#include "report.h"

#include <math.h>

enum { NAME_BYTES = 100 };

const char *const axis_names[AXES] = { "model", "topic", "strategy" };
static struct costs costs;

static struct cost *
row(enum axis axis, const char *name)
{
	size_t len = name ? strlen(name) : 0;
	size_t *number = fz_map_at(&costs.by[axis].by_name, name ? name : "", len);

	if (!*number) {
		FZ_PUSH(costs.by[axis].rows,
		        (struct cost){ .name = len ? fz_one_line(name, NAME_BYTES) : NULL });
		*number = costs.by[axis].rows.len;
	}
	return &costs.by[axis].rows.at[*number - 1];
}

void
add_cost(struct cost *sum, const struct cost *part)
{
	sum->usd += part->usd;
	sum->calls += part->calls;
	sum->unique += part->unique;
	sum->good += part->good;
}

/* Adds to the total, and to the rows that the record names at these paths. */
static void
charge(const struct fz_record *record, const char *const paths[AXES], struct cost amount)
{
	add_cost(&costs.total, &amount);
	for (int axis = 0; axis < AXES; axis++)
		add_cost(row(axis, fz_get(record, paths[axis])), &amount);
}

static void
read_ledger(const char *path)
{
	struct fz_input *in = fz_open_path(path, FZ_SIDE);

	for (struct fz_record *call; (call = fz_read(in)); fz_record_free(call)) {
		double usd = fz_json_number(call->json, "usd", NAN);

		if (usd >= 0 && usd < 1e9)
			charge(call, axis_names, (struct cost){ .usd = usd, .calls = 1 });
		else
			fz_warn_about(call, "usd: expected a number of dollars; is this a ledger?");
	}
	fz_close(in);
}

static int
compare_costs(const void *left, const void *right)
{
	const struct cost *a = left, *b = right;

	if (a->usd != b->usd)
		return a->usd > b->usd ? -1 : 1;
	if (a->unique != b->unique)
		return a->unique > b->unique ? -1 : 1;
	return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

struct costs *
read_costs(char *const *ledgers)
{
	static const char *const origins[AXES] = { "gen.model", "topic", "gen.strategy" };

	if (!*ledgers)
		return NULL;
	for (; *ledgers; ledgers++)
		read_ledger(*ledgers);
	for (size_t i = 0; i < report.entries.len; i++) {
		const struct fz_bug *bug = report.entries.at[i].bug;

		if (bug->known)
			continue;
		struct fz_record *record = fz_bug_record(bug);
		charge(record, origins,
		       (struct cost){ .unique = 1, .good = bug->review == FZ_GOOD });
		fz_record_free(record);
	}
	for (int axis = 0; axis < AXES; axis++)
		if (costs.by[axis].rows.len)
			qsort(costs.by[axis].rows.at, costs.by[axis].rows.len, sizeof(struct cost),
			      compare_costs);
	return &costs;
}
