#include "reduce.h"

struct attempt {
	struct search *search;
	struct fz_program *program;
	size_t nth;
	bool done;
	char *run, *signature; /* NULL unless it is the same bug */
};

static void
judged(const struct fz_result *result, void *data)
{
	struct attempt *attempt = data;
	struct search *search = attempt->search;

	attempt->done = true;
	search->saw_flaky |= result->flaky;
	if (search->verdict == FZ_NO_VERDICT && result->verdict >= FZ_CRASH)
		search->verdict = result->verdict;
	if (result->verdict != search->verdict || result->flaky ||
	    (search->signature && strcmp(result->signature, search->signature) != 0))
		return;
	attempt->run = fz_format("%s", result->run);
	attempt->signature = fz_format("%s", result->signature);
}

static size_t *
failure_mark(struct search *search, const struct fz_program *program)
{
	struct fz_hash hash = fz_program_hash(program);

	return fz_map_at(&search->failed, &hash, sizeof hash);
}

static void
discard(struct attempt *attempt)
{
	fz_program_free(attempt->program);
	free(attempt->run);
	free(attempt->signature);
}

static bool
start(struct search *search, struct attempt *attempt, proposer *propose, void *data, size_t *nth)
{
	for (; fz_now() < search->deadline; discard(attempt)) {
		*attempt = (struct attempt){ search, propose(data, *nth, search->program),
			                     .nth = *nth };
		++*nth;
		if (!attempt->program)
			break;
		if (*failure_mark(search, attempt->program))
			continue;
		fz_set_program(search->candidate, attempt->program);
		fz_run(search->runner, search->candidate, judged, attempt);
		return true;
	}
	return false;
}

static void
adopt(struct search *search, struct attempt *attempt)
{
	struct attempt old = { .program = search->program,
		               .run = search->run,
		               .signature = search->found };

	search->program = attempt->program;
	search->run = attempt->run;
	search->found = attempt->signature;
	*attempt = old;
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

		while (!attempt->done)
			fz_runner_step(search->runner, -1, true);
		if (!attempt->run || !adopted) /* the adopted one is no gain either */
			*failure_mark(search, attempt->program) = true;
		if (attempt->run && !adopted) {
			*nth = attempt->nth;
			adopt(search, attempt);
			adopted = true;
		}
		discard(attempt);
	}
	free(window);
	return adopted;
}
