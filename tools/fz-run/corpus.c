/* --keep: the records that a generator should hear about. */
#include "run.h"

#include <sys/file.h>
#include <unistd.h>

enum { FIRST_SAMPLES = 64 }; /* at least this far apart, and further as the run goes on */

static const char *path;
static int fd = -1;
static struct fz_input *others;
static struct fz_map kept_signatures, sightings;
static size_t valid, next_sample;

void
corpus_open(const char *corpus, bool has_coverage)
{
	if (!(path = corpus))
		return;
	fd = fz_open_append(path);
	others = fz_open_path(path, FZ_FOLLOW);
	next_sample = has_coverage ? 16 * FIRST_SAMPLES : FIRST_SAMPLES;
}

static size_t
times_seen(const struct fz_result *result)
{
	return fz_map_get(&sightings, result->signature, strlen(result->signature));
}

/* A finding that keeps coming back is sampled too, ever more rarely, so that it can be avoided. */
static bool
wants_finding(const struct fz_result *result)
{
	size_t seen = ++*fz_map_at(&sightings, result->signature, strlen(result->signature));

	return *result->run && (seen == 1 || (seen >= 8 && !(seen & (seen - 1))));
}

bool
corpus_wants(const struct fz_record *record, const struct fz_result *result)
{
	if (fd < 0 || result->error)
		return false;
	if (result->verdict >= FZ_CRASH)
		return wants_finding(result);
	if (result->notable || fz_awaits_feedback(record))
		return true;
	if (result->verdict != FZ_OK || result->slow || ++valid < next_sample)
		return false;
	next_sample = valid + FZ_MAX(valid / 64, FIRST_SAMPLES);
	return true;
}

static bool
is_kept(const char *signature)
{
	for (struct fz_record *record; (record = fz_read_now(others)); fz_record_free(record)) {
		const char *kept = fz_get(record, "run.signature");

		if (kept)
			*fz_map_at(&kept_signatures, kept, strlen(kept)) = true;
	}
	return fz_map_get(&kept_signatures, signature, strlen(signature));
}

void
corpus_add(struct fz_record *record, const struct fz_result *result)
{
	/* Locked from here, so that two processes cannot both add a signature's first. */
	flock(fd, LOCK_EX);
	if (result->verdict >= FZ_CRASH && times_seen(result) == 1 && is_kept(result->signature)) {
		flock(fd, LOCK_UN);
	} else if (!fz_append_line(fd, record->line.data, record->line.len)) {
		fz_warn("%s: %m; keeping no more", path);
		close(fd);
		fd = -1;
	}
}
