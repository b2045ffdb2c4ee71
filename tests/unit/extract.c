/* Code comes out of reports and replies whole, however it was wrapped, and any bytes are safe. */
#include "syntax/extract.h"

#include "check.h"
#include "core/pattern.h"

#define PICK(array) (array)[fz_below(&dice, FZ_COUNT(array))]

static struct fz_random dice = { 20261225 };

static void
expect(const char *text, const struct fz_buf *got, const char *wanted)
{
	if (strcmp(fz_buf_text(got), wanted) != 0)
		fz_die("from:\n%s\nexpected:\n%s\nbut got:\n%s", text, wanted, fz_buf_text(got));
}

static void
report(const char *lang, const char *text, const char *wanted)
{
	struct fz_buf code = { 0 };
	bool any = fz_report_code(&code, text, strlen(text), fz_language(lang));

	expect(text, &code, wanted);
	CHECK(any == (*wanted != '\0'));
	fz_buf_free(&code);
}

static void
reply(const char *lang, bool cut_off, const char *text, const char *wanted)
{
	struct fz_buf code = { 0 };
	bool any = fz_reply_code(&code, text, strlen(text), fz_language(lang), cut_off);

	expect(text, &code, wanted);
	CHECK(any == (*wanted != '\0'));
	fz_buf_free(&code);
}

static void
reports(void)
{
	report(NULL, "It crashes when I start it.\n\nPlease have a look.", "");
	report(NULL, "All callers\nnow go through the counter (a/b);\nthat is safe.", "");
	report(NULL, "```\nb=[*0..9]\n```\nASAN:\n```\n==1==ERROR: x\nrax = 0x0\n```",
	       "b=[*0..9]\n");
	report(NULL, "```\nmruby 3.1.0 (2022-05-12)\n```", "");
	report(NULL, "<!-- like this:\n```c\nint x;\n```\n-->", "");
	report(NULL, "Run: ```c\nint x;\nint y;```\nThen it fails.", "int x;\nint y;\n");
	report(NULL, "<pre><code>if (a &lt; b &amp;&amp; c) f();\n</code></pre>",
	       "if (a < b && c) f();\n");
	report(NULL, "```c\nint x;\n```\n```python\nx = 1\n```\n```\nint y;\n```",
	       "int x;\n\nint y;\n");
	report("py", "```c\nint x;\n```\n```python\nx = 1\n```", "x = 1\n");
	report("c", "```cpp\nint x;\n```\n> ```\n> int x;\n> ```", "int x;\n");
	report(NULL, "```diff\n-int x;\n+int y;\n```\n```json\n{}\n```", "");
	report(NULL,
	       "```\nPython 3.11\n>>> def f():\n...     1/0\n...\n>>> f()\nTraceback (most recent "
	       "call last):\n  File \"<stdin>\", line 1\nZeroDivisionError: x\n```",
	       "def f():\n    1/0\n\nf()\n");
	report(NULL, "```\nirb(main):001:0> a = [1]\n=> [1]\nirb(main):002:0> a * -1\n```",
	       "a = [1]\na * -1\n");
	report(NULL, "```\n$ node\n> x = 1\n1\n> x.y.z\nUncaught TypeError: no\n```",
	       "x = 1\nx.y.z\n");
	report(NULL, "```py\ndef f():\n    '''\n>>> f()\n    '''\n```",
	       "def f():\n    '''\n>>> f()\n    '''\n");
	report(NULL, "```console\n$ mruby -e 'p 1 << 64'\n0\n```", "p 1 << 64\n");
	report(NULL, "```sh\necho 'int a[-1];' | tcc -\n```", "int a[-1];\n");
	report(NULL, "```sh\ncat >a.c <<'EOF'\nint a;\nEOF\ntcc a.c\n```", "int a;\n");
	report(NULL, "```sh\n./configure && make\n```", "");
	report(NULL,
	       "This fails at -O2:\n\nint\nf(void)\n{\n  int a;\n\n    return a;\n}\n\nIt worked before.",
	       "int\nf(void)\n{\n  int a;\n\n    return a;\n}\n");
}

static void
replies(void)
{
	reply("c", false, "I'm sorry, but I can't help with that.", "");
	reply("c", false, "I cannot write code that crashes.\n\nHowever, I can explain f().", "");
	reply("c", false, "", "");
	reply("c", true, "<think>Maybe\n```c\nint x;\n```", "");
	reply("c", false, "```c\nint no;\n```</think>\n```c\nint x;\n```", "int x;\n");
	reply("c", false, "```c\nint x;\n```\nRun:\n```sh\ntcc -run a-long-name.c\n```",
	      "int x;\n");
	reply("c", false, "```python\nprint(1)\n```", "");
	reply("c", false, "int x;\n```\nThat is all.\n```c\nint other;\n```", "int x;\n");
	reply("c", true, "```c\nint f() {\n\tg(1);\n\tif (a) { h(2,\n3,\n4",
	      "int f() {\n\tg(1);\n}\n");
	reply("c", true, "```c\nint x;\nint y;\n```\nThis progr", "int x;\nint y;\n");
	reply("c", true, "```c\nint ma", "");
	reply("py", true, "```python\nx = 1\nif x:\n    pri", "x = 1\n");
	reply("rb", true, "```ruby\nx = 1\ndef f\n  x\n  y", "x = 1\n");
	reply("rb", true, "```ruby\ndef f\n  x\nend\nf(", "def f\n  x\nend\n");
}

static void
add_program(struct fz_buf *code)
{
	static const char *const parts[] = {
		"#include <stdio.h>\n",
		"int a[2] = { 1, 2 };\n",
		"char *s = \"<b>*x*</b> &lt; `q`\";\n",
		"static int\nf(int x)\n{\n\tx >>= 1;\n\n\treturn x;\n}\n",
		"struct s {\n    int b : 3;\n};\n",
	};

	fz_buf_puts(code, "int first;\n");
	for (size_t n = fz_below(&dice, 6); n--;)
		fz_buf_printf(code, "%s%s", fz_below(&dice, 2) ? "\n" : "", PICK(parts));
	fz_buf_puts(code, "int last;\n");
}

static void
wrapped_programs_come_back(void)
{
	static const struct {
		const char *before, *margin, *after;
		bool by_models;
	} wraps[] = {
		{ "```c\n", "", "```\n", true },
		{ "```\n", "", "```\n", true },
		{ "~~~~ C\n", "", "~~~~\n", true },
		{ "1. Save this:\n   ```c\n", "   ", "   ```\n", true },
		{ "", "", "", true },
		{ "", "    ", "", true },
		{ "> ```c\n", "> ", "> ```\n", false },
		{ "<details><summary>Code</summary>\n```c\n", "", "```\n</details>\n", false },
		{ "```console\n$ cat a.c\n", "", "$ tcc a.c\nSegmentation fault\n```\n", false },
		{ "me@box:~/t$ cat a.c\n", "", "me@box:~/t$ tcc a.c\n", false },
		{ "```\n", "", "a.c:3:1: internal compiler error: in f\n    3 | int b;\n```\n",
		  false },
		{ "```c\n", "", "```\n```\n==7==ERROR: AddressSanitizer\n    #0 0x1 in f()\n```\n",
		  false },
	};
	static const char *const prose[] = { "", "Here is the program:\n", "Thanks!\n",
		                             "It fails in `f`, as I said.\n" };

	for (int round = 0; round < 2000; round++) {
		size_t wrap = fz_below(&dice, FZ_COUNT(wraps));
		struct fz_buf code = { 0 }, text = { 0 };

		add_program(&code);
		fz_buf_printf(&text, "%s\n%s", PICK(prose), wraps[wrap].before);
		for (struct fz_span rest = fz_buf_span(&code), line; fz_take_line(&rest, &line);)
			fz_buf_printf(&text, "%s%.*s\n", wraps[wrap].margin, (int)line.len,
			              line.at);
		fz_buf_printf(&text, "%s\n%s", wraps[wrap].after, PICK(prose));
		if (fz_below(&dice, 2))
			fz_buf_replace(&text, "\n", "\r\n");
		report(fz_below(&dice, 2) ? "c" : NULL, text.data, code.data);
		if (wraps[wrap].by_models)
			reply("c", false, text.data, code.data);
		fz_buf_free(&code);
		fz_buf_free(&text);
	}
}

static void
check_shape(const struct fz_buf *code, bool any)
{
	CHECK(any == (code->len > 0));
	CHECK(!any ||
	      (code->data[code->len - 1] == '\n' && strcspn(code->data, "\r") == code->len));
}

static void
any_bytes_are_safe(void)
{
	static const char *const bits[] = {
		"```",   "```c",  "~~~",       "\n",    "\n",      "\n",       "\r",
		"    ",  "\t",    "> ",        ">>> ",  "... ",    "$ ",       "cat a",
		" <<E",  "E",     "<details>", "<pre>", "<think>", "</think>", "{",
		"}",     "(",     "[",         ";",     ":",       "'",        " -e '",
		"x = 1", "It is", "\xff",      "\xc3",  "==1==",   "- ",       "def f",
	};
	static const char *const languages[] = { NULL, "c", "python", "ruby" };

	for (int round = 0; round < 10000; round++) {
		const struct fz_language *language = fz_language(PICK(languages));
		struct fz_buf text = { 0 }, code = { 0 };

		for (size_t n = fz_below(&dice, 30); n--;)
			fz_buf_puts(&text, PICK(bits));
		fz_buf_add(&text, "", fz_below(&dice, 2));
		check_shape(&code, fz_report_code(&code, text.data, text.len, language));
		fz_buf_free(&code);
		check_shape(&code, fz_reply_code(&code, text.data, text.len, language, round % 2));
		fz_buf_free(&code);
		fz_buf_free(&text);
	}
}

int
main(void)
{
	reports();
	replies();
	wrapped_programs_come_back();
	any_bytes_are_safe();
	return fz_finish();
}
