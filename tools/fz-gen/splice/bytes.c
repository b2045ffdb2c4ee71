/* Changes to bytes: all that a binary input gets, and rarely a text. */
#include "splice.h"

static void
replace(struct fz_buf *code, size_t at, size_t count, const char *bytes, size_t len)
{
	char *copy = fz_copy(bytes, len); /* they may lie in `code` */
	size_t tail = code->len - at - count;

	fz_buf_room(code, len);
	memmove(code->data + at + len, code->data + at + count, tail);
	memcpy(code->data + at, copy, len);
	fz_buf_cut(code, at + len + tail);
	free(copy);
}

static size_t
short_length(struct draft *draft, size_t most)
{
	size_t len = 1 + fz_below(draft->random, (size_t)2 << fz_below(draft->random, 7));

	return FZ_MIN(len, most);
}

/* A field of 1, 2, 4 or 8 bytes in either order becomes a boundary, or a neighbour of what it was.
 */
static void
change_field(struct draft *draft, struct fz_buf *code, size_t at)
{
	size_t width = (size_t)1 << fz_below(draft->random, 4);
	bool big_endian = chance(draft, 50);
	uint64_t value = 0;

	if (!(width = FZ_MIN(width, code->len - at)))
		return;
	for (size_t i = 0; i < width; i++)
		value = value << 8 | (uint8_t)code->data[at + (big_endian ? i : width - 1 - i)];
	if (chance(draft, 50))
		value += fz_below(draft->random, 33) - 16;
	else if (chance(draft, 10))
		value = code->len - (chance(draft, 50) ? at : 0);
	else
		value = (chance(draft, 40)
		                 ? 0
		                 : UINT64_C(1) << (chance(draft, 50)
		                                           ? 8 * width - 1
		                                           : fz_below(draft->random, 8 * width))) -
		        chance(draft, 50);
	for (size_t i = 0; i < width; i++, value >>= 8)
		code->data[at + (big_endian ? width - 1 - i : i)] = (char)value;
}

static void
copy_from_donor(struct draft *draft, struct fz_buf *code, size_t at)
{
	draft->offered = choose_donor(draft->host, draft->random);

	const struct fz_buf *from = fz_code(draft->offered->program);
	/* The same offset in another file tends to be the same field. */
	size_t start =
		at < from->len && chance(draft, 40) ? at : fz_below(draft->random, from->len);
	size_t len = chance(draft, 10) ? from->len - start : short_length(draft, from->len - start);

	replace(code, at, chance(draft, 60) ? FZ_MIN(len, code->len - at) : 0,
	        fz_buf_text(from) + start, len);
	credit_donor(draft);
}

void
change_bytes(struct draft *draft, struct fz_buf *code)
{
	size_t at = fz_below(draft->random, code->len), len = short_length(draft, code->len - at);
	char byte = (char)fz_random(draft->random);

	switch (code->len ? fz_below(draft->random, 12) : 0) {
	case 0:
		replace(code, at, 0, &byte, 1);
		break;
	case 1:
	case 2:
		code->data[at] = byte;
		break;
	case 3:
	case 4:
		code->data[at] = (char)(code->data[at] ^ 1 << (byte & 7));
		break;
	case 5:
		replace(code, at, chance(draft, 20) ? code->len - at : len, "", 0);
		break;
	case 6:
		replace(code, at, 0, code->data + at, len);
		break;
	case 7:
	case 8:
		copy_from_donor(draft, code, at);
		break;
	default:
		change_field(draft, code, at);
	}
}
