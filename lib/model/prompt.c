/* Prompt templates. */
#include "core/pattern.h"
#include "model/private.h"

#include <sys/stat.h>
#include <unistd.h>

const char *fz_about, *fz_lang;
static const char *primer_path, *primer, *folder;

const struct fz_option fz_prompt_options[] = {
	FZ_STRING(0, "about", "TEXT", &fz_about, "what the target is"),
	FZ_STRING(0, "lang", "NAME", &fz_lang, "the language of its programs"),
	FZ_STRING(0, "primer", "FILE", &primer_path,
	          "what a model should know about that language"),
	FZ_STRING(0, "prompts", "DIR", &folder, "prompt files that replace the built-in ones"),
	FZ_END,
};

void
fz_prepare_prompts(void)
{
	struct stat info;

	folder = folder ? folder : fz_getenv("FZ_PROMPTS");
	if (folder && (stat(folder, &info) < 0 || !S_ISDIR(info.st_mode)))
		fz_die("%s: not a folder of prompts", folder);
	if (primer_path && !primer)
		primer = fz_load_text(primer_path);
}

static const char *
value_of(jv values, const char *name)
{
	const char *option = !strcmp(name, "primer")  ? primer
	                     : !strcmp(name, "about") ? fz_about
	                     : !strcmp(name, "lang")  ? fz_lang
	                                              : NULL;

	return fz_json_or(values, name, option);
}

static void
render_line(struct fz_buf *text, struct fz_span line, jv values)
{
	FZ_PATTERN(placeholder, "\\{\\{([a-z_]+)\\}\\}");
	size_t start = text->len;

	for (struct fz_match found; fz_matches(&placeholder, line, &found);) {
		char *name = fz_copy(found.group[1].at, found.group[1].len);
		const char *value = value_of(values, name);

		free(name);
		if (!value || !*value) {
			fz_buf_cut(text, start);
			return;
		}
		fz_buf_printf(text, "%.*s%s", (int)(found.group[0].at - line.at), line.at, value);
		line = fz_span_after(line, found.group[0]);
	}
	fz_buf_line(text, line);
}

char *
fz_render(struct fz_prompt *prompt, jv values)
{
	struct fz_buf text = { 0 };

	fz_prepare_prompts();
	const char *path =
		folder && !prompt->loaded ? FZ_TEXT("%s/%s.txt", folder, prompt->name) : NULL;

	if (path && access(path, F_OK) == 0)
		prompt->text = fz_load_text(path);
	prompt->loaded = true;
	fz_buf_puts(&text, "");
	for (struct fz_span rest = fz_span_of(prompt->text), line; fz_take_line(&rest, &line);)
		render_line(&text, line, values);
	while (text.len && text.data[text.len - 1] == '\n')
		fz_buf_cut(&text, text.len - 1);
	jv_free(values);
	return text.data;
}
