/* Operators on bytes: all that a binary input gets, and rarely a text. */
#include "splice.h"

static bool
replace(struct draft *draft, struct fz_range place, const char *bytes, size_t len)
{
	struct fz_buf *code = &draft->code;
	char *copy = fz_copy(bytes, len); /* they may lie in `code` */
	size_t tail = code->len - place.end;

	fz_buf_room(code, len);
	memmove(code->data + place.start + len, code->data + place.end, tail);
	memcpy(code->data + place.start, copy, len);
	fz_buf_cut(code, place.start + len + tail);
	free(copy);
	return size(place) || len;
}

/* From a random byte on, as far as the code allows. */
static struct fz_range
some_bytes(struct draft *draft, size_t len)
{
	size_t at = fz_below(draft->random, draft->code.len);

	return (struct fz_range){ at, FZ_MIN(at + len, draft->code.len) };
}

static size_t
short_length(struct draft *draft)
{
	return 1 + fz_below(draft->random, (size_t)2 << fz_below(draft->random, 7));
}

bool
add_byte(struct draft *draft)
{
	struct fz_range place = some_bytes(draft, 0);

	return replace(draft, place, &(char){ (char)fz_random(draft->random) }, 1);
}

bool
replace_byte(struct draft *draft)
{
	struct fz_range place = some_bytes(draft, 1);

	return replace(draft, place, &(char){ (char)fz_random(draft->random) }, 1);
}

bool
flip_bit(struct draft *draft)
{
	struct fz_range place = some_bytes(draft, 1);
	char byte = (char)(draft->code.data[place.start] ^ 1 << fz_below(draft->random, 8));

	return replace(draft, place, &byte, size(place));
}

bool
remove_bytes(struct draft *draft)
{
	size_t len = chance(draft, 20) ? draft->code.len : short_length(draft);

	return replace(draft, some_bytes(draft, len), "", 0);
}

bool
repeat_bytes(struct draft *draft)
{
	struct fz_range part = some_bytes(draft, short_length(draft));

	return replace(draft, before(part), draft->code.data + part.start, size(part));
}

bool
copy_bytes(struct draft *draft)
{
	draft->offered = choose_donor(draft->host, draft->random);

	const struct fz_buf *from = fz_code(draft->offered->program);
	size_t len = chance(draft, 10) ? from->len : short_length(draft);
	struct fz_range place = some_bytes(draft, 0);
	/* The same offset in another file tends to be the same field. */
	size_t start = place.start < from->len && chance(draft, 40)
	                       ? place.start
	                       : fz_below(draft->random, from->len);

	len = FZ_MIN(len, from->len - start);
	if (chance(draft, 60))
		place.end = FZ_MIN(place.start + len, draft->code.len);
	credit_donor(draft);
	return replace(draft, place, from->data + start, len);
}

/* A field of 1, 2, 4 or 8 bytes, in either order, becomes a boundary or a number near its own. */
bool
change_field(struct draft *draft)
{
	struct fz_range place = some_bytes(draft, (size_t)1 << fz_below(draft->random, 4));
	char *field = draft->code.data + place.start;
	size_t width = size(place);
	bool big_endian = chance(draft, 50);
	uint64_t value = 0;

	if (!width)
		return false;
	for (size_t i = 0; i < width; i++)
		value = value << 8 | (uint8_t)field[big_endian ? i : width - 1 - i];
	if (chance(draft, 50)) {
		value += fz_below(draft->random, 33) - 16;
	} else if (chance(draft, 10)) {
		value = draft->code.len - (chance(draft, 50) ? place.start : 0);
	} else {
		size_t bit = chance(draft, 50) ? 8 * width - 1 : fz_below(draft->random, 8 * width);

		value = chance(draft, 40) ? 0 : UINT64_C(1) << bit;
		value -= chance(draft, 50);
	}
	for (size_t i = 0; i < width; i++, value >>= 8)
		field[big_endian ? width - 1 - i : i] = (char)value;
	return true;
}
