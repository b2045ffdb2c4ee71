/* Each rule for merging by cause: a pair that it joins, and the nearest pairs that it must not. */
#include "bug/cause.h"
#include "check.h"

struct crash {
	const char *failure, *site, *frames, *code;
	bool after_error, unreduced;
};

enum answer { APART, RELATED, MERGED };

static const struct fz_clues *
clues_of(const char *lang, struct crash crash)
{
	static FZ_ARRAY(struct fz_clues *) all; /* they last until the program ends */
	struct fz_record *record = fz_record_new();
	jv frames = jv_string_split(jv_string(crash.frames), jv_string(" "));
	jv run = JV_OBJECT(jv_string("failure"), jv_string(crash.failure), jv_string("site"),
	                   jv_string(crash.site), jv_string("frames"), frames,
	                   jv_string("after_error"), jv_bool(crash.after_error));

	fz_json_set(&run, "signature", jv_string_fmt("%s in %s", crash.failure, crash.frames));
	fz_set(record, "run", run);
	fz_set_text(record, "verdict", "crash");
	fz_set_text(record, "lang", lang);
	fz_set_text(record, "code", crash.code);
	if (!crash.unreduced)
		fz_set_text(record, "original_code", "");
	FZ_PUSH(all, fz_clues_of(record));
	fz_record_free(record);
	return all.at[all.len - 1];
}

static enum answer
answer_for(const struct fz_clues *one, const struct fz_clues *other)
{
	char *same = fz_same_cause(one, other), *near = fz_near_cause(one, other);
	enum answer answer = same ? MERGED : near ? RELATED : APART;

	free(same);
	free(near);
	return answer;
}

static enum answer
compare(const char *lang, struct crash one, struct crash other)
{
	const struct fz_clues *a = clues_of(lang, one), *b = clues_of(lang, other);

	CHECK(answer_for(a, b) == answer_for(b, a));
	return answer_for(a, b);
}

#define CRASH(...) ((struct crash){ .failure = __VA_ARGS__ })
#define AT(where, stack, program) .site = where, .frames = stack, .code = program

static const char pack[] = "template <class... a> int b(a... c) { return (c + ...); }",
		  renamed[] = "template <class... x> int y(x... z) { return (z + ...); } int v;",
		  other[] = "namespace a { enum b : char; } using enum a::b;";

static bool
is_split(const char *failure, const char *reduced, const char *flag, const char *code)
{
	struct fz_record *first = fz_record_new(), *later = fz_record_new();
	static FZ_ARRAY(struct fz_clues *) all;

	fz_set(first, "run",
	       fz_pack("{failure: %s, signature: %s, frames: [%s]}", failure, "s", "f"));
	fz_set(first, "flags", flag ? JV_ARRAY(jv_string(flag)) : jv_array());
	fz_set_text(first, "verdict", "crash");
	fz_set_text(first, "lang", "c");
	fz_set_text(first, "code", reduced);
	fz_set_text(first, "original_code", "static const volatile union enum struct goto asm");
	fz_set_text(later, "code", code);
	FZ_PUSH(all, fz_clues_of(first));

	char *why = fz_other_cause(all.at[all.len - 1], later);
	bool split = why;

	free(why);
	fz_record_free(first);
	fz_record_free(later);
	return split;
}

static void
another_way_to_one_signature(void)
{
	const char *few = "static const union a b;";
	const char *many = "static const volatile union enum struct goto asm;";

	CHECK(is_split("check", few, NULL, "union c;"));
	CHECK(!is_split("stack overflow", few, NULL, "union c;"));
	CHECK(!is_split("check", few, NULL, "CONST UNION c;"));
	CHECK(is_split("check", few, "-O2", "const union c;"));
	CHECK(is_split("check", many, "-O2", "static const volatile union enum struct"));
	CHECK(!is_split("check", many, NULL, "static const volatile union enum struct"));
	CHECK(!is_split("check", "void a(int b) { asm; }", NULL, "asm")); /* never the original's */
}

static void
a_check_after_an_error(void)
{
	struct crash check = CRASH("at pt.cc:1", AT("cc+1", "f g h", pack));

	CHECK(compare("c++", check,
	              CRASH("failed check", AT("cc+1", "f g h", other), .after_error = true)) ==
	      MERGED);
	CHECK(compare("c++", check,
	              CRASH("failed check", AT("cc+1", "f k h", other), .after_error = true)) ==
	      RELATED);
	CHECK(compare("c++", check,
	              CRASH("failed check", AT("cc+2", "f g h", pack), .after_error = true)) ==
	      RELATED);
	CHECK(compare("c++", CRASH("unexpected tile", AT("cc+1", "f g h", pack)),
	              CRASH("failed check", AT("cc+1", "f g h", other), .after_error = true)) ==
	      RELATED);
	CHECK(compare("c++", CRASH("at pt.cc:1", AT("cc+1", "cc+1 cc+2 cc+3 f", pack)),
	              CRASH("failed check", AT("cc+1", "cc+1 cc+2 cc+3 k", other),
	                    .after_error = true)) == RELATED);
}

static void
one_place_with_other_callers(void)
{
	static const char *const failures[] = { "at pt.cc:1", "SIGSEGV" };

	for (size_t i = 0; i < FZ_COUNT(failures); i++) {
		struct crash first = CRASH(failures[i], AT("cc+1", "f g h", pack));

		CHECK(compare("c++", first, CRASH(failures[i], AT("cc+1", "f k m", renamed))) ==
		      MERGED);
		CHECK(compare("c++", first, CRASH(failures[i], AT("cc+1", "f k m", other))) ==
		      RELATED);
		CHECK(compare("c++", first, CRASH(failures[i], AT("cc+2", "k g h", pack))) ==
		      APART);
	}
	CHECK(compare("c++", CRASH("at pt.cc:1", AT("cc+1", "f g h", pack)),
	              CRASH("at pt.cc:2", AT("cc+2", "f g h", pack))) == RELATED);
}

/* Short programs about one feature are fairly alike, whatever their bugs. */
static void
fairly_alike_is_enough_only_for_a_fault_with_one_caller(void)
{
	static const char near[] = "template <class... a> int b(a... c) { enum { d = c }; }";
	struct crash check = CRASH("at pt.cc:1", AT("cc+1", "f g h", pack)),
		     fault = CRASH("SIGSEGV", AT("cc+1", "f g h", pack));

	CHECK(compare("c++", check, CRASH("at pt.cc:1", AT("cc+1", "f g m", near))) == RELATED);
	CHECK(compare("c++", fault, CRASH("SIGSEGV", AT("cc+1", "f k m", near))) == RELATED);
	CHECK(compare("c++", fault, CRASH("SIGSEGV", AT("cc+1", "f g m", near))) == MERGED);
}

static void
one_stack_with_other_instructions(void)
{
	struct crash first = CRASH("SIGSEGV", AT("cc+1", "f g h", pack));

	CHECK(compare("c++", first, CRASH("SIGSEGV", AT("cc+2", "f g h", renamed))) == MERGED);
	CHECK(compare("c++", first, CRASH("SIGSEGV", AT("cc+2", "f g h", other))) == RELATED);
	CHECK(compare("c++", first, CRASH("SIGSEGV", AT("cc+2", "f k h", renamed))) == RELATED);
}

/* Spliced programs share most of a parent, whatever their bugs. */
static void
only_reduced_programs_count(void)
{
	char *code = fz_format("%s%s%s", pack, other, renamed);

	for (int unreduced = 0; unreduced <= 1; unreduced++)
		CHECK(compare("c++", CRASH("SIGSEGV", AT("cc+1", "f g", code)),
		              CRASH("SIGSEGV", AT("cc+1", "f k", code), .unreduced = unreduced)) ==
		      (unreduced ? RELATED : MERGED));
	free(code);
}

static void
one_recursion(void)
{
	struct crash first = CRASH("stack overflow", AT("py+1", "call eval ring_size call eval",
	                                                "a = Ring(); a.link(a); a.size()"));

	CHECK(compare("python", first,
	              CRASH("stack overflow", AT("py+2", "eval ring_show call",
	                                         "b = Ring(); b.link(b); b.show()"))) == MERGED);
	CHECK(compare("python", first,
	              CRASH("stack overflow", AT("py+1", "eval tree_show call",
	                                         "a = Tree(); a.graft(a); a.show()"))) == RELATED);
	CHECK(compare("python", first,
	              CRASH("stack overflow", AT("py+1", "call dump quote",
	                                         "a = Ring(); a.link(a); a.dump()"))) == APART);
}

static void
one_freed_object(void)
{
	struct crash first = CRASH("SIGSEGV", AT("py+1", "f g", "a = Map(); a.close(); a.read()"));
	struct crash second =
		CRASH("SIGSEGV", AT("py+2", "k m", "b = Map(); b.close(); b.seek(1)"));

	CHECK(compare("python", first, second) == MERGED);
	CHECK(compare("c++", first, second) == APART); /* a compiler calls none of it */
	second.failure = "at map.c:1";
	CHECK(compare("python", first, second) == APART);
	CHECK(compare("python", first,
	              CRASH("SIGSEGV", AT("py+2", "k m", "a = Zip(); a.close(); a.read()"))) ==
	      RELATED);
	CHECK(compare("python",
	              CRASH("SIGSEGV", AT("py+1", "f g", "a = Map(); a.open(); a.read()")),
	              CRASH("SIGSEGV", AT("py+2", "k m", "a = Map(); a.open(); a.seek()"))) ==
	      APART);
}

static void
a_definition_or_a_first_construction_frees_nothing(void)
{
	static const char *const programs[] = {
		"<?php size(); class a { function __destruct() {} }",
		"<?php size(); class a extends Map { function b() { parent::__construct(); } }",
	};

	for (size_t i = 0; i < FZ_COUNT(programs); i++)
		CHECK(compare("php", CRASH("SIGSEGV", AT("php+1", "f g", programs[i])),
		              CRASH("SIGSEGV", AT("php+2", "k m", programs[i]))) == APART);
}

int
main(void)
{
	a_check_after_an_error();
	one_place_with_other_callers();
	fairly_alike_is_enough_only_for_a_fault_with_one_caller();
	one_stack_with_other_instructions();
	only_reduced_programs_count();
	one_recursion();
	one_freed_object();
	a_definition_or_a_first_construction_frees_nothing();
	another_way_to_one_signature();
	return fz_finish();
}
