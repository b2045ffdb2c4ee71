/* jq filters given on the command line. */
#include "record/record.h"

#include <jq.h>

struct fz_filter {
	jq_state *jq;
	const char *option;
};

static void
refuse(void *data, jv message)
{
	const struct fz_filter *filter = data;
	const char *text = jv_string_value(jq_format_error(message)), *own = "jq: error: ";

	fz_die("%s: not a jq filter: %s", filter->option,
	       strncmp(text, own, strlen(own)) ? text : text + strlen(own));
}

struct fz_filter *
fz_filter(const char *option, const char *program)
{
	struct fz_filter *filter = FZ_NEW(struct fz_filter, jq_init(), option);

	jq_set_attr(filter->jq, jv_string("JQ_ORIGIN"), jv_string("."));
	jq_set_attr(filter->jq, jv_string("JQ_LIBRARY_PATH"), jv_array());
	jq_set_error_cb(filter->jq, refuse, filter);
	if (!jq_compile(filter->jq, program))
		fz_die("%s: not a jq filter", option);
	return filter;
}

jv
fz_filter_first(struct fz_filter *filter, jv value)
{
	jq_start(filter->jq, jv_copy(value), 0);
	jv result = jq_next(filter->jq);

	/* Starting afresh drops jq's hold on the value, so that changing it copies nothing. */
	jq_start(filter->jq, jv_null(), 0);
	if (jv_is_valid(result) || jv_invalid_has_msg(jv_copy(result)))
		return result;
	jv_free(result);
	return jv_null();
}

bool
fz_filter_true(struct fz_filter *filter, jv value)
{
	jv result = fz_filter_first(filter, value);
	jv_kind kind = jv_get_kind(result);

	jv_free(result);
	return kind != JV_KIND_INVALID && kind != JV_KIND_NULL && kind != JV_KIND_FALSE;
}

void
fz_filter_free(struct fz_filter *filter)
{
	if (filter)
		jq_teardown(&filter->jq);
	free(filter);
}
