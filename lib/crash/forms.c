/* Reading forms, a user's and ours alike. */
#include "crash/forms.h"

FZ_INCLUDE_TEXT(our_forms, "lib/crash/forms.json");

static const char *const rule_names[FZ_RULES] = { "helpers", "skip",     "generic", "stop", "noise",
	                                          "handler", "overflow", "gaps",    "error" };

static void
check_keys(jv object, const char *what, const char *known)
{
	if (jv_get_kind(object) != JV_KIND_OBJECT)
		fz_die("--crash-form: %s must be a JSON object; see fz-crash(5)", what);
	jv_object_foreach (object, key, value) {
		const char *name = jv_string_value(key);
		char *entry = fz_format(" %s:%s ", name, jv_kind_name(jv_get_kind(value)));

		if (!strstr(known, entry))
			fz_die("--crash-form: %s takes no %s called \"%s\"; see fz-crash(5)", what,
			       jv_kind_name(jv_get_kind(value)), name);
		free(entry);
		jv_free(key);
		jv_free(value);
	}
}

static void
add_banner(struct fz_forms *forms, jv banner)
{
	const char *match = fz_json_string(banner, "match"),
		   *title = fz_json_string(banner, "title"),
		   *function = fz_json_string(banner, "in");

	check_keys(banner, "a failure",
	           " match:string title:string memory:boolean on-success:boolean stdout:boolean "
	           "aborts:boolean traced:boolean in:string ");
	if (!match)
		fz_die("--crash-form: a failure needs \"match\"; see fz-crash(5)");
	FZ_PUSH(forms->banners,
	        (struct fz_banner){ fz_regex(match), fz_format("%s", title ? title : ""),
	                            fz_json_true(banner, "memory"),
	                            fz_json_true(banner, "on-success"),
	                            fz_json_true(banner, "stdout"), fz_json_true(banner, "aborts"),
	                            fz_json_true(banner, "traced"),
	                            function ? fz_regex(FZ_TEXT("^(?:%s)$", function)) : NULL });
}

/* Takes a pattern, or an array of them. */
static void
add_choices(struct fz_buf *choices, jv patterns)
{
	if (jv_get_kind(patterns) == JV_KIND_ARRAY) {
		jv_array_foreach (patterns, i, pattern)
			add_choices(choices, pattern);
	} else if (jv_get_kind(patterns) == JV_KIND_STRING) {
		fz_buf_printf(choices, "%s(?:%s)", choices->len ? "|" : "",
		              jv_string_value(patterns));
	} else if (jv_get_kind(patterns) != JV_KIND_NULL) {
		fz_die("--crash-form: a pattern must be a string; see fz-crash(5)");
	}
	jv_free(patterns);
}

/* Takes the form. */
static void
add_form(struct fz_forms *forms, jv form, struct fz_buf *rules)
{
	jv banners = fz_json_array(form, "failures");
	const char *frame = fz_json_string(form, "frame");

	check_keys(
		form, "a form",
		" name:string failures:array frame:string outermost-first:boolean helpers:string "
		"helpers:array skip:string skip:array generic:string generic:array stop:string "
		"stop:array noise:string noise:array handler:string handler:array overflow:string "
		"overflow:array gaps:string gaps:array error:string error:array ");
	jv_array_foreach (banners, i, banner) {
		add_banner(forms, banner);
		jv_free(banner);
	}
	if (frame)
		FZ_PUSH(forms->formats,
		        (struct fz_frame_format){ fz_regex(frame),
		                                  fz_json_true(form, "outermost-first") });
	for (int rule = 0; rule < FZ_RULES; rule++)
		add_choices(&rules[rule], fz_json(form, rule_names[rule]));
	jv_free(banners);
	jv_free(form);
}

struct fz_forms *
fz_forms(const fz_strings *crash_on, const fz_strings *users)
{
	struct fz_forms *forms = fz_alloc(1, sizeof *forms);
	struct fz_buf rules[FZ_RULES] = { 0 };
	jv ours = jv_parse(our_forms);

	for (size_t i = 0; users && i < users->len; i++) {
		add_form(forms, jv_parse(users->at[i]), rules);
		for (int rule = 0; rule < FZ_RULES;
		     rule++) /* so that an error does not quote ours */
			fz_regex_free(fz_regex(fz_buf_text(&rules[rule])));
	}
	jv_array_foreach (ours, i, form)
		add_form(forms, form, rules);
	for (size_t i = 0; crash_on && i < crash_on->len; i++)
		FZ_PUSH(forms->banners,
		        (struct fz_banner){ fz_regex(crash_on->at[i]), .on_success = true,
		                            .on_stdout = true });
	for (int rule = 0; rule < FZ_RULES; rule++) {
		char *whole = fz_format(rule <= FZ_STOP ? "^(?:%s)$" : "%s", rules[rule].data);

		forms->rules[rule] = fz_regex(whole);
		free(whole);
		fz_buf_free(&rules[rule]);
	}
	jv_free(ours);
	return forms;
}

void
fz_forms_free(struct fz_forms *forms)
{
	for (size_t i = 0; i < forms->banners.len; i++) {
		fz_regex_free(forms->banners.at[i].match);
		fz_regex_free(forms->banners.at[i].function);
		free(forms->banners.at[i].title);
	}
	for (size_t i = 0; i < forms->formats.len; i++)
		fz_regex_free(forms->formats.at[i].match);
	for (int rule = 0; rule < FZ_RULES; rule++)
		fz_regex_free(forms->rules[rule]);
	free(forms->banners.at);
	free(forms->formats.at);
	free(forms);
}

bool
fz_frame_is(const struct fz_forms *forms, enum fz_rule rule, const char *name)
{
	return fz_search(forms->rules[rule], name, strlen(name), NULL, NULL);
}
