/* What the ledger says was spent, set against the bugs that came of it. */
#include "report.h"

enum { NAME_BYTES = 100 };

const char *const axis_names[AXES] = { "model", "topic", "strategy" };

static struct cost *
row(struct breakdown *by, const char *name)
{
	size_t len = name ? strlen(name) : 0;
	size_t *number = fz_map_at(&by->by_name, name ? name : "", len);

	if (!*number) {
		FZ_PUSH(by->rows,
		        (struct cost){ .name = len ? fz_one_line(name, NAME_BYTES) : NULL });
		*number = by->rows.len;
	}
	return &by->rows.at[*number - 1];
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
	add_cost(&report.cost, &amount);
	for (int axis = 0; axis < AXES; axis++)
		add_cost(row(&report.cost_by[axis], fz_get(record, paths[axis])), &amount);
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

void
read_costs(char *const *ledgers)
{
	static const char *const origins[AXES] = { "gen.model", "topic", "gen.strategy" };
	const char *not_a_ledger = "usd: expected a number of dollars; is this a ledger?";

	for (report.has_ledger = *ledgers; *ledgers; ledgers++) {
		FZ_EACH_RECORD (call, *ledgers) {
			double usd = fz_json_number(call->json, "usd", -1);

			if (usd >= 0 && usd < 1e9)
				charge(call, axis_names, (struct cost){ .usd = usd, .calls = 1 });
			else
				fz_warn_about(call, not_a_ledger);
		}
	}
	for (size_t i = 0; i < report.entries.len && report.has_ledger; i++) {
		const struct fz_bug *bug = report.entries.at[i].bug;

		if (bug->known)
			continue;
		struct fz_record *record = fz_bug_record(bug);
		charge(record, origins,
		       (struct cost){ .unique = 1, .good = bug->review == FZ_GOOD });
		fz_record_free(record);
	}
	for (int axis = 0; axis < AXES; axis++)
		FZ_SORT(report.cost_by[axis].rows, compare_costs);
}
