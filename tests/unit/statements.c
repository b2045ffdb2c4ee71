/* What the built-in languages take for tokens, statements and names, and that any text nests. */
#include "check.h"
#include "syntax/syntax.h"

static struct fz_syntax syntax;
static struct fz_buf shown;

static void
expect(const char *text, const char *wanted)
{
	if (strcmp(fz_buf_text(&shown), wanted) != 0)
		fz_warn("in:\n%s\nexpected: %s\n but got: %s", text, wanted, shown.data);
	fz_buf_cut(&shown, 0);
}

static void
show(size_t at, const char *separator)
{
	fz_buf_printf(&shown, "%s%.*s", shown.len ? separator : "", (int)fz_at(&syntax, at)->len,
	              fz_at(&syntax, at)->text);
}

static void
tokens(const char *lang, const char *text, const char *wanted)
{
	fz_parse(&syntax, text, strlen(text), fz_language(lang));
	for (size_t i = 0; i < syntax.tokens.len; i++)
		show(i, "|");
	expect(text, wanted);
}

/* The first token of each statement, after a > for each one around it. */
static void
tree(const char *lang, const char *text, const char *wanted)
{
	fz_parse(&syntax, text, strlen(text), fz_language(lang));
	for (size_t i = 1; i < syntax.statements.len; i++) {
		fz_buf_puts(&shown, i > 1 ? " " : "");
		for (size_t up = i; (up = syntax.statements.at[up].parent);)
			fz_buf_putc(&shown, '>');
		show(syntax.statements.at[i].start, "");
	}
	expect(text, wanted);
}

static void
defines(const char *lang, const char *text, const char *wanted)
{
	fz_indexes names = { 0 };

	fz_parse(&syntax, text, strlen(text), fz_language(lang));
	for (size_t i = 1; i < syntax.statements.len; i++)
		if (!syntax.statements.at[i].parent)
			fz_defined_names(&syntax, i, &names);
	for (size_t i = 0; i < names.len; i++)
		if (!i || names.at[i] != names.at[i - 1])
			show(names.at[i], " ");
	expect(text, wanted);
	free(names.at);
}

static void
known_tokens(void)
{
	tokens("c", "a/*}*/+='\\''//x\n0x1p-3", "a|+=|'\\''|0x1p-3");
	tokens("c++", "f(1'000'000,R\"x(\")\n)x\",'a')", "f|(|1'000'000|,|R\"x(\")\n)x\"|,|'a'|)");
	tokens("rust", "&'a T<'b>/*/*{*/}*/'c' r#\"\"}\"# '\\u{7d}' \"\n\"",
	       "&|'a|T|<|'b|>|'c'|r#\"\"}\"#|'\\u{7d}'|\"\n\"");
	tokens("fortran", "x='it''s\\'//y!'\nC note\nc = 1.eq.2.d-3.and..TRUE.",
	       "x|=|'it''s\\'|//|y|c|=|1|.eq.|2.d-3|.and.|.TRUE.");
	tokens("go", "c<-`\\`", "c|<-|`\\`");
	tokens("php", "<?php #{\n#[A]$x?->y(<<<E\n'\n E);",
	       "<?php|#|[|A|]|$x|?->|y|(|<<<E\n'\n E|)|;");
	tokens("python", "'''a\n'b'''#(\nx//2", "'''a\n'b'''|x|//|2");
	tokens("ruby", "f(<<E,/[(]/)\n(\nE\n=begin\n{\n=end\n%w(')",
	       "f|(|<<|E|,|/[(]/|)|\n(\nE|%w(')");
	tokens("lua", "--[[\n(]]x=[=[]]]=]", "x|=|[=[]]]=]");
}

static void
known_trees(void)
{
	tree("c",
	     "#if A\nint a[] = { 1,\n2\n};\n#endif\nf(b) int b; { if (b) x; else y; do { z; } while (0); }",
	     "# int # f >if >do >>z");
	tree("c", "void f() {\nswitch (a) {\ncase 1:\nx;\nend:\ny;\n}\n}",
	     "void >switch >>case >>x >>end >>y");
	tree("c++", "namespace n {\nclass A :\nB {\npublic:\nA() :\nx(1) {}\nint y;\n};\n}",
	     "namespace >class >>public >>A >>int");
	tree("rust", "#![no_std]\n#[inline]\nfn f<'a>() {\nlet c = '{';\nc\n}\nuse x;",
	     "#! # >let >c use");
	tree("go", "func f() {\n\tfor i := 0; i < 1; i++ {\n\t\tg(i)\n\t}\n\tx = 1 +\n\t\t2\n}",
	     "func >for >>g >x");
	tree("php", "<?php\ntry { f(); }\ncatch (E $e) { g(); }\necho 1;", "<?php try >f >g echo");
	tree("python", "@d\ndef f():\n  if a:\n    b\n  else:\n    c\n  return (1,\n2)\ng()",
	     "@ >if >>b >>c >return g");
	tree("ruby",
	     "class A\ndef f; x if y; end\ndef g() = 1\nwhile a do\nb.end\nend\nc = if d\ne\nelse\nh\nend\nend\ni",
	     "class >def >>x >def >while >>b >c >>e >>h i");
	tree("ruby", "def f\n  if a\n    b\nend\nc", "def >if >>b c");
	tree("fortran",
	     "MODULE m\ntype t\ninteger i\nend type\ntype(t) :: v\ninterface g\nmodule procedure f\nend interface\n"
	     "CONTAINS\npure real(8) function f(x)\nif (x > (1)) f = &\n1\na: do i = 1, 2\nIF (x) THEN\nend = 1\n"
	     "else\ncall s\nENDIF\nend do a\nend function f\nend\nprint *, 1\nend",
	     "MODULE >type >>integer >type >interface >>module >pure >>if >>a >>>IF >>>>end >>>>call print end");
	tree("lua", "function f()\nfor i = 1, 2 do\ng()\nend\nend\nh()", "function >for >>g h");
	tree("shell", "for a in $#; do\necho done\ndone\nb", "for >echo b");
	tree("lisp", "(a\n(b))\n(c)", "( (");
}

static void
known_names(void)
{
	defines("c",
	        "#define M 1\nstruct s { enum { A = 1, B } e; } v, *w = &v;\nint (*p)(int), f(int x) { int y; }",
	        "M s A B v w p f");
	defines("c++", "template <class T> struct S { T t; };\nnamespace n { int i; }", "S n");
	defines("rust", "pub const fn f() {}\nconst C: u8 = 1;\nmacro_rules! m { () => {} }",
	        "f C m");
	defines("fortran", "module m\nend\ninteger function f(x)\nend", "m f");
	defines("sql", "CREATE TABLE IF NOT EXISTS t(a);", "t");
}

static void
check_tree(void)
{
	for (size_t i = 1; i < syntax.statements.len; i++) {
		const struct fz_statement *own = &syntax.statements.at[i];
		const struct fz_statement *parent = &syntax.statements.at[own->parent];

		CHECK(own->parent < i && own->start < own->end);
		CHECK(parent->start <= own->start && own->end <= parent->end);
		CHECK(!own->body ||
		      (own->start < own->body && own->body <= own->foot && own->foot <= own->end));
		CHECK(fz_at(&syntax, own->start)->statement == i);
		for (size_t at = own->start; at < own->end; at++) {
			const struct fz_token *token = fz_at(&syntax, at);

			CHECK(token->partner >= own->start && token->partner < own->end);
			CHECK(token->statement >= i &&
			      at < syntax.statements.at[token->statement].end);
		}
	}
}

/* This also compiles every pattern of every language. */
static void
any_text_nests(void)
{
	static const char *const bits[] = {
		"{", "}", "(",   ")",   ";",   "\n",   "\n",   "\n  ", "\n\n",  " ",
		"x", "1", ":",   "=",   ",",   "'",    "\"",   "#",    "@",     "\\",
		".", "*", "if ", "do ", "end", "else", "def ", "int ", "endif",
	};
	static const char *const names[] = {
		"c",      "c++",     "c#",         "css",        "d",     "fortran",  "glsl",
		"go",     "haskell", "java",       "javascript", "json",  "julia",    "kotlin",
		"lisp",   "llvm",    "lua",        "nim",        "ocaml", "perl",     "php",
		"python", "r",       "ruby",       "rust",       "shell", "solidity", "sql",
		"swift",  "tact",    "typescript", "wat",        "yaml",  "zig",      NULL,
	};
	struct fz_random dice = { 1 };
	fz_indexes found = { 0 };

	for (size_t round = 0; round < 20000; round++) {
		const char *name = names[round % FZ_COUNT(names)];

		CHECK(!name || !strcmp(fz_language(name)->name, name));
		fz_buf_cut(&shown, 0);
		for (size_t n = fz_below(&dice, 40); n--;)
			fz_buf_puts(&shown, bits[fz_below(&dice, FZ_COUNT(bits))]);
		fz_parse(&syntax, fz_buf_text(&shown), shown.len, fz_language(name));
		check_tree();
		for (size_t i = 1; i < syntax.statements.len; i++)
			fz_defined_names(&syntax, i, &found);
		while (found.len)
			CHECK(fz_at(&syntax, found.at[--found.len])->len);
	}
	free(found.at);
}

int
main(void)
{
	known_tokens();
	known_trees();
	known_names();
	any_text_nests();
	return fz_finish();
}
