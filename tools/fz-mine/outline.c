/* Finds where statements begin and end, from brackets and indentation alone. */
#include "outline.h"

#define NONE SIZE_MAX
#define MOST_DEPTH 4        /* of classes in classes that are opened up */
#define PARAGRAPH_BYTES 600 /* one-line statements stay together up to here */

struct fz_span
token_text(const struct outline *outline, size_t token)
{
	if (token >= outline->tokens.len)
		return fz_span_of(NULL);
	const struct fz_token *at = &outline->tokens.at[token];
	return (struct fz_span){ outline->text.at + at->start, at->end - at->start };
}

bool
token_is(const struct outline *outline, size_t token, const char *words)
{
	struct fz_span text = token_text(outline, token);

	for (const char *at = words;
	     text.len && (at = memmem(at + 1, strlen(at + 1), text.at, text.len));)
		if (at[-1] == ' ' && at[text.len] == ' ')
			return true;
	return false;
}

bool
has_preprocessor(const struct outline *outline)
{
	const char *name = outline->language->name;

	return name && (!strcmp(name, "c") || !strcmp(name, "c++") || !strcmp(name, "glsl"));
}

static const char *
line_of(const struct outline *outline, size_t token)
{
	const char *newline = memrchr(outline->text.at, '\n', outline->tokens.at[token].start);

	return newline ? newline + 1 : outline->text.at;
}

static size_t
column(const struct outline *outline, size_t token)
{
	return token_text(outline, token).at - line_of(outline, token);
}

/* The tokens' lines, through any comment at the end of the last. */
static struct fz_span
lines_of(const struct outline *outline, size_t first, size_t last)
{
	const char *start = line_of(outline, first);

	while (last + 1 < outline->tokens.len && !outline->tokens.at[last + 1].starts_line)
		last++;
	return (struct fz_span){ start, outline->text.at + outline->tokens.at[last].end - start };
}

static bool
follows_blank(const struct outline *outline, size_t token)
{
	const char *start = outline->text.at + outline->tokens.at[token - 1].end;
	size_t len = token_text(outline, token).at - start;

	return memchr(start, '\n', len) != memrchr(start, '\n', len);
}

static bool
is_directive(const struct outline *outline, size_t token)
{
	return has_preprocessor(outline) && outline->tokens.at[token].starts_line &&
	       token_is(outline, token, " # ");
}

static size_t
directive_end(const struct outline *outline, size_t token, size_t end)
{
	while (token + 1 < end &&
	       (!outline->tokens.at[token + 1].starts_line || token_is(outline, token, " \\ ")))
		token++;
	return token;
}

/* The last token of the here-document or =begin comment that `token` opens, or else `token`. */
static size_t
here_document_end(const struct outline *outline, size_t token, size_t end)
{
	FZ_PATTERN(opening, "\\A<<[-~]?(['\"]?)([A-Z_]\\w*)\\1.{0,200}\\n(?:.*\\n){0,500}?\\s*\\2$"
	                    "|\\A=begin\\b.*\\n(?:.*\\n){0,500}?=end$");
	struct fz_span rest = token_text(outline, token);
	struct fz_match match;

	rest.len = outline->text.at + outline->text.len - rest.at;
	if ((*rest.at != '<' && *rest.at != '=') || !fz_matches(&opening, rest, &match))
		return token;
	while (token + 1 < end && token_text(outline, token + 1).at < rest.at + match.group[0].len)
		token++;
	return token;
}

/* A block that must have an "end" goes on until then, even if its body is not indented. */
static bool
awaits_end(const struct outline *outline, size_t first, size_t last)
{
	FZ_PATTERN(
		opening,
		"\\A(?!.*\\bend\\b)\\s*(?:(?:def|class|module|begin|(?:local )?function)\\b(?!.*\\) = )|.*\\bdo(?: \\|.*\\|)?$)");

	if (outline->language != fz_language("ruby") && outline->language != fz_language("lua"))
		return false;
	while (last > first && !outline->tokens.at[last].starts_line)
		last--;
	return !(token_is(outline, last, " end ") &&
	         column(outline, last) <= column(outline, first)) &&
	       last - first < 2000 && fz_matches(&opening, lines_of(outline, first, last), NULL);
}

/* Whether the statement from `first` to `last` goes on with the line that `next` begins. */
static bool
goes_on(const struct outline *outline, size_t first, size_t last, size_t next)
{
	if (token_is(
		    outline, next,
		    " { } ) ] . ; else elif elsif elseif except finally catch rescue ensure when until end "))
		return true;
	if (token_is(outline, first, " ( ") && token_is(outline, last, " ) ") &&
	    !outline->language->line_based)
		return false;
	if (!outline->language->line_based)
		return !token_is(outline, last, " ; } php ") &&
		       !(token_is(outline, last, " ) ") && follows_blank(outline, next));

	return column(outline, next) > column(outline, first) ||
	       token_is(outline, last, " , \\ = + && || ") || awaits_end(outline, first, last);
}

/* An old-style function: its parameters' declarations come between the ) and the {. */
static bool
awaits_body(const struct outline *outline, size_t close, size_t end)
{
	if (!has_preprocessor(outline) || !token_is(outline, close, " ) ") ||
	    !token_is(outline, close + 1,
	              " int char short long float double unsigned struct register "))
		return false;
	while (++close < end && !token_is(outline, close, " { ( = "))
		;
	return token_is(outline, close, " { ") && token_is(outline, close - 1, " ; ");
}

static size_t
statement_end(const struct outline *outline, size_t first, size_t end)
{
	const struct fz_token *tokens = outline->tokens.at;
	size_t last = first;
	bool open = false, decorator = false;
	int conditions = 0; /* an #if is wholly inside a statement, or wholly outside */

	for (size_t at = first; at < end; at++) {
		if (tokens[at].kind == FZ_COMMENT)
			continue;
		if (at > first && tokens[at].starts_line && !open && !decorator && !conditions &&
		    !goes_on(outline, first, last, at))
			break;
		if (tokens[at].starts_line)
			decorator = outline->language->indented && token_is(outline, at, " @ ");
		if (is_directive(outline, at)) {
			if (!conditions && token_is(outline, at + 1, " elif else endif "))
				break;
			conditions += token_is(outline, at + 1, " if ifdef ifndef ") -
			              token_is(outline, at + 1, " endif ");
			last = at = directive_end(outline, at, end);
			continue;
		}
		open &= !token_is(outline, at, " { ");
		at = tokens[at].kind == FZ_OPEN ? FZ_MIN(tokens[at].partner, end - 1)
		                                : here_document_end(outline, at, end);
		open |= awaits_body(outline, at, end);
		last = at;
	}
	return last;
}

static enum role
role_of(const struct outline *outline, size_t first, struct fz_span text)
{
	FZ_PATTERN(condition, "\\A\\s*#\\s*(?:if|el|endif)");
	FZ_PATTERN(
		preamble,
		"\\A\\s*(?:#\\s*(?:include(?=\\s*[<\"])|pragma|version|extension|define\\s+_\\w+_SOURCE)\\b|#!\\[|<\\?php"
		"|if __name__.*\\s+unittest\\.main\\(|['\"]use strict|(?:import|package|use|using|require|require_relative|include|load|pragma|"
		"extern crate|from [\\w.]+ import|before(?:Each|All)?|def (?:set[uU]p\\w*|initialize|__\\w+__))"
		"\\b(?! *=))");

	if (fz_matches(&preamble, text, NULL))
		return PREAMBLE;
	if (!is_directive(outline, first))
		return STATEMENT;
	return fz_matches(&condition, text, NULL) ? FRAME : DIRECTIVE;
}

static size_t
add_unit(struct outline *outline, size_t first, size_t last, enum role role)
{
	const struct fz_token *tokens = outline->tokens.at;
	size_t top = first;

	while (top && tokens[top - 1].kind == FZ_COMMENT && tokens[top - 1].starts_line &&
	       !follows_blank(outline, top))
		top--;
	FZ_PUSH(outline->units, (struct unit){ .first = first,
	                                       .last = last,
	                                       .role = role,
	                                       .text = lines_of(outline, first, last),
	                                       .comment = line_of(outline, top) });
	return outline->units.len - 1;
}

static void
need(struct outline *outline, size_t user, size_t needed)
{
	if (user != NONE && needed != NONE)
		FZ_PUSH(outline->units.at[user].needs, needed);
}

/* In a script, a run of one-line statements is one test. */
static bool
extends_paragraph(struct outline *outline, size_t first, size_t last)
{
	FZ_PATTERN(definition,
	           "\\A\\s*(?:def|class|function|func|fn|type)\\b|\\A\\s*(?:it|test)\\(");
	struct unit *before = &outline->units.at[outline->units.len - 1];
	struct fz_span text = lines_of(outline, first, last);
	size_t len = text.at + text.len - before->text.at;

	if (!outline->language->line_based || before->role != STATEMENT || len > PARAGRAPH_BYTES ||
	    text.at != before->text.at + before->text.len + 1 || memchr(text.at, '\n', text.len) ||
	    column(outline, first) != column(outline, before->first) ||
	    token_is(outline, before->last, " end } ") || fz_matches(&definition, text, NULL) ||
	    fz_matches(&definition, before->text, NULL))
		return false;
	before->last = last;
	before->text.len = len;
	return true;
}

static void add_units(struct outline *outline, size_t at, size_t end, size_t head, int depth);

/* A long class or group of tests becomes a head, its members and a foot. Gives the head, or NONE.
 */
static size_t
open_up(struct outline *outline, size_t first, size_t last, int depth)
{
	FZ_PATTERN(
		group,
		"\\A(?:\\s*[@#].*\\n)*\\s*(?:(?:public|pub|final|export) )*(?:class|module|namespace|mod|"
		"(?:RSpec\\.)?describe|context|suite|extern \"C\")\\b.*(?:\\n\\s*\\{)?\\n");
	struct fz_span text = lines_of(outline, first, last);
	size_t body = first, foot = last + 1;
	struct fz_match match;

	if (depth >= MOST_DEPTH || text.len <= (size_t)settings.split_over ||
	    !fz_matches(&group, text, &match))
		return NONE;
	while (body <= last && token_text(outline, body).at < text.at + match.group[0].len)
		body++;
	if (!outline->language->indented)
		while (--foot > body && !outline->tokens.at[foot].starts_line)
			;
	if (body >= foot || token_is(outline, body - 1, " , ( "))
		return NONE;

	size_t head = add_unit(outline, first, body - 1, FRAME);
	add_units(outline, body, foot, head, depth + 1);
	if (foot <= last)
		need(outline, head, add_unit(outline, foot, last, FRAME));
	return head;
}

/* Each line of an #if needs the first, and the first needs them all. */
static void
track_condition(struct outline *outline, indexes *open, size_t unit)
{
	size_t word = outline->units.at[unit].first + 1;

	if (token_is(outline, word, " if ifdef ifndef ")) {
		FZ_PUSH(*open, unit);
	} else if (open->len) {
		need(outline, open->at[open->len - 1], unit);
		open->len -= token_is(outline, word, " endif ");
	}
}

static void
add_units(struct outline *outline, size_t at, size_t end, size_t head, int depth)
{
	indexes conditions = { 0 };

	for (size_t last; at < end; at = last + 1) {
		last = at;
		if (outline->tokens.at[at].kind == FZ_COMMENT)
			continue;
		last = is_directive(outline, at) ? directive_end(outline, at, end)
		                                 : statement_end(outline, at, end);
		enum role role = role_of(outline, at, lines_of(outline, at, last));
		size_t unit = open_up(outline, at, last, depth);

		if (unit == NONE && role == STATEMENT && extends_paragraph(outline, at, last))
			continue;
		unit = unit == NONE ? add_unit(outline, at, last, role) : unit;
		outline->units.at[unit].head = head;
		need(outline, unit, conditions.len ? conditions.at[conditions.len - 1] : head);
		if (role == PREAMBLE)
			need(outline, head, unit);
		else if (role == FRAME)
			track_condition(outline, &conditions, unit);
	}
	free(conditions.at);
}

struct outline
outline_of(struct fz_span text, const struct fz_language *language)
{
	struct outline outline = { .text = text, .language = language };

	fz_tokenize(&outline.tokens, text.at, text.len, language);
	/* The file itself is the outermost frame, and has no text. */
	FZ_PUSH(outline.units, (struct unit){ .first = 1, .role = FRAME, .text = { text.at, 0 } });
	add_units(&outline, 0, outline.tokens.len, 0, 0);
	link_names(&outline);
	return outline;
}

void
outline_free(struct outline *outline)
{
	for (size_t i = 0; i < outline->units.len; i++)
		free(outline->units.at[i].needs.at);
	free(outline->units.at);
	free(outline->tokens.at);
}
