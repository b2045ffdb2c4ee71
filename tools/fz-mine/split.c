/* Cuts a file into tests, each with the parts of the file that it needs. */
#include "outline.h"

FZ_PATTERN(c_main, "\\bmain\\s*\\(");

static struct source {
	struct fz_span text;
	const struct fz_span *old;
	test_taker *take;
	const void *data;
	const char *counted; /* lines are counted up to here */
	size_t line;
} file;

static fz_indexes parts; /* the units of the test at hand */

/* Text that was there before has mostly moved as far as its neighbour did, which saves a search. */
static bool
is_old(struct fz_span text)
{
	static ptrdiff_t moved;
	const struct fz_span *old = file.old;
	ptrdiff_t place = text.at - file.text.at, guess = place - moved;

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
gather(size_t test)
{
	size_t size = units.at[test].text.len + 1;

	parts.len = 0;
	FZ_PUSH(parts, test);
	units.at[test].reached = true;
	for (size_t i = 0; i < parts.len; i++) {
		const fz_indexes *needs = &units.at[parts.at[i]].needs;

		for (size_t j = 0; j < needs->len && size <= (size_t)settings.max_bytes; j++) {
			struct unit *needed = &units.at[needs->at[j]];

			if (needed->reached)
				continue;
			needed->reached = true;
			FZ_PUSH(parts, needs->at[j]);
			size += needed->text.len + 1;
		}
	}
	for (size_t i = 0; i < parts.len; i++)
		units.at[parts.at[i]].reached = false;
	return size;
}

static bool
could_be_test(const struct unit *unit)
{
	return unit->role == STATEMENT && (!unit->name.len || syntax.language->line_based ||
	                                   memchr(unit->text.at, '{', unit->text.len));
}

/* As a main function that does little but call one test after another. */
static bool
is_driver(const struct unit *unit)
{
	size_t own = 0, own_bytes = 0;

	for (size_t i = 0; i < unit->needs.len; i++) {
		const struct unit *needed = &units.at[unit->needs.at[i]];

		if (needed->users == 1 && needed->name.len && could_be_test(needed)) {
			own++;
			own_bytes += needed->text.len;
		}
	}
	return own >= 3 && own_bytes > 2 * unit->text.len;
}

/* From the end, since tests follow their helpers, which then need no snippet of their own. */
static void
choose_tests(void)
{
	for (size_t i = units.len - 1; i > 0; i--) {
		struct unit *unit = &units.at[i];

		if (unit->covered || !could_be_test(unit) || is_old(unit->text))
			continue;
		size_t size = gather(i);
		if ((size > (size_t)settings.split_over && is_driver(unit)) || !fits(size))
			continue;
		for (size_t j = 0; j < parts.len; j++) {
			units.at[parts.at[j]].covered = true;
			units.at[parts.at[j]].chosen = parts.at[j] == i;
		}
	}
}

static int
by_index(const void *a, const void *b)
{
	return (*(const size_t *)a > *(const size_t *)b) -
	       (*(const size_t *)a < *(const size_t *)b);
}

/* A test function is of no use to a target that runs programs unless something calls it. */
static void
add_call(struct fz_buf *code, const struct unit *test, bool has_main)
{
	FZ_PATTERN(c_function, "\\A[\\w\\s*]*?\\b(\\w+) ?\\((?:void)?\\)\\s*\\{");
	FZ_PATTERN(function, "\\A(?:def|function) (\\w+)\\(\\)");
	struct fz_match match;

	if (has_main && fz_matches(&c_function, test->text, &match) &&
	    !fz_matches(&c_main, fz_buf_span(code), NULL)) {
		if (!units.at[test->needs.at[0]].text.len) /* nothing is around it */
			fz_buf_printf(code, "\nint main(void)\n{\n\t%.*s();\n\treturn 0;\n}\n",
			              (int)match.group[1].len, match.group[1].at);
	} else if (syntax.language->line_based && fz_matches(&function, test->text, &match)) {
		fz_buf_printf(code, "\n%.*s()\n", (int)match.group[1].len, match.group[1].at);
	}
}

static struct fz_buf
code_of(size_t test, bool has_main)
{
	struct fz_buf code = { 0 };
	size_t size = gather(test);

	FZ_SORT(parts, by_index);
	for (size_t i = 0; i < parts.len; i++) {
		const struct unit *unit = &units.at[parts.at[i]];
		struct fz_span text = unit->text;

		if (!text.len)
			continue;
		const char *comment = fz_comment_above(&syntax, unit->start);
		if (parts.at[i] == test &&
		    size + (text.at - comment) <= (size_t)settings.split_over)
			text = (struct fz_span){ comment, text.at + text.len - comment };
		if (code.len && comment - file.text.at > 1 && comment[-2] == '\n')
			fz_buf_putc(&code, '\n');
		fz_buf_line(&code, text);
		/* Python does not allow a class with no members. */
		if (fz_is_offside(syntax.language) && unit->role == FRAME &&
		    (i + 1 == parts.len || units.at[parts.at[i + 1]].head != parts.at[i]))
			fz_buf_printf(&code, "%*s    pass\n", (int)strspn(text.at, " "), "");
	}
	add_call(&code, &units.at[test], has_main);
	return code;
}

/* Takes the code. `test` is its place in the file. */
static void
give(struct fz_buf code, struct fz_span name, struct fz_span test)
{
	FZ_PATTERN(label, "\\A\\s*[\\w.]+[( ]['\"](.+?)['\"]");
	FZ_PATTERN(first_line, "(\\S.*)");
	const char *start = test.at + strspn(test.at, " \t\n");
	struct fz_match match;

	if (!name.len &&
	    (fz_matches(&label, test, &match) || fz_matches(&first_line, test, &match)))
		name = match.group[1];
	char *title = fz_copy(name.at, fz_utf8_prefix(name.at, name.len, 80));

	file.line += count_lines(file.counted, start);
	file.counted = start;
	if (fits(code.len))
		file.take(fz_buf_span(&code), title, file.line, file.data);
	free(title);
	fz_buf_free(&code);
}

/* False if the file has nothing that looks like a test. */
static bool
split_by_outline(const struct fz_language *language)
{
	bool has_main = language->preprocessor && fz_matches(&c_main, file.text, NULL), any = false;

	outline(file.text, language);
	choose_tests();
	for (size_t i = 1; i < units.len; i++) {
		any |= could_be_test(&units.at[i]);
		if (units.at[i].chosen)
			give(code_of(i, has_main), units.at[i].name, units.at[i].text);
	}
	return any;
}

/* What matches is dropped, so a lookahead keeps it. */
static void
split_by_regex(void)
{
	const char *start = file.text.at;

	for (size_t from = 0; start;) {
		struct fz_match cut;
		struct fz_buf code = { 0 };
		bool more = fz_search(settings.split, file.text.at, file.text.len, &from, &cut);
		const char *end =
			more ? FZ_MAX(cut.group[0].at, start) : file.text.at + file.text.len;
		struct fz_span piece = { start, end - start };

		if (!fz_is_blank(piece) && !is_old(piece)) {
			fz_buf_dedented(&code, piece);
			give(code, fz_span_of(NULL), piece);
		}
		start = more ? cut.group[0].at + cut.group[0].len : NULL;
	}
}

void
split_tests(struct fz_span text, const struct fz_span *old, const struct fz_language *language,
            test_taker *take, const void *data)
{
	bool is_long = text.len > (size_t)FZ_MIN(settings.split_over, settings.max_bytes);

	file = (struct source){ text, old, take, data, text.at, 1 };
	if (settings.split)
		split_by_regex();
	else if (!((is_long || old) && split_by_outline(language)) && fits(text.len))
		take(text, NULL, 1, data);
}
