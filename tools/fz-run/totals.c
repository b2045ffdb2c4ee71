/* What a run adds up to: for --stats, for the terminal, and for a user whose command is wrong. */
#include "run.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

enum { MANY = 1000 }; /* rejections in a row, from the start */

static const char *path;
static int fd = -1;
static int64_t process;
static double start, next_line, next_progress;
static size_t programs, verdicts[FZ_NO_VERDICT], edges;
static struct fz_map signatures;
static char *first_rejection;

/* Kept ready, since a signal handler may have to write it. Two, so that one is always whole. */
static char lines[2][512];
static volatile int latest = -1;

static void
write_latest(void)
{
	if (latest >= 0 && fd >= 0)
		fz_write_lines(fd, lines[latest], strlen(lines[latest]));
}

void
totals_open(const char *stats)
{
	start = fz_now();
	process = fz_random_seed();
	if (!(path = stats))
		return;
	fd = fz_open_append(path);
	fz_on_end(write_latest);
}

static const char *
format_line(void)
{
	int spare = latest == 0;
	char *at = lines[spare];

	at += sprintf(
		at,
		"{\"process\":\"%jx\",\"time\":%jd,\"seconds\":%.2f,\"programs\":%zu,\"verdicts\":{",
		(uintmax_t)process, (intmax_t)time(NULL), fz_now() - start, programs);
	for (int verdict = 0; verdict < FZ_NO_VERDICT; verdict++)
		if (verdict == FZ_OK || verdicts[verdict])
			at += sprintf(at, "%s\"%s\":%zu", verdict ? "," : "",
			              fz_verdict_names[verdict], verdicts[verdict]);
	at += sprintf(at, "},\"signatures\":%zu", signatures.len);
	sprintf(at, edges ? ",\"edges\":%zu}\n" : "}\n", edges);
	latest = spare;
	return lines[spare];
}

static void
append(const char *line)
{
	latest = -1;
	if (fz_append_line(fd, line, strlen(line) - 1))
		return;
	fz_warn("%s: %m", path);
	close(fd);
	fd = -1;
}

static void
explain_rejections(void)
{
	static bool explained;

	if (explained || !first_rejection ||
	    verdicts[FZ_REJECTED] != programs - verdicts[FZ_SKIPPED])
		return;
	explained = true;
	jv run = jv_parse(first_rejection);
	const char *err = fz_json_string(run, "stderr"), *out = fz_json_string(run, "stdout");
	const char *said = err && *err ? err : out ? out : "";
	int len = (int)fz_utf8_prefix(said, strlen(said), 600);

	if (strstr(said, "/tmp/") && strstr(said, strerror(EROFS)))
		fz_notice("a target that writes to /tmp in spite of TMPDIR needs --own-tmp");
	if (!fz_json_true(run, "vetoed"))
		fz_notice(
			"every program%s was rejected; check the command and --ext. The first exited %.0f%s%.*s",
			programs == MANY ? " so far" : "", fz_json_number(run, "exit", 0),
			len ? " and said:\n" : "", len - (len && said[len - 1] == '\n'), said);
	jv_free(run);
}

void
totals_add(const struct fz_result *result)
{
	double now = fz_now();

	programs++;
	verdicts[result->verdict]++;
	edges = FZ_MAX(edges, result->covered);
	if (*result->signature)
		fz_map_at(&signatures, result->signature, strlen(result->signature));
	if (result->verdict == FZ_REJECTED && !first_rejection && *result->run)
		first_rejection = fz_format("%s", result->run);
	if (programs == MANY)
		explain_rejections();
	if (now >= next_progress) {
		next_progress = now + 0.25;
		fz_progress("%zu programs, %zu valid, %zu signatures", programs, verdicts[FZ_OK],
		            signatures.len);
	}
	if (fd < 0)
		return;
	const char *line = format_line();
	if (now >= next_line) {
		next_line = now + FZ_MAX(1, (now - start) / 100);
		append(line);
	}
}

void
totals_close(void)
{
	explain_rejections();
	if (fd >= 0)
		append(format_line());
}
