/* Whether two outputs agree: exactly, or number by number within --rtol and --atol. */
#include "run/worker.h"

#include <ctype.h>
#include <math.h>

struct cursor {
	const char *start, *at, *end;
};

static bool
is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

/* Reads a number that stands by itself, so not the 1 of "x1" or the inf of "info". */
static const char *
past_number(struct cursor text, double *number)
{
	char *end;

	if (text.at == text.end || isspace((unsigned char)*text.at) ||
	    (text.at > text.start && (is_word(text.at[-1]) || text.at[-1] == '.')))
		return NULL;
	*number = strtod(text.at, &end);
	return end == text.at || (!isfinite(*number) && is_word(*end)) ? NULL : end;
}

static bool
is_close(const struct fz_target *target, double one, double other)
{
	if (!isfinite(one) || !isfinite(other))
		return one == other || (isnan(one) && isnan(other));
	return fabs(one - other) <= target->atol + target->rtol * fmax(fabs(one), fabs(other));
}

static void
skip_blanks(struct cursor *text)
{
	text->at += strspn(text->at, " \t");
}

/* Moves both past what agrees next. Columns are padded to fit their numbers, so blanks may differ.
 */
static bool
step(const struct fz_target *target, struct cursor *one, struct cursor *other)
{
	if (target->tolerant) {
		double first, second;

		skip_blanks(one);
		skip_blanks(other);
		const char *one_end = past_number(*one, &first),
			   *other_end = past_number(*other, &second);
		if (one_end && other_end) {
			if (!is_close(target, first, second))
				return false;
			one->at = one_end;
			other->at = other_end;
			return true;
		}
	}
	if (one->at == one->end || other->at == other->end || *one->at != *other->at)
		return false;
	one->at++;
	other->at++;
	return true;
}

static void
add_line_shape(struct fz_buf *how, struct cursor text)
{
	const char *newline = memrchr(text.start, '\n', text.at - text.start);
	const char *line = newline ? newline + 1 : text.start;

	if (line == text.end) {
		fz_buf_puts(how, "nothing");
		return;
	}
	fz_buf_putc(how, '[');
	fz_add_shape(how, line, strcspn(line, "\n"));
	fz_buf_putc(how, ']');
}

static struct cursor
cursor_on(const struct fz_capture *capture)
{
	const char *text = fz_buf_text(&capture->bytes);

	return (struct cursor){ text, text, text + capture->bytes.len };
}

static bool
drop_the_same(const struct fz_capture *one, const struct fz_capture *other)
{
	return one->dropped == other->dropped && one->checksum == other->checksum;
}

/* What was dropped can only be compared exactly. */
bool
fz_can_compare(const struct fz_target *target, const struct fz_capture *one,
               const struct fz_capture *other)
{
	return drop_the_same(one, other) || (!target->tolerant && !target->normalize);
}

bool
fz_outputs_agree(const struct fz_target *target, const struct fz_capture *one,
                 const struct fz_capture *other, struct fz_buf *how)
{
	struct cursor first = cursor_on(one), second = cursor_on(other);

	while (step(target, &first, &second))
		;
	bool same_ends = first.at == first.end && second.at == second.end;

	if (same_ends && drop_the_same(one, other))
		return true;
	if (how && same_ends) {
		fz_buf_puts(how, "the middle of a long output");
	} else if (how) {
		add_line_shape(how, first);
		fz_buf_puts(how, " against ");
		add_line_shape(how, second);
	}
	return false;
}
