/*
 * A repository's commits: listing them, building them in a copy, and a journal of what each did,
 * from which a run that was killed goes on.
 */
#include "bisect.h"

#include "compose/compose.h"
#include "core/pattern.h"

#include <fcntl.h>
#include <unistd.h>

enum { LOG_BYTES = 800 };

static const char *const conduct_names[] = { "accepts", "rejects", "other", "same", "unbuilt" };

/* What an earlier commit left behind could pass for this one's. */
static const char checkout[] = "cd \"$0\" && rm -f .git/index.lock .git/HEAD.lock && "
			       "git checkout -qf --detach \"$1\" && git clean -qffdx";
static const char compile[] = "cd \"$0\" && exec sh -c \"$1\" 2>&1";

struct history history = { .bad = "HEAD" };

static const char *tree, *log_path, *journal_path, *recipe;
static int journal = -1;
static bool own_folder;
static struct fz_map conducts; /* plus one, by commit and finding */

/* Takes the text, which may be NULL. */
static const char *
first_line(char *text)
{
	if (text)
		text[strcspn(text, "\n")] = '\0';
	return text ? fz_lasting(text) : NULL;
}

static const char *
commit_named(const char *option, const char *name)
{
	const char *commit =
		first_line(output_of("git -C %s rev-parse --verify --end-of-options %s",
	                             history.repository, FZ_TEXT("%s^{commit}", name)));

	if (!commit)
		fz_die("%s %s: no such commit in %s", option, name, history.repository);
	return commit;
}

static const char *
hash_of(const char *text)
{
	return FZ_TEXT("%s", fz_hex(fz_hash128(text, strlen(text))).text);
}

static void
lock_folder(void)
{
	const char *home = fz_getenv("HOME"), *cache = fz_getenv("XDG_CACHE_HOME");

	if ((own_folder = !history.folder)) {
		if (!cache && !home)
			fz_die("HOME is not set; give --work DIR");
		history.folder = FZ_TEXT("%s%s/fz/bisect-%.16s", cache ? cache : home,
		                         cache ? "" : "/.cache", recipe);
	}
	char *folder = fz_make_folders(history.folder) ? realpath(history.folder, NULL) : NULL;

	if (!folder)
		fz_die("%s: %m", history.folder);
	history.folder = fz_lasting(folder);
	tree = FZ_TEXT("%s/fz-bisect-tree", folder);
	log_path = FZ_TEXT("%s/build.log", folder);
	journal = fz_open_append(journal_path = FZ_TEXT("%s/journal.ndjson", folder));
	/* Unlike flock, this is not handed down to children that outlive us for a moment. */
	if (fcntl(open(FZ_TEXT("%s/lock", folder), O_RDWR | O_CREAT | O_CLOEXEC, 0666), F_SETLK,
	          &(struct flock){ .l_type = F_WRLCK }) < 0)
		fz_die("another fz-bisect is at work in %s; give --work DIR", folder);
}

/* A line that a kill tore is passed over, and only costs its build. */
static void
read_journal(void)
{
	struct fz_buf text = { 0 };
	struct fz_span line;

	fz_read_file(&text, journal_path);
	for (struct fz_span rest = fz_buf_span(&text); fz_take_line(&rest, &line);) {
		jv entry = jv_parse_sized(line.at, (int)line.len);
		const char *key = FZ_TEXT("%s %s", fz_json_or(entry, "commit", ""),
		                          fz_json_or(entry, "case", ""));

		for (size_t i = 0; i < FZ_COUNT(conduct_names); i++)
			if (fz_json_is(entry, "result", conduct_names[i]))
				*fz_map_at(&conducts, key, strlen(key)) = i + 1;
		jv_free(entry);
	}
	if (conducts.len)
		fz_notice("going on from the results in %s", history.folder);
	fz_buf_free(&text);
}

/* Set as in a hook, they would point every git command at the user's own checkout. */
static void
forget_git_variables(void)
{
	char *names = output_of("git rev-parse --local-env-vars");

	for (char *rest = names; rest;)
		unsetenv(strsep(&rest, "\n"));
	free(names);
}

void
open_history(void)
{
	free(fz_find_command("git"));
	forget_git_variables();

	const char *store = first_line(output_of(
		"git -C %s rev-parse --path-format=absolute --git-common-dir", history.repository));

	if (!store)
		fz_die("--git %s: expected a git repository on this machine", history.repository);
	history.good = commit_named("--good", history.good);
	history.bad = commit_named("--bad", history.bad);
	if (!strcmp(history.good, history.bad) ||
	    !first_line(output_of("git -C %s merge-base --is-ancestor %s %s", history.repository,
	                          history.good, history.bad)))
		fz_die("--good must be an ancestor of --bad, which is %.12s", history.bad);
	recipe = hash_of(
		FZ_TEXT("%s\n%s\n%s\n%s", store, history.build, history.binary, target_text()));
	lock_folder();
	read_journal();
	if (fz_run_tool("", NULL, "rm -rf %s", tree) != 0 ||
	    fz_run_tool("", NULL, "git clone -q --shared --no-checkout %s %s", store, tree) != 0)
		fz_die("cannot copy %s to %s", history.repository, tree);
}

void
close_history(void)
{
	fz_run_tool("", NULL, "rm -rf %s", own_folder ? history.folder : tree);
}

char *
suspects_between(const fz_strings *before, const char *bad)
{
	char *list = output_of("git -C %s rev-list --bisect-all %s --not %l --", history.repository,
	                       bad, before);

	if (!list)
		fz_die("cannot list the commits of %s", history.repository);
	return list;
}

char *
subject_of(const char *commit)
{
	char *subject = output_of("git -C %s log -1 --no-show-signature %s %s --",
	                          history.repository, "--format=format:%s", commit);

	return subject ? subject : fz_format("%s", "");
}

bool
build_commit(const char *commit, struct build *build)
{
	const char *binary = FZ_TEXT("%s/%s", tree, history.binary);
	fz_strings name = { 0 };

	fz_notice("building %.12s", commit);
	if (fz_run_tool("", NULL, "sh -c %s %s %s", checkout, tree, commit) != 0)
		fz_die("cannot check out %.12s in %s", commit, tree);
	history.builds++;
	if (fz_run_tool("", log_path, "sh -c %s %s %s", compile, tree, history.build) != 0 ||
	    access(binary, X_OK) != 0) {
		fz_notice("%.12s does not build, so it is skipped", commit);
		return false;
	}
	fz_add_words(&name, "%s", binary);
	*build = open_build(name);
	return true;
}

void
blame_build_command(void)
{
	struct fz_buf log = { 0 };

	unlink(journal_path); /* the cause may be a missing package */
	fz_read_file(&log, log_path);
	fz_die("--build fails, or leaves no %s, at both --good and --bad. %s ends:\n%s",
	       history.binary, log_path, fz_buf_text(&log) + log.len - FZ_MIN(log.len, LOG_BYTES));
}

/* Whether a commit builds is the same for all findings, and is kept under none. */
static struct fz_hex
case_of(const struct finding *finding)
{
	struct fz_buf text = { 0 };

	fz_buf_puts(&text, recipe);
	if (finding) {
		struct fz_program *program = fz_program_of(finding->expected, NULL);

		fz_buf_puts(&text, fz_hex(fz_program_hash(program)).text);
		fz_get_raw(finding->expected, "run.signature", &text);
		fz_program_free(program);
	}
	struct fz_hex hex = fz_hex(fz_hash128(text.data, text.len));

	fz_buf_free(&text);
	return hex;
}

static size_t *
slot(const char *commit, const struct finding *finding)
{
	char *key = fz_format("%s %s", commit, case_of(finding).text);
	size_t *number = fz_map_at(&conducts, key, strlen(key));

	free(key);
	return number;
}

int
recall(const char *commit, const struct finding *finding)
{
	return *slot(commit, NULL) ? UNBUILT : (int)*slot(commit, finding) - 1;
}

void
remember(const char *commit, const struct finding *finding, int conduct)
{
	jv entry = fz_pack("{commit: %s, case: %s, result: %s}", commit, case_of(finding).text,
	                   conduct_names[conduct]);
	const struct fz_buf *line = fz_dumped(entry);

	*slot(commit, finding) = conduct + 1;
	if (!fz_append_line(journal, line->data, line->len))
		fz_warn_once(journal_path, "cannot be written, so this run could not be resumed");
	jv_free(entry);
}
