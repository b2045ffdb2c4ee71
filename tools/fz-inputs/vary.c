/* Without a model: boundary values, and constants from the source, in place of a case's values. */
#include "inputs.h"

#include <ctype.h>
#include <math.h>

enum { MOST_REPEATS = 200, LONG_STRING = 1100 };

#define PICK(array) (array)[fz_below(&chance, FZ_COUNT(array))]

/* clang-format off */
/* A double holds each of these exactly, so they arrive in JavaScript as they are. */
static const char *const large_integers[] = {
	"255", "256", "65536", "2147483647", "2147483648", "-2147483649", "4294967296",
	"9007199254740991", "9007199254740992", "9223372036854775808", "-9223372036854775808",
	"18446744073709551616",
};
static const char *const python_integers[] = {
	"9007199254740993", "9223372036854775807", "-9223372036854775809",
};
static const char *const reals[] = {
	"NaN", "Infinity", "-Infinity", "0.0", "-0.0", "0.1", "0.5", "-0.5", "2.5", "1.005",
	"0.30000000000000004", "1e-7", "1e21", "5e-324", "1.7976931348623157e308",
};
/* As they stand between the quotes in JSON. */
static const char *const edges[] = { "", " ", "\\t", "\\n", "\\r\\n", "\\u0000", "\\ud800" };
static const char *const oddities[] = {
	"0", "-1", "007", "1e3", "1.5", "NaN", "null",
	"a b", "a,b", "\\\"", "'", "\\\\", "/", "..", "../",
	"%", "%s", "%00", "{0}", "$&", "*", "(", "&", "&amp;", "<script>", "__proto__", "constructor",
	"\\u00e9", "e\\u0301", "\\u00df", "\\u0130", "\\u00a0", "\\u00b2", "\\u0663",
	"\\u2028", "\\u202e", "\\ufeff", "\\udc00", "\\ud83d\\ude00",
};
/* clang-format on */

static struct fz_random chance;

static bool
one_in(size_t odds)
{
	return !fz_below(&chance, odds);
}

static double
nearby_number(const struct test *test, double old)
{
	double step = (double)fz_below(&chance, 3) - 1;

	if (test->numbers.len && one_in(2)) {
		double constant = test->numbers.at[fz_below(&chance, test->numbers.len)];

		constant *= one_in(8) ? -1 : one_in(8) ? 2 : 1;
		return one_in(3) ? constant : constant + step;
	}
	if (one_in(2))
		return one_in(2) ? step : (double)fz_below(&chance, one_in(2) ? 13 : 200);
	return one_in(4) ? -old : old + step;
}

static void
add_number(struct fz_buf *out, const struct test *test, const char *old)
{
	bool real = type_of(old) == REAL;
	double near = nearby_number(test, strtod(old, NULL)) + 0.0;
	bool python = test->lang && !strcmp(test->lang, "python");
	size_t start = out->len;

	if (real && (one_in(3) || !isfinite(near))) {
		fz_buf_puts(out, PICK(reals));
	} else if (real) {
		fz_buf_printf(out, "%.15g", near + (one_in(4) ? (one_in(2) ? 0.001 : -0.001) : 0));
		fz_buf_puts(out, strpbrk(out->data + start, ".e") ? "" : ".0");
	} else if (one_in(6) || !isfinite(near)) {
		fz_buf_puts(out,
		            python && one_in(4) ? PICK(python_integers) : PICK(large_integers));
	} else {
		fz_buf_printf(out, "%.0f", trunc(near) + 0.0);
	}
	if (!real && strchr(old, 'n'))
		fz_buf_putc(out, 'n');
}

static const char *
fragment(const struct test *test)
{
	if (test->strings.len && one_in(2))
		return test->strings.at[fz_below(&chance, test->strings.len)];
	return one_in(2) ? PICK(edges) : PICK(oddities);
}

static size_t
character_length(const char *at)
{
	return *at != '\\' ? 1 : at[1] == 'u' ? 6 : 2;
}

/* The start of a character of the text, or its end. */
static int
somewhere_in(const char *text)
{
	size_t goal = fz_below(&chance, strlen(text) + 1), at = 0;

	while (at < goal)
		at += character_length(text + at);
	return (int)at;
}

static void
add_in_other_case(struct fz_buf *out, const char *text)
{
	bool all = one_in(2);

	for (size_t len; *text; text += len) {
		len = character_length(text);
		if (isalpha((unsigned char)*text) && (all || one_in(3)))
			fz_buf_putc(out, (char)(*text ^ ' '));
		else
			fz_buf_add(out, text, len);
	}
}

static void
add_string(struct fz_buf *out, const struct test *test, const char *old)
{
	const char *base = one_in(2) ? old : fragment(test);
	int cut = somewhere_in(base);
	size_t kind = fz_below(&chance, 12);

	if (kind < 2) {
		fz_buf_puts(out, one_in(2) ? PICK(edges) : fragment(test));
	} else if (kind < 4) {
		add_in_other_case(out, base);
	} else if (kind < 6) {
		fz_buf_printf(out, "%s%s", one_in(2) ? PICK(edges) : fragment(test), base);
	} else if (kind < 8) {
		fz_buf_printf(out, "%s%s", base, fragment(test));
	} else if (kind ==
	           8) { /* as in <scr<script>ipt>, which survives the removal of its middle */
		fz_buf_printf(out, "%.*s%s%s", cut, base, one_in(2) ? base : fragment(test),
		              base + cut);
	} else if (kind == 9) {
		fz_buf_printf(out, "%.*s", cut, base);
	} else { /* as long as a number in the source, or just long */
		double count = one_in(4) ? LONG_STRING : fabs(nearby_number(test, 2));

		for (int i = (int)fmin(count, LONG_STRING); *base && i > 0; i--)
			fz_buf_add(out, base, character_length(base));
	}
}

static void add_variant(struct fz_buf *out, const struct test *test, const char *value);

static void
add_array(struct fz_buf *out, const struct test *test, const char *array)
{
	FZ_ARRAY(const char *) items = { 0 };

	for (const char *item = first_item(array); item; item = next_item(item))
		FZ_PUSH(items, item);

	size_t count = !items.len ? 0 : one_in(2) ? fz_below(&chance, 3) : 2 + fz_below(&chance, 6);
	fz_buf_putc(out, '[');
	/* Without the limit, nested arrays would grow exponentially. */
	for (size_t i = 0; i < count && out->len <= (size_t)given.max_size; i++) {
		const char *item = items.at[fz_below(&chance, items.len)];

		fz_buf_puts(out, i ? "," : "");
		if (one_in(3))
			fz_buf_add(out, item, length_of(item));
		else
			add_variant(out, test, item);
	}
	fz_buf_putc(out, ']');
	free(items.at);
}

/* The keys stay. About half of the values change, or two where there are many. */
static void
add_object(struct fz_buf *out, const struct test *test, const char *object)
{
	const char *copied = object, *value = NULL;
	size_t count = 0;

	for (const char *key = first_item(object); key; key = next_item(next_item(key)))
		count++;
	for (size_t i = 0, certain = fz_below(&chance, count); i < count; i++) {
		value = next_item(i ? next_item(value) : first_item(object));
		if (i != certain && !one_in(count))
			continue;
		fz_buf_add(out, copied, value - copied);
		add_variant(out, test, value);
		copied = value + length_of(value);
	}
	fz_buf_add(out, copied, object + length_of(object) - copied);
}

/* Each value keeps its type, since a test that is given the wrong one has found no bug. */
static void
add_variant(struct fz_buf *out, const struct test *test, const char *value)
{
	enum type type = type_of(value);
	char *old = fz_copy(value, length_of(value) - (type == STRING));

	if (type == OBJECT) {
		add_object(out, test, value);
	} else if (type == ARRAY) {
		add_array(out, test, value);
	} else if (type == STRING) {
		fz_buf_putc(out, '"');
		add_string(out, test, old + 1);
		fz_buf_putc(out, '"');
	} else if (type == NONE || type == BOOLEAN) {
		fz_buf_puts(out, type == NONE ? "null" : *old == 't' ? "false" : "true");
	} else {
		add_number(out, test, old);
	}
	free(old);
}

/* False once the test has enough, or seems to have no other inputs. */
static bool
vary_once(struct test *test)
{
	static struct fz_buf variant, input;

	for (size_t i = 0; i < test->examples; i++)
		if (write_case(test, test->seeds.at[i], "\"A plain input.\""))
			return true;
	for (int i = 0; test->made < test->wanted && i < MOST_REPEATS; i++) {
		/* The examples keep their share, however many odd cases have been saved. */
		size_t range = test->examples && one_in(2) ? test->examples : test->seeds.len;

		fz_buf_cut(&variant, 0);
		add_variant(&variant, test, test->seeds.at[fz_below(&chance, range)]);
		/* Read again, so that equal inputs are spelled alike. */
		if (read_value(&input, variant.data, variant.len) &&
		    write_case(test, input.data, "\"Boundary values and constants.\""))
			return true;
	}
	return false;
}

void
vary_inputs(test_list *tests)
{
	struct test *end = tests->at + tests->len;

	chance.state = given.seed;
	for (struct test *test = tests->at; test < end; test++) {
		find_constants(test);
		if (test->seeds.len)
			continue;
		fz_notice("%s: the keys of its input are unknown; give it params, or save one case",
		          test->id);
		test->wanted = 0;
	}
	for (size_t before = SIZE_MAX; cases_written != before;) {
		before = cases_written;
		for (struct test *test = tests->at; test < end && fz_now() < given.deadline; test++)
			if (!vary_once(test))
				test->wanted = 0;
	}
}
