/* From the input to what calls are about: topics, rejected programs or findings. */
#include "batch.h"

#include <unistd.h>

enum { MESSAGE_TOKENS = 320, NAME_TOKENS = 64, SAMPLES = 3 };

struct material material;

static char *
copy_of(const struct fz_record *record, const char *path)
{
	const char *text = fz_get(record, path);

	return text && *text ? fz_format("%s", text) : NULL;
}

static const char *
output_of(const struct fz_record *record)
{
	const char *text = fz_get(record, "run.stderr");

	return fz_is_blank(fz_span_of(text)) ? fz_json_or(record->json, "run.stdout", "") : text;
}

static void
add_sample(const char *code, size_t tokens)
{
	static size_t count;

	if (count == SAMPLES || fz_estimate_tokens(code) > tokens)
		return;
	char *block = fz_fenced(code, material.lang);

	fz_buf_printf(&material.samples, "\n%s", block);
	count++;
	free(block);
}

/* Mined records have a `kind`. They are what the maintainers have, and not what was written. */
static void
learn_from(const struct fz_record *record, size_t code_tokens)
{
	const char *code = fz_get(record, "code"), *text = fz_get(record, "text");
	enum fz_verdict verdict = fz_verdict_of(record);

	if (text && !code && !fz_get(record, "state"))
		FZ_PUSH(material.pages,
		        fz_format("\n%s\n%s\n", fz_json_or(record->json, "title", ""), text));
	if (!code || !is_in_language(record, material.lang) ||
	    fz_json_is(record->json, "gen.strategy", "splice"))
		return;
	if (!fz_get(record, "kind"))
		note_written(fz_get(record, "topic"), fz_get(record, "title"), code,
		             verdict == FZ_REJECTED ? output_of(record) : NULL);
	if (!fz_json_has(plan.target, "version") && !fz_json_has(record->json, "gen") &&
	    (verdict == FZ_OK || verdict == FZ_NO_VERDICT))
		add_sample(code, code_tokens / SAMPLES);
}

/* A program has one chance of repair, and one finding speaks for all with its signature. */
static const char *
key_of(const struct fz_record *record, const struct fz_id *id)
{
	const char *signature = fz_get(record, "run.signature");

	return material.job == VARY && signature ? signature : fz_id_json(id);
}

static void
mark_parents_done(struct fz_record *const *records, size_t count, struct fz_map *done)
{
	struct fz_map parents = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct fz_id *parent = fz_id_at(records[i], "gen.parents.0");

		if (fz_json_is(records[i]->json, "gen.strategy", plan.strategy))
			fz_is_new(&parents, fz_id_json(parent));
		fz_id_free(parent);
	}
	for (size_t i = 0; i < count; i++) {
		struct fz_id *id = fz_id_of(records[i]);

		if (fz_map_get(&parents, fz_id_json(id), strlen(fz_id_json(id))))
			fz_is_new(done, key_of(records[i], id));
		fz_id_free(id);
	}
	fz_map_free(&parents);
}

static bool
is_wanted(const struct fz_record *record)
{
	return is_in_language(record, material.lang) &&
	       (material.job == REPAIR ? fz_verdict_of(record) == FZ_REJECTED
	                               : fz_is_finding(record));
}

static void
choose_programs(struct fz_record *const *records, size_t count, size_t code_tokens)
{
	struct fz_map done = { 0 };
	size_t too_long = 0;

	mark_parents_done(records, count, &done);
	for (size_t i = 0; i < count; i++) {
		const struct fz_record *record = records[i];
		const char *code = fz_get(record, "code"), *output = output_of(record);
		struct fz_program *program =
			code && is_wanted(record) ? fz_program_of(record, NULL) : NULL;
		struct fz_id *id = fz_id_of(record);

		if (program && fz_estimate_tokens(code) > code_tokens) {
			too_long++;
		} else if (program && fz_is_new(&done, key_of(record, id))) {
			output = *output ? output : fz_json_or(record->json, "run.signature", "");
			FZ_PUSH(material.subjects,
			        (struct subject){
					copy_of(record, "topic"), copy_of(record, "title"), id,
					program,
					fz_excerpt(output, strlen(output), MESSAGE_TOKENS) });
			continue;
		}
		fz_program_free(program);
		fz_id_free(id);
	}
	if (too_long)
		fz_notice("%zu programs are left out, being longer than %zu tokens", too_long,
		          code_tokens);
	fz_map_free(&done);
}

void
read_material(size_t code_tokens)
{
	FZ_ARRAY(struct fz_record *) records = { 0 };

	for (size_t i = 0; i < plan.notes.len; i++) {
		char *text = fz_load_text(plan.notes.at[i]);

		fz_buf_printf(&material.notes, "\n%s", text);
		free(text);
	}
	if (material.job != WRITE || *plan.files || !isatty(STDIN_FILENO))
		for (struct fz_record *record; (record = read_input());)
			FZ_PUSH(records, record);
	material.lang = fz_lang ? fz_lang : fz_lasting(main_language(records.at, records.len));
	if (material.job != WRITE)
		choose_programs(records.at, records.len, code_tokens);
	for (size_t i = 0; i < records.len; i++) {
		if (material.job == WRITE)
			learn_from(records.at[i], code_tokens);
		fz_record_free(records.at[i]);
	}
	free(records.at);
}

/* Where the pages do not all fit, the seed says which come first, so that runs see different ones.
 */
char *
notes_within(size_t tokens)
{
	const fz_strings *pages = &material.pages;
	struct fz_buf *notes = &material.notes;
	size_t all = fz_estimate_tokens(fz_buf_text(notes));

	for (size_t i = 0; i < pages->len; i++)
		all += fz_estimate_tokens(pages->at[i]);
	size_t first = all > tokens ? fz_below(&(struct fz_random){ plan.seed }, pages->len) : 0;

	for (size_t i = 0; i < pages->len; i++)
		fz_buf_puts(notes, pages->at[(first + i) % pages->len]);
	char *start = fz_excerpt(fz_buf_text(notes), notes->len, tokens);

	if (all > tokens)
		fz_notice("only %zu of the %zu bytes of notes and documentation are shown",
		          strlen(start), notes->len);
	return start;
}

void
add_topic(const char *name)
{
	FZ_PUSH(material.subjects, (struct subject){ .topic = fz_format("%s", name) });
}

/* A program is shown in the form that the reply should have. */
char *
shown(const struct subject *subject, size_t number)
{
	const struct fz_program *program = subject->program;
	struct fz_buf text = { 0 };

	if (!program) {
		char *name = fz_excerpt(subject->topic, strlen(subject->topic), NAME_TOKENS);

		fz_buf_printf(&text, "\n%zu. %s", number, name);
		free(name);
		return text.data;
	}
	const struct fz_buf *code = fz_code(program);

	fz_buf_printf(&text, "%s=== %zu", number > 1 ? "\n" : "", number);
	if (fz_ext(program))
		fz_buf_printf(&text, " .%s", fz_ext(program));
	FZ_EACH (flag, fz_flags(program), "")
		fz_buf_printf(&text, " %s", flag.text);
	fz_buf_printf(&text, "\n%s%s--- the target said:\n%s", code->data,
	              code->len && code->data[code->len - 1] == '\n' ? "" : "\n", subject->message);
	return text.data;
}
