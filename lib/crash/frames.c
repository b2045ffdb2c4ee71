/* Which frames of a stack matter. */
#include "crash/forms.h"

enum { MOST_NAME = 120, MOST_HELPERS = 24 };

/* Without parameters, template arguments and a form's noise. Takes the name. */
static char *
bare_name(const struct fz_forms *forms, char *name)
{
	FZ_PATTERN(
		arguments,
		"\\(anonymous namespace\\)::|(?<=[\\w\\]])(?<!operator)(?:::)?(<(?:->|[^<>]|(?1))*+>)|"
		"(?<=[^.(])\\((?!anonymous).*");
	struct fz_buf bare = { 0 }, shown = { 0 };

	fz_buf_add(&bare, name, strnlen(name, 4096));
	fz_substitute(&bare, &arguments, "");
	fz_substitute(&bare, &(struct fz_pattern){ .regex = forms->rules[FZ_NOISE] }, "");
	fz_buf_puts(&shown, "");
	fz_buf_printable(&shown, bare.data, fz_utf8_prefix(bare.data, bare.len, MOST_NAME));
	fz_buf_free(&bare);
	free(name);
	return shown.data;
}

/* Every project has helpers of its own, and names them alike. */
static bool
sounds_like_giving_up(const char *name)
{
	FZ_PATTERN(
		words,
		"(?:^|[\\W_]|(?<=[a-z])(?=[A-Z]))(?i:abort|fatal|panic|die|bug|ice|crash|fail(?:ed|ure)?|"
		"assert(?:ion)?|unreachable)(?![a-z])[^:./]*$");

	return fz_matches(&words, fz_span_of(name), NULL);
}

/* Whatever a known helper calls is part of failing too, even if it has no name. */
static size_t
count_helpers(const struct fz_forms *forms, const struct fz_failure *failure)
{
	size_t count = 0;

	for (size_t i = 0; i < FZ_MIN(failure->frames.len, MOST_HELPERS); i++)
		if (fz_frame_is(forms, FZ_HELPERS, failure->frames.at[i]))
			count = i + 1;
	return count;
}

static void
keep_if(fz_strings *list, size_t nth, size_t kept, bool keep)
{
	if (nth < list->len && keep)
		list->at[kept] = list->at[nth];
	else if (nth < list->len)
		free(list->at[nth]);
}

bool
fz_trim_frames(const struct fz_forms *forms, struct fz_failure *failure)
{
	fz_strings *frames = &failure->frames;
	size_t kept = 0;

	for (size_t i = 0; i < frames->len; i++)
		frames->at[i] = bare_name(forms, frames->at[i]);
	size_t helpers = count_helpers(forms, failure);

	for (size_t i = 0; i < frames->len; i++) {
		bool matters =
			i >= helpers && !fz_frame_is(forms, FZ_SKIP, frames->at[i]) &&
			(kept || !failure->deliberate || !sounds_like_giving_up(frames->at[i]));

		keep_if(frames, i, kept, matters);
		keep_if(&failure->places, i, kept, matters);
		kept += matters;
	}
	frames->len = kept;
	failure->places.len = FZ_MIN(failure->places.len, kept);
	return helpers > 0;
}
