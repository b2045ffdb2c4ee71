#include "record/batch.h"

#include <poll.h>

struct fz_record *
fz_read_before(struct fz_input *in, double deadline)
{
	struct fz_record *record;

	while (!(record = fz_read_now(in)) && !fz_at_end(in) && !fz_backlog_full()) {
		int millis = (int)((deadline - fz_now()) * 1000);

		if (millis <= 0)
			break;
		fz_flush();
		poll(&(struct pollfd){ .fd = fz_input_fd(in), .events = POLLIN }, 1, millis);
	}
	return record;
}
