/* From options and environment to a model that is ready for calls. */
#include "model/private.h"

#include <math.h>
#include <sys/resource.h>

enum { SMALL_CONTEXT = 128000 }; /* below this, reasoning that grows with the reply might not fit */

static const struct fz_provider providers[] = {
	{ "openai", "https://api.openai.com/v1", "OPENAI_API_KEY", &fz_openai, true, NULL },
	{ "anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", &fz_anthropic, true,
	  NULL },
	{ "openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", &fz_openai, true,
	  NULL },
	{ "gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY",
	  &fz_openai, true, NULL },
	{ "ollama", "http://127.0.0.1:11434/v1", "OLLAMA_API_KEY", &fz_openai, false, NULL },
	{ "local", "http://127.0.0.1:8080/v1", "FZ_API_KEY", &fz_openai, false, NULL },
	{ "claude", NULL, "ANTHROPIC_API_KEY", NULL, false, fz_read_claude },
	{ "codex", NULL, "CODEX_API_KEY", NULL, false, fz_read_codex },
	{ "cmd", NULL, NULL, NULL, false, NULL },
};

static struct fz_model chosen = { .jobs = 4, .retries = 4 };
static struct {
	const char *url, *budget, *max_calls, *price, *ledger, *rules;
} given;

const struct fz_option fz_model_options[] = {
	FZ_STRING('m', "model", "PROVIDER:NAME", &chosen.name, "the model, or builtin"),
	FZ_INT('j', "jobs", "N", &chosen.jobs, 1, 4096, "calls in flight (4)"),
	FZ_STRING(0, "base-url", "URL", &given.url,
	          "the server's address, up to and including /v1"),
	FZ_STRING(0, "budget", "USD", &given.budget, "never spend more; none lifts the limit"),
	FZ_STRING(0, "max-calls", "N", &given.max_calls, "never make more; none lifts the limit"),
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
	FZ_REAL(0, "call-timeout", "SECONDS", &chosen.timeout, 0.001, 86400,
	        "for one call (600, or more for a long reply)"),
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
	       "anthropic, openrouter, gemini, claude, codex, ollama, local or cmd",
	       name);
}

static const char *
given_url(enum fz_model_use use)
{
	return or_env(given.url, use == FZ_EMBED ? "FZ_EMBED_BASE_URL" : "FZ_BASE_URL");
}

static void
find_server(struct fz_model *model, enum fz_model_use use)
{
	const struct fz_provider *provider = model->provider;
	const char *url = given_url(use);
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
		       "give --price IN,OUT in dollars per million tokens, or %s",
		       model->name,
		       model->provider->read_agent ? "use the subscription"
		                                   : fz_name_advice(model));
	return budget;
}

double
fz_max_calls(const char *text)
{
	if (!text || !*text || !strcmp(text, "none"))
		return INFINITY;
	if (text[strspn(text, "0123456789")])
		fz_die("--max-calls: expected a whole number or none, not '%s'", text);
	return fz_number("--max-calls", text, 0, 1e15);
}

/* Another server may still have the model, and a cache its replies. */
static void
check_retired(struct fz_model *model, enum fz_model_use use)
{
	if (!*fz_json_or(model->rules, "successor", "") || model->dry_run || given_url(use))
		return;
	model->retired = fz_name_advice(model);
	if (!model->cache)
		fz_die("%s: %s", model->name, model->retired);
}

/* Takes the room for reasoning out of the context that callers divide up. */
static void
settle_context(struct fz_model *model, enum fz_model_use use)
{
	bool thinks = use == FZ_CHAT && !(model->base && model->provider->hosted);
	double reasoning = thinks ? fz_json_number(model->rules, "reasoning_tokens", 0) : 0;

	if (model->base) /* every server that continues text takes these */
		model->rules = jv_object_delete(model->rules, jv_string("sampling"));
	if (model->context)
		reasoning = fmin(reasoning, floor((double)model->context / 2));
	else
		model->context = (int64_t)fz_json_number(model->rules, "context", 4096);
	if (!thinks || model->context < SMALL_CONTEXT)
		fz_json_set(&model->rules, "reasoning_factor", jv_number(0));
	fz_json_set(&model->rules, "reasoning_tokens", jv_number(reasoning));
	model->context -= FZ_MIN((int64_t)reasoning, model->context / 2);
}

static void
check_agent(struct fz_model *model, enum fz_model_use use)
{
	const struct fz_provider *provider = model->provider;

	if (use == FZ_EMBED || model->base)
		fz_die("%s has no %s models", provider->name, model->base ? "base" : "embedding");
	if (given.url)
		fz_die("--base-url does not apply: %s has its own settings", provider->name);
	if (!(model->key = fz_getenv(provider->key_variable)))
		return;
	fz_notice("%s will pay with $%s; unset that to use a subscription", provider->name,
	          provider->key_variable);
	model->price.known = model->price.output > 0;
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
	fz_load_rules(model, or_env(given.rules, "FZ_MODELS"));
	model->cache = model->dry_run ? NULL : or_env(model->cache, "FZ_CACHE");
	model->price = fz_price_of(model->rules, given.price, use);
	model->base = use == FZ_CHAT && (model->base || fz_json_true(model->rules, "base"));
	settle_context(model, use);
	check_retired(model, use);
	if (model->provider->read_agent)
		check_agent(model, use);
	model->budget = budget_for(model);
	model->max_calls = fz_max_calls(or_env(given.max_calls, "FZ_MAX_CALLS"));
	if (use == FZ_CHAT)
		fz_prepare_prompts();
	if (model->provider->dialect)
		find_server(model, use);
	else if (model->provider->read_agent && !model->dry_run)
		fz_subscription_open(model);
	if (model->cache && !fz_make_folders(model->cache))
		fz_die("%s: %m", model->cache);
	fz_ledger_open(model->dry_run ? NULL : or_env(given.ledger, "FZ_LEDGER"), model->budget,
	               model->max_calls);
	if (model->dry_run)
		fz_mute_records();
	allow_more_files(4 * model->jobs + 64);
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

bool
fz_model_takes_tools(const struct fz_model *model)
{
	return model && model->provider->dialect && !model->base;
}

void
fz_model_close(struct fz_model *model)
{
	while (fz_model_pending(model))
		fz_model_step(model, -1);
	if (model && model->refusals.len)
		fz_notice("%s refused %zu request%s", model->name, model->refusals.len,
		          model->refusals.len == 1 ? "" : "s");
}
