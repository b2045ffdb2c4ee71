/* From options and environment to a model that is ready for calls. */
#include "model/private.h"

#include <errno.h>
#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

static const struct fz_provider providers[] = {
	{ "openai", "https://api.openai.com/v1", "OPENAI_API_KEY", &fz_openai, true },
	{ "anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", &fz_anthropic, true },
	{ "openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", &fz_openai, true },
	{ "gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY",
	  &fz_openai, true },
	{ "ollama", "http://127.0.0.1:11434/v1", "OLLAMA_API_KEY", &fz_openai, false },
	{ "local", "http://127.0.0.1:8080/v1", "FZ_API_KEY", &fz_openai, false },
	{ "cmd", NULL, NULL, NULL, false },
};

static struct {
	const char *model, *url, *budget, *price, *ledger, *cache, *rules;
	int64_t jobs, retries, context;
	double timeout;
	bool dry_run, base;
} given = { .jobs = 4, .retries = 4, .timeout = 600 };

const struct fz_option fz_model_options[] = {
	FZ_STRING('m', "model", "PROVIDER:NAME", &given.model, "the model, or builtin"),
	FZ_INT('j', "jobs", "N", &given.jobs, 1, 4096, "calls in flight (4)"),
	FZ_STRING(0, "base-url", "URL", &given.url,
	          "the server's address, up to and including /v1"),
	FZ_STRING(0, "budget", "USD", &given.budget, "never spend more; none lifts the limit"),
	FZ_STRING(0, "price", "IN,OUT", &given.price, "dollars per million tokens"),
	FZ_STRING(0, "ledger", "FILE", &given.ledger,
	          "log each call, and share the budget through it"),
	FZ_STRING(0, "cache", "DIR", &given.cache, "replay completed calls"),
	FZ_FLAG(0, "dry-run", &given.dry_run, "print the requests, and send none"),
	FZ_STRING(0, "models", "FILE", &given.rules, "prices and parameter rules"),
	FZ_FLAG(0, "base-model", &given.base, "the model continues text, and cannot chat"),
	FZ_INT(0, "context", "TOKENS", &given.context, 256, 1e8, "the size of the model's context"),
	FZ_INT(0, "retries", "N", &given.retries, 0, 1000, "after a passing failure (4)"),
	FZ_REAL(0, "call-timeout", "SECONDS", &given.timeout, 0.001, 86400, "for one call (600)"),
	FZ_END,
};

static const char *
or_env(const char *option, const char *variable)
{
	return option ? option : fz_getenv(variable);
}

static const struct fz_provider *
provider_of(const char *name)
{
	size_t len = strcspn(name, ":");

	for (size_t i = 0; name[len] && name[len + 1] && i < FZ_COUNT(providers); i++)
		if (strlen(providers[i].name) == len && !memcmp(providers[i].name, name, len))
			return &providers[i];
	fz_die("model '%s': expected builtin or PROVIDER:NAME, where the provider is openai, "
	       "anthropic, openrouter, gemini, ollama, local or cmd",
	       name);
}

static void
find_server(struct fz_model *model, enum fz_model_use use)
{
	const struct fz_provider *provider = model->provider;
	const char *url = or_env(given.url, use == FZ_EMBED ? "FZ_EMBED_BASE_URL" : "FZ_BASE_URL");
	const char *key = fz_getenv(provider->key_variable);

	if (use == FZ_EMBED && !provider->dialect->paths[FZ_ROUTE_EMBED])
		fz_die("%s has no embedding models; use another provider, or builtin",
		       provider->name);
	if (model->base && !provider->dialect->paths[FZ_ROUTE_COMPLETE])
		fz_die("%s has no base models", provider->name);
	url = url ? url : provider->url;
	if (strncmp(url, "http://", 7) != 0 && strncmp(url, "https://", 8) != 0)
		fz_die("the base URL must start with http:// or https://, unlike '%s'", url);
	model->url = fz_copy(url, strlen(url) - (url[strlen(url) - 1] == '/'));
	key = key ? key + strspn(key, " ") : "";
	size_t len = strcspn(key, " \r\n"); /* files of variables often bring a CR along */
	if (len)
		model->key = fz_copy(key, len);
	else if (provider->hosted && !given.dry_run)
		fz_die("%s needs a key in $%s", provider->name, provider->key_variable);
}

static double
budget_for(const struct fz_model *model)
{
	const char *text = or_env(given.budget, "FZ_BUDGET");

	if (!text && model->provider->hosted && !given.dry_run)
		fz_die("%s charges for calls: give --budget USD or $FZ_BUDGET ('none' lifts the limit)",
		       model->provider->name);
	if (!text || !strcmp(text, "none"))
		return INFINITY;
	double budget = fz_number("--budget", text + (*text == '$'), 0, 1e9);
	if (!model->price.known)
		fz_die("no price is known for %s, so the budget could not hold: "
		       "give --price IN,OUT in dollars per million tokens",
		       model->name);
	return budget;
}

static void
allow_more_files(size_t wanted)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < wanted) {
		limit.rlim_cur = FZ_MIN(wanted, limit.rlim_max);
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

struct fz_model *
fz_model_open(enum fz_model_use use)
{
	const char *name = or_env(given.model, use == FZ_EMBED ? "FZ_EMBED_MODEL" : "FZ_MODEL");

	if (!name || !strcmp(name, "builtin"))
		return NULL;

	const struct fz_provider *provider = provider_of(name);
	struct fz_model *model = fz_alloc(1, sizeof *model);

	*model = (struct fz_model){
		.provider = provider,
		.name = name,
		.short_name = strchr(name, ':') + 1,
		.rules = fz_rules_for(name, or_env(given.rules, "FZ_MODELS")),
		.cache = given.dry_run ? NULL : or_env(given.cache, "FZ_CACHE"),
		.jobs = given.jobs,
		.retries = (int)given.retries,
		.timeout = given.timeout,
		.dry_run = given.dry_run,
		.seed_file = -1,
	};
	model->price = fz_price_of(model->rules, given.price, use);
	model->base = use == FZ_CHAT && (given.base || fz_json_true(model->rules, "base"));
	model->context = given.context ? (size_t)given.context
	                               : (size_t)fz_json_number(model->rules, "context", 4096);
	model->context -= (size_t)fmin(fz_json_number(model->rules, "reasoning_tokens", 0),
	                               (double)model->context / 2);
	model->budget = budget_for(model);
	if (use == FZ_CHAT)
		fz_prepare_prompts();
	if (provider->dialect)
		find_server(model, use);
	if (model->cache && !fz_make_folders(model->cache))
		fz_die("%s: %s", model->cache, strerror(errno));
	model->ledger = fz_ledger_open(given.dry_run ? NULL : or_env(given.ledger, "FZ_LEDGER"),
	                               model->budget);
	if (given.dry_run)
		fz_mute_records();
	allow_more_files(3 * model->jobs + 64);
	return model;
}

const char *
fz_model_name(const struct fz_model *model)
{
	return model ? model->name : "builtin";
}

size_t
fz_model_context(const struct fz_model *model)
{
	return model ? model->context : SIZE_MAX;
}

bool
fz_model_is_base(const struct fz_model *model)
{
	return model && model->base;
}

void
fz_model_close(struct fz_model *model)
{
	if (!model)
		return;
	while (fz_model_pending(model))
		fz_model_step(model, -1);
	if (model->seed_file >= 0)
		close(model->seed_file);
	fz_ledger_close(model->ledger);
	fz_map_free(&model->asked);
	jv_free(model->rules);
	free(model->calls.at);
	free(model->stopped);
	free(model->url);
	free(model->key);
	free(model);
}
