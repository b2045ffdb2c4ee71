/*
 * An n-gram model of valid programs: which shapes of token follow which, inside
 * which brackets, and how names are brought in and then used. A change costs far less than a run,
 * so it pays to throw away most of those that look wrong.
 */
#include "splice.h"

enum { TABLE_BITS = 22, NAME_SLOTS = 512, MOST_DEPTH = 64 };

static uint8_t table[1 << (TABLE_BITS - 3)];

static uint32_t
mix(uint32_t one, uint32_t other)
{
	return (one * 0x9e3779b1u >> 7 ^ one << 13) + other * 0x85ebca6bu + 1;
}

/* Gives 1 if the feature is unknown. */
static unsigned
look_up(uint32_t feature, bool learn)
{
	uint32_t at = feature * 0x9e3779b1u >> (32 - TABLE_BITS);
	unsigned unknown = !(table[at / 8] >> at % 8 & 1);

	if (learn)
		table[at / 8] |= 1 << at % 8;
	return unknown;
}

__attribute__((always_inline)) static inline size_t
read_through(const struct fz_syntax *text, bool learn, size_t most)
{
	enum { NEW_NAME = 8, OLD_NAME, LINE_BREAK };
	static struct mention {
		uint32_t key, reading, context; /* how it was brought in, which hints at its type */
	} names[NAME_SLOTS];
	static uint32_t reading;
	uint32_t around[MOST_DEPTH] = { 0 }, last = ';', second_last = ';',
		 next = shape_at(text, 0);
	size_t unknown = 0, depth = 0;

	reading++;
	for (size_t i = 0; i < text->tokens.len && unknown <= most; i++) {
		const struct fz_token *token = &text->tokens.at[i];
		uint32_t shape = next;

		next = shape_at(text, i + 1);
		if (token->flags & FZ_STATEMENT && last != ';' && last != '{') {
			unknown += look_up(mix(mix(second_last, last), LINE_BREAK), learn);
			second_last = last = ';';
		}
		if (token->flags & FZ_NAME) {
			struct mention *name = &names[token->key * 0x9e3779b1u >> 23];
			bool is_new = name->reading != reading || name->key != token->key;

			if (is_new)
				*name = (struct mention){
					token->key, reading,
					mix(last == '*', next == '(' || next == '[' ? next : 0)
				};
			else if (next == '(' || next == '[')
				unknown += look_up(mix(name->context, next), learn);
			shape = is_new ? NEW_NAME : OLD_NAME;
			unknown += look_up(mix(mix(last, shape), ~next), learn);
		}
		if (token->kind == FZ_NUMBER || token->kind == FZ_QUOTED || shape == OLD_NAME ||
		    shape == NEW_NAME) {
			unknown += look_up(mix(~last, shape), learn);
			shape = FZ_WORD;
		}
		unknown += look_up(mix(mix(second_last, last), shape), learn);
		if (token->flags & FZ_STATEMENT) /* not every statement may stand at the top */
			unknown +=
				look_up(mix(mix(depth > 0 || token->indent, shape), next), learn);
		if (token->kind == FZ_SYMBOL)
			unknown += look_up(mix(around[depth % MOST_DEPTH],
			                       token->key == ',' || token->key == ';' ? shape : 0),
			                   learn);
		if (token->kind == FZ_OPEN)
			around[++depth % MOST_DEPTH] = mix(shape, last == FZ_WORD);
		depth -= token->kind == FZ_CLOSE;
		second_last = last;
		last = shape;
	}
	return unknown + look_up(mix(mix(second_last, last), ~0u), learn);
}

void
learn_ngrams(const struct fz_syntax *text)
{
	read_through(text, true, SIZE_MAX);
}

size_t
unseen_ngrams(const struct fz_syntax *text, size_t most)
{
	return read_through(text, false, most);
}
