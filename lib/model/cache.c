/* The cache: a file for each completed call, and the seeds of the runs that made them. */
#include "model/private.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* The nth equal request of a run has a file of its own, so that samples stay distinct. */
char *
fz_cache_path(const struct fz_model *model, const char *request, uint64_t sample)
{
	static struct fz_map asked;
	char *key = fz_format("%s %ju %s", model->name, (uintmax_t)sample, request);
	struct fz_hex hash = fz_hex(fz_hash128(key, strlen(key)));
	size_t nth = (*fz_map_at(&asked, hash.text, sizeof hash.text))++;

	free(key);
	return fz_format("%s/%s-%zu.json", model->cache, hash.text, nth);
}

jv
fz_cache_get(const char *path)
{
	struct fz_buf text = { 0 };
	jv body = path && fz_read_file(&text, path) ? fz_buf_parse(&text) : jv_invalid();

	fz_buf_free(&text);
	return body;
}

void
fz_cache_put(const struct fz_model *model, const char *path, jv body)
{
	const struct fz_buf *text = path ? fz_dumped(body) : NULL;

	if (text && !fz_write_file(path, text->data, text->len))
		fz_warn_once(model->cache, strerror(errno));
}

/* Takes the first seed that no living run holds, so that runs side by side still differ. */
int64_t
fz_model_seed(struct fz_model *model)
{
	int64_t seed = fz_random_seed();
	char text[32] = "";

	for (int n = 0; model && model->cache; n++) {
		const char *path = FZ_TEXT("%s/seed-%d", model->cache, n);
		int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
		bool ours = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0; /* until we exit */

		if (ours && read(fd, text, sizeof text - 1) > 0)
			return strtoll(text, NULL, 10) & FZ_MAX_SEED;
		if (ours && dprintf(fd, "%jd\n", (intmax_t)seed) > 0)
			break;
		if (ours || errno != EWOULDBLOCK)
			fz_die("%s: %m", path);
		close(fd);
	}
	return seed;
}
