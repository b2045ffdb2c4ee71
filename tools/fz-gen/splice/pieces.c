/* Programs to pieces and back. */
#include "splice.h"

/* Of many languages at once. A name that is taken for a keyword is merely never renamed. */
static const char keywords[] =
	"abstract alias and as asm assert async auto await begin bool break case catch char class "
	"const constexpr continue def default defer del delete do double dyn elif else elseif elsif "
	"end ensure enum except export extends extern false final finally float fn for from fun func "
	"function global goto if impl import in inline instanceof int interface is lambda let local "
	"long loop match module mut namespace new next nil none nonlocal not null nullptr operator or "
	"override package pass private protected pub public raise redo register repeat rescue "
	"restrict retry return self short signed sizeof static struct super switch template then this "
	"throw trait true try type typedef typename typeof undef undefined union unless unsafe "
	"unsigned until use using var virtual void volatile when where while with yield "
	"define defined include ifdef ifndef endif pragma "
	"all between by create distinct drop exists group having index insert into join like limit on "
	"order over primary select set table trigger unique update values view ";

static uint32_t
key_of(const char *text, size_t len)
{
	return len == 1 ? (unsigned char)*text : (uint32_t)fz_hash64(text, len);
}

static bool
is_keyword(const char *text, size_t len)
{
	static struct fz_map known;
	char lower[16];

	for (const char *word = keywords; *word && (word > keywords || !known.len);
	     word = strchr(word, ' ') + 1)
		*fz_map_at(&known, word, strcspn(word, " ")) = true;
	/* C keeps such names for itself, and Python gives them meaning. */
	if (len > 2 && text[0] == '_' && (text[1] == '_' || (text[1] >= 'A' && text[1] <= 'Z')))
		return true;
	for (size_t i = 0; i < len && i < sizeof lower; i++)
		lower[i] = (char)(text[i] | 0x20);
	return len < sizeof lower && fz_map_get(&known, lower, len);
}

struct piece
make_piece(const char *text, size_t len, enum fz_token_kind kind)
{
	return (struct piece){ .text = text, .len = len, .key = key_of(text, len), .kind = kind };
}

/* As in `x.word`, `word.x`, `= word` and a line that starts `word(`. */
static bool
is_plainly_used(const struct text *text, size_t at)
{
	const struct piece *piece = &text->at[at], *next = at + 1 < text->len ? piece + 1 : piece;

	if (is(next, "."))
		return true;
	if (piece->flags & NEWLINE || !at)
		return next->kind != FZ_SYMBOL;
	return piece[-1].kind == FZ_SYMBOL && piece[-1].len == 1 &&
	       !is_one_of(piece - 1, "*,;|&@:#");
}

/* A word that comes only once, or is used before it could be defined, is the language's own. */
static void
find_names(struct text *text)
{
	struct fz_map first = { 0 };

	for (size_t i = 0; i < text->len; i++) {
		struct piece *piece = &text->at[i];

		if (piece->kind != FZ_WORD)
			continue;
		if (is_keyword(piece->text, piece->len)) {
			piece->flags |= KEYWORD;
			continue;
		}
		size_t *earlier = fz_map_at(&first, piece->text, piece->len);
		if (*earlier && *earlier != SIZE_MAX) {
			text->at[*earlier - 1].flags |= NAME | FIRST;
			piece->flags |= NAME;
		} else if (!*earlier) {
			*earlier = is_plainly_used(text, i) ? SIZE_MAX : i + 1;
		}
	}
	fz_map_free(&first);
}

/* Comments are dropped: changing them would change nothing. */
void
parse_text(struct text *text, const struct fz_buf *code, const struct fz_language *language)
{
	static fz_tokens tokens;
	size_t indent = 0, last_end = 0;
	bool newline = false;

	fz_tokenize(&tokens, code->data, code->len, language);
	*text = (struct text){ .at = fz_alloc(tokens.len, sizeof *text->at),
		               .cap = tokens.len,
		               .language = language };
	for (const struct fz_token *token = tokens.at; token < tokens.at + tokens.len; token++) {
		const char *start = code->data + token->start;

		if (token->starts_line) {
			for (indent = 0;
			     indent < token->start && strchr(" \t", start[-1 - (long)indent]);)
				indent++;
			text->tabs |= indent && start[-1] == '\t';
			newline = true;
		}
		if (token->kind == FZ_COMMENT)
			continue;
		struct piece piece = make_piece(start, token->end - token->start, token->kind);

		piece.indent = FZ_MIN(indent, 200);
		piece.flags = (newline ? NEWLINE : 0) | (token->start > last_end ? SPACE : 0);
		text->at[text->len++] = piece;
		last_end = token->end;
		newline = false;
	}
	find_names(text);
	find_structure(text);
}

/* Operators move only whole groups, so the brackets always balance. */
static void
pair_brackets(struct text *text)
{
	uint32_t open = 0;

	for (uint32_t i = 0; i < text->len; i++) {
		struct piece *piece = &text->at[i];

		piece->partner = i;
		piece->flags &= ~STATEMENT;
		if (piece->kind == FZ_OPEN) {
			piece->partner = open; /* for now, the one around it */
			open = i;
		} else if (piece->kind == FZ_CLOSE) {
			piece->partner = open;
			open = text->at[open].partner;
			text->at[piece->partner].partner = i;
		}
	}
}

/* Braces that hold statements, not the elements of a value. */
static bool
opens_block(const struct text *text, size_t at)
{
	const struct piece *open = &text->at[at], *close = &text->at[open->partner];

	if (*open->text != '{' || text->language->indented || (at && is_one_of(open - 1, "=,")))
		return false;
	return is(close - 1, ";") || close->flags & NEWLINE ||
	       (is(close - 1, "}") && at && is(open - 1, ")"));
}

static void
mark_statements(struct text *text, size_t start, size_t end)
{
	bool by_line = text->language->line_based, directive = false;

	for (size_t i = start, last = start; i < end; last = past(text, i) - 1, i = last + 1) {
		struct piece *piece = &text->at[i], *before = &text->at[last];
		bool new_line = piece->flags & NEWLINE && !is_one_of(before, "\\,");

		if (i == start ||
		    (is(before, ";") && !directive &&
		     (start || !by_line || !text->language->name)) ||
		    (new_line &&
		     (by_line || directive || is_one_of(before, "}:") || is(piece, "#"))))
			piece->flags |= STATEMENT;
		if (piece->flags & STATEMENT)
			directive = is(piece, "#");
	}
}

void
find_structure(struct text *text)
{
	pair_brackets(text);
	mark_statements(text, 0, text->len);
	for (size_t i = 0; i < text->len; i++)
		if (text->at[i].kind == FZ_OPEN && opens_block(text, i))
			mark_statements(text, i + 1, text->at[i].partner);
}

void
render(const struct text *text, struct fz_buf *out)
{
	size_t most = 1;

	for (size_t i = 0; i < text->len; i++)
		most += text->at[i].len + 1 +
		        (text->at[i].flags & NEWLINE ? text->at[i].indent : 0);
	fz_buf_cut(out, 0);

	char *at = fz_buf_room(out, most);
	for (size_t i = 0; i < text->len; i++) {
		const struct piece *piece = &text->at[i];

		if (i && piece->flags & NEWLINE) {
			*at++ = '\n';
			at = (char *)memset(at, text->tabs ? '\t' : ' ', piece->indent) +
			     piece->indent;
		} else if (i && (piece->flags & SPACE ||
		                 (piece->kind <= FZ_NUMBER && piece[-1].kind <= FZ_NUMBER))) {
			*at++ = ' ';
		}
		at = mempcpy(at, piece->text, piece->len);
	}
	*at++ = '\n';
	fz_buf_cut(out, at - out->data);
}
