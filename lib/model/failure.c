/* What a failed call means, in the words of each provider. */
#include "model/private.h"

#include <math.h>

static int
first_line(const char *text)
{
	return (int)fz_utf8_prefix(text, strcspn(text, "\r\n"), 300);
}

const char *
fz_refusal(const char *explanation)
{
	return FZ_TEXT("the model refused%s%.*s%s; say with --about what is tested and why, "
	               "or choose another model",
	               *explanation ? " (" : "", first_line(explanation), explanation,
	               *explanation ? ")" : "");
}

static char *
describe(const struct fz_model *model, const struct fz_response *response, jv body)
{
	static const char *const places[] = { "error.message", "0.error.message", "error",
		                              "message" };
	const char *said = NULL;

	if (!response->status) {
		struct fz_buf cause = { 0 };

		if (model->url)
			fz_buf_address(&cause, model->url);
		fz_buf_printf(&cause, "%s: %s", model->url ? "" : model->name, response->error);
		return cause.data;
	}
	if (response->status == 200 && !jv_is_valid(body))
		return fz_format("%s: the reply is not JSON", model->name);
	for (size_t i = 0; !said && i < FZ_COUNT(places); i++)
		said = fz_json_string(body, places[i]);
	said = said ? said : fz_buf_text(&response->body);
	said += strspn(said, " \r\n");
	int len = first_line(said);

	if (!model->url)
		return fz_format("%s: %.*s", model->name, len, said);
	return fz_format("%s: HTTP %ld: %.*s", model->name, response->status, len, said);
}

static bool
says(const struct fz_response *response, const char *words)
{
	return response->status >= 400 && strcasestr(fz_buf_text(&response->body), words);
}

static bool
is_refusal(const struct fz_response *response)
{
	static const char *const signs[] = { "content_filter", "invalid_prompt",   "cyber_policy",
		                             "bio_policy",     "policy_violation", "moderation",
		                             "flagged" };

	if (response->status != 400 && response->status != 403 && response->status != 500)
		return false;
	for (size_t i = 0; i < FZ_COUNT(signs); i++)
		if (says(response, signs[i]))
			return true;
	return false;
}

/* OpenRouter sets credit aside for the longest reply. Prices vary by route, hence the margin. */
static double
affordable(const struct fz_response *response)
{
	static const char words[] = "can only afford ";
	const char *at = strstr(fz_buf_text(&response->body), words);

	return response->status == 402 && at ? floor(0.9 * (double)atoll(at + strlen(words))) : 0;
}

static const char *
agent_remedy(const struct fz_model *model, const struct fz_response *response)
{
	const char *program = model->provider->name;

	if (response->status == 501)
		return FZ_TEXT("check that %s is installed and up to date", program);
	if (response->status == 401 || response->status == 403)
		return FZ_TEXT("run %s, and sign in", program);
	if (says(response, "usage limit") || says(response, "hit your"))
		return "the subscription's allowance is used up, so try again later";
	if (response->status == 404 || says(response, "model is not supported"))
		return "check the model's name";
	return NULL;
}

static const char *
remedy(const struct fz_model *model, const struct fz_response *response)
{
	long status = response->status;

	if (model->provider->read_agent && agent_remedy(model, response))
		return agent_remedy(model, response);
	if (affordable(response) > 0)
		return "the account's credit does not cover a reply this long: add some, "
		       "or ask for less";
	if (status == 402 || says(response, "insufficient_quota") ||
	    says(response, "credit balance"))
		return "the account has no credit: add some, or choose another model";
	if (status == 401 || status == 403 || (status == 400 && says(response, "API key")))
		return FZ_TEXT("check the key in $%s", model->provider->key_variable);
	if (status == 404 || status == 405 || status == 410 || (status >= 300 && status < 400) ||
	    says(response, "model_not_found") || says(response, "not a valid model"))
		return FZ_TEXT("%s%s", fz_name_advice(model),
		               model->url && strcmp(model->url, model->provider->url) != 0
		                       ? ", and see that the base URL ends in /v1"
		                       : "");
	if (status == 501 || (status == 400 && says(response, "pooling")))
		return "use an embedding model, and start llama-server with --embeddings --pooling mean";
	if (status == 400 && (says(response, "unsupported parameter") ||
	                      says(response, "unsupported value") || says(response, "deprecated")))
		return "give the model a rule with --models; see fz-models(7)";
	return NULL;
}

struct fz_failure
fz_failure_of(const struct fz_model *model, struct fz_response *response, jv body, int failures)
{
	/* OpenRouter sends errors as a success, with the real status inside. */
	if (response->status == 200 && jv_is_valid(body)) {
		double inner = fz_json_number(body, "error.code", 500);

		response->status = inner >= 400 && inner < 600 ? (long)inner : 500;
	}
	long status = response->status;
	/* OpenRouter also sets credit aside for the other calls, until they end. */
	bool crowded =
		status == 402 && (says(response, "in_flight") || says(response, "in-flight"));
	struct fz_failure failure = {
		.cause = describe(model, response, body),
		.busy = status == 429 || status == 503 || status == 529 || crowded,
		.refused = is_refusal(response),
		.affordable = affordable(response),
		.too_long = says(response, "too large to process") ||
		            says(response, "exceed_context_size") ||
		            says(response, "context length"),
		/* Behind a gateway that timed out, the model may have gone on. */
		.lost = response->sent && (!status || status == 200 || status == 504 ||
		                           status == 524 || fz_json_true(body, "error.midway")),
	};

	if (!failure.refused && !crowded)
		failure.remedy = remedy(model, response);
	if (status == 200 || crowded) /* the first means that the body was damaged on its way */
		response->status = 0;
	failure.delay = failure.remedy || failure.too_long || failure.refused
	                        ? -1
	                        : fz_retry_delay(response, failures);
	return failure;
}
