/* The languages that fz knows by name. All others are tokenized with the default rules. */
#include "text/text.h"

static const struct fz_language unknown = { NULL, "", NULL, "\"'", true, false, true };

static const struct fz_language languages[] = {
	/* name, suffixes, comment, quotes, block comments, indented, line based */
	{ "c", " c h i ", "//", "\"'", true, false, false },
	{ "c++", " cpp cc cxx hpp hh ii ", "//", "\"'", true, false, false },
	{ "c#", " cs csharp ", "//", "\"'", true, false, false },
	{ "css", " css scss ", NULL, "\"'", true, false, false },
	{ "d", " d ", "//", "\"'`", true, false, false },
	{ "fortran", " f90 f f95 f03 f08 ", "!", "\"'", false, false, true },
	{ "glsl", " glsl frag vert ", "//", "\"", true, false, false },
	{ "go", " go golang ", "//", "\"'`", true, false, true },
	{ "haskell", " hs ", "--", "\"", false, true, true },
	{ "java", " java ", "//", "\"'", true, false, false },
	{ "javascript", " js mjs cjs jsx node ", "//", "\"'`", true, false, true },
	{ "json", " json ", NULL, "\"", false, false, false },
	{ "julia", " jl ", "#", "\"", false, false, true },
	{ "kotlin", " kt kts ", "//", "\"'", true, false, true },
	{ "lisp", " lisp scm el clj rkt scheme ", ";", "\"", false, false, false },
	{ "llvm", " ll ", ";", "\"", false, false, true },
	{ "lua", " lua ", "--", "\"'", false, false, true },
	{ "nim", " nim ", "#", "\"", false, true, true },
	{ "ocaml", " ml ", NULL, "\"", false, false, false },
	{ "perl", " pl pm ", "#", "\"'", false, false, false },
	{ "php", " php ", "//", "\"'", true, false, false },
	{ "python", " py pyi pyx python3 pycon ", "#", "\"'", false, true, true },
	{ "r", " r ", "#", "\"'", false, false, true },
	{ "ruby", " rb ", "#", "\"'", false, false, true },
	{ "rust", " rs ", "//", "\"", true, false, false },
	{ "shell", " sh bash zsh ", "#", "\"'", false, false, true },
	{ "solidity", " sol ", "//", "\"'", true, false, false },
	{ "sql", " sql sqlite ", "--", "\"'", true, false, false },
	{ "swift", " swift ", "//", "\"", true, false, true },
	{ "tact", " tact ", "//", "\"", true, false, false },
	{ "typescript", " ts mts tsx ", "//", "\"'`", true, false, true },
	{ "wat", " wat wast ", ";;", "\"", false, false, false },
	{ "yaml", " yaml yml ", "#", "\"'", false, true, true },
	{ "zig", " zig ", "//", "\"'", false, false, false },
};

const struct fz_language *
fz_language(const char *name)
{
	char spaced[32];

	if (!name || strlen(name) + 3 > sizeof spaced)
		return &unknown;
	snprintf(spaced, sizeof spaced, " %s ", name);
	for (size_t i = 0; i < FZ_COUNT(languages); i++)
		if (!strcasecmp(name, languages[i].name) ||
		    strcasestr(languages[i].suffixes, spaced))
			return &languages[i];
	return &unknown;
}

const struct fz_language *
fz_language_of_path(const char *path)
{
	const char *dot = strrchr(basename(path), '.');

	return fz_language(dot ? dot + 1 : NULL);
}
