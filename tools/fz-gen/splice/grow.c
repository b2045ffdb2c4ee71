/* Operators that make a part of the draft longer or deeper. */
#include "splice.h"

/* Mostly once or twice; now and then enough to fill a table or a stack. */
static size_t
how_often(struct draft *draft, size_t tokens)
{
	size_t room = draft->max_size - FZ_MIN(draft->max_size, draft->text.tokens.len), times = 1;

	if (!chance(draft, 70))
		times +=
			fz_below(draft->random,
		                 (size_t)1 << fz_below(draft->random, chance(draft, 93) ? 10 : 17));
	return FZ_MIN(times, room / FZ_MAX(tokens, 1));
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

static void
add_indented(fz_tokens *to, const struct fz_token *from, size_t count, size_t deeper)
{
	for (size_t i = 0; i < count; i++) {
		FZ_PUSH(*to, from[i]);
		to->at[to->len - 1].indent = FZ_MIN(from[i].indent + deeper, 200);
	}
}

/* f(x) becomes f(f(x)), and a loop gets a loop inside. */
bool
nest(struct draft *draft)
{
	static fz_tokens nested;
	const struct fz_syntax *text = &draft->text;
	fz_finder *kind = chance(draft, 50) ? any_value(draft) : any_part(draft);
	struct fz_range outer = find_own(draft, kind),
			inner = part_within(draft, text, outer, kind);

	if (!size(inner))
		return false;
	size_t times = 1 + how_often(draft, bytes_in(text, outer) - bytes_in(text, inner));
	const struct fz_token *head = &text->tokens.at[outer.start],
			      *core = &text->tokens.at[inner.start];
	size_t deeper = fz_is_offside(text->language) ? FZ_MAX(core->indent - head->indent, 0) : 0;

	nested.len = 0;
	for (size_t level = 0; level < times; level++)
		add_indented(&nested, head, core - head, level * deeper);
	add_indented(&nested, core, size(inner), (times - 1) * deeper);
	while (times--)
		add_indented(&nested, core + size(inner), outer.end - inner.end, times * deeper);
	return size(put(draft, outer, nested.at, nested.len, false));
}
