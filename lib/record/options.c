#include "record/options.h"

const char *fz_where;
static bool want_help, want_version;
static fz_strings given; /* each option's name, and then its value or NULL */
static fz_strings files;

static const struct fz_option everywhere[] = {
	FZ_STRING(0, "where", "FILTER", &fz_where,
	          "work only on records that match this jq filter"),
	FZ_FLAG('q', "quiet", &fz_quiet, "print only errors on stderr"),
	FZ_FLAG('h', "help", &want_help, "show this help"),
	FZ_FLAG(0, "version", &want_version, "show the version"),
	FZ_END,
};

/* By its letter, or else by the first `len` bytes of its name, which may include the NUL. */
static const struct fz_option *
find(const struct fz_option *option, const char *name, size_t len, char letter)
{
	for (; option->type != FZ_O_END; option++) {
		if (option->type == FZ_O_GROUP) {
			const struct fz_option *inner = find(option->to.group, name, len, letter);

			if (inner)
				return inner;
		} else if (letter ? option->letter == letter : !strncmp(option->name, name, len)) {
			return option;
		}
	}
	return NULL;
}

const struct fz_option *
fz_option_named(const struct fz_option *table, const char *name)
{
	return find(table, name, strlen(name) + 1, 0);
}

static void
describe(struct fz_buf *help, const struct fz_option *option)
{
	for (; option->type != FZ_O_END; option++) {
		if (option->type == FZ_O_GROUP) {
			describe(help, option->to.group);
			continue;
		}
		char *name =
			FZ_TEXT("%s %s", option->name, option->argument ? option->argument : "");

		fz_buf_printf(help, "  %3s --%-21s %s\n",
		              option->letter ? FZ_TEXT("-%c,", option->letter) : "", name,
		              option->help);
	}
}

static _Noreturn void
answer(const struct fz_usage *usage, const struct fz_option *table)
{
	struct fz_buf text = { 0 };

	if (want_help) {
		fz_buf_printf(&text, "usage: %s [OPTION...] %s\n%s\n\n", fz_tool(), usage->operands,
		              usage->purpose);
		describe(&text, table);
		fz_buf_printf(&text, "\nSee %s(1), and fz(7) for the tour.", fz_tool());
	} else {
		fz_buf_printf(&text, "%s %s", fz_tool(), FZ_VERSION);
	}
	fz_print(text.data, text.len);
	fz_buf_free(&text);
	exit(fz_finish());
}

double
fz_number(const char *what, const char *text, double min, double max)
{
	char *end;
	double number = strtod(text, &end);

	if (end == text || *end || !(number >= min && number <= max))
		fz_die("%s: expected a number from %.16g to %.16g, not '%s'", what, min, max, text);
	return number;
}

void
fz_option_set(const struct fz_option *option, const char *value)
{
	const char *what = FZ_TEXT("--%s", option->name);

	if (option->type == FZ_O_FLAG) {
		*option->to.flag = true;
	} else if (option->type == FZ_O_STRING) {
		*option->to.string = value;
	} else if (option->type == FZ_O_LIST) {
		FZ_PUSH(*option->to.list, (char *)value);
	} else if (option->type == FZ_O_REAL) {
		*option->to.real = fz_number(what, value, option->min, option->max);
	} else {
		double number = fz_number(what, value, option->min, option->max);

		*option->to.integer = (int64_t)number;
		if ((double)*option->to.integer != number)
			fz_die("%s: expected a whole number, not '%s'", what, value);
	}
}

/* Applies an option whose value is attached, or else is the next word. */
static void
apply(const struct fz_option *option, const char *attached, char ***word)
{
	if (option->type == FZ_O_FLAG && attached)
		fz_die("--%s takes no value", option->name);
	if (option->type != FZ_O_FLAG && !attached && !(attached = *++*word))
		fz_die("--%s needs a value: %s", option->name, option->argument);
	fz_option_set(option, attached);
	FZ_PUSH(given, (char *)option->name);
	FZ_PUSH(given, (char *)attached);
}

static void
parse_word(const struct fz_option *table, char ***word)
{
	const char *text = **word;
	const struct fz_option *option;

	if (text[1] == '-') {
		size_t len = strcspn(text, "=");
		const char *name = fz_lasting(fz_copy(text + 2, len - 2));

		option = fz_option_named(table, name);
		if (!option && (option = find(table, name, len - 2, 0)))
			fz_die("write --%s in full", option->name);
		if (!option)
			fz_die("unrecognized option --%s; try --help", name);
		apply(option, text[len] ? text + len + 1 : NULL, word);
		return;
	}
	do {
		if (!(option = find(table, NULL, 0, *++text)))
			fz_die("unrecognized option -%c; try --help", *text);
		apply(option, option->type != FZ_O_FLAG && text[1] ? text + 1 : NULL, word);
	} while (option->type == FZ_O_FLAG && text[1]);
}

struct fz_args
fz_options(int argc, char **argv, const struct fz_usage *usage)
{
	const struct fz_option table[] = { FZ_GROUP(usage->options), FZ_GROUP(everywhere), FZ_END };
	char **word = argv + (argc > 0);

	fz_catch_signals();
	for (; *word && strcmp(*word, "--") != 0; word++) {
		if ((*word)[0] == '-' && (*word)[1])
			parse_word(table, &word);
		else
			FZ_PUSH(files, *word);
		if (want_help || want_version)
			answer(usage, table);
	}
	word += *word != NULL;
	for (; *word && !usage->takes_command; word++)
		FZ_PUSH(files, *word);
	FZ_PUSH(files, NULL);
	return (struct fz_args){ files.at, word };
}

bool
fz_option_given(const char *name)
{
	for (size_t i = 0; i < given.len; i += 2)
		if (!strcmp(given.at[i], name))
			return true;
	return false;
}

void
fz_buf_options(struct fz_buf *command, const struct fz_option *table)
{
	for (size_t i = 0; i < given.len; i += 2) {
		if (!fz_option_named(table, given.at[i]))
			continue;
		fz_buf_printf(command, " --%s ", given.at[i]);
		if (given.at[i + 1])
			fz_buf_shell(command, given.at[i + 1]);
	}
}

const char *
fz_getenv_or(const char *name, const char *fallback)
{
	const char *value = getenv(name);

	return value && *value ? value : fallback;
}
