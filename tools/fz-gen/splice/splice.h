/*
 * The splice strategy: new programs from pieces of old ones, with no grammar and no model.
 *
 * A program is a list of pieces (tokens). A draft starts as a copy of one parent, the host, and
 * operators change it with ranges taken from other parents, the donors.
 */
#ifndef SPLICE_H
#define SPLICE_H

#include "../gen.h"
#include "text/text.h"

enum piece_flag {
	SPACE = 1,     /* white space comes before it */
	NEWLINE = 2,   /* which holds a newline */
	KEYWORD = 4,   /* in some language */
	NAME = 8,      /* a word that the program seems to define and use */
	FIRST = 16,    /* that name's first mention */
	STATEMENT = 32 /* one starts here */
};

struct piece {
	const char *text; /* in a parent, a constant, or the draft's arena */
	uint32_t len;
	uint32_t key;     /* a hash of the text */
	uint32_t partner; /* as in fz_token */
	uint16_t indent;  /* of its line */
	uint8_t kind, flags;
};

struct text {
	struct piece *at;
	size_t len, cap;
	const struct fz_language *language;
	bool tabs;
};

struct range {
	size_t start, end; /* empty for none, or for a place between two pieces */
};

struct parent {
	struct fz_program *program;
	struct text text; /* empty if the program is binary */
	struct fz_id *id;
	char *lang;
	size_t number;  /* in the pool, from 1 */
	double merit;   /* what it seemed worth on arrival */
	float children; /* made of it, */
	float kept;     /* those that came back through --follow as new, */
	float repeats;  /* and signs that they run into known findings */
};

enum { MOST_DONORS = 6, MOST_SCANNED = 400 /* pieces of one donor */ };

struct draft {
	struct text text;
	struct fz_random *random;
	const struct parent *host, *donors[MOST_DONORS];
	const struct parent *offered; /* the donor last looked at */
	size_t donor_count, host_oddity, max_size;
	char arena[1 << 17]; /* for text that no parent has */
	size_t arena_used;
};

/* pieces.c */

void parse_text(struct text *text, const struct fz_buf *code, const struct fz_language *language);
void find_structure(struct text *text); /* after a change: partners and STATEMENT */
void render(const struct text *text, struct fz_buf *out);
struct piece make_piece(const char *text, size_t len, enum fz_token_kind kind);

static inline bool
is(const struct piece *piece, const char *text)
{
	if (strlen(text) == 1) /* known when compiling */
		return piece->key == (uint32_t)*text;
	return piece->len == strlen(text) && !memcmp(piece->text, text, strlen(text));
}

/* A symbol or bracket of one character. */
static inline bool
is_one_of(const struct piece *piece, const char *characters)
{
	bool found = false;

	for (size_t i = 0; i < strlen(characters); i++)
		found |= piece->key == (uint32_t)characters[i];
	return found;
}

/* Equal for pieces that play one part. */
static inline uint32_t
shape_of(const struct piece *piece)
{
	/* Without a branch, which would be unpredictable. */
	uint32_t plain = -(uint32_t)((piece->kind <= FZ_QUOTED) & !(piece->flags & KEYWORD));

	return (piece->kind & plain) | (piece->key & ~plain);
}

static inline uint32_t
shape_at(const struct text *text, size_t at)
{
	return at < text->len ? shape_of(&text->at[at]) : ';'; /* before the start, too */
}

/* Past the piece, or the whole group that it opens. */
static inline size_t
past(const struct text *text, size_t at)
{
	return FZ_MAX(at, text->at[at].partner) + 1;
}

static inline size_t
size(struct range range)
{
	return range.end - range.start;
}

static inline struct range
before(struct range range)
{
	return (struct range){ range.start, range.start };
}

static inline struct range
after(struct range range)
{
	return (struct range){ range.end, range.end };
}

/* habits.c */

void learn_habits(const struct text *text);
/* How much of it no valid program had. Counting stops once that is over `most`. */
size_t oddity(const struct text *text, size_t most);

/* ranges.c. These look around a piece, and give an empty range if there is no such thing. */

struct range statement_around(const struct text *text, size_t at);
struct range top_statement_around(const struct text *text, size_t at);
struct range item_around(const struct text *text, size_t at);   /* of a list with commas */
struct range inside_of(const struct text *text, size_t at);     /* the nearest brackets */
struct range operand_at(const struct text *text, size_t at);    /* with its calls and members */
struct range expression_at(const struct text *text, size_t at); /* with what is added to it */
struct range suffix_at(const struct text *text, size_t at);     /* one call, index or member */
struct range run_at(const struct text *text, size_t at, size_t groups);

/* choose.c */

typedef struct range finder(const struct text *text, size_t at);

struct cutting {
	const struct text *from;
	struct range range;
};

bool chance(struct draft *draft, unsigned percent);
size_t any_piece(struct draft *draft, const struct text *text);
struct range find(struct draft *draft, const struct text *text, finder *kind);
const struct text *any_donor(struct draft *draft); /* the draft's own text, at times */
struct cutting take(struct draft *draft, finder *kind);
struct range own(struct draft *draft, finder *kind);
struct range short_run(struct draft *draft);
struct range part_within(struct draft *draft, const struct text *text, struct range outer,
                         finder *kind);
finder *any_value(struct draft *draft);
finder *any_part(struct draft *draft);

/* graft.c */

/* These give where the new pieces are, or an empty range if there was no room. */
struct range put(struct draft *draft, struct range place, const struct piece *pieces, size_t count,
                 bool own_lines);
struct range graft(struct draft *draft, struct range place, struct cutting cutting, bool own_lines);
void credit_donor(struct draft *draft); /* lists the offered one among the parents */
bool rename_one(struct draft *draft, struct piece *name, const struct text *context, size_t at,
                size_t before);

/* The operators. Each gives false if it found nothing to work on. */

uint32_t choose_operators(struct fz_random *random); /* a bit for each that a batch may use */
bool apply_operator(struct draft *draft, uint32_t allowed);
bool add_after_comma(struct draft *draft, struct range item, struct cutting cutting);
bool replace_between_like_neighbours(struct draft *draft);
bool add_beside_like_neighbour(struct draft *draft);
bool replace_token(struct draft *draft);
bool repeat_part(struct draft *draft);
bool nest(struct draft *draft);
bool change_number(struct draft *draft);
bool change_string(struct draft *draft);
void rename_apart(struct draft *draft, struct piece *name);
void change_bytes(struct draft *draft, struct fz_buf *code);

/* pool.c */

void add_parent(const struct fz_record *record, bool followed, struct fz_random *random);
void learn_from(const struct fz_record *record); /* credits or blames its host */
size_t topic_count(void);
const char *topic_name(size_t topic);
struct parent *choose_host(size_t topic, struct fz_random *random);
const struct parent *choose_donor(const struct parent *host, struct fz_random *random);
void free_pool(void);

#endif
