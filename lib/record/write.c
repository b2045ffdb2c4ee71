/* Records out, in the order of their places. */
#include "record/record.h"

enum { MOST_WAITING = 16384, MOST_WAITING_BYTES = 16 << 20 };

static struct fz_record *first, *last;
static size_t waiting, waiting_bytes;
static bool muted;

void
fz_reserve(struct fz_record *record)
{
	record->place = FZ_RESERVED;
	*(first ? &last->next : &first) = record;
	last = record;
}

static void
settle(struct fz_record *record, bool write)
{
	if (record->place == FZ_LOOSE)
		fz_reserve(record);
	if (write && record->line.len > FZ_MAX_LINE)
		fz_warn_once(
			NULL,
			"a record has grown to over 64 MiB; it is written, but fz cannot read it back");
	record->place = write ? FZ_READY : FZ_DROPPED;
	waiting++;
	waiting_bytes += record->line.len;
	while (first && first->place != FZ_RESERVED) {
		struct fz_record *head = first;

		first = head->next;
		waiting--;
		waiting_bytes -= head->line.len;
		if (head->place == FZ_READY && !muted)
			fz_print(head->line.data, head->line.len);
		fz_record_free(head);
	}
}

void
fz_pass(struct fz_record *record)
{
	settle(record, true);
}

void
fz_write(struct fz_record *record)
{
	fz_ensure_id(record);
	settle(record, true);
}

void
fz_drop(struct fz_record *record)
{
	if (record->place == FZ_LOOSE)
		fz_record_free(record);
	else
		settle(record, false);
}

bool
fz_backlog_full(void)
{
	return waiting >= MOST_WAITING || waiting_bytes >= MOST_WAITING_BYTES;
}

void
fz_mute_records(void)
{
	muted = true;
}

bool
fz_records_muted(void)
{
	return muted;
}
