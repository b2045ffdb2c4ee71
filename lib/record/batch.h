/* Reading records in batches, without holding back a slow stream. */
#ifndef FZ_BATCH_H
#define FZ_BATCH_H

#include "record/record.h"

#define FZ_BATCH_SECONDS 0.1 /* to wait for a batch to fill */

/* As fz_read, but gives NULL rather than wait past `deadline`. */
struct fz_record *fz_read_before(struct fz_input *in, double deadline);

#endif
