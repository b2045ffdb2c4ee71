/* Cuts a file into tests, each with the parts of the file that it needs. */
#include "outline.h"

FZ_PATTERN(c_main, "\\bmain\\s*\\(");

struct splitter {
	struct outline outline;
	size_t *reached_from; /* by unit: the latest test that needs it */
	fz_indexes parts;     /* of that test */
	bool has_main;
};

struct output {
	snippet_taker *take;
	void *data;
	const char *counted; /* lines are counted up to here */
	size_t line;
};

/* Text that was there before has mostly moved as far as its neighbour did, which saves a search. */
static bool
is_old(const struct fz_span *old, struct fz_span file, struct fz_span text)
{
	static ptrdiff_t moved;
	ptrdiff_t place = text.at - file.at, guess = place - moved;

	if (!old)
		return false;
	if (guess >= 0 && guess + text.len <= old->len &&
	    !memcmp(old->at + guess, text.at, text.len))
		return true;
	const char *found = memmem(old->at, old->len, text.at, text.len);
	if (found)
		moved = place - (found - old->at);
	return found;
}

/* Collects a test's parts and gives their size, giving up once that is too large. */
static size_t
gather(struct splitter *splitter, size_t test)
{
	const struct unit *units = splitter->outline.units.at;
	size_t size = units[test].text.len + 1;

	for (size_t i = 0; i < splitter->parts.len; i++)
		splitter->reached_from[splitter->parts.at[i]] = 0;
	splitter->parts.len = 0;
	FZ_PUSH(splitter->parts, test);
	splitter->reached_from[test] = test;
	for (size_t i = 0; i < splitter->parts.len; i++) {
		const fz_indexes *needs = &units[splitter->parts.at[i]].needs;

		for (size_t j = 0; j < needs->len && size <= (size_t)settings.max_bytes; j++) {
			size_t needed = needs->at[j];

			if (splitter->reached_from[needed])
				continue;
			splitter->reached_from[needed] = test;
			FZ_PUSH(splitter->parts, needed);
			size += units[needed].text.len + 1;
		}
	}
	return size;
}

static bool
could_be_test(const struct outline *outline, const struct unit *unit)
{
	return unit->role == STATEMENT &&
	       (!unit->name.len || outline->syntax.language->line_based ||
	        memchr(unit->text.at, '{', unit->text.len));
}

/* As a main function that does little but call one test after another. */
static bool
is_driver(const struct outline *outline, const struct unit *unit)
{
	size_t own = 0, own_bytes = 0;

	for (size_t i = 0; i < unit->needs.len; i++) {
		const struct unit *needed = &outline->units.at[unit->needs.at[i]];

		if (needed->users == 1 && needed->name.len && could_be_test(outline, needed)) {
			own++;
			own_bytes += needed->text.len;
		}
	}
	return own >= 3 && own_bytes > 2 * unit->text.len;
}

/* From the end, since tests follow their helpers, which then need no snippet of their own. */
static bool *
choose_tests(struct splitter *splitter, const struct fz_span *old)
{
	const struct outline *outline = &splitter->outline;
	bool *chosen = fz_alloc(outline->units.len, sizeof *chosen);
	bool *covered = fz_alloc(outline->units.len, sizeof *covered);

	for (size_t i = outline->units.len - 1; i > 0; i--) {
		const struct unit *unit = &outline->units.at[i];

		if (covered[i] || !could_be_test(outline, unit) ||
		    is_old(old, outline->syntax.text, unit->text))
			continue;
		size_t size = gather(splitter, i);
		if ((size > (size_t)settings.split_over && is_driver(outline, unit)) || !fits(size))
			continue;
		for (size_t j = 0; j < splitter->parts.len; j++) {
			covered[splitter->parts.at[j]] = true;
			chosen[splitter->parts.at[j]] = false;
		}
		chosen[i] = true;
	}
	free(covered);
	return chosen;
}

static int
by_index(const void *a, const void *b)
{
	return (*(const size_t *)a > *(const size_t *)b) -
	       (*(const size_t *)a < *(const size_t *)b);
}

/* A test function is of no use to a target that runs programs unless something calls it. */
static void
add_call(struct fz_buf *code, const struct splitter *splitter, const struct unit *test)
{
	FZ_PATTERN(c_function, "\\A[\\w\\s*]*?\\b(\\w+) ?\\((?:void)?\\)\\s*\\{");
	FZ_PATTERN(function, "\\A(?:def|function) (\\w+)\\(\\)");
	const struct outline *outline = &splitter->outline;
	struct fz_match match;

	if (splitter->has_main && fz_matches(&c_function, test->text, &match) &&
	    !fz_matches(&c_main, fz_buf_span(code), NULL)) {
		const struct unit *around = &outline->units.at[test->needs.at[0]];

		if (!around->text.len)
			fz_buf_printf(code, "\nint main(void)\n{\n\t%.*s();\n\treturn 0;\n}\n",
			              (int)match.group[1].len, match.group[1].at);
	} else if (outline->syntax.language->line_based &&
	           fz_matches(&function, test->text, &match)) {
		fz_buf_printf(code, "\n%.*s()\n", (int)match.group[1].len, match.group[1].at);
	}
}

/* Python does not allow a class with no members. */
static bool
is_left_empty(const struct splitter *splitter, size_t part)
{
	const struct unit *units = splitter->outline.units.at;
	const size_t *parts = splitter->parts.at;

	return fz_is_offside(splitter->outline.syntax.language) &&
	       units[parts[part]].role == FRAME &&
	       (part + 1 == splitter->parts.len || units[parts[part + 1]].head != parts[part]);
}

static struct fz_buf
code_of(struct splitter *splitter, size_t test)
{
	struct fz_buf code = { 0 };
	const struct fz_syntax *syntax = &splitter->outline.syntax;
	size_t size = gather(splitter, test);

	qsort(splitter->parts.at, splitter->parts.len, sizeof(size_t), by_index);
	for (size_t i = 0; i < splitter->parts.len; i++) {
		const struct unit *unit = &splitter->outline.units.at[splitter->parts.at[i]];
		struct fz_span text = unit->text;

		if (!text.len)
			continue;
		const char *comment = fz_comment_above(syntax, unit->start);
		if (splitter->parts.at[i] == test &&
		    size + (text.at - comment) <= (size_t)settings.split_over)
			text = (struct fz_span){ comment, text.at + text.len - comment };
		if (code.len && comment - syntax->text.at > 1 && comment[-2] == '\n')
			fz_buf_putc(&code, '\n');
		fz_buf_line(&code, text);
		if (is_left_empty(splitter, i))
			fz_buf_printf(&code, "%*s    pass\n", (int)strspn(text.at, " "), "");
	}
	add_call(&code, splitter, &splitter->outline.units.at[test]);
	return code;
}

static char *
name_of(struct fz_span name, struct fz_span text)
{
	FZ_PATTERN(label, "\\A\\s*[\\w.]+[( ]['\"](.+?)['\"]");
	FZ_PATTERN(first_line, "(\\S.*)");
	struct fz_match match;

	if (!name.len &&
	    (fz_matches(&label, text, &match) || fz_matches(&first_line, text, &match)))
		name = match.group[1];
	return fz_copy(name.at, fz_utf8_prefix(name.at, name.len, 80));
}

/* Takes the code. `test` is its place in the file. */
static void
give(struct output *out, struct fz_buf code, struct fz_span name, struct fz_span test)
{
	const char *start = test.at + strspn(test.at, " \t\n");
	char *title = name_of(name, test);

	out->line += count_lines(out->counted, start);
	out->counted = start;
	if (fits(code.len))
		out->take(&(struct snippet){ fz_buf_span(&code), title, out->line }, out->data);
	free(title);
	fz_buf_free(&code);
}

/* False if the file has nothing that looks like a test. */
static bool
split_by_outline(struct fz_span text, const struct fz_span *old, const struct fz_language *language,
                 struct output *out)
{
	struct splitter splitter = { .outline = outline_of(text, language) };
	bool any = false;

	splitter.has_main = language->preprocessor && fz_matches(&c_main, text, NULL);
	splitter.reached_from = fz_alloc(splitter.outline.units.len, sizeof(size_t));
	bool *chosen = choose_tests(&splitter, old);
	for (size_t i = 1; i < splitter.outline.units.len; i++) {
		const struct unit *unit = &splitter.outline.units.at[i];

		any |= could_be_test(&splitter.outline, unit);
		if (chosen[i])
			give(out, code_of(&splitter, i), unit->name, unit->text);
	}
	free(chosen);
	free(splitter.reached_from);
	free(splitter.parts.at);
	outline_free(&splitter.outline);
	return any;
}

/* What matches is dropped, so a lookahead keeps it. */
static void
split_by_regex(struct fz_span text, const struct fz_span *old, struct output *out)
{
	struct fz_span rest = text;
	size_t from = 0;

	for (bool more = true; more;) {
		struct fz_match cut;
		struct fz_buf code = { 0 };

		more = fz_search(settings.split, text.at, text.len, &from, &cut);
		struct fz_span piece = { rest.at,
			                 more ? (size_t)(FZ_MAX(cut.group[0].at, rest.at) - rest.at)
			                      : rest.len };
		if (!fz_is_blank(piece) && !is_old(old, text, piece)) {
			fz_buf_dedented(&code, piece);
			give(out, code, fz_span_of(NULL), piece);
		}
		rest = more ? fz_span_after(text, cut.group[0]) : rest;
	}
}

void
split_tests(struct fz_span text, const struct fz_span *old, const struct fz_language *language,
            snippet_taker *take, void *data)
{
	struct output out = { take, data, text.at, 1 };
	bool is_long = text.len > (size_t)FZ_MIN(settings.split_over, settings.max_bytes);

	if (settings.split)
		split_by_regex(text, old, &out);
	else if (!((is_long || old) && split_by_outline(text, old, language, &out)) &&
	         fits(text.len))
		take(&(struct snippet){ text, NULL, 1 }, data);
}
