/* Each operator can make the change that it is named for, and keeps the brackets balanced. */
#include "../../../tools/fz-gen/splice/splice.h"
#include "../check.h"

enum { TRIES = 4000 };

/* The results are without white space. No operator may ever lose the part that it `keeps`. */
static const struct example {
	const char *name, *host, *donor, *result, *keeps;
} examples[] = {
	{ "replace-value", "return 1;", "x = g(2) + 3;", "returng(2)+3;", "return" },
	{ "wrap-value", "return 1;", "x = g(2);", "returng(1);", "1" },
	{ "replace-run", "f(1, 2);", "g(3 << 4, 5);", "f(3<<4,2);", "" },
	{ "add-run", "int x;", "int const y;", "intconstx;", "int" },
	{ "replace-token", "x = 1 + 2;", "y = 3 % 4;", "x=1%2;", ";" },
	{ "replace-name", "int a, b; a = b;", "", "inta,b;b=b;", "int" },
	{ "change-number", "return 5;", "", "return2147483647;", "return" },
	{ "change-string", "f(\"a b\");", "g(\"c\");", "f(\"ac\");", "f(\"" },
	{ "add-statement", "f();", "if (1) { g(); }", "f();if(1){g();}", "f();" },
	{ "replace-statement", "f(); h();", "while (1) g();", "f();while(1)g();", "" },
	{ "wrap-statement", "f();", "if (1) { g(); }", "if(1){f();}", "f();" },
	{ "replace-item", "f(1, 2);", "g(3 + 4, 5);", "f(1,3+4);", "f(" },
	{ "add-item", "f(1, 2);", "g(3 + 4, 5);", "f(1,3+4,2);", "f(1" },
	{ "add-suffix", "return x;", "y.z;", "returnx.z;", "returnx" },
	{ "replace-suffix", "x[1];", "y.z;", "x.z;", "x" },
	{ "remove-part", "f(1, 2);", "", "f(1);", "" },
	{ "repeat-part", "f(1);", "", "f(1,1,1);", "1" },
	{ "nest", "return f(1);", "", "returnf(f(1));", "1" },
	{ "fuse", "f(1);", "g(2);", "g(2);f(2);", "" },
	{ "move-value", "x = y;", "", "x=auto(y);", "y" },
	{ "move-statements", "void f() { a(); b(); }", "", "voidf(){[&]{a();b();}();}", "a();" },
	{ "move-declarations", "int a; int b;", "", "inta;namespace{intb;}", "inta;" },
	{ "use-name", "void f(int a) { g(a); }", "", "voidf(inta){throwa;g(a);}", "g(a);" },
	{ "swap-word", "int a; int b;", "", "boola;boolb;", "b;" },
	{ "add-byte", "ab", "", "axb", "a" },
	{ "replace-byte", "ab", "", "ax", "" },
	{ "flip-bit", "ab", "", "aB", "" },
	{ "remove-bytes", "abcd", "", "ad", "" },
	{ "repeat-bytes", "abcd", "", "abcbcd", "ab" },
	{ "copy-bytes", "abcd", "wxyz", "axyd", "" },
	{ "change-field", "abcd", "",
	  "a\x7f\xff"
	  "d",
	  "" },
};

static struct fz_random dice = { 1 };

/* Each has a topic of its own, by which the pool gives it back. */
static struct parent *
parent_of(const char *code, const char *lang)
{
	struct fz_record *record = fz_record_new();

	fz_set_text(record, "code", code);
	fz_set_text(record, "topic", code);
	fz_set_text(record, "lang", lang);
	fz_ensure_id(record);
	add_parent(record, false, &dice);
	fz_record_free(record);
	return choose_host(topic_count() - 1, &dice);
}

static void
check_balance(const struct fz_syntax *text)
{
	for (size_t i = 0; i < text->tokens.len; i++)
		CHECK(!fz_is(fz_at(text, i), "( ) [ ] { }") || fz_at(text, i)->partner != i);
}

static void
check_example(const struct mutator *one, const struct example *example)
{
	static struct draft draft = { .random = &dice, .max_size = 200 };
	bool made = false;

	draft.host = parent_of(example->host, one->material == BY_RULE ? "c++" : "c");
	if (*example->donor)
		parent_of(example->donor, "c");
	for (int i = 0; i < TRIES; i++) {
		draft.donor_count = draft.arena_used = 0;
		copy_syntax(&draft.text, &draft.host->text);
		fz_buf_cut(&draft.code, 0);
		fz_buf_puts(&draft.code, example->host);
		if (!one->apply(&draft))
			continue;
		if (one->material != ON_BYTES) {
			check_balance(&draft.text);
			render(&draft);
			fz_buf_replace(&draft.code, " ", "");
			fz_buf_replace(&draft.code, "\n", "");
		}
		if (!memmem(draft.code.data, draft.code.len, example->keeps,
		            strlen(example->keeps)))
			fz_die("%s lost %s: %s", one->name, example->keeps, draft.code.data);
		made |= draft.code.len == strlen(example->result) &&
		        !strcmp(draft.code.data, example->result);
	}
	if (!made)
		fz_warn("%s never made %s", one->name, example->result);
	free_pool();
}

int
main(void)
{
	CHECK(FZ_COUNT(examples) == operator_count);
	for (size_t i = 0; i < operator_count; i++) {
		CHECK(!strcmp(operators[i].name, examples[i].name));
		check_example(&operators[i], &examples[i]);
	}
	return fz_finish();
}
