/* fz-target: print the target file for a known compiler. */
#include "target.h"

#include "core/pattern.h"
#include "process/process.h"

#include <unistd.h>

static jv profiles, profile;

static const char *
all_names(const char *separator)
{
	struct fz_buf names = { 0 };
	jv keys = jv_keys(jv_copy(profiles));

	FZ_EACH (name, keys, "")
		fz_buf_printf(&names, "%s%s", name.index ? separator : "", name.text);
	jv_free(keys);
	return fz_lasting(names.data);
}

static _Noreturn void
explain_target_files(const char *path)
{
	struct fz_buf quoted = { 0 };

	fz_buf_json(&quoted, path, strlen(path));
	fz_die("there is no profile for %s, only for %s.\n"
	       "Put its command and the suffix of its programs in a file, with @@ for the program:\n"
	       "  {\"command\": [%s, \"@@\"], \"ext\": \".c\"}\n"
	       "Then give that file to --target; see fz-target(5). If it works like one of those, as a\n"
	       "wrapper may, fz-target --profile NAME writes the file.",
	       basename(path), all_names(", "), fz_lasting(quoted.data));
}

/* The first line that a profile's script prints. Of `about`, all its lines, if there are any. */
static const char *
ask(const char *name, const char *script, const char *compiler)
{
	int out = fz_memory_file("", 0), in = fz_memory_file("", 0);
	struct fz_buf answer = { 0 };
	pid_t pid = fz_launch(&(struct fz_launch){
		.argv = (const char *[]){ "/bin/sh", "-c", script, compiler, NULL },
		.in = in,
		.out = out });

	bool answered = pid >= 0 && fz_wait(pid) == 0 && lseek(out, 0, SEEK_SET) == 0 &&
	                fz_read_fd(&answer, out) && answer.len;
	bool about = !strcmp(name, "about");

	if (!answered && !about)
		fz_die("cannot ask %s for its %s", compiler, name);
	close(in);
	close(out);
	fz_buf_puts(&answer, "");
	fz_buf_cut(&answer, strcspn(answer.data, about ? "" : "\n"));
	return fz_lasting(answer.data);
}

/* Puts the text in the place of each {name}. */
static void
define(const char *name, const char *text)
{
	struct fz_buf all = { 0 }, quoted = { 0 };

	fz_buf_dump(&all, profile);
	fz_buf_json(&quoted, text, strlen(text));
	fz_buf_cut(&quoted, quoted.len - 1);
	fz_buf_replace(&all, FZ_TEXT("{%s}", name), quoted.data + 1);
	jv_free(profile);
	profile = fz_buf_parse(&all);
	fz_buf_free(&all);
	fz_buf_free(&quoted);
}

static void
ask_all(const char *compiler)
{
	jv scripts = fz_json(profile, "ask");
	const char *real = fz_json_string(scripts, "compiler");

	real = real ? ask("compiler", real, compiler) : compiler;
	define("compiler", real);
	define("folder", FZ_TEXT("%.*s", (int)(basename(real) - real), real));
	if (jv_get_kind(scripts) == JV_KIND_OBJECT) {
		jv_object_foreach (scripts, name, script) {
			if (!fz_json_is(name, "", "compiler") && fz_json_string(script, ""))
				define(jv_string_value(name),
				       ask(jv_string_value(name), jv_string_value(script),
				           compiler));
			jv_free(name);
			jv_free(script);
		}
	}
	jv_free(scripts);
}

/* `--target 'g++ -m32'` gives the words as one. */
static jv
words_of(char **args)
{
	jv words = jv_array();
	char *rest = FZ_TEXT("%s", *args++);
	const char *blanks = access(rest, F_OK) == 0 ? "" : " ";

	for (char *word; (word = strsep(&rest, blanks));)
		if (*word)
			words = jv_array_append(words, jv_string(word));
	while (*args)
		words = jv_array_append(words, jv_string(*args++));
	return words;
}

int
main(int argc, char **argv)
{
	const char *name = NULL;
	bool list = false, seeds = false;
	const struct fz_option options[] = {
		FZ_STRING(0, "profile", "NAME", &name,
		          "use this one, whatever the command is called"),
		FZ_FLAG(0, "seeds", &seeds, "write its starting programs instead, as records"),
		FZ_FLAG(0, "list", &list, "name the profiles"),
		FZ_END,
	};
	const struct fz_usage usage = {
		"COMMAND [-- WORD...]",
		"Print the target file for a compiler, as --target COMMAND makes it.", options,
		false
	};
	char **args = fz_options(argc, argv, &usage).files;

	profiles = load_profiles();
	if (list) {
		fz_print(all_names("\n"), strlen(all_names("\n")));
		return fz_finish();
	}
	if (!*args || fz_is_blank(fz_span_of(*args)))
		fz_die("name a compiler, such as g++; there are profiles for %s", all_names(", "));
	jv words = words_of(args);
	const char *compiler = fz_lasting(fz_find_command(fz_json_string(words, "0")));

	if (!name && !(name = profile_for(profiles, compiler)))
		explain_target_files(compiler);
	profile = profile_named(profiles, name);
	if (seeds) {
		jv_free(words);
		print_seeds(name);
		FZ_EACH (other, profile, "seeds")
			if (other.text && strcmp(other.text, name) != 0)
				print_seeds(other.text);
		return fz_finish();
	}
	if (!fz_json_string(profile, "target.command.0"))
		fz_die("the profile %s has no \"target\" with a \"command\"; see fz-profile(5)",
		       name);
	ask_all(compiler);

	words = jv_array_slice(words, 1, INT16_MAX);
	jv text = jv_dump_string(fit_to_build(profile, words), JV_PRINT_INDENT_FLAGS(2));

	fz_print(jv_string_value(text), strlen(jv_string_value(text)));
	jv_free(text);
	jv_free(words);
	return fz_finish();
}
