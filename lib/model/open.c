/* From options and environment to a model that is ready for calls. */
#include "model/private.h"

#include <math.h>
#include <sys/resource.h>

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

static struct fz_model chosen = { .jobs = 4, .retries = 4, .timeout = 600 };
static struct {
	const char *url, *budget, *price, *ledger, *rules;
} given;

const struct fz_option fz_model_options[] = {
	FZ_STRING('m', "model", "PROVIDER:NAME", &chosen.name, "the model, or builtin"),
	FZ_INT('j', "jobs", "N", &chosen.jobs, 1, 4096, "calls in flight (4)"),
	FZ_STRING(0, "base-url", "URL", &given.url,
	          "the server's address, up to and including /v1"),
	FZ_STRING(0, "budget", "USD", &given.budget, "never spend more; none lifts the limit"),
	FZ_STRING(0, "price", "IN,OUT", &given.price, "dollars per million tokens"),
	FZ_STRING(0, "ledger", "FILE", &given.ledger,
	          "log each call, and share the budget through it"),
	FZ_STRING(0, "cache", "DIR", &chosen.cache, "replay completed calls"),
	FZ_FLAG(0, "dry-run", &chosen.dry_run, "print the requests, and send none"),
	FZ_STRING(0, "models", "FILE", &given.rules, "prices and parameter rules"),
	FZ_FLAG(0, "base-model", &chosen.base, "the model continues text, and cannot chat"),
	FZ_INT(0, "context", "TOKENS", &chosen.context, 256, 1e8,
	       "the size of the model's context"),
	FZ_INT(0, "retries", "N", &chosen.retries, 0, 1000, "after a passing failure (4)"),
	FZ_REAL(0, "call-timeout", "SECONDS", &chosen.timeout, 0.001, 86400, "for one call (600)"),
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
	const char *key = fz_getenv_or(provider->key_variable, "");

	if (use == FZ_EMBED && !provider->dialect->paths[FZ_ROUTE_EMBED])
		fz_die("%s has no embedding models; use another provider, or builtin",
		       provider->name);
	if (model->base && !provider->dialect->paths[FZ_ROUTE_COMPLETE])
		fz_die("%s has no base models", provider->name);
	url = url ? url : provider->url;
	if (strncmp(url, "http://", 7) != 0 && strncmp(url, "https://", 8) != 0)
		fz_die("the base URL must start with http:// or https://, unlike '%s'", url);
	model->url = fz_lasting(fz_copy(url, strlen(url) - (url[strlen(url) - 1] == '/')));
	key += strspn(key, " ");
	size_t len = strcspn(key, " \r\n"); /* files of variables often bring a CR along */
	if (len)
		model->key = fz_lasting(fz_copy(key, len));
	else if (provider->hosted && !model->dry_run)
		fz_die("%s needs a key in $%s", provider->name, provider->key_variable);
}

static double
budget_for(const struct fz_model *model)
{
	const char *text = or_env(given.budget, "FZ_BUDGET");

	if (!text && model->provider->hosted && !model->dry_run)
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
	struct fz_model *model = &chosen;

	model->name = or_env(model->name, use == FZ_EMBED ? "FZ_EMBED_MODEL" : "FZ_MODEL");
	if (!model->name || !strcmp(model->name, "builtin"))
		return NULL;
	model->provider = provider_of(model->name);
	model->short_name = strchr(model->name, ':') + 1;
	model->rules = fz_rules_for(model->name, or_env(given.rules, "FZ_MODELS"));
	model->cache = model->dry_run ? NULL : or_env(model->cache, "FZ_CACHE");
	model->price = fz_price_of(model->rules, given.price, use);
	model->base = use == FZ_CHAT && (model->base || fz_json_true(model->rules, "base"));
	if (!model->context)
		model->context = (int64_t)fz_json_number(model->rules, "context", 4096);
	model->context -= FZ_MIN((int64_t)fz_json_number(model->rules, "reasoning_tokens", 0),
	                         model->context / 2);
	model->budget = budget_for(model);
	if (use == FZ_CHAT)
		fz_prepare_prompts();
	if (model->provider->dialect)
		find_server(model, use);
	if (model->cache && !fz_make_folders(model->cache))
		fz_die("%s: %m", model->cache);
	fz_ledger_open(model->dry_run ? NULL : or_env(given.ledger, "FZ_LEDGER"), model->budget);
	if (model->dry_run)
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
	return model ? (size_t)model->context : SIZE_MAX;
}

bool
fz_model_is_base(const struct fz_model *model)
{
	return model && model->base;
}

void
fz_model_close(struct fz_model *model)
{
	while (fz_model_pending(model))
		fz_model_step(model, -1);
}
