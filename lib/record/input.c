/* Records from a list of files. */
#include "record/lines.h"
#include "record/record.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

struct fz_input {
	char *const *files; /* from the current one on */
	char *only[2];
	enum fz_reading how;
	struct fz_filter *where;
	struct fz_lines lines; /* its descriptor is -1 between files */
	bool any_record;
	size_t brace; /* the number of a line that is only "{", until the next one explains it */
	struct stat output; /* as it was before the tool wrote anything */
};

static bool
is_stdin(const char *path)
{
	return !strcmp(path, "-");
}

static const char *
current_name(const struct fz_input *in)
{
	return is_stdin(*in->files) ? "stdin" : *in->files;
}

struct fz_input *
fz_open(char *const *files, enum fz_reading how)
{
	static char *const only_stdin[] = { "-", NULL };
	struct fz_input *in =
		FZ_NEW(struct fz_input, *files ? files : only_stdin, .how = how, .lines.fd = -1);
	struct stat info;

	for (char *const *file = files; *file && how != FZ_FOLLOW; file++) {
		if (!is_stdin(*file) && access(*file, R_OK) < 0)
			fz_die("%s: %m", *file);
		if (!is_stdin(*file) && stat(*file, &info) == 0 && S_ISDIR(info.st_mode))
			fz_die("%s is a folder; fz-mine turns a folder into records", *file);
	}
	fstat(STDOUT_FILENO, &in->output);
	if (fz_where && how < FZ_SIDE)
		in->where = fz_filter("--where", fz_where);
	return in;
}

struct fz_input *
fz_open_path(const char *path, enum fz_reading how)
{
	struct fz_input *in = fz_open((char *[]){ (char *)path, NULL }, how);

	in->only[0] = (char *)path;
	in->files = in->only;
	return in;
}

/* A lone brace opens indented JSON if a key or its partner comes next. If not, a kill tore it. */
static bool
explain_brace(struct fz_input *in, char next)
{
	bool indented = in->brace && (next == '"' || next == '}');

	if (in->brace)
		fz_warn("%s:%zu: %s", current_name(in), in->brace,
		        indented ? "this is indented JSON; make it one record a line with: jq -c ."
		                 : "not JSON: Unfinished JSON term at EOF");
	in->brace = 0;
	return indented;
}

static void
end_file(struct fz_input *in)
{
	explain_brace(in, '\0');
	if (in->lines.fd > STDIN_FILENO)
		close(in->lines.fd);
	fz_lines_free(&in->lines);
	in->lines = (struct fz_lines){ .fd = -1 };
	in->any_record = false;
	in->files++;
}

/* A file that is wrong throughout gets one message, not one a line. */
static const char *
wrong_throughout(const struct fz_input *in, const char *line, size_t len)
{
	if (in->any_record)
		return NULL;
	if (len >= 2 && (!memcmp(line, "\xff\xfe", 2) || !memcmp(line, "\xfe\xff", 2)))
		return "this is UTF-16; convert it with: iconv -f utf-16 -t utf-8";
	size_t second = 1 + strspn(line + 1, " \t");

	if (line[0] == '[' && (second >= len || line[second] == '{' || line[second] == ']'))
		return "this is a JSON array; make it one record a line with: jq -c '.[]'";
	return NULL;
}

static struct fz_record *
parse(struct fz_input *in, const char *line, size_t len)
{
	if (len >= 3 && !memcmp(line, "\xef\xbb\xbf", 3)) { /* on any line, after cat */
		line += 3;
		len -= 3;
	}
	while (len && line[len - 1] && strchr(" \t\r", line[len - 1]))
		len--;
	if (!len)
		return NULL;
	if (explain_brace(in, line[strspn(line, " \t")])) {
		end_file(in);
		return NULL;
	}
	if (!in->any_record && len == 1 && *line == '{') {
		in->brace = in->lines.number;
		return NULL;
	}

	const char *file_flaw = wrong_throughout(in, line, len);
	char *cause = NULL;
	struct fz_record *record = file_flaw ? NULL : fz_record_parse(line, len, &cause);

	if (record) {
		record->file = current_name(in);
		record->number = in->lines.number;
		in->any_record = true;
		return record;
	}
	fz_warn("%s:%zu: %s", current_name(in), in->lines.number, file_flaw ? file_flaw : cause);
	free(cause);
	if (file_flaw)
		end_file(in);
	return NULL;
}

/* Whether the tool is to see the record. If not, this disposes of it. */
static bool
admit(const struct fz_input *in, struct fz_record *record)
{
	if (in->how >= FZ_SIDE)
		return true;
	bool wanted = !in->where || fz_filter_true(in->where, record->json);

	if (wanted && (in->how != FZ_TRIAGE || fz_is_finding(record))) {
		fz_ensure_id(record);
		return true;
	}
	if (in->how == FZ_CONSUME)
		fz_record_free(record);
	else
		fz_pass(record);
	return false;
}

/* False if the file is yet to be made. */
static bool
open_file(struct fz_input *in)
{
	const char *path = *in->files;
	struct stat input;

	in->lines.fd = is_stdin(path) ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	in->lines.growing = in->how == FZ_FOLLOW;
	if (in->lines.fd < 0 && in->lines.growing && errno == ENOENT)
		return false;
	if (in->lines.fd < 0) {
		fz_warn("%s: %m", path);
		end_file(in);
	} else if (!in->lines.growing && fstat(in->lines.fd, &input) == 0 &&
	           S_ISREG(input.st_mode) && input.st_dev == in->output.st_dev &&
	           input.st_ino == in->output.st_ino) {
		/* After "tool file >>file", reading on would never end. */
		in->lines.stop = in->output.st_size ? in->output.st_size : -1;
	}
	return true;
}

struct fz_record *
fz_read_now(struct fz_input *in)
{
	while (*in->files && (in->how >= FZ_CONSUME || !fz_backlog_full())) {
		struct fz_record *record;
		const char *line;
		size_t len;

		if (in->lines.fd < 0) {
			if (!open_file(in))
				return NULL;
			continue;
		}
		enum fz_line state = fz_next_line(&in->lines, &line, &len);

		if (state == FZ_LINE_WAIT)
			return NULL;
		if (state == FZ_LINE_END)
			end_file(in);
		else if (state == FZ_LINE_BAD)
			fz_warn("%s:%zu: %s", current_name(in), in->lines.number, in->lines.cause);
		else if ((record = parse(in, line, len)) && admit(in, record))
			return record;
	}
	return NULL;
}

struct fz_record *
fz_read_before(struct fz_input *in, double deadline)
{
	struct fz_record *record;

	while (!(record = fz_read_now(in)) && !fz_at_end(in)) {
		int millis = isinf(deadline) ? -1 : (int)((deadline - fz_now()) * 1000);

		if (isfinite(deadline) && (millis <= 0 || fz_backlog_full()))
			break;
		fz_flush();
		poll(&(struct pollfd){ .fd = in->lines.fd, .events = POLLIN }, 1, millis);
	}
	return record;
}

struct fz_record *
fz_read(struct fz_input *in)
{
	return fz_read_before(in, INFINITY);
}

bool
fz_at_end(const struct fz_input *in)
{
	return !*in->files;
}

int
fz_input_fd(const struct fz_input *in)
{
	return fz_backlog_full() ? -1 : in->lines.fd;
}

void
fz_close(struct fz_input *in)
{
	if (!in)
		return;
	if (*in->files)
		end_file(in);
	fz_filter_free(in->where);
	free(in);
}
