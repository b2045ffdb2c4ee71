/* Operators that make a part of the draft longer or deeper. */
#include "splice.h"

/* Mostly once or twice; now and then enough to fill a table or a stack. */
static size_t
how_often(struct draft *draft, size_t tokens)
{
	size_t times = chance(draft, 70)
	                       ? 1
	                       : 1 + fz_below(draft->random,
	                                      (size_t)1 << fz_below(draft->random,
	                                                            chance(draft, 93) ? 10 : 17));

	return FZ_MIN(times, (draft->max_size - FZ_MIN(draft->max_size, draft->text.tokens.len)) /
	                             FZ_MAX(tokens, 1));
}

static void
repeat_at(struct draft *draft, size_t at, struct fz_range part, size_t times, bool own_lines)
{
	static FZ_ARRAY(struct fz_token) copies;

	copies.len = 0;
	for (size_t i = 0; i < times * size(part); i++)
		FZ_PUSH(copies, draft->text.tokens.at[part.start + i % size(part)]);
	if (copies.len)
		put(draft, (struct fz_range){ at, at }, copies.at, copies.len, own_lines);
}

static size_t
bytes_in(const struct fz_syntax *text, struct fz_range range)
{
	size_t bytes = 0;

	for (size_t i = range.start; i < range.end; i++)
		bytes += text->tokens.at[i].len + (text->tokens.at[i].flags & FZ_SPACING ? 1 : 0);
	return bytes;
}

bool
repeat_part(struct draft *draft)
{
	fz_finder *kind = any_part(draft);
	struct fz_range part = kind == fz_inside_of ? short_run(draft) : find_own(draft, kind);

	if (kind == fz_item_around && size(part) &&
	    add_after_comma(draft, part, (struct fragment){ &draft->text, part }))
		part = (struct fz_range){ part.end, part.end + size(part) + 1 };
	repeat_at(draft, part.start, part, how_often(draft, bytes_in(&draft->text, part)),
	          kind == fz_statement_around);
	return size(part);
}

/* f(x) becomes f(f(x)), and a loop gets a loop inside. */
bool
nest(struct draft *draft)
{
	static FZ_ARRAY(struct fz_token) nested;
	const struct fz_syntax *text = &draft->text;
	fz_finder *kind = chance(draft, 50) ? any_value(draft) : any_part(draft);
	struct fz_range outer = find_own(draft, kind),
			inner = part_within(draft, text, outer, kind);

	if (!size(inner))
		return false;
	size_t times = 1 + how_often(draft, bytes_in(text, outer) - bytes_in(text, inner));
	size_t head = inner.start - outer.start, tail = outer.end - inner.end;
	int deeper = fz_is_offside(text->language) ? text->tokens.at[inner.start].indent -
	                                                     text->tokens.at[outer.start].indent
	                                           : 0;

	nested.len = 0;
	for (size_t i = 0; i < times * (head + tail) + size(inner); i++) {
		size_t closing = i - times * head - size(inner); /* wraps around before the tails */
		size_t level = i < times * head          ? i / head
		               : closing >= times * tail ? times - 1
		                                         : times - 1 - closing / tail;
		struct fz_token token =
			text->tokens.at[i < times * head          ? outer.start + i % head
		                        : closing >= times * tail ? inner.start + i - times * head
		                                                  : inner.end + closing % tail];

		token.indent = FZ_MIN(token.indent + level * FZ_MAX(deeper, 0), 200);
		FZ_PUSH(nested, token);
	}
	return size(put(draft, outer, nested.at, nested.len, false));
}
