/* The signature: what failed, and in which functions. */
#include "crash/forms.h"

enum { TOP_FRAMES = 3, TELLING_FRAMES = 2, NEAR_FRAMES = 6, CYCLE_FRAMES = 6, KEPT_FRAMES = 16 };

void
fz_add_signal_name(struct fz_buf *out, int signal)
{
	const char *name = sigabbrev_np(signal);

	if (name)
		fz_buf_printf(out, "SIG%s", name);
	else
		fz_buf_printf(out, "SIG%d", signal);
}

static size_t
occurrences(char *const *frames, size_t count, const char *frame)
{
	size_t found = 0;

	for (size_t i = 0; i < count; i++)
		found += !strcmp(frames[i], frame);
	return found;
}

static int
by_name(const void *one, const void *other)
{
	return strcmp(*(char *const *)one, *(char *const *)other);
}

/* Where a stack runs out is chance. The functions that recur are not. */
static bool
sign_overflow(struct fz_buf *signature, const fz_strings *frames)
{
	fz_strings cycle = { 0 };

	for (size_t i = 0; i < frames->len; i++)
		if (occurrences(frames->at, i + 1, frames->at[i]) == 3)
			FZ_PUSH(cycle, frames->at[i]);
	if (!cycle.len)
		return false;
	qsort(cycle.at, cycle.len, sizeof *cycle.at, by_name);
	for (size_t i = 0; i < FZ_MIN(cycle.len, CYCLE_FRAMES); i++)
		fz_buf_printf(signature, "%s%s", i ? ", " : "stack overflow in ", cycle.at[i]);
	free(cycle.at);
	return true;
}

static void
finish_headline(struct fz_failure *failure, int signal)
{
	struct fz_buf *headline = &failure->headline;
	char *check = failure->places.len ? fz_format("failed check at %s", failure->places.at[0])
	                                  : fz_format("failed check");

	if (!headline->len && signal && !failure->vague)
		fz_add_signal_name(headline, signal);
	else if (!headline->len)
		fz_buf_puts(headline, "crash");
	fz_buf_replace(headline, "$S", signal && sigdescr_np(signal) ? sigdescr_np(signal) : check);
	free(check);
}

/* An offset or a generic function does not say whose mistake it is, so callers that do follow. */
static void
add_top_frames(const struct fz_forms *forms, const struct fz_failure *failure,
               struct fz_buf *signature)
{
	char *const *frames = failure->frames.at;
	size_t shown = 0, telling = 0, near = 0;

	/* An interpreter's loop is one function with room for many bugs. */
	if (failure->places.len && fz_frame_is(forms, FZ_STOP, frames[0]))
		fz_buf_printf(signature, " at %s", failure->places.at[0]);
	for (size_t i = 0; i < failure->frames.len; i++) {
		bool generic = fz_frame_is(forms, FZ_GENERIC, frames[i]);
		bool tells = !generic && !strstr(frames[i], "+0x") && near < NEAR_FRAMES;

		near += !generic;
		if (occurrences(frames, i, frames[i]))
			continue;
		if (shown < TOP_FRAMES || (tells && telling < TELLING_FRAMES && i < KEPT_FRAMES))
			fz_buf_printf(signature, "%s%s", shown++ ? " < " : " in ", frames[i]);
		telling += tells;
		if (fz_frame_is(forms, FZ_STOP, frames[i]))
			break;
	}
}

void
fz_sign(const struct fz_forms *forms, struct fz_failure *failure, int signal,
        struct fz_buf *signature)
{
	fz_strings *frames = &failure->frames;

	finish_headline(failure, signal);
	fz_buf_cut(signature, 0);
	if (failure->named) {
		fz_buf_puts(signature, failure->headline.data);
	} else if (failure->overflow && sign_overflow(signature, frames)) {
		fz_buf_cut(&failure->headline, 0);
		fz_buf_puts(&failure->headline, "stack overflow");
	} else {
		fz_buf_puts(signature, failure->headline.data);
		add_top_frames(forms, failure, signature);
	}
	while (frames->len > KEPT_FRAMES)
		free(frames->at[--frames->len]);
}
