/* A campaign's folder for a test, and a way to see what a step prints. */
#ifndef FOLDER_H
#define FOLDER_H

#include "../../../tools/fz-campaign/campaign.h"
#include "../check.h"

#include <ftw.h>
#include <unistd.h>

#define PRINTS(step, expected, ...) \
	CHECK(!strcmp(output_of(step, (char *[]){ __VA_ARGS__ }), expected))

static char folder[] = "/tmp/fz-campaign-test.XXXXXX";

static inline int
remove_one(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
	(void)info, (void)kind, (void)walk;
	return remove(path);
}

static inline void
remove_folder(void)
{
	nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static inline void
enter_folder(void)
{
	CHECK(mkdtemp(folder) && chdir(folder) == 0 && fz_make_folders("round/next"));
	atexit(remove_folder);
	clearenv();
	set_variable("dir", folder);
	set_variable("FZ_LEDGER", "ledger");
	fz_quiet = true;
}

/* Single quotes stand for double ones, here and in what the next two give. */
static inline char *
swap_quotes(char *text)
{
	for (char *at = text; (at = strpbrk(at, "'\"")); at++)
		*at = *at == '"' ? '\'' : '"';
	return text;
}

static inline void
put(const char *path, const char *text)
{
	CHECK(fz_write_file(path, swap_quotes(FZ_TEXT("%s", text)), strlen(text)));
	CHECK(strcmp(path, "stdin") != 0 || freopen(path, "r", stdin));
}

static inline const char *
text_of(const char *path)
{
	return swap_quotes(fz_lasting(fz_load_text(path)));
}

static inline const char *
output_of(step *run, char **args)
{
	CHECK(freopen("stdout", "w", stdout));
	run(args);
	fflush(stdout);
	return text_of("stdout");
}

#endif
