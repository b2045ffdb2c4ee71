/* A tracker's form: finding it, and filling it in. */
#include "report/tracker.h"

#include "core/pattern.h"

#include <unistd.h>

enum { MOST_ANCESTORS = 16 };

/* A name and then its JSON, each ending with a NUL. */
FZ_INCLUDE_TEXT(builtin_forms, FZ_BUILD "/trackers");

static jv
builtin_form(const char *name)
{
	for (const char *at = builtin_forms, *text; *at; at = strchr(text, '\0') + 1) {
		text = strchr(at, '\0') + 1;
		if (!strcmp(at, name))
			return jv_parse(text);
	}
	return jv_null();
}

static jv
own_form(const char *path)
{
	FZ_PATTERN(known, "\\A(?:(?:like|search|security):string|explorer:(?:object|null)|"
	                  "(?:title|body|headlines|sites|commands):array)\\z");
	jv form = fz_load_json(path);

	if (jv_get_kind(form) != JV_KIND_OBJECT)
		fz_die("%s: expected a JSON object; see fz-profile(5)", path);
	jv_object_foreach (form, key, value) {
		const char *name = jv_string_value(key), *kind = jv_kind_name(jv_get_kind(value));

		if (!fz_matches(&known, fz_span_of(FZ_TEXT("%s:%s", name, kind)), NULL))
			fz_die("%s: \"%s\" is unknown or of the wrong kind; see fz-profile(5)",
			       path, name);
		jv_free(key);
		jv_free(value);
	}
	return form;
}

static jv
load_form(const char *name, bool own_first, int depth)
{
	const char *path = fz_lasting(fz_config_path(FZ_TEXT("profiles/%s/tracker.json", name)));
	jv form = own_first && access(path, F_OK) == 0 ? own_form(path) : builtin_form(name);
	const char *like = fz_json_string(form, "like");

	if (!like)
		return form;
	/* A user's form may be like the one of ours that it hides. */
	jv parent = depth < MOST_ANCESTORS ? load_form(like, strcmp(like, name) != 0, depth + 1)
	                                   : jv_null();

	if (!fz_json_has(parent, ""))
		fz_die("%s: \"like\" leads to no form; see fz-profile(5)", path);
	return jv_object_merge_recursive(parent, form);
}

jv
fz_form_of(const struct fz_record *finding)
{
	FZ_PATTERN(folder, "\\A\\w[\\w.+-]{0,63}\\z");
	static struct fz_map numbers;
	static FZ_ARRAY(jv) forms;
	const char *name = fz_get(finding, "run.target.tracker");

	if (!fz_matches(&folder, fz_span_of(name), NULL))
		return jv_null();

	size_t *number = fz_map_at(&numbers, name, strlen(name));

	if (!*number) {
		FZ_PUSH(forms, load_form(name, true, 0));
		*number = forms.len;
		if (!fz_json_has(forms.at[*number - 1], ""))
			fz_notice("no tracker's form is called %s, so the plain one is used", name);
	}
	return forms.at[*number - 1];
}

static struct fz_regex *
compiled(const char *source)
{
	static struct fz_map numbers;
	static FZ_ARRAY(struct fz_regex *) regexes;
	size_t *number = fz_map_at(&numbers, source, strlen(source));

	if (!*number) {
		FZ_PUSH(regexes, fz_regex(source));
		*number = regexes.len;
	}
	return regexes.at[*number - 1];
}

char *
fz_by_rules(jv form, const char *key, const char *text)
{
	struct fz_buf out = { 0 };
	struct fz_match match;

	FZ_EACH (rule, form, key) {
		if (!fz_search(compiled(fz_json_or(rule.json, "0", "(*FAIL)")), text, strlen(text),
		               NULL, &match))
			continue;
		fz_buf_puts(&out, "");
		for (const char *c = fz_json_or(rule.json, "1", "$0"); *c; c++) {
			struct fz_span part = { c, 1 };

			if (*c == '$' && c[1] >= '0' && c[1] <= '7')
				part = match.group[*++c - '0'];
			if (part.len)
				fz_buf_add(&out, part.at, part.len);
		}
		break;
	}
	return out.data;
}

/* False if there is nothing of that name. */
static bool
add_value(struct fz_buf *out, const char *name, bool own_line, jv facts, const struct fz_view *view)
{
	size_t start = out->len;

	fz_buf_puts(out, fz_json_or(facts, name, ""));
	for (size_t i = 0; view && i < view->parts.len && !fz_json_has(facts, name); i++) {
		const struct fz_part *part = &view->parts.at[i];

		if (strcmp(part->name ? part->name : "more", name) != 0)
			continue;
		fz_buf_puts(out, out->len > start ? "\n\n" : "");
		if (!part->name) {
			fz_buf_part_markdown(out, part);
		} else if (own_line) {
			fz_buf_code_block(out, part);
		} else {
			char *line = fz_one_line(part->text, SIZE_MAX);

			fz_buf_code_span(out, line);
			free(line);
		}
	}
	return out->len > start;
}

static bool
fill(struct fz_buf *out, const char *template, jv facts, const struct fz_view *view)
{
	FZ_PATTERN(field, "\\{([a-z_]+)}");
	struct fz_span rest = fz_span_of(template);
	bool whole = true;

	for (struct fz_match match; whole && fz_matches(&field, rest, &match);) {
		const char *at = match.group[0].at;
		char *name = fz_copy(match.group[1].at, match.group[1].len);

		fz_buf_add(out, rest.at, at - rest.at);
		rest = fz_span_after(rest, match.group[0]);
		whole = add_value(out, name,
		                  (at == template || at[-1] == '\n') && strchr("\n", *rest.at),
		                  facts, view);
		free(name);
	}
	fz_buf_add(out, rest.at, rest.len);
	return whole;
}

void
fz_buf_filled(struct fz_buf *buf, jv form, const char *key, const char *separator, jv facts,
              const struct fz_view *view)
{
	size_t start = buf->len;

	fz_buf_puts(buf, "");
	FZ_EACH (template, form, key) {
		size_t before = buf->len;

		fz_buf_puts(buf, before > start ? separator : "");
		if (!template.text || !fill(buf, template.text, facts, view))
			fz_buf_cut(buf, before);
	}
}
