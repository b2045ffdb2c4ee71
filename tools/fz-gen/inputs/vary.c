/* Without a model: boundary values, and constants from the source, in place of a case's values. */
#include "inputs.h"

#include "text/text.h"

#include <ctype.h>
#include <math.h>

enum { MOST_REPEATS = 200, LONGEST_CONSTANT = 80, LONG_STRING = 1100 };

#define PICK(array) (array)[fz_below(&chance, FZ_COUNT(array))]

/* A double holds each of these exactly, so they arrive in JavaScript as they are. */
static const char *const large_integers[] = {
	"255",
	"256",
	"65536",
	"2147483647",
	"2147483648",
	"-2147483649",
	"4294967296",
	"9007199254740991",
	"9007199254740992",
	"9223372036854775808",
	"-9223372036854775808",
	"18446744073709551616",
};
static const char *const python_integers[] = { "9007199254740993", "9223372036854775807",
	                                       "-9223372036854775809" };
static const char *const reals[] = {
	"NaN",
	"Infinity",
	"-Infinity",
	"0.0",
	"-0.0",
	"0.1",
	"0.5",
	"-0.5",
	"2.5",
	"1.005",
	"0.30000000000000004",
	"1e-7",
	"1e21",
	"5e-324",
	"1.7976931348623157e308",
};
/* As they stand between the quotes in JSON. */
static const char *const edges[] = { "", " ", "\\t", "\\n", "\\r\\n", "\\u0000", "\\ud800" };
static const char *const oddities[] = {
	"0",        "-1",        "007",
	"1e3",      "1.5",       "NaN",
	"null",     "a b",       "a,b",
	"\\\"",     "'",         "\\\\",
	"/",        "..",        "../",
	"%",        "%s",        "%00",
	"{0}",      "$&",        "*",
	"(",        "&",         "&amp;",
	"<script>", "__proto__", "constructor",
	"\\u00e9",  "e\\u0301",  "\\u00df",
	"\\u0130",  "\\u00a0",   "\\u00b2",
	"\\u0663",  "\\u2028",   "\\u202e",
	"\\ufeff",  "\\udc00",   "\\ud83d\\ude00",
};

struct constants {
	FZ_ARRAY(double) numbers;
	fz_strings strings; /* as between the quotes in JSON */
};

static struct fz_random chance;

static bool
one_in(size_t odds)
{
	return !fz_below(&chance, odds);
}

static void
add_constant(struct constants *found, const char *token, size_t len, enum fz_token_kind kind)
{
	struct value value = { 0 };
	struct fz_buf digits = { 0 };

	if (kind == FZ_NUMBER) {
		fz_buf_add(&digits, token, len);
		fz_buf_replace(&digits, "_", "");
		FZ_PUSH(found->numbers, fmin(strtod(digits.data, NULL), 0x1p1023));
	} else if (kind == FZ_QUOTED && len > 2 && read_value(&value, token, len) == len) {
		FZ_PUSH(found->strings, fz_copy(value.text.data + 1, value.text.len - 2));
	}
	fz_buf_free(&digits);
	value_free(&value);
}

/* Those of the marker, and the input's own keys, say nothing about the code. */
static bool
is_scaffolding(const char *source, const struct fz_token *token)
{
	const char *line = memrchr(source, '\n', token->start);
	size_t len = token->start - (line ? (size_t)(++line - source) : 0);

	line = line ? line : source;
	return memmem(line, len, "mark.llm_fuzz", 13) || memmem(line, len, "fuzzTest(", 9) ||
	       (len >= 6 && !memcmp(line + len - 6, "input[", 6));
}

static struct constants
constants_of(const struct test *test)
{
	struct constants found = { 0 };
	fz_tokens tokens = { 0 };

	fz_tokenize(&tokens, test->source, strlen(test->source),
	            fz_language(fz_get(test->record, "lang")));
	for (const struct fz_token *token = tokens.at; token < tokens.at + tokens.len; token++)
		if ((token->kind == FZ_NUMBER || token->kind == FZ_QUOTED) &&
		    token->end - token->start <= LONGEST_CONSTANT &&
		    !is_scaffolding(test->source, token))
			add_constant(&found, test->source + token->start, token->end - token->start,
			             token->kind);
	free(tokens.at);
	return found;
}

/* What is being varied. */
struct change {
	const struct test *test;
	const struct constants *constants;
	const struct value *value;
	size_t node;
	size_t most; /* bytes; nested arrays would otherwise grow exponentially */
};

static double
nearby_number(const struct change *change, double old)
{
	const struct constants *found = change->constants;
	double step = (double)fz_below(&chance, 3) - 1;

	if (found->numbers.len && one_in(2)) {
		double constant = found->numbers.at[fz_below(&chance, found->numbers.len)];

		constant *= one_in(8) ? -1 : one_in(8) ? 2 : 1;
		return one_in(3) ? constant : constant + step;
	}
	if (one_in(2))
		return one_in(2) ? step : (double)fz_below(&chance, one_in(2) ? 13 : 200);
	return one_in(4) ? -old : old + step;
}

static void
add_number(struct fz_buf *out, const struct change *change, const char *old, enum kind kind)
{
	double near = nearby_number(change, strtod(old, NULL)) + 0.0;
	size_t start = out->len;

	if (kind == REAL && (one_in(3) || !isfinite(near))) {
		fz_buf_puts(out, PICK(reals));
	} else if (kind == REAL) {
		fz_buf_printf(out, "%.15g", near + (one_in(4) ? (one_in(2) ? 0.001 : -0.001) : 0));
		fz_buf_puts(out, strpbrk(out->data + start, ".e") ? "" : ".0");
	} else if (one_in(6) || !isfinite(near)) {
		fz_buf_puts(out, change->test->python && one_in(4) ? PICK(python_integers)
		                                                   : PICK(large_integers));
	} else {
		fz_buf_printf(out, "%.0f", trunc(near) + 0.0);
	}
	if (kind == INTEGER && strchr(old, 'n'))
		fz_buf_putc(out, 'n');
}

static const char *
fragment(const struct change *change)
{
	const fz_strings *found = &change->constants->strings;

	if (found->len && one_in(2))
		return found->at[fz_below(&chance, found->len)];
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
add_string(struct fz_buf *out, const struct change *change, const char *old)
{
	const char *base = one_in(2) ? old : fragment(change);
	int cut = somewhere_in(base);

	switch (fz_below(&chance, 12)) {
	case 0:
	case 1:
		fz_buf_puts(out, one_in(2) ? PICK(edges) : fragment(change));
		break;
	case 2:
	case 3:
		add_in_other_case(out, base);
		break;
	case 4:
	case 5:
		fz_buf_printf(out, "%s%s", one_in(2) ? PICK(edges) : fragment(change), base);
		break;
	case 6:
	case 7:
		fz_buf_printf(out, "%s%s", base, fragment(change));
		break;
	case 8: /* as in <scr<script>ipt>, which survives the removal of its middle */
		fz_buf_printf(out, "%.*s%s%s", cut, base, one_in(2) ? base : fragment(change),
		              base + cut);
		break;
	case 9:
		fz_buf_printf(out, "%.*s", cut, base);
		break;
	default: { /* as long as a number in the source, or just long */
		double count = one_in(4) ? LONG_STRING : fabs(nearby_number(change, 2));
		size_t len = *base ? character_length(base) : 0;

		for (int i = (int)fmin(count, LONG_STRING); i > 0; i--)
			fz_buf_add(out, base, len);
	}
	}
}

static void add_variant(struct fz_buf *out, const struct change *change);

static void
add_array(struct fz_buf *out, const struct change *change)
{
	const struct node *nodes = change->value->nodes.at;
	FZ_ARRAY(size_t) items = { 0 };

	for (size_t i = change->node + 1; i < nodes[change->node].next; i = nodes[i].next)
		FZ_PUSH(items, i);

	size_t count = !items.len ? 0 : one_in(2) ? fz_below(&chance, 3) : 2 + fz_below(&chance, 6);
	fz_buf_putc(out, '[');
	for (size_t i = 0; i < count && out->len <= change->most; i++) {
		struct change item = *change;

		item.node = items.at[fz_below(&chance, items.len)];
		fz_buf_puts(out, i ? "," : "");
		if (one_in(3))
			fz_buf_add(out, change->value->text.data + nodes[item.node].start,
			           nodes[item.node].end - nodes[item.node].start);
		else
			add_variant(out, &item);
	}
	fz_buf_putc(out, ']');
	free(items.at);
}

/* The keys stay. About half of the values change, or two where there are many. */
static void
add_object(struct fz_buf *out, const struct change *change)
{
	const struct node *nodes = change->value->nodes.at;
	struct change inner = *change;
	size_t count = 0;

	for (size_t i = change->node + 1; i < nodes[change->node].next; i = nodes[i].next)
		count++;

	size_t certain = fz_below(&chance, count);
	fz_buf_putc(out, '{');
	inner.node++;
	for (size_t i = 0; i < count; i++, inner.node = nodes[inner.node].next) {
		const struct node *node = &nodes[inner.node];
		bool varied = i == certain || one_in(count);

		fz_buf_puts(out, i ? "," : "");
		fz_buf_add(out, change->value->text.data + node->key,
		           (varied ? node->start : node->end) - node->key);
		if (varied)
			add_variant(out, &inner);
	}
	fz_buf_putc(out, '}');
}

/* Each value keeps its type, since a test that is given the wrong one has found no bug. */
static void
add_variant(struct fz_buf *out, const struct change *change)
{
	enum kind kind = change->value->nodes.at[change->node].kind;
	char *old = text_of(change->value, change->node);

	if (kind == OBJECT) {
		add_object(out, change);
	} else if (kind == ARRAY) {
		add_array(out, change);
	} else if (kind == STRING) {
		old[strlen(old) - 1] = '\0';
		fz_buf_putc(out, '"');
		add_string(out, change, old + 1);
		fz_buf_putc(out, '"');
	} else if (kind == INTEGER || kind == REAL) {
		add_number(out, change, old, kind);
	} else {
		fz_buf_puts(out, kind == NONE ? "null" : *old == 't' ? "false" : "true");
	}
	free(old);
}

/* False once the test has enough, or seems to have no other inputs. */
static bool
vary_once(const struct plan *plan, struct test *test, const struct constants *constants)
{
	struct value seed = { 0 };
	struct fz_buf input = { 0 };
	bool written = false;

	for (size_t i = 0; !written && i < test->examples; i++)
		written = emit_case(plan, test, test->seeds.at[i], "\"A plain input.\"");
	for (int i = 0; !written && test->made < test->wanted && i < MOST_REPEATS; i++) {
		/* The examples keep their share, however many odd cases have been saved. */
		size_t range = test->examples && one_in(2) ? test->examples : test->seeds.len;
		const char *text = test->seeds.at[fz_below(&chance, range)];

		read_value(&seed, text, strlen(text));
		fz_buf_cut(&input, 0);
		add_variant(&input, &(struct change){ test, constants, &seed, 0, plan->max_size });
		/* Read again, so that equal inputs are spelled alike. */
		written =
			read_value(&seed, input.data, input.len) &&
			emit_case(plan, test, seed.text.data, "\"Boundary values and constants.\"");
	}
	value_free(&seed);
	fz_buf_free(&input);
	return written;
}

void
vary_inputs(const struct plan *plan, test_list *tests)
{
	struct constants *constants = fz_alloc(tests->len, sizeof *constants);
	bool going = true;

	chance.state = plan->seed;
	for (size_t i = 0; i < tests->len; i++) {
		constants[i] = constants_of(&tests->at[i]);
		if (tests->at[i].seeds.len)
			continue;
		fz_notice("%s: the keys of its input are unknown; give it params, or save one case",
		          tests->at[i].id);
		tests->at[i].wanted = 0;
	}
	while (going) {
		going = false;
		for (size_t i = 0; i < tests->len && wants_more(plan, 0); i++) {
			if (vary_once(plan, &tests->at[i], &constants[i]))
				going = true;
			else
				tests->at[i].wanted = 0;
		}
	}
	for (size_t i = 0; i < tests->len; i++) {
		free(constants[i].numbers.at);
		fz_strings_free(&constants[i].strings);
	}
	free(constants);
}
