/* What a failed call means, in the words of each provider. */
#include "model/private.h"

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
	int len = (int)fz_utf8_prefix(said, strcspn(said, "\r\n"), 300);

	if (!model->url)
		return fz_format("%s: %.*s", model->name, len, said);
	return fz_format("%s: HTTP %ld: %.*s", model->name, response->status, len, said);
}

static bool
says(const struct fz_response *response, const char *words)
{
	return response->status >= 400 && strcasestr(fz_buf_text(&response->body), words);
}

static const char *
remedy(const struct fz_model *model, const struct fz_response *response)
{
	long status = response->status;

	if (status == 402 || says(response, "insufficient_quota") ||
	    says(response, "credit balance"))
		return "the account has no credit: add some, or choose another model";
	if (status == 401 || (status == 403 && !says(response, "moderation")) ||
	    (status == 400 && says(response, "API key")))
		return FZ_TEXT("check the key in $%s", model->provider->key_variable);
	if (status == 404 || status == 405 || (status >= 300 && status < 400) ||
	    says(response, "model_not_found") || says(response, "not a valid model"))
		return FZ_TEXT("check the model's name%s",
		               model->url ? ", and that the base URL ends in /v1" : "");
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
	struct fz_failure failure = {
		.cause = describe(model, response, body),
		.remedy = remedy(model, response),
		.busy = status == 429 || status == 503 || status == 529,
		.too_long = says(response, "too large to process") ||
		            says(response, "exceed_context_size") ||
		            says(response, "context length"),
		/* Behind a gateway that timed out, the model may have gone on. */
		.lost = response->sent &&
		        (!status || status == 200 || status == 504 || status == 524),
	};

	if (status == 200) /* the body was damaged on its way */
		response->status = 0;
	failure.delay =
		failure.remedy || failure.too_long ? -1 : fz_retry_delay(response, failures);
	return failure;
}
