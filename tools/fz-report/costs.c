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
	sum->bugs += part->bugs;
	sum->good += part->good;
}

/* Adds to the total, and to the rows that the record names at these paths. */
static void
charge(const struct fz_record *record, const char *const paths[AXES], struct cost amount)
{
	add_cost(&report.cost, &amount);
	for (int axis = 0; axis < AXES; axis++)
		if (paths[axis])
			add_cost(row(&report.cost_by[axis], fz_get(record, paths[axis])), &amount);
}

/* A call that wrote on several topics counts for each, and they share its cost. */
static void
charge_call(const struct fz_record *call, double usd)
{
	static const char *const but_topic[AXES] = { "model", NULL, "strategy" };
	int topics = jv_array_length(fz_json_array(call->json, "topics"));
	struct fz_map seen = { 0 };

	charge(call, topics ? but_topic : axis_names, (struct cost){ .usd = usd, .calls = 1 });
	FZ_EACH (topic, call->json, "topics")
		add_cost(row(&report.cost_by[BY_TOPIC], topic.text),
		         &(struct cost){ .usd = usd / topics,
		                         .calls = fz_is_new(&seen, topic.text ? topic.text : "") });
	fz_map_free(&seen);
}

/* Programs that came with a profile were written by a model too, but not at this ledger's cost. */
static void
credit(const struct fz_bug *bug, const struct fz_map *paid_models)
{
	static const char *const own[AXES] = { "gen.model", "topic", "gen.strategy" };
	static const char *const spliced[AXES] = { "gen.origin.model", "topic",
		                                   "gen.origin.strategy" };
	struct fz_record *record = fz_bug_record(bug);
	const char *model = fz_get(record, "gen.origin.model");

	charge(record, model && fz_map_get(paid_models, model, strlen(model)) ? spliced : own,
	       (struct cost){ .unique = 1, .bugs = !bug->like, .good = bug->review == FZ_GOOD });
	fz_record_free(record);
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
	struct fz_map paid_models = { 0 };
	const char *not_a_ledger = "usd: expected a number of dollars; is this a ledger?";

	for (report.has_ledger = *ledgers; *ledgers; ledgers++) {
		FZ_EACH_RECORD (call, *ledgers) {
			double usd = fz_json_number(call->json, "usd", -1);

			if (usd >= 0 && usd < 1e9)
				charge_call(call, usd);
			else
				fz_warn_about(call, not_a_ledger);
			fz_is_new(&paid_models, fz_json_or(call->json, "model", ""));
		}
	}
	for (size_t i = 0; i < report.entries.len && report.has_ledger; i++)
		if (!report.entries.at[i].bug->known)
			credit(report.entries.at[i].bug, &paid_models);
	fz_map_free(&paid_models);
	for (int axis = 0; axis < AXES; axis++)
		FZ_SORT(report.cost_by[axis].rows, compare_costs);
}
