/* What is worth showing of a finding, apart from any format. */
#include "finding/finding.h"

#include "text/text.h"

#include <ctype.h>

enum {
	TITLE_BYTES = 200,
	NOTE_BYTES = 400,
	BYTES_A_LINE = 120,
	FRAMES_IN_SIGNATURE = 3,
	ROOM_FOR_STACK = 60
};

struct fz_digits
fz_digits(size_t number)
{
	struct fz_digits digits = { 0 };
	char plain[24], *out = digits.text;
	int len = snprintf(plain, sizeof plain, "%zu", number);

	for (int i = 0; i < len; i++) {
		if (i && (len - i) % 3 == 0)
			*out++ = ',';
		*out++ = plain[i];
	}
	return digits;
}

char *
fz_one_line(const char *text, size_t most)
{
	struct fz_buf words = { 0 }, line = { 0 };

	for (; *text && words.len <= most; text++) {
		if (!isspace((unsigned char)*text))
			fz_buf_putc(&words, *text);
		else if (words.len && text[1] && !isspace((unsigned char)text[1]))
			fz_buf_putc(&words, ' ');
	}
	fz_buf_printable(&line, words.data, fz_utf8_prefix(words.data, words.len, most));
	if (words.len > most)
		fz_buf_puts(&line, "...");
	fz_buf_free(&words);
	return line.data;
}

char *
fz_shown_id(const struct fz_record *record)
{
	struct fz_id *id = fz_id_of(record);
	char *text = fz_one_line(fz_id_text(id), TITLE_BYTES);

	fz_id_free(id);
	return text;
}

char *
fz_title(const struct fz_record *finding)
{
	const char *choices[] = {
		fz_get(finding, "run.signature"), fz_get(finding, "title"),
		fz_written_summary(finding),      fz_get(finding, "text"),
		fz_get(finding, "summary"),       fz_get(finding, "verdict"),
	};

	for (size_t i = 0; i < FZ_COUNT(choices); i++)
		if (fz_filled(choices[i]))
			return fz_one_line(choices[i], i ? TITLE_BYTES / 2 : TITLE_BYTES);
	return fz_format("A finding with no description");
}

/* The length of the first, or last, lines of the text. */
static size_t
extent(const char *text, size_t len, size_t lines, bool from_end)
{
	size_t most = FZ_MIN(len, lines * BYTES_A_LINE), size = 0;

	while (size < most && (text[from_end ? len - 1 - size : size] != '\n' || --lines))
		size++;
	return from_end ? len - fz_utf8_prefix(text, len, len - size)
	                : fz_utf8_prefix(text, len, size);
}

/* Long text keeps both ends, since sanitizers name the fault first and tracebacks last. */
static char *
clip(const char *text, size_t len, size_t lines)
{
	struct fz_buf out = { 0 };

	while (len && (text[len - 1] == '\n' || text[len - 1] == '\r'))
		len--;
	if (extent(text, len, lines + 2, false) == len) {
		fz_buf_printable(&out, text, len);
	} else {
		size_t head = extent(text, len, lines - lines / 3, false);
		size_t tail = extent(text + head, len - head, lines / 3 + 1, true);

		fz_buf_printable(&out, text, head);
		fz_buf_printf(&out, "\n[%s bytes left out]\n", fz_digits(len - head - tail).text);
		fz_buf_printable(&out, text + len - tail, tail);
	}
	fz_buf_replace(&out, "\\x0d\n", "\n");
	return out.data;
}

/* Takes the heading and the text. */
static void
add_part(struct fz_view *view, enum fz_part_kind kind, char *heading, char *text)
{
	FZ_PUSH(view->parts, (struct fz_part){ .kind = kind, .heading = heading, .text = text });
}

/* Takes the string, which may be of another kind or blank, and then adds nothing. */
static void
add_text(struct fz_view *view, enum fz_part_kind kind, const char *heading, jv string, size_t lines)
{
	int len =
		jv_get_kind(string) == JV_KIND_STRING ? jv_string_length_bytes(jv_copy(string)) : 0;

	if (len && (int)strspn(jv_string_value(string), " \t\r\n") < len)
		add_part(view, kind, fz_format("%s", heading),
		         clip(jv_string_value(string), len, lines));
	jv_free(string);
}

static void
add_badges(struct fz_view *view, const struct fz_record *finding, size_t count)
{
	enum fz_verdict verdict = fz_verdict_of(finding);
	enum fz_review review = fz_review_named(fz_get(finding, "review"));

	FZ_PUSH(view->badges,
	        fz_format("%s", verdict == FZ_NO_VERDICT ? "report" : fz_verdict_names[verdict]));
	if (count)
		FZ_PUSH(view->badges, count <= 2
		                              ? fz_format(count == 1 ? "found once" : "found twice")
		                              : fz_format("found %s times", fz_digits(count).text));
	if (fz_json_has(finding->json, "run.flaky"))
		FZ_PUSH(view->badges,
		        fz_format(fz_json_true(finding->json, "run.flaky") ? "flaky"
		                                                           : "reproduced"));
	if (review)
		FZ_PUSH(view->badges, fz_format("%s", fz_review_names[review]));
	if (fz_json_true(finding->json, "dedup.regression"))
		FZ_PUSH(view->badges, fz_format("regression"));
	else if (fz_ruling_is(finding, FZ_UNSURE))
		FZ_PUSH(view->badges, fz_format("perhaps a duplicate"));
}

static void
add_words(struct fz_view *view, const struct fz_record *finding, size_t lines)
{
	const char *summary = fz_written_summary(finding), *text = fz_get(finding, "text");
	const char *signature = fz_signature(finding);
	char *flat = fz_one_line(text ? text : "", TITLE_BYTES);

	/* Whole, since issues are matched by the signatures that they quote. */
	if (signature && strlen(signature) > TITLE_BYTES)
		add_text(view, FZ_CODE, "Signature", jv_string(signature), lines);
	if (summary && strcmp(summary, view->title) != 0)
		add_text(view, FZ_PROSE, "Summary", jv_string(summary), lines);
	if (strcmp(flat, view->title) != 0)
		add_text(view, FZ_PROSE, "Report", fz_json(finding->json, "text"), lines);
	free(flat);
}

static size_t
original_size(const struct fz_record *finding)
{
	jv plain = fz_json(finding->json, "original_code");
	const char *encoded = fz_get(finding, "original_code_b64");
	struct fz_buf bytes = { 0 };

	if (encoded)
		fz_buf_unbase64(&bytes, encoded, strlen(encoded));
	size_t size = jv_get_kind(plain) == JV_KIND_STRING
	                      ? (size_t)jv_string_length_bytes(jv_copy(plain))
	                      : bytes.len;
	fz_buf_free(&bytes);
	jv_free(plain);
	return size;
}

static void
add_files(struct fz_view *view, const struct fz_file *file, size_t lines)
{
	struct fz_buf all = { 0 };

	for (; file->path; file++) {
		fz_buf_printf(&all, "==> %s <==\n", file->path);
		fz_buf_add(&all, file->text.at, file->text.len);
		if (all.data[all.len - 1] != '\n')
			fz_buf_putc(&all, '\n');
	}
	if (all.len)
		add_part(view, FZ_CODE, fz_format("Files beside it"),
		         clip(all.data, all.len, lines));
	fz_buf_free(&all);
}

static void
add_program(struct fz_view *view, const struct fz_record *finding, size_t lines)
{
	const char *cause;
	struct fz_program *program = fz_program_of(finding, &cause);

	if (cause && fz_has_program(finding))
		add_part(view, FZ_PROSE, fz_format("Unusable program"), fz_format("%s", cause));
	if (!cause) {
		size_t size = fz_code(program)->len, before = original_size(finding);
		char *file = fz_program_file(finding);

		add_part(view, FZ_CODE,
		         before > size ? fz_format("Program, reduced from %s bytes to %s",
		                                   fz_digits(before).text, fz_digits(size).text)
		                       : fz_format(size ? "Program" : "Program, which is empty"),
		         clip(fz_code(program)->data, size, lines));
		view->parts.at[view->parts.len - 1].language = fz_language_of_path(file)->name;
		add_text(view, FZ_CODE, "Its input", fz_json(finding->json, "stdin"), lines);
		add_files(view, fz_files(program), lines);
		free(file);
	}
	fz_program_free(program);
}

static void
add_replay(struct fz_view *view, const struct fz_record *finding, struct fz_view_settings settings)
{
	char *command = fz_replay_command(finding);

	if (!command)
		return;
	if (settings.reproducer) {
		free(command);
		command = fz_reproducer_command(settings.reproducer);
	} else if (strlen(command) > settings.longest_command) {
		free(command);
		add_part(
			view, FZ_PROSE, fz_format("Replay"),
			fz_format(
				"Too long to paste: fz-report --reproducers DIR writes a script."));
		return;
	}
	add_part(view, FZ_COMMAND, fz_format("Replay"), command);
}

static void
add_outputs(struct fz_view *view, const struct fz_record *finding, size_t lines)
{
	jv others = fz_json_array(finding->json, "run.others");

	add_text(view, FZ_CODE, "Standard output", fz_json(finding->json, "run.stdout"), lines);
	add_text(view, FZ_CODE, "Standard error", fz_json(finding->json, "run.stderr"), lines);
	jv_array_foreach (others, i, other) {
		const char *command = fz_json_string(other, "command");
		const char *out = fz_json_string(other, "stdout"),
			   *err = fz_json_string(other, "stderr");

		add_text(view, FZ_CODE, "Transformed program", fz_json(other, "code"), 3 * lines);
		add_text(view, FZ_CODE, "Compared with",
		         jv_string_fmt("$ %s\n%s%s", command ? command : "", out ? out : "",
		                       err ? err : ""),
		         lines);
		jv_free(other);
	}
	jv_free(others);
}

/* Unless the signature has it all. */
static void
add_stack(struct fz_view *view, const struct fz_record *finding, size_t lines)
{
	jv frames = fz_json_array(finding->json, "run.frames"), all = jv_string("");
	int count = 0;

	jv_array_foreach (frames, i, frame) {
		if (jv_get_kind(frame) == JV_KIND_STRING)
			all = jv_string_concat(jv_string_append_str(all, count++ ? "\n" : ""),
			                       jv_copy(frame));
		jv_free(frame);
	}
	if (count > FRAMES_IN_SIGNATURE)
		add_text(view, FZ_CODE, "Stack", jv_copy(all), lines);
	jv_free(all);
	jv_free(frames);
}

static void
add_note(struct fz_buf *notes, const char *label, const char *text)
{
	if (!fz_filled(text))
		return;
	char *line = fz_one_line(text, NOTE_BYTES);
	fz_buf_printf(notes, "%s%s%s", notes->len ? "\n" : "", label, line);
	free(line);
}

static void
add_notes(struct fz_view *view, const struct fz_record *finding)
{
	char *names = fz_unrecorded_variables(finding);
	struct fz_buf notes = { 0 };

	add_note(&notes, "Expected to hold: ", fz_get(finding, "run.expect"));
	add_note(&notes, "Set for the replay: ", names);
	add_note(&notes, "Matches: ", fz_get(finding, "dedup.known.title"));
	add_note(&notes, "See: ", fz_get(finding, "dedup.known.url"));
	add_note(&notes, "Source: ", fz_get(finding, "url"));
	add_note(&notes, "Filed: ", fz_get(finding, "filed"));
	add_note(&notes, "A tool failed on this finding: ", fz_get(finding, "error.message"));
	if (notes.len)
		add_part(view, FZ_PROSE, fz_format("Notes"), notes.data);
	free(names);
}

struct fz_view
fz_view(const struct fz_record *finding, struct fz_view_settings settings)
{
	struct fz_view view = { .title = fz_title(finding) };

	add_badges(&view, finding, settings.count);
	add_words(&view, finding, settings.lines);
	add_program(&view, finding, settings.lines);
	add_replay(&view, finding, settings);
	add_outputs(&view, finding, settings.lines / 3);
	if (settings.lines >= ROOM_FOR_STACK) /* a short view makes do with the signature */
		add_stack(&view, finding, settings.lines / 5);
	add_notes(&view, finding);
	return view;
}

void
fz_part_free(struct fz_part *part)
{
	free(part->heading);
	free(part->text);
}

void
fz_view_free(struct fz_view *view)
{
	for (size_t i = 0; i < view->parts.len; i++)
		fz_part_free(&view->parts.at[i]);
	free(view->parts.at);
	fz_strings_free(&view->badges);
	free(view->title);
	*view = (struct fz_view){ 0 };
}
