/*
 * The splice strategy: new programs from parts of old ones, with no grammar and no model.
 *
 * A draft starts as a copy of one parent, the host, and operators change it with ranges of tokens
 * taken from other parents, the donors. They move only whole groups, so brackets stay balanced.
 */
#pragma once

#include "../gen.h"
#include "syntax/syntax.h"

struct parent {
	struct fz_program *program;
	struct fz_syntax text; /* empty if the program is binary */
	bool tabs;             /* are what it indents with */
	struct fz_id *id;
	char *lang;
	const char *topic; /* or NULL */
	size_t number;     /* in the pool, from 1 */
	double score;      /* what it seemed worth on arrival */
	float children;    /* made of it, */
	float kept;        /* those that came back through --follow as new, */
	float repeats;     /* and signs that they run into known findings */
};

enum { MOST_CHANGES = 4, MOST_DONORS = 6, MOST_TRIED = 2 };
enum { MOST_SCANNED = 400 }; /* tokens of one donor */

struct draft {
	struct fz_syntax text; /* its tokens point into parents, constants or the arena */
	struct fz_buf code;    /* once it is rendered */
	struct fz_random *random;
	const struct parent *host, *donors[MOST_DONORS];
	const struct parent *offered; /* the donor last looked at */
	size_t donor_count, host_unseen, max_size;
	char arena[1 << 17]; /* for text that no parent has */
	size_t arena_used;
	struct fz_random flag_random; /* apart, so that flags change no code */
	bool crosses_flags;
	const char *tried[MOST_TRIED],
		*needed[MOST_CHANGES]; /* flags; the latter by its contexts */
	size_t tried_count, needed_count;
};

struct fragment {
	const struct fz_syntax *from;
	struct fz_range range;
};

/* Equal for tokens that play one part. */
static inline uint32_t
shape_of(const struct fz_token *token)
{
	/* Without a branch, which would be unpredictable. */
	uint32_t plain = -(uint32_t)((token->kind <= FZ_QUOTED) & !(token->flags & FZ_FIXED));

	return (token->kind & plain) | (token->key & ~plain);
}

static inline uint32_t
shape_at(const struct fz_syntax *text, size_t at)
{
	return at < text->tokens.len ? shape_of(&text->tokens.at[at])
	                             : ';'; /* before the start, too */
}

/* An empty range is none, or a place between two tokens. */
static inline size_t
size(struct fz_range range)
{
	return range.end - range.start;
}

static inline struct fz_range
before(struct fz_range range)
{
	return (struct fz_range){ range.start, range.start };
}

static inline struct fz_range
after(struct fz_range range)
{
	return (struct fz_range){ range.end, range.end };
}

/* splice.c */

void copy_syntax(struct fz_syntax *to, const struct fz_syntax *from);
void render(struct draft *draft); /* without comments: changing them would change nothing */

void note_applied(const char *name);

/* flags.c */

void choose_flags(struct draft *draft);
struct fz_program *with_flags(const struct draft *draft, struct fz_program *child); /* takes it */

/* ngrams.c */

void learn_ngrams(const struct fz_syntax *text);
/* How much of it no valid program had. Counting stops once that is over `most`. */
size_t unseen_ngrams(const struct fz_syntax *text, size_t most);

/* choose.c */

bool chance(struct draft *draft, unsigned percent);
size_t any_token(struct draft *draft, const struct fz_syntax *text);
const struct fz_syntax *any_donor(struct draft *draft); /* the draft's own text, at times */
struct fragment find_donated(struct draft *draft, fz_finder *kind);
struct fz_range find_own(struct draft *draft, fz_finder *kind);
struct fz_range short_run(struct draft *draft);
struct fz_range part_within(struct draft *draft, const struct fz_syntax *text,
                            struct fz_range outer, fz_finder *kind);
fz_finder *any_value(struct draft *draft);
fz_finder *any_part(struct draft *draft);

/* graft.c */

/* These give where the new tokens are, or an empty range if there was no room. */
struct fz_range put(struct draft *draft, struct fz_range place, const struct fz_token *tokens,
                    size_t count, bool own_lines);
struct fz_range graft(struct draft *draft, struct fz_range place, struct fragment fragment,
                      bool own_lines);
void credit_donor(struct draft *draft); /* lists the offered one among the parents */
void respell(struct fz_token *token, const struct fz_token *like);
bool rename_one(struct draft *draft, struct fz_token *name, const struct fz_syntax *context,
                size_t at, size_t before);

/* The operators, as listed in fz-gen(1). Each gives false if it found nothing to work on. */

typedef bool mutation(struct draft *draft);

extern const struct mutator {
	const char *name;
	mutation *apply;
	unsigned weight;
	/*
	 * Bytes are the draft's `code`, and tokens its `text`. A rule changes tokens too, but comes
	 * from the language's file, which knows better than the n-grams what is valid.
	 */
	enum material { ON_TOKENS, BY_RULE, ON_BYTES } material;
} operators[];
extern const size_t operator_count;

typedef FZ_ARRAY(const struct mutator *) weighted_operators; /* each as often as its weight */

void choose_operators(weighted_operators *chosen, enum material material, struct fz_random *random);
mutation replace_run, add_run, replace_token, repeat_part, nest, change_number, change_string;
mutation move_value, move_statements, move_declarations, use_name, swap_word;
mutation add_byte, replace_byte, flip_bit, remove_bytes, repeat_bytes, copy_bytes, change_field;
bool has_rules(const struct fz_language *language); /* that suit the target */
bool add_after_comma(struct draft *draft, struct fz_range item, struct fragment fragment);
void rename_apart(struct draft *draft, struct fz_token *name);

/* pool.c */

void add_parent(const struct fz_record *record, bool followed, struct fz_random *random);
void learn_from(const struct fz_record *record); /* credits or blames its host */
size_t topic_count(void);
size_t parent_count(void);
struct parent *choose_host(size_t topic, struct fz_random *random);
const struct parent *choose_donor(const struct parent *host, struct fz_random *random);
void free_pool(void);
