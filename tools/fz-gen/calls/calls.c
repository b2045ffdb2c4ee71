/*
 * The strategy `calls`: a valid program kept whole, and then guarded calls on its live values.
 *
 * Nothing here knows a language. A profile gives rules and a reflection script, which prints more
 * rules: once about the target, and then about the values that each program leaves.
 */
#include "../gen.h"
#include "rules.h"

#include "profiles/profiles.h"
#include "run/target.h"

enum {
	MOST_PARENTS = 8192,
	CALLS = 40,       /* that end each program */
	STAGES = 3,       /* looks at one parent */
	STAGE_CALLS = 12, /* added between two looks, so that their results are live values too */
	FEWEST_CHILDREN = 4, /* of one look; more in a long run, which has time for every parent */
	MOST_CHILDREN = 64,
	MOST_IDLE = 10,
	MOST_OUTPUT = 1 << 20,
	TARGET_SECONDS = 120,
};

static const char *const needed[] = { "script", "describe target", "describe program", "start",
	                              "statement" };

static FZ_ARRAY(struct fz_record *) parents;
static struct fz_random dice;
static const char *script;

/* What the latest run gave. The rules about a program point into it. */
static struct {
	jv run;
	enum fz_verdict verdict;
} latest;

static void
load_profile(void)
{
	const char *name = fz_json_string(plan.target, "calls");
	const char *text = name ? fz_profile_text(name, "calls.txt") : NULL;
	struct fz_buf file = { 0 };

	if (!name)
		fz_die("calls needs --target with an interpreter such as php, python3 or ruby, "
		       "or with a file that has \"calls\"; see fz-target(5)");
	if (!text)
		fz_die("the profile %s has no calls.txt; see fz-profile(5)", name);
	check_rules(text, FZ_TEXT("%s/calls.txt", name));
	add_rules(fz_span_of(text));
	for (size_t i = 0; i < FZ_COUNT(needed); i++)
		if (!has_rule(needed[i]))
			fz_die("%s/calls.txt has no rule \"%s\"; see fz-profile(5)", name,
			       needed[i]);
	deny_by_rule("deny");
	keep_rules();
	write_rule(&file, "script", 1, &dice);
	if (!(script = fz_profile_text(name, strsep(&(char *){ file.data }, "\n"))))
		fz_die("the profile %s has no %s", name, file.data);
	fz_buf_free(&file);
}

static void
on_result(const struct fz_result *result, void *unused)
{
	(void)unused;
	jv_free(latest.run);
	latest.run = jv_parse(result->run);
	latest.verdict = result->verdict;
}

/* Runs the script after the code, and adds the rules that it prints. False if it did not finish. */
static bool
reflect(struct fz_runner *runner, const struct fz_program *parent, const struct fz_buf *code,
        const char *request)
{
	struct fz_record *record = fz_record_new();
	struct fz_buf text = { 0 };

	forget_rules();
	fz_buf_add(&text, code->data, code->len);
	fz_buf_puts(&text, script);
	write_rule(&text, request, 1, &dice);
	struct fz_program *program = fz_with_code(parent, text.data, text.len);

	fz_set_program(record, program);
	fz_flush();
	fz_glance(runner, record, on_result, NULL);
	while (fz_runner_pending(runner))
		fz_runner_step(runner, -1, true);
	fz_program_free(program);
	fz_record_free(record);
	fz_buf_free(&text);

	jv out = fz_peek(latest.run, "stdout");
	if (latest.verdict != FZ_OK || jv_get_kind(out) != JV_KIND_STRING)
		return false;
	const char *all = jv_string_value(out);
	const char *start = memmem(all, jv_string_length_bytes(jv_copy(out)), "\nfz-rules:\n", 11);
	const char *end = start ? strstr(start, "\nfz-end:\n") : NULL;

	if (end)
		add_rules((struct fz_span){ start, end - start });
	return end;
}

/* With room for all that the script prints, and at least this long for it. */
static struct fz_runner *
open_runner(double seconds)
{
	struct fz_target *target = fz_target_open((char *[]){ NULL });

	target->max_output = MOST_OUTPUT;
	target->timeout = FZ_MAX(target->timeout, seconds);
	return fz_runner_open(
		&(struct fz_runner_settings){ .target = target, .jobs = 1, .impatient = true });
}

/* Loading every library takes far longer than a program may. */
static void
describe_target(void)
{
	static jv kept;
	struct fz_buf code = { 0 };
	struct fz_runner *runner = open_runner(TARGET_SECONDS);

	write_rule(&code, "start", 1, &dice);
	if (!reflect(runner, NULL, &code, "describe target"))
		fz_die("the reflection script did not finish on this target:\n%.600s%.600s",
		       fz_json_or(latest.run, "stderr", ""), fz_json_or(latest.run, "stdout", ""));
	keep_rules();
	jv_free(kept);
	kept = jv_copy(latest.run);
	fz_runner_close(runner);
	fz_buf_free(&code);
}

/* A fair sample of those that may be valid. */
static void
read_parents(void)
{
	size_t count = 0;

	for (struct fz_record *record; (record = read_history());) {
		struct fz_program *program = fz_program_of(record, NULL);
		enum fz_verdict verdict = fz_verdict_of(record);
		bool suits = program && fz_program_size(program) <= (size_t)plan.max_size &&
		             (verdict == FZ_OK || verdict == FZ_NO_VERDICT) &&
		             is_in_language(record, fz_lang);
		size_t place = suits ? fz_below(&dice, ++count) : SIZE_MAX;

		fz_program_free(program);
		if (suits && count <= MOST_PARENTS) {
			FZ_PUSH(parents, record);
		} else if (place < MOST_PARENTS) {
			fz_record_free(parents.at[place]);
			parents.at[place] = record;
		} else {
			fz_record_free(record);
		}
	}
}

static void
add_calls(struct fz_buf *code, size_t first, size_t count)
{
	for (size_t number = first; number < first + count; number++)
		write_rule(code, "statement", number, &dice);
}

static void
emit_code(const struct fz_record *parent, const struct fz_program *base, const struct fz_buf *code)
{
	struct fz_program *program = fz_with_code(base, code->data, code->len);
	struct fz_id *id = parent ? fz_id_of(parent) : NULL;

	emit(&(struct child){ program, fz_lang, parent ? fz_get(parent, "topic") : NULL,
	                      .parents = id ? fz_id_json(id) : NULL });
	if (id)
		fz_id_free(id);
	fz_program_free(program);
}

/* With no parent, from nothing. False if the parent does not run to its end. */
static bool
build_on(struct fz_runner *runner, const struct fz_record *parent)
{
	struct fz_program *base = parent ? fz_program_of(parent, NULL) : NULL;
	size_t children = FZ_MIN(FEWEST_CHILDREN + emitted / 2000, MOST_CHILDREN), stage = 0;
	struct fz_buf code = { 0 };

	if (base)
		fz_buf_line(&code, fz_buf_span(fz_code(base)));
	forget_rules();
	write_rule(&code, "start", 1, &dice);
	for (; stage < STAGES && wants_more(0); stage++) {
		size_t len = code.len, number = 1 + stage * STAGE_CALLS;

		if (!reflect(runner, base, &code, "describe program")) {
			if (stage && latest.verdict >= FZ_CRASH)
				emit_code(parent, base, &code);
			break;
		}
		for (size_t i = 0; i < children && wants_more(0); i++) {
			add_calls(&code, number, CALLS);
			emit_code(parent, base, &code);
			fz_buf_cut(&code, len);
		}
		add_calls(&code, number, STAGE_CALLS);
	}
	fz_program_free(base);
	fz_buf_free(&code);
	return stage;
}

void
make_calls(const char *target)
{
	size_t dropped = 0, idle = 0;

	dice.state = plan.seed;
	latest.run = jv_null();
	load_profile();
	fz_option_set(fz_option_named(fz_target_options, "target"), target);
	describe_target();
	struct fz_runner *runner = open_runner(0);

	read_parents();
	while (wants_more(0) && idle < MOST_IDLE) {
		size_t at = fz_below(&dice, parents.len), before = emitted;

		if (build_on(runner, parents.len ? parents.at[at] : NULL) || !parents.len) {
			idle = emitted > before ? 0 : idle + 1;
		} else if (wants_more(0)) {
			fz_record_free(parents.at[at]);
			parents.at[at] = parents.at[--parents.len];
			dropped++;
		}
	}
	if (dropped)
		fz_notice("left out %zu of the input's programs, which do not run to their end",
		          dropped);
	if (idle == MOST_IDLE)
		fz_warn("stopped after %zu programs, since the rules gave no new ones", emitted);
	fz_runner_close(runner);
}
