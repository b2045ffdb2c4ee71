/* Which bugs need attention, and in what order. */
#include "bug/bug.h"

bool
fz_bug_is_open(const struct fz_bug *bug)
{
	return !bug->known && bug->review < FZ_BAD;
}

const char *
fz_why_not_open(const struct fz_bug *bug)
{
	return bug->known ? "known" : fz_review_names[bug->review];
}

unsigned
fz_rank(const struct fz_bug *bug)
{
	static const unsigned by_verdict[FZ_NO_VERDICT + 1] = {
		[FZ_CRASH] = 0, [FZ_MISMATCH] = 1, [FZ_VIOLATION] = 2,  [FZ_HANG] = 3,
		[FZ_OOM] = 4,   [FZ_CLAIM] = 5,    [FZ_NO_VERDICT] = 6,
	};
	unsigned status = bug->known               ? 5
	                  : bug->review >= FZ_BAD  ? 4
	                  : bug->review == FZ_GOOD ? 0
	                  : bug->like              ? 3
	                  : bug->after_error       ? 2
	                                           : 1;

	return status << 4 | !bug->reproduced << 3 | by_verdict[bug->verdict];
}

int
fz_compare_bugs(const struct fz_bug *a, const struct fz_bug *b)
{
	if (fz_rank(a) != fz_rank(b))
		return fz_rank(a) < fz_rank(b) ? -1 : 1;
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}
