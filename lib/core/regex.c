#include "core/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct fz_regex {
	pcre2_code *code;
	pcre2_match_data *data;
};

struct fz_regex *
fz_try_regex(const char *pattern, const char **flaw)
{
	static char cause[120];
	size_t offset;
	int error;
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
	                                 PCRE2_MULTILINE, &error, &offset, NULL);

	if (!code) {
		pcre2_get_error_message(error, (PCRE2_UCHAR *)cause, sizeof cause);
		*flaw = cause;
		return NULL;
	}
	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	return FZ_NEW(struct fz_regex, code, pcre2_match_data_create_from_pattern(code, NULL));
}

struct fz_regex *
fz_regex(const char *pattern)
{
	const char *flaw;
	struct fz_regex *regex = fz_try_regex(pattern, &flaw);

	if (!regex)
		fz_die("bad regular expression '%s': %s", pattern, flaw);
	return regex;
}

bool
fz_search(struct fz_regex *regex, const char *text, size_t len, size_t *from,
          struct fz_match *match)
{
	text = text ? text : "";
	int groups = pcre2_match(regex->code, (PCRE2_SPTR)text, len, from ? *from : 0, 0,
	                         regex->data, NULL);
	if (groups <= 0)
		return false;
	const size_t *ends = pcre2_get_ovector_pointer(regex->data);
	if (from)
		*from = ends[1] + (ends[1] <= *from || ends[0] == ends[1]);
	for (size_t i = 0; match && i < FZ_COUNT(match->group); i++) {
		match->group[i] = (struct fz_span){ 0 };
		if (i < (size_t)groups && ends[2 * i] != PCRE2_UNSET)
			match->group[i] = (struct fz_span){ text + ends[2 * i],
				                            ends[2 * i + 1] - ends[2 * i] };
	}
	return true;
}

void
fz_regex_free(struct fz_regex *regex)
{
	if (!regex)
		return;
	pcre2_match_data_free(regex->data);
	pcre2_code_free(regex->code);
	free(regex);
}
