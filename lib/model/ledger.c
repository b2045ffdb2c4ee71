/*
 * The limits on dollars and calls, and the file through which processes share them.
 *
 * A call's line is appended with its worst-case cost before the call is sent, padded with spaces,
 * and overwritten in place with the real cost. So a killed process leaves its calls counted in
 * full. The owner keeps a lock on each pending line, which shows others that it may yet shrink.
 */
#include "model/private.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { ROOM_TO_SETTLE = 128 };

/* A lock on this byte guards the whole file. Over NFS, flock would clash with those on lines. */
#define GUARD ((off_t)1 << 40)

struct pending {
	off_t offset;
	size_t width;
};

static struct {
	const char *path;
	int fd;
	double budget, settled, reserved;
	double max_calls, calls; /* those that are settled, and were not turned away */
	off_t seen; /* every line before it counts in `settled`, or in `reserved` and `pending` */
	FZ_ARRAY(struct pending) pending;
	size_t own_open;
} ledger;

/* Whether the byte is locked after the command. */
static bool
lock_line(off_t offset, int command, short type)
{
	struct flock lock = { .l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1 };

	return fcntl(ledger.fd, command, &lock) == 0 && lock.l_type != F_UNLCK;
}

static void
guard(short type)
{
	errno = 0;
	if (!lock_line(GUARD, F_OFD_SETLKW, type) && errno)
		fz_die("%s: cannot lock it: %m", ledger.path);
}

static void
count_line(const char *line, size_t width, off_t offset)
{
	jv entry = jv_parse_sized(line, (int)width);
	double usd = fz_json_number(entry, "usd", -1);

	/* A call leaves only once its line is whole, so a torn one cost nothing. */
	bool torn = !jv_is_valid(entry) && *line == '{' && strchr("\"\n", line[1]);

	if (usd < 0 && !torn && strspn(line, " \t\r\n") < width)
		fz_die("%s: the line at byte %jd has no \"usd\"; is this a ledger?", ledger.path,
		       (intmax_t)offset);
	if (fz_json_is(entry, "state", "pending")) {
		FZ_PUSH(ledger.pending, (struct pending){ offset, width });
		ledger.reserved += usd;
	} else {
		ledger.settled += fmax(usd, 0);
		ledger.calls += usd >= 0 && !fz_json_is(entry, "state", "failed");
	}
	jv_free(entry);
}

static void
read_new_lines(void)
{
	FILE *file = fdopen(fcntl(ledger.fd, F_DUPFD_CLOEXEC, 0), "r");
	char *line = NULL;
	size_t cap = 0;

	if (!file || fseeko(file, ledger.seen, SEEK_SET) < 0)
		fz_die("%s: %m", ledger.path);
	for (ssize_t width; (width = getline(&line, &cap, file)) > 0; ledger.seen += width)
		count_line(line, width, ledger.seen);
	free(line);
	fclose(file);
}

void
fz_ledger_open(const char *path, double budget, double max_calls)
{
	struct stat info;

	ledger.path = path ? path : "the ledger";
	ledger.budget = budget;
	ledger.max_calls = max_calls;
	ledger.fd = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)
	                 : memfd_create("ledger", MFD_CLOEXEC);
	if (ledger.fd < 0)
		fz_die("%s: %m", ledger.path);
	if (fstat(ledger.fd, &info) < 0 || !S_ISREG(info.st_mode))
		fz_die("%s: a ledger must be an ordinary file", ledger.path);
	guard(F_WRLCK);
	read_new_lines(); /* before any is added to a file that is something else */
	guard(F_UNLCK);
}

static void
reread_pending(void)
{
	size_t count = ledger.pending.len;

	ledger.pending.len = 0;
	ledger.reserved = 0;
	for (size_t i = 0; i < count; i++) {
		struct pending old = ledger.pending.at[i];
		char *line = fz_alloc(old.width + 1, 1);

		if (pread(ledger.fd, line, old.width, old.offset) != (ssize_t)old.width)
			fz_die("%s was cut short while in use", ledger.path);
		count_line(line, old.width, old.offset);
		free(line);
	}
}

/* Whether a call fits beside those that are settled, and these others. */
static enum fz_room
room_beside(size_t calls, double reserved, double usd)
{
	if (ledger.calls + (double)calls >= ledger.max_calls)
		return FZ_NO_MORE_CALLS;
	return usd > 0 && ledger.settled + reserved + usd > ledger.budget ? FZ_NO_ROOM : FZ_ROOM;
}

static enum fz_room
room_for(double usd)
{
	if (isinf(ledger.max_calls) && (isinf(ledger.budget) || usd == 0))
		return FZ_ROOM;
	read_new_lines();
	if (room_beside(ledger.pending.len, ledger.reserved, usd) != FZ_ROOM)
		reread_pending();

	enum fz_room room = room_beside(ledger.pending.len, ledger.reserved, usd);
	if (room == FZ_ROOM)
		return room;

	bool may_shrink = ledger.own_open > 0;
	for (size_t i = 0; !may_shrink && i < ledger.pending.len; i++)
		may_shrink = lock_line(ledger.pending.at[i].offset, F_OFD_GETLK, F_WRLCK);
	return may_shrink && room_beside(0, 0, usd) == FZ_ROOM ? FZ_ROOM_LATER : room;
}

static bool
write_line(struct fz_entry *entry, const char *state, double usd,
           const struct fz_usage_counts *usage)
{
	struct fz_buf line = { 0 };

	fz_buf_dump(&line, entry->labels);
	fz_buf_cut(&line, line.len - 1);
	fz_buf_printf(&line, ",\"state\":\"%s\",\"usd\":%.10g", state, usd);
	if (usage && usage->known)
		fz_buf_printf(
			&line,
			",\"input_tokens\":%.0f,\"cached_tokens\":%.0f,\"output_tokens\":%.0f",
			usage->input + usage->cache_read + usage->cache_write, usage->cache_read,
			usage->output);
	if (!entry->open)
		entry->width = line.len + ROOM_TO_SETTLE + 2;
	fz_buf_printf(&line, "}%*s\n", (int)(entry->width - line.len - 2), "");
	bool ok = lseek(ledger.fd, entry->offset, SEEK_SET) >= 0 &&
	          fz_write_lines(ledger.fd, line.data, line.len);

	if (!ok)
		fz_warn_once(ledger.path, strerror(errno));
	fz_buf_free(&line);
	return ok;
}

enum fz_room
fz_ledger_reserve(struct fz_entry *entry, double usd)
{
	guard(F_WRLCK);
	enum fz_room room = room_for(usd);

	if (room == FZ_ROOM) {
		off_t end = lseek(ledger.fd, 0, SEEK_END);
		char last; /* an editor may have dropped the last newline */

		if (end > 0 && pread(ledger.fd, &last, 1, end - 1) == 1 && last != '\n')
			end += fz_write_fd(ledger.fd, "\n", 1);
		entry->offset = end;
		entry->reserved = usd;
		fz_json_set(&entry->labels, "time", jv_number((double)time(NULL)));
		entry->open = write_line(entry, "pending", usd, NULL);
		room = entry->open ? FZ_ROOM : FZ_UNWRITTEN;
	}
	if (room == FZ_ROOM) {
		lock_line(entry->offset, F_OFD_SETLK, F_WRLCK);
		ledger.own_open++;
	}
	guard(F_UNLCK);
	return room;
}

void
fz_ledger_settle(struct fz_entry *entry, const char *state, double usd,
                 const struct fz_usage_counts *usage)
{
	if (!entry->open)
		return;
	guard(F_WRLCK);
	write_line(entry, state, usd, usage);
	lock_line(entry->offset, F_OFD_SETLK, F_UNLCK);
	guard(F_UNLCK);
	entry->open = false;
	ledger.own_open--;
}
