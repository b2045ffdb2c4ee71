/* What is worth showing of a finding, apart from any format. */
#include "report/report.h"

#include "bug/builds.h"
#include "core/pattern.h"
#include "syntax/syntax.h"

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
	struct fz_digits digits =
		number < 1000 ? (struct fz_digits){ 0 } : fz_digits(number / 1000);

	sprintf(strchr(digits.text, '\0'), number < 1000 ? "%zu" : ",%03zu", number % 1000);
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

/* Takes the text. */
static void
add_part(struct fz_view *view, enum fz_part_kind kind, const char *heading, char *text)
{
	FZ_PUSH(view->parts, (struct fz_part){ kind, fz_format("%s", heading), .text = text });
}

/* Adds nothing if the text is blank. */
static void
add_clipped(struct fz_view *view, enum fz_part_kind kind, const char *heading, struct fz_span text,
            size_t lines)
{
	if (text.len && strspn(text.at, " \t\r\n") < text.len)
		add_part(view, kind, heading, clip(text.at, text.len, lines));
}

/* For a tracker's form: the parts from the one at `first` on. */
static void
name_parts(struct fz_view *view, size_t first, const char *name)
{
	for (size_t i = first; i < view->parts.len; i++)
		view->parts.at[i].name = name;
}

static void
add_named(struct fz_view *view, const char *name, const char *heading, struct fz_span text,
          size_t lines)
{
	size_t first = view->parts.len;

	add_clipped(view, FZ_CODE, heading, text, lines);
	name_parts(view, first, name);
}

/* With any NULs in it. Empty unless it is a string. */
static struct fz_span
string_at(jv json, const char *path)
{
	const char *text = fz_json_string(json, path);

	return (struct fz_span){ text, text ? jv_string_length_bytes(fz_json(json, path)) : 0 };
}

static void
add_badge(struct fz_view *view, const char *text)
{
	FZ_PUSH(view->badges, fz_format("%s", text));
}

static void
add_badges(struct fz_view *view, const struct fz_record *finding, size_t count)
{
	enum fz_verdict verdict = fz_verdict_of(finding);
	enum fz_review review = fz_review_named(fz_get(finding, "review"));
	struct fz_version_range range = fz_range_of(finding);

	add_badge(view, verdict == FZ_NO_VERDICT ? "report" : fz_verdict_names[verdict]);
	if (count > 2)
		FZ_PUSH(view->badges, fz_format("found %s times", fz_digits(count).text));
	else if (count)
		add_badge(view, count == 1 ? "found once" : "found twice");
	if (fz_json_has(finding->json, "run.flaky"))
		add_badge(view, fz_json_true(finding->json, "run.flaky") ? "flaky" : "reproduced");
	if (fz_json_has(finding->json, "run.replays"))
		FZ_PUSH(view->badges, fz_format("repeated in %g of %g replays",
		                                fz_json_number(finding->json, "run.repeats", 0),
		                                fz_json_number(finding->json, "run.replays", 0)));
	if (fz_json_true(finding->json, "run.after_error"))
		add_badge(view, "after an error");
	if (range.words)
		add_badge(view, range.words);
	fz_range_free(&range);
	if (review)
		add_badge(view, fz_review_names[review]);
	if (fz_json_true(finding->json, "dedup.regression"))
		add_badge(view, "regression");
	else if (fz_ruling_is(finding, FZ_UNSURE))
		add_badge(view, "perhaps a duplicate");
}

static void
add_words(struct fz_view *view, const struct fz_record *finding, size_t lines)
{
	const char *summary = fz_written_summary(finding), *text = fz_get(finding, "text");
	const char *signature = fz_signature(finding);
	char *flat = fz_one_line(text ? text : "", TITLE_BYTES);

	/* Whole, since issues are matched by the signatures that they quote. */
	if (signature && strlen(signature) > TITLE_BYTES)
		add_named(view, "signature", "Signature", fz_span_of(signature), lines);
	if (summary && strcmp(summary, view->title) != 0)
		add_clipped(view, FZ_PROSE, "Summary", fz_span_of(summary), lines);
	if (strcmp(flat, view->title) != 0)
		add_clipped(view, FZ_PROSE, "Report", string_at(finding->json, "text"), lines);
	free(flat);
}

static size_t
original_size(const struct fz_record *finding)
{
	struct fz_span plain = string_at(finding->json, "original_code");
	struct fz_span encoded = string_at(finding->json, "original_code_b64");

	while (encoded.len && encoded.at[encoded.len - 1] == '=')
		encoded.len--;
	return plain.at ? plain.len : encoded.len * 3 / 4;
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
	add_clipped(view, FZ_CODE, "Files beside it", fz_buf_span(&all), lines);
	fz_buf_free(&all);
}

static void
add_program(struct fz_view *view, const struct fz_record *finding, size_t lines)
{
	const char *flaw;
	struct fz_program *program = fz_program_of(finding, &flaw);

	if (!program) {
		if (fz_has_program(finding))
			add_part(view, FZ_PROSE, "Unusable program", fz_format("%s", flaw));
		return;
	}
	size_t size = fz_code(program)->len, before = original_size(finding);
	char *file = fz_program_file(finding);
	char *heading = before > size ? fz_format("Program, reduced from %s bytes to %s",
	                                          fz_digits(before).text, fz_digits(size).text)
	                              : fz_format(size ? "Program" : "Program, which is empty");

	FZ_PUSH(view->parts,
	        (struct fz_part){ FZ_CODE, heading, clip(fz_code(program)->data, size, lines),
	                          fz_language_of_path(file)->name, "program" });
	add_clipped(view, FZ_CODE, "Its input", fz_stdin(program), lines);
	add_files(view, fz_files(program), lines);
	fz_program_free(program);
	free(file);
}

static void
add_replay(struct fz_view *view, const struct fz_record *finding, struct fz_view_settings settings)
{
	const char *advice = "Too long to paste: fz-report --reproducers DIR writes a script.";
	const char *heading = settings.public ? "In an empty folder" : "Replay";
	char *command = settings.public ? fz_paste_command(finding) : fz_replay_command(finding);
	bool fits = command && strlen(command) <= settings.longest_command;
	size_t first = view->parts.len;

	if (command && settings.reproducer && !settings.public)
		add_part(view, FZ_COMMAND, heading, fz_reproducer_command(settings.reproducer));
	else if (fits)
		add_part(view, FZ_COMMAND, heading, fz_format("%s", command));
	else if (command)
		add_part(view, FZ_PROSE, heading, fz_format("%s", advice));
	name_parts(view, first, "command");
	free(command);
}

/* As a terminal would show it. */
static void
add_whole_output(struct fz_view *view, jv finding, size_t lines)
{
	static const char *const streams[] = { "run.stdout", "run.stderr" };
	const char *signal = fz_json_string(finding, "run.signal");
	struct fz_buf all = { 0 };

	for (size_t i = 0; i < FZ_COUNT(streams); i++) {
		struct fz_span text = string_at(finding, streams[i]);

		if (text.len)
			fz_buf_line(&all,
			            (struct fz_span){ text.at,
			                              text.len - (text.at[text.len - 1] == '\n') });
	}
	if (signal)
		fz_buf_printf(&all, "[killed by %s]", signal);
	add_named(view, "output", "Output", fz_buf_span(&all), lines);
	fz_buf_free(&all);
}

static void
add_outputs(struct fz_view *view, jv finding, size_t lines, bool public)
{
	if (public) {
		add_whole_output(view, finding, lines);
	} else {
		add_clipped(view, FZ_CODE, "Standard output", string_at(finding, "run.stdout"),
		            lines);
		add_clipped(view, FZ_CODE, "Standard error", string_at(finding, "run.stderr"),
		            lines);
	}
	FZ_EACH (other, finding, "run.others") {
		const char *command = fz_json_string(other.json, "command");
		const char *out = fz_json_string(other.json, "stdout");
		const char *err = fz_json_string(other.json, "stderr");
		char *both = fz_format("$ %s\n%s%s", command ? command : "", out ? out : "",
		                       err ? err : "");

		add_clipped(view, FZ_CODE, "Transformed program", string_at(other.json, "code"),
		            3 * lines);
		add_clipped(view, FZ_CODE, "Compared with", fz_span_of(both), lines);
		free(both);
	}
}

static void
add_stack(struct fz_view *view, const struct fz_record *finding, size_t lines, int fewest)
{
	struct fz_buf all = { 0 };
	int count = 0;

	FZ_EACH (frame, finding->json, "run.frames")
		if (frame.text)
			fz_buf_printf(&all, "%s%s", count++ ? "\n" : "", frame.text);
	if (count >= fewest)
		add_named(view, "stack", "Stack", fz_buf_span(&all), lines);
	fz_buf_free(&all);
}

char *
fz_validity(const struct fz_record *finding)
{
	struct fz_version_range range = fz_range_of(finding);
	char *sentence = NULL;
	bool after_error = fz_json_true(finding->json, "run.after_error");

	if (after_error && range.working && !range.original)
		sentence =
			fz_format("The crash follows an error, though version %s accepts the code.",
		                  range.working);
	else if (after_error)
		sentence = fz_format("The code is invalid: the crash follows an error.");
	else if (range.original)
		sentence = fz_format(
			"Version %s rejects this code, but accepts the program that it was reduced from, which has the same bug.",
			range.working);
	else if (range.working)
		sentence = fz_format("The code seems valid: version %s accepts it.", range.working);
	else if (fz_field_is(finding, "bisect.before", "ok"))
		sentence = fz_format("The code seems valid: an earlier commit accepts it.");
	else if (fz_json_has(finding->json, "run.after_error"))
		sentence =
			fz_format("The code may be valid: no error is reported before the crash.");
	fz_range_free(&range);
	return sentence;
}

static void
add_build(struct fz_view *view, const struct fz_record *finding, size_t lines)
{
	jv target = fz_peek(finding->json, "run.target");
	const char *about = fz_filled(fz_json_string(target, "about"));
	char *validity = fz_validity(finding);

	add_named(view, "version", "Version", string_at(target, about ? "about" : "version"),
	          lines);
	add_named(view, "platform", "Platform", string_at(target, "platform"), 1);
	add_named(view, "validity", "Validity", fz_span_of(validity), 1);
	free(validity);
}

static void
add_versions(struct fz_view *view, const struct fz_record *finding, size_t lines)
{
	struct fz_buf all = { 0 };

	FZ_EACH (tried, finding->json, "versions") {
		const char *name =
			fz_json_or(tried.json, "version", fz_json_string(tried.json, "command"));
		const char *verdict = fz_json_or(tried.json, "verdict", "another result");

		if (!name || !fz_json_has(tried.json, "same"))
			continue;
		fz_buf_printf(&all, "%s%s: %s%s\n", name,
		              fz_json_true(tried.json, "original") ? ", before reduction" : "",
		              fz_json_true(tried.json, "same")
		                      ? "the same bug"
		                      : fz_json_or(tried.json, "signature", verdict),
		              fz_json_has(tried.json, "fitted")
		                      ? ", with only the flags that it has"
		                      : "");
	}
	add_named(view, "versions", "Other versions", fz_buf_span(&all), lines);
	fz_buf_free(&all);
}

static void
add_commit(struct fz_view *view, jv bisect)
{
	const char *commit = fz_json_string(bisect, "commit");
	bool regression = !fz_json_has(bisect, "before") || fz_json_is(bisect, "before", "ok");
	char *line = commit ? fz_format("%s %s", commit, fz_json_or(bisect, "subject", ""))
	                    : fz_format("%s", fz_json_or(bisect, "why", ""));

	add_named(view, "commit",
	          !commit      ? "No first bad commit"
	          : regression ? "First bad commit"
	                       : "First commit with the bug; the one before fails too",
	          fz_span_of(line), 3);
	free(line);
}

static void
add_notes(struct fz_view *view, const struct fz_record *finding)
{
	char *names = fz_unrecorded_variables(finding);
	const char *notes[][2] = {
		{ "Expected to hold", fz_get(finding, "run.expect") },
		{ "Set for the replay", names },
		{ "The command needs, in its folder or on PATH", fz_get(finding, "run.needs") },
		{ fz_ruling_is(finding, FZ_YES) ? "A duplicate" : "Perhaps a duplicate",
		  fz_get(finding, "dedup.why") },
		{ "Matches", fz_get(finding, "dedup.known.title") },
		{ "See", fz_get(finding, "dedup.known.url") },
		{ "Source", fz_get(finding, "url") },
		{ "Filed", fz_get(finding, "filed") },
		{ "A tool failed on this finding", fz_get(finding, "error.message") },
	};
	struct fz_buf all = { 0 };

	for (size_t i = 0; i < FZ_COUNT(notes); i++) {
		char *line = fz_filled(notes[i][1]) ? fz_one_line(notes[i][1], NOTE_BYTES) : NULL;

		if (line)
			fz_buf_printf(&all, "%s%s: %s", all.len ? "\n" : "", notes[i][0], line);
		free(line);
	}
	if (all.len)
		add_part(view, FZ_PROSE, "Notes", all.data);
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
	add_outputs(&view, finding->json, settings.lines / 3, settings.public);
	if (settings.public)
		add_build(&view, finding, settings.lines / 3);
	if (settings.lines >=
	    ROOM_FOR_STACK) { /* a short view makes do with its title and badges */
		add_stack(&view, finding, settings.lines / 5,
		          settings.public ? 1 : FRAMES_IN_SIGNATURE + 1);
		add_versions(&view, finding, settings.lines / 5);
	}
	add_commit(&view, fz_peek(finding->json, "bisect"));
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
