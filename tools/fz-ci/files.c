/* Strings and records, and the files that they come from and go to. */
#include "ci.h"

#include <errno.h>
#include <unistd.h>

#define DAMAGED "%s is damaged; repair or remove it. %s"

const char *
replaced(const char *string, struct fz_pattern *pattern, const char *with)
{
	struct fz_buf made = { 0 };

	fz_buf_puts(&made, string);
	fz_substitute(&made, pattern, with);
	return fz_lasting(made.data);
}

const char *
printable(const char *untrusted)
{
	FZ_PATTERN(control, "(*UTF)(?![\n\t])[\\p{Cc}\\p{Cf}\\p{Cn}\\p{Zl}\\p{Zp}]");

	return replaced(untrusted, &control, "?");
}

const char *
last_told(const char *output, const char *name)
{
	const char *start = FZ_TEXT("%s: ", name);
	struct fz_span line, last = { 0 };
	size_t len = strlen(start);

	for (struct fz_span rest = fz_span_of(output); fz_take_line(&rest, &line);)
		if (line.len >= len && !memcmp(line.at, start, len))
			last = (struct fz_span){ line.at + len, line.len - len };
	return last.at ? fz_lasting(fz_copy(last.at, last.len)) : NULL;
}

struct fz_record *
record_of(jv object)
{
	const struct fz_buf *line = fz_dumped(object);

	jv_free(object);
	return fz_record_parse(line->data, line->len, NULL);
}

void
load(record_list *records, const char *path)
{
	struct fz_input *in = fz_open_path(path, FZ_SIDE);

	for (struct fz_record *record; (record = fz_read(in));)
		FZ_PUSH(*records, record);
	fz_close(in);
}

/* People edit and merge this file, so any layout will do, but damage must not pass. */
void
load_known(record_list *known, const char *path)
{
	jv bugs = access(path, F_OK) ? jv_array() : jv_load_file(path, 0);

	if (!jv_is_valid(bugs))
		fz_die(DAMAGED, path, jv_string_value(jv_invalid_get_msg(bugs)));
	FZ_EACH (bug, bugs, "") {
		if (jv_get_kind(bug.json) != JV_KIND_OBJECT)
			fz_die(DAMAGED, path, "Expected an object on each line");
		FZ_PUSH(*known, record_of(jv_copy(bug.json)));
	}
	jv_free(bugs);
}

const char *
lines_of(record_list records)
{
	static struct fz_buf lines;

	fz_buf_cut(&lines, 0);
	for (size_t i = 0; i < records.len; i++)
		fz_buf_line(&lines, fz_buf_span(&records.at[i]->line));
	return fz_buf_text(&lines);
}

void
store(const char *path, const char *contents)
{
	if (!fz_write_file(path, contents, strlen(contents)))
		fz_die("%s: %m", path);
}

static const char *
case_path(const char *folder, const char *id)
{
	FZ_PATTERN(unsafe, "[^A-Za-z0-9_.-]+");
	FZ_PATTERN(ends, "^-+|-+$");
	const char *name = replaced(replaced(id, &unsafe, "-"), &ends, "");

	return FZ_TEXT("%s/%s.jsonl", folder, *name ? name : "target");
}

/* Adds the cases that the file lacks. Not in place: a torn line would stop the user's own tests. */
static void
extend(const char *path, record_list cases)
{
	struct fz_buf file = { 0 };
	struct fz_map seen = { 0 };
	struct fz_span line;

	if (!fz_read_file(&file, path) && errno != ENOENT)
		fz_die("%s: %m", path);
	if (file.len && file.data[file.len - 1] != '\n')
		fz_buf_putc(&file, '\n');
	for (struct fz_span rest = fz_buf_span(&file); fz_take_line(&rest, &line);)
		*fz_map_at(&seen, line.at, line.len) = true;
	for (size_t i = 0; i < cases.len; i++) {
		line = fz_span_of(fz_get(cases.at[i], "code"));
		if (!(*fz_map_at(&seen, line.at, line.len))++)
			fz_buf_line(&file, line);
	}
	if (!fz_write_file(path, file.data, file.len))
		fz_die("%s: %m", path);
	fz_map_free(&seen);
	fz_buf_free(&file);
}

void
save_case(struct fz_record *one, const char *folder)
{
	fz_make_folders(folder);
	extend(case_path(folder, field(one, "topic")), (record_list){ &one, 1, 1 });
}

/* Tests whose ids differ only in punctuation or non-ASCII letters share a file. */
void
save_cases(const struct project *project, const char *folder, size_t keep)
{
	record_list *due = fz_alloc(project->tests.len, sizeof *due);
	struct fz_map first = { 0 }; /* by path: the index of its first test, plus 1 */

	fz_make_folders(folder);
	for (size_t i = 0; i < project->tests.len; i++) {
		const char *path = case_path(folder, project->tests.at[i].id);
		size_t *number = fz_map_at(&first, path, strlen(path));

		*number = *number ? *number : i + 1;
		cases_to_save(&project->tests.at[i], keep, &due[*number - 1]);
	}
	for (size_t i = 0; i < project->tests.len; i++) {
		if (due[i].len)
			extend(case_path(folder, project->tests.at[i].id), due[i]);
		free(due[i].at);
	}
	fz_map_free(&first);
	free(due);
}
