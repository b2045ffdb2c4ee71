/* The running totals of fz-run --stats, from any number of processes, as one timeline. */
#include "report.h"

#include <math.h>

/* What a process did between two of its lines. */
struct step {
	double time, programs, findings, edges;
	size_t order;
};

struct totals {
	double programs, findings, time, seconds, verdicts[FZ_NO_VERDICT];
};

static FZ_ARRAY(struct step) steps;
static FZ_ARRAY(struct totals) processes;
static struct fz_map by_process;

static double
amount(jv json, const char *path)
{
	return fmin(fmax(fz_json_number(json, path, 0), 0), 1e13);
}

static void
add_line(const struct fz_record *record)
{
	jv line = record->json;
	const char *process = fz_json_string(line, "process");
	struct totals now = { .programs = amount(line, "programs"),
		              .time = amount(line, "time"),
		              .seconds = amount(line, "seconds") };
	jv verdicts = fz_peek(line, "verdicts");
	bool ok = process && fz_json_number(line, "programs", -1) >= 0 &&
	          jv_get_kind(verdicts) == JV_KIND_OBJECT;

	for (int verdict = 0; verdict < FZ_NO_VERDICT; verdict++) {
		const char *name = fz_verdict_names[verdict];

		ok &= !fz_json_has(verdicts, name) || fz_json_number(verdicts, name, -1) >= 0;
		now.verdicts[verdict] = amount(verdicts, name);
		if (verdict >= FZ_CRASH && report.funnel.verdicts[verdict])
			now.findings += now.verdicts[verdict];
	}
	if (!ok) {
		fz_warn_about(record, "expected a process, and numbers of programs and verdicts; "
		                      "is this from fz-run --stats?");
		return;
	}

	size_t *number = fz_map_at(&by_process, process, strlen(process));
	if (!*number) {
		FZ_PUSH(processes, (struct totals){ 0 });
		*number = processes.len;
	}

	struct totals *before = &processes.at[*number - 1];
	if (now.programs < before->programs) /* the same file, given twice */
		return;
	FZ_PUSH(steps, (struct step){ .time = amount(line, "time"),
	                              .programs = now.programs - before->programs,
	                              .findings = now.findings - before->findings,
	                              .edges = amount(line, "edges"),
	                              .order = steps.len });
	*before = now;
}

static int
compare_steps(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

static int
compare_starts(const void *left, const void *right)
{
	const struct totals *a = left, *b = right;
	double gap = (a->time - a->seconds) - (b->time - b->seconds);

	return (gap > 0) - (gap < 0);
}

/* Processes may run side by side, and a campaign may pause between them. */
static double
busy_seconds(void)
{
	double sum = 0, until = -INFINITY;

	FZ_SORT(processes, compare_starts);
	for (const struct totals *at = processes.at; at && at < processes.at + processes.len;
	     at++) {
		sum += fmax(0, fmin(at->seconds, at->time - until));
		until = fmax(until, at->time);
	}
	return sum;
}

void
read_stats(char *const *files)
{
	struct stats *stats = &report.stats;

	for (; *files; files++)
		FZ_EACH_RECORD (line, *files)
			add_line(line);
	FZ_SORT(steps, compare_steps);
	for (size_t i = 0; i < steps.len; i++) {
		stats->end.programs += steps.at[i].programs;
		stats->end.findings += steps.at[i].findings;
		stats->end.edges = fmax(stats->end.edges, steps.at[i].edges); /* one shared map */
		FZ_PUSH(stats->timeline, stats->end);
	}
	stats->seconds = busy_seconds();
	for (size_t i = 0; i < processes.len; i++)
		for (int verdict = 0; verdict < FZ_NO_VERDICT; verdict++)
			stats->verdicts[verdict] += processes.at[i].verdicts[verdict];
}
