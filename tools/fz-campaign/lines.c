/*
 * The campaign's files as lines. The tools pass over a line that is no record, so a new copy would
 * lack it. One that a kill tore is set aside; any other is an edit, for its author to mend.
 */
#include "campaign.h"

#include <fcntl.h>
#include <unistd.h>

struct line {
	FILE *file;
	char *text;
	size_t len, cap, number; /* the length includes the newline */
	off_t start;
};

/* The next that is not blank. This opens the file at the start, and closes it at the end. */
static bool
next_line(const char *path, struct line *line)
{
	line->file = line->file ? line->file : fopen(path, "re");
	for (ssize_t len; line->file && (len = getline(&line->text, &line->cap, line->file)) > 0;) {
		line->start += (off_t)line->len;
		line->len = len;
		line->number++;
		if (strspn(line->text, " \t\r\n") < line->len)
			return true;
	}
	if (!line->file || !feof(line->file))
		fz_die("%s: %m", path);
	fclose(line->file);
	free(line->text);
	return false;
}

size_t
print_lines(const char *path, size_t skip)
{
	size_t count = 0;

	for (struct line line = { 0 }; next_line(path, &line);)
		if (count++ >= skip)
			printf("%s%s", line.text, line.text[line.len - 1] == '\n' ? "" : "\n");
	return count;
}

size_t
count_lines(const char *path)
{
	return print_lines(path, SIZE_MAX);
}

static bool
is_record(const char *text, size_t len)
{
	struct fz_record *record = fz_record_parse(text, len, NULL);
	bool parsed = record;

	fz_record_free(record);
	return parsed;
}

static bool
is_unfinished_record(const char *text, size_t len)
{
	jv_parser *parser = jv_parser_new(0);

	jv_parser_set_buf(parser, text, (int)len, true);
	jv value = jv_parser_next(parser);
	bool wants_more = !jv_is_valid(value) && !jv_invalid_has_msg(jv_copy(value));

	jv_free(value);
	jv_parser_free(parser);
	return wants_more && text[strspn(text, " ")] == '{';
}

size_t
torn_length(const char *line, size_t len)
{
	if (is_unfinished_record(line, len - (line[len - 1] == '\n')))
		return len;
	for (const char *next = line; (next = strstr(next + 1, "{\""));)
		if (is_record(next, line + len - next))
			return is_unfinished_record(line, next - line) ? next - line : 0;
	return 0;
}

/* Blanks in its place move no other line, which matters to those who share a ledger. */
static void
set_aside(const char *path, const struct line *line)
{
	size_t len = torn_length(line->text, line->len);
	bool ends_file = len == line->len && line->text[len - 1] != '\n';
	const char *aside = in_folder("torn.txt");
	int to = fz_open_append(aside), from = open(path, O_WRONLY);

	if (!fz_append_line(to, line->text, len - (line->text[len - 1] == '\n')) ||
	    (ends_file ? ftruncate(from, line->start)
	               : pwrite(from, memset(line->text, ' ', len), len, line->start)) < 0)
		fz_die("%s:%zu: cannot set this torn line aside: %m", path, line->number);
	fz_notice("%s:%zu: moved a torn line to %s", path, line->number, aside);
	close(to);
	close(from);
}

void
mend(const char *path)
{
	bool torn = false;

	close(fz_open_append(path));
	for (struct line line = { 0 }; next_line(path, &line);)
		if (!is_record(line.text, line.len) && !(torn = torn_length(line.text, line.len)))
			fz_die("%s:%zu: expected a record, in UTF-8 and on one line. Mend the file "
			       "(jq -c and iconv may help), and run the same command again",
			       path, line.number);
	for (struct line line = { 0 }; torn && next_line(path, &line);)
		if (!is_record(line.text, line.len))
			set_aside(path, &line);
}
