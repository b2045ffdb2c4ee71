/* The tests that fixing commits added, and the code in their messages. */
#include "mine.h"
#include "process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define LARGEST_FILE (8 << 20) /* beyond this it was generated */

struct git {
	pid_t pid;
	FILE *in, *out;
};

/* Starts git with pipes at both ends. */
static struct git
start_git(const char *const *argv)
{
	int in[2], out[2];
	pid_t pid;

	if (pipe2(in, O_CLOEXEC) < 0 || pipe2(out, O_CLOEXEC) < 0 ||
	    (pid = fz_launch(&(struct fz_launch){ argv, .in = in[0], .out = out[1] })) < 0)
		fz_die("cannot run git: %s", strerror(errno));
	close(in[0]);
	close(out[1]);
	return (struct git){ pid, fdopen(in[1], "w"), fdopen(out[0], "r") };
}

static bool
finish_git(struct git *git)
{
	fclose(git->in);
	fclose(git->out);
	return fz_wait(git->pid) == 0;
}

/* Reads up to `end`, which it drops. */
static bool
read_field(FILE *from, struct fz_buf *field, char end)
{
	int c;

	fz_buf_room(field, 0);
	fz_buf_cut(field, 0);
	while ((c = getc_unlocked(from)) != EOF && c != end)
		fz_buf_putc(field, (char)c);
	return c != EOF;
}

static bool
read_blob(struct git *store, struct fz_span id, struct fz_buf *blob, bool needed)
{
	FZ_PATTERN(header, "\\A\\w+ (\\w+) (\\d+)\\z");
	struct fz_match part;

	fprintf(store->in, "%.*s\n", (int)id.len, id.at);
	fflush(store->in);
	if (!read_field(store->out, blob, '\n') || !fz_matches(&header, fz_buf_span(blob), &part)) {
		if (needed)
			fz_warn_once(NULL, "git lacks some files of this history");
		return false;
	}
	bool is_file = *part.group[1].at == 'b';
	size_t len = strtoull(part.group[2].at, NULL, 10);
	/* Git sends all of a file, so one that is too large passes through in pieces. */
	size_t left = len;
	do {
		size_t piece = FZ_MIN(left, LARGEST_FILE);

		fz_buf_cut(blob, 0);
		fz_buf_cut(blob, fread(fz_buf_room(blob, piece), 1, piece, store->out));
		left -= blob->len;
	} while (left && blob->len);
	getc(store->out);
	if (len > LARGEST_FILE)
		leave_out(TOO_LARGE);
	return is_file && len <= LARGEST_FILE && !left && tidy_text(blob);
}

/* A test as a commit left it. */
struct change {
	struct git *store;
	const char *commit;
	struct report report;
};

static bool
read_from_commit(const struct origin *origin, const char *folder, const char *name,
                 struct fz_buf *text)
{
	const struct change *change = origin->data;
	char *id = fz_format("%s:%s%s", change->commit, folder + (*folder == '/'), name);
	bool found = !strchr(id, '\n') && read_blob(change->store, fz_span_of(id), text, false);

	free(id);
	return found;
}

static struct fz_record *
start_record(const struct origin *origin, const struct fz_language *language, const char *label,
             size_t line)
{
	const struct change *change = origin->data;

	(void)label, (void)line;
	return report_record(&change->report, language);
}

static bool
is_test(const char *path)
{
	FZ_PATTERN(
		test,
		"(?i)(?:^|[/_.-])(?:(?:unit|bin|mjs)?tests?\\d*|testsuite|testdata|specs?|regress\\w*)[/_.-]"
		"|(?:^|/)t/");

	return (is_program_path(path) || may_hold_tests(path)) &&
	       (settings.include.len || fz_matches(&test, fz_span_of(path), NULL));
}

/* `entry` is a line of git's raw diff format. Links and submodules have other modes. */
static void
mine_change(struct git *store, struct fz_span entry, const char *path, struct report test)
{
	FZ_PATTERN(file, ":\\d+ 100\\d+ (\\w+) (\\w+) ([AM])");
	struct fz_buf before = { 0 }, after = { 0 };
	struct fz_match part;

	if (!fz_matches(&file, entry, &part) || !is_test(path))
		return;
	bool added = *part.group[3].at == 'A';
	if (read_blob(store, part.group[2], &after, true) &&
	    (added || read_blob(store, part.group[1], &before, true))) {
		struct fz_span old = fz_buf_span(&before);
		char *url = fz_format("%s:%s", test.url, path);
		char *full_path = fz_format("/%s", path);
		struct change change = { store, test.url, test };

		change.report.url = url;
		change.report.kind = "test";
		mine_tests(&(struct origin){ path, full_path, !is_program_path(path),
		                             .no_repeats = true, read_from_commit, start_record,
		                             &change },
		           fz_buf_span(&after), added ? NULL : &old);
		free(full_path);
		free(url);
	}
	fz_buf_free(&before);
	fz_buf_free(&after);
}

/* Each field ends with NUL: a commit's name and message, then each change and its path. */
static void
read_log(struct git *log, struct git *store)
{
	struct fz_buf field = { 0 }, message = { 0 }, path = { 0 };
	struct report commit = { .kind = "commit" };
	char name[65] = "";
	bool fixes = false;

	while (wants_more() && read_field(log->out, &field, '\0')) {
		if (strchr(field.data, ':')) {
			if (strchr(field.data, 'R')) /* a move has two paths */
				read_field(log->out, &path, '\0');
			if (read_field(log->out, &path, '\0') && fixes)
				mine_change(store, fz_buf_span(&field), path.data, commit);
		} else if (field.len && read_field(log->out, &message, '\0')) {
			char *body = message.data + strcspn(message.data, "\n");

			fixes = fz_search(settings.fixes, message.data, message.len, NULL, NULL);
			snprintf(name, sizeof name, "%s", field.data);
			if (*body)
				*body++ = '\0';
			commit.url = name;
			commit.title = message.data;
			commit.text = body + strspn(body, "\n");
			if (fixes)
				emit_report(&commit);
		}
	}
	fz_buf_free(&field);
	fz_buf_free(&message);
	fz_buf_free(&path);
}

void
mine_git(const char *repository)
{
	char *since = fz_format("--max-age=%lld", (long long)settings.since);
	/* A file that was only moved is not new. The last options overrule the user's settings. */
	struct git log = start_git((const char *[]){
		"git", "-C", repository, "log", "-z", "--format=%H%x00%B", "--raw", "--no-abbrev",
		"--no-merges", "-M100%", since, "--root", "--no-color", "--no-show-signature",
		"--no-notes", "--encoding=UTF-8", NULL });
	int first = getc(log.out);

	if (first != EOF) {
		struct git store = start_git(
			(const char *[]){ "git", "-C", repository, "cat-file", "--batch", NULL });

		ungetc(first, log.out);
		read_log(&log, &store);
		finish_git(&store);
	}
	if (!finish_git(&log) && wants_more()) {
		if (first == EOF)
			fz_die("%s: git cannot read a history here", repository);
		fz_warn("%s: git could not read all of the history", repository);
	}
	free(since);
}
