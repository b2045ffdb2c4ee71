/* Which programs show the same bug, and how many runs it takes to tell. */
#include "reduce.h"

#include <math.h>

enum {
	MOST_TRIES = 32,
	FIRST_TRIES = 8,    /* of a crash that was not known to be flaky */
	STABLE_REPLAYS = 3, /* that a result which is not flaky stands for */
	HASTY_FACTOR = 8,   /* a program shrinks this much at most between replays */
};

#define MISSED_SHARE 0.05 /* of the candidates that have a flaky bug */

struct attempt {
	struct search *search;
	struct version version; /* with no `run` unless it is the same bug */
	size_t nth, tries;
	bool done;
};

static bool
agrees(const char *wanted, jv run, const char *key)
{
	return !wanted || fz_json_is(run, key, wanted);
}

static void
judged(const struct fz_result *result, void *data)
{
	struct attempt *attempt = data;
	const struct search *search = attempt->search;

	attempt->done = true;
	attempt->version.verdict = result->verdict;
	attempt->version.errors = result->errors;
	attempt->version.flaky = result->flaky;
	if (result->verdict < FZ_CRASH || result->flaky > search->flaky ||
	    (search->verdict != FZ_NO_VERDICT && result->verdict != search->verdict))
		return;
	jv run = jv_parse(result->run);

	if (agrees(search->signature, run, "signature") && agrees(search->site, run, "site") &&
	    result->errors <= search->best.errors)
		attempt->version.run = fz_format("%s", result->run);
	jv_free(run);
}

static void
submit(struct search *search, struct attempt *attempt)
{
	const struct fz_program *program = attempt->version.program;

	attempt->done = false;
	attempt->tries++;
	attempt->version.replayed |=
		!search->hasty ||
		fz_program_size(program) * HASTY_FACTOR < fz_program_size(search->sure.program);
	search->runs++;
	fz_set_program(search->candidate, program);
	(attempt->version.replayed ? fz_run : fz_glance)(search->runner, search->candidate, judged,
	                                                 attempt);
}

/* After a signal the runner is left alone, so a callback never sees an attempt that has gone. */
static bool
holds(struct search *search, struct attempt *attempt, size_t tries)
{
	for (;; submit(search, attempt)) {
		while (!attempt->done && !fz_interrupted()) {
			fz_progress("%s: %zu bytes after %zu tries", search->label,
			            fz_program_size(search->best.program), search->runs);
			fz_runner_step(search->runner, -1, true);
		}
		if (attempt->version.run || attempt->tries >= tries || fz_interrupted())
			return attempt->version.run;
	}
}

static void
discard(struct version *version)
{
	fz_program_free(version->program);
	free(version->run);
}

static void
copy(struct version *to, const struct version *from)
{
	discard(to);
	*to = *from;
	to->program = fz_program_copy(from->program);
	to->run = fz_format("%s", from->run);
}

static void
count_repeats(struct search *search, jv run)
{
	bool flaky = fz_json_true(run, "flaky");

	search->replays += fz_json_number(run, "replays", STABLE_REPLAYS);
	search->repeats += fz_json_number(run, "repeats", flaky ? 1 : STABLE_REPLAYS);
	jv_free(run);
}

/* The more seldom the bug repeats, the more a candidate gets. */
static size_t
fair_tries(const struct search *search)
{
	double chance = (search->repeats + 1) / (search->replays + 2);
	double tries = ceil(log(MISSED_SHARE) / log(1 - chance));

	return search->flaky ? (size_t)fmax(2, fmin(tries, MOST_TRIES)) : 1;
}

static size_t *
failure_mark(struct search *search, const struct fz_program *program)
{
	struct fz_hash hash = fz_program_hash(program);

	return fz_map_at(&search->failed, &hash, sizeof hash);
}

static void
adopt(struct search *search, const struct version *version)
{
	*failure_mark(search, version->program) = true; /* it is no gain from now on */
	copy(&search->best, version);
	if (version->replayed)
		copy(&search->sure, version);
	count_repeats(search, jv_parse(version->run));
}

/* Gives the tries that it took, or 0 if they were not enough. */
static size_t
run_best(struct search *search, size_t tries, bool replayed)
{
	struct attempt attempt = { search,
		                   { fz_program_copy(search->best.program), .replayed = replayed },
		                   .done = true };
	bool held = holds(search, &attempt, tries);

	if (held)
		adopt(search, &attempt.version);
	discard(&attempt.version);
	return held ? attempt.tries : 0;
}

/* Whether the best shows the bug at all. It is flaky from now on unless it does so every time. */
static bool
gauge(struct search *search, size_t most_tries)
{
	search->flaky = true;
	size_t tries = run_best(search, most_tries, false);

	search->flaky = tries > 1 || search->best.flaky;
	search->replays += (double)FZ_MAX(tries, 1) - 1;
	if (tries)
		copy(&search->sure, &search->best);
	return tries;
}

static char *
copy_of(jv run, const char *key)
{
	const char *text = fz_json_string(run, key);

	return text ? fz_format("%s", text) : NULL;
}

/* Release 0.1.0 signed otherwise, so its program need only end as it did. */
static bool
ends_alike(jv then, jv now)
{
	return fz_json_has(then, "stderr") && !fz_json_has(then, "signature_format") &&
	       agrees(fz_json_string(then, "signal"), now, "signal") &&
	       fz_json_number(then, "exit", -1) == fz_json_number(now, "exit", -1);
}

/* From here on, the bug is what the program gave just now. */
static bool
pin_down(struct search *search, jv then)
{
	jv now = jv_parse(search->best.run);
	enum fz_verdict verdict = search->verdict = search->best.verdict;
	bool same = verdict == FZ_HANG ||
	            agrees(fz_json_string(then, "signature"), now, "signature") ||
	            ((verdict == FZ_CRASH || verdict == FZ_VIOLATION) && ends_alike(then, now));

	/* Where a hang is caught, or the stack runs out, changes as the program shrinks. */
	free(search->signature);
	search->signature = verdict == FZ_HANG ? NULL : copy_of(now, "signature");
	search->site = fz_json_is(now, "failure", "stack overflow") ? NULL : copy_of(now, "site");
	search->flaky |= fz_json_true(then, "flaky");
	search->hasty = verdict == FZ_CRASH && !search->flaky;
	count_repeats(search, jv_copy(then));
	jv_free(now);
	return same;
}

bool
begin_search(struct search *search, const struct fz_record *finding)
{
	jv then = fz_json(finding->json, "run");
	bool flaky = fz_json_true(then, "flaky");

	search->candidate = fz_record_parse(finding->line.data, finding->line.len, NULL);
	fz_remove(search->candidate, "run");
	fz_remove(search->candidate, "embedding");
	search->best = (struct version){ fz_program_of(finding, NULL), .errors = SIZE_MAX };
	search->sure.program = fz_program_of(finding, NULL);
	search->verdict = fz_verdict_of(finding);
	if (search->verdict == FZ_CRASH && fz_json_has(then, "signature_format"))
		search->signature = copy_of(then, "signature");
	search->hasty = search->signature && !flaky;

	size_t tries = flaky ? MOST_TRIES : search->verdict == FZ_CRASH ? FIRST_TRIES : 1;
	bool shown = gauge(search, tries) && pin_down(search, then);

	jv_free(then);
	return shown;
}

bool
confirm_best(struct search *search)
{
	/* By chance a flaky crash passes all its replays, and would be written as a steady one. */
	for (size_t i = 0; search->flaky && !search->best.flaky && i < fair_tries(search); i++)
		run_best(search, 1, true);
	if (!search->hasty || search->best.replayed || run_best(search, 1, true) ||
	    fz_interrupted())
		return true;
	copy(&search->best, &search->sure);
	fz_map_free(&search->failed);
	search->hasty = false;
	search->replays = search->repeats = 0;
	return !gauge(search, FIRST_TRIES);
}

void
end_search(struct search *search)
{
	discard(&search->best);
	discard(&search->sure);
	fz_record_free(search->candidate);
	fz_map_free(&search->failed);
	free(search->signature);
	free(search->site);
	free(search->label);
}

bool
has_time(const struct search *search)
{
	return fz_now() < search->deadline && !fz_interrupted();
}

static bool
start(struct search *search, struct attempt *attempt, proposer *propose, void *data, size_t *nth)
{
	while (has_time(search)) {
		struct fz_program *program = propose(data, *nth, search->best.program);

		*attempt = (struct attempt){ search, { .program = program }, .nth = (*nth)++ };
		if (!program)
			break;
		if (!*failure_mark(search, program)) {
			submit(search, attempt);
			return true;
		}
		fz_program_free(program);
	}
	return false;
}

/* Later proposals run early in case the earlier fail, so the result does not depend on -j. */
bool
adopt_first(struct search *search, proposer *propose, void *data, size_t *nth)
{
	struct attempt *window = fz_alloc(search->jobs, sizeof *window);
	size_t started = 0, next = *nth;
	bool more = true, adopted = false;

	for (size_t finished = 0;; finished++) {
		while (more && !adopted && started < finished + search->jobs)
			started += more = start(search, &window[started % search->jobs], propose,
			                        data, &next);
		if (finished == started)
			break;
		struct attempt *attempt = &window[finished % search->jobs];

		if (!holds(search, attempt, adopted ? 1 : fair_tries(search))) {
			*failure_mark(search, attempt->version.program) |=
				!adopted || !search->flaky;
		} else if (!adopted) {
			*nth = attempt->nth;
			adopt(search, &attempt->version);
			adopted = true;
		}
		discard(&attempt->version);
	}
	free(window);
	return adopted;
}
