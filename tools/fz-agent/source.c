/*
 * The target's source. Its text files are listed once, and a model's path is only ever compared
 * with that list, so no path can lead elsewhere.
 */
#include "agent.h"
#include "core/pattern.h"
#include "syntax/syntax.h"

#include <fcntl.h>
#include <fts.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NO_SUCH(what) "Error: no such " what " in the source. Paths are relative to its top."

enum { MOST_FILE_BYTES = 8 << 20, MOST_LINES = 200, MOST_MATCHES = 60, LINE_BYTES = 200 };

fz_strings source_paths;
static int root = -1;

char *
source_read(const char *path)
{
	static struct fz_buf text;
	/* A file may have become a link or a pipe since it was listed. */
	struct open_how how = { .flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK,
		                .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS };
	int fd = (int)syscall(SYS_openat2, root, path, &how, sizeof how);

	if (fd < 0)
		return NULL;
	fz_buf_cut(&text, 0);
	bool ok = fz_read_fd(&text, fd) && strlen(text.data) == text.len;

	close(fd);
	return ok ? text.data : NULL;
}

static int
by_name(const FTSENT **one, const FTSENT **other)
{
	return strcmp((*one)->fts_name, (*other)->fts_name);
}

void
source_open(void)
{
	char *folder = FZ_TEXT("%s/.", plan.source);
	FTS *walk = fts_open((char *[]){ folder, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, by_name);

	if ((root = open(plan.source, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0 || !walk)
		fz_die("--source %s: %m", plan.source);
	for (FTSENT *entry; (entry = fts_read(walk));) {
		if (!entry->fts_level)
			continue;
		const char *path = entry->fts_path + strlen(folder) + 1;

		/* Hidden files are where keys are kept. */
		if (*entry->fts_name == '.' || !strcmp(entry->fts_name, "node_modules"))
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_F && entry->fts_statp->st_size <= MOST_FILE_BYTES &&
		         source_read(path))
			FZ_PUSH(source_paths, fz_format("%s", path));
	}
	fts_close(walk);
}

const char *
source_below(const char *path, const char *place)
{
	while (*place == '.' && (!place[1] || place[1] == '/'))
		place += 1 + strspn(place + 1, "/");
	size_t len = strlen(place);

	while (len > 1 && place[len - 1] == '/')
		len--;
	if (!len)
		return path;
	if (strncmp(path, place, len) != 0 || (path[len] && path[len] != '/'))
		return NULL;
	return path + len + (path[len] == '/');
}

bool
source_is_code(const char *path, size_t sites)
{
	FZ_PATTERN(aside, "(?i)(?:^|[/_.-])(?:tests?\\d*|testsuite|testdata|spec|docs?|examples?|"
	                  "bench(?:marks?)?|vendor|third_party|changelog|news|readme)(?:[/_.-]|$)|"
	                  "\\.(?:mdx?|rst|txt|texi|html|json|map|snap|log|d\\.ts|\\d)$");

	return !fz_matches(&aside, fz_span_of(path), NULL) &&
	       (sites || fz_language_of_path(path)->name);
}

static void
add_line(struct fz_buf *out, const char *path, size_t number, const char *line)
{
	size_t len = strcspn(line, "\r\n");

	fz_buf_printf(out, "%s%s%zu: ", path ? path : "", path ? ":" : "", number);
	fz_buf_printable(out, line, fz_utf8_prefix(line, len, LINE_BYTES));
	fz_buf_putc(out, '\n');
}

size_t
source_sites(const char *path, fz_strings *lines)
{
	FZ_PATTERN(
		site,
		"(?i)(?:assert|unreachable|internal_?(?:compiler_?)?error)\\w{0,20}+!? ?\\(|"
		"\\b(?:abort|panic|(?:span_)?bug|ice|unimplemented|todo|unwrap|invariant)!? ?\\(|"
		"^\\s*+assert\\b|\\bfailwith\\b|internal (?:compiler )?error|"
		"(?:can ?not|can't|should(?: not|n't| never)) happen");
	FZ_PATTERN(function,
	           "^(?=\\w)[^(=;]*?\\b([A-Za-z_][\\w:]*+) ?\\((?!.*;)|\\b(?:fn|def) (\\w+)");
	size_t count = 0, number = 0;
	char *rest = source_read(path);
	struct fz_span name = { 0 };
	struct fz_match match;

	for (char *line; number++, (line = strsep(&rest, "\n"));) {
		struct fz_buf shown = { 0 };

		if (!fz_matches(&site, fz_span_of(line), NULL)) {
			if (lines &&
			    fz_matches(&function,
			               (struct fz_span){ line, strnlen(line, LINE_BYTES) }, &match))
				name = match.group[match.group[1].at ? 1 : 2];
			continue;
		}
		count++;
		if (lines) {
			if (name.len) /* a bare "unreachable ();" says nothing without it */
				fz_buf_printf(&shown, "In %.*s:\n", (int)name.len, name.at);
			name.len = 0;
			add_line(&shown, path, number, line + strspn(line, " \t"));
			FZ_PUSH(*lines, shown.data);
		}
	}
	return count;
}

void
source_list(struct call *call)
{
	const char *last = "";

	for (size_t i = 0; i < source_paths.len; i++) {
		const char *path = source_paths.at[i],
			   *name = source_below(path, argument(call, "path"));

		if (!name)
			continue;
		const char *end = strchrnul(name, '/');
		int len = (int)(end - path) + (*end == '/');

		if (!*end || strncmp(last, path, len) != 0)
			fz_buf_printf(&call->answer, "%.*s\n", len, path);
		last = path;
	}
	if (!call->answer.len)
		fz_buf_puts(&call->answer, NO_SUCH("folder"));
}

void
source_search(struct call *call)
{
	const char *wanted = argument(call, "text");
	size_t files = 0, matches = 0;

	for (size_t i = 0; i < source_paths.len && matches <= MOST_MATCHES; i++) {
		const char *path = source_paths.at[i];
		char *rest = source_below(path, argument(call, "path")) ? source_read(path) : NULL;
		size_t number = 0;

		files += rest != NULL;
		for (char *line; number++, (line = strsep(&rest, "\n"));)
			if (strcasestr(line, wanted) && ++matches <= MOST_MATCHES)
				add_line(&call->answer, path, number, line + strspn(line, " \t"));
	}
	if (!files)
		fz_buf_puts(&call->answer, NO_SUCH("file or folder"));
	else if (!matches)
		fz_buf_puts(&call->answer, "No line holds that text.");
	else if (matches > MOST_MATCHES)
		fz_buf_puts(&call->answer, "[there are more]");
}

void
source_show(struct call *call)
{
	double first =
		fz_json_number(call->arguments, "line", strtod(argument(call, "line"), NULL));
	size_t number = 0, shown = 0;
	char *rest = NULL;

	for (size_t i = 0; !rest && i < source_paths.len; i++) {
		const char *more = source_below(source_paths.at[i], argument(call, "path"));

		rest = more && !*more ? source_read(source_paths.at[i]) : NULL;
	}
	if (!rest)
		fz_buf_puts(&call->answer, NO_SUCH("file"));
	for (char *line; shown < MOST_LINES && rest && *rest && (line = strsep(&rest, "\n"));) {
		if ((double)++number >= first) {
			add_line(&call->answer, NULL, number, line);
			shown++;
		}
	}
	if (!call->answer.len)
		fz_buf_printf(&call->answer, "The file has %zu lines.", number);
	else if (rest && *rest)
		fz_buf_puts(&call->answer, "[there are more]");
}
